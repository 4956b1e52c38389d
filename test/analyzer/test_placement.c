/* Waiting for a core: its findings, the replay without it, and the floor that the cores put under predictions. */
#include "harness.h"

/* Each rank computes for 500 ns and has no core for as long: rank 0 while it is in MPI, and rank 1 before it starts. */
static const char *taking_turns(const char *limits, const char *cpus_0, const char *cpus_1)
{
    static char script[1000];
    g_snprintf(script, sizeof script,
               "rank 0; %s; 0-0 main@1>MPI_Barrier barrier; 500-1000 main@9>MPI_Barrier barrier { 1000 stall for=500 };"
               "1000 cpus %s, ran for=500\n"
               "rank 1; 0-0 main@1>MPI_Barrier barrier; 500 off for=500, stall for=500;"
               "1000-1000 main@9>MPI_Barrier barrier; 1000 cpus %s, ran for=500",
               limits, cpus_0, cpus_1);
    return script;
}

static size_t placement_findings(const struct analysis *analysis)
{
    size_t count = 0;
    array_each (finding, &analysis->diagnosis.findings)
        count += finding->kind == FINDING_PLACEMENT;
    return count;
}

TEST(ranks_that_share_a_core_are_not_told_to_even_out_their_work)
{
    const struct analysis *analysis = analyse(taking_turns("limit cores 0 1 2 3; limit launcher openmpi", "0", "0"));
    assert_severity("core_wait", "MPI_Barrier", 0, 500);
    assert_severity("core_wait", "main>(off the CPU)", 1, 500);
    assert_int_equal(analysis->diagnosis.findings.count, 1);
    assert_contains(summary(), "ranks 0-1 share CPU 0 of node0, while the run leaves CPUs 1-3 unused.");
    assert_contains(summary(), "would save about 500 ns of 1.00 us.");
    assert_contains(summary(), "mpirun --map-by core --bind-to core");
    assert_contains(summary(), "Off the CPU (no core free) 25.0%");
    assert_contains(summary(), "had no core for 25.0% of the run");
    assert_contains(summary(), "Efficiency 50% = parallel efficiency 75% x running on a CPU 67%");
    assert_lacks(summary(), "sleep");
}

TEST(a_sleep_is_not_hidden_by_a_little_waiting_for_a_core_within_it)
{
    analyse("rank 0; limit cores 0 1; 0-0 main@1>MPI_Barrier barrier; 500 off for=400, stall for=400;"
            "1000 slept main@3>retry for=500, stall for=10; 1000-1000 main@9>MPI_Barrier barrier;"
            "1000 cpus 0, ran for=100");
    assert_contains(summary(), "Something else ran");
    assert_contains(summary(), "Sleep: 50.0% of the run");
}

TEST(the_advice_for_a_shared_core_fits_the_launcher)
{
    analyse(taking_turns("limit cores 0 1; limit launcher slurm", "0", "0"));
    assert_contains(summary(), "srun --cpus-per-task=1 --cpu-bind=cores");
    analyse(taking_turns("limit cores 0 1; limit launcher hydra", "0", "0"));
    assert_contains(summary(), "mpiexec -bind-to core:1");
    analyse(taking_turns("limit cores 0 1", "0", "0"));
    assert_contains(summary(), "Try: Remove the taskset");
}

TEST(cores_outside_the_jobs_cgroup_are_not_free)
{
    analyse(taking_turns("limit cores 0 1 2 3; limit job_cpus 0", "0", "0"));
    assert_contains(summary(), " 1. More threads than cores: ranks 0-1 share CPU 0");
    assert_lacks(summary(), "unused");
}

TEST(ranks_with_cores_of_their_own_wait_for_someone_else_or_for_a_limit)
{
    analyse(taking_turns("limit cores 0 1", "0", "1"));
    assert_contains(summary(), " 1. Something else ran on CPUs 0-1 of node0");
    analyse(taking_turns("limit cores 0 1; limit cpu_limit 2000", "0-1", "0-1"));
    assert_contains(summary(), " 1. Something else ran on CPUs 0-1 of node0");
    analyse(taking_turns("limit cores 0 1; limit cpu_limit 1000", "0-1", "0-1"));
    assert_contains(summary(), " 1. A CPU limit: the cgroup on node0 allows the time of 1 CPU, for 2 busy threads.");
}

TEST(a_run_with_enough_cores_has_no_waits_left)
{
    const struct analysis *analysis = predict(taking_turns("limit cores 0 1", "0", "0"), "cores=enough");
    assert_int_equal(analysis->diagnosis.phase.duration, 500);
    assert_total("core_wait", 0);
    assert_total("comp", 1000);
    assert_int_equal(placement_findings(analysis), 0);
    analysis = predict(taking_turns("limit cores 0 1", "0", "0"), "faster=2:main", "balance=main", "cores=enough");
    assert_int_equal(analysis->diagnosis.phase.duration, 250);
    assert_contains(refused_change("cores=4", taking_turns("limit cores 0", "0", "0")), "takes only 'enough'");
}

/* The first message then takes 10 ns, like the second. */
TEST(a_rank_that_has_no_core_when_its_message_comes_ends_the_call_late)
{
    const char *script = "rank 0; 0-1000 main { 100-110 MPI_Send send to=1; 120-990 MPI_Recv recv from=1 }\n"
                         "rank 1; 0-1000 main { 10-900 MPI_Recv recv from=0 { 900 stall for=780 };"
                         "980-985 MPI_Send send to=0 }";
    assert_int_equal(predict(script, "cores=enough")->diagnosis.phase.duration, 210);
}

TEST(a_worker_on_its_master_s_core_starts_late)
{
    analyse("rank 0; limit cores 0 1; limit launcher openmpi;"
            "0-1010 main { 0 fork, begin; 0-10 $parallel; 10 end, join; 10 fork, begin;"
            "10-1010 $parallel { 10-510 work; 510-1010 $ibarrier }; 1010 end, join }; 1010 cpus 0, ran for=510\n"
            "rank 0 thread=1; 0 begin; 0-10 $parallel; 10 end; 510 stall for=500, begin;"
            "510-1010 $parallel { 510-1010 work; 1010-1010 $ibarrier }; 1010 end; 1010 cpus 0, ran for=510");
    assert_severity("core_wait", "$parallel", 1, 500);
    assert_contains(summary(), " 1. A shared core: threads 0-1 share CPU 0 of node0");
    assert_contains(summary(), "would save about 500 ns");
    assert_contains(summary(), "--map-by slot:PE=2");
    assert_lacks(summary(), " 2. ");
}

TEST(a_fork_without_a_core_takes_no_counts_from_the_work_before_it)
{
    analyse(
        "counters faults; rank 0; 0 count 0; 0-1000 main { 100 fork; 900 off for=790, stall for=790, begin, count 50;"
        "900-1000 $parallel; 1000 end, join }");
    assert_int_equal(severity("faults", "^main", 0), 50);
}

TEST(no_prediction_beats_the_cores)
{
    const struct analysis *analysis = predict(taking_turns("limit cores 0 1", "0", "0"), "balance=main");
    assert_int_equal(analysis->diagnosis.phase.duration, 1000);
    assert_contains(summary(), "all that its cores allow");
    assert_int_equal(predict(taking_turns("limit cores 0 1", "0", "1"), "balance=main")->diagnosis.phase.duration, 750);
    assert_int_equal(predict(taking_turns("limit cores 0 1", "0", "0"), "faster=2:main")->diagnosis.phase.duration,
                     500);
    assert_int_equal(predict(taking_turns("limit cpu_limit 1000", "0", "1"), "balance=main")->diagnosis.phase.duration,
                     1000);
}

TEST(uneven_work_is_still_found_beside_another_job)
{
    const struct analysis *analysis = analyse(
        "rank 0; 0-0 main@1>MPI_Barrier barrier; 100-1000 main@9>MPI_Barrier barrier; 1000 cpus 0, ran for=1000\n"
        "rank 1; 0-0 main@1>MPI_Barrier barrier; 300 off for=300, stall for=300;"
        "1000-1000 main@9>MPI_Barrier barrier; 1000 cpus 1, ran for=700");
    assert_int_equal(placement_findings(analysis), 1);
    assert_contains(summary(), "Something else ran on CPU 1");
    assert_contains(summary(), "--what-if balance=");
}

TEST(sleep_and_a_brief_loss_of_the_core_are_no_trouble_of_placement)
{
    const struct analysis *analysis =
        analyse("rank 0; limit cores 0 1; 0-1 main@1>MPI_Barrier barrier; 900 off for=800, stall for=30;"
                "1000-1001 main@9>MPI_Barrier barrier; 1001 cpus 0, ran for=200\n"
                "rank 1; 0-1 main@1>MPI_Barrier barrier; 900 off for=800, stall for=30;"
                "1000-1001 main@9>MPI_Barrier barrier; 1001 cpus 0, ran for=200");
    assert_int_equal(placement_findings(analysis), 0);
    assert_contains(summary(), " 1. Off the CPU: ");
}

TEST(one_interruption_of_a_short_run_is_not_another_job)
{
    analyse_as((struct analysis_options){.shortest_run = 100}, taking_turns("limit cores 0 1", "0", "1"));
    assert_contains(summary(), "No findings. Apart from waiting for a core, which costs 50% of the run,");
}

static const char *two_busy_ranks(const char *cores, const char *cpus_1)
{
    static char script[300];
    g_snprintf(script, sizeof script,
               "rank 0; limit cores %s; 0-1000 main; 1000 cpus 0, ran for=1000\n"
               "rank 1; 0-1000 main; 1000 cpus %s, ran for=1000",
               cores, cpus_1);
    return script;
}

TEST(hardware_threads_of_one_core_are_a_finding_only_beside_a_free_core)
{
    analyse(two_busy_ranks("0-1 2-3", "1"));
    assert_contains(summary(), "are the hardware threads of only 1 core, while the run leaves CPUs 2-3 unused. "
                               "Spreading them out would save at most 500 ns");
    assert_int_equal(placement_findings(analyse(two_busy_ranks("0-1 2-3", "2"))), 0);
    assert_int_equal(placement_findings(analyse(two_busy_ranks("0-1", "1"))), 0);
}

/* Six ranks on three nodes, which spend 100 ns in each of two functions, except for ranks 2 and 3. */
static const struct analysis *analyse_nodes(int solve, int update, int ranks_in_a_row)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int rank = 0; rank < 6; rank++) {
        int first = rank / 2 == 1 ? solve : 100, second = first + (rank / 2 == 1 ? update : 100);
        g_string_append_printf(script,
                               "rank %d node=%d; 0-%d main { 0-%d solve; %d-%d update; %d-%d MPI_Barrier barrier };"
                               "%d cpus %d, ran for=300\n",
                               rank, rank / ranks_in_a_row % 3, solve + update, first, first, second, second,
                               solve + update, solve + update, rank);
    }
    return analyse(script->str);
}

TEST(a_slow_node_is_told_from_ranks_with_more_work)
{
    analyse_nodes(150, 150, 2);
    assert_contains(summary(), " 1. A slow node: on node1, ranks 2-3 all compute 50% longer");
    assert_contains(summary(), "would save at most 100 ns");
    assert_int_equal(placement_findings(analyse_nodes(200, 100, 2)), 0);
    assert_int_equal(placement_findings(analyse_nodes(150, 150, 1)), 0);
}
