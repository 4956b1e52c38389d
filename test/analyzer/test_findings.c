/* What the summary says. */
#include "harness.h"

/* Ten steps of 100 ms on four ranks. Start-up takes far longer than all that. */
static void analyse_steps(void (*step)(GString *, int rank, int start))
{
    g_autoptr(GString) script = g_string_new("clock 1000\n");
    for (int rank = 0; rank < 4; rank++) {
        g_string_append_printf(script, "rank %d; 0 program; 0-9000 main@1>MPI_Init\n", rank);
        for (int start = 9000; start < 10000; start += 100)
            step(script, rank, start);
        g_string_append(script, "10000-12000 main@9>MPI_Finalize; 12000 exit\n");
    }
    analyse(script->str);
}

static void reduce_after(GString *script, int start, int work)
{
    g_string_append_printf(script, "%d-%d main@3>step@20>MPI_Comm_rank; %d-%d main@3>step@21>MPI_Allreduce allreduce\n",
                           start, start, start + work, start + 100);
}

static void one_slow_rank(GString *script, int rank, int start)
{
    reduce_after(script, start, rank == 2 ? 100 : 60);
}

static void nearly_even(GString *script, int rank, int start)
{
    reduce_after(script, start, rank == 2 ? 100 : 99);
}

static void slow_in_turn(GString *script, int rank, int start)
{
    reduce_after(script, start, start / 100 % 2 == rank % 2 ? 100 : 60);
}

TEST(a_finding_leads_with_the_cause_and_says_what_fixing_it_gains)
{
    analyse_steps(one_slow_rank);
    assert_contains(summary(),
                    "1. `step` (app.c:3) runs 40.0 ms longer per step on rank 2 than elsewhere. It causes 100% of "
                    "all waiting (30.0% of the run), seen as Wait at N x N in `step`. Balancing it would save "
                    "about 300 ms of 1.00 s. Where: main > step (app.c:3) Worst: at 9.06 s, rank 0 waited 40.0 ms "
                    "for rank 2 in `MPI_Allreduce` (app.c:21). Try: Move some");
    assert_lacks(summary(), " 2. ");
    assert_contains(summary(), "(4.00 s over all ranks, apart from 44.0 s of start-up and shutdown)");
    assert_contains(summary(), "Parallel efficiency 70% = load balance 70% x communication 100%");
}

TEST(a_healthy_run_is_not_padded)
{
    analyse_steps(nearly_even);
    assert_contains(summary(), "The run is healthy");
}

TEST(waiting_for_the_recorder_is_no_finding_but_a_warning)
{
    analyse("clock 1000; rank 0; 0-100 main { 10 flush until=60; 99-100 MPI_Barrier barrier }\n"
            "rank 1; 0-100 main { 49-100 MPI_Barrier barrier }");
    assert_contains(summary(), "Parallel efficiency is only 49%, but none of the fixes that patan tried gains 2% of "
                               "the run. The warnings may say why.");
    assert_lacks(summary(), "healthy");
    assert_true(warned("the recording's own overhead was 50.0 ms on one thread, in a run of 100 ms"));
}

TEST(a_little_overhead_hides_neither_a_finding_nor_health)
{
    analyse("clock 1000; rank 0; 0-1000 main { 10 flush until=50; 999-1000 MPI_Barrier barrier }\n"
            "rank 1; 0-1000 main { 959-1000 MPI_Barrier barrier }");
    assert_contains(summary(), "The run is healthy");
    analyse("clock 1000; rank 0; 0-1000 main { 10 flush until=50; 999-1000 MPI_Barrier barrier }\n"
            "rank 1; 0-1000 main { 499-1000 MPI_Barrier barrier }");
    assert_contains(summary(), "1. `main`");
}

TEST(an_imbalance_that_moves_is_not_pinned_on_a_rank)
{
    analyse_steps(slow_in_turn);
    assert_contains(summary(), "`step` (app.c:3) is uneven from step to step, more than in total");
    assert_contains(summary(), "would save about 200 ms");
}

TEST(findings_are_ranked_by_their_gain_and_planned)
{
    const struct diagnosis *diagnosis =
        &analyse("rank 0; 0-30 small; 30-30 MPI_Allreduce allreduce; 30-100 MPI_Allreduce allreduce\n"
                 "rank 1; 0-30 MPI_Allreduce allreduce; 30-100 large; 100-100 MPI_Allreduce allreduce")
             ->diagnosis;
    assert_int_equal(diagnosis->findings.count, 2);
    assert_int_equal(diagnosis->findings.items[0].gain, 35);
    assert_int_equal(diagnosis->findings.items[1].gain, 15);
    assert_contains(summary(), "Plan: 100 ns now; 65 ns after fixing 1; 50 ns after 2 as well.");
}

TEST(a_run_of_microseconds_is_not_judged)
{
    static const char script[] =
        "rank 0; 0-900000 work; 900000-900000 MPI_Barrier barrier\nrank 1; 0-0 work; 0-900000 MPI_Barrier barrier";
    assert_int_equal(
        analyse_as((struct analysis_options){.shortest_run = PATAN_MILLISECOND}, script)->diagnosis.findings.count, 0);
    assert_contains(summary(), "No findings. A run of 900 us is too short to judge.");
    assert_int_equal(analyse_as((struct analysis_options){.shortest_run = 900000}, script)->diagnosis.findings.count,
                     1);
}

TEST(time_between_mpi_calls_belongs_to_the_run_without_instrumented_functions)
{
    for (int has_program = 0; has_program < 2; has_program++) {
        const char *begin = has_program ? "0 program" : "", *end = has_program ? "500 exit" : "";
        g_autofree char *script =
            g_strdup_printf("rank 0; %s; 50-100 MPI_Init; 110-200 MPI_Allreduce allreduce; 205-300 MPI_Finalize; %s\n"
                            "rank 1; %s; 50-100 MPI_Init; 190-200 MPI_Allreduce allreduce; 205-300 MPI_Finalize; %s",
                            begin, end, begin, end);
        const struct diagnosis *diagnosis = &analyse(script)->diagnosis;
        assert_total("comp", has_program * (110 + 2 * 250));
        assert_int_equal(diagnosis->phase.totals[METRIC_COMP], 110);
        assert_contains(summary(), "(210 ns over all ranks");
        assert_contains(summary(), "Parallel efficiency 52% = load balance 58%");
        assert_int_equal(diagnosis->findings.items[0].kind == FINDING_CAUSE, has_program);
        assert_int_equal(diagnosis->findings.items[0].gain, 40);
    }
}

TEST(a_wait_that_nothing_explains_is_reported_as_it_is)
{
    analyse("rank 0; 40-50 work; 50-51 MPI_Send send to=1\n"
            "rank 1; 0-10 work; 10-51 MPI_Recv recv from=0");
    assert_contains(summary(), "Late sender: 64.5% of the run (40 ns), in `MPI_Recv` on rank 1.");
}

TEST(a_lock_finding_names_the_lock_the_waiters_and_the_holder)
{
    analyse(
        "rank 0; 0-100 main { 0-60 update { 0-1 pthread_mutex_lock acquire order=1; 60-60 pthread_mutex_unlock "
        "release order=1 }; 60-100 pthread_join joined id=1 }\n"
        "rank 0 thread=1; 0-100 reader { 10-61 pthread_mutex_lock acquire order=2 name=table_lock }; 100 finish id=1");
    assert_contains(summary(),
                    "Mutex contention: 25.0% of the run (50 ns), in `reader` on thread 1. The lock is `table_lock`, "
                    "mostly held until main > update > pthread_mutex_unlock.");
}

TEST(serial_code_and_the_four_classes_of_overhead)
{
    const struct diagnosis *diagnosis =
        &analyse("rank 0; 0-200 main { 0-100 read; 100 fork, begin; 102-198 $parallel { 102-130 $single { 102-130 one; "
                 "130-130 $ibarrier }\n"
                 "  130-135 $critical; 135-198 work; 198-198 $ibarrier }; 198 end; 200 join }\n"
                 "rank 0 thread=1; 104 begin; 104-198 $parallel { 104-130 $single { 105-130 $ibarrier }; 130-180 work; "
                 "180-198 $ibarrier }; 198 end")
             ->diagnosis;
    const struct parallel_region *region = diagnosis->parallel_regions.items;
    assert_int_equal(region->synchronisation, 5);
    assert_int_equal(region->imbalance, 18);
    assert_int_equal(region->limited_parallelism, 25);
    assert_int_equal(region->management, 2 + 2 + 4 + 2);
    assert_contains(
        summary(), "1. Too little parallelism: `read` leaves 1 thread of rank 0 idle (25.0% of the run). Running it on "
                   "all threads would save about 50 ns of 200 ns.");
}

static void analyse_repeated(const char *before, const char *after, int work, bool as_tasks)
{
    g_autoptr(GString) script = g_string_new(before);
    for (int i = 1, t = 0; i <= 20; i++, t += work + 10) {
        if (as_tasks)
            g_string_append_printf(
                script, "%d-%d $create spawn task=%d; %d switch task=%d; %d-%d $task; %d complete task=%d, switch\n", t,
                t + 10, i, t + 10, i, t + 10, t + 10 + work, t + 10 + work, i);
        else
            g_string_append_printf(script, "%d fork, begin; %d-%d $parallel; %d end, join\n", t, t + 10, t + 10 + work,
                                   t + 10 + work);
    }
    analyse(g_string_append(script, after)->str);
}

TEST(regions_and_tasks_that_cost_more_to_manage_than_to_run)
{
    analyse_repeated("rank 0; 0-300 main {", "}", 4, false);
    assert_contains(summary(),
                    "Too fine a grain: the 20 runs of `$parallel` compute for 4 ns each, and take 10 ns to manage");
    analyse_repeated("rank 0; 0 fork, begin; 0-300 $parallel {", "}; 300 end, join", 4, true);
    assert_contains(summary(), "the 20 tasks of `$parallel` compute for 4 ns each");
    analyse_repeated("rank 0; 0-900 main {", "}", 30, false);
    assert_lacks(summary(), "grain");
}

TEST(a_hybrid_run_s_efficiency_is_split)
{
    const struct efficiency *efficiency =
        &analyse("rank 0; 0 fork, begin; 0-80 $parallel; 80 end, join; 80-100 MPI_Comm_rank\n"
                 "rank 0 thread=1; 0 begin; 0-80 $parallel { 40-80 $ibarrier }; 80 end\n"
                 "rank 1; 0 fork, begin; 0-40 $parallel; 40 end, join; 40-100 MPI_Comm_rank\n"
                 "rank 1 thread=1; 0 begin; 0-40 $parallel { 20-40 $ibarrier }; 40 end")
             ->diagnosis.efficiency;
    assert_float_equal(efficiency->all.parallel, 0.45, 1e-6);
    assert_float_equal(efficiency->all.communication, 0.8, 1e-6);
    assert_float_equal(efficiency->mpi.parallel, 0.6, 1e-6);
    assert_float_equal(efficiency->mpi.load_balance, 0.75, 1e-6);
    assert_float_equal(efficiency->openmp.parallel, 0.75, 1e-6);
}

TEST(polling_small_messages_and_ratios_are_reported)
{
    g_autoptr(GString) sender = g_string_new("rank 0; 0-400 main {"),
                       receiver = g_string_new("rank 1; 0-400 main { 0-200 MPI_Iprobe polls count=90\n");
    for (int t = 200; t < 400; t += 10) {
        g_string_append_printf(sender, "%d-%d MPI_Send send to=1\n", t, t + 9);
        g_string_append_printf(receiver, "%d-%d MPI_Recv recv from=0\n", t, t + 9);
    }
    g_string_append_printf(sender, "}\n%s}", receiver->str);
    analyse(sender->str);
    assert_contains(summary(), "Polling: 25.0% of the run (200 ns), in `main` on rank 1.");
    assert_contains(summary(), "Rank 0 sends 20 messages from here to rank 1.");
    analyse(
        "counters PAPI_TOT_INS PAPI_TOT_CYC PAPI_DP_OPS; rank 0; 0 count 0 0 0; 0-100 main { 100 count 300 200 50 }");
    assert_contains(summary(), "While computing: Instructions per cycle 1.5; FLOP/s per thread 5e+08");
}

TEST(an_mpi_call_that_is_slow_without_waiting)
{
    analyse("rank 0; 0-100 main { 20-100 MPI_Send send to=1 bytes=3000000 }\n"
            "rank 1; 0-100 main { 20-100 MPI_Recv recv from=0 bytes=3000000 }");
    assert_contains(summary(),
                    "Bound by bandwidth: transfers take 80.0% of the run on ranks 0-1, without waiting for a partner: "
                    "40.0% in `MPI_Send` from `main` (3,000,000 bytes a message); 40.0% in `MPI_Recv`");
}

TEST(an_excess_is_per_step_only_if_the_steps_account_for_it)
{
    analyse("rank 0; 0-0 main@1>MPI_Comm_rank; 30-30 main@2>MPI_Barrier barrier; 60-60 main@2>MPI_Barrier barrier\n"
            "  90-90 main@3>MPI_Comm_rank\n"
            "rank 1; 0-0 main@1>MPI_Comm_rank; 5-30 main@2>MPI_Barrier barrier; 35-60 main@2>MPI_Barrier barrier");
    assert_contains(summary(), "`main` runs 80 ns longer in all on rank 0");
}

TEST(a_fork_of_milliseconds_is_not_blamed_on_the_grain)
{
    analyse_repeated("clock 1000; rank 0; 0-300 main {", "}", 4, false);
    assert_contains(summary(), "Threads are slow to respond: the 20 runs");
    assert_contains(summary(), "Give each thread a core");
}
