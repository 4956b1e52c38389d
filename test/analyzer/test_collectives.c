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
