#include "harness.h"

TEST(barrier)
{
    analyse("rank 0; 10-55 MPI_Barrier barrier\n"
            "rank 1; 50-58 MPI_Barrier barrier\n"
            "rank 2; 30-65 MPI_Barrier barrier");
    assert_severity("mpi_barrier_wait", "", 0, 40);
    assert_severity("mpi_barrier_wait", "", 1, 0);
    assert_severity("mpi_barrier_wait", "", 2, 20);
    assert_severity("mpi_barrier_completion", "", 0, 0);
    assert_severity("mpi_barrier_completion", "", 2, 10);
}

TEST(operations_in_step_cost_nothing)
{
    const char *calls = "0-5 MPI_Init; 10-15 MPI_Barrier barrier; 20-25 MPI_Allreduce allreduce\n"
                        "30-35 MPI_Bcast bcast root=0; 40-45 MPI_Reduce reduce root=0; 50-55 MPI_Scan scan\n"
                        "60-65 MPI_Finalize\n";
    g_autofree char *script = g_strconcat("rank 0\n", calls, "rank 1\n", calls, NULL);
    analyse(script);
    assert_total("waits", 0);
    assert_total("mpi_barrier_completion", 0);
    assert_total("mpi_nxn_completion", 0);
    assert_total("mpi_init_completion", 0);
    assert_false(warned(""));
}

TEST(all_to_all_that_synchronises)
{
    analyse("rank 0; 10-55 MPI_Alltoallv alltoallv received=0\n"
            "rank 1; 50-58 MPI_Alltoallv alltoallv sent=0");
    assert_severity("mpi_wait_nxn", "", 0, 40);
    assert_severity("mpi_nxn_completion", "", 1, 3);
}

TEST(all_to_all_that_does_not_synchronise_counts_only_who_moves_data)
{
    analyse("rank 0; 10-45 MPI_Alltoallv alltoallv\n"
            "rank 1; 40-49 MPI_Alltoallv alltoallv\n"
            "rank 2; 0-2 MPI_Alltoallv alltoallv sent=0 received=0\n"
            "rank 3; 90-92 MPI_Alltoallv alltoallv sent=0");
    assert_severity("mpi_wait_nxn", "", 0, 30);
    assert_total("mpi_wait_nxn", 30);
    assert_total("mpi_nxn_completion", 4);
}

TEST(late_broadcast_with_the_root_as_a_rank_of_its_communicator)
{
    analyse("comm 1 3 2 1 0\n"
            "rank 0; 10-55 MPI_Bcast bcast comm=1 root=1\n"
            "rank 1; 70-71 MPI_Bcast bcast comm=1 root=1\n"
            "rank 2; 50-52 MPI_Bcast bcast comm=1 root=1\n"
            "rank 3; 20-53 MPI_Bcast bcast comm=1 root=1 received=0");
    assert_severity("mpi_latebroadcast", "", 0, 40);
    assert_total("mpi_latebroadcast", 40);
}

TEST(early_reduce)
{
    analyse("rank 0; 10-95 MPI_Reduce reduce root=0\n"
            "rank 1; 5-60 MPI_Reduce reduce root=0\n"
            "rank 2; 50-52 MPI_Reduce reduce root=0\n"
            "rank 3; 90-91 MPI_Reduce reduce root=0 sent=0");
    assert_severity("mpi_earlyreduce", "", 0, 40);
    assert_total("mpi_earlyreduce", 40);
}

TEST(early_scan_waits_for_lower_ranks_only)
{
    analyse("rank 0; 10-99 MPI_Scan scan\n"
            "rank 1; 50-99 MPI_Scan scan\n"
            "rank 2; 20-99 MPI_Scan scan\n"
            "rank 3; 90-99 MPI_Scan scan");
    assert_severity("mpi_earlyscan", "", 2, 30);
    assert_total("mpi_earlyscan", 30);
}

TEST(a_contributor_that_is_still_there_when_the_root_comes_has_waited_for_it)
{
    analyse("rank 0; 0-50 write; 50-70 MPI_Gatherv gather root=0\n"
            "rank 1; 10-60 MPI_Gatherv gather root=0\n"
            "rank 2; 10-45 MPI_Gatherv gather root=0\n"
            "rank 3; 10-50 MPI_Gatherv gather root=0");
    assert_severity("mpi_lateroot", "", 1, 40);
    assert_total("waits", 1);
    assert_severity("delay_lateroot", "write", 0, 40);
    assert_severity("critical_path", "write", 0, 50);
}

TEST(a_root_waits_for_the_last_receiver_that_comes_before_it_leaves)
{
    analyse("rank 0; 10-60 MPI_Bcast bcast root=0\n"
            "rank 1; 30-35 MPI_Bcast bcast root=0\n"
            "rank 2; 0-50 read; 50-61 MPI_Bcast bcast root=0\n"
            "rank 3; 90-91 MPI_Bcast bcast root=0");
    assert_severity("mpi_earlyroot", "", 0, 40);
    assert_total("waits", 1);
    assert_severity("delay_earlyroot", "read", 2, 40);
}

TEST(a_member_waits_for_the_root_and_then_for_one_that_passes_the_data_on)
{
    analyse("rank 0; 0-20 read; 20-21 MPI_Bcast bcast root=0\n"
            "rank 1; 0-70 solve; 70-72 MPI_Bcast bcast root=0\n"
            "rank 2; 5-73 MPI_Bcast bcast root=0\n"
            "rank 3; 5-22 MPI_Bcast bcast root=0");
    assert_severity("mpi_latebroadcast", "", 2, 15);
    assert_severity("mpi_latemember", "", 2, 50);
    assert_total("mpi_latemember", 50);
    assert_total("mpi_earlyroot", 0);
    assert_severity("delay_latemember", "solve", 1, 50);

    analyse("rank 0; 20-75 MPI_Reduce reduce root=0\n"
            "rank 1; 70-72 MPI_Reduce reduce root=0\n"
            "rank 2; 5-73 MPI_Reduce reduce root=0");
    assert_severity("mpi_lateroot", "", 2, 15);
    assert_total("mpi_latemember", 50);
    assert_total("mpi_earlyreduce", 50);
}

TEST(a_higher_rank_can_hold_up_a_scan)
{
    analyse("rank 0; 10-55 MPI_Scan scan\nrank 1; 50-56 MPI_Scan scan\nrank 2; 90-91 MPI_Scan scan");
    assert_severity("mpi_latemember", "", 0, 40);
    assert_total("waits", 1);
}

TEST(waiting_for_a_member_that_only_receives_is_no_completion)
{
    analyse("rank 0; 10-85 MPI_Alltoallv alltoallv\n"
            "rank 1; 20-25 MPI_Alltoallv alltoallv\n"
            "rank 2; 80-86 MPI_Alltoallv alltoallv sent=0");
    assert_total("mpi_wait_nxn", 10);
    assert_total("mpi_latemember", 60);
    assert_total("mpi_nxn_completion", 5);
}

TEST(a_member_without_data_that_comes_during_a_long_transfer_holds_nobody_up)
{
    analyse("rank 0; 0-100 MPI_Scatterv bcast root=0; 200-300 MPI_Gatherv gather root=0\n"
            "rank 1; 0-100 MPI_Scatterv bcast root=0; 200-300 MPI_Gatherv gather root=0\n"
            "rank 2; 90-91 MPI_Scatterv bcast root=0 received=0; 290-291 MPI_Gatherv gather root=0 sent=0");
    assert_total("waits", 0);
}

TEST(a_member_that_takes_no_longer_than_the_last_was_not_held_up_by_it)
{
    analyse("rank 0; 0-200 MPI_Bcast bcast root=0\n"
            "rank 1; 0-100 MPI_Bcast bcast root=0\n"
            "rank 2; 90-200 MPI_Bcast bcast root=0");
    assert_total("mpi_latemember", 0);
    assert_total("mpi_earlyroot", 90);
    analyse("rank 0; 100-110 MPI_Reduce reduce root=0\n"
            "rank 1; 0-115 MPI_Reduce reduce root=0\n"
            "rank 2; 105-115 MPI_Reduce reduce root=0");
    assert_total("mpi_latemember", 0);
    assert_total("mpi_lateroot", 100);
}

TEST(only_a_neighbour_can_hold_up_a_neighbourhood)
{
    analyse("rank 0; 10-99 MPI_Neighbor_alltoallv alltoallv sources=\n"
            "rank 1; 40-99 MPI_Neighbor_alltoallv alltoallv sources=0\n"
            "rank 2; 90-99 MPI_Neighbor_alltoallv alltoallv sources=");
    assert_severity("mpi_latemember", "", 0, 30);
    assert_total("waits", 1);
}

TEST(a_late_root_holds_up_the_wait_for_a_non_blocking_operation_but_no_test)
{
    analyse("rank 0; 70-71 MPI_Igather start; 90-91 MPI_Wait gather root=0 req=1\n"
            "rank 1; 0-1 MPI_Igather start; 20-72 MPI_Wait gather root=0 req=1\n"
            "rank 2; 0-1 MPI_Igather start; 20-72 MPI_Test gather root=0 req=1");
    assert_severity("mpi_lateroot", "MPI_Wait", 1, 50);
    assert_total("waits", 1);
}

TEST(init_and_finalize)
{
    analyse("rank 0; 0-20 MPI_Init; 30-100 MPI_Finalize\n"
            "rank 1; 5-27 MPI_Init_thread; 90-100 MPI_Finalize");
    assert_severity("mpi_init_completion", "", 1, 7);
    assert_severity("mpi_finalize_wait", "", 0, 60);
}

TEST(operations_match_by_their_number_on_each_communicator)
{
    analyse("comm 1 0 1; comm 2\n"
            "rank 0; 0-11 MPI_Barrier barrier comm=1; 12-13 MPI_Barrier barrier comm=2; 20-51 MPI_Barrier barrier\n"
            "rank 1; 10-11 MPI_Barrier barrier comm=1; 30-51 MPI_Barrier barrier\n"
            "rank 2; 50-51 MPI_Barrier barrier");
    assert_severity("mpi_barrier_wait", "", 0, 10 + 30);
    assert_severity("mpi_barrier_wait", "", 1, 20);
    assert_false(warned(""));
}

TEST(hosts_take_turns_over_many_operations)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int rank = 0; rank < 3; rank++) {
        g_string_append_printf(script, "rank %d\n", rank);
        for (int t = 0; t < 10000; t += 10)
            g_string_append_printf(script, "%d-%d MPI_Barrier barrier\n", t + rank, t + 5);
    }
    analyse(script->str);
    assert_severity("mpi_barrier_wait", "", 0, 2000);
    assert_total("mpi_barrier_wait_count", 2000);
}

TEST(incomplete_and_inconsistent_operations_are_reported_and_cost_nothing)
{
    analyse("rank 0; 0-11 MPI_Barrier barrier; 12-31 MPI_Bcast bcast root=1; 40-90 MPI_Barrier barrier\n"
            "rank 1; 10-11 MPI_Allreduce allreduce; 30-31 MPI_Bcast bcast root=0");
    assert_total("waits", 0);
    assert_true(warned("1 collective operation that not all members finished"));
    assert_true(warned("2 collective operations whose members disagree"));
}

TEST(a_non_blocking_operation_waits_in_its_wait_for_the_others_starts)
{
    analyse("rank 0; 0-1 MPI_Iallreduce start req=1; 2-3 MPI_Ibarrier start req=2\n"
            "  20-72 MPI_Wait barrier req=2; 73-74 MPI_Wait allreduce req=1\n"
            "rank 1; 10-11 MPI_Iallreduce start req=1; 70-71 MPI_Ibarrier start req=2\n"
            "  90-91 MPI_Wait allreduce req=1; 92-93 MPI_Wait barrier req=2");
    assert_severity("mpi_barrier_wait", "MPI_Wait", 0, 50);
    assert_total("waits", 1);
    analyse("rank 0; 0-1 MPI_Ibcast start; 20-72 MPI_Test bcast root=1 req=1\n"
            "rank 1; 70-71 MPI_Ibcast start; 72-73 MPI_Wait bcast root=1 req=1");
    assert_total("waits", 0);
}

TEST(a_neighbourhood_waits_for_its_sources_only)
{
    analyse("rank 0; 10-99 MPI_Neighbor_alltoallv alltoallv sources=1\n"
            "rank 1; 40-99 MPI_Neighbor_alltoallv alltoallv sources=0+2\n"
            "rank 2; 90-99 MPI_Neighbor_alltoallv alltoallv sources=1\n"
            "rank 3; 0-99 MPI_Neighbor_alltoallv alltoallv sources=");
    assert_severity("mpi_wait_nxn", "", 0, 30);
    assert_severity("mpi_wait_nxn", "", 1, 50);
    assert_total("mpi_wait_nxn", 80);
    assert_total("bytes_cout", 32);
}

TEST(an_inter_communicator_waits_for_the_remote_group)
{
    analyse("comm 1 0 1 / 2\n"
            "rank 0; 10-91 MPI_Barrier barrier comm=1; 150-151 MPI_Bcast bcast comm=1 root=-2 received=0\n"
            "rank 1; 90-91 MPI_Barrier barrier comm=1; 100-151 MPI_Bcast bcast comm=1 root=-3 received=0\n"
            "rank 2; 40-91 MPI_Barrier barrier comm=1; 110-152 MPI_Bcast bcast comm=1 root=0");
    assert_severity("mpi_barrier_wait", "", 0, 30);
    assert_severity("mpi_barrier_wait", "", 2, 50);
    assert_severity("mpi_latebroadcast", "", 2, 40);
    assert_total("waits", 3);
}

TEST(communicators_and_files_wait_as_a_barrier_does)
{
    analyse("rank 0; 0-11 MPI_Comm_split create; 20-41 MPI_File_open open; 50-81 MPI_File_write_all write all=1\n"
            "  82-83 MPI_File_iwrite_all issue all=1 req=2; 90-131 MPI_Wait transferred req=2; 132-133 MPI_File_close "
            "close\n"
            "rank 1; 10-11 MPI_Comm_split create; 40-41 MPI_File_open open; 80-81 MPI_File_write_all write all=1\n"
            "  130-131 MPI_File_iwrite_all issue all=1 req=2; 131-132 MPI_Wait transferred req=2; 132-133 "
            "MPI_File_close close");
    assert_total("mpi_comm_create_wait", 10);
    assert_total("mpi_file_manage_wait", 20);
    assert_severity("mpi_io_collective_wait", "MPI_File_write_all", 0, 30);
    assert_severity("mpi_io_collective_wait", "MPI_Wait", 0, 40);
    assert_false(warned(""));
}

TEST(individual_file_operations_and_freeing_a_communicator_do_not_wait)
{
    analyse("rank 0; 0-1 MPI_Comm_dup create; 2-3 MPI_File_open open; 5-81 MPI_File_write write; 82-99 MPI_Comm_free "
            "destroy\n"
            "rank 1; 0-1 MPI_Comm_dup create; 2-3 MPI_File_open open; 80-81 MPI_File_write write; 98-99 MPI_Comm_free "
            "destroy");
    assert_total("waits", 0);
}
