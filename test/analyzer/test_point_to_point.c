#include "harness.h"

TEST(late_sender)
{
    analyse("rank 0; 50-52 MPI_Send send to=1\n"
            "rank 1; 10-55 MPI_Recv recv from=0");
    assert_severity("mpi_latesender", "MPI_Recv", 1, 40);
    assert_total("mpi_latesender_count", 1);
    assert_total("waits", 1);
    assert_total("mpi_latereceiver", 0);
    assert_total("mpi_latesender_wo", 0);
}

TEST(an_eager_send_before_the_receive_is_no_wait)
{
    analyse("rank 0; 5-7 MPI_Send send to=1\n"
            "rank 1; 10-55 MPI_Recv recv from=0");
    assert_total("waits", 0);
}

TEST(a_call_with_several_receives_is_charged_once)
{
    analyse("rank 0; 0-1 MPI_Irecv post req=1; 1-2 MPI_Irecv post req=2\n"
            "  10-90 MPI_Waitall irecv from=1 req=1, irecv from=2 req=2\n"
            "rank 1; 80-81 MPI_Send send to=0\n"
            "rank 2; 40-41 MPI_Send send to=0");
    assert_total("mpi_latesender", 70);
    assert_total("mpi_latesender_count", 1);
    assert_total("mpi_latesender_wo", 0);
}

TEST(a_test_never_waits)
{
    analyse("rank 0; 0-1 MPI_Irecv post; 10-90 MPI_Test irecv from=1\n"
            "rank 1; 80-81 MPI_Send send to=0");
    assert_total("waits", 0);
}

TEST(receives_pair_in_posting_order)
{
    analyse("rank 0; 20-21 MPI_Send send to=1; 70-71 MPI_Send send to=1\n"
            "rank 1; 0-1 MPI_Irecv post req=1; 1-2 MPI_Irecv post req=2\n"
            "  10-72 second { 10-72 MPI_Wait irecv from=0 req=2 }; 73-74 MPI_Wait irecv from=0 req=1");
    assert_severity("mpi_latesender", "second>MPI_Wait", 1, 60);
}

TEST(tags_and_communicators_keep_messages_apart)
{
    analyse("comm 1 1 0\n"
            "rank 0; 10-11 MPI_Send send to=1 tag=1; 20-21 MPI_Send send to=0 comm=1; 30-31 MPI_Send send to=1\n"
            "rank 1; 5-32 MPI_Recv recv from=0; 32-33 MPI_Recv recv from=1 comm=1; 33-34 MPI_Recv recv from=0 tag=1");
    assert_total("mpi_latesender", 25);
    assert_false(warned(""));
}

TEST(messages_cross_self_and_inter_communicators)
{
    const struct analysis *result = analyse("comm 1; comm 2 0 1 / 2\n"
                                            "rank 0; 0-1 MPI_Bsend send to=0 comm=1; 2-3 MPI_Recv recv from=0 comm=1\n"
                                            "rank 1; 30-31 MPI_Send send to=0 comm=2\n"
                                            "rank 2; 10-32 MPI_Recv recv from=1 comm=2");
    assert_int_equal(result->messages.matched, 2);
    assert_severity("mpi_latesender", "", 2, 20);
}

TEST(cancelled_requests_are_left_out)
{
    analyse("rank 0; 0-1 MPI_Isend isend to=1; 2-3 MPI_Wait cancelled; 40-41 MPI_Send send to=1\n"
            "rank 1; 0-1 MPI_Irecv post; 2-3 MPI_Wait cancelled; 10-42 MPI_Recv recv from=0");
    assert_total("mpi_latesender", 30);
    assert_total("bytes_sent", 8);
    assert_false(warned(""));
}

TEST(any_thread_may_post_and_another_complete)
{
    analyse("rank 0; 50-51 MPI_Send send to=1\n"
            "rank 0 thread=1; 20-21 MPI_Send send to=1\n"
            "rank 1; 5-60 MPI_Recv recv from=0\n"
            "rank 1 thread=1; 0-1 MPI_Irecv post req=9\n"
            "rank 1 thread=2; 8-22 MPI_Wait irecv from=0 req=9");
    assert_severity("mpi_latesender", "MPI_Wait", 4, 12);
    assert_severity("mpi_latesender", "MPI_Recv", 2, 45);
    assert_false(warned(""));
}

TEST(a_blocking_probe_waits_in_place_of_the_receive)
{
    analyse(
        "rank 0; 5-6 MPI_Send send to=1; 50-51 MPI_Send send to=1; 90-91 MPI_Send send to=1\n"
        "rank 1; 0-1 MPI_Irecv post; 10-52 MPI_Probe found from=0; 53-54 MPI_Recv recv from=0\n"
        "  55-56 MPI_Wait irecv from=0; 60-92 MPI_Mprobe post req=2, found from=0; 93-94 MPI_Mrecv irecv from=0 req=2");
    assert_severity("mpi_latesender", "MPI_Probe", 1, 40);
    assert_severity("mpi_latesender", "MPI_Mprobe", 1, 30);
    assert_total("mpi_latesender", 70);
}

TEST(a_probe_that_does_not_block_never_waits)
{
    analyse("rank 0; 50-51 MPI_Send send to=1\n"
            "rank 1; 10-52 MPI_Iprobe found from=0; 53-54 MPI_Recv recv from=0");
    assert_total("waits", 0);
}

TEST(late_receiver)
{
    analyse("rank 0; 10-60 MPI_Ssend send to=1; 61-62 MPI_Isend isend to=1; 70-100 MPI_Wait done\n"
            "rank 1; 50-60 MPI_Recv recv from=0; 95-96 MPI_Irecv post; 98-101 MPI_Wait irecv from=0");
    assert_severity("mpi_latereceiver", "MPI_Ssend", 0, 40);
    assert_severity("mpi_latereceiver", "MPI_Wait", 0, 25);
}

TEST(a_buffered_send_has_no_late_receiver)
{
    analyse("rank 0; 10-60 MPI_Bsend send to=1\n"
            "rank 1; 50-60 MPI_Recv recv from=0");
    assert_total("mpi_latereceiver", 0);
}

TEST(late_receiver_is_what_exceeds_the_late_sender)
{
    analyse("rank 0; 10-100 MPI_Sendrecv send to=2, recv from=1\n"
            "rank 1; 40-41 MPI_Send send to=0\n"
            "rank 2; 90-100 MPI_Recv recv from=0");
    assert_total("mpi_latesender", 30);
    assert_total("mpi_latereceiver", 50);
}

TEST(wrong_order_from_the_same_source)
{
    analyse("rank 0; 5-6 MPI_Send send to=1 tag=1; 50-51 MPI_Send send to=1 tag=2\n"
            "rank 1; 10-52 MPI_Recv recv from=0 tag=2; 53-54 MPI_Recv recv from=0 tag=1");
    assert_total("mpi_latesender_wo", 40);
    assert_total("mpi_lswo_same", 40);
    assert_total("mpi_lswo_different", 0);
    assert_total("mpi_lswo_same_count", 1);
    assert_total("mpi_latesender_wo_count", 1);
    assert_total("waits", 1);
}

TEST(the_first_older_message_decides_the_source)
{
    analyse("rank 0; 10-52 MPI_Recv recv from=1 tag=2; 53-54 MPI_Recv recv from=2; 55-56 MPI_Recv recv from=1 tag=1\n"
            "rank 1; 5-6 MPI_Send send to=0 tag=1; 50-51 MPI_Send send to=0 tag=2\n"
            "rank 2; 20-21 MPI_Send send to=0");
    assert_total("mpi_latesender_wo", 40);
    assert_total("mpi_lswo_different", 40);
    assert_total("mpi_lswo_different_count", 1);
    assert_total("mpi_lswo_same", 0);
}

TEST(the_send_event_decides_which_message_is_older)
{
    analyse("rank 0; 10-62 MPI_Recv recv from=1; 63-64 MPI_Recv recv from=2\n"
            "rank 1; 50-61 MPI_Send send to=0 at=51\n"
            "rank 2; 40-61 MPI_Send send to=0 at=60");
    assert_total("mpi_latesender", 40);
    assert_total("mpi_latesender_wo", 0);
}

TEST(only_the_last_hundred_instances_can_be_in_wrong_order)
{
    g_autoptr(GString) sender = g_string_new("rank 0; 0-1 MPI_Send send to=1 tag=1\n");
    g_autoptr(GString) receiver = g_string_new("rank 1\n");
    for (int t = 10; t <= 2500; t += 10) {
        g_string_append_printf(sender, "%d-%d MPI_Send send to=1\n", t + 3, t + 4);
        g_string_append_printf(receiver, "%d-%d MPI_Recv recv from=0\n", t, t + 5);
    }
    g_string_append_printf(sender, "%s 3000-3001 MPI_Recv recv from=0 tag=1", receiver->str);
    analyse(sender->str);
    assert_total("mpi_latesender", 250 * 3);
    assert_total("mpi_latesender_wo", 100 * 3);
}

TEST(a_wait_leaves_out_what_its_call_spent_in_others)
{
    analyse("rank 0; 80-81 MPI_Send send to=1\n"
            "rank 1; 10-90 MPI_Recv recv from=0 { 20-30 handler; 40-45 handler; 50 flush until=57 }");
    assert_total("mpi_latesender", 70 - 10 - 5 - 7);
    assert_total("mpi_latesender_count", 1);
}

TEST(unmatched_messages_are_reported_and_cost_nothing)
{
    const struct analysis *result = analyse("rank 0; 50-51 MPI_Send send to=1 tag=4; 52-53 MPI_Send send to=7\n"
                                            "rank 1; 10-60 MPI_Recv recv from=0 tag=5");
    assert_total("waits", 0);
    assert_int_equal(result->messages.unmatched_sends, 1);
    assert_int_equal(result->messages.unmatched_receives, 1);
    assert_true(warned("1 message sent but never received, such as from rank 0 to rank 1 with tag 4"));
    assert_true(warned("1 message received but never sent, such as from rank 0 to rank 1 with tag 5"));
    assert_true(warned("1 operation with an undefined communicator or rank"));
}

TEST(polls_that_find_nothing)
{
    analyse("rank 0; 0-1 MPI_Irecv post; 10-30 MPI_Test polls count=500; 31-33 MPI_Test tested; 40-47 MPI_Test irecv "
            "from=1\n"
            "rank 1; 35-36 MPI_Send send to=0");
    assert_total("mpi_polling", 22);
    assert_total("mpi_failed_polls", 501);
}

static void analyse_stream(int messages, int gap, int bytes)
{
    g_autoptr(GString) script = g_string_new(NULL);
    for (int rank = 0; rank < 2; rank++) {
        g_string_append_printf(script, "rank %d\n", rank);
        for (int i = 0; i < messages; i++)
            g_string_append_printf(script, "%d-%d %s bytes=%d\n", i * gap, i * gap + 3,
                                   rank ? "MPI_Recv recv from=0" : "MPI_Send send to=1", bytes);
    }
    analyse(script->str);
}

TEST(a_burst_of_small_messages)
{
    analyse_stream(1500, 10, 8);
    assert_severity("mpi_small_messages", "MPI_Send", 0, 1500);
    assert_total("mpi_small_message_time", 4500);
    assert_total("mpi_polling", 0);
    assert_total("mpi_failed_polls", 0);
}

TEST(few_rare_or_large_messages_are_no_burst)
{
    const int streams[][3] = {{15, 10, 8}, {50, 200000, 8}, {50, 10, 513}};
    for (size_t i = 0; i < G_N_ELEMENTS(streams); i++) {
        analyse_stream(streams[i][0], streams[i][1], streams[i][2]);
        assert_total("mpi_small_messages", 0);
        assert_total("mpi_small_message_time", 0);
    }
}
