#include "harness.h"

/* Two functions, with the counters' values after each. */
#define TWO_PHASES(counters, after_first, after_second)                                              \
    "counters " counters "; rank 0; 0 count 0 0; 0 enter main; 0 enter first; 60 count " after_first \
    "; 60 leave first; 60 enter second; 100 count " after_second "; 100 leave second; 100 leave main"

TEST(a_counter_is_a_metric_by_call_path_and_thread)
{
    analyse("counters perf::PAGE-FAULTS; rank 0; 0 count 500; 0 enter main; 10 count 503; 10 enter a; 20 count 603\n"
            "  20 leave a; 30 count 604; 30 leave main\n"
            "rank 0 thread=1; 0 count 7; 0 enter b; 9 count 12; 9 leave b");
    assert_severity("perf::PAGE-FAULTS", "^main", 0, 4);
    assert_severity("perf::PAGE-FAULTS", "a", 0, 100);
    assert_severity("perf::PAGE-FAULTS", "b", 1, 5);
}

TEST(counts_between_unwound_calls_go_to_the_shared_frames)
{
    analyse("counters C; rank 0; 0 count 0; 0-1 main@1>a@2>MPI_Barrier { 1 count 5 }\n"
            "  50 count 905; 50-51 main@2>b@2>MPI_Barrier");
    assert_severity("C", "main", 0, 900);
    assert_severity("C", "a>MPI_Barrier", 0, 5);
}

TEST(a_long_flush_takes_no_counts_from_the_program)
{
    analyse("counters C; rank 0; 0 count 0; 0 enter main; 10 flush until=90; 100 count 700; 100 leave main");
    assert_total("overhead", 80);
    assert_severity("C", "^main", 0, 700);
}

TEST(a_counter_cannot_replace_a_metric)
{
    analyse("counters time; rank 0; 0 count 0; 0-10 main { 10 count 99 }");
    assert_total("time", 10);
    assert_true(warned("the counter 'time'"));
}

TEST(computation_with_few_instructions_per_cycle)
{
    analyse(TWO_PHASES("PAPI_TOT_INS PAPI_TOT_CYC", "300000 600000", "1100000 1000000"));
    assert_severity("comp_low_ipc", "first", 0, 60);
    assert_total("comp_low_ipc", 60);
    assert_total("comp_cache_misses", 0);
}

TEST(computation_with_many_cache_misses)
{
    analyse(TWO_PHASES("PAPI_L2_TCM PAPI_L2_TCA", "2000 100000", "42000 200000"));
    assert_severity("comp_cache_misses", "second", 0, 40);
    assert_total("comp_cache_misses", 40);
    assert_total("comp_low_ipc", 0);
}

TEST(like_ratios_and_tiny_miss_rates_are_not_reported)
{
    analyse(TWO_PHASES("PAPI_TOT_INS PAPI_TOT_CYC", "900000 600000", "1700000 1000000"));
    assert_total("comp_low_ipc", 0);
    analyse(TWO_PHASES("PAPI_L2_TCM PAPI_L2_TCA", "1 100000", "500 200000"));
    assert_total("comp_cache_misses", 0);
}

TEST(counts_within_a_collective_stay_there)
{
    analyse("counters C; rank 0; 0 count 0; 0-90 main { 10 count 1; 10 enter MPI_Barrier; 20 barrier; 20 count 51\n"
            "  20 leave MPI_Barrier; 90 count 58 }");
    assert_severity("C", "MPI_Barrier", 0, 50);
    assert_severity("C", "main", 0, 8);
}
