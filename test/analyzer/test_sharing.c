#include <inttypes.h>

#include "harness.h"

enum { SAMPLES = 100, READ = 1, WRITE = 2, ATOMIC_UPDATE = 7, NO_ACCESS = 8, LINE = 4096 };
#define PERIOD (4 * PATAN_MILLISECOND)

struct toucher {
    int access, offset;
    int phase; /* If not 0, it touches the line only in every other run of so many samples, */
    int turn;  /* the even or the odd ones. */
};

/* Two threads in one loop, each sampled a hundred times. The second is sampled a little later. */
static const struct analysis *analyse_threads(struct toucher first, struct toucher second)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int thread = 0; thread < 2; thread++) {
        struct toucher toucher = thread ? second : first;
        g_string_append_printf(script, "\nrank 0 thread=%d; 0-%" PRId64 " main>work {", thread, SAMPLES * PERIOD + 10);
        for (int i = 0; i < SAMPLES; i++) {
            g_string_append_printf(script, "%" PRId64 " sample main>work>count@%d ", (i + 1) * PERIOD + thread,
                                   12 + thread);
            if (toucher.phase && i / toucher.phase % 2 != toucher.turn)
                g_string_append_printf(script, "access=%d;", NO_ACCESS);
            else
                g_string_append_printf(script, "access=%d address=%d data=counts offset=%d;", toucher.access,
                                       LINE + toucher.offset, toucher.offset);
        }
        g_string_append_c(script, '}');
    }
    return analyse(script->str);
}

/* All but the first sample of the one thread and the last of the other have a neighbour on both sides. */
static void assert_shared(const char *metric, const char *other)
{
    assert_severity(metric, "count", 0, (SAMPLES - 1) * PERIOD + 10);
    assert_severity(metric, "count", 1, (SAMPLES - 1) * PERIOD + 9);
    assert_total(other, 0);
}

static void assert_nothing_shared(void)
{
    assert_total("false_sharing", 0);
    assert_total("true_sharing", 0);
    assert_contains(summary(), "The run is healthy");
}

TEST(threads_that_write_neighbouring_bytes_share_falsely)
{
    analyse_threads((struct toucher){.access = WRITE}, (struct toucher){.access = WRITE, .offset = 8});
    assert_shared("false_sharing", "true_sharing");
    assert_contains(summary(),
                    " 1. False sharing: 99.0% of the run (792 ms), in `count` on threads 0-1. The data is `counts`: "
                    "thread 0 writes at offset 0 (app.c:12), thread 1 writes at offset 8 (app.c:13).");
    assert_contains(summary(), "Give each thread a cache line of its own");
}

TEST(a_reader_suffers_from_a_writer_on_its_line)
{
    analyse_threads((struct toucher){.access = READ}, (struct toucher){.access = WRITE, .offset = 56});
    assert_shared("false_sharing", "true_sharing");
    assert_contains(summary(), "thread 0 reads at offset 0");
}

TEST(an_atomic_counter_is_true_sharing)
{
    analyse_threads((struct toucher){.access = ATOMIC_UPDATE}, (struct toucher){.access = ATOMIC_UPDATE});
    assert_shared("true_sharing", "false_sharing");
    assert_contains(summary(), " 1. True sharing: ");
}

TEST(padding_reading_and_taking_turns_are_no_sharing)
{
    analyse_threads((struct toucher){.access = WRITE, .offset = 56}, (struct toucher){.access = WRITE, .offset = 64});
    assert_nothing_shared();
    analyse_threads((struct toucher){.access = READ}, (struct toucher){.access = READ});
    assert_nothing_shared();
    analyse_threads((struct toucher){WRITE, 0, 12, 0}, (struct toucher){WRITE, 8, 12, 1});
    assert_nothing_shared();
}

TEST(ranks_share_no_line_whatever_their_addresses)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int rank = 0; rank < 2; rank++)
        g_string_append_printf(script,
                               "rank %d; 0-40 main>f { 10 sample main>f access=2 address=%d; 20 sample main>f access=2 "
                               "address=%d; 30 sample main>f access=2 address=%d }\n",
                               rank, LINE, LINE, LINE);
    analyse(script->str);
    assert_total("true_sharing", 0);
    assert_contains(summary(), "(other memory) ~100.0%");
}

TEST(the_data_space_divides_a_call_paths_time_among_its_samples)
{
    const struct analysis *analysis = analyse(
        "rank 0; 0-1000 main>f { 100 sample main>f access=1 address=64 data=large; 200 sample main>f access=1 "
        "address=9000 data=large;"
        "300 sample main>f access=2 address=128 data=small; 400 sample main>f access=0; 500 sample main>f access=8 }");
    assert_int_equal(analysis->data_space.objects.count, 2);
    assert_contains(summary(), "Data, by the time at its accesses (60% of the samples resolved; 20% touch no memory) "
                               "large ~40.0% read small ~20.0% written");
    g_autoptr(GString) cube = cube_text(analysis);
    assert_contains(cube->str, "{\"name\": \"large\", \"time\": 4e-7, \"samples\": 2, \"writes\": 0, \"patterns\": [], "
                               "\"callpaths\": [{\"callpath\": 1, \"locations\": [0], \"values\": [4e-7]}]}");
}

static void charge_twice(patan_context *context, const patan_sample *sample)
{
    assert_null(sample->access);
    assert_null(patan_access_on_line(context, sample, 1));
    if (strcmp(sample->name, "g") == 0) {
        patan_charge_sample(context, 0, sample);
        patan_charge_sample(context, 0, sample);
    }
}

TEST(any_module_can_charge_samples_and_each_counts_once)
{
    const struct analysis *analysis =
        analyse_with(MODULE(ONE_METRIC(.id = "mine", .parent = "comp", .unit = PATAN_SECONDS), .sample = charge_twice),
                     1, "rank 0; 0-90 main>f { 10 sample main>f>g; 20 sample main>f>h; 30 sample main>f>g }");
    assert_total("mine", 60);
    assert_int_equal(data_space_samples(&analysis->data_space), 0);
    assert_contains(refusal(MODULE(ONE_METRIC(.id = "mine", .unit = PATAN_COUNT), .sample = charge_twice),
                            "rank 0; 0-90 main>f { 10 sample main>f>g }"),
                    "patan_charge_sample on a metric");
}
