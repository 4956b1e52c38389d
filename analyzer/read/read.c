#include "analyzer/read/read.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "analyzer/model/during.h"
#include "analyzer/read/events/reader.h"

/* An event adds at most three entries and one record, so positions and request handles fit their 32 bits. */
#define MAX_EVENTS ((UINT64_C(1) << 30) - 1)

enum { MOST_RESERVED = 1 << 16 };

#define HANDLER(number, name, FIELDS) .name = on_##name,
static const struct event_callbacks handlers = {
    .BufferFlush = on_BufferFlush, .Metric = on_Metric, .ProgramBegin = on_ProgramBegin, EVENT_RECORDS(HANDLER)};

struct reading {
    struct anchor anchor;
    const struct read_options *options;
    struct exchange *exchange;
    struct definitions definitions;
    ARRAY(struct damage) damage; /* By location. */
    struct requests *requests;
    bool has_local_definitions, declares_events;
    atomic_uint done;
    struct first_failure failure;
};

static bool local_definitions_exist(const struct reading *reading, const struct location *location)
{
    g_autofree char *path = anchor_location_path(&reading->anchor, location->archive_id, "def");
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Running out of descriptors is no fault of the trace's, and must not pass for one. Keeps errno. */
static bool file_open(struct record_file *file, const char *path, uint64_t chunk_size, GError **error)
{
    if (record_file_open(file, path, chunk_size))
        return true;
    int cause = errno;
    if (cause == EMFILE || cause == ENFILE)
        fail(error, "cannot open %s: %s; use fewer threads (-j), or raise ulimit -n", path, g_strerror(cause));
    errno = cause;
    return false;
}

/* An archive has them for all locations, or for none. */
static bool read_local_definitions(const struct reading *reading, const struct location *location,
                                   struct local_definitions *local, GError **error)
{
    if (!reading->has_local_definitions)
        return true;
    g_autofree char *path = anchor_location_path(&reading->anchor, location->archive_id, "def");
    struct record_file file;
    if (!file_open(&file, path, reading->anchor.definition_chunk_size, error))
        return false;
    bool is_whole = local_definitions_read(local, &file);
    record_file_close(&file);
    return is_whole;
}

static bool check_limits(const struct location *location, GError **error)
{
    if (location->facts.events > MAX_EVENTS)
        return fail(error,
                    "rank %u has over a billion events on one thread, which is patan's limit; trace a shorter run",
                    location->info.rank);
    if (location->tree.nodes.count > MAX_CALL_PATHS)
        return fail(error,
                    "rank %u has over 4,194,304 call paths on one thread, which is patan's limit; filter out recursive "
                    "functions",
                    location->info.rank);
    return true;
}

static void read_events(const struct reading *reading, struct reader *reader, GError **error)
{
    struct location *location = reader->location;
    g_autofree char *path = anchor_location_path(&reading->anchor, location->archive_id, "evt");
    struct event_file file = {0};
    if (!file_open(&file.records, path, reading->anchor.event_chunk_size, error)) {
        /* A location without events needs no files, but some recorders declare none for any. */
        reader->damage->counts[DAMAGE_MISSING_FILE] += errno != ENOENT || location->declared_events ||
                                                       !reading->declares_events ||
                                                       local_definitions_exist(reading, location);
        return;
    }
    if (read_local_definitions(reading, location, &file.local, error)) {
        /* Most events make an entry, and few take under ten bytes. Growing a small array means copying it. */
        array_reserve(&location->timeline.entries,
                      MIN(MIN(location->declared_events, file.records.size / 10), MOST_RESERVED));
        struct event_callbacks callbacks = handlers;
        if (location_is_stream(location)) {
            callbacks.Enter = on_stream_Enter;
            callbacks.Leave = on_stream_Leave;
        }
        enum file_status status;
        do {
            status = event_file_read_some(&file, &callbacks, reader);
            location->facts.events = file.count;
        } while (check_limits(location, error) && status == FILE_UNFINISHED);
        reader->damage->counts[DAMAGE_CUT_FILE] += status == FILE_DAMAGED;
    } else {
        reader->damage->counts[DAMAGE_LOCAL_DEFINITIONS]++;
    }
    event_file_close(&file);
}

static void read_location(uint32_t index, void *context)
{
    struct reading *reading = context;
    struct trace *trace = reading->definitions.trace;
    /* Neighbouring locations share cache lines, so each is built up in a private copy. */
    struct location location = trace->locations.items[index];
    struct damage damage = {0};
    struct requests requests = {0};
    struct reader reader = {.definitions = &reading->definitions,
                            .trace = trace,
                            .location = &location,
                            .index = index,
                            .damage = &damage,
                            .requests = &requests,
                            .index_all_calls = reading->options->index_all_calls,
                            .tick = OTF2_UNDEFINED_TIMESTAMP,
                            .now = -TIME_LIMIT,
                            .flush_begin = INT64_MAX,
                            .unfinished = NONE,
                            .gap.last = NONE,
                            .device.open.enter = NONE,
                            .fork = NONE,
                            .joiner = NONE};
    call_tree_init(&location.tree);
    reader.tasking.current = team_events_implicit_task(&reader);
    GError *error = NULL;
    read_events(reading, &reader, &error);
    reader_finish(&reader);

    trace->locations.items[index] = location;
    reading->damage.items[index] = damage;
    reading->requests[index] = requests;
    first_failure_note(&reading->failure, index, error);
    if (reading->options->progress)
        reading->options->progress("reading", atomic_fetch_add(&reading->done, 1) + 1,
                                   reading->exchange->locations.end - reading->exchange->locations.first);
}

static void join_threads(uint32_t process, void *context)
{
    struct reading *reading = context;
    struct trace *trace = reading->definitions.trace;
    requests_join_threads(trace, process, reading->requests, reading->damage.items);
    for (uint32_t thread = 0; thread < trace->processes.items[process].location_count; thread++)
        records_move(&trace->processes.items[process].records, &process_location(trace, process, thread)->records);
}

static bool check_not_empty(const struct reading *reading, const struct trace *trace, GError **error)
{
    bool unreadable = false, has_calls = false;
    for (size_t i = 0; i < trace->locations.count; i++) {
        const uint64_t *counts = reading->damage.items[i].counts;
        unreadable |= counts[DAMAGE_MISSING_FILE] || counts[DAMAGE_CUT_FILE] || counts[DAMAGE_LOCAL_DEFINITIONS];
        has_calls |= trace->locations.items[i].timeline.entries.count > 0;
    }
    if (network_max(reading->exchange->network, has_calls))
        return true;
    if (unreadable)
        return fail(error,
                    "none of the event files of %s can be read, as they or their .def files are missing, cut short or "
                    "damaged; they belong in the folder of the same name, so "
                    "copy that too",
                    reading->anchor.path);
    return fail(error, "%s holds no calls; record the trace again", reading->anchor.path);
}

static void processes_divide(struct trace *trace, struct exchange *exchange)
{
    g_autofree struct workload *workloads = g_new0(struct workload, trace->processes.count);
    array_each (location, &trace->locations) {
        workloads[location->info.rank].weight += 1 + (double)MIN(location->declared_events, MAX_EVENTS);
        workloads[location->info.rank].locations++;
    }
    exchange_divide(exchange, workloads, trace->processes.count);
    array_each (location, &trace->locations)
        location->is_remote = !exchange_owns(exchange, location - trace->locations.items);
}

static void damage_share(struct reading *reading)
{
    struct span own = reading->exchange->locations;
    reading->damage.count = own.end - own.first;
    memmove(reading->damage.items, reading->damage.items + own.first, reading->damage.count * sizeof(struct damage));
    network_share(reading->exchange->network, &reading->damage);
}

static bool read_locations(struct reading *reading, struct trace *trace, GPtrArray *warnings, GError **error)
{
    const struct network *network = reading->exchange->network;
    processes_divide(trace, reading->exchange);
    array_reserve(&reading->damage, trace->locations.count);
    reading->requests = g_new0(struct requests, trace->locations.count);
    reading->has_local_definitions = reading->anchor.needs_local_definitions;
    array_each (location, &trace->locations) {
        reading->has_local_definitions = reading->has_local_definitions || local_definitions_exist(reading, location);
        reading->declares_events |= location->declared_events > 0;
    }

    exchange_each_location(reading->exchange, read_location, reading);
    exchange_each_process(reading->exchange, join_threads, reading);
    definitions_name_programs(trace, network);
    damage_share(reading);
    damage_report(trace, reading->damage.items, warnings);
    remarks_gather(trace, network, warnings);
    return network_agree(network, first_failure_report(&reading->failure, error), error) &&
           check_not_empty(reading, trace, error);
}

static bool read_definitions(struct reading *reading, const char *anchor, struct trace *trace, GPtrArray *warnings,
                             GError **error)
{
    if (!anchor_read(&reading->anchor, anchor, error))
        return false;
    if (reading->anchor.is_cut)
        warn(warnings, "%s is cut short or damaged, but only after the part that the analysis needs", anchor);
    return definitions_read(&reading->definitions, &reading->anchor, trace, warnings, error);
}

struct trace *trace_read(const char *anchor, const struct read_options *options, struct exchange *exchange,
                         GPtrArray *warnings, GError **error)
{
    struct trace *trace = g_new0(struct trace, 1);
    trace->during = ALL_TIME;
    trace->strings = g_string_chunk_new(1 << 16);
    struct reading reading = {.options = options, .exchange = exchange};
    bool ok = network_agree(exchange->network, read_definitions(&reading, anchor, trace, warnings, error), error) &&
              read_locations(&reading, trace, warnings, error);
    definitions_free(&reading.definitions);
    array_free(&reading.damage);
    g_free(reading.requests);
    if (!ok) {
        trace_free(trace);
        return NULL;
    }
    return trace;
}
