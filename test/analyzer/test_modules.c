/* What the engine does for a user's module, and what it refuses. */
#include "harness.h"

static const char late_message[] = "rank 0; 0-100 main { 50-60 MPI_Send send to=1 tag=3 bytes=20 }\n"
                                   "rank 1; 0-100 main { 10-70 MPI_Recv recv from=0 tag=3 bytes=20 }";

static void detection_forever(patan_context *context, const patan_message *message)
{
    patan_wait(context, 0, message->receive, INT64_MIN, INT64_MAX, message->send);
}

TEST(a_sibling_gets_what_the_built_in_patterns_leave)
{
    analyse_with(MODULE(ONE_METRIC("mine", .parent = "mpi_point2point"), .message = detection_forever), 1,
                 late_message);
    assert_total("mpi_latesender", 40);
    assert_total("mine", 20);
    assert_total("mine_count", 1);
}

TEST(a_child_stays_within_its_parent)
{
    analyse_with(MODULE(ONE_METRIC("mine", .parent = "mpi_latesender"), .message = detection_forever), 1, late_message);
    assert_total("mpi_latesender", 40);
    assert_total("mine", 40);
    analyse_with(MODULE(ONE_METRIC("mine", .parent = "mpi_collective"), .message = detection_forever), 1, late_message);
    assert_total("mine", 0);
}

TEST(a_root_metric_gets_the_whole_call)
{
    analyse_with(MODULE(ONE_METRIC(.id = "mine"), .message = detection_forever), 1, late_message);
    assert_total("mine", 60);
}

static void count_twice_at_sender(patan_context *context, const patan_message *message)
{
    patan_add(context, 1, message->send, 2 * (int64_t)message->bytes);
}

TEST(amounts_reach_the_partner_and_the_own_ancestors)
{
    const patan_metric metrics[] = {{"all", .unit = PATAN_BYTES}, {"some", "all", .unit = PATAN_BYTES}};
    analyse_with(MODULE(metrics, .message = count_twice_at_sender), 1, late_message);
    assert_severity("some", "MPI_Send", 0, 40);
    assert_severity("all", "MPI_Send", 0, 40);
}

TEST(amounts_neither_change_nor_exceed_a_foreign_parent)
{
    const patan_metric metrics[] = {{"all", "bytes_sent", .unit = PATAN_BYTES}, {"some", "all", .unit = PATAN_BYTES}};
    analyse_with(MODULE(metrics, .message = count_twice_at_sender), 1, late_message);
    assert_total("bytes_sent", 20);
    assert_total("some", 20);
    assert_true(warned("'all' exceeded its parent 'bytes_sent'"));
}

static void charge_receive(patan_context *context, const patan_message *message)
{
    patan_charge(context, 0, message->receive, INT64_MIN, INT64_MAX);
}

/* The harness checks on every trace that copies of the built-in patterns give the same cube. This is the converse. */
TEST(a_trait_changes_the_findings_of_any_module)
{
    static const char script[] = "rank 0; 0-1 MPI_Send send to=1\nrank 1; 0-100 MPI_Recv recv from=0";
    patan_metric metrics[] = {{"mine", .unit = PATAN_SECONDS, .advice = "Change it."}};
    analyse_with(MODULE(metrics, .message = charge_receive), 1, script);
    assert_contains(summary(), "without waiting for a partner");
    metrics[0].traits = PATAN_NOT_TRANSFER;
    analyse_with(MODULE(metrics, .message = charge_receive), 1, script);
    assert_lacks(summary(), "without waiting for a partner");
}

TEST(a_module_declares_ratios)
{
    const patan_ratio ratios[] = {{"absent", "Absent", "nothing", "comp"},
                                  {"pace", "Seconds per call", "comp", "visits"},
                                  {"pace", "Second choice", "visits", "comp"},
                                  {0}};
    analyse_with(MODULE(ONE_METRIC(.id = "mine"), .ratios = ratios), 1, "clock 1; rank 0; 0-3 f; 3-5 f");
    assert_contains(summary(), "While computing: Seconds per call 2.5 ");
    assert_lacks(summary(), "Second choice");
}

static char diary[2][200];

#define NOTE(...)                                                                   \
    do {                                                                            \
        char *page = diary[context->location];                                      \
        g_snprintf(page + strlen(page), sizeof *diary - strlen(page), __VA_ARGS__); \
    } while (0)

static void note_visit(patan_context *context, const patan_call *call)
{
    ++*(int *)context->state;
    NOTE("%s %d-%d, ", call->name, (int)call->enter, (int)call->leave);
}

static void note_message(patan_context *context, const patan_message *message)
{
    NOTE("tag %u from %s of rank %u, ", message->tag, message->send_done->name, message->send->rank);
}

static void note_collective(patan_context *context, const patan_collective *op)
{
    NOTE("member %u of %u awaits %u, ", op->member, op->member_count, op->awaited->rank);
}

static void note_finish(patan_context *context)
{
    NOTE("%d visits on %s", *(int *)context->state, patan_location_at(context, context->location)->node);
}

TEST(callbacks_come_in_order_with_state_for_each_location)
{
    analyse_once(MODULE(ONE_METRIC(.id = "mine"), .state_size = sizeof(int), .visit = note_visit,
                        .message = note_message, .collective = note_collective, .finish = note_finish),
                 "rank 0; 1-2 MPI_Isend isend to=1 tag=3; 3-4 MPI_Wait done; 9-10 MPI_Barrier barrier\n"
                 "rank 1 node=4; 0-20 main { 1-5 MPI_Recv recv from=0 tag=3; 6-10 MPI_Barrier barrier; 11-12 f }");
    assert_string_equal(diary[1], "main 0-20, MPI_Recv 1-5, tag 3 from MPI_Wait of rank 0, MPI_Barrier 6-10, "
                                  "member 1 of 2 awaits 0, f 11-12, 4 visits on node4");
    assert_contains(diary[0], "3 visits on node0");
}

static void share_of_all_mpi(patan_context *context, G_GNUC_UNUSED const patan_profile *profile)
{
    const int64_t *mpi = patan_values(context, "mpi");
    for (uint32_t i = 0; i < context->location_count; i++)
        patan_add_at(context, 0, i, 7 * mpi[i] / patan_total(context, "mpi") + !!patan_values(context, "absent"));
}

TEST(the_profile_callback_reads_other_metrics)
{
    analyse_with(MODULE(ONE_METRIC("mine", .unit = PATAN_COUNT), .profile = share_of_all_mpi), 2, late_message);
    assert_severity("mine", "MPI_Recv", 1, 6);
    assert_total("mine", 7);
}

#define assert_refused(text, ...) assert_contains(refusal(MODULE(__VA_ARGS__), late_message), text)

TEST(bad_declarations_are_refused)
{
    assert_refused("'mpi_latesender' is already taken by a built-in", ONE_METRIC(.id = "mpi_latesender"),
                   .state_size = 0);
    assert_refused("'a b' is not a metric id", ONE_METRIC(.id = "a b"), .state_size = 0);
    assert_refused("'' is not a metric id", ONE_METRIC(.name = "No id"), .state_size = 0);
    assert_refused("'nothing', is unknown", ONE_METRIC("mine", .parent = "nothing"), .state_size = 0);
    assert_refused("is in s but its parent 'visits' is in occ", ONE_METRIC("mine", .parent = "visits"),
                   .state_size = 0);
    assert_refused("such as 'mpi_management'", ONE_METRIC("mine", .parent = "mpi"), .state_size = 0);
    assert_refused("unknown trait", ONE_METRIC("mine", .traits = 1 << 30), .state_size = 0);
    assert_refused("ratio 'r' needs", ONE_METRIC(.id = "mine"), .ratios = (patan_ratio[]){{.id = "r"}, {0}});
    const patan_metric twins[] = {{.id = "mine"}, {.id = "mine"}};
    assert_refused("'mine' is already taken by test.so", twins, .state_size = 0);
}

TEST(a_module_for_another_abi_or_a_later_release_is_refused)
{
    patan_module module = *MODULE(ONE_METRIC(.id = "mine"), .state_size = 0);
    module.abi++;
    assert_contains(refusal(&module, late_message), "built for pattern ABI 2, and this patan has ABI 1");
    module.abi--;
    module.size += sizeof(void *);
    assert_contains(refusal(&module, late_message), "built for a newer patan");
}

static void add_to_first(patan_context *context, const patan_message *message)
{
    patan_add(context, 0, message->receive, 1);
}

static void add_to_no_call(patan_context *context, G_GNUC_UNUSED const patan_message *message)
{
    patan_add(context, 0, NULL, 1);
}

static void read_too_early(patan_context *context)
{
    patan_values(context, "comp");
}

TEST(misuse_ends_the_analysis_with_an_explanation)
{
    const patan_metric count[] = {{"mine", .unit = PATAN_COUNT}};
    assert_refused("patan_wait on a metric that is not time", count, .message = detection_forever);
    assert_refused("patan_add on a metric made of intervals", ONE_METRIC(.id = "mine"), .message = add_to_first);
    assert_refused("a metric that it does not declare", count, .message = count_twice_at_sender);
    assert_refused("a call that patan did not give it", count, .message = add_to_no_call);
    assert_refused("patan_values outside the profile callback", count, .finish = read_too_early);
}
