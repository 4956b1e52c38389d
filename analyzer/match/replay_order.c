#include "analyzer/match/match.h"
#include "analyzer/support/sort.h"

/* `offset` points to where in a record its moment lies. */
static inline uint64_t record_key(const void *record, const void *offset)
{
    const struct moment *moment = (const void *)((const char *)record + *(const size_t *)offset);
    return id_pair(moment->location, moment->position);
}

static inline bool record_before(const void *a, const void *b, const void *offset)
{
    return record_key(a, offset) < record_key(b, offset);
}

static bool completed_before(const void *first, const void *second, G_GNUC_UNUSED const void *context)
{
    const struct receive *a = first, *b = second;
    const size_t offset = offsetof(struct receive, completion);
    return moment_equal(a->completion, b->completion) ? a->order < b->order : record_before(a, b, &offset);
}

static void order_process(uint32_t rank, void *context)
{
    struct trace *trace = context;
    struct records *records = &trace->processes.items[rank].records;
    array_sort(&records->receives, completed_before, NULL);

#define ORDER(array, moment)                                                                 \
    do {                                                                                     \
        const size_t offset = offsetof(__typeof__(*records->array.items), moment);           \
        array_sort(&records->array, record_before, &offset);                                 \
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
