/* Waiting for the other side of a message. */
#include <patan/pattern.h>
#include <string.h>

enum { LATE_SENDER, WRONG_ORDER, SAME_SOURCE, DIFFERENT_SOURCES, LATE_RECEIVER };

static const patan_metric metrics[] = {
    [LATE_SENDER] =
        {
            .id = "mpi_latesender",
            .delay = "latesender",
            .parent = "mpi_point2point",
            .traits = PATAN_REPORTED_BY_CAUSE | PATAN_AWAITS_SEND,
            .name = "Late sender",
            .meaning = "Time that a receive, a blocking probe or a wait spends before the matching send has started.",
            .advice = "Give the sender less to do before it sends, or let the receiver do work that does not need the "
                      "message before it waits for it.",
            .diagram = "sender    ----------------[ Send ]\n"
                       "receiver  ----[###########  Recv  ]\n",
        },
    [WRONG_ORDER] =
        {
            .id = "mpi_latesender_wo",
            .remedy = "reorder",
            .parent = "mpi_latesender",
            .name = "Late sender, wrong order",
            .meaning =
                "Late-sender time spent while an older message, which a later call receives, was already under way.",
            .advice = "Handle messages in the order in which they arrive: wait for whichever comes first, and not for "
                      "a particular one.",
            .diagram = "senders   --[ Send A ]--------[ Send B ]\n"
                       "receiver  ------[#############  Recv B  ][ Recv A ]\n",
        },
    [SAME_SOURCE] =
        {
            .id = "mpi_lswo_same",
            .remedy = "reorder",
            .parent = "mpi_latesender_wo",
            .name = "Wrong order, same source",
            .meaning = "The older message came from the same rank as the one that was waited for.",
            .advice = "Receive this rank's messages in the order in which it sends them.",
        },
    [DIFFERENT_SOURCES] =
        {
            .id = "mpi_lswo_different",
            .remedy = "reorder",
            .parent = "mpi_latesender_wo",
            .name = "Wrong order, different sources",
            .meaning = "The older message came from another rank than the one that was waited for.",
            .advice = "Handle messages in the order in which they arrive: wait for whichever comes first, and not for "
                      "a particular one.",
        },
    [LATE_RECEIVER] =
        {
            .id = "mpi_latereceiver",
            .delay = "latereceiver",
            .parent = "mpi_point2point",
            .traits = PATAN_REPORTED_BY_CAUSE | PATAN_AWAITS_POST,
            .name = "Late receiver",
            .meaning =
                "Time that a send, or the wait for it, is blocked until the matching receive is posted. That happens "
                "to synchronous sends, and to messages too large for MPI to buffer.",
            .advice = "Let the receiver post the receive earlier, before it computes, or let the sender do other work "
                      "between starting the send and waiting for it.",
            .diagram = "sender    ----[###########  Send  ]\n"
                       "receiver  ----------------[ Recv  ]\n",
        },
};

enum { OPEN_INSTANCES = 100 };

/* A call's longest wait for a sender. */
struct instance {
    patan_call call, send;
    patan_time sent_at;
    patan_time newest_so_far; /* The latest sent_at of this and all earlier instances, which ends a search early. */
};

/* The instances that no older message has been found for yet are items[first] to items[end - 1]. */
struct open_instances {
    struct instance items[2 * OPEN_INSTANCES];
    unsigned first, end;
    struct instance current; /* The latest call's, which may yet complete more messages. */
    bool has_current;
};

static void instances_append(struct open_instances *open, struct instance instance)
{
    if (open->end - open->first == OPEN_INSTANCES)
        open->first++;
    if (open->end == 2 * OPEN_INSTANCES) {
        open->end -= open->first;
        memmove(open->items, open->items + open->first, open->end * sizeof instance);
        open->first = 0;
    }
    instance.newest_so_far = instance.sent_at;
    if (open->end > open->first && open->items[open->end - 1].newest_so_far > instance.sent_at)
        instance.newest_so_far = open->items[open->end - 1].newest_so_far;
    open->items[open->end++] = instance;
}

static void instances_move_on_to(struct open_instances *open, const patan_call *call)
{
    if (open->has_current && open->current.call.position != call->position) {
        instances_append(open, open->current);
        open->has_current = false;
    }
}

static void find_wrong_order(patan_context *context, const patan_message *message)
{
    struct open_instances *open = context->state;
    unsigned end = open->end;
    while (open->end > open->first && open->items[open->end - 1].newest_so_far > message->sent_at)
        open->end--;
    for (unsigned i = open->end; i < end; i++) {
        const struct instance *late = &open->items[i];
        if (late->sent_at <= message->sent_at) {
            instances_append(open, *late);
            continue;
        }
        unsigned source = late->send.rank == message->send->rank ? SAME_SOURCE : DIFFERENT_SOURCES;
        patan_wait(context, WRONG_ORDER, &late->call, late->call.enter, late->send.enter, &late->send);
        patan_wait(context, source, &late->call, late->call.enter, late->send.enter, &late->send);
    }
}

static void find_late_sender(patan_context *context, const patan_call *call, const patan_message *message)
{
    struct open_instances *open = context->state;
    if (!call->may_block || message->send->enter <= call->enter)
        return;
    patan_wait(context, LATE_SENDER, call, call->enter, message->send->enter, message->send);
    if (!open->has_current || message->send->enter > open->current.send.enter)
        open->current = (struct instance){.call = *call, .send = *message->send, .sent_at = message->sent_at};
    open->has_current = true;
}

static void on_message(patan_context *context, const patan_message *message)
{
    instances_move_on_to(context->state, message->receive);
    find_wrong_order(context, message);
    find_late_sender(context, message->receive, message);

    /* A send that returned before the receive was posted was buffered, and did not wait for it. */
    const patan_call *done = message->send_done;
    if (done->may_block && message->post->enter < done->leave)
        patan_wait(context, LATE_RECEIVER, done, done->enter, message->post->enter, message->post);
}

static void on_probe(patan_context *context, const patan_call *probe, const patan_message *message)
{
    instances_move_on_to(context->state, probe);
    find_late_sender(context, probe, message);
}

PATAN_MODULE(metrics, .state_size = sizeof(struct open_instances), .message = on_message, .probe = on_probe);
