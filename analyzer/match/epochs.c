#include "analyzer/match/epochs.h"

#include "analyzer/support/sort.h"

static bool call_before(const void *a, const void *b, const void *trace)
{
    return moment_before(trace, ((const struct rma_call *)a)->call, ((const struct rma_call *)b)->call);
}

static void sort_calls(uint32_t rank, void *context)
{
    struct trace *trace = context;
    array_sort(&trace->processes.items[rank].records.rma_calls, call_before, trace);
}

void match_epochs(struct trace *trace, struct exchange *exchange)
{
    exchange_each_process(exchange, sort_calls, trace);
    match_passive_epochs(trace, exchange);
    match_active_epochs(trace, exchange);
}
