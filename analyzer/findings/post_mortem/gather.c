/* Brings what the examination needs of each process to the leader. */
#include "analyzer/findings/post_mortem/post_mortem.h"

enum state_kind { STATE_PENDING, STATE_UNRECEIVED, STATE_ARRIVALS, STATE_OPEN_RECEIVES };

struct state_item {
    enum state_kind kind;
    uint32_t subject; /* A location for what is pending, and otherwise a process. */
    union {
        struct pending pending;
        struct unreceived unreceived;
        struct arrivals arrivals;
        uint32_t open_receives;
    };
};

typedef ARRAY(struct state_item) state_item_array;

static struct arrivals *arrivals_find(const struct trace *trace, struct process *process, struct id_map *indices,
                                      uint32_t communicator)
{
    uint32_t base = trace->communicators.items[communicator].base;
    return array_find_or_add(&process->arrivals, indices, base, .communicator = base);
}

static void arrivals_count(const struct trace *trace, struct process *process)
{
    struct id_map index_by_communicator = {0};
    array_each (op, &process->records.collectives) {
        if (op->communicator == NONE)
            continue;
        struct arrivals *arrivals = arrivals_find(trace, process, &index_by_communicator, op->communicator);
        arrivals->count++;
        arrivals->last_is_open = !op->completed;
        arrivals->last = op->start;
    }
    array_each (omission, &process->records.omissions) {
        if (omission->kind < OMITTED_COLLECTIVES || omission->kind > OMITTED_ARRIVALS || omission->communicator == NONE)
            continue;
        struct arrivals *arrivals = arrivals_find(trace, process, &index_by_communicator, omission->communicator);
        arrivals->count += omission->count;
        arrivals->last_is_open = arrivals->last_is_open && !moment_before(trace, arrivals->last, omission->at);
    }
    id_map_free(&index_by_communicator);
}

static void process_pack(state_item_array *items, const struct trace *trace, uint32_t rank)
{
    const struct process *process = &trace->processes.items[rank];
    for (uint32_t index = process->first_location; index < process->first_location + process->location_count; index++)
        array_each (pending, &trace->locations.items[index].pending)
            *array_push(items) = (struct state_item){STATE_PENDING, index, .pending = *pending};
    array_each (message, &process->unreceived)
        *array_push(items) = (struct state_item){STATE_UNRECEIVED, rank, .unreceived = *message};
    array_each (arrivals, &process->arrivals)
        *array_push(items) = (struct state_item){STATE_ARRIVALS, rank, .arrivals = *arrivals};
    *array_push(items) = (struct state_item){STATE_OPEN_RECEIVES, rank, .open_receives = process->open_receives};
}

void post_mortem_gather(struct trace *trace, struct exchange *exchange)
{
    state_item_array items = {0};
    span_each (rank, exchange->processes) {
        arrivals_count(trace, &trace->processes.items[rank]);
        if (!network_leads(exchange->network))
            process_pack(&items, trace, rank);
    }
    network_gather(exchange->network, &items);
    array_each (state_item, &items) {
        if (state_item->kind == STATE_PENDING)
            *array_push(&trace->locations.items[state_item->subject].pending) = state_item->pending;
        else if (state_item->kind == STATE_UNRECEIVED)
            *array_push(&trace->processes.items[state_item->subject].unreceived) = state_item->unreceived;
        else if (state_item->kind == STATE_ARRIVALS)
            *array_push(&trace->processes.items[state_item->subject].arrivals) = state_item->arrivals;
        else
            trace->processes.items[state_item->subject].open_receives = state_item->open_receives;
    }
    array_free(&items);
}
