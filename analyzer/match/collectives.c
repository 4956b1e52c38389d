/*
 * The k-th operations on a communicator belong together. Its members take turns as the host, which gathers an
 * operation's arrivals and answers each with a wait, so that no process holds more than its share.
 */
#include <stdatomic.h>

#include "analyzer/match/collective_waits.h"
#include "analyzer/match/match.h"
#include "analyzer/match/omissions.h"
#include "analyzer/support/failure.h"
#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"

/* Operations in a row that have the same host, which keeps packets few. */
enum { TURN_LENGTH = 256 };

struct matching {
    struct trace *trace;
    struct exchange *exchange;
    atomic_uint_fast64_t incomplete, inconsistent;
    patan_time gaps_end;
    GMutex lock;
    int64_t *omitted_until; /* By communicator: no member omits an operation from this number on. Only with gaps. */
};

/* A process's operations on one communicator so far. */
struct numbering {
    uint32_t communicator, count, omitted_until;
    patan_time unknown_until;
};

struct numberings {
    ARRAY(struct numbering) all;
    struct id_map by_communicator;
    size_t cursor;
    bool is_lost; /* A gap has started operations that it could not count. */
};

struct operation {
    uint32_t communicator;
    uint32_t arrived;
    size_t first_slot;
    uint32_t sequence;
    patan_time begin; /* One member's. */
};

static uint32_t member_address(const struct trace *trace, uint32_t communicator, uint32_t member)
{
    const struct group *group = &trace->groups.items[trace->communicators.items[communicator].group];
    return trace->processes.items[group->processes.items[member]].first_location;
}

static struct numbering *numbering_find(struct numberings *numberings, uint32_t communicator)
{
    return array_find_or_add(&numberings->all, &numberings->by_communicator, communicator, communicator,
                             .unknown_until = INT64_MIN);
}

static void numberings_omit_until(struct numberings *numberings, const struct trace *trace,
                                  const struct records *records, const struct moment *until)
{
    for (const struct omission *omission; (omission = omissions_next(trace, records, &numberings->cursor, until));) {
        if (omission->kind != OMITTED_COLLECTIVES && omission->kind != OMITTED_FENCES)
            continue;
        numberings->is_lost |= omission->communicator == NONE;
        if (omission->communicator == NONE)
            continue;
        struct numbering *numbering = numbering_find(numberings, omission->communicator);
        numbering->omitted_until = numbering->count += omission->count;
        order_note_omission(trace, omission, &numbering->unknown_until);
    }
}

static void numberings_close(struct numberings *numberings, struct matching *matching)
{
    g_mutex_lock(&matching->lock);
    array_each (numbering, &numberings->all)
        if (matching->omitted_until && numbering->omitted_until > matching->omitted_until[numbering->communicator])
            matching->omitted_until[numbering->communicator] = numbering->omitted_until;
    g_mutex_unlock(&matching->lock);
    array_free(&numberings->all);
    id_map_free(&numberings->by_communicator);
}

static void mail_arrivals(uint32_t rank, void *context)
{
    struct matching *matching = context;
    const struct trace *trace = matching->trace;
    struct process *process = &trace->processes.items[rank];
    struct outbox outbox = {.from = process->first_location};
    struct numberings numberings = {0};
    array_sort(&process->records.omissions, moment_before(trace, a->at, b->at));
    array_sort(&process->records.collectives, moment_before(trace, a->start, b->start));
    array_each (op, &process->records.collectives) {
        uint32_t size = op->communicator == NONE ? 0 : communicator_size(trace, op->communicator);
        if (size < 2)
            continue;
        numberings_omit_until(&numberings, trace, &process->records, &op->start);
        struct numbering *numbering = numbering_find(&numberings, op->communicator);
        uint32_t sequence = numbering->count++;
        if (matching->omitted_until && op->communicator != trace->world &&
            (!order_is_known(trace, op->start, &numbering->unknown_until) || numberings.is_lost)) {
            numbering->omitted_until = numberings.is_lost ? NONE : numbering->count;
            op->end = op->end == NONE && op->completed ? call_leave(trace, op->completion).position : op->end;
            continue;
        }
        if (!op->completed)
            continue;
        /* Recording may have begun after MPI_Init, and that must not keep MPI_Finalize from matching. */
        if (op->communicator == trace->world)
            sequence = op->operation;
        op->sequence = sequence;
        if (op->end == NONE)
            op->end = call_leave(trace, op->completion).position;
        uint32_t host = member_address(trace, op->communicator, sequence / TURN_LENGTH % size);
        *outbox_push(&outbox, host, struct member_call) =
            (struct member_call){.begin = trace_time(trace, op->start.location, op->begin),
                                 .end = trace_time(trace, op->completion.location, op->end),
                                 .start = op->start,
                                 .communicator = op->communicator,
                                 .sequence = sequence,
                                 .member = op->member,
                                 .root = op->root,
                                 .sources = op->sources,
                                 .record = op - process->records.collectives.items,
                                 .operation = op->operation,
                                 .sends = op->bytes_sent > 0,
                                 .receives = op->bytes_received > 0,
                                 .is_blocking = moment_equal(op->start, op->completion)};
    }
    numberings_omit_until(&numberings, trace, &process->records, NULL);
    numberings_close(&numberings, matching);
    exchange_hand_in(matching->exchange, &outbox);
}

struct hosted {
    ARRAY(struct operation) operations;
    struct id_map operation_by_key;
    ARRAY(const struct member_call *) slots; /* For each operation that has enough arrivals, one for each member. */
    ARRAY(struct collective_wait) waits;
};

static struct operation *hosted_find(struct hosted *hosted, const struct member_call *arrival)
{
    uint64_t key = id_pair(arrival->communicator, arrival->sequence);
    return array_find_or_add(&hosted->operations, &hosted->operation_by_key, key, arrival->communicator, 0, SIZE_MAX,
                             arrival->sequence, arrival->begin);
}

/* Afterwards an operation's `arrived` counts its distinct members. */
static void hosted_fill(struct hosted *hosted, const struct trace *trace, const packet_array *packets)
{
    array_each (packet, packets)
        packet_each (const struct member_call, arrival, packet)
            hosted_find(hosted, arrival)->arrived++;
    array_each (operation, &hosted->operations) {
        uint32_t size = communicator_size(trace, operation->communicator);
        if (operation->arrived >= size) {
            operation->first_slot = hosted->slots.count;
            for (uint32_t i = 0; i < size; i++)
                *array_push(&hosted->slots) = NULL;
        }
        operation->arrived = 0;
    }
    array_each (packet, packets)
        packet_each (const struct member_call, arrival, packet) {
            struct operation *operation = hosted_find(hosted, arrival);
            if (operation->first_slot != SIZE_MAX && !hosted->slots.items[operation->first_slot + arrival->member]) {
                hosted->slots.items[operation->first_slot + arrival->member] = arrival;
                operation->arrived++;
            }
        }
}

/* A member that made the communicator and freed it within one gap has kept no count of it. */
static bool may_be_omitted(const struct matching *matching, const struct operation *operation)
{
    return matching->omitted_until && (operation->sequence < matching->omitted_until[operation->communicator] ||
                                       operation->begin < matching->gaps_end);
}

static void resolve_operations(uint32_t rank, void *context)
{
    struct matching *matching = context;
    const struct trace *trace = matching->trace;
    struct outbox outbox = {.from = trace->processes.items[rank].first_location};
    packet_array packets = exchange_collect(matching->exchange, outbox.from);
    struct hosted hosted = {0};
    hosted_fill(&hosted, trace, &packets);
    array_each (operation, &hosted.operations) {
        uint32_t size = communicator_size(trace, operation->communicator);
        if (operation->arrived < size) {
            matching->incomplete += !may_be_omitted(matching, operation);
            continue;
        }
        array_reserve(&hosted.waits, size);
        if (!collective_waits_find(trace, hosted.slots.items + operation->first_slot, hosted.waits.items)) {
            matching->inconsistent++;
            continue;
        }
        for (uint32_t member = 0; member < size; member++)
            *outbox_push(&outbox, member_address(trace, operation->communicator, member), struct collective_wait) =
                hosted.waits.items[member];
    }
    array_free(&hosted.operations);
    array_free(&hosted.slots);
    array_free(&hosted.waits);
    id_map_free(&hosted.operation_by_key);
    packets_free(&packets);
    exchange_hand_in(matching->exchange, &outbox);
}

static void file_waits(uint32_t rank, void *context)
{
    struct matching *matching = context;
    struct process *process = &matching->trace->processes.items[rank];
    exchange_each_received (const struct collective_wait, collective_wait, matching->exchange,
                            process->first_location) {
        struct collective *collective = &process->records.collectives.items[collective_wait->record];
        collective->matched = true;
        collective->awaited = collective_wait->awaited;
        collective->awaited_begin = collective_wait->awaited_begin;
        collective->last_arrived = collective_wait->last_arrived;
        collective->last_arrived_begin = collective_wait->last_arrived_begin;
        collective->root_start = collective_wait->root_start;
        collective->root_begin = collective_wait->root_begin;
        collective->first_end = collective_wait->first_end;
    }
}

static void report(uint64_t count, const char *trouble, GPtrArray *warnings)
{
    g_autofree char *operations = text_count(count, "collective operation");
    if (count && warnings)
        warn(warnings, "%s %s: waits in them are not counted", operations, trouble);
}

void match_collectives(struct trace *trace, struct exchange *exchange, GPtrArray *warnings)
{
    struct matching matching = {.trace = trace, .exchange = exchange, .gaps_end = gaps_last_end(trace, exchange)};
    g_autofree int64_t *omitted_until =
        matching.gaps_end == INT64_MIN ? NULL : g_new0(int64_t, trace->communicators.count + 1);
    matching.omitted_until = omitted_until;
    g_mutex_init(&matching.lock);
    exchange_each_process(exchange, mail_arrivals, &matching);
    g_mutex_clear(&matching.lock);
    if (omitted_until)
        network_reduce_each(exchange->network, omitted_until, trace->communicators.count, REDUCE_MAX);
    exchange_each_process(exchange, resolve_operations, &matching);
    exchange_each_process(exchange, file_waits, &matching);
    report(network_sum(exchange->network, (int64_t)matching.incomplete), "that not all members finished", warnings);
    report(network_sum(exchange->network, (int64_t)matching.inconsistent),
           "whose members disagree about the operation or its root", warnings);
}
