/* What is advised for programs with devices, and for those that only look alike. Times are milliseconds. */
#include "harness.h"

enum { RANKS = 4, STEPS = 3 };

/* Each step has host code, a copy, a kernel, host code beside that, and an allreduce. */
struct program {
    int host, copy, kernel, beside, exchange;
    int slow_kernel, slow_host; /* More on rank 2. */
};

#define ADD(...) g_string_append_printf(script, __VA_ARGS__)

static int step_length(struct program p)
{
    return p.host + p.slow_host + p.copy + MAX(p.kernel + p.slow_kernel, p.beside) + p.exchange;
}

static void rank_write(GString *script, struct program p, int rank)
{
    int length = step_length(p), host = p.host + (rank == 2) * p.slow_host,
        kernel = p.kernel + (rank == 2) * p.slow_kernel;
    g_autoptr(GString) stream = g_string_new(NULL);
    ADD("rank %d; 0-%d main {\n", rank, STEPS * length);
    for (int start = 0; start < STEPS * length; start += length) {
        int launch = start + host + p.copy, done = launch + MAX(kernel, p.beside);
        ADD("%d-%d prepare\n", start, start + host);
        if (p.copy) {
            ADD("%d-%d cudaMemcpy\n", start + host, launch);
            g_string_append_printf(stream, "%d-%d copy to bytes=1000000\n", start + host, launch);
        }
        ADD("%d-%d cudaLaunchKernel; %d-%d beside\n", launch, launch, launch, launch + p.beside);
        ADD("%d-%d cudaDeviceSynchronize; %d-%d MPI_Allreduce allreduce\n", launch + p.beside, done, done,
            start + length);
        g_string_append_printf(stream, "%d-%d sweep\n", launch, launch + kernel);
    }
    ADD("}; rank %d stream=0\n%s", rank, stream->str);
}

static const struct diagnosis *analyse_program(struct program p)
{
    g_autoptr(GString) script = g_string_new("clock 1000\n");
    for (int rank = 0; rank < RANKS; rank++)
        rank_write(script, p, rank);
    return &analyse(script->str)->diagnosis;
}

#define PROGRAM(...) analyse_program((struct program){__VA_ARGS__})

static void assert_first(const struct diagnosis *diagnosis, const char *remedy, const char *change, int milliseconds)
{
    assert_true(diagnosis->findings.count > 0);
    const struct finding *first = diagnosis->findings.items;
    assert_string_equal(first->remedy, remedy);
    assert_string_equal(first->changes ? first->changes[0] : "", change);
    assert_int_equal(first->gain, milliseconds * PATAN_MILLISECOND);
}

TEST(a_slow_kernel_on_one_rank_is_the_first_finding)
{
    const struct diagnosis *diagnosis = PROGRAM(.host = 1, .kernel = 100, .slow_kernel = 80);
    assert_first(diagnosis, "balance", "balance=sweep", STEPS * 60);
    assert_contains(summary(),
                    "The kernel `sweep` runs 80.0 ms longer per launch on rank 2 than elsewhere. It causes 100% of "
                    "all waiting for other ranks and threads");
    assert_int_equal(diagnosis->findings.count, 1);
}

TEST(a_slow_host_is_not_taken_for_its_kernel)
{
    const struct diagnosis *diagnosis = PROGRAM(.host = 1, .kernel = 100, .slow_host = 80);
    array_each (finding, &diagnosis->findings)
        assert_lacks(finding->text, "`sweep`");
    assert_contains(summary(), "`prepare` runs 80.0 ms longer per step on rank 2");
}

TEST(a_busy_device_is_no_trouble_however_long_its_thread_waits)
{
    const struct diagnosis *diagnosis = PROGRAM(.host = 1, .kernel = 100);
    assert_int_equal(diagnosis->findings.count, 1);
    assert_first(diagnosis, "speed_up", "faster=2:sweep", STEPS * 50);
    assert_contains(summary(), "Kernels run for 99% of the devices' time");
    assert_contains(summary(), "MPI efficiency 100%");
    assert_lacks(summary(), "Parallel efficiency");
}

TEST(host_code_is_a_finding_only_while_the_device_idles)
{
    assert_first(PROGRAM(.host = 40, .kernel = 100), "device", "", STEPS * 40);
    assert_contains(summary(), "Device idles during host code: 28.6% of the run (480 ms) on ranks 0-3, in `prepare`.");
    assert_first(PROGRAM(.beside = 40, .kernel = 100), "speed_up", "faster=2:sweep", STEPS * 50);
}

TEST(copies_that_nothing_overlaps_are_a_finding)
{
    assert_first(PROGRAM(.copy = 25, .kernel = 100), "device", "", STEPS * 25);
    assert_contains(summary(),
                    "Copies that no kernel overlaps: 20.0% of the run (300 ms) on ranks 0-3, in `cudaMemcpy` "
                    "from `main`. In all, 12 copies move 12.0 MB there.");
    assert_contains(summary(), "Device efficiency 80% = load balance 100% x kernels, not copies 80% x kept busy 100%");
    assert_lacks(summary(), "all threads");
}

static const struct finding *find(const struct diagnosis *diagnosis, const char *text)
{
    array_each (finding, &diagnosis->findings)
        if (strstr(finding->text, text))
            return finding;
    return NULL;
}

TEST(overlapping_mpi_hides_no_more_than_the_device_has_to_do)
{
    assert_int_equal(find(PROGRAM(.kernel = 100, .exchange = 30), "idles during MPI")->gain,
                     STEPS * 30 * PATAN_MILLISECOND);
    assert_int_equal(find(PROGRAM(.kernel = 10, .exchange = 300), "idles during MPI")->gain,
                     STEPS * 10 * PATAN_MILLISECOND);
    assert_null(find(PROGRAM(.kernel = 1, .exchange = 300), "idles during MPI"));
}

static const struct diagnosis *analyse_launches(int kernel)
{
    enum { LAUNCHES = 50, LAUNCH = 4 };
    g_autoptr(GString) script = g_string_new("clock 1000\n");
    int period = MAX(LAUNCH, kernel), end = LAUNCH + (LAUNCHES - 1) * period + kernel;
    ADD("rank 0; 0-%d main {\n", end);
    for (int i = 0; i < LAUNCHES; i++)
        ADD("%d-%d cudaLaunchKernel\n", i * LAUNCH, (i + 1) * LAUNCH);
    ADD("%d-%d cudaDeviceSynchronize }; rank 0 stream=0\n", LAUNCHES * LAUNCH, end);
    for (int i = 0; i < LAUNCHES; i++)
        ADD("%d-%d axpy\n", LAUNCH + i * period, LAUNCH + i * period + kernel);
    return &analyse(script->str)->diagnosis;
}

TEST(kernels_that_are_shorter_than_their_launches_are_one_finding)
{
    const struct diagnosis *diagnosis = analyse_launches(1);
    assert_first(diagnosis, "device", "", 201 - 50);
    assert_contains(summary(), "Kernels shorter than their launches: 97.5% of the run");
    assert_int_equal(diagnosis->findings.count, 1);
    assert_first(analyse_launches(8), "speed_up", "faster=2:axpy", 200);
}

TEST(devices_that_take_turns_gain_at_most_the_shorter_ones_work)
{
    const struct analysis *analysis =
        analyse("clock 1000\n rank 0; 0-400 main { 0-0 hipLaunchKernel; 0-300 hipEventSynchronize\n"
                "300-300 hipLaunchKernel; 300-400 hipEventSynchronize }\n"
                "rank 0 stream=0; 0-300 heavy; rank 0 stream=1 device=1; 300-400 light");
    assert_first(&analysis->diagnosis, "device", "", 100);
    assert_contains(summary(), "Devices take turns");
    assert_contains(summary(), "Device efficiency 50% = load balance 67% x kernels, not copies 100% x kept busy 75%");
}

TEST(one_kernel_that_is_uneven_on_the_devices_of_one_process_is_found)
{
    const struct analysis *analysis = analyse(
        "clock 1000\n rank 0; 0-300 main { 0-0 cudaLaunchKernel into stream=0; 0-0 cudaLaunchKernel into stream=1\n"
        "0-100 cudaStreamSynchronize on stream=0; 100-300 cudaStreamSynchronize on stream=1 }\n"
        "rank 0 stream=0; 0-100 sweep; rank 0 stream=1 device=1; 0-300 sweep");
    assert_first(&analysis->diagnosis, "balance", "balance=sweep", 100);
    assert_contains(summary(), "longer in all on device 1 than elsewhere");
    assert_int_equal(analysis->diagnosis.findings.count, 1);
}

TEST(uneven_streams_of_one_device_are_no_uneven_devices)
{
    assert_first(&analyse("clock 1000\n rank 0; 0-300 main { 0-0 cudaLaunchKernel into stream=0; 0-0 cudaLaunchKernel "
                          "into stream=1\n"
                          "0-300 cudaDeviceSynchronize }; rank 0 stream=0; 0-100 sweep; rank 0 stream=1; 0-300 sweep")
                      ->diagnosis,
                 "speed_up", "faster=2:sweep", 150);
}

TEST(a_kernel_that_is_slow_on_the_ranks_in_turn_is_neither_a_relay_nor_a_lack_of_overlap)
{
    const struct analysis *analysis =
        analyse("clock 1000\n"
                "rank 0; 0-400 main { 0-0 cudaLaunchKernel; 0-200 cudaDeviceSynchronize; 200-200 MPI_Barrier barrier\n"
                "200-200 cudaLaunchKernel; 200-300 cudaDeviceSynchronize; 300-400 MPI_Barrier barrier }\n"
                "rank 0 stream=0; 0-200 sweep; 200-300 sweep\n"
                "rank 1; 0-400 main { 0-0 cudaLaunchKernel; 0-100 cudaDeviceSynchronize; 100-200 MPI_Barrier barrier\n"
                "200-200 cudaLaunchKernel; 200-400 cudaDeviceSynchronize; 400-400 MPI_Barrier barrier }\n"
                "rank 1 stream=0; 0-100 sweep; 200-400 sweep");
    assert_contains(summary(), "The kernel `sweep` is uneven from step to step");
    assert_int_equal(find(&analysis->diagnosis, "The kernel")->gain, 100 * PATAN_MILLISECOND);
    assert_null(find(&analysis->diagnosis, "take turns"));
    assert_null(find(&analysis->diagnosis, "idles during MPI"));
}

TEST(ranks_whose_kernels_wait_for_each_other_are_a_relay)
{
    analyse(
        "clock 1000\n"
        "rank 0; 0-101 main { 0-0 cudaLaunchKernel; 0-100 cudaDeviceSynchronize; 100-100 MPI_Send send to=1 }\n"
        "rank 0 stream=0; 0-100 sweep\n"
        "rank 1; 0-200 main { 0-100 MPI_Recv recv from=0; 100-100 cudaLaunchKernel; 100-200 cudaDeviceSynchronize }\n"
        "rank 1 stream=0; 100-200 sweep");
    assert_contains(summary(), "The ranks take turns, as in a relay");
    assert_contains(summary(), "mostly with `sweep`");
}

TEST(threads_that_wait_while_the_runtime_starts_are_not_told_to_share_that)
{
    const struct analysis *analysis =
        analyse("clock 1000\n rank 0; 0-600 main { 0 fork; 0 begin; 0-500 $parallel { 0-500 cudaSetDevice; 500-500 "
                "$ibarrier }\n"
                "500 end; 500 join; 500-500 cudaLaunchKernel; 500-600 cudaDeviceSynchronize }\n"
                "rank 0 thread=1; 0 begin; 0-500 $parallel { 0-500 $ibarrier }; 500 end\n"
                "rank 0 stream=0; 500-600 sweep");
    assert_first(&analysis->diagnosis, "device", "", 500);
    assert_int_equal(analysis->diagnosis.findings.count, 1);
}
