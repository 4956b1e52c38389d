/* The traced program's memory. test_memory.c is about patan's own. */
#include <inttypes.h>
#include <math.h>

#include "harness.h"

#define MB INT64_C(1000000)

/* Megabytes, at a time from 0 to 1. */
typedef double course(double time);

struct rank {
    course *own, *allocated, *resident; /* The last two are the first, unless they are given. */
    const char *options;
};

static char *script_of(const struct rank *ranks, size_t count, int64_t duration)
{
    enum { READINGS = 100 };
    GString *script = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        const struct rank *rank = &ranks[i];
        g_string_append_printf(script, "rank %zu %s; 0-%" PRId64 " main {", i, rank->options ?: "", duration);
        for (int step = 0; step < READINGS; step++) {
            double time = (double)step / READINGS;
            g_string_append_printf(script, "%" PRId64 " memory private=%.0f allocated=%.0f resident=%.0f;",
                                   duration / READINGS * step, rank->own(time) * MB,
                                   (rank->allocated ?: rank->own)(time)*MB, (rank->resident ?: rank->own)(time)*MB);
        }
        g_string_append(script, "}\n");
    }
    return g_string_free(script, FALSE);
}

static const struct analysis *analyse_ranks(const struct rank *ranks, size_t count)
{
    g_autofree char *script = script_of(ranks, count, 10 * PATAN_SECOND);
    return analyse(script);
}

#define ANALYSE(...) \
    analyse_ranks((struct rank[]){__VA_ARGS__}, sizeof((struct rank[]){__VA_ARGS__}) / sizeof(struct rank))

#define COURSE(name, formula)                     \
    static double name(G_GNUC_UNUSED double time) \
    {                                             \
        return formula;                           \
    }

COURSE(tiny, 10)
COURSE(level, 100)
COURSE(large, 700)
COURSE(larger, 1000)
COURSE(spike, time > 0.5 && time < 0.52 ? 900 : 100)
COURSE(leak, 100 + 600 * time)
COURSE(slow_leak, 100 + 100 * time)
COURSE(small_leak, 10 + 10 * time)
COURSE(teeth, 100 + 60 * fmod(time * 12, 1))
COURSE(leak_with_teeth, teeth(time) + 200 * time)
COURSE(warm_up, 100 + 1200 * fmin(time, 0.5))
COURSE(late_array, time < 0.25 ? 250 : 700)
COURSE(two_phases, time < 0.6 ? 100 : 700)

static void assert_healthy(void)
{
    assert_lacks(summary(), "Memory (");
    assert_contains(summary(), "healthy");
}

TEST(steady_growth_is_found_with_its_rate_and_no_gain)
{
    const struct analysis *analysis = ANALYSE({.own = slow_leak}, {.own = level}, {.own = leak});
    assert_contains(summary(),
                    "Memory grows steadily on ranks 0, 2, fastest on rank 2: from 220 MB to 592 MB in 6.20 s, "
                    "or 3.60 GB a minute.");
    assert_lacks(summary(), "healthy");
    assert_lacks(summary(), "No findings");
    assert_lacks(summary(), "uneven");
    const struct finding *finding = array_last(&analysis->diagnosis.findings);
    assert_string_equal(finding->remedy, "memory");
    assert_true(finding->gain == 0 && finding->time == 0 && !finding->changes);
}

TEST(growth_shows_beneath_temporary_buffers)
{
    ANALYSE({.own = leak_with_teeth});
    assert_contains(summary(), "Memory grows steadily on rank 0:");
}

TEST(what_only_looks_like_growth_is_healthy)
{
    const struct rank alikes[] = {{.own = teeth},
                                  {.own = warm_up},
                                  {.own = two_phases},
                                  {.own = small_leak},
                                  {.own = leak, .allocated = large},
                                  {.own = leak, .allocated = late_array},
                                  {.own = level, .resident = leak}};
    for (size_t i = 0; i < G_N_ELEMENTS(alikes); i++) {
        analyse_ranks(&alikes[i], 1);
        assert_healthy();
    }
    g_autofree char *brief = script_of(&(struct rank){.own = leak}, 1, PATAN_SECOND / 2);
    analyse(brief);
    assert_healthy();
}

TEST(a_rank_far_above_the_others_is_found_even_if_only_for_a_moment)
{
    const struct analysis *analysis = ANALYSE({.own = level}, {.own = level}, {.own = spike}, {.own = level});
    assert_contains(summary(), "rank 2 held up to 900 MB of private memory, and a typical rank 100 MB.");
    assert_lacks(summary(), "healthy");
    assert_int_equal(array_last(&analysis->diagnosis.findings)->gain, 0);
    ANALYSE({.own = large}, {.own = level});
    assert_contains(summary(), "rank 0 held up to 700 MB");
}

TEST(what_only_looks_like_uneven_memory_is_healthy)
{
    ANALYSE({.own = level}, {.own = large}, {.own = large}); /* A master that has little to do. */
    assert_healthy();
    ANALYSE({.own = larger}, {.own = large}, {.own = large});
    assert_healthy();
    ANALYSE({.own = level}, {.own = tiny}, {.own = tiny});
    assert_healthy();
    ANALYSE({.own = level, .resident = larger}, {.own = level}); /* A shared window. */
    assert_healthy();
    ANALYSE({.own = large, .options = "program=ocean"}, {.own = level, .options = "program=ice"});
    assert_healthy();
}

TEST(the_course_has_the_most_of_each_interval)
{
    const struct memory_use *use = &ANALYSE({.own = level}, {.own = spike})->memory;
    const struct process_memory *second = &use->processes.items[1];
    assert_int_equal(second->bin_count, MEMORY_BINS_MAX);
    for (uint32_t bin = 0; bin < second->bin_count; bin++)
        assert_int_equal(second->bins[bin], (bin == 5100 * MB / use->interval ? 900 : 100) * MB);
}

TEST(a_region_has_no_findings_about_the_memory_of_the_whole_run)
{
    g_autofree char *script = script_of(&(struct rank){.own = leak}, 1, 10 * PATAN_SECOND);
    analyse_as((struct analysis_options){.region = "main"}, script);
    assert_lacks(summary(), "Memory (");
}
