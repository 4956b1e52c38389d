#include "analyzer/match/match.h"
#include "analyzer/support/sort.h"

static void order_process(uint32_t rank, void *context)
{
    struct trace *trace = context;
    struct records *records = &trace->processes.items[rank].records;
    array_sort(&records->receives, moment_equal(a->completion, b->completion)
                                       ? a->order < b->order
                                       : moment_key(a->completion) < moment_key(b->completion));

#define ORDER(array, moment)                                                                      \
    do {                                                                                          \
        array_sort(&records->array, moment_key(a->moment) < moment_key(b->moment));               \
        for (size_t first = 0, end; first < records->array.count; first = end) {                  \
            uint32_t index = records->array.items[first].moment.location;                         \
            struct records *view = &trace->locations.items[index].records;                        \
            end = array_count_leading(record, &records->array, record->moment.location <= index); \
            view->array.items = records->array.items + first;                                     \
            view->array.count = end - first;                                                      \
        }                                                                                         \
    } while (0)
    EACH_RECORD_ARRAY(ORDER);
}

void records_order_for_replay(struct trace *trace, struct exchange *exchange)
{
    exchange_each_process(exchange, order_process, trace);
}
