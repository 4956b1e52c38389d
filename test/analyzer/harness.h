/* Analyses a scripted trace (see test/builder/builder.h) and looks into the result. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* cmocka's; the analyzer has a function of that name. */

#include "analyzer/analysis/analysis.h"

enum { EVERYWHERE = -1 };

/* The result replaces the one before, and is what the other functions look at. */
const struct analysis *analyse(const char *script);
const struct analysis *analyse_with(const patan_module *module, unsigned threads, const char *script);

/* For a module that watches its callbacks. The others repeat the analysis on several workers, and compare. */
const struct analysis *analyse_once(const patan_module *module, const char *script);
const struct analysis *analyse_as(struct analysis_options options, const char *script);
const struct analysis *analyse_keeping_clocks(const char *script);

/* The run that the changes would give, and the error that they must end in. */
#define predict(script, ...) analyse_as((struct analysis_options){.changes = CHANGES(__VA_ARGS__)}, script)
#define CHANGES(...) ((const char *const[]){__VA_ARGS__, NULL})
const struct analysis *predict_with(const patan_module *module, const char *const *changes, const char *script);
const char *refused_change(const char *change, const char *script);

/* The error that the module or its analysis must end in. */
const char *refusal(const patan_module *module, const char *script);

/*
 * A metric's sum over the call paths that end in `path`, such as "solve>MPI_Recv" or "MPI_Recv@12" ("" for all; "^"
 * anchors it at the root), on a location or EVERYWHERE.
 */
int64_t severity(const char *metric, const char *path, int location);

/* Whether a warning contains the text; any warning, for "". */
bool warned(const char *text);

/* The summary, with each run of white space made one space. Valid until the next call. */
const char *summary(void);

/* The analysis as cube.json. */
GString *cube_text(const struct analysis *analysis);

/* Notes, for test_coverage.c, that a metric has been checked against an exact value. Returns that value. */
int64_t expect(const char *metric, const char *path, int location, int64_t value);
bool was_expected(const char *metric, bool to_fire);

#define assert_severity(metric, path, location, expected) \
    assert_int_equal(severity(metric, path, location), expect(metric, path, location, expected))
#define assert_total(metric, expected) assert_severity(metric, "", EVERYWHERE, expected)

/* The first one, or NULL. */
const struct finding *finding_with_remedy(const struct diagnosis *diagnosis, const char *remedy);

/* The metric and each of its ancestors. */
void assert_total_upwards(const char *metric, int64_t expected);

#define assert_lacks(text, part) assert_string_equal(strstr(text, part) ?: "", "")

#define assert_contains(text, part)                             \
    do {                                                        \
        if (!strstr(text, part))                                \
            assert_string_equal(text, "something with: " part); \
    } while (0)

#define MODULE(metric_array, ...)                                                                                     \
    (&(patan_module){sizeof(patan_module), PATAN_ABI, sizeof(patan_metric), G_N_ELEMENTS(metric_array), metric_array, \
                     __VA_ARGS__})

#define ONE_METRIC(...) ((const patan_metric[]){{__VA_ARGS__}})

/* Defines a test and enters it in the program's list. */
#define TEST(name)                                                 \
    static void name(void **state);                                \
    __attribute__((constructor)) static void name##_register(void) \
    {                                                              \
        test_register((struct CMUnitTest)cmocka_unit_test(name));  \
    }                                                              \
    static void name(G_GNUC_UNUSED void **state)

void test_register(struct CMUnitTest test);
