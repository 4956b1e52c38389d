/* What cube.json holds, whether it comes from an analysis or from such a file. Every output is written from it. */
#pragma once

#include <jansson.h>

#include "analyzer/result/cell.h"
#include "analyzer/result/detail_item.h"
#include "analyzer/support/failure.h"
#include "analyzer/support/id_map.h"

enum { CUBE_FORMAT_VERSION = 1 };

/* The texts point into the result's fields. A parent is an index, or NONE. */
struct result_metric {
    const char *id, *name, *unit, *meaning;
    uint32_t parent;
    bool is_time; /* Its values are nanoseconds here, and seconds in a file. */
    bool is_estimated;
};

struct result_callpath {
    uint32_t parent, region;
    const char *name;
    const char *file; /* Where its parent calls it, or NULL. */
    uint32_t line;
};

struct result_location {
    const char *node, *name, *kind;
    uint32_t rank, thread;
    uint32_t device, stream; /* Numbers within the rank and the device; NONE unless one of the devices has it. */
};

static inline bool result_is_thread(const struct result_location *location)
{
    return g_str_equal(location->kind, "thread");
}

static inline bool result_is_stream(const struct result_location *location)
{
    return g_str_equal(location->kind, "accelerator");
}

/* A metric's severities at a call path, by ascending location and without zeros. */
struct result_row {
    uint32_t metric, callpath;
    const struct cell *cells;
    size_t count;
};

/* A metric's values in each time slice. */
struct result_series {
    uint32_t metric;
    uint32_t callpath; /* NONE for all together. */
    uint32_t location; /* With a call path, the first of a group of locations. */
    const int64_t *values;
};

typedef ARRAY(struct result_series) series_array;

struct result_slices {
    uint32_t count;                        /* 0 if there are none. */
    uint32_t group_size;                   /* Of consecutive locations. */
    series_array by_callpath, by_location; /* Each sorted by metric, call path and location. */
};

struct result {
    json_t *fields; /* All of cube.json but "severity", and the "by_callpath" and "by_location" of its "slices". */
    ARRAY(struct result_metric) metrics;
    GHashTable *metric_by_id;
    ARRAY(struct result_callpath) callpaths;
    ARRAY(struct result_location) locations;
    uint32_t device_count;
    ARRAY(struct result_row) rows; /* Sorted by metric and call path; none is empty. */
    struct result_slices slices;
    /*
     * Hands over all calls with their waits, then the critical path, then the messages and the launches. They are too
     * many to hold, and a file has none: if the result was read from one, this is NULL.
     */
    void (*stream_events)(const void *source, item_receiver *receive, void *context);
    const void *event_source;
    unsigned threads;   /* For writing it; 0 counts as 1. */
    bool omits_sources; /* Likewise: no source file is read. */
    /* What the rows and the series of a file point into. */
    cell_array stored_cells;
    ARRAY(int64_t) stored_values;
};

/* Fills the metrics, call paths and locations from the fields. Fails if those break the format's rules. */
bool result_index(struct result *result, GError **error);

void result_free(struct result *result);

/* NONE if there is no such metric. */
uint32_t result_find_metric(const struct result *result, const char *id);

/* Appends a value as files have it: a time as seconds, exactly. Without a metric it is a plain number. */
void result_append_value(GString *out, const struct result_metric *metric, int64_t value);

enum { LONGEST_VALUE = 24 };

/* The same without a terminator; returns its end. */
char *value_print(char *out, int64_t value, bool is_time);

/* Reads a cube.json, whatever the order of its keys and its white space. After a failure there is nothing to free. */
bool result_read(struct result *result, const char *path, GError **error);

/* The result does not point into the text. The name is for messages. */
bool result_parse(struct result *result, const char *text, size_t size, const char *name, GError **error);
