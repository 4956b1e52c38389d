#include "harness.h"

#define RANK(n) "\nrank " #n "; 0-1 main@1>MPI_Init; "

TEST(two_receives_are_a_deadlock)
{
    analyse(RANK(0) "5-5 main@10>MPI_Recv pending from=1 tag=7, unfinished" RANK(
        1) "6-6 main@20>MPI_Recv pending from=0 tag=-1, unfinished");
    assert_contains(summary(), "rank 0: in MPI_Recv, waiting to receive from rank 1, tag 7, MPI_COMM_WORLD "
                               "main > MPI_Recv (app.c:10)");
    assert_contains(summary(), "receive from rank 0, any tag");
    assert_contains(summary(), "Deadlock: rank 0 in MPI_Recv (app.c:10) waits for rank 1 in MPI_Recv (app.c:20), "
                               "which waits for rank 0.");
    assert_true(warned("2 of 2 ranks did not finish"));
    assert_false(warned("jump"));
}

TEST(a_hang_lasts_until_its_processes_were_last_seen)
{
    analyse("rank 0; 0-1 MPI_Init; 1000000-1000000 MPI_Recv pending from=1, unfinished; 1000000 lived for=4000000000\n"
            "rank 1; 0-1 MPI_Init; 2-3 MPI_Wtime; 200000000 lived for=3000000000");
    assert_contains(summary(), "2 ranks, 4.00 s,");
    assert_contains(summary(), "rank 0: in MPI_Recv for at least 4.00 s, waiting to receive from rank 1");
    assert_contains(summary(), "rank 1: computing, some time after MPI_Wtime, at least 3.20 s ago");
    assert_contains(summary(), "so it has no efficiency");
    assert_lacks(summary(), "Parallel efficiency");
}

TEST(a_job_that_was_killed_at_work_has_not_hung)
{
    analyse(
        "rank 0; 0-1 MPI_Init; 2000000000-2000000000 MPI_Recv pending from=1, unfinished; 2000000000 lived for=1000\n"
        "rank 1; 0-1 MPI_Init; 1999999000-2000000000 MPI_Wtime; 2000000000 lived for=1000");
    assert_contains(summary(), "Parallel efficiency");
    assert_lacks(summary(), "at least");
    assert_lacks(summary(), "o call returned");
}

TEST(a_ring_of_sends_is_one_group_and_a_probable_deadlock)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int rank = 0; rank < 8; rank++)
        g_string_append_printf(script, "rank %d; 5-5 main@4>MPI_Send send to=%d, pending to=%d, unfinished\n", rank,
                               (rank + 7) % 8, (rank + 7) % 8);
    analyse(script->str);
    assert_contains(summary(), "ranks 0-7: in MPI_Send, waiting to send to its own rank - 1, tag 0");
    assert_contains(summary(), "Probable deadlock: rank 0 in MPI_Send (app.c:4) waits for rank 7");
    assert_contains(summary(), "through 2 more ranks, the last of which waits for rank 0.");
}

TEST(an_exchange_that_was_about_to_finish_is_no_deadlock)
{
    analyse(RANK(0) "5-5 MPI_Sendrecv send to=1, pending to=1, pending from=1, unfinished" RANK(
        1) "5-5 MPI_Sendrecv send to=0, pending to=0, pending from=0, unfinished");
    assert_contains(summary(), "ranks 0-1: in MPI_Sendrecv, which had what it needed to return");
    assert_lacks(summary(), "eadlock");
}

TEST(a_send_that_may_be_buffered_closes_no_cycle_beside_a_receive)
{
    analyse(
        RANK(0) "2-3 MPI_Isend isend to=1; 5-5 MPI_Waitall pending to=1 req=1, pending from=2 req=2, unfinished" RANK(
            1) "5-5 MPI_Recv pending from=0 tag=2, unfinished" RANK(2));
    assert_contains(summary(), "rank 0: in MPI_Waitall, waiting to receive from rank 2");
    assert_contains(summary(), "rank 2: computing, some time after MPI_Init");
    assert_lacks(summary(), "eadlock");
}

TEST(a_wildcard_is_stuck_only_if_every_sender_is)
{
#define WILDCARD RANK(0) "5-5 MPI_Recv pending from=-1, unfinished" RANK(1) "5-5 MPI_Recv pending from=0, unfinished"
    assert_int_equal(analyse(WILDCARD RANK(2))->post_mortem.deadlocks.count, 0);
    assert_contains(summary(), "receive from any rank");
    assert_int_equal(analyse(WILDCARD)->post_mortem.deadlocks.count, 1);
}

TEST(waitany_needs_one_partner_and_waitall_needs_all)
{
#define WAITING(call)                                                           \
    RANK(0)                                                                     \
    "5-5 " call " pending from=1 req=1, pending from=2 req=2, unfinished" RANK( \
        1) "5-5 MPI_Recv pending from=0, unfinished" RANK(2)
    assert_int_equal(analyse(WAITING("MPI_Waitany"))->post_mortem.deadlocks.count, 0);
    assert_int_equal(analyse(WAITING("MPI_Waitall"))->post_mortem.deadlocks.count, 1);
}

TEST(another_thread_that_uses_mpi_may_still_send)
{
    analyse(RANK(0) "5-5 MPI_Recv pending from=1, unfinished\nrank 0 thread=1; 2-3 MPI_Send send to=1" RANK(
        1) "2-4 MPI_Recv recv from=0; 5-5 MPI_Recv pending from=0, unfinished");
    assert_lacks(summary(), "eadlock");
}

TEST(the_ranks_missing_from_a_collective_are_named)
{
    analyse(RANK(0) "5-5 MPI_Bcast pending, unfinished" RANK(1) "5-5 MPI_Bcast pending, unfinished" RANK(
        2) "5-6 MPI_Bcast bcast root=2" RANK(3) "9 exit status=3" RANK(4));
    assert_contains(summary(), "ranks 0-1: in MPI_Bcast on MPI_COMM_WORLD; missing: ranks 3-4");
    assert_contains(summary(), "rank 3: exited without MPI_Finalize, after MPI_Init (status 3)");
    assert_lacks(summary(), "eadlock");
}

TEST(different_collectives_and_finalize_take_part_in_cycles)
{
    analyse(RANK(0) "5-5 MPI_Barrier pending, unfinished" RANK(1) "5-5 MPI_Allreduce pending, unfinished");
    assert_contains(summary(), "Deadlock: rank 0 in MPI_Barrier waits for rank 1 in MPI_Allreduce");
    analyse(RANK(0) "5-5 MPI_Finalize pending, unfinished" RANK(1) "5-5 MPI_Recv pending from=0, unfinished");
    assert_contains(summary(), "Deadlock: rank 0 in MPI_Finalize waits for rank 1 in MPI_Recv");
}

TEST(polls_count_as_visits_and_can_be_stuck)
{
    analyse(RANK(0) "5-9 MPI_Test pending from=1 req=1, polls count=1000" RANK(
        1) "5-5 MPI_Recv pending from=0, unfinished");
    assert_severity("visits", "MPI_Test", 0, 1000);
    assert_contains(summary(), "rank 0: polling with MPI_Test, waiting to receive from rank 1");
    assert_contains(summary(), "Probable deadlock");
}

TEST(another_recorder_s_open_call_is_the_place)
{
    analyse("rank 0; 0- main { 1-2 MPI_Init; 5- MPI_Recv }");
    assert_contains(summary(), "rank 0: in MPI_Recv main > MPI_Recv");
}

TEST(a_finished_run_and_a_stopped_recording_have_no_post_mortem)
{
    assert_int_equal(analyse(RANK(0) "3-3 MPI_Send unfinished; 5-6 MPI_Finalize")->post_mortem.places.count, 0);
    assert_true(warned("1 call left by a jump"));
    assert_int_equal(analyse(RANK(0) "5 stop")->post_mortem.places.count, 0);
    assert_true(warned("recording stopped early"));
}

TEST(a_non_blocking_collective_is_no_partner_for_a_blocking_one)
{
    analyse(RANK(0) "5-5 MPI_Barrier pending, unfinished" RANK(
        1) "2-3 MPI_Ibarrier start; 5-5 MPI_Wait pending req=1, unfinished");
    assert_contains(summary(), "rank 0: in MPI_Barrier on MPI_COMM_WORLD; missing: rank 1");
    assert_contains(summary(), "rank 1: in MPI_Wait on MPI_COMM_WORLD; missing: rank 0");
}

TEST(threads_that_were_stuck_are_listed_and_the_run_is_not_called_healthy)
{
    analyse("rank 0; 0-5 main unfinished { 5-5 pthread_mutex_lock unfinished }\n"
            "rank 0 thread=1; 0-5 worker unfinished { 1-5 pthread_mutex_lock }");
    assert_contains(summary(), "thread 0: in pthread_mutex_lock");
    assert_lacks(summary(), "healthy");
    assert_false(warned("jump"));
}

TEST(workers_in_a_barrier_do_not_hide_a_deadlock)
{
    analyse(RANK(0) "2 fork, begin; 2-5 $parallel unfinished { 5-5 MPI_Recv pending from=1, unfinished }\n"
                    "rank 0 thread=1; 2 begin; 2-3 $parallel unfinished { 3-3 $ibarrier unfinished }" RANK(
                        1) "5-5 MPI_Recv pending from=0, unfinished");
    assert_contains(summary(), "thread 1 of rank 0: in $ibarrier");
    assert_contains(summary(), "Deadlock: rank 0 in MPI_Recv");
}
