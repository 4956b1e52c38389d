/* The sums of a gap enter the profile as if their events had been kept. */
#include "harness.h"

TEST(a_gap_adds_its_times_visits_and_bytes_to_the_kept_calls)
{
    analyse("rank 0; 0 program; 100-110 main>f>MPI_Barrier;"
            "200-1200 gap { 300 main>f>MPI_Barrier visits=30; 600 main>f;"
            "               60 main>MPI_Send visits=2 bytes_sent=64 comms_send=2; 40 - kind=overhead visits=4 };"
            "1300-1310 main>f>MPI_Barrier; 1400 exit");
    assert_int_equal(severity("time", "MPI_Barrier", 0), 320);
    assert_int_equal(severity("visits", "MPI_Barrier", 0), 32);
    assert_int_equal(severity("bytes", "main>MPI_Send", 0), 64);
    assert_int_equal(severity("comms", "main>MPI_Send", 0), 2);
    assert_int_equal(severity("overhead", "", 0), 40);
    assert_int_equal(severity("time", "", 0), 1400);
    assert_false(warned(""));
}

TEST(a_region_that_is_resumed_after_a_gap_has_one_visit)
{
    analyse("rank 0; 0- main { 10- step { 100-200 gap leave step, leave main then enter main, enter step {"
            "30 main>step visits=3; 70 main }; 250 leave step }; 300 leave main }");
    assert_int_equal(severity("visits", "^main", 0), 1);
    assert_int_equal(severity("visits", "step", 0), 4);
    assert_int_equal(severity("time", "step", 0), 90 + 30 + 50);
    assert_false(warned(""));
}

TEST(a_wait_in_a_gap_keeps_its_kind_of_time)
{
    analyse("rank 0; 0 program; 0-100 gap { 70 main>MPI_Wait visits=1 kind=mpi_collective; 30 main>MPI_Wait visits=1 };"
            "100 exit");
    assert_int_equal(severity("mpi_collective", "MPI_Wait", 0), 70);
    assert_int_equal(severity("mpi_point2point", "MPI_Wait", 0), 30);
}

/* The calls around the bursts at the edges share only main, which the side that is kept cannot show. */
TEST(computation_across_the_edges_of_gaps_goes_to_the_frames_that_its_two_calls_share)
{
    analyse("rank 0; 0 program; 0-10 main>f>MPI_Barrier;"
            "100-200 gap { 100 main>f edge=3 };"
            "300-400 gap { 20 main edge=1; 50 main>g>MPI_Barrier visits=1; 30 main>g edge=2 };"
            "500-600 gap { 100 main>g edge=3 };"
            "700-710 main>h>MPI_Barrier; 710 exit");
    assert_int_equal(severity("time", "main>f", 0), 0);
    assert_int_equal(severity("time", "main>g", 0), 0);
    assert_int_equal(severity("time", "main", 0), 640);
}

TEST(a_gap_is_spread_evenly_over_the_slices)
{
    const struct analysis *analysis = analyse_as((struct analysis_options){.slices = 4},
                                                 "rank 0; 0 program; 150-400 gap { 100 main>MPI_Send visits=50"
                                                 " bytes_sent=500; 150 main }; 400 exit");
    static const struct {
        const char *id;
        int64_t values[4];
    } expected[] = {{"mpi", {0, 20, 40, 40}},
                    {"bytes", {0, 100, 200, 200}},
                    {"visits", {1, 10, 20, 20}},
                    {"time", {100, 100, 100, 100}}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_memory_equal(series_table_find(&analysis->cube.slices.by_location[0],
                                              catalog_find(analysis->catalog, expected[i].id), 0, 4),
                            expected[i].values, sizeof expected[i].values);
}
