/* Runs in which tracerec saw a GPU's runtime from the outside only. */
#include "harness.h"

#define USES_CUDA "limit unrecorded_gpu CUDA;"
#define SYNC "main@2>solve@7>sampled_cuSync"

TEST(samples_and_blocking_in_a_gpus_runtime_are_not_computation)
{
    const struct analysis *analysis = analyse(
        "rank 0;" USES_CUDA "0-0 main@1>MPI_Comm_rank; 100 sample main@2>solve; 200 sample " SYNC ";"
        "300 sample " SYNC "; 400 sample " SYNC "; 1000 slept " SYNC " for=600; 1000-1000 main@9>MPI_Comm_size");
    assert_severity("device_runtime", "solve>sampled_cuSync", 0, 300);
    assert_severity("device_runtime", "sampled_cuSync>(off the CPU)", 0, 600);
    assert_total("comp", 100);
    assert_total("execution", 1000);
    assert_total("off_cpu", 0);
    assert_int_equal(analysis->diagnosis.hotspots.count, 1);
    assert_int_equal(analysis->diagnosis.hotspots.items[0].time, 100);
    assert_int_equal(analysis->diagnosis.findings.count, 0);
    assert_false(analysis->diagnosis.efficiency.is_known);
    assert_contains(summary(), "The GPU was not recorded, and 90.0% of the run lay inside the runtime of CUDA, most in "
                               "`sampled_cuSync` (app.c:7) from `solve`.");
}

TEST(a_little_time_in_a_gpus_runtime_leaves_an_efficiency_and_is_not_useful)
{
    const struct analysis *analysis = analyse("rank 0;" USES_CUDA "0-0 main@1>MPI_Comm_rank; 100 sample main@2>solve;"
                                              "1000 slept " SYNC " for=40; 1000-1000 main@9>MPI_Comm_size");
    assert_total("device_runtime", 40);
    assert_true(analysis->diagnosis.efficiency.is_known);
    assert_float_equal(analysis->diagnosis.efficiency.all.parallel, 0.96, 1e-6);
    assert_lacks(summary(), "The GPU was not recorded");
}

#define RANK(number, middle, arrival)                                                                           \
    "rank " #number ";" USES_CUDA "0-0 main@1>MPI_Barrier barrier;" middle #arrival "-1000 main@9>MPI_Barrier " \
    "barrier\n"

TEST(a_rank_that_sat_in_a_gpus_runtime_is_late_for_that_reason)
{
    const struct analysis *analysis = analyse(RANK(0, "200 sample main@2>solve; 1000 slept " SYNC " for=800;", 1000)
                                                  RANK(1, "200 sample main@2>solve; 400 slept " SYNC " for=200;", 400));
    assert_severity("delay", "sampled_cuSync>(off the CPU)", 0, 600);
    assert_int_equal(analysis->diagnosis.findings.count, 1);
    assert_int_equal(finding_with_remedy(&analysis->diagnosis, "device")->gain, 300);
    assert_contains(summary(),
                    "the time inside it is 600 ns longer on rank 0 than elsewhere, most in `sampled_cuSync`");
    assert_contains(summary(), "It causes 100% of all waiting");
    assert_lacks(summary(), "rough estimate");
}

TEST(uneven_computation_beside_a_gpus_runtime_is_still_found)
{
    const struct analysis *analysis = analyse(RANK(0, "800 sample main@2>solve; 1000 slept " SYNC " for=200;", 1000)
                                                  RANK(1, "200 sample main@2>solve; 400 slept " SYNC " for=200;", 400));
    assert_int_equal(analysis->diagnosis.findings.count, 1);
    assert_int_equal(finding_with_remedy(&analysis->diagnosis, "balance")->gain, 300);
}

TEST(without_samples_no_advice_relies_on_a_gpu_programs_computation)
{
    const struct analysis *analysis = analyse(RANK(0, "", 1000) RANK(1, "", 400));
    assert_false(analysis->diagnosis.efficiency.is_known);
    assert_contains(summary(), "Without samples, any waiting for it counts as computation");
    assert_contains(summary(), "That holds only if this time is not waiting for the GPU.");
    assert_null(finding_with_remedy(&analysis->diagnosis, "balance"));
}

TEST(a_faster_call_of_a_gpus_runtime_is_also_blocked_for_less)
{
    predict(RANK(0, "200 sample main@2>solve; 1000 slept " SYNC " for=800;", 1000), "faster=2:sampled_cuSync");
    assert_total("device_runtime", 400);
}

TEST(having_no_core_inside_a_gpus_runtime_promises_no_gain)
{
    analyse(RANK(0, "200 sample main@2>solve; 1000 slept " SYNC " for=800, stall for=800;", 1000));
    assert_total("device_runtime", 800);
    assert_total("core_wait", 0);
}

TEST(a_thread_that_joins_the_one_that_drives_a_gpu_is_no_finding)
{
    const struct analysis *analysis =
        analyse("rank 0;" USES_CUDA "0-1000 main@2>pthread_join joined id=1\n"
                "rank 0 thread=1; 0-1000 drive { 1000 slept drive@7>sampled_cuSync for=1000 }; 1000 finish id=1");
    assert_severity("delay", "sampled_cuSync>(off the CPU)", 1, 1000);
    assert_int_equal(analysis->diagnosis.findings.count, 0);
}
