/* The activations' tolerance admits the rounding orders of other libraries, and nothing wrong. */
#include "tests/unit/unit.h"

#include "kernels/activation/activation.h"
#include "kernels/catalog.h"
#include "tuner/compare.h"

enum { WIDTH = 1 << 16 };

typedef float (*Kernel)(ElementType type, float g, float u);

static float silu(float g)
{
    return g / (1 + expf(-g));
}

static float twice_rounded(ElementType type, float g, float u)
{
    return format_round(type, silu(g)) * u;
}

static float once_rounded(G_GNUC_UNUSED ElementType type, float g, float u)
{
    return silu(g) * u;
}

static float truncated(G_GNUC_UNUSED ElementType type, float g, float u)
{
    return float_of_bits(bits_of_float(silu(g) * u) & 0xFFFF0000);
}

static float overflowing(G_GNUC_UNUSED ElementType type, float g, float u)
{
    return g * (expf(g) / (1 + expf(g))) * u;
}

static float two_percent_off(ElementType type, float g, float u)
{
    return 1.02F * once_rounded(type, g, u);
}

static float erf_gelu(ElementType type, float g, float u)
{
    return format_round(type, 0.5F * g * (1 + erff(g * 0.70710678F))) * u;
}

static float tanh_gelu(ElementType type, float g, float u)
{
    return format_round(type, 0.5F * g * (1 + tanhf(0.79788456F * (g + 0.044715F * g * g * g)))) *
           u;
}

static int64_t count_wrong(const char *name, bool f16, Kernel kernel)
{
    const Family *family = catalog_family(name, NULL);
    g_autofree uint16_t *memory = g_new0(uint16_t, (size_t)6 * WIDTH);
    uint16_t(*part)[WIDTH] = (void *)memory;
    Problem problem = {.shape = {{1, WIDTH, f16}},
                       .seed = 5,
                       .input[ACTIVATION_X] = memory,
                       .expected[ACTIVATION_Y] = part[2],
                       .tolerance[ACTIVATION_Y] = part[3]};
    family->describe(family, &problem);
    family->reference(family, &problem);
    ElementType type = problem.buffers[ACTIVATION_Y].type;
    for (int i = 0; i < WIDTH; i++)
        element_set(type, part[4], i,
                    kernel(type, (float)element_get(type, part[0], i),
                           (float)element_get(type, part[1], i)));
    Comparison comparison;
    compare_output(&(Output){.buffer = problem.buffers[ACTIVATION_Y],
                             .got = part[4],
                             .before = part[5],
                             .expected = part[2],
                             .tolerance = part[3]},
                   &comparison, NULL);
    return comparison.verdict.wrong;
}

TEST(other_right_kernels_pass)
{
    for (int f16 = 0; f16 < 2; f16++) {
        assert_int_equal(count_wrong("silu_and_mul", f16, twice_rounded), 0);
        assert_int_equal(count_wrong("silu_and_mul", f16, once_rounded), 0);
        assert_int_equal(count_wrong("gelu_and_mul", f16, erf_gelu), 0);
        assert_int_equal(count_wrong("gelu_tanh_and_mul", f16, tanh_gelu), 0);
    }
    assert_int_equal(count_wrong("silu_and_mul", false, truncated), 0);
}

TEST(nearly_right_kernels_fail)
{
    assert_true(count_wrong("silu_and_mul", false, overflowing) > 0);
    assert_true(count_wrong("silu_and_mul", false, two_percent_off) > WIDTH / 2);
    assert_true(count_wrong("gelu_and_mul", false, tanh_gelu) > 100);
    assert_true(count_wrong("gelu_tanh_and_mul", false, erf_gelu) > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_right_kernels_pass),
        cmocka_unit_test(nearly_right_kernels_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
