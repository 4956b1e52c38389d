/* Each trouble of structure is found by name, and a program that only looks alike does not get it. */
#include "harness.h"

enum { RANKS = 4, STEPS = 3 };

typedef void step_function(GString *script, int rank, int start);

/* In milliseconds. */
static const struct diagnosis *analyse_steps(step_function *step, int length)
{
    g_autoptr(GString) script = g_string_new("clock 1000\n");
    for (int rank = 0; rank < RANKS; rank++) {
        g_string_append_printf(script, "rank %d; 0-%d main {\n", rank, STEPS * length);
        for (int start = 0; start < STEPS * length; start += length)
            step(script, rank, start);
        g_string_append(script, "}\n");
    }
    return &analyse(script->str)->diagnosis;
}

/* `changes` are joined by commas, and "" for a bound. */
static void assert_first(const struct diagnosis *diagnosis, const char *remedy, const char *changes, int milliseconds)
{
    assert_true(diagnosis->findings.count > 0);
    const struct finding *first = diagnosis->findings.items;
    g_autofree char *joined = first->changes ? g_strjoinv(",", first->changes) : g_strdup("");
    assert_string_equal(first->remedy, remedy);
    assert_string_equal(joined, changes);
    assert_int_equal(first->gain, milliseconds * PATAN_MILLISECOND);
    assert_true(strstr(first->text, first->changes ? "would save about" : "would save at most"));
}

#define ADD(...) g_string_append_printf(script, __VA_ARGS__)

static void relay(GString *script, int rank, int start)
{
    int turn = start + 10 * rank;
    if (rank > 0)
        ADD("%d-%d MPI_Recv recv from=%d\n", start, turn, rank - 1);
    ADD("%d-%d solve\n", turn, turn + 10);
    if (rank < RANKS - 1)
        ADD("%d-%d MPI_Send send to=%d\n", turn + 10, turn + 10, rank + 1);
    ADD("%d-%d MPI_Allreduce allreduce\n", turn + 10, start + 40);
}

/* The same messages and as much waiting, but all work at once, and a different one is late in each step. */
static void late_in_turn(GString *script, int rank, int start)
{
    int late = start / 40, done = start + (rank == late ? 40 : 4), received = rank - 1 == late ? start + 40 : done;
    ADD("%d-%d solve\n", start, done);
    if (rank < RANKS - 1)
        ADD("%d-%d MPI_Send send to=%d\n", done, done, rank + 1);
    if (rank > 0)
        ADD("%d-%d MPI_Recv recv from=%d\n", done, received, rank - 1);
    ADD("%d-%d MPI_Allreduce allreduce\n", received, start + 40);
}

TEST(ranks_that_take_turns_are_not_told_to_balance)
{
    const struct diagnosis *diagnosis = analyse_steps(relay, 40);
    assert_first(diagnosis, "overlap", "", 90);
    assert_int_equal(diagnosis->findings.count, 1);
    assert_contains(
        summary(),
        "The ranks take turns, as in a relay: on average only 1.0 of the 4 work at a time, because each must wait "
        "until another is done, mostly with `solve`. That shows as waiting in `MPI_Recv` in `main`, on ranks 1-3");
    assert_contains(summary(), "Communication 25% = serialisation 25% x transfer 100%");

    diagnosis = analyse_steps(late_in_turn, 40);
    assert_first(diagnosis, "balance", "balance=solve", 81);
    assert_null(finding_with_remedy(diagnosis, "overlap"));
}

/* Each sends to the right before it receives, and a transfer takes 10. */
static void send_chain(GString *script, int rank, int start)
{
    int sent = start + 5 + 10 * (RANKS - 1 - rank);
    ADD("%d-%d solve\n", start, start + 5);
    if (rank < RANKS - 1)
        ADD("%d-%d MPI_Send send to=%d bytes=1000000\n", start + 5, sent, rank + 1);
    if (rank > 0)
        ADD("%d-%d MPI_Recv recv from=%d bytes=1000000\n", sent, sent + 10, rank - 1);
    ADD("%d-%d MPI_Allreduce allreduce\n", sent + 10 * (rank > 0), start + 35);
}

/* Equally long in blocking sends, whose transfers all run at once. */
static void large_pairs(GString *script, int rank, int start)
{
    ADD("%d-%d solve; %d-%d %s=%d bytes=3000000\n", start, start + 5, start + 5, start + 35,
        rank % 2 ? "MPI_Recv recv from" : "MPI_Send send to", rank ^ 1);
    ADD("%d-%d MPI_Allreduce allreduce\n", start + 35, start + 35);
}

static void many_reductions(GString *script, G_GNUC_UNUSED int rank, int start)
{
    ADD("%d-%d solve; %d-%d first { %d-%d MPI_Allreduce allreduce }; %d-%d second { %d-%d MPI_Allreduce allreduce }\n",
        start, start + 5, start + 5, start + 7, start + 5, start + 7, start + 7, start + 10, start + 7,
        start + 10 - rank % 2);
}

TEST(a_chain_of_sends_is_told_from_a_slow_network)
{
    const struct diagnosis *diagnosis = analyse_steps(send_chain, 35);
    assert_first(diagnosis, "nonblocking", "nonblocking=MPI_Send", 60);
    assert_int_equal(diagnosis->findings.count, 1);
    assert_contains(summary(), "A chain of blocking sends: `MPI_Send` in `main` holds up ranks 0-2");

    diagnosis = analyse_steps(large_pairs, 35);
    assert_first(diagnosis, "network", "network=ideal", 90);
    assert_null(finding_with_remedy(diagnosis, "nonblocking"));
    assert_contains(summary(), "Bound by bandwidth");
    assert_contains(summary(), "Communication 14% = serialisation 100% x transfer 14%");
}

TEST(one_function_of_mpi_is_one_finding_with_its_total)
{
    const struct diagnosis *diagnosis = analyse_steps(many_reductions, 10);
    assert_first(diagnosis, "network", "network=ideal", 12);
    assert_contains(
        summary(),
        "Bound by latency: transfers take 45.0% of the run on ranks 0-3, without waiting for a partner: 45.0% in "
        "`MPI_Allreduce`, mostly from `second`");
    assert_true(severity("mpi_nxn_completion", "", EVERYWHERE) > 0);
    assert_lacks(summary(), "completion");
}

static void master(GString *script, int rank, int start)
{
    for (int worker = 1; rank == 0 && worker < RANKS; worker++)
        ADD("%d-%d prepare; %d-%d MPI_Send send to=%d\n", start + 12 * worker - 12, start + 12 * worker,
            start + 12 * worker, start + 12 * worker, worker);
    if (rank > 0)
        ADD("%d-%d MPI_Recv recv from=0; %d-%d solve\n", start, start + 12 * rank, start + 12 * rank,
            start + 12 * rank + 1);
    ADD("%d-%d MPI_Allreduce allreduce\n", rank ? start + 12 * rank + 1 : start + 36, start + 37);
}

static void serial_section(GString *script, int rank, int start)
{
    if (rank == 0)
        ADD("%d-%d prepare\n", start, start + 36);
    ADD("%d-%d MPI_Bcast bcast root=0; %d-%d solve\n", rank ? start : start + 36, start + 36, start + 36, start + 37);
}

TEST(a_master_is_told_from_a_serial_section)
{
    assert_string_equal(analyse_steps(master, 37)->findings.items->remedy, "distribute");
    assert_contains(summary(), " 1. A master that cannot keep up: `prepare` takes 108 ms on rank 0 alone.");
    assert_first(analyse_steps(serial_section, 37), "distribute", "balance=prepare", 81);
    assert_contains(summary(), " 1. A serial section: `prepare` takes 36.0 ms per step on rank 0 alone.");
}

static void two_works(GString *script, int start, int solve, int refine, int length)
{
    ADD("%d-%d solve; %d-%d refine; %d-%d MPI_Allreduce allreduce\n", start, start + solve, start + solve,
        start + solve + refine, start + solve + refine, start + length);
}

static void late_on_two_ranks(GString *script, int rank, int start)
{
    two_works(script, start, rank == 0 ? 50 : 10, rank == 1 ? 50 : 10, 60);
}

static void late_on_one_rank(GString *script, int rank, int start)
{
    two_works(script, start, rank == 0 ? 50 : 10, rank == 0 ? 30 : 10, 80);
}

static void uneven_on_purpose(GString *script, int rank, int start)
{
    two_works(script, start, rank % 2 ? 50 : 10, rank % 2 ? 10 : 50, 60);
}

TEST(causes_that_hide_each_other_are_one_finding)
{
    const struct diagnosis *diagnosis = analyse_steps(late_on_two_ranks, 60);
    assert_first(diagnosis, "balance", "balance=refine,balance=solve", 60);
    assert_int_equal(diagnosis->findings.count, 1);
    assert_contains(summary(), "`refine` and `solve` hide each other.");
    assert_contains(summary(), "Either alone makes the run longer.");

    diagnosis = analyse_steps(late_on_one_rank, 80);
    assert_first(diagnosis, "balance", "balance=solve", 90);
    assert_contains(summary(), "Plan: 240 ms now; 150 ms after fixing 1; 105 ms after 2 as well.");
}

TEST(a_change_that_gains_nothing_is_not_advised)
{
    const struct diagnosis *diagnosis = analyse_steps(uneven_on_purpose, 60);
    assert_null(finding_with_remedy(diagnosis, "balance"));
    assert_first(diagnosis, "speed_up", "faster=2:solve", 15);
    assert_contains(summary(), "The run is healthy");
}

static void slow_in_many_places(GString *script, int rank, int start)
{
    int length = rank == 2 ? 2 : 1;
    for (int part = 0; part < 50; part++)
        ADD("%d-%d part%d\n", start + part * length, start + (part + 1) * length, part);
    ADD("%d-%d MPI_Allreduce allreduce\n", start + 50 * length, start + 100);
}

TEST(an_imbalance_in_many_small_places_is_one_bound)
{
    const struct diagnosis *diagnosis = analyse_steps(slow_in_many_places, 100);
    assert_int_equal(diagnosis->findings.count, 1);
    assert_contains(summary(), "The work is uneven in several places");
    assert_contains(summary(), "would save at most 112 ms of 300 ms");
}

static void barrier_between(GString *script, int rank, int start, const char *call)
{
    int first = rank % 2 ? 30 : 10;
    ADD("%d-%d a; %d-%d MPI_Barrier barrier; %d-%d b; %d-%d %s\n", start, start + first, start + first, start + 30,
        start + 30, start + 70 - first, start + 70 - first, start + 60, call);
}

static void barrier_alone(GString *script, int rank, int start)
{
    barrier_between(script, rank, start, "MPI_Allreduce allreduce");
}

static void barrier_and_file(GString *script, int rank, int start)
{
    ADD("%d-%d MPI_File_write\n", start, start + 1);
    barrier_between(script, rank, start + 1, "MPI_Allreduce allreduce");
}

static void barrier_and_posix_file(GString *script, int rank, int start)
{
    ADD("%d-%d posix_call %s file=shared\n", start, start + 1, rank ? "read" : "write");
    barrier_between(script, rank, start + 1, "MPI_Allreduce allreduce");
}

static void barrier_without_effect(GString *script, int rank, int start)
{
    int work = rank == 0 ? 60 : 20;
    ADD("%d-%d a; %d-%d MPI_Barrier barrier\n", start, start + work, start + work, start + 60);
}

TEST(a_barrier_is_needless_only_if_its_removal_gains_and_nothing_may_rely_on_it)
{
    const struct finding *finding = finding_with_remedy(analyse_steps(barrier_alone, 60), "remove");
    assert_non_null(finding);
    assert_int_equal(finding->gain, 60 * PATAN_MILLISECOND);
    assert_null(finding_with_remedy(analyse_steps(barrier_and_file, 61), "remove"));
    assert_null(finding_with_remedy(analyse_steps(barrier_and_posix_file, 61), "remove"));
    assert_null(finding_with_remedy(analyse_steps(barrier_without_effect, 60), "remove"));
}

TEST(a_hot_function_matters_only_on_the_critical_path)
{
    analyse("clock 1000; rank 0; 0-100 critical; 100-100 MPI_Allreduce allreduce\n"
            "rank 1; 0-80 beside; 80-100 MPI_Allreduce allreduce\nrank 2; 0-80 beside; 80-100 MPI_Allreduce allreduce");
    assert_contains(summary(), "gain if twice as fast beside 53.3% none critical 33.3% 20.0 ms");
}

TEST(only_threads_of_openmp_are_told_about_schedules)
{
    analyse("rank 0; 0 fork, begin; 0-100 $parallel { 0-100 work; 100-100 $ibarrier }; 100 end, join\n"
            "rank 0 thread=1; 0 begin; 0-100 $parallel { 0-20 work; 20-100 $ibarrier }; 100 end");
    assert_contains(summary(), "schedule(dynamic)");
    analyse("rank 0; 0-100 main { 0-20 work; 20-100 pthread_join joined id=1 }\nrank 0 thread=1; 0-100 work; 100 "
            "finish id=1");
    assert_contains(summary(), " 1. `work` runs 80 ns longer");
    assert_lacks(summary(), "schedule");
}

TEST(work_that_a_thread_was_started_for_is_the_cause_of_the_join)
{
    analyse("rank 0; 0-102 main { 1-101 pthread_join joined id=1 }\nrank 0 thread=1; 1-101 start { 1-101 crunch }; 101 "
            "finish id=1");
    assert_contains(summary(), " 1. A serial section: `crunch` takes 100 ns on thread 1 alone.");
    assert_contains(summary(), "would save about 50 ns");
}

TEST(stalls_that_alternate_are_no_taking_of_turns)
{
    const struct diagnosis *diagnosis =
        &analyse(
             "rank 0; 0-1 work; 1-100 MPI_File_write; 100-100 MPI_Allreduce allreduce; 100-200 MPI_Allreduce "
             "allreduce\n"
             "rank 1; 0-1 work; 1-100 MPI_Allreduce allreduce; 100-200 MPI_File_write; 200-200 MPI_Allreduce allreduce")
             ->diagnosis;
    assert_null(finding_with_remedy(diagnosis, "overlap"));
    assert_string_equal(diagnosis->findings.items->remedy, "io");
}

TEST(a_low_efficiency_that_the_findings_do_not_explain_is_said)
{
    analyse("rank 0; 0-100 main { 0-10 work; 10-10 MPI_Allreduce allreduce; 10 flush until=99 }\n"
            "rank 1; 0-100 main { 0-2 work; 2-10 MPI_Allreduce allreduce; 10 flush until=99 }");
    assert_contains(summary(), "Parallel efficiency is only 7%, and the findings explain little of that. Findings, by");
}

TEST(idle_time_is_reported_once)
{
    const struct diagnosis *diagnosis = &analyse("rank 0; 0-200 main { 0-60 read; 60-63 a; 63-66 b; 66-150 "
                                                 "MPI_Comm_rank; 150 fork, begin; 150-200 $parallel; 200 end, join }\n"
                                                 "rank 0 thread=1; 150 begin; 150-200 $parallel; 200 end")
                                             ->diagnosis;
    int64_t idle = 0;
    array_each (finding, &diagnosis->findings)
        idle += finding->metric == METRIC_OMP_IDLE_THREADS ? finding->time : 0;
    assert_int_equal(idle, 60);
}

TEST(the_users_own_function_leads_and_not_the_librarys)
{
    g_autoptr(GString) script = g_string_new("rank 0; 0-1 main@1>MPI_Barrier barrier;");
    for (int time = 10; time < 1000; time += 10)
        ADD("%d sample main@2>std\\072\\072invoke@3>crunch@4>std\\072\\072sort;", time);
    ADD("1000-1001 main@9>MPI_Barrier barrier\nrank 1; 0-1 main@1>MPI_Barrier barrier; 2-1001 main@9>MPI_Barrier "
        "barrier");
    analyse(script->str);
    assert_contains(summary(), " 1. A serial section: `crunch` ");
}
