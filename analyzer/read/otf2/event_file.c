#include "analyzer/read/otf2/event_file.h"

enum { EVENTS_AT_A_TIME = 4096 };

/* The records that event_records.h cannot describe. */
enum {
    EVENT_TIMESTAMP = 5,
    EVENT_ATTRIBUTES = 6,
    EVENT_BUFFER_FLUSH = 10,
    EVENT_METRIC = 31,
    EVENT_PROGRAM_BEGIN = 83
};

/* Those of OTF2 1.0 that have a single number. */
static inline bool is_bare(uint8_t type)
{
    const uint32_t bare = 1 << 12 | 1 << 13 | 1 << 16 | 1 << 17 | 1 << 20 | 1 << 21 | 1 << 24 | 7 << 28;
    return type < 32 && (bare >> type & 1);
}

static inline uint64_t field_read(const struct event_file *file, struct fields *fields, size_t width,
                                  OTF2_MappingType mapping)
{
    uint64_t value = fields_number(fields, width);
    return mapping == UNMAPPED ? value : local_definitions_map(&file->local, mapping, value);
}

static uint64_t attribute_read_value(const struct event_file *file, struct fields *fields, OTF2_Type type)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
    case OTF2_TYPE_INT8:
        return fields_u8(fields);
    case OTF2_TYPE_UINT16:
    case OTF2_TYPE_INT16:
        return fields_fixed(fields, sizeof(uint16_t));
    case OTF2_TYPE_UINT32:
    case OTF2_TYPE_INT32:
        return fields_u32(fields);
    case OTF2_TYPE_FLOAT:
        return fields_fixed(fields, sizeof(float));
    case OTF2_TYPE_DOUBLE:
        return fields_fixed(fields, sizeof(double));
    case OTF2_TYPE_LOCATION:
        return field_read(file, fields, sizeof(uint64_t), OTF2_MAPPING_LOCATION);
    default:
        /* The types of references come in the order of their mappings. */
        if (type >= OTF2_TYPE_STRING && type - OTF2_TYPE_STRING < OTF2_MAPPING_MAX)
            return (uint32_t)field_read(file, fields, sizeof(uint32_t), type - OTF2_TYPE_STRING);
        return fields_u64(fields);
    }
}

static bool attributes_read(struct event_file *file)
{
    struct fields fields = record_file_take(&file->records, false);
    file->attributes.count = 0;
    for (uint64_t count = fields_count(&fields, sizeof(uint32_t)); count && !fields.is_damaged; count--) {
        struct attribute *attribute = array_push(&file->attributes);
        attribute->id = field_read(file, &fields, sizeof attribute->id, OTF2_MAPPING_ATTRIBUTE);
        attribute->type = fields_u8(&fields);
        attribute->value = attribute_read_value(file, &fields, attribute->type);
    }
    return !fields.is_damaged;
}

#define DELIVER(name, ...) \
    (!fields.is_damaged && (callbacks->name(data, file->tick, &file->attributes __VA_ARGS__), true))

static bool read_irregular(struct event_file *file, const struct event_callbacks *callbacks, void *data)
{
    uint8_t type = *file->records.next;
    struct fields fields = record_file_take(&file->records, is_bare(type));
    switch (type) {
    case EVENT_BUFFER_FLUSH: {
        OTF2_TimeStamp end = local_definitions_correct(&file->local, fields_fixed(&fields, sizeof end));
        return DELIVER(BufferFlush, , end);
    }
    case EVENT_METRIC: {
        OTF2_MetricRef metric = field_read(file, &fields, sizeof metric, OTF2_MAPPING_METRIC);
        uint8_t count = fields_u8(&fields);
        uint64_t values[UINT8_MAX];
        for (uint8_t i = 0; i < count; i++) {
            fields_u8(&fields);
            values[i] = fields_u64(&fields);
        }
        return DELIVER(Metric, , metric, count, values);
    }
    case EVENT_PROGRAM_BEGIN: {
        OTF2_StringRef path = field_read(file, &fields, sizeof path, OTF2_MAPPING_STRING);
        return DELIVER(ProgramBegin, , path);
    }
    default:
        return !fields.is_damaged;
    }
}

/* A function for each record, in which its layout is known at compile time. */
#define FIELD_READ(type, name, mapping) type name = (type)field_read(file, &fields, sizeof(type), mapping);
#define RECORD(number, name, FIELDS)                                                                      \
    static bool read_##name(struct event_file *file, const struct event_callbacks *callbacks, void *data) \
    {                                                                                                     \
        struct fields fields = record_file_take(&file->records, is_bare(number));                         \
        FIELDS(FIELD_READ)                                                                                \
        return DELIVER(name, FIELDS(FIELD_ARGUMENT));                                                     \
    }
EVENT_RECORDS(RECORD)

typedef bool event_reader(struct event_file *file, const struct event_callbacks *callbacks, void *data);

#define RECORD_READER(number, name, FIELDS) [number] = read_##name,
static event_reader *const readers[UINT8_MAX + 1] = {EVENT_RECORDS(RECORD_READER)};

enum file_status event_file_read_some(struct event_file *file, const struct event_callbacks *callbacks, void *data)
{
    struct record_file *records = &file->records;
    for (unsigned turn = 0; turn < EVENTS_AT_A_TIME; turn++) {
        record_file_look_ahead(records);
        if (*records->next == EVENT_TIMESTAMP) {
            if (G_UNLIKELY(records->end - records->next <= (ptrdiff_t)sizeof file->tick))
                return FILE_DAMAGED;
            file->tick = local_definitions_correct(&file->local, little_endian(records->next + 1, sizeof file->tick));
            records->next += 1 + sizeof file->tick;
        }
        uint8_t type = *records->next;
        if (G_LIKELY(type > EVENT_ATTRIBUTES)) {
            if (G_UNLIKELY(!(readers[type] ?: read_irregular)(file, callbacks, data)))
                return FILE_DAMAGED;
            file->attributes.count = 0;
            file->count++;
        } else if (type == EVENT_ATTRIBUTES) {
            if (!attributes_read(file))
                return FILE_DAMAGED;
        } else if (type != EVENT_TIMESTAMP) {
            /* A hole of zeros looks like the end of a chunk, but for the number of events. */
            return file->count == records->last_event ? record_file_pass_mark(records) : FILE_DAMAGED;
        }
    }
    return FILE_UNFINISHED;
}

void event_file_close(struct event_file *file)
{
    record_file_close(&file->records);
    local_definitions_free(&file->local);
    array_free(&file->attributes);
}
