/*
 * What a call, or an operation, had to wait for on a device. Where the trace names a stream or an event, that is
 * certain. Runtimes also block without saying so, as in cudaFree or behind the default stream, and then the times tell:
 * the wait ends just after an operation does.
 */
#include "analyzer/match/match.h"
#include "analyzer/model/devices.h"
#include "analyzer/support/failure.h"
#include "analyzer/support/text.h"

/* The last that was recorded under an id. */
struct event {
    patan_time recorded;
    uint32_t stream;
};

struct matching {
    struct trace *trace;
    ARRAY(uint32_t) streams;
    ARRAY(struct event) events;
    struct id_map event_by_id;
    struct id_map awaited_last;        /* (thread, stream) to an operation's index. */
    struct id_map operation_by_launch; /* To an index into `launched`. */
    ARRAY(struct operation_place) launched;
    bool has_one_device;
    int64_t contradictions; /* Synchronisations that returned before what they must have awaited had ended. */
};

static const struct operation_place no_operation = {NONE, 0};

static patan_time operation_end(const struct trace *trace, struct operation_place place)
{
    return place.stream == NONE ? INT64_MIN : operation_times(trace, place).until;
}

static patan_time launch_time(const struct trace *trace, uint32_t stream, const struct device_operation *operation)
{
    return operation->launch.location == NONE
               ? INT64_MIN / 2
               : MIN(moment_time(trace, operation->launch), trace_time(trace, stream, operation->enter));
}

/* The stream's last operation that was launched by one time and had ended by another. */
static struct operation_place last_done(const struct trace *trace, uint32_t stream, patan_time launched,
                                        patan_time ended, patan_time tolerance)
{
    size_t count = array_count_leading(operation, &trace->locations.items[stream].operations,
                                       launch_time(trace, stream, operation) <= launched &&
                                           trace_time(trace, stream, operation->enter) < ended + !tolerance &&
                                           trace_time(trace, stream, operation->leave) <= ended + tolerance);
    return count ? (struct operation_place){stream, count - 1} : no_operation;
}

/* Of all streams' operations that were launched by a time, the one whose end is nearest to another. */
static struct operation_place nearest_done(const struct matching *matching, patan_time launched, patan_time ended,
                                           patan_time tolerated, uint32_t except)
{
    struct operation_place nearest = no_operation;
    array_each (stream, &matching->streams) {
        for (patan_time tolerance = 0; *stream != except && tolerance <= tolerated; tolerance += tolerated) {
            struct operation_place place = last_done(matching->trace, *stream, launched, ended, tolerance);
            if (place.stream != NONE &&
                (nearest.stream == NONE || ABS(operation_end(matching->trace, place) - ended) <
                                               ABS(operation_end(matching->trace, nearest) - ended)))
                nearest = place;
        }
    }
    return nearest;
}

enum { LEAST_UNANNOUNCED = 5 * DEVICE_CLOCK_ERROR, MOST_LATENESS_PART = 10 };

/* Whether what could have ended, or begun, at `stretch.from` did so only at its other end because of the operation. */
static bool is_no_chance(const struct trace *trace, struct operation_place place, struct stretch stretch)
{
    patan_time waited = place.stream == NONE ? 0 : operation_end(trace, place) - stretch.from;
    return waited >= LEAST_UNANNOUNCED && ABS(stretch.until - stretch.from - waited) <= waited / MOST_LATENESS_PART;
}

/* ---- Calls ---- */

/* Queries in a row, with next to nothing between them, are one wait. */
static bool query_is_repeated(const struct location *thread, uint32_t index)
{
    const struct device_call *call = &thread->device_calls.items[index];
    const struct entry *entries = thread->timeline.entries.items;
    return index + 1 < thread->device_calls.count && call->action == DEVICE_QUERY && call[1].action == DEVICE_QUERY &&
           call->leave + 1 == call[1].enter &&
           entries[call[1].enter].time - entries[call->leave].time <= DEVICE_CLOCK_ERROR;
}

struct waiter {
    const struct timed_call *timed;
    struct device_wait wait;
    struct stretch rest; /* The part of the call that nothing explains yet. */
};

static void wait_add(struct matching *matching, struct waiter *waiter, struct operation_place awaited)
{
    if (awaited.stream == NONE)
        return;
    uint32_t location = waiter->timed->location;
    patan_time end = operation_end(matching->trace, awaited);
    /* An earlier wait of the thread's for the same operation implies this one. */
    if (id_map_put(&matching->awaited_last, id_pair(location, awaited.stream), awaited.index) == awaited.index &&
        end <= waiter->rest.from)
        return;
    waiter->wait.awaited = awaited;
    *array_push(&matching->trace->locations.items[location].device_waits) = waiter->wait;
    waiter->rest.from = MAX(waiter->rest.from, end);
}

static const struct event *event_find(const struct matching *matching, uint64_t id)
{
    uint32_t index = id == NO_ID ? NONE : id_map_get(&matching->event_by_id, id);
    return index == NONE || matching->events.items[index].stream == NONE ? NULL : &matching->events.items[index];
}

/* An operation that seems to end a little after a long synchronisation is still what that waited for. */
static patan_time lateness_tolerated(struct stretch call)
{
    return MAX(DEVICE_CLOCK_ERROR, (call.until - call.from) / MOST_LATENESS_PART);
}

/* For what was launched on the stream by a time. */
static void stream_await(struct matching *matching, struct waiter *waiter, uint32_t stream, patan_time launched,
                         bool is_certain)
{
    const struct trace *trace = matching->trace;
    const struct timed_call *timed = waiter->timed;
    struct operation_place done = last_done(trace, stream, launched, timed->when.until,
                                            is_certain ? lateness_tolerated(timed->when) : DEVICE_CLOCK_ERROR);
    wait_add(matching, waiter, done);
    const struct location *location = &trace->locations.items[stream];
    uint32_t next = done.stream == NONE ? 0 : done.index + 1;
    if (is_certain && next < location->operations.count &&
        location->operations.items[next].launch.location == timed->location &&
        launch_time(trace, stream, &location->operations.items[next]) < launched &&
        trace_time(trace, stream, location->operations.items[next].leave) > timed->when.until + DEVICE_CLOCK_ERROR)
        matching->contradictions++;
}

static void own_operation_await(struct matching *matching, struct waiter *waiter)
{
    const struct timed_call *timed = waiter->timed;
    enum device_action action = timed->call->action;
    uint32_t own = id_map_get(&matching->operation_by_launch, id_pair(timed->location, timed->call->enter));
    if (own == NONE)
        return;
    struct operation_place place = matching->launched.items[own], before = {place.stream, place.index - 1};
    struct stretch runs = operation_times(matching->trace, place);
    patan_time leave = timed->when.until;
    if (runs.from < leave && runs.until <= leave + (action == DEVICE_COPY_TO ? 0 : lateness_tolerated(timed->when)))
        wait_add(matching, waiter, place);
    /* A copy to the device may return once its data are buffered, but not before the stream has drained. */
    else if (action != DEVICE_OFFLOAD && place.index && operation_end(matching->trace, before) <= leave)
        wait_add(matching, waiter, before);
}

static void waits_add_announced(struct matching *matching, struct waiter *waiter)
{
    const struct device_call *call = waiter->timed->call;
    const struct event *event = event_find(matching, call->id);
    struct stretch when = waiter->rest;
    bool must_be_done = call->action != DEVICE_QUERY;
    if (call->action == DEVICE_SYNC_ALL) {
        /* The trace does not say which device is meant. Another's streams are still busy, or were done by chance. */
        array_each (stream, &matching->streams)
            stream_await(matching, waiter, *stream, when.from, matching->has_one_device);
    } else if (call->action >= DEVICE_SYNC_STREAM && call->action <= DEVICE_QUERY) {
        if (event)
            stream_await(matching, waiter, event->stream, event->recorded, must_be_done);
        else if (call->stream != NONE && call->action != DEVICE_SYNC_EVENT)
            stream_await(matching, waiter, call->stream, when.from, must_be_done);
        else
            wait_add(matching, waiter, nearest_done(matching, when.from, when.until, lateness_tolerated(when), NONE));
    } else if (call->action == DEVICE_OFFLOAD || (call->action >= DEVICE_COPY && call->action <= DEVICE_COPY_FROM)) {
        own_operation_await(matching, waiter);
    }
}

static void call_match(struct matching *matching, const struct timed_call *timed)
{
    const struct trace *trace = matching->trace;
    const struct location *thread = &trace->locations.items[timed->location];
    uint32_t index = timed->call - thread->device_calls.items;
    struct waiter waiter = {timed, {index, index, no_operation}, timed->when};
    if (timed->call->action == DEVICE_QUERY) {
        if (query_is_repeated(thread, index))
            return;
        while (waiter.wait.first > 0 && query_is_repeated(thread, waiter.wait.first - 1))
            waiter.wait.first--;
        if (waiter.wait.first == index)
            return;
        waiter.rest.from = trace_time(trace, timed->location, thread->device_calls.items[waiter.wait.first].enter);
    }
    waits_add_announced(matching, &waiter);
    if (waiter.rest.until - waiter.rest.from < LEAST_UNANNOUNCED - DEVICE_CLOCK_ERROR)
        return;
    struct operation_place nearest =
        nearest_done(matching, timed->when.from, timed->when.until, DEVICE_CLOCK_ERROR, NONE);
    if (!is_no_chance(trace, nearest, waiter.rest))
        return;
    /* In a stream that stays busy something always ends just then. Only a launch waits for that, in a full queue. */
    const struct location *stream = &trace->locations.items[nearest.stream];
    if (device_action_launches(timed->call->action) || nearest.index + 1 == stream->operations.count ||
        stream->operations.items[nearest.index + 1].launch.location == NONE ||
        launch_time(trace, nearest.stream, &stream->operations.items[nearest.index + 1]) > timed->when.from)
        wait_add(matching, &waiter, nearest);
}

/* ---- Streams ---- */

/* The later start keeps the links free of cycles. */
static void link_add(struct trace *trace, struct operation_place place, struct operation_place after)
{
    if (after.stream != NONE && after.stream != place.stream &&
        operation_times(trace, after).from < operation_times(trace, place).from)
        *array_push(&trace->locations.items[place.stream].stream_links) = (struct stream_link){place.index, after};
}

static void order_match(struct matching *matching, const struct timed_call *timed)
{
    struct trace *trace = matching->trace;
    const struct event *event = event_find(matching, timed->call->id);
    uint32_t stream = timed->call->stream;
    if (!event || stream == NONE)
        return;
    const struct location *location = &trace->locations.items[stream];
    struct operation_place next = {stream,
                                   array_count_leading(operation, &location->operations,
                                                       launch_time(trace, stream, operation) <= timed->when.from)};
    if (next.index < location->operations.count)
        link_add(
            trace, next,
            last_done(trace, event->stream, event->recorded, operation_times(trace, next).from, DEVICE_CLOCK_ERROR));
}

/* The links are in order afterwards. */
static void links_add_unannounced(struct matching *matching, uint32_t stream)
{
    struct trace *trace = matching->trace;
    struct location *location = &trace->locations.items[stream];
    ARRAY(struct stream_link) found = {0};
    array_sort(&location->stream_links, a->operation < b->operation);
    for (struct operation_place place = {stream, 0}; place.index < location->operations.count; place.index++) {
        struct moment issue = operation_at(trace, place)->issue;
        struct stretch held = {MAX(issue.location == NONE ? INT64_MIN : moment_time(trace, issue),
                                   operation_end(trace, operation_predecessor(trace, place))),
                               operation_times(trace, place).from};
        if (held.from == INT64_MIN || held.until - held.from < LEAST_UNANNOUNCED - DEVICE_CLOCK_ERROR)
            continue;
        struct operation_place nearest = nearest_done(matching, held.until, held.until, DEVICE_CLOCK_ERROR, stream);
        if (is_no_chance(trace, nearest, held))
            *array_push(&found) = (struct stream_link){place.index, nearest};
    }
    array_each (link, &found)
        link_add(trace, (struct operation_place){stream, link->operation}, link->after);
    array_sort(&location->stream_links, a->operation < b->operation);
    array_free(&found);
}

static void streams_list(struct matching *matching, const struct process *process)
{
    for (uint32_t index = process->first_location; index < process->first_location + process->location_count; index++) {
        const struct location *stream = &matching->trace->locations.items[index];
        if (stream->operations.count)
            *array_push(&matching->streams) = index;
        array_each (operation, &stream->operations) {
            if (operation->launch.location == NONE)
                continue;
            id_map_put(&matching->operation_by_launch, moment_key(operation->launch), matching->launched.count);
            *array_push(&matching->launched) = (struct operation_place){index, operation - stream->operations.items};
        }
    }
}

struct all_matching {
    struct trace *trace;
    _Atomic int64_t contradictions;
};

static void process_match(uint32_t rank, void *context)
{
    struct all_matching *all = context;
    const struct process *process = &all->trace->processes.items[rank];
    struct matching matching = {all->trace, .has_one_device = process->device_count == 1};
    streams_list(&matching, process);
    timed_call_array calls = matching.streams.count ? device_calls_merge(all->trace, process) : (timed_call_array){0};
    array_each (timed, &calls) {
        const struct device_call *call = timed->call;
        if (call->action == DEVICE_RECORD_EVENT && call->id != NO_ID)
            *array_find_or_add(&matching.events, &matching.event_by_id, call->id, 0, NONE) =
                (struct event){timed->when.from, call->stream};
        else if (call->action == DEVICE_ORDER_STREAM)
            order_match(&matching, timed);
        else
            call_match(&matching, timed);
    }
    array_each (stream, &matching.streams)
        links_add_unannounced(&matching, *stream);
    all->contradictions += matching.contradictions;
    array_free(&calls);
    array_free(&matching.streams);
    array_free(&matching.events);
    array_free(&matching.launched);
    id_map_free(&matching.event_by_id);
    id_map_free(&matching.awaited_last);
    id_map_free(&matching.operation_by_launch);
}

void match_device_waits(struct trace *trace, struct exchange *exchange, GPtrArray *warnings)
{
    if (!trace->devices.count)
        return;
    struct all_matching all = {trace, 0};
    exchange_each_process(exchange, process_match, &all);
    int64_t contradictions = network_sum(exchange->network, all.contradictions);
    g_autofree char *count = text_count(contradictions, "synchronisation");
    if (contradictions)
        warn(warnings,
             "%s returned before the device was done, so waiting for it and the savings are too low: the recorder has "
             "its clock wrong, or has lost launches",
             count);
}
