#include "tests/unit/unit.h"

#include "base/text.h"

TEST(escapes_and_broken_bytes_are_replaced)
{
    g_autofree char *text = text_printable("a\033[2Jb\xc2\x9b\tc\n\xff");
    assert_string_equal(text, "a?[2Jb? c\n\xef\xbf\xbd");
}

TEST(width_counts_cells)
{
    assert_int_equal(text_width("µs 表e\xcc\x81"), 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(escapes_and_broken_bytes_are_replaced),
        cmocka_unit_test(width_counts_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
