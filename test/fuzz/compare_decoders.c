/*
 * compare-decoders TRACE.otf2: reads an archive with libotf2 and with the analyzer's decoder. Prints the number of
 * events if both see the same, and otherwise the first difference.
 */
#include <inttypes.h>
#include <stdio.h>

#include "analyzer/read/definitions/raw_definitions.h"
#include "analyzer/read/otf2/event_file.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* The callbacks' signatures are libotf2's. */
/* NOLINTBEGIN(misc-unused-parameters) */

static void expect(bool holds, const char *what, uint64_t id)
{
    if (!holds) {
        printf("the decoders differ in %s %" PRIu64 "\n", what, id);
        exit(EXIT_FAILURE);
    }
}

static void note(GString *text, uint64_t value)
{
    g_string_append_printf(text, " %" PRIu64, value);
}

static void note_ours(GString *text, const char *name, OTF2_TimeStamp tick, const attribute_array *attributes)
{
    g_string_append_printf(text, "\n%s %" PRIu64, name, tick);
    array_each (attribute, attributes)
        g_string_append_printf(text, " [%u %u %" PRIu64 "]", attribute->id, attribute->type, attribute->value);
}

static uint64_t value_bits(OTF2_Type type, OTF2_AttributeValue value)
{
    if (type == OTF2_TYPE_UINT8 || type == OTF2_TYPE_INT8)
        return value.uint8;
    if (type == OTF2_TYPE_UINT16 || type == OTF2_TYPE_INT16)
        return value.uint16;
    bool is_wide =
        type == OTF2_TYPE_UINT64 || type == OTF2_TYPE_INT64 || type == OTF2_TYPE_DOUBLE || type == OTF2_TYPE_LOCATION;
    return is_wide ? value.uint64 : value.uint32;
}

static void note_theirs(GString *text, const char *name, OTF2_TimeStamp tick, const OTF2_AttributeList *list)
{
    attribute_array attributes = {0};
    for (uint32_t i = 0; i < OTF2_AttributeList_GetNumberOfElements(list); i++) {
        struct attribute *attribute = array_push(&attributes);
        OTF2_AttributeValue value;
        OTF2_AttributeList_GetAttributeByIndex(list, i, &attribute->id, &attribute->type, &value);
        attribute->value = value_bits(attribute->type, value);
    }
    note_ours(text, name, tick, &attributes);
    array_free(&attributes);
}

#define THEIR_EVENT \
    OTF2_LocationRef location, OTF2_TimeStamp tick, uint64_t position, void *data, OTF2_AttributeList *list
#define FIELD_NOTE(type, name, mapping) note(data, name);
#define RECORD(number, name, FIELDS)                                           \
    static void our_##name(EVENT FIELDS(FIELD_PARAMETER))                      \
    {                                                                          \
        note_ours(data, #name, tick, attributes);                              \
        FIELDS(FIELD_NOTE)                                                     \
    }                                                                          \
    static OTF2_CallbackCode their_##name(THEIR_EVENT FIELDS(FIELD_PARAMETER)) \
    {                                                                          \
        note_theirs(data, #name, tick, list);                                  \
        FIELDS(FIELD_NOTE)                                                     \
        return OTF2_CALLBACK_SUCCESS;                                          \
    }
EVENT_RECORDS(RECORD)
RECORD(, BufferFlush, REQUEST_FIELDS)
#undef RECORD

static void our_Metric(EVENT, OTF2_MetricRef metric, uint8_t count, const uint64_t *values)
{
    note_ours(data, "Metric", tick, attributes);
    note(data, metric);
    for (uint8_t i = 0; i < count; i++)
        note(data, values[i]);
}

static OTF2_CallbackCode their_Metric(THEIR_EVENT, OTF2_MetricRef metric, uint8_t count, const OTF2_Type *types,
                                      const OTF2_MetricValue *values)
{
    note_theirs(data, "Metric", tick, list);
    note(data, metric);
    for (uint8_t i = 0; i < count; i++)
        note(data, values[i].unsigned_int);
    return OTF2_CALLBACK_SUCCESS;
}

static void our_ProgramBegin(EVENT, OTF2_StringRef path)
{
    note_ours(data, "ProgramBegin", tick, attributes);
    note(data, path);
}

static OTF2_CallbackCode their_ProgramBegin(THEIR_EVENT, OTF2_StringRef path, uint32_t count,
                                            const OTF2_StringRef *arguments)
{
    note_theirs(data, "ProgramBegin", tick, list);
    note(data, path);
    return OTF2_CALLBACK_SUCCESS;
}

/* NOLINTEND(misc-unused-parameters) */

#define ALL_RECORDS(RECORD) EVENT_RECORDS(RECORD) RECORD(, BufferFlush, ) RECORD(, Metric, ) RECORD(, ProgramBegin, )

static uint64_t read_ours(const struct anchor *anchor, OTF2_LocationRef id, GString *text)
{
#define SET_OURS(number, name, FIELDS) .name = our_##name,
    static const struct event_callbacks callbacks = {ALL_RECORDS(SET_OURS)};
    g_autofree char *events = anchor_location_path(anchor, id, "evt");
    g_autofree char *definitions = anchor_location_path(anchor, id, "def");
    struct event_file file = {0};
    struct record_file local;
    if (!record_file_open(&file.records, events, anchor->event_chunk_size))
        return 0;
    if (record_file_open(&local, definitions, anchor->definition_chunk_size)) {
        expect(local_definitions_read(&file.local, &local), "the definitions of location", id);
        record_file_close(&local);
    }
    enum file_status status;
    while ((status = event_file_read_some(&file, &callbacks, text)) == FILE_UNFINISHED)
        continue;
    expect(status == FILE_COMPLETE, "the end of location", id);
    event_file_close(&file);
    return file.count;
}

static uint64_t read_theirs(const char *anchor, OTF2_LocationRef id, GString *text)
{
    uint64_t count = 0;
    OTF2_Reader *archive = OTF2_Reader_Open(anchor);
    OTF2_Reader_SetSerialCollectiveCallbacks(archive);
    OTF2_Reader_SelectLocation(archive, id);
    OTF2_Reader_OpenDefFiles(archive);
    OTF2_Reader_OpenEvtFiles(archive);
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(archive, id);
    OTF2_DefReader *definitions = events ? OTF2_Reader_GetDefReader(archive, id) : NULL;
    if (definitions)
        OTF2_Reader_ReadAllLocalDefinitions(archive, definitions, &count);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
#define SET_THEIRS(number, name, FIELDS) OTF2_EvtReaderCallbacks_Set##name##Callback(callbacks, their_##name);
    ALL_RECORDS(SET_THEIRS)
    if (events) {
        OTF2_Reader_RegisterEvtCallbacks(archive, events, callbacks, text);
        OTF2_Reader_ReadAllLocalEvents(archive, events, &count);
    }
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(archive);
    return count;
}

static uint64_t location_compare(const struct anchor *anchor, OTF2_LocationRef id)
{
    g_autoptr(GString) ours = g_string_new("\n");
    g_autoptr(GString) theirs = g_string_new("\n");
    uint64_t our_count = read_ours(anchor, id, ours), their_count = read_theirs(anchor->path, id, theirs);
    size_t line = 0, i = 0;
    for (; ours->str[i] && ours->str[i] == theirs->str[i]; i++)
        if (ours->str[i] == '\n')
            line = i;
    if (ours->str[i] != theirs->str[i])
        printf("ours:%.300s\n\nlibotf2's:%.300s\n\n", ours->str + line, theirs->str + line);
    expect(g_string_equal(ours, theirs) && our_count == their_count, "the events of location", id);
    return our_count;
}

int main(int argc, char **argv)
{
    struct anchor anchor;
    struct raw_definitions raw;
    g_autoptr(GStringChunk) text = g_string_chunk_new(1 << 16);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    expect(argc == 2 && anchor_read(&anchor, argv[1], NULL) && !anchor.is_cut, "the anchor", 0);
    expect(raw_definitions_read(&raw, &anchor, text, warnings, NULL) && raw.count == anchor.definition_count,
           "the number of definitions:", raw.count);
    uint64_t events = 0;
    array_each (location, &raw.locations)
        events += location_compare(&anchor, location->id);
    raw_definitions_free(&raw);
    printf("%" PRIu64 "\n", events);
    return EXIT_SUCCESS;
}
