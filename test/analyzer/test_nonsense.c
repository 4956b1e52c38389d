/* Valid OTF2 whose events come in no sensible order. Whatever the numbers then mean, the analysis has to end, and
 * cleanly. */
#include "harness.h"

enum { SEEDS = 150, SEEDS_WITH_GAPS = 50, EVENTS = 60 };

static const char *const calls[] = {"work",
                                    "main@1>f@2>MPI_Recv",
                                    "main@1>$parallel",
                                    "main@1>$parallel@3>$task",
                                    "MPI_Init",
                                    "MPI_Finalize",
                                    "MPI_Send",
                                    "MPI_Waitall",
                                    "MPI_Test",
                                    "MPI_Probe",
                                    "MPI_Barrier",
                                    "MPI_Put",
                                    "MPI_Win_start",
                                    "MPI_Win_post",
                                    "MPI_Win_complete",
                                    "MPI_Win_wait",
                                    "MPI_Win_unlock",
                                    "$parallel",
                                    "$parallel",
                                    "$ibarrier",
                                    "$task",
                                    "$untied",
                                    "$taskwait",
                                    "$taskgroup",
                                    "$critical",
                                    "pthread_barrier_wait",
                                    "pthread_cond_wait",
                                    "pthread_cond_signal",
                                    "pthread_join"};

static const char *const actions[] = {"program",
                                      "exit",
                                      "stop",
                                      "flush",
                                      "send",
                                      "isend",
                                      "recv",
                                      "post",
                                      "irecv",
                                      "done",
                                      "cancelled",
                                      "tested",
                                      "start",
                                      "barrier",
                                      "scan",
                                      "bcast",
                                      "fence",
                                      "group 0+1",
                                      "lock",
                                      "unlock",
                                      "sync",
                                      "put",
                                      "open",
                                      "issue",
                                      "transferred",
                                      "fork",
                                      "fork, begin",
                                      "begin",
                                      "begin",
                                      "end",
                                      "end, join",
                                      "join",
                                      "spawn",
                                      "switch",
                                      "switch",
                                      "complete",
                                      "acquire",
                                      "release",
                                      "finish",
                                      "joined",
                                      "pending",
                                      "count 5",
                                      "sample main@1>g",
                                      "sample main@1>$parallel>h",
                                      "sample main@1>f@2>MPI_Recv",
                                      "off for=2",
                                      "resume",
                                      "iteration"};

static const char *const gap_actions[] = {"gap_begin",
                                          "gap_time main@1>f@2>MPI_Recv",
                                          "gap_time main@1>$parallel>h",
                                          "gap_time main@1>g",
                                          "gap_resume",
                                          "gap_end",
                                          "gap_end"};

/* These are attributes, and need the leave that follows them. */
static const char *const endings[] = {"found", "unfinished", "polls", "object"};

#define DRAW(bound) g_rand_int_range(random, 0, bound)
#define PICK(array) (array)[DRAW(G_N_ELEMENTS(array))]

static void append_action(GString *script, GRand *random, const char *action)
{
    g_string_append(script, action);
    if (!g_str_has_prefix(action, "count"))
        g_string_append_printf(script, " to=%d from=%d root=%d req=%d task=%d order=%d team=%d until=%d", DRAW(3),
                               DRAW(3), DRAW(2), DRAW(3), DRAW(3), DRAW(3), DRAW(5) == 0, DRAW(200));
}

static void append_location(GString *script, GRand *random, bool has_gaps)
{
    int now = DRAW(20), depth = 0;
    for (int i = 0; i < EVENTS; i++, now += DRAW(4)) {
        if (has_gaps && DRAW(3) == 0) {
            g_string_append_printf(script, "%d ", now);
            append_action(script, random, PICK(gap_actions));
            g_string_append_c(script, '\n');
        }
        int choice = DRAW(10);
        if (choice < 4) {
            g_string_append_printf(script, "%d ", now);
            append_action(script, random, PICK(actions));
        } else if (choice < 7) {
            int begin = now;
            now += DRAW(6);
            g_string_append_printf(script, "%d-%d %s ", begin, now, PICK(calls));
            append_action(script, random, DRAW(4) ? PICK(actions) : PICK(endings));
        } else if (choice < 9) {
            g_string_append_printf(script, "%d- %s {", now, PICK(calls));
            depth++;
        } else {
            g_string_append_printf(script, "%d leave %s", now, calls[DRAW(G_N_ELEMENTS(calls) - 4) + 4]);
        }
        g_string_append_c(script, '\n');
    }
    while (depth--)
        g_string_append_c(script, '}');
}

static const char *const device_calls[] = {"work",
                                           "cudaLaunchKernel",
                                           "cudaLaunchKernel into stream=1",
                                           "cudaGraphLaunch",
                                           "cudaMemcpy",
                                           "cuMemcpyHtoD",
                                           "cuMemcpyDtoH",
                                           "cudaMemcpyAsync",
                                           "cudaDeviceSynchronize",
                                           "cudaStreamSynchronize",
                                           "cudaEventSynchronize",
                                           "cudaStreamQuery",
                                           "cudaStreamQuery",
                                           "cudaEventRecord",
                                           "cudaStreamWaitEvent",
                                           "cudaFree",
                                           "cudaFlush",
                                           "!$omp\\040target",
                                           "!$omp\\040target\\040data",
                                           "copy to",
                                           "copy from",
                                           "MPI_Barrier barrier"};

/* In microseconds, on both sides of what a device's clock may be off by. Threads and streams get the same. */
static void append_device_location(GString *script, GRand *random)
{
    int now = DRAW(20), depth = 0;
    for (int i = 0; i < EVENTS; i++, now += DRAW(3) * DRAW(60)) {
        int choice = DRAW(20), begin = now;
        const char *call = PICK(device_calls);
        now += DRAW(3) * DRAW(150);
        if (choice == 0) {
            g_string_append_printf(script, "%d ", begin);
            append_action(script, random, PICK(actions));
        } else if (choice == 1 && !strchr(call, ' ')) {
            g_string_append_printf(script, "%d- %s {", begin, call);
            depth++;
        } else if (choice < 4 && !strchr(call, ' ')) {
            g_string_append_printf(script, "%d leave %s", now, call);
        } else {
            g_string_append_printf(script, "%d-%d %s%s", begin, now, call, strchr(call, ' ') ? "," : "");
            if (g_str_has_prefix(call, "cu") && !strchr(call, ' '))
                g_string_append_printf(script, " on stream=%d, event id=%d,", DRAW(4), DRAW(3));
            g_string_append_printf(script, DRAW(8) ? " into" : " site id=%d", DRAW(2));
        }
        g_string_append_c(script, '\n');
    }
    while (depth--)
        g_string_append_c(script, '}');
}

static void look_at_device(G_GNUC_UNUSED patan_context *context, const patan_device *device)
{
    assert_true(device->call->enter <= device->from && device->from <= device->until &&
                device->until <= device->call->leave);
}

TEST(nonsense_about_devices_gets_a_result)
{
    static const char *const locations[] = {"thread=0", "thread=1", "stream=0", "stream=1", "stream=2 device=1"};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) script = g_string_new("clock 1000000; counters C\n");
        for (size_t i = 0; i < 2 * G_N_ELEMENTS(locations); i++) {
            g_string_append_printf(script, "\nrank %zu %s\n", i / G_N_ELEMENTS(locations),
                                   locations[i % G_N_ELEMENTS(locations)]);
            append_device_location(script, random);
        }
        const struct analysis *result =
            analyse_with(MODULE(ONE_METRIC(.id = "mine"), .device = look_at_device), 1, script->str);
        assert_contains(summary(), "Device efficiency");
        assert_in_range(result->cube.totals[METRIC_DEVICE_TIME], 1, 6 * trace_duration(result->trace));
        if (seed % 5 == 0)
            assert_true(predict(script->str, "faster=2:*")->what_if.prediction.gain >= 0);
    }
}

static void look_at_visit(G_GNUC_UNUSED patan_context *context, const patan_call *call)
{
    assert_true(call->enter <= call->leave);
}

TEST(nonsense_gets_a_result)
{
    for (uint32_t seed = 0; seed < SEEDS + SEEDS_WITH_GAPS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) script = g_string_new("counters C\n");
        for (int location = 0; location < 6; location++) {
            g_string_append_printf(script, "\nrank %d thread=%d node=%d\n", location / 3, location % 3, location / 3);
            append_location(script, random, seed >= SEEDS);
        }
        const struct analysis *result =
            analyse_with(MODULE(ONE_METRIC(.id = "mine"), .visit = look_at_visit), 1, script->str);
        assert_contains(summary(), "Where the time went");
        assert_in_range(result->cube.totals[METRIC_TIME], 1, 6 * trace_duration(result->trace));
        if (seed % 10 == 0)
            assert_true(analyse_as((struct analysis_options){.slices = SLICES_BY_ITERATIONS}, script->str)
                            ->cube.slices.slicing.count > 1);
    }
}
