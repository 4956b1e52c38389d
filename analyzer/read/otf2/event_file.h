/* Decodes a location's events, with its ids and times translated, and calls a function for each. */
#pragma once

#include "analyzer/read/otf2/event_records.h"
#include "analyzer/read/otf2/local_definitions.h"

struct attribute {
    OTF2_AttributeRef id;
    OTF2_Type type;
    uint64_t value; /* The bits of a value of that type, and zeros above them. */
};

typedef ARRAY(struct attribute) attribute_array;

/* The parameters that every callback starts with. */
#define EVENT void *data, OTF2_TimeStamp tick, G_GNUC_UNUSED const attribute_array *attributes

/* All must be set. Other records are skipped. */
struct event_callbacks {
#define RECORD(number, name, FIELDS) \
    void (*name)(EVENT FIELDS(FIELD_PARAMETER)); /* NOLINT(bugprone-macro-parentheses) */
    EVENT_RECORDS(RECORD)
#undef RECORD
    void (*BufferFlush)(EVENT, OTF2_TimeStamp end);
    void (*Metric)(EVENT, OTF2_MetricRef metric, uint8_t count, const uint64_t *values);
    void (*ProgramBegin)(EVENT, OTF2_StringRef path);
};

/* Open `records`, read `local` if there is such a file, and leave the rest zero. */
struct event_file {
    struct record_file records;
    struct local_definitions local;
    attribute_array attributes; /* Of the coming event. */
    OTF2_TimeStamp tick;
    uint64_t count; /* Of the events so far, skipped ones too. */
};

/* Reads a few thousand events at most, so that the caller can keep an eye on its limits. */
enum file_status event_file_read_some(struct event_file *file, const struct event_callbacks *callbacks, void *data);

void event_file_close(struct event_file *file);
