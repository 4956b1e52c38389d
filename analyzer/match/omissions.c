#include "analyzer/match/omissions.h"

#include "common/channel_sum.h"

patan_time gaps_last_end(const struct trace *trace, const struct exchange *exchange)
{
    patan_time end = INT64_MIN;
    span_each (index, exchange->locations)
        if (trace->locations.items[index].gaps.count)
            end = MAX(end, trace_time(trace, index, array_last(&trace->locations.items[index].gaps)->end));
    return network_max(exchange->network, end);
}

static void omit(struct records *records, struct moment at, enum omission_kind kind, uint32_t communicator,
                 uint32_t peer, uint32_t tag)
{
    *array_push(&records->omissions) = (struct omission){1, tag_hash(tag), at, kind, communicator, peer, tag};
}

void omissions_settle(struct trace *trace, uint32_t rank)
{
    struct records *records = &trace->processes.items[rank].records;
    array_each (send, &records->sends) {
        bool ends_in_gap = moment_gap(trace, send->done);
        if (ends_in_gap)
            send->done = send->start;
        if (!moment_gap(trace, send->start) || send->peer == NONE)
            continue;
        omit(records, send->start, OMITTED_SENDS, send->communicator, send->peer, send->tag);
        if (!ends_in_gap)
            *array_push(&trace->locations.items[send->done.location].unmeasured) = send->done.position;
    }
    array_each (receive, &records->receives)
        if (receive->order == NONE || (receive->peer != NONE && moment_gap(trace, receive->completion)))
            omit(records, receive->post, OMITTED_RECEIVES, receive->communicator, receive->peer, receive->tag);
    array_each (op, &records->collectives)
        if (op->completed && op->communicator != NONE && moment_gap(trace, op->completion))
            omit(records, op->start, OMITTED_COLLECTIVES, op->communicator, NONE, 0);
    array_drop(send, &records->sends, moment_gap(trace, send->start));
    array_drop(receive, &records->receives, receive->order == NONE || moment_gap(trace, receive->completion));
    array_drop(op, &records->collectives, op->completed && moment_gap(trace, op->completion));
    /* A gap has the start or the end of a non-blocking access before its stays, and its sums count it. */
    array_drop(access, &records->file_accesses,
               moment_gap(trace, access->call) && moment_gap(trace, access->call)->first == access->call.position);
    array_sort(&records->omissions, moment_before(trace, a->at, b->at));
}

bool order_is_known(const struct trace *trace, struct moment start, patan_time *unknown_until)
{
    const struct gap *gap = moment_gap(trace, start);
    if (gap)
        *unknown_until = MAX(*unknown_until, trace_time(trace, start.location, gap->end));
    return !gap && moment_time(trace, start) >= *unknown_until;
}

void order_note_omission(const struct trace *trace, const struct omission *omission, patan_time *unknown_until)
{
    if (order_is_known(trace, omission->at, unknown_until))
        *unknown_until = moment_time(trace, omission->at) + 1;
}
