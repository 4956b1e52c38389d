/* That slices add up to the totals is checked by the harness, on the traces of all tests. */
#include "harness.h"

enum { STEPS = 12, STEP = 1000 };

typedef int extra_work(int step);

/* Steps of equal length, in which rank 1 computes longer and the others wait for it in a barrier. */
static const struct analysis *analyse_steps(int ranks, uint32_t slices, extra_work *extra)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int rank = 0; rank < ranks; rank++) {
        g_string_append_printf(script, "rank %d; 0-%d main {", rank, STEPS * STEP);
        for (int step = 0; step < STEPS; step++) {
            int begin = step * STEP, end = begin + STEP, arrival = end - 1 - (rank == 1 ? 0 : extra(step));
            g_string_append_printf(script, "%d-%d solve; %d-%d MPI_Barrier barrier;", begin, arrival, arrival, end);
        }
        g_string_append(script, "}\n");
    }
    return analyse_as((struct analysis_options){.slices = slices}, script->str);
}

static int in_the_middle(int step)
{
    return step >= STEPS / 3 && step < 2 * STEPS / 3 ? 600 : 0;
}

static int growing(int step)
{
    return 70 * step;
}

static int steady(G_GNUC_UNUSED int step)
{
    return 500;
}

static int64_t slice_value(const struct analysis *analysis, const char *id, uint32_t location, uint32_t slice)
{
    const struct slices *slices = &analysis->cube.slices;
    const int64_t *series = series_table_find(&slices->by_location[location], catalog_find(analysis->catalog, id), 0,
                                              slices->slicing.count);
    return series ? series[slice] : 0;
}

static void assert_in_the_middle_only(const struct analysis *analysis, const char *id, uint32_t location, int64_t each)
{
    for (int slice = 0; slice < STEPS; slice++)
        assert_int_equal(slice_value(analysis, id, location, slice), in_the_middle(slice) ? each : 0);
}

TEST(an_imbalance_in_the_middle_third_shows_in_those_slices_only)
{
    const struct analysis *analysis = analyse_steps(4, STEPS, in_the_middle);
    assert_int_equal(analysis->cube.slices.group_size, 1);
    assert_in_the_middle_only(analysis, "mpi_barrier_wait", 0, 600);
    assert_in_the_middle_only(analysis, "mpi_barrier_wait_count", 0, 1);
    assert_in_the_middle_only(analysis, "mpi_wait_direct", 0, 600);
    assert_in_the_middle_only(analysis, "delay", 1, 1800);
    assert_in_the_middle_only(analysis, "imbalance_above", 1, 450);
    assert_in_the_middle_only(analysis, "imbalance", 2, 150);
    for (int slice = 0; slice < STEPS; slice++) {
        assert_int_equal(slice_value(analysis, "time", 3, slice), STEP);
        assert_int_equal(slice_value(analysis, "syncs_coll", 3, slice), 1);
    }
    assert_contains(summary(), "It is confined to the phase from 4.00 us to 8.00 us.");
    assert_int_equal(analysis->diagnosis.findings.items[0].trend, TREND_PHASE);
}

TEST(it_does_so_too_when_locations_are_grouped)
{
    enum { SLICES = 600, RANKS = 120 };
    const struct analysis *analysis = analyse_steps(RANKS, SLICES, in_the_middle);
    assert_true(analysis->cube.slices.group_size > 1);
    for (int slice = 0; slice < SLICES; slice++)
        for (int rank = 0; rank < RANKS && !in_the_middle(slice * STEPS / SLICES); rank++)
            assert_int_equal(
                slice_value(analysis, "imbalance", rank, slice) + slice_value(analysis, "delay", rank, slice), 0);
    assert_severity("imbalance_above", "solve", 1, 2380);
}

TEST(a_finding_says_that_it_keeps_growing)
{
    assert_int_equal(analyse_steps(2, STEPS, growing)->diagnosis.findings.items[0].trend, TREND_GROWING);
    assert_contains(summary(), "It keeps growing, from 210 ns in the first quarter of the run to 2.10 us in the last.");
}

TEST(a_steady_finding_has_no_trend)
{
    const struct analysis *analysis = analyse_steps(2, DEFAULT_SLICES, steady);
    assert_true(analysis->diagnosis.findings.count > 0);
    array_each (finding, &analysis->diagnosis.findings)
        assert_int_equal(finding->trend, TREND_NONE);
}

TEST(a_wait_is_divided_among_the_slices_that_it_spans)
{
    const struct analysis *analysis = analyse_as((struct analysis_options){.slices = 4},
                                                 "rank 0; 0-400 main { 350-360 MPI_Send send to=1 tag=1 bytes=8 }\n"
                                                 "rank 1; 0-400 main { 70-370 MPI_Recv recv from=0 tag=1 bytes=8 }");
    static const int64_t waited[] = {30, 100, 100, 50};
    for (int slice = 0; slice < 4; slice++) {
        assert_int_equal(slice_value(analysis, "mpi_latesender", 1, slice), waited[slice]);
        assert_int_equal(slice_value(analysis, "delay", 0, slice), waited[slice]);
        assert_int_equal(slice_value(analysis, "bytes_sent", 0, slice), slice == 3 ? 8 : 0);
    }
}

TEST(the_number_of_slices_changes_no_severity)
{
    g_autoptr(GString) one = cube_text(analyse_steps(3, 1, growing));
    g_autoptr(GString) many = cube_text(analyse_steps(3, 77, growing));
    assert_lacks(one->str, "\"slices\"");
    *strstr(many->str, ",\n\"slices\"") = 0;
    *strrchr(one->str, '}') = 0;
    assert_string_equal(strstr(one->str, "\"severity\""), strstr(many->str, "\"severity\""));
}
