/* Threads through gaps. */
#include "harness.h"

/* One region from 0 to 300, with a gap from 100 to 200. */
#define MASTER(before, leaves, enters, stays, after)                                                                 \
    "rank 0; 0 program, fork, begin fork=1; 0- $parallel { " before "; 100-200 gap " leaves "leave $parallel, end, " \
    "join then fork, begin fork=1 barriers=7, enter $parallel" enters " { " stays " }; " after                       \
    "; 300 leave $parallel }; 300 end, join, exit\n"
#define WORKER(before, leaves, enters, stays, after)                                                              \
    "rank 0 thread=1; 0 worker, begin fork=1; 0- $parallel { " before "; 100-200 gap " leaves "leave $parallel, " \
    "end, worker then begin fork=1 barriers=7, enter $parallel" enters " { " stays " }; " after                   \
    "; 300 leave $parallel }; 300 end\n"

TEST(a_worker_s_sums_lie_beneath_its_master_s_root_and_it_idles_where_the_master_is_alone)
{
    analyse("rank 0; 0 program; 0-1000 gap { 300 main>serial; 200 main>a>$parallel visits=2; "
            "  500 main>b>$parallel visits=5 }; 1000 exit\n"
            "rank 0 thread=1; 0-1000 gap worker { 50 main>b>$parallel kind=omp_fork; 500 -;"
            "  450 main>b>$parallel visits=5 }");
    assert_severity("comp", "^app>main>b>$parallel", 1, 450);
    assert_severity("omp_fork", "^app>main>b>$parallel", 1, 50);
    assert_severity("omp_idle_threads", "serial", 1, 300);
    assert_severity("omp_limited_parallelism", "a>$parallel", 1, 200);
    assert_severity("omp_idle_threads", "b>$parallel", 1, 0);
    assert_severity("time", "", 1, 1000);
}

TEST(a_team_whose_fork_is_in_a_gap_is_not_taken_for_the_next)
{
    analyse("rank 0; 0 program; 0-100 gap { 60 main; 40 main>a>$parallel visits=1 };"
            "  120 fork, begin fork=2; 120-200 main>b>$parallel; 200 end, join, exit\n"
            "rank 0 thread=1; 10 worker, begin fork=1 in=main>a>$parallel; 10-50 $parallel; 50 end;"
            "  120 begin fork=2 in=main>b>$parallel; 120-200 $parallel; 200 end");
    assert_severity("comp", "^app>main>a>$parallel", 1, 40);
    assert_severity("comp", "^app>main>b>$parallel", 1, 80);
    assert_severity("omp_idle_threads", "", 1, 80);
}

/* In the barriers of these tests all time is waiting, if it is matched. */
TEST(a_barrier_that_spans_a_gap_awaits_the_thread_that_has_not_arrived)
{
    analyse(MASTER("0-100 work", "", "", "100 $parallel>work", "200-260 work; 260-260 $barrier") WORKER(
        "20- $barrier", "leave $barrier, ", ", enter $barrier", "100 $parallel>$barrier", "260 leave $barrier"));
    assert_severity("time", "$barrier", 1, 240);
    assert_severity("visits", "$barrier", 1, 1);
    assert_severity("omp_ebarrier_wait", "", 1, 240);
    assert_severity("visits", "$parallel", 1, 1);
}

TEST(a_barrier_that_all_have_reached_before_a_gap_is_no_wait)
{
    analyse(MASTER("20- $barrier", "leave $barrier, ", ", enter $barrier", "100 $parallel>$barrier",
                   "260 leave $barrier") WORKER("20- $barrier", "leave $barrier, ", ", enter $barrier",
                                                "100 $parallel>$barrier", "260 leave $barrier"));
    assert_total("omp_ebarrier_wait", 0);
}

TEST(a_thread_that_is_slow_to_leave_a_barrier_does_not_wait_for_one_that_has_passed_it)
{
    analyse(MASTER("0-50 $barrier", "", ", enter $barrier", "100 $parallel>$barrier",
                   "250 leave $barrier") "rank 0 thread=1; 0 worker, begin fork=1; 0- $parallel { 50-50 $barrier; "
                                         "100-200 gap leave $parallel, end, worker "
                                         "then begin fork=1 barriers=8, enter $parallel { 100 $parallel }; 300 leave "
                                         "$parallel }; 300 end");
    assert_severity("omp_ebarrier_wait", "", 0, 100);
}

/* The worker's first barrier after the gap is the master's second. */
TEST(barriers_are_matched_by_their_number_in_the_region)
{
    analyse(MASTER("0-100 work", "", "", "100 $parallel>work",
                   "200-201 $ibarrier; 280-280 $barrier") "rank 0 thread=1; 0 worker, begin fork=1; 0- $parallel { "
                                                          "100-202 gap leave $parallel, end, worker then "
                                                          "begin fork=1 barriers=8, enter $parallel { 102 $parallel }; "
                                                          "210-280 $barrier; 300 leave $parallel }; 300 end");
    assert_severity("omp_ebarrier_wait", "", 1, 70);
    assert_total("omp_ibarrier_wait", 0);
}

TEST(a_taskwait_that_spans_a_gap_awaits_the_task_that_another_thread_runs)
{
    analyse(MASTER("20- $taskwait", "leave $taskwait, ", ", enter $taskwait", "100 $parallel>$taskwait",
                   "260 leave $taskwait")
                WORKER("10 switch task=1; 10- $task", "leave $task, switch, ", ", switch task=2, enter $task",
                       "100 $parallel>$task visits=1", "260 leave $task, complete task=2, switch"));
    assert_severity("omp_taskwait_wait", "", 0, 240);
    assert_severity("comp", "^app>$parallel>$task", 1, 250);
    assert_severity("visits", "$task", 1, 2);
}

TEST(a_taskwait_is_no_wait_while_no_other_thread_runs_a_task)
{
    analyse(MASTER("20- $taskwait", "leave $taskwait, ", ", enter $taskwait", "100 $parallel>$taskwait",
                   "260 leave $taskwait") WORKER("0-100 work", "", "", "100 $parallel>work", "200-300 work"));
    assert_total("omp_taskwait_wait", 0);
}

/* Were the second wait matched with the last signal that was kept, it would count as a call that hardly waited. */
TEST(a_wait_whose_signal_may_lie_in_a_gap_is_not_measured)
{
    analyse("rank 0; 0 program; 10-50 pthread_cond_wait object id=1; 60-220 pthread_cond_wait object id=1; 300 exit\n"
            "rank 0 thread=1; 50-50 pthread_cond_signal object id=1; 70-70 pthread_cond_signal object id=1;"
            "  100-200 gap { 99 -; 1 pthread_cond_signal visits=1 }; 300-300 work");
    assert_severity("pthread_condition_wait", "", 0, 200);
}
