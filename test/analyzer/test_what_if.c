/* Predicted runs: what each change does, and that a replay gives the times of the changed program. */
#include "harness.h"
#include "random_trace.h"

enum { SEEDS = 30 };

static const int unchanged[] = {100, 100, 100};

typedef ARRAY(patan_time) time_list;

/* The enters and leaves. Where a mark lies within its call is not the replay's to predict. */
static time_list times_copy(const struct analysis *analysis)
{
    time_list times = {0};
    array_each (location, &analysis->trace->locations)
        array_each (entry, &location->timeline.entries)
            if (entry->kind == ENTRY_ENTER || entry->kind == ENTRY_LEAVE)
                *array_push(&times) = entry->time;
    return times;
}

static void assert_times_equal(time_list expected, time_list found)
{
    assert_int_equal(found.count, expected.count);
    for (size_t i = 0; i < MIN(expected.count, found.count); i++)
        assert_int_equal(found.items[i], expected.items[i]);
    array_free(&expected);
    array_free(&found);
}

TEST(a_replay_without_a_change_gives_the_recorded_cube)
{
    for (uint32_t seed = 0; seed < 2 * SEEDS; seed++) {
        g_autofree char *script =
            seed % 2 ? random_hybrid_script(seed, unchanged) : random_trace_script(seed, seed % 3);
        const struct analysis *recorded = analyse(script);
        time_list times = times_copy(recorded);
        g_autoptr(GString) cube = cube_text(recorded);
        const struct analysis *predicted = predict(script, "faster=1:*");
        g_autoptr(GString) again = cube_text(predicted);
        assert_times_equal(times, times_copy(predicted));
        assert_string_equal(strstr(again->str, "\"working_phase\""), strstr(cube->str, "\"working_phase\""));
    }
}

TEST(a_replay_gives_the_times_of_the_changed_program)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autofree char *recorded = random_hybrid_script(seed, unchanged);
        g_autofree char *changed = random_hybrid_script(seed, (int[]){25, 100, 200});
        time_list truth = times_copy(analyse(changed));
        assert_false(warned(""));
        assert_times_equal(truth, times_copy(predict(recorded, "faster=4:work0", "faster=0.5:work2")));
    }
}

TEST(making_something_faster_delays_nothing)
{
    static const char *const changes[] = {"faster=3:work0", "faster=1.1:work1", "network=ideal", "faster=2:*",
                                          "nonblocking=*"};
    for (uint32_t seed = 0; seed < 2 * SEEDS; seed++) {
        g_autofree char *script =
            seed % 2 ? random_hybrid_script(seed, unchanged) : random_trace_script(seed, seed % 3);
        time_list before = times_copy(analyse(script));
        const struct analysis *predicted = predict(script, changes[seed % G_N_ELEMENTS(changes)]);
        time_list after = times_copy(predicted);
        assert_int_equal(after.count, before.count);
        for (size_t i = 0; i < MIN(before.count, after.count); i++)
            assert_true(after.items[i] <= before.items[i]);
        assert_true(predicted->what_if.prediction.gain >= 0);
        array_free(&before);
        array_free(&after);
    }
}

#define assert_gain(script, expected, ...) \
    assert_int_equal(predict(script, __VA_ARGS__)->what_if.prediction.gain, expected)

static const char hidden[] = "rank 0; 0-101 main { 0-90 solve; 90-100 refine; 100-101 MPI_Allreduce allreduce }\n"
                             "rank 1; 0-101 main { 0-10 solve; 10-96 refine; 96-101 MPI_Allreduce allreduce }";

TEST(a_predicted_run_is_analysed_as_any_other_and_says_what_it_is)
{
    assert_gain(hidden, 9, "faster=2:solve", "faster=0.5:refine", "faster=2:refine", "faster=1:main");
    assert_gain(hidden, 2, "balance=solve", "balance=refine");
    assert_gain(hidden, -36, "balance=solve");
    assert_severity("comp", "solve", 1, 50);
    assert_severity("mpi_wait_nxn", "", 0, 76);
    assert_contains(
        summary(),
        "PREDICTED, not measured: all that follows is the run as it would be with balance=solve. It would take "
        "137 ns in place of 101 ns, which is 36 ns more.");
    assert_contains(summary(), " 1. `refine` runs 76 ns longer");
}

TEST(names_are_taken_as_people_type_them)
{
    static const char script[] = "rank 0; 0-100 main { 0-40 a { 0-20 f }; 40-100 b { 40-80 f } }";
    assert_gain(script, 30, "faster=2:f");
    assert_gain(script, 20, "faster=2:b > f");
    assert_gain(script, 20, " Faster = 2 : MAIN>B>F ");
    assert_gain(script, 30, "faster=2:b");
    assert_gain(script, 10, "faster=2:b (self)");
    assert_contains(refused_change("balance=sovle", hidden),
                    "no function, loop or region of the trace is named 'sovle'; the nearest are 'solve', ");
    assert_contains(refused_change("balance=main > f", script), "the nearest are 'a > f'");
    assert_contains(refused_change("remove=solve", hidden), "'solve' is no barrier and holds none");
    assert_contains(refused_change("nonblocking=main", hidden), "'main' is no blocking send");
}

TEST(the_bottom_of_a_deep_recursion_can_be_named)
{
    enum { DEPTH = 300 };
    g_autoptr(GString) path = g_string_new("main");
    for (int level = 0; level < DEPTH; level++)
        g_string_append(path, ">f");
    g_autofree char *script = g_strdup_printf("rank 0; 0-40 %s; 40-100 %s>f", path->str, path->str);
    g_autofree char *change = g_strdup_printf("faster=2:%s (self)", path->str);
    assert_gain(script, 20, change);
}

TEST(balancing_goes_step_by_step)
{
    /* The totals are equal. */
    assert_gain("rank 0; 0-30 w; 30-30 MPI_Barrier barrier; 30-40 w; 40-60 MPI_Barrier barrier\n"
                "rank 1; 0-10 w; 10-30 MPI_Barrier barrier; 30-60 w; 60-60 MPI_Barrier barrier",
                20, "balance=w");
    /* A rank that never ran it takes its share in the same step. */
    assert_gain("rank 0; 0-60 main { 0-40 w; 40-40 MPI_Barrier barrier; 40-60 MPI_Barrier barrier }\n"
                "rank 1; 0-60 main { 0-40 MPI_Barrier barrier; 40-60 other; 60-60 MPI_Barrier barrier }",
                20, "balance=w");
}

TEST(a_sampled_function_is_a_part_of_its_gaps)
{
    static const char script[] =
        "rank 0; 0-0 main@1>MPI_Barrier barrier; 100 sample main@2>f; 200 sample main@3>g; 300 sample main@3>g\n"
        "  350 sample main@3>g; 400-400 main@9>MPI_Barrier barrier\n"
        "rank 1; 0-0 main@1>MPI_Barrier barrier; 50 sample main@2>f; 100-400 main@9>MPI_Barrier barrier";
    assert_gain(script, 50, "faster=2:f");
    assert_gain(script, 200, "faster=3:g");
    assert_in_range(severity("comp", "g", 0), 99, 101);
    assert_gain(script, 150, "balance=g");
}

TEST(a_transfer_that_was_hidden_comes_to_light)
{
    /* The first message is awaited and takes 50; the second travels while rank 1 works. */
    assert_gain("rank 0; 0-1 MPI_Send send to=1; 60-61 MPI_Send send to=1\n"
                "rank 1; 0-50 MPI_Recv recv from=0; 50-250 w; 250-251 MPI_Recv recv from=0",
                251 - 110, "faster=100:w");
}

TEST(only_a_message_above_the_eager_limit_waits_for_its_receive)
{
#define SLOWER_RECEIVER(bytes)                                                                               \
    "rank 0; 0-1 MPI_Send send to=1 bytes=100000; 20-21 MPI_Send send to=1 bytes=" #bytes "; 21-200 after\n" \
    "rank 1; 5-6 MPI_Recv recv from=0 bytes=100000; 6-16 w; 16-21 MPI_Recv recv from=0 bytes=" #bytes
    assert_gain(SLOWER_RECEIVER(100000), 0, "faster=0.1:w");
    assert_gain(SLOWER_RECEIVER(100001), -86, "faster=0.1:w");
}

TEST(a_non_blocking_send_is_complete_by_the_next_synchronising_operation)
{
#define SEND_THEN(operation)                                                        \
    "rank 0; 0-50 MPI_Ssend send to=1; 50-60 w; 60-60 " operation "; 60-160 rest\n" \
    "rank 1; 0-49 w; 49-50 MPI_Recv recv from=0; 50-60 " operation
    assert_gain(SEND_THEN("MPI_Allreduce allreduce"), 10, "nonblocking=MPI_Ssend");
    assert_total("mpi_latereceiver", 0);
    assert_gain(SEND_THEN("MPI_Bcast bcast root=0"), 50, "nonblocking=MPI_Ssend");
}

TEST(a_barrier_that_is_removed_holds_up_nobody)
{
    assert_gain(
        "rank 0; 0-40 a; 40-41 MPI_Barrier barrier; 41-51 b\nrank 1; 0-10 a; 10-41 MPI_Barrier barrier; 41-81 b", 31,
        "remove=MPI_Barrier");
    assert_total("mpi", 0);
    assert_gain(
        "rank 0; 0 fork, begin; 0-80 $parallel { 0-40 a; 40-40 $barrier; 40-50 b; 50-80 $ibarrier }; 80 end, join\n"
        "rank 0 thread=1; 0 begin; 0-80 $parallel { 0-10 a; 10-40 $barrier; 40-80 b; 80-80 $ibarrier }; 80 end",
        30, "remove=$barrier");
}

TEST(latency_counts_for_each_message_and_each_step_of_a_collective_operation)
{
    static const char script[] = "rank 0; 0-1 MPI_Send send to=1; 1-20 MPI_Barrier barrier\n"
                                 "rank 1; 0-10 MPI_Recv recv from=0; 10-20 MPI_Barrier barrier\n"
                                 "rank 2; 0-20 MPI_Barrier barrier\nrank 3; 0-20 MPI_Barrier barrier";
    assert_gain(script, -3000, "latency=1us");
    assert_gain(script, 20, "network=ideal");
}

TEST(a_member_that_waits_for_a_late_root_follows_it)
{
    assert_gain("clock 1000; rank 0; 0-100 write; 100-101 MPI_Reduce reduce root=0\n"
                "rank 1; 0-101 MPI_Reduce reduce root=0; 101-200 rest",
                50 * PATAN_MILLISECOND, "faster=2:write");
}

TEST(a_small_send_that_was_held_up_follows_its_receiver_unless_that_was_chance)
{
#define EXCHANGE(end)                                                                                         \
    "clock 1000; rank 0; 0-" #end " MPI_Sendrecv send to=1, recv from=2; " #end "-300 rest\n"                 \
    "rank 1; 0-100 w; 100-101 MPI_Recv recv from=0\nrank 2; 0-1 MPI_Send send to=0; 1-2 MPI_Send send to=3\n" \
    "rank 3; 0-2 MPI_Recv recv from=2"
    assert_gain(EXCHANGE(101), 50 * PATAN_MILLISECOND, "faster=2:w");
    assert_gain(EXCHANGE(250), 0, "faster=2:w");
}

TEST(threads_of_the_programs_own_depend_on_each_other)
{
    assert_gain("rank 0; 0-100 main { 10-90 pthread_join joined id=1 }\n"
                "rank 0 thread=1; 5-85 worker { 5-45 a; 45-85 b }; 85 finish id=1",
                20, "faster=2:b");
    assert_lacks(summary(), "recorded order");
    assert_gain("rank 0; 0-100 main { 0-1 pthread_mutex_lock acquire order=1; 1-61 held; 61-62 pthread_mutex_unlock "
                "release order=1 at=61\n"
                "  62-100 pthread_join joined id=1 }\n"
                "rank 0 thread=1; 1-99 worker { 5-62 pthread_mutex_lock acquire order=2 }; 99 finish id=1",
                30, "faster=2:held");
    assert_contains(summary(), "if locks, tasks and wildcard receives keep their recorded order");
}

/* A receiver that spins on a flag, which only the module knows. */
static void note_spin(patan_context *context, const patan_call *call)
{
    if (strcmp(call->name, "spin") == 0)
        *(patan_call *)context->state = *call;
}

static void report_spin(patan_context *context, const patan_message *message)
{
    const patan_call *spin = context->state;
    patan_wait(context, 0, spin, spin->enter, message->send->enter, message->send);
}

TEST(a_module_s_waits_are_dependences)
{
    static const char script[] = "rank 0; 0-80 w; 80-81 MPI_Send send to=1\n"
                                 "rank 1; 0-82 spin; 82-83 MPI_Recv recv from=0; 83-100 rest";
    const patan_module *module = MODULE(ONE_METRIC(.id = "spinning"), .state_size = sizeof(patan_call),
                                        .visit = note_spin, .message = report_spin);
    assert_int_equal(predict_with(module, CHANGES("faster=2:w"), script)->what_if.prediction.gain, 40);
    assert_gain(script, 0, "faster=2:w");
}

TEST(a_thread_starts_at_its_creation_although_its_creator_waits_by_then)
{
    assert_gain("rank 0; 0-105 main { 0-1 pthread_create launch id=1; 2-105 pthread_join joined id=1 }\n"
                "rank 0 thread=1; 4 launched id=1; 4-104 worker { 4-104 crunch }; 104 finish id=1",
                50, "balance=crunch");
}
