/* Brings what the examination needs of each process to the leader. */
#include "analyzer/findings/post_mortem/post_mortem.h"

enum statement_kind { STATEMENT_PENDING, STATEMENT_UNRECEIVED, STATEMENT_ARRIVALS, STATEMENT_OPEN_RECEIVES };

struct statement {
    enum statement_kind kind;
    uint32_t subject; /* A location for what is pending, and otherwise a process. */
    union {
        struct pending pending;
        struct unreceived unreceived;
        struct arrivals arrivals;
        uint32_t open_receives;
    };
};

typedef ARRAY(struct statement) statement_array;

static void arrivals_count(const struct trace *trace, struct process *process)
{
    struct id_map index_by_communicator = {0};
    array_each (op, &process->records.collectives) {
        if (op->communicator == NONE)
            continue;
        uint32_t base = trace->communicators.items[op->communicator].base;
        if (id_map_get(&index_by_communicator, base) == NONE) {
            id_map_put(&index_by_communicator, base, process->arrivals.count);
            *array_push(&process->arrivals) = (struct arrivals){.communicator = base};
        }
        struct arrivals *arrivals = &process->arrivals.items[id_map_get(&index_by_communicator, base)];
        arrivals->count++;
        arrivals->last_is_open = !op->completed;
    }
    id_map_free(&index_by_communicator);
}

static void process_testify(statement_array *statements, const struct trace *trace, uint32_t rank)
{
    const struct process *process = &trace->processes.items[rank];
    for (uint32_t index = process->first_location; index < process->first_location + process->location_count; index++)
        array_each (pending, &trace->locations.items[index].pending)
            *array_push(statements) = (struct statement){STATEMENT_PENDING, index, .pending = *pending};
    array_each (message, &process->unreceived)
        *array_push(statements) = (struct statement){STATEMENT_UNRECEIVED, rank, .unreceived = *message};
    array_each (arrivals, &process->arrivals)
        *array_push(statements) = (struct statement){STATEMENT_ARRIVALS, rank, .arrivals = *arrivals};
    *array_push(statements) =
        (struct statement){STATEMENT_OPEN_RECEIVES, rank, .open_receives = process->open_receives};
}

void testimony_gather(struct trace *trace, struct exchange *exchange)
{
    statement_array statements = {0};
    span_each (rank, exchange->processes) {
        arrivals_count(trace, &trace->processes.items[rank]);
        if (!network_leads(exchange->network))
            process_testify(&statements, trace, rank);
    }
    network_gather(exchange->network, &statements);
    array_each (statement, &statements) {
        if (statement->kind == STATEMENT_PENDING)
            *array_push(&trace->locations.items[statement->subject].pending) = statement->pending;
        else if (statement->kind == STATEMENT_UNRECEIVED)
            *array_push(&trace->processes.items[statement->subject].unreceived) = statement->unreceived;
        else if (statement->kind == STATEMENT_ARRIVALS)
            *array_push(&trace->processes.items[statement->subject].arrivals) = statement->arrivals;
        else
            trace->processes.items[statement->subject].open_receives = statement->open_receives;
    }
    array_free(&statements);
}
