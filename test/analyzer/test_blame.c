/* Delay costs and the critical path. */
#include "harness.h"

static const char pipeline[] =
    "rank 0; 0-10 solve; 10-50 refine; 50-51 MPI_Send send to=1; 51-62 MPI_Finalize\n"
    "rank 1; 0-10 solve; 10-51 MPI_Recv recv from=0; 51-60 pack; 60-61 MPI_Send send to=2; 61-62 MPI_Finalize\n"
    "rank 2; 0-10 solve; 10-61 MPI_Recv recv from=1; 61-62 MPI_Finalize";

TEST(a_delay_is_charged_with_the_waits_that_it_sets_off)
{
    analyse(pipeline);
    assert_severity("delay_latesender", "refine", 0, 40);
    assert_severity("delay_latesender_longterm", "refine", 0, 40);
    assert_severity("delay_latesender", "pack", 1, 9);
    assert_severity("delay_latesender", "MPI_Recv", 1, 1);
    assert_severity("delay", "solve", EVERYWHERE, 0);
    assert_total("delay_p2p", 90);
    assert_total("delay_collective", 10);
    assert_total("delay_mpi", 100);
    assert_total("delay", 100);
    assert_total("delay_unexplained", 0);
    assert_severity("mpi_wait_direct", "MPI_Recv", 2, 10);
    assert_severity("mpi_wait_indirect", "MPI_Recv", 2, 40);
    assert_severity("mpi_wait_propagating", "MPI_Recv", 1, 40);
    assert_severity("mpi_wait_terminal", "MPI_Finalize", 0, 10);
    assert_total("waitstates_direct_vs_indirect", 100);
    assert_total("waitstates_propagating_vs_terminal", 100);
}

TEST(the_critical_path_follows_the_causes)
{
    analyse(pipeline);
    assert_severity("critical_path", "", 0, 50);
    assert_severity("critical_path", "MPI_Recv", 1, 1);
    assert_severity("critical_path", "pack", 1, 9);
    assert_total("critical_path", 61);
    assert_severity("critical_path_imbalance", "refine", 0, 40 - 13);
    assert_severity("critical_path_imbalance", "solve", EVERYWHERE, 0);
}

TEST(only_what_the_cause_did_longer_since_they_last_met_counts)
{
    analyse(
        "rank 0; 0-90 early; 90-91 MPI_Barrier barrier; 91-121 a; 121-141 b; 141-142 MPI_Send send to=1\n"
        "rank 1; 0-90 other; 90-91 MPI_Barrier barrier; 91-101 a; 101-106 b; 106-111 c; 111-143 MPI_Recv recv from=0");
    assert_severity("delay_latesender", "a", 0, 17);
    assert_severity("delay_latesender", "b", 0, 13);
    assert_total("delay", 30);
}

TEST(a_barrier_among_others_does_not_cut_the_interval)
{
    analyse("comm 1 0 2; rank 0; 0-40 a; 40-40 MPI_Barrier barrier comm=1; 40-50 b; 50-51 MPI_Send send to=1\n"
            "rank 1; 0-51 MPI_Recv recv from=0\n"
            "rank 2; 0-40 a; 40-40 MPI_Barrier barrier comm=1");
    assert_severity("delay", "a", 0, 40);
    assert_severity("delay", "b", 0, 10);
}

TEST(a_wait_without_a_longer_call_path_is_unexplained)
{
    analyse("rank 0; 40-50 work; 50-51 MPI_Send send to=1\n"
            "rank 1; 0-10 work; 10-51 MPI_Recv recv from=0");
    assert_severity("delay_unexplained", "MPI_Recv", 1, 40);
    assert_total("delay", 0);
}

TEST(long_intervals_give_the_same_costs_as_short_ones)
{
    g_autoptr(GString) script = g_string_new("rank 1; 0-10001 MPI_Recv recv from=0\nrank 0\n"),
                       feeder = g_string_new("rank 2\n");
    for (int t = 0; t < 10000; t += 10) {
        g_string_append_printf(script, "%d-%d a; %d-%d MPI_Recv recv from=2; %d-%d b\n", t, t + 3, t + 3, t + 9, t + 9,
                               t + 10);
        g_string_append_printf(feeder, "%d-%d a; %d-%d slow; %d-%d MPI_Send send to=0; %d-%d b\n", t, t + 3, t + 3,
                               t + 9, t + 9, t + 9, t + 9, t + 10);
    }
    g_string_append_printf(script, "10000-10001 MPI_Send send to=1\n%s", feeder->str);
    analyse(script->str);
    assert_severity("delay_latesender", "a", 0, 3000);
    assert_severity("delay_latesender", "b", 0, 1000);
    assert_severity("delay_latesender_longterm", "slow", 2, 6000);
}

TEST(serial_code_costs_the_threads_that_it_leaves_idle)
{
    analyse("rank 0; 0-20 MPI_Recv recv from=1; 20-50 serial; 50 fork, begin; 50-100 $parallel { 50-60 work; 60-100 "
            "$ibarrier }; 100 end, join\n"
            "rank 0 thread=1; 50 begin; 50-100 $parallel { 50-100 work; 100-100 $ibarrier }; 100 end\n"
            "rank 0 thread=2; 50 begin; 50-100 $parallel { 50-60 work; 60-100 $ibarrier }; 100 end\n"
            "rank 1; 0-20 slow; 20-20 MPI_Send send to=0");
    assert_severity("delay_ompidle", "serial", 0, 60);
    assert_severity("delay_ompidle_longterm", "slow", 3, 40);
    assert_total("delay_ompidle_aggregate", 100);
    assert_severity("delay_ompbarrier", "work", 1, 80);
    assert_total("delay_omp", 180);
    assert_severity("critical_path", "work", 1, 50);
    assert_severity("critical_path", "serial", 0, 30);
    assert_severity("critical_path", "slow", 3, 20);
    assert_total("critical_path", 100);
}

TEST(a_lock_s_cause_is_its_holder_and_a_thread_starts_from_the_main_one)
{
    analyse("rank 0; 0-20 setup; 20-91 pthread_join joined id=1\n"
            "rank 0 thread=1; 20-25 think; 25-71 pthread_mutex_lock acquire order=2; 71-90 rest; 90 finish id=1\n"
            "rank 0 thread=2; 20-25 think; 25-70 held; 70-70 pthread_mutex_unlock release order=1");
    assert_severity("delay_mutex", "held", 2, 45);
    assert_total("delay_pthread", 45 + 70);
    assert_severity("critical_path", "held", 2, 45);
    assert_severity("critical_path", "setup", 0, 20);
    assert_total("critical_path", 91);
}

static void wait_for_receive(patan_context *context, const patan_message *message)
{
    patan_wait(context, 0, message->send_done, message->post->leave, message->receive->enter, message->receive);
}

static void wait_as_late_sender(patan_context *context, const patan_message *message)
{
    patan_wait(context, 0, message->receive, message->receive->enter, message->send->enter, message->send);
}

TEST(a_module_s_waits_get_costs_without_code_for_them)
{
    analyse_with(MODULE(ONE_METRIC("stall", .parent = "mpi_point2point"), .message = wait_for_receive), 2,
                 "rank 0; 1-95 MPI_Send send to=1\n"
                 "rank 1; 0-1 MPI_Irecv post; 1-90 busy; 90-96 MPI_Wait irecv from=0");
    assert_severity("delay_stall", "busy", 1, 88);
    assert_total("delay_p2p", 89);
}

TEST(a_module_that_refines_or_repeats_a_wait_changes_no_cost)
{
    static const char *const parents[] = {"mpi_latesender", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
        analyse_with(MODULE(ONE_METRIC("mine", .parent = parents[i]), .message = wait_as_late_sender), 2, pipeline);
        assert_total("mine", 90);
        assert_severity("delay_latesender_aggregate", "refine", 0, 80);
        assert_total("delay", 100);
    }
}
