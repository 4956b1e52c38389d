/* The decoder alone, which is far quicker than a whole analysis: the anchor, the definitions and one location. */
#include "analyzer/read/definitions/raw_definitions.h"
#include "analyzer/read/otf2/event_file.h"
#include "test/fuzz/target.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* The events go nowhere. */
/* NOLINTBEGIN(misc-unused-parameters) */
#define RECORD(number, name, FIELDS)                     \
    static void on_##name(EVENT FIELDS(FIELD_PARAMETER)) \
    {                                                    \
    }
#define METRIC_FIELDS(F) NUMBER(F, uint32_t, metric) NUMBER(F, uint8_t, count) NUMBER(F, const uint64_t *, values)
#define ALL_RECORDS(RECORD) \
    EVENT_RECORDS(RECORD)   \
    RECORD(, BufferFlush, REQUEST_FIELDS) RECORD(, Metric, METRIC_FIELDS) RECORD(, ProgramBegin, REGION_FIELDS)
ALL_RECORDS(RECORD)
/* NOLINTEND(misc-unused-parameters) */

static void location_decode(const struct anchor *anchor, const char *events, const char *definitions)
{
#define SET(number, name, FIELDS) .name = on_##name,
    static const struct event_callbacks callbacks = {ALL_RECORDS(SET)};
    struct event_file file = {0};
    struct record_file local;
    if (!record_file_open(&file.records, events, anchor->event_chunk_size))
        return;
    if (record_file_open(&local, definitions, anchor->definition_chunk_size)) {
        local_definitions_read(&file.local, &local);
        record_file_close(&local);
    }
    while (event_file_read_some(&file, &callbacks, NULL) == FILE_UNFINISHED)
        continue;
    event_file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"trace.otf2", "trace.def", "events", "definitions", NULL};
    files_unpack(data, size, names);
    struct anchor anchor;
    g_autoptr(GError) error = NULL;
    if (!anchor_read(&anchor, names[0], &error))
        return 0;
    /* Far smaller than any archive's, so that short inputs have several. */
    if (size % 4 == 0)
        anchor.event_chunk_size = anchor.definition_chunk_size = 512;
    g_autoptr(GStringChunk) text = g_string_chunk_new(1 << 10);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    struct raw_definitions raw;
    raw_definitions_read(&raw, &anchor, text, warnings, &error);
    raw_definitions_free(&raw);
    location_decode(&anchor, names[2], names[3]);
    return 0;
}
