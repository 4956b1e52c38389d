#include "analyzer/replay/replay.h"

#include "analyzer/replay/arguments/accesses.h"
#include "analyzer/replay/arguments/device_states.h"
#include "analyzer/replay/arguments/partners.h"
#include "analyzer/replay/engine.h"

struct replaying {
    const struct trace *trace;
    const struct catalog *catalog;
    struct exchange *exchange;
    struct records *partners; /* By location, as is the next. */
    byte_array *shared;
    struct first_failure failure;
};

struct message_view {
    patan_message message;
    patan_call send, send_done, post, receive;
};

/* One location's replay. */
struct location_replay {
    const struct trace *trace;
    const struct records *partners;
    uint32_t index;
    ARRAY(struct module_run) runs;
    struct message_view view;
};

#define modules_call(replay, callback, ...) \
    array_each (run, &(replay)->runs)       \
        if (run->module->declared.callback) \
    run->module->declared.callback(&run->context, ##__VA_ARGS__)

#define any_module_has(catalog, callback)                \
    __extension__({                                      \
        bool found_ = false;                             \
        array_each (module, &(catalog)->modules)         \
            found_ |= module->declared.callback != NULL; \
        found_;                                          \
    })

/* Fills `call` and returns it; NULL if there is no such moment. */
static inline __attribute__((always_inline)) const patan_call *describe(const struct trace *trace, struct moment moment,
                                                                        patan_call *call)
{
    if (moment.location == NONE)
        return NULL;
    trace_describe_call(trace, moment, call);
    return call;
}

/* The same for a `call` that is all zero or filled already. One call often completes several messages. */
static inline __attribute__((always_inline)) const patan_call *describe_again(const struct trace *trace,
                                                                              struct moment moment, patan_call *call)
{
    return call->position == moment.position && call->location == moment.location && call->size
               ? call
               : describe(trace, moment, call);
}

static inline __attribute__((always_inline)) const patan_message *
message_describe(const struct trace *trace, const struct receive *receive, struct message_view *view)
{
    trace_describe_call(trace, receive->send, &view->send);
    describe_again(trace, receive->completion, &view->receive);
    view->message = (patan_message){.size = sizeof view->message,
                                    .communicator = receive->communicator,
                                    .tag = receive->tag,
                                    .bytes = receive->bytes,
                                    .sent_at = trace_time(trace, receive->send.location, receive->send_event),
                                    .send = &view->send,
                                    .send_done = moment_equal(receive->send_done, receive->send)
                                                     ? &view->send
                                                     : describe_again(trace, receive->send_done, &view->send_done),
                                    .post = moment_equal(receive->post, receive->completion)
                                                ? &view->receive
                                                : describe(trace, receive->post, &view->post),
                                    .receive = &view->receive};
    return &view->message;
}

static void replay_visit(struct location_replay *replay, uint32_t position)
{
    patan_call call;
    trace_describe_call(replay->trace, (struct moment){replay->index, position}, &call);
    modules_call(replay, visit, &call);
}

static void replay_receive(struct location_replay *replay, const struct receive *receive)
{
    if (receive->send.location == NONE)
        return;
    message_describe(replay->trace, receive, &replay->view);
    modules_call(replay, message, &replay->view.message);
}

static void replay_send(struct location_replay *replay, const struct receive *receive)
{
    message_describe(replay->trace, receive, &replay->view);
    modules_call(replay, send, &replay->view.message);
}

static void replay_probe(struct location_replay *replay, const struct probe *probe)
{
    if (probe->found.send.location == NONE)
        return;
    patan_call call;
    message_describe(replay->trace, &probe->found, &replay->view);
    trace_describe_call(replay->trace, probe->call, &call);
    modules_call(replay, probe, &call, &replay->view.message);
}

struct collective_view {
    patan_collective part;
    patan_call call, start, awaited, last_arrived, root_start;
};

static inline __attribute__((always_inline)) const patan_collective *
collective_describe(const struct trace *trace, const struct collective *record, struct collective_view *view)
{
    trace_describe_call(trace, record->completion, &view->call);
    view->part = (patan_collective){
        .size = sizeof view->part,
        .operation = record->operation,
        .communicator = record->communicator,
        .member_count = communicator_size(trace, record->communicator),
        .member = record->member,
        .root = record->root,
        .bytes_sent = record->bytes_sent,
        .bytes_received = record->bytes_received,
        .call = &view->call,
        .begin = MAX(view->call.enter, trace_time(trace, record->start.location, record->begin)),
        .end = trace_time(trace, record->completion.location, record->end),
        .awaited = describe(trace, record->awaited, &view->awaited),
        .awaited_begin = record->awaited_begin,
        .first_end = record->first_end,
        .start = moment_equal(record->start, record->completion) ? &view->call
                                                                 : describe(trace, record->start, &view->start),
        .last_arrived = describe(trace, record->last_arrived, &view->last_arrived),
        .last_arrived_begin = record->last_arrived_begin,
        .root_start = describe(trace, record->root_start, &view->root_start),
        .root_begin = record->root_begin};
    return &view->part;
}

static void replay_members(struct location_replay *replay, const struct collective *record, uint32_t count)
{
    const struct trace *trace = replay->trace;
    uint32_t first_location = trace->processes.items[trace->locations.items[replay->index].info.rank].first_location;
    const struct collective *parts = partners_of_collective(&replay->partners[first_location], record, count);
    if (!parts)
        return;
    g_autofree struct collective_view *views = g_new(struct collective_view, count);
    g_autofree const patan_collective **members = g_new(const patan_collective *, count);
    for (uint32_t member = 0; member < count; member++)
        members[member] = collective_describe(trace, &parts[member], &views[member]);
    modules_call(replay, members, members, count);
}

static void replay_collective(struct location_replay *replay, const struct collective *record)
{
    if (!record->matched)
        return;
    struct collective_view view;
    const patan_collective *part = collective_describe(replay->trace, record, &view);
    modules_call(replay, collective, part);
    if (part->member == 0)
        replay_members(replay, record, part->member_count);
}

static void replay_sync(struct location_replay *replay, const struct sync *record)
{
    patan_call call, awaited;
    patan_sync sync = {.size = sizeof sync,
                       .kind = record->kind,
                       .object = record->object,
                       .call = describe(replay->trace, record->call, &call),
                       .end = trace_time(replay->trace, replay->index, record->end),
                       .awaited = describe(replay->trace, record->awaited, &awaited)};
    modules_call(replay, sync, &sync);
}

static void replay_rma(struct location_replay *replay, const struct rma_call *record)
{
    if (!record->in_epoch)
        return;
    patan_call call, awaited, last_transfer, progress;
    patan_rma rma = {.size = sizeof rma,
                     .epoch = record->epoch,
                     .window = record->window,
                     .is_transfer = rma_is_transfer(record),
                     .call = describe(replay->trace, record->call, &call),
                     .awaited = describe(replay->trace, record->awaited, &awaited),
                     .last_transfer = describe(replay->trace, record->last_transfer, &last_transfer),
                     .progress = describe(replay->trace, record->progress, &progress)};
    modules_call(replay, rma, &rma);
}

static void replay_poll(struct location_replay *replay, const struct poll *record)
{
    patan_call call;
    trace_describe_call(replay->trace, record->call, &call);
    modules_call(replay, poll, &call, record->count);
}

static void replay_file_access(struct location_replay *replay, const struct file_access *record)
{
    const struct trace *trace = replay->trace;
    patan_call call;
    patan_io io = {.size = sizeof io,
                   .operation = record->operation,
                   .file = record->file,
                   .is_collective = record->is_collective,
                   .name = record->file == NONE ? "" : trace->files.items[record->file],
                   .count = record->count,
                   .bytes = record->bytes,
                   .time = file_access_time(&trace->locations.items[replay->index], record),
                   .call = describe(trace, record->call, &call)};
    modules_call(replay, io, &io);
}

static void replay_device(const patan_device *state, void *context)
{
    modules_call((struct location_replay *)context, device, state);
}

static void replay_samples(struct location_replay *replay)
{
    const struct location *location = &replay->trace->locations.items[replay->index];
    array_each (record, &location->samples) {
        const struct access *access = sample_access(location, record);
        uint32_t callpath = location->tree.nodes.items[record->node].callpath;
        patan_sample sample = {sizeof sample,
                               record - location->samples.items,
                               callpath - 1,
                               callpath_region(replay->trace, callpath)->name,
                               trace_time(replay->trace, replay->index, record->position),
                               record->weight,
                               access ? &access->seen : NULL};
        modules_call(replay, sample, &sample);
        if (access)
            modules_call(replay, access, &sample);
    }
}

static uint32_t next_visit(const struct timeline *timeline, size_t position)
{
    while (position < timeline->entries.count && timeline->entries.items[position].kind != ENTRY_ENTER)
        position++;
    return position < timeline->entries.count ? position : NONE;
}

/* Applies a macro to each stream of records, its function, and the moment at which its records are met. */
#define EACH_STREAM(apply)                                 \
    apply(partners.receives, replay_send, send);           \
    apply(own.probes, replay_probe, call);                 \
    apply(own.receives, replay_receive, completion);       \
    apply(own.collectives, replay_collective, completion); \
    apply(own.rma_calls, replay_rma, call);                \
    apply(own.polls, replay_poll, call);                   \
    apply(own.file_accesses, replay_file_access, call);    \
    apply(own.syncs, replay_sync, call)

#define FIND_FIRST(stream, function, moment) \
    first = (stream).count ? MIN(first, (stream).items->moment.position) : first
#define REPLAY_FIRST(stream, function, moment)                                           \
    for (; (stream).count && (stream).items->moment.position == first; (stream).count--) \
    function(replay, (stream).items++)

/* Merges the streams by the position of their calls. */
static void replay_records(struct location_replay *replay, bool with_visits)
{
    const struct location *location = &replay->trace->locations.items[replay->index];
    struct records own = location->records, partners = replay->partners[replay->index];
    const struct timeline *timeline = &location->timeline;
    for (uint32_t visit = with_visits ? next_visit(timeline, 0) : NONE;;) {
        uint32_t first = visit;
        EACH_STREAM(FIND_FIRST);
        if (first == NONE)
            break;
        if (first == visit) {
            replay_visit(replay, visit);
            visit = next_visit(timeline, visit + 1);
        }
        EACH_STREAM(REPLAY_FIRST);
    }
    device_states_replay(replay->trace, replay->index, replay_device, replay);
    replay_samples(replay);
    modules_call(replay, finish);
}

static void replay_shared(struct location_replay *replay, const byte_array *shared)
{
    for (size_t done = 0; done < shared->count;) {
        const struct shared_data *head = (const void *)(shared->items + done);
        array_each (run, &replay->runs)
            if (run->module == &run->catalog->modules.items[head->module])
                run->module->declared.merge(&run->context, head->location, head + 1, head->size);
        done += sizeof *head + shared_data_padded(head->size);
    }
    modules_call(replay, conclude);
}

/* For the index NONE the modules merge what the locations shared, all of which has been moved to the first's array. */
static void modules_run(struct replaying *all, uint32_t index)
{
    struct outbox detections = {.from = index, .splits = true};
    struct location_replay replay = {.trace = all->trace, .partners = all->partners, .index = index};
    array_each (module, &all->catalog->modules) {
        /* Every record is offered to every run, so a module without a use for any gets none. */
        const patan_module *m = &module->declared;
        if (!(m->visit || m->message || m->probe || m->collective || m->rma || m->poll || m->sync || m->finish ||
              m->sample || m->access || m->send || m->members || m->conclude || m->io || m->device))
            continue;
        struct module_run *run = array_push(&replay.runs);
        module_run_init(run, module, all->catalog, all->trace, index);
        run->detections = &detections;
        run->shared = index == NONE ? NULL : &all->shared[index];
        run->context.state = g_malloc0(module->declared.state_size);
    }
    if (index == NONE)
        replay_shared(&replay, all->shared);
    else
        replay_records(&replay, replay_needs_all_calls(all->catalog));
    array_each (run, &replay.runs) {
        first_failure_note(&all->failure, index, run->error);
        g_free(run->context.state);
    }
    array_free(&replay.runs);
    exchange_hand_in(all->exchange, &detections);
}

static void replay_location(uint32_t index, void *context)
{
    modules_run(context, index);
}

static void merge_at_first_location(uint32_t index, void *context)
{
    if (index == 0)
        modules_run(context, NONE);
}

bool replay_patterns(struct trace *trace, const struct catalog *catalog, struct exchange *exchange, GError **error)
{
    devices_find_busy(trace, exchange);
    g_autofree struct records *partners =
        partners_gather(trace, any_module_has(catalog, send), any_module_has(catalog, members), exchange);
    g_autofree byte_array *shared = g_new0(byte_array, trace->locations.count + 1);
    struct replaying all = {.trace = trace, .catalog = catalog, .exchange = exchange, partners, shared};
    accesses_index(trace, any_module_has(catalog, sample), exchange);
    exchange_each_location(exchange, replay_location, &all);
    span_each (index, exchange->locations) {
        records_free(&partners[index]);
        if (index > 0)
            array_move(shared, &shared[index]);
    }
    if (any_module_has(catalog, merge) || any_module_has(catalog, conclude)) {
        network_gather(exchange->network, shared);
        exchange_each_location(exchange, merge_at_first_location, &all);
    }
    array_free(shared);
    return network_agree(exchange->network, first_failure_report(&all.failure, error), error);
}

bool replay_needs_all_calls(const struct catalog *catalog)
{
    return any_module_has(catalog, visit);
}
