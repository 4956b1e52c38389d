/* Every metric needs a timeline in which it has an exact value, and one in which it must have none. */
#include "harness.h"

/*
 * A waiter (location 0) is held up from 0 to 40 by a cause, which itself waits until 30 for `slow` on rank 2 and
 * then does `work`. Each row has the waiter's call and the cause's, with what they need before and after.
 */
static const struct chain {
    const char *metric, *delay;
    bool in_team;
    const char *waiter_before, *waiter, *cause_before, *cause, *third;
} chains[] = {
#define RANKS(metric, delay, waiter, cause, third)         \
    {                                                      \
        metric, delay, false, "", waiter, "", cause, third \
    }
#define ALL_RANKS(metric, delay, call) RANKS(metric, delay, call, "40-41 " call, "40-41 " call)
#define PAIR(metric, delay, call) RANKS(metric, delay, call " comm=1", "40-41 " call " comm=1", "")
#define THREADS(metric, delay, waiter, cause)          \
    {                                                  \
        metric, delay, true, "", waiter, "", cause, "" \
    }
#define LOCK(metric, delay, call) THREADS(metric, delay, call " acquire order=2", "40 release order=1")
    RANKS("mpi_latesender", "latesender", "MPI_Recv recv from=1", "40-41 MPI_Send send to=0", ""),
    RANKS("mpi_latereceiver", "latereceiver", "MPI_Ssend send to=1", "40-41 MPI_Recv recv from=0", ""),
    PAIR("mpi_barrier_wait", "barrier", "MPI_Barrier barrier"),
    PAIR("mpi_wait_nxn", "n2n", "MPI_Allreduce allreduce"),
    PAIR("mpi_latebroadcast", "12n", "MPI_Bcast bcast root=0"),
    PAIR("mpi_earlyreduce", "n21", "MPI_Reduce reduce root=1"),
    PAIR("mpi_lateroot", "lateroot", "MPI_Reduce reduce root=0"),
    PAIR("mpi_earlyroot", "earlyroot", "MPI_Bcast bcast root=1"),
    RANKS("mpi_latemember", "latemember", "MPI_Scan scan", "40-41 MPI_Scan scan", "50-51 MPI_Scan scan"),
    PAIR("mpi_earlyscan", "scan", "MPI_Scan scan"),
    PAIR("mpi_comm_create_wait", "commcreate", "MPI_Comm_dup create"),
    ALL_RANKS("mpi_finalize_wait", "finalize", "MPI_Finalize"),
    ALL_RANKS("mpi_file_manage_wait", "filemanage", "MPI_File_open open"),
    ALL_RANKS("mpi_io_collective_wait", "fileio", "MPI_File_write_all write all=1"),
    ALL_RANKS("mpi_rma_wait_at_create", "window", "MPI_Win_create window"),
    ALL_RANKS("mpi_rma_wait_at_free", "window", "MPI_Win_free free"),
    ALL_RANKS("mpi_rma_wait_at_fence", "fence", "MPI_Win_fence fence"),
    RANKS("mpi_rma_sync_late_post", "latepost", "MPI_Win_start group 1", "40-41 MPI_Win_post group 0", ""),
    {"mpi_rma_comm_late_post", "latepost", false, "0-0 MPI_Win_start group 1", "MPI_Put put to=1", "",
     "40-41 MPI_Win_post group 0", ""},
    {"mpi_rma_early_wait", "earlywait", false, "0-0 MPI_Win_post group 1", "MPI_Win_wait group 1",
     "0-0 MPI_Win_start group 0", "40-41 MPI_Win_complete group 0", ""},
    {"mpi_rma_sync_lock_competition", "rmalock", false, "0-0 MPI_Win_lock lock to=0", "MPI_Win_unlock unlock to=0",
     "0-0 MPI_Win_lock lock to=0", "40-40 MPI_Win_unlock unlock to=0", ""},
    {"mpi_rma_comm_lock_competition", "rmalock", false, "0-0 MPI_Win_lock lock to=0",
     "MPI_Get get to=0; 41-42 MPI_Win_unlock unlock to=0", "0-0 MPI_Win_lock lock to=0",
     "40-40 MPI_Win_unlock unlock to=0", ""},
    THREADS("omp_ebarrier_wait", "ompbarrier", "$barrier", "40-41 $barrier"),
    THREADS("omp_ibarrier_wait", "ompbarrier", "$ibarrier", "40-41 $ibarrier"),
    LOCK("omp_lock_contention_critical", "omplock", "$critical"),
    LOCK("omp_lock_contention_api", "omplock", "omp_set_lock"),
    LOCK("omp_ordered_wait", "ompordered", "$ordered"),
    LOCK("pthread_lock_contention_mutex_lock", "mutex", "pthread_mutex_lock"),
    {"omp_taskwait_wait", "omptask", true, "0 spawn task=1", "$taskwait", "", "40 complete task=1", ""},
    {"omp_taskgroup_wait", "omptask", true, "0 spawn task=1", "$taskgroup", "", "40 complete task=1", ""},
    THREADS("pthread_condition_wait", "condition", "pthread_cond_wait object", "40-41 pthread_cond_signal object"),
    THREADS("pthread_barrier_wait", "threadbarrier", "pthread_barrier_wait object",
            "40-41 pthread_barrier_wait object"),
    THREADS("pthread_join_wait", "join", "pthread_join joined", "40 finish"),
};

static void analyse_chain(const struct chain *chain, int arrival)
{
    g_autofree char *waiter =
        g_strdup_printf("%s; 0-%d other; %d-41 %s", chain->waiter_before, arrival, arrival, chain->waiter);
    g_autofree char *cause =
        g_strdup_printf("%s; 0-30 MPI_Probe found from=2; 30-40 work; %s; 41-41 MPI_Recv recv from=2",
                        chain->cause_before, chain->cause);
    g_autofree char *third =
        g_strdup_printf("rank 2; 0-30 slow; 30-30 MPI_Send send to=%d; 30-40 other; %s", !chain->in_team, chain->third);
    g_autofree char *script =
        chain->in_team
            ? g_strdup_printf("rank 0; 0 fork, begin; 0-41 $parallel { %s }; 41 end, join\n"
                              "rank 0 thread=1; 0 begin; 0-41 $parallel { %s }; 41 end\nrank 1; 0-1 other\n%s",
                              waiter, cause, third)
            : g_strdup_printf("comm 1 1 0; rank 0; %s\nrank 1; %s\n%s", waiter, cause, third);
    analyse(script);
}

static void assert_derived(const char *format, const char *name, const char *path, int64_t value)
{
    g_autofree char *id = g_strdup_printf(format, name);
    assert_severity(id, path, EVERYWHERE, value);
}

TEST(every_wait_has_its_count_and_its_short_and_long_term_costs)
{
    for (const struct chain *chain = chains; chain < chains + G_N_ELEMENTS(chains); chain++) {
        bool is_upstream_kind = strcmp(chain->delay, "latesender") == 0;
        print_message("%s\n", chain->metric);
        analyse_chain(chain, 0);
        assert_severity(chain->metric, "", 0, 40);
        assert_derived("%s_count", chain->metric, "", 1 + is_upstream_kind);
        assert_derived("delay_%s", chain->delay, "work", 10);
        assert_derived("delay_%s_longterm", chain->delay, "slow", 30);
        assert_derived("delay_%s_aggregate", chain->delay, "", is_upstream_kind ? 70 : 40);

        analyse_chain(chain, 40);
        assert_severity(chain->metric, "", 0, 0);
        assert_derived("delay_%s_longterm", chain->delay, "", 0);
        if (!is_upstream_kind) {
            assert_total(chain->metric, 0);
            assert_derived("%s_count", chain->metric, "", 0);
            assert_derived("delay_%s_aggregate", chain->delay, "", 0);
        }
    }
}

TEST(a_wait_for_progress_has_its_costs)
{
    analyse("rank 0; 0-0 MPI_Win_lock lock to=1; 0-41 MPI_Put put to=1; 41-90 MPI_Win_unlock unlock to=1\n"
            "rank 1; 0-0 MPI_Iprobe; 0-40 work; 40-40 MPI_Iprobe; 40-80 work; 80-81 MPI_Iprobe");
    assert_total("mpi_rma_comm_wait_for_progress_count", 1);
    assert_total("mpi_rma_sync_wait_for_progress_count", 1);
    assert_total("delay_progress", 40 + 39);
    assert_total("delay_progress_aggregate", 79);
    analyse("rank 0; 20-20 MPI_Win_lock lock to=1; 35-41 MPI_Win_unlock unlock to=1\n"
            "rank 1; 0-30 MPI_Recv recv from=2; 30-40 work; 40-41 MPI_Iprobe\n"
            "rank 2; 0-30 slow; 30-30 MPI_Send send to=1");
    assert_severity("delay_progress_longterm", "slow", 2, 4);
}

TEST(a_run_that_does_nothing_has_no_metric_but_its_visit)
{
    const struct catalog *catalog = analyse("rank 0; 5-5 main")->catalog;
    array_each (metric, &catalog->metrics)
        assert_total(metric->declared.id, metric == &catalog->metrics.items[METRIC_VISITS]);
    analyse("rank 0; 0 begin; 1 end");
    assert_total("visits", 0);
}

TEST(every_metric_has_been_seen_to_fire_and_to_stay_silent)
{
    const struct catalog *catalog = analyse("rank 0; 0-1 main")->catalog;
    /* A wait for a device is charged to its kernel or copy at once, and passes nothing on. */
    const char *always_zero = "delay_devicewait_longterm";
    g_autoptr(GString) unchecked = g_string_new(NULL);
    array_each (metric, &catalog->metrics)
        if ((!was_expected(metric->declared.id, true) && strcmp(metric->declared.id, always_zero) != 0) ||
            !was_expected(metric->declared.id, false))
            g_string_append_printf(unchecked, " %s", metric->declared.id);
    assert_string_equal(unchecked->str, "");
}
