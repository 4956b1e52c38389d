#include "harness.h"

/* Barriers that rank 1 reaches 400 us late, on a clock of its own. */
static char *barriers(const char *clock, int count)
{
    GString *script = g_string_new(NULL);
    for (int rank = 0; rank < 2; rank++) {
        g_string_append_printf(script, "rank %d %s\n", rank, rank ? clock : "");
        for (int i = 0; i < count; i++)
            g_string_append_printf(script, "%d-%d MPI_Barrier barrier\n", i * 10000000 + (i % 2 == rank ? 400000 : 0),
                                   i * 10000000 + 401000);
    }
    return g_string_free(script, FALSE);
}

TEST(an_offset_and_a_drift_are_recovered)
{
    g_autofree char *script = barriers("node=1 skew=-3000000000 drift=200", 100);
    const struct clock_report *report = &analyse(script)->clocks;
    assert_int_equal(report->violations, 100);
    assert_int_equal(report->violations_after_fit, 0);
    assert_float_equal(report->nodes.items[1].drift, -200e-6, 2e-6);
    assert_in_range(severity("mpi_barrier_wait", "", 0), 50 * 399000, 50 * 401000);
    assert_in_range(severity("mpi_barrier_wait", "", 1), 50 * 399000, 50 * 401000);
    assert_contains(summary(), "Clocks corrected: 100 effects came before a cause; times moved by up to 3.00 s.");
}

TEST(a_process_with_its_own_clock_origin_is_shifted_and_not_stretched)
{
    static const int skews[] = {-30000000, 30000000, 5000};
    for (size_t i = 0; i < G_N_ELEMENTS(skews); i++) {
        g_autofree char *clock = g_strdup_printf("skew=%d", skews[i]), *script = barriers(clock, 10);
        const struct clock_report *report = &analyse(script)->clocks;
        assert_int_equal(report->violations_after_fit, 0);
        assert_int_equal(report->nodes.items[1].rank, 1);
        assert_float_equal(report->nodes.items[1].offset, -skews[i], 1);
        for (int rank = 0; rank < 2; rank++) {
            assert_severity("time", "MPI_Barrier", rank, 5 * 400000 + 10 * 1000);
            assert_severity("mpi_barrier_wait", "", rank, 5 * 400000);
        }
    }
}

/* One barrier that four ranks on two nodes pass together. */
static const struct clock_report *two_nodes(int second_skew, int third_skew, int fourth_skew)
{
    g_autofree char *script = g_strdup_printf("rank 0; 0-100 MPI_Barrier barrier\n"
                                              "rank 1 skew=%d; 0-100 MPI_Barrier barrier\n"
                                              "rank 2 node=1 skew=%d; 0-100 MPI_Barrier barrier\n"
                                              "rank 3 node=1 skew=%d; 0-100 MPI_Barrier barrier",
                                              second_skew, third_skew, fourth_skew);
    const struct clock_report *report = &analyse(script)->clocks;
    assert_int_equal(report->violations_after_fit, 0);
    assert_total("time", 400);
    return report;
}

TEST(a_node_keeps_one_clock_unless_its_processes_disagree)
{
    assert_int_equal(two_nodes(0, 500000, 500000)->nodes.count, 2);
    const struct clock_report *report = two_nodes(0, 500000, 900000);
    assert_int_equal(report->nodes.count, 3);
    assert_int_equal(report->nodes.items[0].rank, NONE);
    assert_int_equal(two_nodes(200000, 500000, 900000)->nodes.count, 4);
}

TEST(a_violation_that_no_offset_explains_leaves_the_node_one_clock)
{
    const struct analysis *analysis = analyse(
        "rank 0; 0-10 MPI_Barrier barrier; 900000-900001 MPI_Send send to=1; 1000000-1000010 MPI_Barrier barrier\n"
        "rank 1; 0-10 MPI_Barrier barrier; 100000-100001 MPI_Recv recv from=0; 1000000-1000010 MPI_Barrier barrier");
    assert_int_equal(analysis->clocks.nodes.count, 1);
    assert_int_equal(analysis->clocks.remaining_violations, 0);
}

TEST(uncorrected_violations_get_a_warning)
{
    g_autofree char *script = barriers("node=1 skew=5000", 4);
    assert_false(analyse_keeping_clocks(script)->clocks.corrected);
    assert_true(warned("2 operations ended before a partner had started"));
}

TEST(a_node_that_nearly_fits_is_hardly_moved)
{
    const struct analysis *result = analyse("rank 0; 1000-1001 MPI_Send send to=1; 900000-900001 MPI_Recv recv from=1\n"
                                            "rank 1 node=1; 0-990 MPI_Recv recv from=0; 2000-2001 MPI_Send send to=0");
    assert_int_equal(result->clocks.largest_shift, 20);
}

TEST(a_jump_is_spread_so_that_intervals_hardly_change)
{
    const struct analysis *result =
        analyse("rank 0; 1000000-1000001 MPI_Send send to=1\n"
                "rank 1; 0-500000 a; 500000-998990 b; 998990-999000 MPI_Recv recv from=0; 999000-1999000 c");
    assert_int_equal(result->clocks.largest_shift, 1000);
    assert_severity("time", "a", 1, 500000);
    assert_severity("time", "b", 1, 498990 + 1000);
    assert_severity("time", "MPI_Recv", 1, 10);
    assert_severity("time", "c", 1, 1000000);
}

TEST(a_shift_passes_on_to_those_who_depend_on_it_and_keeps_threads_together)
{
    analyse(
        "rank 0; 1000-1001 MPI_Send send to=1\n"
        "rank 1; 0-900 MPI_Recv recv from=0; 900 fork, begin; 900-950 $parallel { 910-950 $ibarrier }; 950 end, join\n"
        "  950-951 MPI_Send send to=2\n"
        "rank 1 thread=1; 900 begin; 900-950 $parallel { 940-950 $ibarrier }; 950 end\n"
        "rank 2; 0-960 MPI_Recv recv from=1");
    assert_total("omp_ibarrier_wait", 30);
    assert_false(warned(""));
}

TEST(a_cycle_of_messages_ends_with_a_warning)
{
    analyse("rank 0; 0-10 MPI_Recv recv from=1; 20-21 MPI_Send send to=1\n"
            "rank 1; 0-10 MPI_Recv recv from=0; 20-21 MPI_Send send to=0");
    assert_true(warned("no clock explains that"));
}

TEST(sends_of_one_moment_move_no_further_than_the_first_receive_allows)
{
    const struct analysis *analysis =
        analyse("rank 0; 100-101 MPI_Startall isend to=1 req=1, isend to=2 req=2; 110-120 MPI_Recv recv from=2 tag=1\n"
                "rank 1; 90-105 MPI_Recv recv from=0\n"
                "rank 2; 90-900 MPI_Recv recv from=0; 1000-1001 MPI_Send send to=0 tag=1");
    assert_true(analysis->clocks.corrected);
    assert_true(trace_time(analysis->trace, 0, 0) <= trace_time(analysis->trace, 1, 1));
}
