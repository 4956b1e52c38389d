/* Which call launched an operation, and which operation a call or a stream waited for, from what archives say. */
#include "microseconds.h"

TEST(a_kernel_that_starts_first_on_another_stream_keeps_its_own_launch)
{
#define CROSSED(first, second, on_0, on_1)                                                \
    US "rank 0; 0-900 main { 0-10 f { 0-10 " first " }; 10-20 g { 10-20 " second " } }\n" \
       "rank 0 stream=0; 300-400 late " on_0 "; rank 0 stream=1; 30-60 early " on_1
    static const char *const scripts[] = {
        CROSSED("cudaLaunchKernel into stream=0", "cudaLaunchKernel into stream=1", "", ""),
        CROSSED("hipLaunchKernel site id=7", "hipLaunchKernel site id=8", "site id=7", "site id=8")};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        analyse(scripts[i]);
        assert_us("device_kernels", i ? "f>hipLaunchKernel>late" : "f>cudaLaunchKernel>late", 1, 100);
        assert_us("device_kernels", i ? "g>hipLaunchKernel>early" : "g>cudaLaunchKernel>early", 2, 30);
    }
}

TEST(a_copy_belongs_between_the_launches_of_its_streams_kernels)
{
    analyse(US "rank 0; 0-900 main { 0-1 cudaLaunchKernel into stream=0; 1-2 f { 1-2 cudaMemcpyAsync }\n"
               "2-3 cudaLaunchKernel into stream=1; 3-4 g { 3-4 cudaMemcpyAsync } }\n"
               "rank 0 stream=0; 10-500 long; 500-600 copy from; rank 0 stream=1; 10-20 short; 20-50 copy from");
    assert_us("device_copies", "f>cudaMemcpyAsync>(copy from device)", 1, 100);
    assert_us("device_copies", "g>cudaMemcpyAsync>(copy from device)", 2, 30);
}

TEST(a_copy_that_starts_first_leaves_an_earlier_launch_to_the_one_that_needs_it)
{
    analyse(US "rank 0; 0-900 main { 0-1 cudaLaunchKernel into stream=0; 1-2 f { 1-2 cudaMemcpyAsync }\n"
               "2-3 cudaLaunchKernel into stream=0; 3-4 g { 3-4 cudaMemcpyAsync } }\n"
               "rank 0 stream=0; 10-500 long; 500-600 copy from; 600-700 next; rank 0 stream=1; 20-50 copy from");
    assert_us("device_copies", "f>cudaMemcpyAsync>(copy from device)", 1, 100);
    assert_us("device_copies", "g>cudaMemcpyAsync>(copy from device)", 2, 30);
}

TEST(a_lost_kernel_does_not_shift_the_later_ones)
{
    analyse(US "rank 0; 0-2000 main { 0-10 f { 0-10 cudaLaunchKernel into stream=0 }\n"
               "10-500 cudaStreamSynchronize on stream=0; 600-610 g { 600-610 cudaLaunchKernel into stream=0 }\n"
               "610-1000 cudaStreamSynchronize on stream=0 }; rank 0 stream=0; 620-990 second");
    assert_us("device_kernels", "g>cudaLaunchKernel>second", 1, 370);
    assert_us("device_wait", "", 0, 380);
}

TEST(the_runtimes_call_and_the_drivers_within_it_are_one_launch)
{
    analyse(US "rank 0; 0-900 main { 0-10 f { 0-10 acc_launch_kernel { 2-8 cudaLaunchKernel } }\n"
               "10-20 g { 10-20 acc_launch_kernel { 12-18 cudaLaunchKernel } }\n"
               "20-800 acc_wait { 30-790 cudaStreamSynchronize } }; rank 0 stream=0; 10-400 a; 400-780 b");
    assert_us("device_kernels", "g>acc_launch_kernel>cudaLaunchKernel>b", 1, 380);
    assert_us("device_wait", "cudaStreamSynchronize", 0, 750);
    assert_us("device_wait", "acc_wait", 0, 0);
}

TEST(a_graph_launches_any_number_of_kernels)
{
    static const char script[] = US "rank 0; 0-900 main { 0-10 cudaGraphLaunch; 10-810 cudaDeviceSynchronize }\n"
                                    "rank 0 stream=0; 10-400 a; 400-800 b";
    analyse(script);
    assert_us("device_kernels", "cudaGraphLaunch>b", 1, 400);
    assert_false(warned(""));
    assert_gain(script, 200, "faster=2:b");
}

TEST(kernels_without_launches_and_launches_without_kernels_are_said)
{
    analyse(US "rank 0; 0-900 main { 10-810 cudaDeviceSynchronize }; rank 0 stream=0; 5-400 a; 400-800 b");
    assert_true(warned("no launch for 2 of its 2 kernels and copies"));
    assert_us("device_kernels", "^b", 1, 400);
    assert_us("device_wait", "", 0, 790);
    analyse(US "rank 0; 0-900 main { 0-10 cudaLaunchKernel; 10-810 cudaDeviceSynchronize }");
    assert_true(warned("launches on a device but nothing that it ran"));
    assert_us("comp", "", 0, 90);
    assert_total("device_wait", 0);
    assert_lacks(summary(), "healthy");
}

TEST(a_stream_is_waited_for_alone_and_a_device_with_all_its_streams)
{
#define TWO_STREAMS(sync)                                                                                \
    US "rank 0; 0-1100 main { 0-5 cudaLaunchKernel into stream=0; 5-10 cudaLaunchKernel into stream=1\n" \
       "10-1010 " sync " }; rank 0 stream=0; 10-1000 long; rank 0 stream=1; 10-800 short"
    assert_gain(TWO_STREAMS("cudaStreamSynchronize on stream=0"), 495, "faster=2:long");
    assert_gain(TWO_STREAMS("cudaDeviceSynchronize"), 200, "faster=2:long");
    analyse(TWO_STREAMS("clFinish"));
    assert_us("delay_device", "long", 1, 990);
}

TEST(an_event_is_waited_for_without_what_was_launched_after_it)
{
    static const char script[] =
        US "rank 0; 0-1100 main { 0-5 cudaLaunchKernel; 5-6 cudaEventRecord on stream=0, event id=3\n"
           "6-10 cudaLaunchKernel; 10-530 cudaEventSynchronize event id=3 }; rank 0 stream=0; 10-500 before; 500-520 "
           "after";
    analyse(script);
    assert_us("device_wait", "", 0, 490);
    assert_gain(script, 0, "faster=2:after");
}

TEST(a_stream_follows_the_event_that_it_is_told_to_wait_for)
{
#define ORDERED(call, start)                                                                                     \
    US "rank 0; 0-1100 main { 0-2 cudaLaunchKernel into stream=0; 2-4 cudaEventRecord on stream=0, event id=3\n" \
       "4-6 " call " on stream=1, event id=3; 600-610 cudaLaunchKernel into stream=1\n"                          \
       "610-1010 cudaStreamSynchronize on stream=1 }; rank 0 stream=0; 10-500 producer\n"                        \
       "rank 0 stream=1; " start "-1000 consumer"
    assert_gain(ORDERED("cudaStreamWaitEvent", "610"), -380, "faster=0.5:producer");
    assert_gain(ORDERED("cudaSetDevice", "610"), 0, "faster=0.5:producer");
}

TEST(a_stream_that_starts_just_when_another_ends_has_waited_for_it)
{
#define HELD(end)                                                                                        \
    US "rank 0; 0-1100 main { 0-5 cudaLaunchKernel into stream=0; 5-10 cudaLaunchKernel into stream=1\n" \
       "10-1010 cudaStreamSynchronize on stream=1 }; rank 0 stream=0; 10-" end " first\n"                \
       "rank 0 stream=1; 515-1000 second"
    analyse(HELD("510"));
    assert_us("delay_device", "first", 1, 500);
    assert_us("critical_path", "first", 1, 500);
    assert_us("critical_path", "", EVERYWHERE, 1100);
    assert_gain(HELD("510"), 250, "faster=2:first");
    assert_gain(HELD("210"), 0, "faster=2:first");
}

TEST(another_call_waits_only_if_it_ends_just_after_its_stream_has_drained)
{
#define FREED(stream) \
    US "rank 0; 0-2000 main { 0-5 cudaLaunchKernel; 5-10 cudaLaunchKernel; 10-1010 cudaFree }\n" stream
    analyse(FREED("rank 0 stream=0; 10-500 a; 500-1000 b"));
    assert_us("device_wait", "cudaFree", 0, 990);
    analyse(FREED("rank 0 stream=0; 10-300 a; 300-600 b"));
    assert_total("device_wait", 0);
    analyse(FREED("rank 0 stream=0; 10-1000 a; 1000-1900 b"));
    assert_total("device_wait", 0);
}

TEST(queries_in_a_row_are_a_wait_and_those_between_work_are_not)
{
#define POLLED(between)                                                                            \
    US "rank 0; 0-1000 main { 0-10 cudaLaunchKernel; 10-300 cudaStreamQuery on stream=0; " between \
       "; 305-600 cudaStreamQuery on stream=0; "                                                   \
       "605-900 cudaStreamQuery on stream=0 }; rank 0 stream=0; 10-890 k"
    analyse(POLLED(""));
    assert_us("device_wait", "", 0, 290 + 295 + 285);
    assert_gain(POLLED(""), 440, "faster=2:k");
    analyse(POLLED("300-305 work"));
    assert_us("device_wait", "", 0, 295 + 285);
}

TEST(a_device_clock_that_is_a_little_off_changes_neither_pairs_nor_gains)
{
#define SKEWED(skew)                                                                   \
    US "rank 0; 0-2100 main { 50-55 cudaLaunchKernel; 55-1060 hipEventSynchronize }\n" \
       "rank 0 stream=0 skew=" skew "; 55-1055 k"
    analyse(SKEWED("15"));
    assert_us("device_wait", "", 0, 1005);
    assert_gain(SKEWED("15"), 500, "faster=2:k");
    assert_gain(SKEWED("15"), 0, "faster=1:k");
    analyse(SKEWED("-15"));
    assert_us("device_kernels", "cudaLaunchKernel>k", 1, 1000);
    assert_gain(SKEWED("-15"), 500, "faster=2:k");
}

TEST(a_device_clock_that_is_far_off_is_said)
{
#define AHEAD(skew)                                                                                                \
    US "rank 0; 0-2100 main { 50-55 cudaLaunchKernel; 55-1060 cudaDeviceSynchronize }; rank 0 stream=0 skew=" skew \
       "; 55-1055 k"
    analyse(AHEAD("90"));
    assert_us("device_wait", "", 0, 1005);
    assert_false(warned(""));
    analyse(AHEAD("300"));
    assert_true(warned("1 synchronisation returned before the device was done"));
    analyse(AHEAD("-40"));
    assert_true(warned("no launch for 1 of its 1"));
}

TEST(a_copy_to_the_device_that_returns_early_still_waits_for_its_stream)
{
    analyse(
        US "rank 0; 0-900 main { 0-10 cudaLaunchKernel; 10-80 cuMemcpyHtoD }; rank 0 stream=0; 10-60 k; 90-95 copy to");
    assert_us("device_wait_kernel", "cuMemcpyHtoD", 0, 50);
    assert_total("device_wait_copy", 0);
    assert_us("device_copies", "cuMemcpyHtoD>(copy to device)", 1, 5);
}

TEST(an_offloaded_region_runs_under_its_own_name)
{
    static const char script[] =
        US "rank 0; 0-3000 main { 0-3000 !$omp\\040target\\040data { 0-200 copy from; 200-900 body\n"
           "1000-2010 !$omp\\040target; 2010-2110 !$omp\\040target\\040update } }\n"
           "rank 0 stream=0; 1010-2000 !$omp\\040target { 1020-1990 $parallel { 1900-1990 $barrier } }\n"
           "rank 0 stream=1; 2010-2110 !$omp\\040target\\040update";
    analyse(script);
    assert_us("comp", "", 0, 700 + 100 + 890);
    assert_us("device_runtime", "!$omp target data>(copy to device)", 0, 200);
    assert_us("device_wait_kernel", "", 0, 1000);
    assert_us("device_wait_copy", "", 0, 100);
    assert_us("device_kernels", "", 1, 990);
    assert_total("omp_time", 0);
    assert_contains(summary(), "!$omp target 100.0% 1 990 us 495 us");
}

TEST(what_a_recorder_adds_is_neither_a_kernel_nor_the_runtime)
{
    analyse(US "rank 0; 0-900 main { 0-10 cudaLaunchKernel; 800-900 cudaFlush }\n"
               "rank 0 stream=0; 0-10 cudaFlush_idle; 10-500 k; 500-900 cudaFlush_idle");
    assert_us("device_time", "", EVERYWHERE, 490);
    assert_us("overhead", "", 0, 100);
    assert_false(warned("launch"));
}

TEST(staging_in_a_data_construct_is_the_runtimes_and_its_body_is_not)
{
    analyse(US "rank 0; 0-900 acc_data\\100a.f90:3 { 0-10 cuMemcpyHtoDAsync; 10-11 cudaEventRecord\n"
               "200-210 cuMemcpyHtoDAsync; 210-211 cudaEventRecord; 800-810 cudaLaunchKernel }\n"
               "rank 0 stream=0; 10-50 copy to; 210-250 copy to; 810-850 k");
    assert_us("device_runtime", "(staging copies)", 0, 189);
    assert_us("comp", "", 0, 589 + 90);
}

TEST(a_task_that_ends_without_a_switch_returns_to_its_thread)
{
    analyse("rank 0; 0-100 main { 0 fork; 0 begin; 0-90 $parallel { 5 spawn task=1; 10 switch task=1; 10-50 $task\n"
            "50 complete task=1; 50-90 $ibarrier }; 90 end; 90 join }");
    assert_false(warned(""));
    assert_severity("omp_ibarrier", "^main>$parallel>$ibarrier", 0, 40);
}
