/* The few things that every worker knows about every location. */
#include "analyzer/match/match.h"

static void facts_note_collectives(struct location_facts *facts, const struct trace *trace,
                                   const struct location *location)
{
    array_each (op, &location->records.collectives) {
        if (op->operation == PATAN_INIT)
            facts->initialised = MIN(facts->initialised, call_leave_time(trace, op->start));
        if (op->operation != PATAN_FINALIZE)
            continue;
        facts->did_finalize = true;
        if (op->matched || trace->processes.count == 1)
            facts->finalising = MAX(facts->finalising, moment_time(trace, op->start));
    }
}

static void facts_find(uint32_t index, void *context)
{
    const struct trace *trace = context;
    struct location *location = &trace->locations.items[index];
    const struct records *records = &location->records;
    struct location_facts *facts = &location->facts;
    facts->entries = location->timeline.entries.count;
    facts->frames = location->tree.nodes.count - location->tree.pools.count;
    facts->initialised = INT64_MAX;
    facts->finalising = INT64_MIN;
    if (facts->entries)
        facts->extent = (struct stretch){trace_time(trace, index, 0), trace_time(trace, index, facts->entries - 1)};
    if (location->ending.last_call != NONE)
        facts->last_callpath = location_callpath(location, location->ending.last_call);
    facts_note_collectives(facts, trace, location);
    facts->uses_mpi = records->departures.count || records->receives.count || records->collectives.count ||
                      records->gap_traffic.count;
    array_each (node, &location->tree.nodes)
        facts->uses_mpi |= kind_is_mpi(node->kind) && location->master == NONE;
}

struct notice {
    struct location_facts facts;
    struct ending ending;
};

void facts_share(struct trace *trace, struct exchange *exchange)
{
    exchange_each_location(exchange, facts_find, trace);
    ARRAY(struct notice) notices = {0};
    span_each (index, exchange->locations)
        *array_push(&notices) =
            (struct notice){trace->locations.items[index].facts, trace->locations.items[index].ending};
    network_share(exchange->network, &notices);
    for (size_t i = 0; i < notices.count; i++) {
        trace->locations.items[i].facts = notices.items[i].facts;
        trace->locations.items[i].ending = notices.items[i].ending;
    }
    array_free(&notices);
}
