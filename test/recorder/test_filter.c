#include "recorder/finisher/filter/filter.h"
#include "test/recorder/unit.h"

#include <string.h>

#define REGIONS(rules) "SCOREP_REGION_NAMES_BEGIN\n" rules "\nSCOREP_REGION_NAMES_END\n"
#define FILES(rules) "SCOREP_FILE_NAMES_BEGIN\n" rules "\nSCOREP_FILE_NAMES_END\n"

static bool bytes_exclude(const char *bytes, size_t size, const char *name)
{
    g_autoptr(filter_rules) filter = filter_parse(bytes, size, NULL);
    assert_non_null(filter);
    const char *const names[] = {name, NULL};
    return filter_excludes(filter, &(struct filter_subject){names, "_Zsymbol", "/src/lib/solver.c"});
}

static bool excludes(const char *text, const char *name)
{
    return bytes_exclude(text, strlen(text), name);
}

static void assert_refused(const char *text, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_null(filter_parse(text, strlen(text), &error));
    assert_string_equal(error->message, message);
}

TEST(the_last_matching_rule_decides)
{
    const char *text = REGIONS("EXCLUDE * INCLUDE f?o ba[rz]") REGIONS("EXCLUDE baz");
    assert_true(excludes(text, "main"));
    assert_false(excludes(text, "foo"));
    assert_false(excludes(text, "bar"));
    assert_true(excludes(text, "baz"));
    assert_true(excludes(text, "FOO"));
    assert_false(excludes("", "main"));
}

TEST(no_region_rule_brings_back_an_excluded_file)
{
    assert_true(excludes(FILES("EXCLUDE */lib/*") REGIONS("INCLUDE foo"), "foo"));
    assert_false(excludes(FILES("EXCLUDE * INCLUDE *solver.c"), "foo"));
    assert_false(excludes(FILES("EXCLUDE solver.c foo"), "foo"));
}

TEST(mangled_holds_until_demangled_or_the_blocks_end)
{
    assert_false(excludes(REGIONS("EXCLUDE _Zsymbol MANGLED foo"), "foo"));
    assert_true(excludes(REGIONS("INCLUDE MANGLED x EXCLUDE _Zs*"), "foo"));
    assert_true(excludes(REGIONS("EXCLUDE MANGLED x DEMANGLED foo"), "foo"));
    assert_true(excludes(REGIONS("EXCLUDE MANGLED x") REGIONS("EXCLUDE foo"), "foo"));
}

TEST(a_backslash_makes_the_next_character_plain)
{
    const char *text = REGIONS("EXCLUDE f(int,\\ char\\*) a\\#1 b#c d\n \\include e \\\n g");
    const char *const excluded[] = {"f(int, char*)", "a#1", "b", "include", "e", "g"};
    for (size_t i = 0; i < G_N_ELEMENTS(excluded); i++)
        assert_true(excludes(text, excluded[i]));
    assert_false(excludes(text, "f(int, char&)"));
    assert_false(excludes(text, "d"));
}

TEST(the_way_of_saving_does_not_matter)
{
    const char *text = "\xef\xbb\xbfscorep_region_names_begin # c\r\xc2\xa0\tExclude foo\r\nSCOREP_REGION_NAMES_END";
    assert_true(excludes(text, "foo"));
    const char *const encodings[] = {"UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        size_t size;
        g_autofree char *wide = g_convert(text, -1, encodings[i], "UTF-8", NULL, &size, NULL);
        assert_true(bytes_exclude(wide, size, "foo"));
    }
    assert_true(excludes("# Latin-1: \xe9t\xe9\n" REGIONS("EXCLUDE foo"), "foo"));
    assert_null(filter_parse("#\0", 2, NULL));
}

TEST(an_error_gives_the_line_and_the_remedy)
{
    assert_refused("# c\r\n\r\nEXCLUDE foo", "line 3: 'EXCLUDE' is outside any block. Put the rules between "
                                             "SCOREP_REGION_NAMES_BEGIN and SCOREP_REGION_NAMES_END");
    assert_refused("\nSCOREP_FILE_NAMES_BEGIN\n",
                   "line 2: this block has no end. Put SCOREP_FILE_NAMES_END after its rules");
    assert_refused(REGIONS("EXCLUDE \033[1mfoo"), "line 2: '\033[1mfoo' holds a control character. Remove it");
    assert_refused(FILES("EXCLUDE MANGLED x"), "line 2: MANGLED does not apply to file names. Remove it");
    assert_refused(FILES(REGIONS("")),
                   "line 2: a block begins within that of line 1. Put SCOREP_FILE_NAMES_END before it");
    assert_refused(FILES("SCOREP_REGION_NAMES_END"),
                   "line 2: SCOREP_REGION_NAMES_END does not fit the block of line 1. Write SCOREP_FILE_NAMES_END");
    assert_refused(REGIONS("EXCLUDE SCOREP_REGION_NAME_END"), "line 2: 'SCOREP_REGION_NAME_END' is no keyword. Write "
                                                              "SCOREP_REGION_NAMES_END or SCOREP_FILE_NAMES_END");
}

TEST(broken_utf16_is_refused)
{
    /* It ends in half a surrogate pair. */
    assert_refused("\xff\xfe\xe0\xe0\xd8\xd8", "line 1: this is not text. Save the file as UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_matching_rule_decides),
        cmocka_unit_test(no_region_rule_brings_back_an_excluded_file),
        cmocka_unit_test(mangled_holds_until_demangled_or_the_blocks_end),
        cmocka_unit_test(a_backslash_makes_the_next_character_plain),
        cmocka_unit_test(the_way_of_saving_does_not_matter),
        cmocka_unit_test(an_error_gives_the_line_and_the_remedy),
        cmocka_unit_test(broken_utf16_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
