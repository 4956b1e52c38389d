/*
 * Chrome's trace-event JSON. A rank is a process and a location a thread; a wait is a slice inside its call, and a
 * message or a launch a flow. Ids count from 1, as Perfetto takes 0 for the kernel's idle task.
 */
#include <inttypes.h>

#include "analyzer/write/writers.h"

struct writer {
    FILE *file;
    const struct result *result;
    char **calls, **metrics; /* Their names as JSON strings. */
    uint32_t idle_metric, rank_count;
};

static char *quoted(const char *text)
{
    json_auto_t *string = json_string(text);
    return json_dumps(string, JSON_ENCODE_ANY);
}

/* Within its rank. */
static char *location_name(const struct result_location *location)
{
    return location->device == NONE ? g_strdup_printf("thread %u", location->thread)
                                    : g_strdup_printf("device %u, stream %u", location->device, location->stream);
}

static void write_microseconds(FILE *file, const char *key, patan_time time)
{
    fprintf(file, ",\"%s\":%s%" PRId64 ".%03d", key, time < 0 ? "-" : "", ABS(time / 1000), (int)ABS(time % 1000));
}

/* Leaves the event's object open. */
static void event_begin(const struct writer *writer, char phase, uint32_t location, patan_time time)
{
    fprintf(writer->file, ",\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u", phase,
            writer->result->locations.items[location].rank + 1, location + 1);
    write_microseconds(writer->file, "ts", time);
}

static void slice_begin(const struct writer *writer, const struct detail_item *item, const char *category,
                        const char *name)
{
    event_begin(writer, 'B', item->location, item->from);
    fprintf(writer->file, ",\"cat\":\"%s\",\"name\":%s", category, name);
    if (item->kind == ITEM_WAIT && item->peer != NONE) {
        const struct result_location *cause = &writer->result->locations.items[item->peer];
        fprintf(writer->file, ",\"args\":{\"cause_rank\":%u", cause->rank);
        if (cause->device == NONE)
            fprintf(writer->file, ",\"cause_thread\":%u", cause->thread);
        else
            fprintf(writer->file, ",\"cause_device\":%u,\"cause_stream\":%u", cause->device, cause->stream);
        if (item->peer_callpath != NONE)
            fprintf(writer->file, ",\"cause_call\":%s", writer->calls[item->peer_callpath]);
        fputc('}', writer->file);
    }
    fputc('}', writer->file);
}

static void slice_end(const struct writer *writer, uint32_t location, patan_time time)
{
    event_begin(writer, 'E', location, time);
    fputc('}', writer->file);
}

/*
 * A flow's ends attach to the slices around them, so the second lies just before the receiving call returns, or at the
 * start of a kernel or copy. Among events of one time a slice has to come before a flow that attaches to it, as it does
 * in the stream.
 */
static void write_flow(const struct writer *writer, const struct detail_item *item)
{
    patan_time end = MAX(item->from, item->until - 1);
    if (item->peer_time > end)
        return;
    const char *name = item->kind == ITEM_MESSAGE ? "message" : "launch";
    end = item->kind == ITEM_MESSAGE ? end : MAX(item->from, item->peer_time);
    uint64_t id = ((uint64_t)item->location << 30) + item->number + 1;
    event_begin(writer, 's', item->peer, item->peer_time);
    fprintf(writer->file, ",\"cat\":\"%s\",\"name\":\"%s\",\"id\":%" PRIu64 ",\"args\":{\"bytes\":%" PRIu64 "}}", name,
            name, id, item->bytes);
    event_begin(writer, 'f', item->location, end);
    fprintf(writer->file, ",\"cat\":\"%s\",\"name\":\"%s\",\"id\":%" PRIu64 ",\"bp\":\"e\"}", name, name, id);
}

/* The critical path has a track of its own, with the ids after the last rank's and the last location's. */
static void write_critical(const struct writer *writer, const struct detail_item *part)
{
    const struct result_location *location = &writer->result->locations.items[part->location];
    fprintf(writer->file, ",\n{\"ph\":\"X\",\"pid\":%u,\"tid\":%zu", writer->rank_count + 1,
            writer->result->locations.count + 1);
    write_microseconds(writer->file, "ts", part->from);
    write_microseconds(writer->file, "dur", part->until - part->from);
    g_autofree char *name = location_name(location);
    fprintf(writer->file, ",\"cat\":\"critical\",\"name\":\"rank %u, %s\"}", location->rank, name);
}

static void write_item(const struct detail_item *item, void *context)
{
    const struct writer *writer = context;
    if (ferror(writer->file))
        return;
    if (item->kind == ITEM_ENTER) {
        slice_begin(writer, item, share_names[item->share], writer->calls[item->callpath]);
    } else if (item->kind == ITEM_LEAVE) {
        slice_end(writer, item->location, item->from);
    } else if (item->kind == ITEM_WAIT) {
        slice_begin(writer, item, item->metric == writer->idle_metric ? "idle" : "wait", writer->metrics[item->metric]);
        slice_end(writer, item->location, item->until);
    } else if (item->kind == ITEM_GAP) {
        slice_begin(writer, item, "gap", "\"Gap: only sums were recorded\"");
        slice_end(writer, item->location, item->until);
    } else if (item->kind == ITEM_MESSAGE || item->kind == ITEM_OPERATION) {
        write_flow(writer, item);
    } else {
        write_critical(writer, item);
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

bool perfetto_write(FILE *file, const struct result *result, G_GNUC_UNUSED GError **error)
{
    g_auto(GStrv) calls = g_new0(char *, result->callpaths.count + 1);
    g_auto(GStrv) metrics = g_new0(char *, result->metrics.count + 1);
    for (size_t i = 0; i < result->callpaths.count; i++)
        calls[i] = quoted(result->callpaths.items[i].name);
    for (size_t i = 0; i < result->metrics.count; i++)
        metrics[i] = quoted(result->metrics.items[i].name);
    struct writer writer = {file,
                            result,
                            calls,
                            metrics,
                            result_find_metric(result, "omp_idle_threads"),
                            array_last(&result->locations)->rank + 1};

    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", file);
    write_name(file, "process", writer.rank_count, result->locations.count, g_strdup("Critical path"));
    array_each (location, &result->locations) {
        size_t index = location - result->locations.items;
        if (location->thread == 0) {
            fputs(",\n", file);
            write_name(file, "process", location->rank, index,
                       g_strdup_printf("rank %u on %s", location->rank, location->node));
        }
        if (!result_is_thread(location) && location->device == NONE)
            continue;
        fputs(",\n", file);
        write_name(file, "thread", location->rank, index, location_name(location));
    }
    result->stream_events(result->event_source, write_item, &writer);
    fputs("\n]}\n", file);
    return true;
}
