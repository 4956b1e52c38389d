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

static const patan_metric *declared_as(const struct analysis *analysis, const char *id)
{
    return &analysis->catalog->metrics.items[catalog_find(analysis->catalog, id)].declared;
}

TEST(a_remedy_is_kept_unless_the_module_was_built_before_there_were_any)
{
    char word[] = "locking";
    patan_module module = *MODULE(ONE_METRIC("mine", .remedy = word), .state_size = 0);
    const struct analysis *analysis = analyse_with(&module, 1, late_message);
    word[0] = 0;
    assert_string_equal(declared_as(analysis, "mine")->remedy, "locking");
    module.metric_size = offsetof(patan_metric, remedy);
    assert_null(declared_as(analyse_with(&module, 1, late_message), "mine")->remedy);
}

TEST(delay_costs_are_named_after_all_waits_that_share_them)
{
    const patan_metric metrics[] = {{"mine", .name = "Slow start", .delay = "latesender"}};
    const struct analysis *analysis = analyse_with(MODULE(metrics, .state_size = 0), 1, late_message);
    static const char *const names[][2] = {
        {"delay_ompbarrier_aggregate", "Wait at explicit or implicit barrier: delay costs"},
        {"delay_omplock", "Critical section or OpenMP lock contention: short-term costs"},
        {"delay_omptask_longterm", "Wait at taskwait or end of task group: long-term costs"},
        {"delay_window", "Wait at window creation or release: short-term costs"},
        {"delay_latepost", "Late post: short-term costs"},
        {"delay_latereceiver", "Late receiver: short-term costs"},
        {"delay_latesender", "Late sender or Slow start: short-term costs"}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_string_equal(declared_as(analysis, names[i][0])->name, names[i][1]);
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

static void note_callpath(patan_context *context, const patan_call *call)
{
    static const char *const paradigms[] = {"user", "MPI", "OpenMP", "pthreads", "device", "recorder"};
    const patan_callpath *path = patan_callpath_at(context, call->callpath);
    assert_int_equal(path->index, call->callpath);
    assert_null(patan_callpath_at(context, PATAN_NONE));
    for (; path; path = path->parent)
        NOTE("%s %s %s:%u%s", paradigms[path->paradigm], path->name, path->file, path->line,
             path->parent ? " < " : "; ");
}

TEST(a_call_path_can_be_walked_to_its_root)
{
    memset(diary, 0, sizeof diary);
    analyse_once(MODULE(ONE_METRIC(.id = "mine"), .visit = note_callpath),
                 "rank 0; 1-2 main@3>f@9>MPI_Send\nrank 1; 1-9 $single { 2-3 pthread_self }; 10 flush until=12");
    assert_contains(diary[0], "MPI MPI_Send src/app.c:9 < user f src/app.c:3 < user main :0; ");
    assert_contains(diary[1], "OpenMP $single :0; pthreads pthread_self :0 < OpenMP $single :0; recorder ");
}

static void note_send(patan_context *context, const patan_message *message)
{
    NOTE("tag %u from %s to %s at %d, ", message->tag, message->send->name, message->receive->name,
         (int)message->post->enter);
}

static const char crossing_messages[] =
    "rank 0; 0-2 MPI_Startall isend to=1 tag=1 req=1, isend to=1 tag=2 req=2 at=1; 3-4 MPI_Send send to=1 tag=9\n"
    "  5-30 MPI_Sendrecv send to=1 tag=3, recv from=1 tag=4\n"
    "rank 1; 6-7 MPI_Irecv post; 8-9 MPI_Recv recv from=0 tag=2; 10-11 MPI_Recv recv from=0 tag=1\n"
    "  12-13 MPI_Send send to=0 tag=4; 20-25 MPI_Wait irecv from=0 tag=3";

TEST(the_sender_sees_its_matched_messages_in_the_order_of_sending)
{
    memset(diary, 0, sizeof diary);
    analyse_once(MODULE(ONE_METRIC(.id = "mine"), .message = note_message, .send = note_send), crossing_messages);
    assert_string_equal(diary[0],
                        "tag 1 from MPI_Startall to MPI_Recv at 10, tag 2 from MPI_Startall to MPI_Recv at 8, "
                        "tag 3 from MPI_Sendrecv to MPI_Wait at 6, tag 4 from MPI_Send of rank 1, ");
}

static void add_posting_time(patan_context *context, const patan_message *message)
{
    patan_add(context, 0, message->receive, message->post->enter);
}

TEST(the_sender_may_report_on_the_receive)
{
    analyse_with(MODULE(ONE_METRIC("mine", .unit = PATAN_COUNT), .send = add_posting_time), 2, crossing_messages);
    assert_severity("mine", "MPI_Wait", 1, 6);
    assert_total("mine", 10 + 8 + 6 + 5);
}

/* Each member gets a number made of the location that saw it, its place in the list, its start and its end. */
static void describe_members(patan_context *context, const patan_collective *const *members, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        patan_add(context, 0, members[i]->call,
                  context->location * 100000 + i * 10000 + members[i]->start->enter * 100 + members[i]->end);
}

TEST(member_0_sees_all_members_of_an_operation)
{
    analyse_with(
        MODULE(ONE_METRIC("mine", .unit = PATAN_COUNT), .members = describe_members), 2,
        "comm 1 2 0\n"
        "rank 0; 11-20 MPI_Barrier barrier; 31-32 MPI_Ibarrier start comm=1; 40-51 MPI_Wait barrier req=1 comm=1\n"
        "rank 1; 12-21 MPI_Barrier barrier; 60-61 MPI_Allreduce allreduce\n"
        "rank 2; 13-22 MPI_Barrier barrier\n"
        "rank 2 thread=1; 33-34 MPI_Ibarrier start comm=1; 41-52 MPI_Wait barrier req=1 comm=1");
    assert_severity("mine", "MPI_Barrier", 0, 1120);
    assert_severity("mine", "MPI_Barrier", 1, 11221);
    assert_severity("mine", "MPI_Barrier", 2, 21322);
    assert_severity("mine", "MPI_Wait", 3, 303352);
    assert_severity("mine", "MPI_Wait", 0, 313151);
    assert_severity("mine", "MPI_Allreduce", EVERYWHERE, 0);
}

struct merged {
    patan_call call;
    int64_t digits;
};

static void share_call_and_name(patan_context *context, const patan_call *call)
{
    ((struct merged *)context->state)->digits = 9;
    patan_share(context, call->name, strlen(call->name));
    patan_share(context, NULL, 0);
    patan_share(context, call, sizeof *call);
}

static void merge_digits(patan_context *context, uint32_t location, const void *data, size_t size)
{
    struct merged *merged = context->state;
    if (size == sizeof(patan_call))
        merged->call = *(const patan_call *)data;
    else if (size)
        merged->digits = merged->digits * 1000 + location * 100 + (int64_t)size * 10 + *(const char *)data - 'a';
}

static void add_digits(patan_context *context)
{
    const struct merged *merged = context->state;
    patan_add(context, 0, &merged->call, merged->digits);
}

TEST(shared_data_is_merged_in_the_order_of_the_locations)
{
    analyse_with(MODULE(ONE_METRIC("mine", .unit = PATAN_COUNT), .state_size = sizeof(struct merged),
                        .visit = share_call_and_name, .merge = merge_digits, .conclude = add_digits),
                 3, "rank 0; 8-9 b\nrank 1; 4-5 cc; 6-7 ddd\nrank 2; 1-2 e");
    assert_severity("mine", "e", 2, 11122133214);
    assert_total("mine", 11122133214);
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
    assert_refused("'lock less', is not one word", ONE_METRIC("mine", .remedy = "lock less"), .state_size = 0);
    assert_refused("ratio 'r' needs", ONE_METRIC(.id = "mine"), .ratios = (patan_ratio[]){{.id = "r"}, {0}});
    assert_refused("option 'a=b' needs", ONE_METRIC(.id = "mine"),
                   .options = (patan_option[]){{"a=b", .default_value = "1"}, {0}});
    assert_refused("option 'a' needs", ONE_METRIC(.id = "mine"), .options = (patan_option[]){{.name = "a"}, {0}});
    assert_refused("option 'a' takes a whole number", ONE_METRIC(.id = "mine"),
                   .options = (patan_option[]){{"a", .default_value = "x"}, {0}});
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

static void share_nothing(patan_context *context)
{
    patan_share(context, NULL, 0);
}

TEST(misuse_ends_the_analysis_with_an_explanation)
{
    const patan_metric count[] = {{"mine", .unit = PATAN_COUNT}};
    assert_refused("patan_wait on a metric that is not time", count, .message = detection_forever);
    assert_refused("patan_add on a metric made of intervals", ONE_METRIC(.id = "mine"), .message = add_to_first);
    assert_refused("a metric that it does not declare", count, .message = count_twice_at_sender);
    assert_refused("a call that patan did not give it", count, .message = add_to_no_call);
    assert_refused("patan_values outside the profile callback", count, .finish = read_too_early);
    assert_refused("patan_share with no merge callback to follow", count, .finish = share_nothing);
    assert_refused("patan_share with no merge callback to follow", count, .merge = merge_digits,
                   .conclude = share_nothing);
}
