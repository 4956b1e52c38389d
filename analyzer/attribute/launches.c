/*
 * Few launches share an id with their operation, and many do not name their stream. So the operations are taken in the
 * order of the latest times at which they can have been launched, and each gets the oldest launch that can be its own.
 * A launch whose operation is missing would put all later ones off by one, and is dropped once a synchronisation shows
 * that it is over.
 */
#include "analyzer/attribute/attribute.h"
#include "analyzer/attribute/bursts.h"
#include "analyzer/attribute/reparent.h"
#include "analyzer/model/devices.h"
#include "analyzer/support/failure.h"
#include "analyzer/support/text.h"

/* Far more than a runtime queues. */
enum { MOST_PENDING = 1 << 14 };

struct timed_operation {
    patan_time latest; /* Its start, or the launch of a later operation on its stream. */
    struct operation_place place;
    struct moment next_launch; /* Of the later operations on its stream, as far as they have one. */
};

struct pairing {
    const struct trace *trace;
    timed_call_array calls;
    bool has_one_device, has_one_stream;
    bool is_for_kernels;
    size_t admitted, expired;                 /* Indices into the calls. */
    ARRAY(const struct timed_call *) pending; /* NULL where one was taken out. */
    size_t first_pending, taken_out;
    const struct timed_call *graph; /* The latest launch of one. */
};

static void pending_take_out(struct pairing *pairing, size_t index)
{
    pairing->pending.items[index] = NULL;
    pairing->taken_out++;
}

static void pending_tidy(struct pairing *pairing)
{
    for (; pairing->first_pending < pairing->pending.count; pairing->first_pending++) {
        if (pairing->pending.items[pairing->first_pending] &&
            pairing->pending.count - pairing->taken_out > MOST_PENDING)
            pending_take_out(pairing, pairing->first_pending);
        if (pairing->pending.items[pairing->first_pending])
            break;
    }
    if (pairing->taken_out > pairing->pending.count / 2) {
        array_drop(launch, &pairing->pending, !*launch);
        pairing->first_pending = pairing->taken_out = 0;
    }
}

/* Whether the launch's operation has begun by the time that the other call returns. */
static bool is_over_after(const struct pairing *pairing, const struct timed_call *launch,
                          const struct timed_call *other)
{
    enum device_action action = other->call->action;
    if (launch == other)
        return action == DEVICE_COPY_TO || action == DEVICE_COPY_FROM;
    return launch->when.until <= other->when.from &&
           ((action == DEVICE_SYNC_ALL && pairing->has_one_device) ||
            (action == DEVICE_SYNC_STREAM && other->call->stream != NONE &&
             other->call->stream == launch->call->stream) ||
            (pairing->has_one_stream &&
             (action == DEVICE_COPY_FROM || (action == DEVICE_SYNC_STREAM && other->call->stream != NONE))));
}

static void calls_advance(struct pairing *pairing, patan_time start)
{
    const struct timed_call *calls = pairing->calls.items;
    for (; pairing->admitted < pairing->calls.count && calls[pairing->admitted].when.from <= start + DEVICE_CLOCK_ERROR;
         pairing->admitted++) {
        const struct timed_call *call = &calls[pairing->admitted];
        enum device_action action = call->call->action;
        if (action == DEVICE_LAUNCH_GRAPH)
            pairing->graph = call;
        else if (action == DEVICE_OFFLOAD ||
                 (device_action_launches(action) && (action == DEVICE_LAUNCH) == pairing->is_for_kernels))
            *array_push(&pairing->pending) = call;
    }
    for (; pairing->expired < pairing->admitted && calls[pairing->expired].when.until < start - DEVICE_CLOCK_ERROR;
         pairing->expired++) {
        const struct timed_call *other = &calls[pairing->expired];
        if (other->call->action < DEVICE_COPY_TO || other->call->action > DEVICE_SYNC_STREAM)
            continue;
        for (size_t i = pairing->first_pending; i < pairing->pending.count; i++)
            if (pairing->pending.items[i] && is_over_after(pairing, pairing->pending.items[i], other))
                pending_take_out(pairing, i);
        pending_tidy(pairing);
    }
}

static bool launch_fits(const struct timed_call *launch, const struct timed_operation *timed,
                        const struct device_operation *operation)
{
    const struct device_call *call = launch->call;
    bool has_ids = call->id != NO_ID && operation->id != NO_ID;
    return (call->stream == NONE || call->stream == timed->place.stream) && (!has_ids || call->id == operation->id) &&
           (call->action != DEVICE_COPY_TO || operation->kind != PATAN_COPY_FROM_DEVICE) &&
           (call->action != DEVICE_COPY_FROM || operation->kind != PATAN_COPY_TO_DEVICE) &&
           (timed->next_launch.location != launch->location || call->enter <= timed->next_launch.position);
}

static void operation_pair(struct pairing *pairing, const struct timed_operation *timed)
{
    struct device_operation *operation = operation_at(pairing->trace, timed->place);
    struct moment previous = timed->place.index ? operation[-1].launch : (struct moment){NONE, 0};
    const struct timed_call *found = NULL;
    calls_advance(pairing, timed->latest);
    for (size_t i = pairing->first_pending; !found && i < pairing->pending.count; i++) {
        const struct timed_call *launch = pairing->pending.items[i];
        if (!launch || !launch_fits(launch, timed, operation))
            continue;
        /* A stream runs what one thread gives it in that order. */
        bool is_overtaken = previous.location == launch->location && launch->call->enter < previous.position;
        /* One that seems to come after the start is the last resort. */
        if (pairing->graph && launch->when.from > timed->latest)
            break;
        if (!is_overtaken || launch->call->stream != NONE || pairing->has_one_stream)
            pending_take_out(pairing, i);
        found = is_overtaken ? NULL : launch;
    }
    pending_tidy(pairing);
    found = found ?: pairing->graph;
    if (found)
        operation->launch = (struct moment){found->location, found->call->enter};
}

/* Kernels come first, since more is known of their launches. Those then tell which copy went to which stream. */
static void operations_pair(struct pairing *pairing, const struct process *process, bool is_for_kernels)
{
    const struct trace *trace = pairing->trace;
    ARRAY(struct timed_operation) operations = {0};
    for (uint32_t stream = process->first_location; stream < process->first_location + process->location_count;
         stream++) {
        struct moment next = {NONE, 0};
        for (uint32_t index = trace->locations.items[stream].operations.count; index-- > 0;) {
            struct operation_place place = {stream, index};
            const struct device_operation *operation = operation_at(trace, place);
            patan_time latest =
                MIN(operation_times(trace, place).from, next.location == NONE ? INT64_MAX : moment_time(trace, next));
            if ((operation->kind == PATAN_KERNEL) == is_for_kernels)
                *array_push(&operations) = (struct timed_operation){latest, place, next};
            next = operation->launch.location == NONE ? next : operation->launch;
        }
    }
    array_sort(&operations, a->latest != b->latest ? a->latest < b->latest : a->place.index < b->place.index);
    *pairing = (struct pairing){trace, pairing->calls, pairing->has_one_device, pairing->has_one_stream,
                                .is_for_kernels = is_for_kernels};
    array_each (operation, &operations)
        operation_pair(pairing, operation);
    array_free(&pairing->pending);
    array_free(&operations);
}

/*
 * An operation depends on the return of its launch if it began later, and else on the call. One without a launch that
 * was not queued already depends on where the main thread was.
 */
static struct moment issue_find(const struct trace *trace, const struct process *process, struct operation_place place)
{
    struct moment launch = operation_at(trace, place)->launch;
    patan_time start = operation_times(trace, place).from;
    if (launch.location != NONE)
        return call_leave_time(trace, launch) <= start ? call_leave(trace, launch) : launch;
    const struct location *main = &trace->locations.items[process->first_location];
    if (location_is_stream(main) || !main->timeline.entries.count || main->timeline.entries.items[0].time >= start ||
        (place.index && start - operation_times(trace, (struct operation_place){place.stream, place.index - 1}).until <
                            DEVICE_CLOCK_ERROR))
        return launch;
    return (struct moment){process->first_location,
                           timeline_search(&main->timeline, 0, main->timeline.entries.count - 1, start - 1)};
}

static void stream_attach(struct trace *trace, const struct process *process, uint32_t index)
{
    struct location *stream = &trace->locations.items[index];
    struct subtree_mover mover = {trace, .location = stream};
    array_each (operation, &stream->operations) {
        operation->issue =
            issue_find(trace, process, (struct operation_place){index, operation - stream->operations.items});
        if (operation->launch.location != NONE)
            subtree_move(&mover, operation->enter, operation->leave, OUTSIDE,
                         subtree_import(&mover, operation->launch));
    }
    subtree_mover_free(&mover);
    /* What has moved leaves its old nodes behind. */
    g_autofree bool *is_visited = g_new0(bool, stream->tree.nodes.count);
    array_each (entry, &stream->timeline.entries)
        is_visited[entry->node] = true;
    bursts_grade_nodes(stream, is_visited, stream->tree.nodes.count);
}

static void process_attach(uint32_t rank, void *context)
{
    struct trace *trace = context;
    const struct process *process = &trace->processes.items[rank];
    if (!process->device_count)
        return;
    struct pairing pairing = {trace, device_calls_merge(trace, process), .has_one_device = process->device_count == 1};
    pairing.has_one_stream = pairing.has_one_device && trace->devices.items[process->first_device].streams.count == 1;
    operations_pair(&pairing, process, true);
    operations_pair(&pairing, process, false);
    array_free(&pairing.calls);
    for (uint32_t index = process->first_location; index < process->first_location + process->location_count; index++)
        if (trace->locations.items[index].operations.count)
            stream_attach(trace, process, index);
}

void launches_attach(struct trace *trace, struct exchange *exchange, GPtrArray *warnings)
{
    exchange_each_process(exchange, process_attach, trace);
    enum { OPERATIONS, UNPAIRED, LAUNCHES, COUNTS };
    int64_t counts[COUNTS] = {0};
    array_each (location, &trace->locations) {
        counts[OPERATIONS] += (int64_t)location->operations.count;
        array_each (operation, &location->operations)
            counts[UNPAIRED] += operation->launch.location == NONE;
        array_each (call, &location->device_calls)
            counts[LAUNCHES] += call->action >= DEVICE_LAUNCH && call->action <= DEVICE_OFFLOAD;
    }
    network_reduce_each(exchange->network, counts, COUNTS, REDUCE_SUM);
    g_autofree char *unpaired = text_number(counts[UNPAIRED]), *all = text_number(counts[OPERATIONS]);
    if (counts[UNPAIRED])
        warn(warnings,
             "the trace has no launch for %s of its %s kernels and copies, so waiting for them and the savings may be "
             "too low; record the calls that launch them too, for CUDA with "
             "SCOREP_CUDA_ENABLE=driver,kernel,memcpy,references",
             unpaired, all);
    if (counts[LAUNCHES] && !counts[OPERATIONS])
        warn(warnings, "the trace has launches on a device but nothing that it ran, so patan cannot tell when threads "
                       "waited for it; record its kernels and copies too, for CUDA with "
                       "SCOREP_CUDA_ENABLE=driver,kernel,memcpy,references");
}
