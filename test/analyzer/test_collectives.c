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
