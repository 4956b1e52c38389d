/* Random programs run on a model machine with devices, as they are and changed. A replay must give the changed run. */
#include "harness.h"

enum { SEEDS = 40, RANKS = 2, STREAMS = 3, STEPS = 6, CALLS = 10, KERNELS = 3 };

/* In microseconds: a call of the runtime, the start of an operation, and the return of a wait. */
enum { CALL = 6, START = 4, RETURN = 2 };

/* Each kernel's and the host code's time, in percent. */
struct speeds {
    int kernels[KERNELS], host;
};

struct rank {
    GString *thread, *streams[STREAMS];
    int now, done[STREAMS];
    int event;            /* When the last one recorded is reached; or -1. */
    int ordered[STREAMS]; /* The stream's next operation cannot start before. */
    int waiting;
};

#define DRAW(bound) g_rand_int_range(random, 0, bound)

static void call_add(struct rank *rank, int until, const char *format, int stream)
{
    g_string_append_printf(rank->thread, "%d-%d ", rank->now, until);
    g_string_append_printf(rank->thread, format, stream);
    g_string_append_c(rank->thread, '\n');
    rank->now = until;
}

static void wait_add(struct rank *rank, int done, const char *format, int stream)
{
    rank->waiting += MAX(done - rank->now, 0);
    call_add(rank, MAX(rank->now, done) + RETURN, format, stream);
}

static void kernel_add(struct rank *rank, int stream, int kernel, int length)
{
    call_add(rank, rank->now + CALL, "cudaLaunchKernel into stream=%d", stream);
    int start = MAX(MAX(rank->now, rank->done[stream]), rank->ordered[stream]) + START;
    rank->done[stream] = start + length;
    g_string_append_printf(rank->streams[stream], "%d-%d kernel%d\n", start, start + length, kernel);
}

static void call_draw(struct rank *rank, GRand *random, const struct speeds *speeds)
{
    int stream = DRAW(STREAMS), kernel = DRAW(KERNELS), length = 1 + DRAW(20), choice = DRAW(12), last = 0;
    for (int i = 0; i < STREAMS; i++)
        last = MAX(last, rank->done[i]);
    if (choice < 5) {
        kernel_add(rank, stream, kernel, length * speeds->kernels[kernel]);
    } else if (choice < 7) {
        call_add(rank, rank->now + length * speeds->host, "host", 0);
    } else if (choice == 7) {
        wait_add(rank, rank->done[stream], "cudaStreamSynchronize on stream=%d", stream);
    } else if (choice == 8) {
        wait_add(rank, last, "cudaDeviceSynchronize", 0);
    } else if (choice == 9 || rank->event < 0) {
        rank->event = rank->done[stream];
        call_add(rank, rank->now + CALL, "cudaEventRecord on stream=%d, event id=1", stream);
    } else if (choice == 10) {
        wait_add(rank, rank->event, "cudaEventSynchronize event id=1", 0);
    } else {
        rank->ordered[stream] = rank->event;
        call_add(rank, rank->now + CALL, "cudaStreamWaitEvent on stream=%d, event id=1", stream);
        kernel_add(rank, stream, kernel, length * speeds->kernels[kernel]);
    }
}

struct run {
    char *script;
    patan_time duration, waiting;
};

static struct run model_run(uint32_t seed, struct speeds speeds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct rank ranks[RANKS];
    for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
        *rank = (struct rank){g_string_new(NULL), .event = -1};
        for (int stream = 0; stream < STREAMS; stream++)
            rank->streams[stream] = g_string_new(NULL);
    }
    for (int step = 0; step < STEPS; step++) {
        int arrived = 0;
        for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
            for (int call = 0; call < CALLS; call++)
                call_draw(rank, random, &speeds);
            for (int stream = 0; step == STEPS - 1 && stream < STREAMS; stream++)
                wait_add(rank, rank->done[stream], "cudaStreamSynchronize on stream=%d", stream);
            arrived = MAX(arrived, rank->now);
        }
        for (struct rank *rank = ranks; rank < ranks + RANKS; rank++)
            call_add(rank, arrived + RETURN, "MPI_Allreduce allreduce", 0);
    }
    GString *script = g_string_new("clock 1000000\n");
    struct run run = {.duration = ranks[0].now * PATAN_MICROSECOND};
    for (struct rank *rank = ranks; rank < ranks + RANKS; rank++) {
        g_string_append_printf(script, "rank %td; 0-%d main {\n%s}\n", rank - ranks, rank->now, rank->thread->str);
        g_string_free(rank->thread, TRUE);
        for (int stream = 0; stream < STREAMS; stream++) {
            g_string_append_printf(script, "rank %td stream=%d\n%s", rank - ranks, stream, rank->streams[stream]->str);
            g_string_free(rank->streams[stream], TRUE);
        }
        run.waiting += rank->waiting * PATAN_MICROSECOND;
    }
    run.script = g_string_free(script, FALSE);
    return run;
}

static const struct speeds recorded_speeds = {{100, 100, 100}, 100};

TEST(the_waiting_for_devices_is_the_models_and_the_critical_path_is_whole)
{
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct run run = model_run(seed, recorded_speeds);
        analyse(run.script);
        assert_total("device_wait", run.waiting);
        assert_total("delay_device", run.waiting);
        assert_total("critical_path", run.duration);
        assert_false(warned(""));
        g_free(run.script);
    }
}

TEST(a_replay_gives_the_models_run_with_other_kernels_or_host_code)
{
    static const struct {
        const char *change;
        struct speeds speeds;
    } changes[] = {{"faster=2:kernel0", {{50, 100, 100}, 100}},
                   {"faster=0.25:kernel1", {{100, 400, 100}, 100}},
                   {"faster=10:host", {{100, 100, 100}, 10}},
                   {"faster=4:main", {{25, 25, 25}, 25}}};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        struct run recorded = model_run(seed, recorded_speeds);
        for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
            struct run changed = model_run(seed, changes[i].speeds);
            assert_int_equal(predict(recorded.script, changes[i].change)->what_if.prediction.gain,
                             recorded.duration - changed.duration);
            assert_total("device_wait", changed.waiting);
            g_free(changed.script);
        }
        g_free(recorded.script);
    }
}
