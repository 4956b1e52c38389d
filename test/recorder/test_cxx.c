#include "recorder/finisher/symbols/cxx.h"
#include "test/recorder/unit.h"

#include <glib.h>

static void assert_names(const char *symbol, const char *full, const char *bare)
{
    g_autofree char *found_full = cxx_demangle(symbol), *found_bare = cxx_demangle_bare(symbol);
    assert_string_equal(found_full, full);
    assert_string_equal(found_bare, bare);
}

TEST(a_bare_name_has_no_parameters_and_no_return_type)
{
    assert_names("_ZNK4grid2atEPFviE", "grid::at(void (*)(int)) const", "grid::at");
    assert_names("_ZN4gridclEv", "grid::operator()()", "grid::operator()");
    assert_names("_Z3sumIjET_S0_", "unsigned int sum<unsigned int>(unsigned int)", "sum<unsigned int>");
    assert_names("_ZlsIiEbT_i", "bool operator<< <int>(int, int)", "operator<< <int>");
    assert_names("_ZN12_GLOBAL__N_13runIiEEvv", "void (anonymous namespace)::run<int>()",
                 "(anonymous namespace)::run<int>");
    assert_names("_ZZ5solveiE5count", "solve(int)::count", "solve(int)::count");
}

TEST(a_c_name_is_not_read_as_a_type)
{
    assert_null(cxx_demangle("f"));
    assert_null(cxx_demangle_bare("_start"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_name_has_no_parameters_and_no_return_type),
        cmocka_unit_test(a_c_name_is_not_read_as_a_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
