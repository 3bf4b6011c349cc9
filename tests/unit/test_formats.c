#include "tests/unit/unit.h"

#include "kernels/common/divider.h"
#include "kernels/family.h"

static const ElementType narrow_floats[] = {TYPE_BF16, TYPE_F16, TYPE_FP8_OCP, TYPE_FP8_FNUZ};

/* The textbook formula, which shares nothing with the bit tricks under test. */
static double magnitude_of(Format format, uint32_t code)
{
    uint32_t exponent = code >> format.mantissa_bits;
    double fraction = ldexp(code & ((1U << format.mantissa_bits) - 1), -format.mantissa_bits);
    return exponent ? ldexp(1 + fraction, (int)exponent - format.bias)
                    : ldexp(fraction, 1 - format.bias);
}

TEST(every_code_decodes_and_every_boundary_rounds_to_nearest_even)
{
    for (size_t i = 0; i < G_N_ELEMENTS(narrow_floats); i++) {
        ElementType type = narrow_floats[i];
        Format format = format_of(type);
        uint32_t sign = 1U << (8 * format.bytes - 1);
        for (uint32_t code = 0; magnitude_of(format, code) < format.largest; code++) {
            double value = magnitude_of(format, code);
            double next = magnitude_of(format, code + 1);
            float middle = (float)((value + next) / 2);
            assert_true(format_decode(type, code) == value);
            assert_true(format_decode(type, (code + 1) | sign) == -next);
            assert_true(format_ulp(type, (float)value) == next - value);
            assert_int_equal(format_encode(type, nextafterf(middle, 0)), code);
            assert_int_equal(format_encode(type, middle), code + code % 2);
            assert_int_equal(format_encode(type, -nextafterf(middle, INFINITY)), (code + 1) | sign);
        }
        assert_true(isnan(format_round(type, NAN)));
    }
}

TEST(fp8_saturates_and_fnuz_has_no_negative_zero)
{
    assert_int_equal(format_encode(TYPE_FP8_OCP, 1), 0x38);
    assert_int_equal(format_encode(TYPE_FP8_FNUZ, 1), 0x40);
    assert_int_equal(format_encode(TYPE_FP8_OCP, 1e9F), 0x7E);
    assert_int_equal(format_encode(TYPE_FP8_FNUZ, -INFINITY), 0xFF);
    assert_int_equal(format_encode(TYPE_FP8_OCP, -1e-9F), 0x80);
    assert_int_equal(format_encode(TYPE_FP8_FNUZ, -1e-9F), 0x00);
    assert_true(isinf(format_round(TYPE_F16, 65520)));
}

TEST(a_tolerance_never_rounds_down)
{
    for (int i = 0; i < 1000; i++) {
        float tolerance = random_uniform(1, i);
        double kept = format_decode(TYPE_BF16, tolerance_code(tolerance));
        assert_true(kept >= tolerance && kept <= tolerance * 1.008);
    }
}

TEST(dividers_are_exact_below_2_to_the_31)
{
    for (int i = 0; i < 200000; i++) {
        uint32_t divisor = 1 + (uint32_t)(random_bits(2, i) >> (34 + i % 30));
        uint32_t n = (uint32_t)(random_bits(3, i) >> 33) / divisor * divisor;
        n -= n && i % 2;
        Divider divider = divider_for(divisor);
        assert_int_equal(((uint32_t)((uint64_t)n * divider.multiplier >> 32) + n) >> divider.shift,
                         n / divisor);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_decodes_and_every_boundary_rounds_to_nearest_even),
        cmocka_unit_test(fp8_saturates_and_fnuz_has_no_negative_zero),
        cmocka_unit_test(a_tolerance_never_rounds_down),
        cmocka_unit_test(dividers_are_exact_below_2_to_the_31),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
