/* Annotated regions, which the builder names with a "#", and what else a program or its recorder says in a trace. */
#include "harness.h"

static const char phases[] = "rank 0; 0-1000 main { 0-400 #assemble { 0-100 f; 100-400 MPI_Barrier barrier };"
                             "400-1000 #solve { 400-990 g; 990-1000 MPI_Barrier barrier } }\n"
                             "rank 1; 0-1000 main { 0-400 #assemble { 0-300 f; 300-400 MPI_Barrier barrier };"
                             "400-1000 #solve { 400-990 g; 990-1000 MPI_Barrier barrier } }";

TEST(each_annotated_region_has_its_efficiency)
{
    assert_int_equal(analyse(phases)->diagnosis.annotated_regions.count, 2);
    assert_contains(summary(), "#solve 600 ns 98% 100% 98% #assemble 400 ns 50% 67% 75%");
}

TEST(an_analysis_can_be_restricted_to_a_region)
{
    analyse_as((struct analysis_options){.region = " #Assemble"}, phases);
    assert_severity("time", "", EVERYWHERE, 800);
    assert_severity("mpi_barrier_wait", "", 0, 200);
    assert_severity("delay", "f", 1, 200);
    assert_contains(summary(), "Parallel efficiency 50% = load balance 67% x communication 75%");
    assert_contains(summary(), "(25.0% of the run)");
    assert_contains(summary(), "save about 100 ns of 400 ns");

    analyse_as((struct analysis_options){.region = "g"}, phases);
    assert_severity("time", "", EVERYWHERE, 1180);
    assert_contains(summary(), "The run is healthy");
}

TEST(iterations_are_slices_by_each_ranks_own_marks)
{
    const struct analysis *analysis = analyse_as((struct analysis_options){.slices = SLICES_BY_ITERATIONS},
                                                 "rank 0; 0-100 main { 10 iteration; 10-20 f; 30 iteration; 30-70 f }\n"
                                                 "rank 1; 0-100 main { 20 iteration; 20-50 f; 50 iteration; 50-55 f }");
    const struct slices *slices = &analysis->cube.slices;
    static const int64_t bounds[] = {0, 15, 40, 100}, in_f[2][3] = {{0, 10, 40}, {0, 30, 5}};
    assert_int_equal(slices->slicing.count, 3);
    assert_memory_equal(slices->slicing.bounds, bounds, sizeof bounds);
    for (int rank = 0; rank < 2; rank++)
        assert_memory_equal(series_table_find(&slices->by_group[rank], METRIC_COMP, 2, 3), in_f[rank], sizeof in_f[0]);
}

TEST(without_marks_the_slices_are_even_and_a_warning_says_so)
{
    assert_int_equal(
        analyse_as((struct analysis_options){.slices = SLICES_BY_ITERATIONS}, phases)->cube.slices.slicing.count,
        DEFAULT_SLICES);
    assert_true(warned("marks no iterations"));
}

TEST(a_pause_counts_nowhere)
{
    const struct analysis *analysis = analyse("rank 0; 0-1000 main { 100 stop; 900 resume; 900-950 f }");
    assert_severity("time", "", 0, 200);
    assert_int_equal(analysis->diagnosis.phase.duration, 200);
    assert_true(analysis->diagnosis.efficiency.all.parallel == 1);
}

TEST(messages_are_matched_across_a_pause_in_which_nothing_counts)
{
    analyse("rank 0; 0-100 main { 10 stop; 20-21 MPI_Send send to=1; 50 resume; 80-81 MPI_Send send to=1 }\n"
            "rank 1; 0-100 main { 5 stop; 6-22 MPI_Recv recv from=0; 55 resume; 60-82 MPI_Recv recv from=0 }");
    assert_total("mpi_latesender", 20);
    assert_total("time", 110);
    assert_total("comms_send", 1);
    assert_severity("visits", "MPI_Recv", 1, 1);
    assert_false(warned(""));
}

TEST(the_recorders_remarks_reach_the_user_once)
{
    const struct analysis *analysis =
        analyse("rank 0; 0-10 main { 1 throttled tiny(int); 2 warning mismatch }\n"
                "rank 1; 0-10 main { 1 throttled tiny(int); 2 warning mismatch; 3 throttled dot }");
    assert_int_equal(analysis->warnings->len, 1);
    assert_true(warned("mismatch (ranks 0-1)"));
    assert_contains(summary(), "Throttled, so their visits are incomplete: tiny, dot ");
}
