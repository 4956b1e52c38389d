/* The patterns of devices, and the causes, the critical path and the predictions that run through them. */
#include "microseconds.h"

/* Times are microseconds, so that they stand clear of what a device's clock may be off by. */
#define MS(time) ((time)*PATAN_MILLISECOND)

static const char one_kernel[] = US "rank 0; 0-2000 main { 100-110 cudaLaunchKernel into stream=0; 110-300 other\n"
                                    "300-1130 cudaStreamSynchronize on stream=0 }\n"
                                    "rank 0 stream=0; 120-1120 _Z5sweepPfi";

TEST(a_thread_that_waits_for_its_kernel_does_not_compute)
{
    analyse(one_kernel);
    assert_us("time", "", EVERYWHERE, 2000);
    assert_us("comp", "", EVERYWHERE, 1160);
    assert_us("device_runtime", "", EVERYWHERE, 840);
    assert_us("device_wait", "cudaStreamSynchronize", 0, 820);
    assert_us("device_wait_kernel", "", 0, 820);
    assert_total("device_wait_count", 1);
    assert_total("device_wait_kernel_count", 1);
    assert_total("device_wait_copy", 0);
    assert_us("device_time", "", EVERYWHERE, 1000);
    assert_us("device_kernels", "^main>cudaLaunchKernel>sweep(float*, int)", 1, 1000);
    assert_total("device_short_kernels", 0);
    assert_false(warned(""));
    assert_contains(summary(), "1 rank, 1 device, 2.00 ms");
    assert_contains(summary(), "Waiting for a device 41.0%");
    assert_contains(summary(), "device 0 (CUDA[0]) 50.0% 0.0% 50.0%");
    assert_contains(summary(), "sweep 100.0% 1 1.00 ms 500 us");
}

TEST(the_costs_of_the_wait_are_the_kernels)
{
    analyse(one_kernel);
    assert_us("delay_device", "sweep(float*, int)", 1, 820);
    assert_us("delay_devicewait", "sweep(float*, int)", 1, 820);
    assert_us("delay_devicewait_aggregate", "", EVERYWHERE, 820);
    assert_total("delay_unexplained", 0);
}

TEST(the_critical_path_runs_through_the_kernel_and_past_what_it_overlaps)
{
    analyse(one_kernel);
    assert_us("critical_path", "sweep(float*, int)", 1, 1000);
    assert_us("critical_path", "cudaLaunchKernel", 1, 10);
    assert_us("critical_path", "other", 0, 0);
    assert_us("critical_path", "", EVERYWHERE, 2000);
    assert_total("critical_path_imbalance", 0);
}

TEST(a_faster_kernel_gains_until_the_thread_is_the_slower)
{
    assert_gain(one_kernel, 500, "faster=2:sweep");
    assert_us("device_wait", "", 0, 320);
    assert_gain(one_kernel, 820, "faster=100:sweep");
    assert_gain(one_kernel, 0, "faster=2:other");
    assert_gain(one_kernel, -1000, "faster=0.5:sweep");
}

TEST(a_kernel_that_ended_in_time_is_not_waited_for_until_it_is_slower)
{
    static const char hidden[] = US "rank 0; 0-2000 main { 0-10 cudaLaunchKernel into stream=0; 10-1500 other\n"
                                    "1500-1510 cudaStreamSynchronize on stream=0 }; rank 0 stream=0; 20-1020 sweep";
    analyse(hidden);
    assert_total("device_wait", 0);
    assert_us("critical_path", "sweep", 1, 0);
    assert_gain(hidden, 0, "faster=2:sweep");
    assert_gain(hidden, -520, "faster=0.5:sweep");
    assert_gain(hidden, 480, "faster=2:other");
}

static const char queued[] = US "rank 0; 0-3100 main { 0-10 cuMemcpyHtoDAsync; 10-20 cudaLaunchKernel into stream=0\n"
                                "20-30 cudaLaunchKernel into stream=0; 30-3010 cuMemcpyDtoH }\n"
                                "rank 0 stream=0; 10-500 copy to bytes=1000; 500-1500 first; 1500-2500 second\n"
                                "2500-3000 copy from bytes=24";

TEST(a_blocking_copy_waits_for_all_that_is_queued_before_it)
{
    analyse(queued);
    assert_us("device_wait", "cuMemcpyDtoH", 0, 2970);
    assert_us("device_wait_kernel", "", 0, 2000);
    assert_us("device_wait_copy", "", 0, 970);
    assert_total("device_wait_copy_count", 1);
    assert_us("delay_device", "cuMemcpyHtoDAsync>(copy to device)", 1, 470);
    assert_us("delay_device", "first", 1, 1000);
    assert_us("device_copies", "cuMemcpyDtoH>(copy from device)", 1, 500);
    assert_us("device_exposed_copies", "", 1, 990);
    assert_total("device_bytes", 1024);
    assert_us("critical_path", "", EVERYWHERE, 3100);
    assert_gain(queued, 1000, "faster=2:first", "faster=2:second");
    assert_gain(queued, 245, "faster=2:cuMemcpyHtoDAsync>(copy to device)");
    assert_gain(queued, 255, "faster=2:cuMemcpyDtoH");
}

TEST(a_function_is_faster_with_its_kernels_but_not_its_copies)
{
    assert_gain(queued, 1000 + 45, "faster=2:main");
}

TEST(a_copy_beside_a_kernel_of_the_same_device_is_not_exposed)
{
#define OVERLAP(device)                                                                           \
    US "rank 0; 0-1100 main { 0-5 cudaLaunchKernel into stream=0; 5-10 cudaMemcpyAsync; 10-1010 " \
       "cudaDeviceSynchronize }\n rank 0 stream=0; 10-700 sweep\n rank 0 stream=1 device=" device "; 100-1000 copy to"
    analyse(OVERLAP("0"));
    assert_us("device_exposed_copies", "", EVERYWHERE, 300);
    assert_contains(summary(), "(CUDA[0]) 62.7% 27.3% 10.0%");
    analyse(OVERLAP("1"));
    assert_us("device_exposed_copies", "", EVERYWHERE, 900);
}

TEST(a_launch_is_too_long_only_for_a_kernel_that_is_shorter)
{
    analyse(US
            "rank 0; 0-900 main { 0-300 cudaLaunchKernel; 300-310 cudaLaunchKernel; 400-410 cudaLaunchKernel\n"
            "500-620 cudaLaunchKernel }; rank 0 stream=0; 300-302 first; 312-315 tiny; 412-423 long; 510-615 blocked");
    assert_us("device_short_kernels", "", 0, 10);
}

TEST(a_device_idles_at_what_its_thread_does)
{
    analyse(US "rank 0; 0-3000 main { 0-400 prepare; 400-500 cudaMalloc; 500-510 cudaLaunchKernel; 510-1000 hidden\n"
               "1000-2000 MPI_Recv recv from=1; 2000-2010 cudaLaunchKernel; 2010-3000 cudaDeviceSynchronize }\n"
               "rank 0 stream=0; 510-1200 sweep; 2010-3000 sweep\n"
               "rank 1; 0-3000 main { 2000-2000 MPI_Send send to=0 }");
    assert_us("device_idle", "", EVERYWHERE, 1320);
    assert_us("device_idle_host", "prepare", 0, 400);
    assert_us("device_idle_host", "hidden", 0, 0);
    assert_us("device_idle_runtime", "cudaMalloc", 0, 100);
    assert_us("device_idle_runtime", "cudaLaunchKernel", 0, 20);
    assert_us("device_idle_mpi", "MPI_Recv", 0, 800);
    assert_total("device_idle_turns", 0);
}

TEST(a_device_with_one_busy_stream_does_not_idle)
{
    analyse(US "rank 0; 0-1000 main { 0-0 cudaLaunchKernel into stream=0; 0-10 cudaLaunchKernel into stream=1\n"
               "10-1000 cudaDeviceSynchronize }; rank 0 stream=0; 0-1000 long; rank 0 stream=1; 10-20 short");
    assert_total("device_idle", 0);
}

TEST(devices_take_turns_only_if_the_thread_waits_between_their_launches)
{
    analyse(US "rank 0; 0-2000 main { 0-0 hipLaunchKernel; 0-1000 hipDeviceSynchronize; 1000-1000 hipLaunchKernel\n"
               "1000-2000 hipDeviceSynchronize }; rank 0 stream=0; 0-1000 a; rank 0 stream=1 device=1; 1000-2000 b");
    assert_us("device_idle_turns", "hipDeviceSynchronize", 0, 2000);
    assert_total("device_idle_runtime", 0);
    analyse(US "rank 0; 0-1000 main { 0-0 hipLaunchKernel; 0-0 hipLaunchKernel; 0-1000 hipDeviceSynchronize }\n"
               "rank 0 stream=0; 0-400 a; rank 0 stream=1 device=1; 0-1000 b");
    assert_us("device_idle", "", 0, 600);
    assert_total("device_idle_runtime", 0);
    assert_total("device_idle_turns", 0);
}

/* Both ranks run two kernels and some host code, and then rank 1 sends to rank 0. */
static char *exchange_script(int kernel, int host)
{
    int sent = 1100 + kernel + host;
    return g_strdup_printf(US "rank 0; 0-%d main { 0-0 cudaLaunchKernel; 0-0 cudaLaunchKernel\n"
                              "0-1300 cudaDeviceSynchronize; 1300-1400 pack; 1400-%d MPI_Recv recv from=1 }\n"
                              "rank 0 stream=0; 0-1000 even; 1000-1300 uneven\n"
                              "rank 1; 0-%d main { 0-0 cudaLaunchKernel; 0-0 cudaLaunchKernel\n"
                              "0-%d cudaDeviceSynchronize; %d-%d pack; %d-%d MPI_Send send to=0 }\n"
                              "rank 1 stream=0; 0-1000 even; 1000-%d uneven",
                           sent, sent, sent, 1000 + kernel, 1000 + kernel, sent, sent, sent, 1000 + kernel);
}

TEST(a_kernel_causes_another_ranks_late_sender)
{
    g_autofree char *script = exchange_script(900, 0);
    analyse(script);
    assert_us("mpi_latesender", "", 0, 600);
    assert_us("delay_latesender", "uneven", 2, 600);
    assert_us("delay_latesender_aggregate", "", EVERYWHERE, 600);
    assert_us("critical_path", "uneven", 3, 900);
    assert_us("critical_path_imbalance", "uneven", 3, 300);
    assert_us("device_imbalance", "uneven", 3, 300);
    assert_us("device_imbalance", "", EVERYWHERE, 300);
    assert_gain(script, 450, "faster=2:uneven");
    assert_us("mpi_latesender", "", 0, 300);
    assert_gain(script, 300, "balance=uneven");
    assert_total("mpi_latesender", 0);
    assert_gain(script, 0, "balance=even");
}

TEST(even_kernels_are_not_blamed_for_a_late_host)
{
    g_autofree char *script = exchange_script(300, 600);
    analyse(script);
    assert_us("delay_latesender", "pack", 2, 600);
    assert_us("delay_latesender_aggregate", "", EVERYWHERE, 600);
    assert_total("device_imbalance", 0);
}

TEST(devices_are_compared_with_all_their_streams_and_only_in_kernels_that_they_share)
{
    analyse(US "rank 0; 0-900 main { 0-1 cudaLaunchKernel; 1-2 cudaLaunchKernel; 2-3 cudaLaunchKernel }\n"
               "rank 0 stream=0; 10-310 k; 310-900 own; rank 0 stream=1; 10-310 k\n"
               "rank 1; 0-900 main { 0-1 cudaLaunchKernel }; rank 1 stream=0; 10-610 k");
    assert_total("device_imbalance", 0);
}

static void add_time_in_queue(patan_context *context, const patan_device *device)
{
    if (device->state == PATAN_DEVICE_RUNS && device->launch)
        patan_add(context, 0, device->launch, device->from - device->launch->leave);
}

TEST(a_module_sees_each_operation_with_its_launch)
{
    analyse_with(MODULE(ONE_METRIC(.id = "queued", .unit = PATAN_SECONDS), .device = add_time_in_queue), 1, one_kernel);
    assert_us("queued", "cudaLaunchKernel", 0, 10);
}

TEST(an_annotated_region_is_not_inefficient_for_waiting_for_its_device)
{
    const struct analysis *analysis =
        analyse(US "rank 0; 0-1000 #step { 0-10 cudaLaunchKernel; 10-900 cudaDeviceSynchronize }\n"
                   "rank 0 stream=0; 10-900 sweep");
    assert_float_equal(analysis->diagnosis.annotated_regions.items[0].efficiency.all.parallel, 1, 1e-9);
}

TEST(a_stretch_of_the_run_has_its_part_of_the_devices_time)
{
    const struct analysis *analysis = analyse_as((struct analysis_options){.during = {MS(1), MS(2)}}, one_kernel);
    assert_us("device_kernels", "", 1, 120);
    assert_us("device_wait", "", 0, 120);
    assert_us("device_idle", "", 0, 880);
    assert_int_equal(analysis->diagnosis.devices.devices.items[0].idle, 880 * PATAN_MICROSECOND);
}
