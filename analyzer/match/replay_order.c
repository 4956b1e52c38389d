#include "analyzer/match/match.h"
#include "analyzer/support/sort.h"

static void order_process(uint32_t rank, void *context)
{
    struct trace *trace = context;
    struct records *records = &trace->processes.items[rank].records;
    array_sort(&records->receives, moment_equal(a->completion, b->completion)
                                       ? a->order < b->order
                                       : moment_key(a->completion) < moment_key(b->completion));

#define ORDER(array, moment)                                                                 \
    do {                                                                                     \
        array_sort(&records->array, moment_key(a->moment) < moment_key(b->moment));          \
        array_each (record, &records->array) {                                               \
            struct records *view = &trace->locations.items[record->moment.location].records; \
            if (!view->array.count++)                                                        \
                view->array.items = record;                                                  \
        }                                                                                    \
    } while (0)
    EACH_RECORD_ARRAY(ORDER);
}

void records_order_for_replay(struct trace *trace, struct exchange *exchange)
{
    exchange_each_process(exchange, order_process, trace);
}
