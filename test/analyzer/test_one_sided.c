#include "harness.h"

TEST(creating_and_freeing_a_window)
{
    analyse("rank 0; 0-31 MPI_Win_create window; 90-95 MPI_Win_free free\n"
            "rank 1; 30-31 MPI_Win_create window; 50-95 MPI_Win_free free");
    assert_severity("mpi_rma_wait_at_create", "", 0, 30);
    assert_severity("mpi_rma_wait_at_free", "", 1, 40);
    assert_total("waits", 2);
}

TEST(a_fence_is_early_until_the_last_operation_aimed_at_it)
{
    analyse("rank 0; 0-1 MPI_Win_fence fence; 10-91 MPI_Win_fence fence; 92-200 MPI_Win_fence fence\n"
            "rank 1; 0-1 MPI_Win_fence fence; 20-25 MPI_Put put to=0; 40-45 MPI_Put put to=0; 70-75 MPI_Put put to=2\n"
            "  90-91 MPI_Win_fence fence; 199-200 MPI_Win_fence fence\n"
            "rank 2; 0-1 MPI_Win_fence fence; 30-35 MPI_Get get to=0; 80-91 MPI_Win_fence fence; 199-200 MPI_Win_fence "
            "fence");
    assert_severity("mpi_rma_wait_at_fence", "", 0, 80 + 107);
    assert_severity("mpi_rma_early_fence", "", 0, 35);
    assert_severity("mpi_rma_wait_at_fence", "", 2, 10);
    assert_severity("mpi_rma_early_fence", "", 2, 0);
    assert_total("mpi_rma_early_fence_count", 1);
}

TEST(a_late_post_is_charged_to_the_call_in_progress)
{
    analyse("rank 0; 0-41 MPI_Win_start group 1+2; 42-43 MPI_Win_complete group 1+2\n"
            "  50-51 MPI_Win_start group 1; 52-81 MPI_Put put to=1; 82-83 MPI_Win_complete group 1\n"
            "  90-91 MPI_Win_start group 2; 92-93 MPI_Put put to=2; 95-121 MPI_Win_complete group 2\n"
            "rank 1; 20-21 MPI_Win_post group 0; 44-45 MPI_Win_wait group 0; 80-81 MPI_Win_post group 0\n"
            "rank 2; 40-41 MPI_Win_post group 0; 44-45 MPI_Win_wait group 0; 120-121 MPI_Win_post group 0");
    assert_severity("mpi_rma_sync_late_post", "MPI_Win_start", 0, 40);
    assert_severity("mpi_rma_comm_late_post", "MPI_Put", 0, 28);
    assert_severity("mpi_rma_sync_late_post", "MPI_Win_complete", 0, 25);
    assert_total("waits", 3);
}

TEST(early_wait_and_late_complete)
{
    analyse("rank 0; 0-1 MPI_Win_post group 1+2; 10-95 MPI_Win_wait group 1+2\n"
            "rank 1; 2-3 MPI_Win_start group 0; 20-30 MPI_Put put to=0; 90-91 MPI_Win_complete group 0\n"
            "rank 2; 2-3 MPI_Win_start group 0; 50-60 MPI_Put put to=0; 61-62 MPI_Win_complete group 0");
    assert_total("mpi_rma_early_wait", 80);
    assert_total("mpi_rma_late_complete", 30);
    assert_total("mpi_rma_late_complete_count", 1);
}

TEST(lock_competition_in_whichever_call_blocks)
{
    analyse("rank 0; 0-200 MPI_Barrier\n"
            "rank 1; 0-1 MPI_Win_lock lock to=0; 49-50 MPI_Win_unlock unlock to=0\n"
            "rank 2; 10-52 MPI_Win_lock lock to=0; 79-80 MPI_Win_unlock unlock to=0\n"
            "rank 3; 20-21 MPI_Win_lock_all lock shared=1; 30-83 MPI_Get get to=0; 84-85 MPI_Win_unlock_all unlock");
    assert_severity("mpi_rma_sync_lock_competition", "MPI_Win_lock", 2, 40);
    assert_severity("mpi_rma_comm_lock_competition", "MPI_Get", 3, 50);
    assert_total("waits", 2);
}

TEST(waiting_for_progress_is_the_rest_of_the_call)
{
    analyse("rank 0; 0-5 MPI_Comm_rank; 70-71 MPI_Iprobe; 130-131 MPI_Iprobe; 170-171 MPI_Iprobe\n"
            "rank 1; 0-1 MPI_Win_lock lock to=0; 39-40 MPI_Win_unlock unlock to=0\n"
            "rank 2; 10-11 MPI_Win_lock lock to=0; 20-72 MPI_Win_unlock unlock to=0\n"
            "  100-101 MPI_Win_lock_all lock shared=1; 110-132 MPI_Get get to=0; 140-172 MPI_Win_flush_all sync");
    assert_severity("mpi_rma_sync_lock_competition", "", 2, 20);
    assert_severity("mpi_rma_sync_wait_for_progress", "MPI_Win_unlock", 2, 30);
    assert_severity("mpi_rma_comm_wait_for_progress", "MPI_Get", 2, 20);
    assert_severity("mpi_rma_sync_wait_for_progress", "MPI_Win_flush_all", 2, 30);
}

TEST(epochs_that_nobody_holds_up)
{
    analyse("rank 0; 0-1 MPI_Win_create window; 2-3 MPI_Win_fence fence; 4-5 MPI_Win_post group 1\n"
            "  20-25 MPI_Win_wait group 1; 30-60 MPI_Recv; 61-62 MPI_Recv; 90-91 MPI_Win_free free\n"
            "rank 1; 0-1 MPI_Win_create window; 2-3 MPI_Win_fence fence; 6-9 MPI_Win_start group 0; 10-15 MPI_Put put "
            "to=0\n"
            "  16-19 MPI_Win_complete group 0; 35-50 MPI_Win_lock lock to=0 shared=1; 51-70 MPI_Put put to=0\n"
            "  71-80 MPI_Win_unlock unlock to=0; 90-91 MPI_Win_free free\n"
            "rank 2; 0-1 MPI_Win_create window; 2-3 MPI_Win_fence fence; 31-32 MPI_Win_lock lock to=0 shared=1\n"
            "  39-40 MPI_Win_unlock unlock to=0; 41-42 MPI_Win_lock lock to=2; 44-45 MPI_Win_unlock unlock to=2\n"
            "  90-91 MPI_Win_free free");
    assert_total("waits", 0);
    assert_false(warned(""));
}
