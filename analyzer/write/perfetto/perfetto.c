/*
 * Chrome's trace-event JSON. A rank is a process and a location a thread; a wait is a slice inside its call, and a
 * message a flow. Ids count from 1, as Perfetto takes 0 for the kernel's idle task.
 */
#include "analyzer/write/perfetto/perfetto.h"

#include <inttypes.h>

#include "analyzer/analysis/analysis.h"

struct writer {
    FILE *file;
    struct timeline_source source;
    char **regions, **metrics; /* Their names as JSON strings. */
};

/* The calls that are open on a location's track. */
struct track {
    uint32_t location, callpath;
};

static char *quoted(const char *text)
{
    json_t *string = json_string(text);
    char *dump = json_dumps(string, JSON_ENCODE_ANY), *copy = g_strdup(dump);
    free(dump);
    json_decref(string);
    return copy;
}

static void write_microseconds(FILE *file, const char *key, patan_time time)
{
    fprintf(file, ",\"%s\":%s%" PRId64 ".%03d", key, time < 0 ? "-" : "", ABS(time / 1000), (int)ABS(time % 1000));
}

/* Leaves the event's object open. */
static void event_begin(const struct writer *writer, char phase, uint32_t location, patan_time time)
{
    fprintf(writer->file, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u", phase,
            writer->source.trace->locations.items[location].info.rank + 1, location + 1);
    write_microseconds(writer->file, "ts", time);
}

static void slice_end(const struct writer *writer, uint32_t location, patan_time time)
{
    event_begin(writer, 'E', location, time);
    fputc('}', writer->file);
}

static void track_move(const struct writer *writer, struct track *track, uint32_t callpath, patan_time time)
{
    const struct call_tree *tree = &writer->source.trace->tree;
    const struct call_node *nodes = tree->nodes.items;
    uint32_t common = call_tree_common_ancestor(tree, track->callpath, callpath);
    for (; track->callpath != common; track->callpath = nodes[track->callpath].parent)
        slice_end(writer, track->location, time);
    while (track->callpath != callpath) {
        uint32_t callee = callpath;
        while (nodes[callee].parent != track->callpath)
            callee = nodes[callee].parent;
        event_begin(writer, 'B', track->location, time);
        fprintf(writer->file, ",\"cat\":\"%s\",\"name\":%s}", share_names[share_of_kind(nodes[callee].kind)],
                writer->regions[nodes[callee].region]);
        track->callpath = callee;
    }
}

/* The part of the wait that lies in the stretch. */
static void write_wait(const struct writer *writer, uint32_t location, const struct detection *detection,
                       struct stretch within)
{
    const struct trace *trace = writer->source.trace;
    struct detail_item wait = item_of_wait(trace, location, detection);
    within = stretch_within(within, (struct stretch){wait.from, wait.until});
    if (within.from >= within.until)
        return;
    event_begin(writer, 'B', location, within.from);
    fprintf(writer->file, ",\"cat\":\"%s\",\"name\":%s", wait.metric == METRIC_OMP_IDLE_THREADS ? "idle" : "wait",
            writer->metrics[wait.metric]);
    if (wait.peer != NONE) {
        const patan_location *cause = &trace->locations.items[wait.peer].info;
        fprintf(writer->file, ",\"args\":{\"cause_rank\":%u,\"cause_thread\":%u", cause->rank, cause->thread);
        if (wait.peer_callpath != OUTSIDE)
            fprintf(writer->file, ",\"cause_call\":%s",
                    writer->regions[trace->tree.nodes.items[wait.peer_callpath].region]);
        fputc('}', writer->file);
    }
    fputc('}', writer->file);
    slice_end(writer, location, within.until);
}

/* Writes the waits of a stretch in which the call stack stays as it is, and drops those that end in it. */
static void write_waits(const struct writer *writer, uint32_t location, struct range *waits, struct stretch stay)
{
    for (; waits->first < waits->end; waits->first++) {
        const struct detection *wait = &writer->source.blame->locations[location].waits.items[waits->first];
        if (wait->from < stay.until)
            write_wait(writer, location, wait, stay);
        if (wait->until > stay.until)
            break;
    }
}

static void write_calls(struct writer *writer, uint32_t index, struct stretch window)
{
    const struct location *location = &writer->source.trace->locations.items[index];
    struct excerpt excerpt = timeline_excerpt(&writer->source, index, window);
    struct track track = {index, OUTSIDE};
    patan_time since = window.from;
    for (size_t i = excerpt.entries.first; i < excerpt.entries.end; i++) {
        if (i == excerpt.entries.first || entry_is_step(location, i)) {
            patan_time time = MAX(location->timeline.entries.items[i].time, window.from);
            write_waits(writer, index, &excerpt.waits, (struct stretch){since, time});
            track_move(writer, &track, location_callpath(location, i), time);
            since = time;
        }
    }
    write_waits(writer, index, &excerpt.waits, (struct stretch){since, window.until});
    track_move(writer, &track, OUTSIDE, window.until);
}

/* A flow's ends attach to the slices around them, so the second lies just before the receiving call returns. */
static void write_flows(struct writer *writer, uint32_t index, struct stretch window)
{
    struct range arrivals = timeline_excerpt(&writer->source, index, window).arrivals;
    for (size_t i = arrivals.first; i < arrivals.end; i++) {
        struct detail_item message =
            item_of_arrival(writer->source.trace, index, &writer->source.arrivals[index].items[i]);
        patan_time end = MAX(message.from, message.until - 1);
        if (message.peer_time < window.from || message.peer_time > end)
            continue;
        uint64_t id = ((uint64_t)index << 30) + i + 1;
        event_begin(writer, 's', message.peer, message.peer_time);
        fprintf(writer->file,
                ",\"cat\":\"message\",\"name\":\"message\",\"id\":%" PRIu64 ",\"args\":{\"bytes\":%" PRIu64 "}}", id,
                message.bytes);
        event_begin(writer, 'f', index, end);
        fprintf(writer->file, ",\"cat\":\"message\",\"name\":\"message\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", id);
    }
}

/* It has a track of its own, with the ids after the last rank's and the last location's. */
static void write_critical_path(struct writer *writer, uint32_t index, struct stretch window)
{
    const struct trace *trace = writer->source.trace;
    const patan_location *info = &trace->locations.items[index].info;
    struct range critical = timeline_excerpt(&writer->source, index, window).critical;
    for (size_t i = critical.end; i-- > critical.first;) {
        struct stretch part = stretch_within(writer->source.blame->locations[index].critical.items[i], window);
        fprintf(writer->file, ",\n{\"ph\":\"X\",\"pid\":%zu,\"tid\":%zu", trace->processes.count + 1,
                trace->locations.count + 1);
        write_microseconds(writer->file, "ts", part.from);
        write_microseconds(writer->file, "dur", part.until - part.from);
        fprintf(writer->file, ",\"cat\":\"critical\",\"name\":\"rank %u, thread %u\"}", info->rank, info->thread);
    }
}

/* Takes over the name. */
static void write_name(FILE *file, const char *of, size_t rank, size_t location, char *name)
{
    g_autofree char *text = quoted(name);
    fprintf(file, "{\"ph\":\"M\",\"pid\":%zu,\"tid\":%zu,\"name\":\"%s_name\",\"args\":{\"name\":%s}}", rank + 1,
            location + 1, of, text);
    g_free(name);
}

static void write_names(FILE *file, const struct trace *trace)
{
    write_name(file, "process", trace->processes.count, trace->locations.count, g_strdup("Critical path"));
    array_each (location, &trace->locations) {
        const patan_location *info = &location->info;
        size_t index = location - trace->locations.items;
        if (info->thread == 0) {
            fputs(",\n", file);
            write_name(file, "process", info->rank, index, g_strdup_printf("rank %u on %s", info->rank, info->node));
        }
        fputs(",\n", file);
        write_name(file, "thread", info->rank, index, g_strdup_printf("thread %u", info->thread));
    }
}

/* The other workers' text goes to the leader in turn, a buffer at a time; an empty one ends a turn. */
static ssize_t send_text(void *network, const char *text, size_t size)
{
    byte_array nothing = network_join_bytes(network, text, size, false);
    network_max(network, size > 0);
    array_free(&nothing);
    return (ssize_t)size;
}

static void await_text(const struct network *network, FILE *file)
{
    do {
        byte_array text = network_join_bytes(network, NULL, 0, false);
        if (text.count)
            fwrite(text.items, 1, text.count, file);
        array_free(&text);
    } while (network_max(network, false));
}

typedef void perfetto_pass(struct writer *writer, uint32_t location, struct stretch window);

static void pass_write(struct writer *writer, const struct analysis *analysis, perfetto_pass *pass)
{
    const struct network *network = analysis->exchange->network;
    const struct activity *activity = &analysis->activity;
    const struct stretch *windows = activity->requested.count ? activity->requested.items : &writer->source.span;
    for (uint32_t worker = 0; worker < network->worker_count; worker++) {
        if (worker != network->worker) {
            if (worker)
                await_text(network, writer->file);
            continue;
        }
        span_each (location, analysis->exchange->locations)
            for (size_t i = 0; i < MAX(activity->requested.count, 1) && !ferror(writer->file); i++)
                pass(writer, location, windows[i]);
        if (worker) {
            fflush(writer->file);
            send_text((void *)network, NULL, 0);
        }
    }
}

static void events_write(FILE *file, const struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    const struct activity *activity = &analysis->activity;
    g_auto(GStrv) regions = g_new0(char *, trace->regions.count + 1);
    g_auto(GStrv) metrics = g_new0(char *, analysis->catalog->metrics.count + 1);
    for (size_t i = 0; i < trace->regions.count; i++)
        regions[i] = quoted(trace->regions.items[i].name ?: "");
    for (size_t i = 0; i < analysis->catalog->metrics.count; i++)
        metrics[i] = quoted(analysis->catalog->metrics.items[i].declared.name);
    struct writer writer = {
        file, {trace, &analysis->blame, activity->arrivals.items, activity->outline.span}, regions, metrics};
    /* Flows come last: among events of the same time, a slice has to be open before a flow can attach to it. */
    pass_write(&writer, analysis, write_calls);
    pass_write(&writer, analysis, write_critical_path);
    pass_write(&writer, analysis, write_flows);
}

bool perfetto_write(FILE *file, const struct result *result, G_GNUC_UNUSED GError **error)
{
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", file);
    write_names(file, result->analysis->trace);
    network_max(result->analysis->exchange->network, true);
    events_write(file, result->analysis);
    fputs("\n]}\n", file);
    return true;
}

void perfetto_assist(const struct analysis *analysis)
{
    static char buffer[1 << 20];
    const struct network *network = analysis->exchange->network;
    while (network_max(network, false)) {
        FILE *file = fopencookie((void *)network, "w", (cookie_io_functions_t){.write = send_text});
        setvbuf(file, buffer, _IOFBF, sizeof buffer);
        events_write(file, analysis);
        fclose(file);
    }
}
