/* The call tree, the kinds of time, and the counts. */
#include "harness.h"

TEST(time_is_exclusive_and_the_program_is_the_root)
{
    analyse("rank 0; 0 program; 10-100 main { 20-50 solve { 30-35 MPI_Comm_rank }; 60-70 solve }; 103 exit");
    assert_severity("time", "^app", 0, 13);
    assert_severity("time", "^app>main", 0, 50);
    assert_severity("comp", "^app>main>solve", 0, 35);
    assert_severity("visits", "solve", 0, 2);
    assert_severity("mpi", "MPI_Comm_rank", 0, 5);
    assert_total("execution", 103);
    assert_false(warned(""));
}

TEST(every_call_has_its_kind_of_time)
{
    static const char *const kinds[][2] = {
        {"MPI_Init_thread", "mpi_init_exit"},
        {"MPI_Comm_split", "mpi_mgmt_comm"},
        {"MPI_File_open", "mpi_mgmt_file"},
        {"MPI_Win_allocate", "mpi_mgmt_win"},
        {"MPI_Barrier", "mpi_sync_collective"},
        {"MPI_Win_fence", "mpi_rma_sync_active"},
        {"MPI_Win_flush_all", "mpi_rma_sync_passive"},
        {"MPI_Testsome", "mpi_point2point"},
        {"MPI_Isend_c", "mpi_point2point"},
        {"MPI_Ineighbor_alltoallw", "mpi_collective"},
        {"MPI_Rget_accumulate", "mpi_rma_communication"},
        {"MPI_File_write_at", "mpi_io_individual"},
        {"MPI_File_read_at_all_end", "mpi_io_collective"},
        {"$barrier", "omp_ebarrier"},
        {"$ibarrier", "omp_ibarrier"},
        {"$critical", "omp_critical"},
        {"$critical_body", "comp"},
        {"omp_set_nest_lock", "omp_lock_api"},
        {"$ordered", "omp_ordered"},
        {"$taskwait", "omp_taskwait"},
        {"$flush", "omp_flush"},
        {"$create", "omp_management"},
        {"pthread_create", "pthread_management"},
        {"pthread_mutex_lock", "pthread_lock_api"},
        {"pthread_barrier_wait", "pthread_barrier"},
        {"pthread_cond_wait", "pthread_conditional"},
        {"mpi_send_helper", "comp"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *script = g_strdup_printf("rank 0; 3-10 %s", kinds[i][0]);
        analyse(script);
        assert_total_upwards(kinds[i][1], 7);
        assert_total("comp", strcmp(kinds[i][1], "comp") == 0 ? 7 : 0);
        assert_total("time", 7);
    }
}

TEST(a_wait_takes_the_kind_of_what_it_completes)
{
    analyse("rank 0; 0-100 main { 0-1 MPI_Ibarrier start req=1; 1-2 MPI_Iallreduce start req=2\n"
            "  2-3 MPI_File_iwrite_all issue all=1 req=3; 3-4 MPI_File_iread issue req=4\n"
            "  10-20 MPI_Wait barrier req=1; 20-40 MPI_Wait allreduce req=2\n"
            "  40-43 MPI_Wait transferred req=3; 50-54 MPI_Wait transferred req=4; 60-65 MPI_Wait }");
    assert_severity("mpi_sync_collective", "MPI_Wait", 0, 10);
    assert_severity("mpi_collective", "MPI_Wait", 0, 20);
    assert_severity("mpi_io_collective", "MPI_Wait", 0, 3);
    assert_severity("mpi_io_individual", "MPI_Wait", 0, 4);
    assert_severity("mpi_point2point", "MPI_Wait", 0, 5);
    assert_severity("visits", "MPI_Wait", 0, 5);
}

TEST(time_between_unwound_calls_goes_to_the_shared_frames)
{
    analyse("rank 0; 0 program; 10-11 main@1>MPI_Init; 20-21 main@2>a@5>MPI_Barrier; 50-51 main@2>a@6>MPI_Barrier\n"
            "151-152 main@3>a@6>MPI_Barrier; 160 exit");
    assert_severity("comp", "^app", 0, 10 + 8);
    assert_severity("comp", "^app>main", 0, 9 + 100);
    assert_severity("comp", "a@2", 0, 29);
    assert_severity("comp", "a@3", 0, 0);
    assert_severity("visits", "a@2>MPI_Barrier@6", 0, 1);
    assert_severity("visits", "a@3>MPI_Barrier@6", 0, 1);
    assert_severity("visits", "main", 0, 0);
}

TEST(a_buffer_flush_is_overhead)
{
    analyse(
        "rank 0; 0 program; 10-11 main@1>a@2>MPI_Barrier; 20 flush until=50; 60-61 main@1>b@2>MPI_Barrier; 61 exit");
    assert_total("overhead", 30);
    assert_severity("comp", "main", 0, 9 + 10);
    assert_total("time", 61);
}

TEST(a_flush_starts_after_the_event_that_caused_it)
{
    analyse("rank 0; 0-100 main { 10 flush until=40; 10-50 work }");
    assert_severity("overhead", "work>TRACE BUFFER FLUSH", 0, 30);
    assert_severity("comp", "work", 0, 10);
    assert_false(warned(""));
}

TEST(bytes_and_operations_are_counted_where_their_events_are)
{
    analyse(
        "rank 0; 0-1 MPI_Isend isend to=1 bytes=100; 2-3 MPI_Wait done; 4-5 MPI_Send send to=1 bytes=0\n"
        "  6-9 MPI_Bcast bcast root=0 sent=16 received=0; 10-11 MPI_Barrier barrier\n"
        "  12-13 MPI_Put put to=1 bytes=5; 14-15 MPI_Get get bytes=6; 16-17 MPI_Fetch_and_op atomic; 18-19 copy put\n"
        "rank 1; 0-1 MPI_Irecv post; 2-3 MPI_Wait irecv from=0 bytes=100; 4-5 MPI_Recv recv from=0 bytes=0\n"
        "  6-9 MPI_Bcast bcast root=0 sent=0 received=8; 10-11 MPI_Barrier barrier");
    assert_severity("bytes_sent", "MPI_Isend", 0, 100);
    assert_severity("bytes_rcvd", "MPI_Wait", 1, 100);
    assert_total("bytes_coll", 24);
    assert_total("bytes_put", 5 + 8);
    assert_total("bytes_get", 6 + 8);
    assert_total("bytes", 200 + 24 + 27);
    assert_total("comms_p2p", 2);
    assert_total("syncs_p2p", 2);
    assert_total("syncs_coll", 2);
    assert_severity("comms_csrc", "", 0, 1);
    assert_severity("comms_cdst", "", 1, 1);
    assert_total("comms_rma", 3);
    assert_total("bytes_p2p", 200);
    assert_total("bytes_rma", 27);
    assert_total("bytes_cout", 16);
    assert_total("bytes_cin", 8);
    assert_total("comms_coll", 2);
    assert_total("comms", 7);
    assert_total("syncs", 4);
    static const char *const once[] = {"syncs_send",     "syncs_recv",     "comms_send",       "comms_recv",
                                       "comms_rma_puts", "comms_rma_gets", "comms_rma_atomics"};
    for (size_t i = 0; i < G_N_ELEMENTS(once); i++)
        assert_total(once[i], 1);
    analyse("rank 0; 0-1 MPI_Allreduce allreduce");
    assert_total("comms_cxch", 1);
}

TEST(ticks_become_nanoseconds_without_drift)
{
    analyse("clock 3000000000; rank 0; 0-259200000000000 main");
    assert_total("time", 86400 * PATAN_SECOND);
    analyse("clock 1000; rank 0; 2-5 main");
    assert_total("time", 3 * PATAN_MILLISECOND);
}

TEST(bad_nesting_is_repaired_and_reported)
{
    analyse("rank 0; 0 enter main; 10 enter a; 20 enter b; 30 leave a; 35 leave b; 40-50 c");
    assert_severity("time", "^main>a>b", 0, 10);
    assert_severity("time", "^main>c", 0, 10);
    assert_total("time", 50);
    assert_true(warned("2 regions wrongly nested (rank 0)"));
    assert_true(warned("1 region never left"));
}

TEST(imbalance_is_the_distance_from_the_mean)
{
    analyse("rank 0; 0-60 work; 60-90 io\n rank 1; 0-30 work; 30-36 some\n rank 2; 0-30 work; 30-33 some");
    assert_severity("imbalance_above", "work", 0, 20);
    assert_severity("imbalance_below", "work", 1, 10);
    assert_severity("imbalance", "work", EVERYWHERE, 40);
    assert_severity("imbalance_below_bypass", "work", EVERYWHERE, 0);
    assert_severity("imbalance_below_bypass", "some", 0, 3);
    assert_severity("imbalance_above_single", "io", 0, 20);
    assert_severity("imbalance_below_singularity", "io", 2, 10);
    assert_total("imbalance_above_single", 20);
    assert_total("imbalance_below_singularity", 20);
}

TEST(equal_work_and_unequal_mpi_time_are_no_imbalance)
{
    analyse("rank 0; 0-30 work; 30-90 MPI_Comm_rank\n rank 1; 10-40 work");
    assert_total("imbalance", 0);
}
