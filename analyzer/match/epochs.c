#include "analyzer/match/match.h"

#include "analyzer/support/sort.h"

static void sort_calls(uint32_t rank, void *context)
{
    struct trace *trace = context;
    array_sort(&trace->processes.items[rank].records.omissions, moment_before(trace, a->at, b->at));
    array_sort(&trace->processes.items[rank].records.rma_calls, moment_before(trace, a->call, b->call));
}

/* A gap keeps the locks and unlocks of the epochs that reach out of it. */
static void drop_calls_in_gaps(struct trace *trace, uint32_t rank)
{
    array_drop(call, &trace->processes.items[rank].records.rma_calls, moment_gap(trace, call->call));
}

void match_epochs(struct trace *trace, struct exchange *exchange)
{
    exchange_each_process(exchange, sort_calls, trace);
    match_passive_epochs(trace, exchange);
    match_active_epochs(trace, exchange);
    span_each (rank, exchange->processes)
        drop_calls_in_gaps(trace, rank);
}
