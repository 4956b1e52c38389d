#include "analyzer/clocks/disagreement.h"

#include "analyzer/depend/collective_roles.h"

/* The cores of one node read their clock alike to well within this. */
#define LARGEST_JITTER (10 * PATAN_MICROSECOND)

enum { MOST_ACCIDENTS = 3 };

/* A process's violations whose cause is on its own node. */
struct evidence {
    uint64_t count;
    patan_time largest;
};

static void evidence_note(struct evidence *evidence, const struct trace *trace, struct moment effect, uint32_t cause,
                          patan_time cause_time)
{
    const patan_location *own = &trace->locations.items[effect.location].info;
    const patan_location *other = &trace->locations.items[cause].info;
    patan_time too_early = cause_time - moment_time(trace, effect);
    if (too_early > 0 && own->node == other->node && own->rank != other->rank) {
        evidence->count++;
        evidence->largest = MAX(evidence->largest, too_early);
    }
}

static struct evidence evidence_collect(const struct trace *trace, const struct records *records)
{
    struct evidence evidence = {0};
    array_each (receive, &records->receives)
        if (receive->send.location != NONE)
            evidence_note(&evidence, trace, call_leave(trace, receive->completion), receive->send.location,
                          moment_time(trace, receive->send));
    array_each (op, &records->collectives)
        if (op->matched && op->awaited.location != NONE && collective_certain_role(trace, op).is_effect)
            evidence_note(&evidence, trace, (struct moment){op->completion.location, op->end}, op->awaited.location,
                          op->awaited_begin);
    return evidence;
}

static uint64_t node_key(const struct trace *trace, uint32_t rank)
{
    return (uintptr_t)process_location(trace, rank, 0)->info.node;
}

bool disagreeing_nodes_mark(const struct trace *trace, const struct exchange *exchange, bool *is_marked)
{
    ARRAY(struct evidence) by_process = {0};
    span_each (rank, exchange->processes)
        *array_push(&by_process) = evidence_collect(trace, &trace->processes.items[rank].records);
    network_share(exchange->network, &by_process);
    struct id_map disagreeing = {0};
    for (uint32_t rank = 0; rank < by_process.count; rank++)
        if (by_process.items[rank].count > MOST_ACCIDENTS || by_process.items[rank].largest > LARGEST_JITTER)
            id_map_put(&disagreeing, node_key(trace, rank), 0);
    bool any = false;
    for (uint32_t rank = 0; rank < by_process.count; rank++) {
        is_marked[rank] = id_map_get(&disagreeing, node_key(trace, rank)) != NONE;
        any |= is_marked[rank];
    }
    id_map_free(&disagreeing);
    array_free(&by_process);
    return any;
}
