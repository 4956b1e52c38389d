/*
 * Two file calls from one function give the time between them to that function. Before MPI_Init and after MPI_Finalize
 * that would make it a part of the working phase, so there it goes back to the program, as it does without such calls.
 */
#include "analyzer/attribute/attribute.h"

static enum region_role role_at(const struct trace *trace, const struct location *location, size_t position)
{
    return trace->regions.items[location->tree.nodes.items[location->timeline.entries.items[position].node].region]
        .role;
}

static void location_attribute(uint32_t index, void *context)
{
    const struct trace *trace = context;
    struct location *location = &trace->locations.items[index];
    struct entry *entries = location->timeline.entries.items;
    size_t count = location->timeline.entries.count, first = 0, end = count;
    bool uses_files = false;
    array_each (node, &location->tree.nodes)
        uses_files |= node->kind == METRIC_FILE_IO;
    if (!uses_files || !count || role_at(trace, location, 0) != ROLE_PROGRAM)
        return;
    for (size_t i = 0; i < count; i++) {
        enum region_role role = entries[i].kind == ENTRY_ENTER ? role_at(trace, location, i) : ROLE_PLAIN;
        first = role == ROLE_INIT && !first ? i : first;
        end = role == ROLE_FINALIZE ? i : end;
    }
    int64_t open_calls = 0;
    for (size_t i = 0; first && i < count; i++) {
        open_calls += (entries[i].kind == ENTRY_ENTER) - (entries[i].kind == ENTRY_LEAVE);
        if ((i < first || i > end) && open_calls == 1 && entries[i].node != OUTSIDE &&
            location->tree.nodes.items[entries[i].node].kind == METRIC_COMP)
            entries[i].node = entries[0].node;
    }
}

void start_up_attribute(struct trace *trace, struct exchange *exchange)
{
    exchange_each_location(exchange, location_attribute, trace);
}
