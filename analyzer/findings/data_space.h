/* The computation by the data that it touches, from the samples of tracerec --data. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/* Samples of one location that are alike. */
struct touch {
    uint32_t location, callpath;
    uint32_t object; /* One of the trace's names; for the leader, an index into the objects. NONE without any. */
    uint32_t metric; /* NONE for the profile. Otherwise a pattern charged them, and they also share the next two. */
    uint32_t site;   /* Or NONE. */
    enum sample_data data; /* Unless that is DATA_ACCESS, they have no object. */
    uint64_t offset;
    patan_time time;
    int64_t samples, writes;
};

struct data_object {
    const char *name;
    patan_time time;
    int64_t samples, writes;
};

/* Only the leader's has anything. */
struct data_space {
    ARRAY(struct touch) touches;
    ARRAY(struct data_object) objects; /* The most time first. */
    int64_t samples[SAMPLE_DATA_COUNT];
};

void data_space_measure(struct data_space *space, const struct trace *trace, struct exchange *exchange);
void data_space_free(struct data_space *space);

static inline int64_t data_space_samples(const struct data_space *space)
{
    return space->samples[DATA_UNKNOWN] + space->samples[DATA_NO_ACCESS] + space->samples[DATA_ACCESS];
}

/* Appends a sentence on the object, the offsets, the threads and the lines, if a pattern charged samples there. */
void data_space_describe(GString *text, const struct data_space *space, const struct trace *trace, uint32_t metric,
                         uint32_t callpath);
