#include "analyzer/match/match.h"

#include "analyzer/support/sort.h"

static void sort_calls(uint32_t rank, void *context)
{
    struct trace *trace = context;
    array_sort(&trace->processes.items[rank].records.rma_calls, moment_before(trace, a->call, b->call));
}

void match_epochs(struct trace *trace, struct exchange *exchange)
{
    exchange_each_process(exchange, sort_calls, trace);
    match_passive_epochs(trace, exchange);
    match_active_epochs(trace, exchange);
}
