/* After a gap, MPI's operations are matched rightly or not at all. */
#include "harness.h"

static GString *found;

static void on_message(G_GNUC_UNUSED patan_context *context, const patan_message *message)
{
    g_string_append_printf(found, "%d>%d ", (int)message->send->enter, (int)message->receive->enter);
}

static void on_probe(G_GNUC_UNUSED patan_context *context, const patan_call *probe, const patan_message *message)
{
    g_string_append_printf(found, "%d?%d ", (int)message->send->enter, (int)probe->enter);
}

static void on_collective(G_GNUC_UNUSED patan_context *context, const patan_collective *part)
{
    if (part->awaited && part->awaited->location != part->call->location)
        g_string_append_printf(found, "%d>%d ", (int)part->awaited->enter, (int)part->call->enter);
}

static void on_rma(G_GNUC_UNUSED patan_context *context, const patan_rma *rma)
{
    const patan_call *cause = rma->awaited ?: rma->progress;
    if (cause)
        g_string_append_printf(found, "%d>%d ", (int)cause->enter, (int)rma->call->enter);
}

/* Each pair of calls, as the times of the cause and the effect. */
static void assert_pairs(const char *expected, const char *script)
{
    static const patan_metric metrics[] = {
        {.id = "none", .parent = "mpi_point2point", .name = "None", .meaning = "Nothing.", .advice = "None."}};
    static const patan_module module = {sizeof module,         PATAN_ABI,     sizeof *metrics,
                                        G_N_ELEMENTS(metrics), metrics,       .message = on_message,
                                        .probe = on_probe,     .rma = on_rma, .collective = on_collective};
    g_autoptr(GString) pairs = found = g_string_new("");
    analyse_once(&module, script);
    assert_string_equal(g_strchomp(pairs->str), expected);
    analyse(script);
}

#define GAP(actions) "100-200 gap " actions " { 100 main }; "
#define SEND(time, tag) #time "-" #time " main>MPI_Send send to=1 tag=" #tag "; "
#define RECV(time, tag) #time "-" #time " main>MPI_Recv recv from=0 tag=" #tag "; "

TEST(a_message_that_was_sent_in_a_gap_takes_the_first_receive_after_it)
{
    assert_pairs("10>20 210>230",
                 "rank 0;" SEND(10, 1) GAP("sends peer=1 tags=1+1+1")
                     SEND(210, 1) "\n"
                                  "rank 1;" RECV(20, 1) GAP("receives peer=0 tags=1+1") RECV(220, 1) RECV(230, 1));
    assert_false(warned(""));
}

TEST(a_message_that_was_received_in_a_gap_is_not_received_again)
{
    assert_pairs("210>220",
                 "rank 0;" SEND(10, 1) GAP("") SEND(210, 1) "\n"
                                                            "rank 1;" GAP("receives peer=0 tags=1") RECV(220, 1));
    assert_false(warned(""));
}

TEST(a_send_after_a_gap_is_not_taken_for_one_in_it)
{
    assert_pairs("10>20 210>230", "rank 0;" SEND(10, 1) GAP("sends peer=1 tags=1")
                                      SEND(210, 1) "\n"
                                                   "rank 1;" RECV(20, 1) RECV(150, 1) RECV(230, 1));
    assert_false(warned(""));
}

/* The tags 1 and 62 have one class. Both sides have counted one message, but not the same one. */
TEST(tags_of_one_class_are_matched_only_where_their_sums_agree)
{
    assert_pairs("240>250",
                 "rank 0;" SEND(10, 62) GAP("sends peer=1 tags=1") SEND(210, 1)
                     SEND(240, 62) "\n"
                                   "rank 1;" GAP("receives peer=0 tags=62")
                                       RECV(215, 1) "216-216 main>MPI_Wtime;"
                                                    "217-219 gap receives peer=0 tags=1 { 2 main };" RECV(250, 62));
    assert_pairs("211>220 210>230",
                 "rank 0;" GAP("sends peer=1 tags=1+62") SEND(210, 1)
                     SEND(211, 62) "\n"
                                   "rank 1;" GAP("receives peer=0 tags=62+1") RECV(220, 62) RECV(230, 1));
    assert_pairs("", "rank 0;" GAP("sends peer=1 tags=1") SEND(210, 1)
                         SEND(211, 62) "\n"
                                       "rank 1;" RECV(212, 62)
                                           RECV(220, 1) "221-229 gap receives peer=0 tags=1 { 8 main };");
    assert_false(warned(""));
}

TEST(a_request_that_spans_a_gap_keeps_its_place)
{
    assert_pairs("30>40", "rank 0;" SEND(20, 1) SEND(30, 1) "\n"
                                                            "rank 1; 10-10 main>MPI_Irecv post req=1;" RECV(40, 1)
                                                                GAP("irecv from=0 tag=1 req=1"));
    assert_int_equal(severity("comms_recv", "", 1), 1);
    assert_pairs("220>230",
                 "rank 0;" SEND(210, 1) SEND(220, 1) "\n"
                                                     "rank 1;" GAP("post req=1")
                                                         RECV(230, 1) "240-240 main>MPI_Wait irecv from=0 tag=1 req=1");
    assert_int_equal(severity("comms_recv", "MPI_Wait", 1), 1);
    assert_false(warned(""));
}

TEST(a_matched_probe_whose_message_is_received_in_a_gap_sees_no_other)
{
    assert_pairs("210>220",
                 "rank 0;" SEND(10, 1) SEND(210, 1) "\n"
                                                    "rank 1; 20-20 main>MPI_Mprobe post req=1, found from=0 tag=1;" GAP(
                                                        "irecv from=0 tag=1 req=1") RECV(220, 1));
}

TEST(a_thread_that_shares_a_channel_during_another_ones_gap_is_not_matched)
{
    assert_pairs("250>260 160>170",
                 "rank 0;" GAP("sends peer=1 tags=1") "\nrank 0 thread=1;" SEND(150, 1) SEND(160, 2)
                     SEND(250, 1) "\n"
                                  "rank 1;" RECV(210, 1) RECV(220, 1) RECV(260, 1) "\nrank 1 thread=1;" RECV(170, 2));
    assert_false(warned(""));
}

TEST(a_message_that_is_really_lost_is_still_reported)
{
    assert_pairs("", "rank 0;" GAP("sends peer=1 tags=5+5+5") "\nrank 1;" GAP("receives peer=0 tags=5"));
    assert_true(warned("2 messages sent but never received, such as from rank 0 to rank 1 with tag 5"));
}

TEST(nothing_is_matched_after_messages_that_were_not_counted)
{
    assert_pairs("10>20",
                 "rank 0;" SEND(10, 1) SEND(150, 1) SEND(210, 1) "\n"
                                                                 "rank 1;" RECV(20, 1) GAP("receives") RECV(220, 1));
    assert_false(warned("never"));
}

TEST(collective_operations_are_numbered_through_gaps)
{
    assert_pairs(
        "310>300",
        "rank 0;" GAP("collectives count=3") "300-320 main>MPI_Allreduce allreduce\n"
                                             "rank 1;" GAP(
                                                 "collectives count=2") "210-210 main>MPI_Bcast bcast root=0;"
                                                                        "310-320 main>MPI_Allreduce allreduce");
    assert_false(warned(""));
    assert_pairs("", "rank 0;" GAP("collectives count=3") "300-320 main>MPI_Allreduce allreduce\n"
                                                          "rank 1;" GAP("collectives count=3"));
    assert_true(warned("1 collective operation that not all members finished"));
}

TEST(a_transfer_after_a_fence_is_not_in_an_epoch_that_ended_in_a_gap)
{
    assert_pairs("20>10 300>300", "rank 0; 10-30 main>MPI_Win_start group 1; 100-200 gap { 100 main }\n"
                                  "  300-310 main>MPI_Win_fence fence; 320-330 main>MPI_Put put to=1\n"
                                  "rank 1; 20-21 main>MPI_Win_post group 0; 100-200 gap { 100 main }\n"
                                  "  300-310 main>MPI_Win_fence fence");
}

TEST(a_target_in_a_gap_is_not_taken_to_be_outside_mpi)
{
    const char *script = "rank 0; 0-1 main>MPI_Win_lock lock to=1; 120-190 main>MPI_Win_unlock unlock to=1\n"
                         "rank 1; 0-1 main>MPI_Wtime; %s";
    g_autofree char *kept = g_strdup_printf(script, "180-200 main>MPI_Iprobe");
    g_autofree char *folded = g_strdup_printf(script, "100-200 gap { 80 main; 20 main>MPI_Iprobe visits=9 }");
    assert_pairs("180>120", kept);
    assert_pairs("", folded);
}
