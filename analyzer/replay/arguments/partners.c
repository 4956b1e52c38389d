#include "analyzer/replay/arguments/partners.h"

#include "analyzer/match/match.h"

struct gathering {
    const struct trace *trace;
    struct exchange *exchange;
    struct records *partners;
};

static void mail_receives(uint32_t index, void *context)
{
    const struct gathering *gathering = context;
    struct outbox outbox = {.from = index};
    array_each (receive, &gathering->trace->locations.items[index].records.receives)
        if (receive->send.location != NONE)
            *outbox_push(&outbox, receive->send.location, struct receive) = *receive;
    exchange_hand_in(gathering->exchange, &outbox);
}

static void collect_receives(uint32_t index, void *context)
{
    const struct gathering *gathering = context;
    exchange_collect_into(&gathering->partners[index].receives, gathering->exchange, index);
    array_sort(&gathering->partners[index].receives,
               id_pair(a->send.position, a->send_event) < id_pair(b->send.position, b->send_event));
}

static void mail_collectives(uint32_t index, void *context)
{
    const struct gathering *gathering = context;
    const struct trace *trace = gathering->trace;
    struct outbox outbox = {.from = index};
    array_each (part, &trace->locations.items[index].records.collectives) {
        if (part->matched) {
            uint32_t first =
                trace->groups.items[trace->communicators.items[part->communicator].group].processes.items[0];
            *outbox_push(&outbox, trace->processes.items[first].first_location, struct collective) = *part;
        }
    }
    exchange_hand_in(gathering->exchange, &outbox);
}

static bool part_before(const struct collective *a, const struct collective *b)
{
    return a->communicator != b->communicator ? a->communicator < b->communicator
                                              : id_pair(a->sequence, a->member) < id_pair(b->sequence, b->member);
}

static void collect_collectives(uint32_t index, void *context)
{
    const struct gathering *gathering = context;
    exchange_collect_into(&gathering->partners[index].collectives, gathering->exchange, index);
    array_sort(&gathering->partners[index].collectives, part_before(a, b));
}

struct records *partners_gather(struct trace *trace, bool sends, bool members, struct exchange *exchange)
{
    struct gathering gathering = {trace, exchange, g_new0(struct records, trace->locations.count)};
    if (sends) {
        exchange_each_location(exchange, mail_receives, &gathering);
        exchange_each_location(exchange, collect_receives, &gathering);
    }
    if (members) {
        exchange_each_location(exchange, mail_collectives, &gathering);
        exchange_each_location(exchange, collect_collectives, &gathering);
    }
    if (sends || members)
        remote_partners_fetch(trace, gathering.partners, exchange);
    return gathering.partners;
}

const struct collective *partners_of_collective(const struct records *partners, const struct collective *own,
                                                uint32_t member_count)
{
    size_t first = array_count_leading(part, &partners->collectives, part_before(part, own));
    return first + member_count <= partners->collectives.count ? &partners->collectives.items[first] : NULL;
}
