/* OpenMP and pthreads. */
#include "harness.h"

/* Two threads in a region from 0 to 100, with no time lost to managing it. */
#define TEAM(master, worker)                                                                \
    "rank 0; 0-100 main { 0 fork, begin; 0-100 $parallel { " master " }; 100 end, join }\n" \
    "rank 0 thread=1; 0 begin; 0-100 $parallel { " worker " }; 100 end\n"

#define RUN(task, from, until, body) \
#from " switch task=" #task "; " #from "-" #until " $task { " body " }; " #until " complete task=" #task "; "

TEST(a_worker_continues_its_master_s_path_from_fork_to_join)
{
    analyse("rank 0; 0-100 main { 5-90 solve { 10 fork; 12 begin; 13-70 $parallel { 13-60 work }; 71 end; 80 join } }\n"
            "rank 0 thread=1; 18 begin; 20-75 $parallel { 20-40 work }; 76 end");
    assert_severity("comp", "^main>solve>$parallel>work", 1, 20);
    assert_severity("visits", "solve", 1, 0);
    assert_severity("omp_fork", "$parallel", 0, 3);
    assert_severity("omp_fork", "$parallel", 1, 10);
    assert_severity("omp_management", "$parallel", 0, 3 + 10);
    assert_severity("omp_management", "$parallel", 1, 10 + 5);
    assert_severity("comp", "solve", 0, 15);
    assert_severity("omp_idle_threads", "solve", 1, 15);
    assert_severity("omp_idle_threads", "^main", 1, 15);
    assert_severity("time", "", 1, 100);
    assert_total("omp_limited_parallelism", 0);
    assert_false(warned(""));
}

TEST(unwound_workers_and_one_region_forked_from_two_places)
{
    analyse("rank 0; 0 program; 10 fork, begin; 10-20 main@1>a@5>$parallel; 20 end, join\n"
            "  50 fork, begin; 52-80 main@2>a@5>$parallel { 60-80 main@2>a@5>$parallel@6>f@9>$barrier }; 80 end, join; "
            "90 exit\n"
            "rank 0 thread=1; 11 begin; 11-20 main@1>a@5>$parallel; 20 end\n"
            "  51 begin; 51-80 main@2>a@5>$parallel { 75-80 main@2>a@5>$parallel@6>f@9>$barrier }; 80 end");
    assert_severity("comp", "^app>main>a@1>$parallel", 1, 9);
    assert_severity("comp", "^app>main>a@2>$parallel", 1, 24);
    assert_severity("omp_ebarrier_wait", "a@2>$parallel>f>$barrier", 0, 15);
    assert_severity("comp", "^app>main", 0, 30);
    assert_severity("omp_idle_threads", "^app>main", 1, 30);
    assert_severity("time", "", 1, 90);
}

TEST(barriers)
{
    analyse(TEAM("10-42 $barrier; 90-100 $ibarrier", "40-42 $barrier; 60-100 $ibarrier"));
    assert_severity("omp_ebarrier_wait", "", 0, 30);
    assert_severity("omp_ibarrier_wait", "", 1, 30);
    assert_total("waits", 2);
}

TEST(threads_in_step_lose_nothing)
{
    analyse(TEAM("10-12 $barrier; 90-100 $ibarrier", "10-12 $barrier; 90-100 $ibarrier"));
    assert_total("waits", 0);
    assert_total("omp_management", 0);
    assert_total("omp_idle_threads", 0);
    assert_total("imbalance", 0);
}

TEST(imbalance_is_over_all_threads_in_a_region_and_over_masters_outside)
{
    analyse("rank 0; 0-100 main { 0-20 serial; 20 fork, begin; 20-100 $parallel { 20-100 work }; 100 end, join }\n"
            "rank 0 thread=1; 20 begin; 20-100 $parallel { 20-60 work; 60-100 $ibarrier }; 100 end");
    assert_severity("imbalance_above", "work", 0, 20);
    assert_severity("imbalance_below", "work", 1, 20);
    assert_severity("imbalance", "serial", EVERYWHERE, 0);
}

TEST(a_smaller_team_is_limited_parallelism)
{
    analyse("rank 0; 0-100 main { 0 fork, begin; 0-40 $parallel { 5-40 $ibarrier }; 40 end, join\n"
            "  50 fork, begin team=1; 50-100 $parallel2 { 50-90 work; 90-100 $ibarrier }; 100 end team=1, join }\n"
            "rank 0 thread=1; 0 begin; 0-40 $parallel { 5-40 $ibarrier }; 40 end\n"
            "  50 begin team=1; 50-100 $parallel2 { 70-100 $ibarrier }; 100 end team=1\n"
            "rank 0 thread=2; 0 begin; 0-40 $parallel { 35-40 $ibarrier }; 40 end");
    assert_severity("omp_limited_parallelism", "$parallel2>work", 2, 40);
    assert_total("omp_limited_parallelism", 50);
    assert_total("omp_idle_threads", 50 + 2 * 10);
    assert_severity("omp_ibarrier_wait", "", 1, 30 + 20);
}

TEST(nested_teams)
{
    analyse("rank 0; 0-100 main { 0 fork, begin; 0-100 $parallel { 95-100 $ibarrier }; 100 end, join }\n"
            "rank 0 thread=1; 30 begin team=1; 30-60 $parallel2 { 35-60 $ibarrier }; 60 end team=1\n"
            "rank 0 thread=2; 0 begin; 0-100 $parallel { 10-70 f { 20 fork, begin team=1\n"
            "  20-60 $parallel2 { 55-60 $ibarrier }; 60 end team=1; 62 join }; 80-100 $ibarrier }; 100 end");
    assert_severity("omp_ibarrier_wait", "^main>$parallel>f>$parallel2>$ibarrier", 1, 20);
    assert_severity("omp_ibarrier_wait", "^main>$parallel>$ibarrier", 2, 15);
    assert_severity("omp_management", "$parallel2", 1, 10 + 2);
    assert_severity("omp_limited_parallelism", "", 1, 100 - 42);
    for (int thread = 0; thread < 3; thread++)
        assert_severity("time", "", thread, 100);
    assert_false(warned(""));
}

TEST(locks_wait_for_the_previous_holder)
{
    analyse(TEAM("0-31 $critical { 1 acquire order=1; 1-30 $critical_body; 30 release order=1 }\n"
                 "50-72 omp_set_lock acquire lock=1 order=2; 80-81 omp_unset_lock release lock=1 order=2\n"
                 "82-95 $ordered { 91 acquire lock=2 order=2; 94 release lock=2 order=2 }",
                 "10-40 $critical { 32 acquire order=2; 32-39 $critical_body; 39 release order=2 }\n"
                 "41-42 omp_set_lock acquire lock=1 order=1; 70-71 omp_unset_lock release lock=1 order=1\n"
                 "75-91 $ordered { 76 acquire lock=2 order=1; 90 release lock=2 order=1 }"));
    assert_severity("omp_lock_contention_critical", "", 1, 20);
    assert_severity("omp_lock_contention_api", "", 0, 20);
    assert_severity("omp_ordered_wait", "", 0, 8);
    assert_total("waits", 3);
}

TEST(a_free_lock_and_another_lock_cost_nothing)
{
    analyse(TEAM("0-5 omp_set_lock acquire order=1; 10-11 omp_unset_lock release order=1\n"
                 "20-21 omp_set_lock acquire lock=1 order=1; 40-41 omp_unset_lock release lock=1 order=1",
                 "20-50 omp_set_lock acquire order=2; 60-70 $critical { 69 acquire lock=2 order=1 }"));
    assert_total("waits", 0);
}

TEST(tasks_in_a_barrier_are_not_waiting)
{
    analyse(TEAM("5-6 $create spawn task=1; 90-100 $ibarrier",
                 "10-100 $ibarrier { " RUN(1, 20, 50, "25-45 work") "52 switch }"));
    assert_severity("omp_ibarrier_wait", "", 1, 80 - 32);
    assert_severity("omp_ibarrier_wait_count", "", 1, 1);
    assert_severity("comp", "^main>$parallel>$task>work", 1, 20);
    assert_severity("omp_management", "$create", 0, 1);
    assert_false(warned(""));
}

TEST(recursive_tasks_wait_for_their_own_children)
{
    analyse(TEAM("1 spawn task=1; 2-95 $taskwait { 4 switch task=1; 4-90 $task { 5 spawn task=2; 6 spawn task=3\n"
                 "  10-85 $taskwait { 12 switch task=2; 12-60 $task { 13 spawn task=4; 20-55 $taskwait }\n"
                 "    60 complete task=2; 60 switch task=1 } }; 90 complete task=1; 90 switch }",
                 "0-100 $ibarrier { " RUN(4, 15, 50, "") RUN(3, 50, 80, "") "80 switch }"));
    assert_severity("omp_taskwait_wait", "^main>$parallel>$task>$taskwait", 0, (50 - 20) + (2 + 80 - 60));
    assert_severity("omp_taskwait_wait", "^main>$parallel>$taskwait", 0, 0);
    assert_total("omp_taskwait_wait_count", 2);
    assert_severity("visits", "^main>$parallel>$task", EVERYWHERE, 4);
    assert_total("omp_taskgroup_wait", 0);
    assert_false(warned(""));
}

TEST(a_task_group_waits_for_descendants_and_a_taskwait_does_not)
{
#define GRANDCHILD(call)                \
    TEAM("1 spawn task=1; 10-90 " call, \
         "0-100 $ibarrier { " RUN(1, 2, 30, "5 spawn task=2") RUN(2, 30, 80, "") "80 switch }")
    analyse(GRANDCHILD("$taskgroup"));
    assert_total("omp_taskgroup_wait", 70);
    analyse(GRANDCHILD("$taskwait"));
    assert_total("omp_taskwait_wait", 20);
}

TEST(an_untied_task_keeps_its_path_on_another_thread)
{
    analyse(TEAM("1 spawn task=1; 5-100 $ibarrier { 10 switch task=1; 10 enter $untied; 30 switch }",
                 "20-100 $ibarrier { 40 switch task=1; 45-55 work; 70 leave $untied; 70 complete task=1; 70 switch }"));
    assert_severity("comp", "^main>$parallel>$untied", 0, 20);
    assert_severity("comp", "^main>$parallel>$untied", 1, 20);
    assert_severity("comp", "^main>$parallel>$untied>work", 1, 10);
    assert_severity("visits", "$untied", EVERYWHERE, 1);
    assert_severity("omp_ibarrier_wait", "", 0, 5);
    assert_false(warned(""));
}

TEST(workers_send_and_receive)
{
    analyse(TEAM("", "60-61 MPI_Send send to=1") "rank 1; 10-62 MPI_Recv recv from=0");
    assert_severity("mpi_latesender", "", 2, 50);
    assert_severity("bytes_sent", "^main>$parallel>MPI_Send", 1, 8);
}

TEST(a_region_that_was_cut_off_still_adds_up)
{
    analyse(
        "rank 0; 0- main { 10 fork, begin; 10- $parallel { 20-50 work } }\n"
        "rank 0 thread=1; 12 begin; 12- $parallel { 20- $ibarrier { 25 switch task=1; 25- $task { 30-40 work } } }");
    assert_severity("comp", "^main>$parallel>$task>work", 1, 10);
    assert_severity("time", "", 1, 50);
}

TEST(pthreads)
{
    analyse(
        "rank 0; 0-1 pthread_mutex_lock acquire order=1; 20-21 pthread_mutex_unlock release order=1\n"
        "  25-26 pthread_cond_signal object id=2; 40-41 pthread_cond_signal object id=1\n"
        "  50-61 pthread_barrier_wait object; 62-70 pthread_barrier_wait object; 72-99 pthread_join joined id=1\n"
        "rank 0 thread=1; 0-95 worker { 5-22 pthread_mutex_lock acquire order=2; 23-45 pthread_cond_wait object id=1\n"
        "  60-63 pthread_barrier_wait object; 69-70 pthread_barrier_wait object }; 95 finish id=1");
    assert_severity("pthread_lock_contention_mutex_lock", "", 1, 15);
    assert_severity("pthread_condition_wait", "", 1, 17);
    assert_severity("pthread_barrier_wait", "", 0, 10 + 7);
    assert_severity("pthread_join_wait", "", 0, 23);
    assert_total("waits", 5);
    assert_total("omp_idle_threads", 0);
}

TEST(pthread_calls_that_nobody_held_up)
{
    analyse(
        "rank 0; 2-3 pthread_cond_signal object; 10-20 pthread_barrier_wait object; 72-99 pthread_join joined id=1\n"
        "rank 0 thread=1; 0-60 worker { 10-20 pthread_barrier_wait object; 21-25 pthread_mutex_lock acquire\n"
        "  30-50 pthread_cond_timedwait object }; 60 finish id=1");
    assert_total("waits", 0);
}

TEST(a_pool_s_idle_worker_makes_serial_work_the_cause)
{
    analyse("rank 0; 0-100 main { 0-60 prepare; 60-61 futex_wake object id=1; 61-100 solve }\n"
            "rank 0 thread=1; 0-100 worker { 0-61 futex_wait object id=1; 61-100 solve }");
    assert_severity("pthread_condition_wait", "", 1, 60);
    assert_contains(summary(), " 1. Too little parallelism: `prepare` leaves other threads of rank 0 idle");
    assert_contains(summary(), "would save about 30 ns");
    assert_lacks(summary(), " 2. ");
}

TEST(a_pool_s_idling_is_not_also_called_uneven_work)
{
    analyse("rank 0; 0-200 main { 0-60 prepare; 60-61 futex_wake object id=1; 61-80 solve; 80-140 prepare\n"
            "  140-141 futex_wake object id=1; 141-200 solve }\n"
            "rank 0 thread=1; 0-200 worker { 0-1 solve; 1-61 futex_wait object id=1; 61-80 solve\n"
            "  80-141 futex_wait object id=1; 141-200 solve }");
    assert_contains(summary(), " 1. Too little parallelism: `prepare`");
    assert_lacks(summary(), "uneven");
}

TEST(a_pool_that_is_kept_busy_gets_no_such_finding)
{
    analyse("rank 0; 0-100 main { 0-60 prepare; 60-61 futex_wake object id=1; 61-100 solve }\n"
            "rank 0 thread=1; 0-100 worker { 0-60 assemble; 60-61 futex_wait object id=1; 61-100 solve }");
    assert_total("waits", 0);
    assert_lacks(summary(), "Too little parallelism");
}

TEST(a_worker_spins_for_the_main_thread_and_that_for_the_last_worker)
{
    analyse("rank 0; 0-100 main { 0-50 prepare; 50-70 solve; 70-91 sched_yield }\n"
            "rank 0 thread=1; 0-100 worker { 0-51 sched_yield; 51-90 solve; 90-100 sched_yield }\n"
            "rank 0 thread=2; 0-100 worker { 0-51 sched_yield; 51-80 solve; 80-100 sched_yield }");
    assert_severity("pthread_condition_wait", "", 0, 20);
    assert_severity("pthread_condition_wait", "", 1, 50 + 1);
    assert_severity("delay", "prepare", 0, 100);
}
