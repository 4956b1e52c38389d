/* Turns an archive's definitions into the trace's, and keeps what is needed to translate the ids in its events. */
#pragma once

#include "analyzer/model/trace.h"
#include "analyzer/read/definitions/raw_definitions.h"

enum known_attribute {
    ATTRIBUTE_PEER,
    ATTRIBUTE_TAG,
    ATTRIBUTE_COMMUNICATOR,
    ATTRIBUTE_SITE,
    ATTRIBUTE_UNFINISHED,
    ATTRIBUTE_PENDING,
    ATTRIBUTE_POLLS,

    ATTRIBUTE_SOURCES,
    ATTRIBUTE_OBJECT,
    ATTRIBUTE_SLEEPER,
    ATTRIBUTE_SAMPLES,
    ATTRIBUTE_OPERATION,
    ATTRIBUTE_BEFORE,
    ATTRIBUTE_AFTER,
    ATTRIBUTE_LOCK_NAME,
    ATTRIBUTE_FORK,
    ATTRIBUTE_SINCE_FORK,
    ATTRIBUTE_TEAM_SIZE,
    ATTRIBUTE_BARRIERS,

    ATTRIBUTE_ACCESS,
    ATTRIBUTE_ADDRESS,
    ATTRIBUTE_WIDTH,
    ATTRIBUTE_DATA,
    ATTRIBUTE_OFFSET,

    ATTRIBUTE_CONTEXT,
    ATTRIBUTE_VISITS,
    ATTRIBUTE_METRIC,
    ATTRIBUTE_EDGE,
    ATTRIBUTE_COUNTED,
    ATTRIBUTE_TAG_SUM,
    ATTRIBUTE_WINDOW,
    ATTRIBUTE_FILE,
    ATTRIBUTE_BYTES,

    ATTRIBUTE_CUDA_EVENT,
    ATTRIBUTE_CUDA_STREAM,
    ATTRIBUTE_OPENCL_STREAM,
    ATTRIBUTE_OFFLOAD_STREAM,
    KNOWN_ATTRIBUTE_COUNT
};

enum known_parameter {
    PARAMETER_OFF_CPU,
    PARAMETER_ITERATION,
    PARAMETER_THROTTLED,
    PARAMETER_WARNING,
    PARAMETER_CORE_WAIT,
    PARAMETER_CPUS,
    PARAMETER_CPU_TIME,
    PARAMETER_LIVED_ON,
    PARAMETER_MASTER,
    PARAMETER_GAP_BEGIN,
    PARAMETER_GAP_TIME,
    PARAMETER_GAP_SUM,
    PARAMETER_GAP_COUNT,
    PARAMETER_GAP_TRAFFIC,
    PARAMETER_GAP_FILE,
    PARAMETER_GAP_ITERATIONS,
    PARAMETER_GAP_RESUME,
    PARAMETER_GAP_END,
    PARAMETER_LAUNCH_SITE,
    PARAMETER_MEMORY, /* One for each enum memory_kind. */
    PARAMETER_LAST_MEMORY = PARAMETER_MEMORY + MEMORY_KINDS - 1,
    KNOWN_PARAMETER_COUNT
};

struct definitions {
    struct raw_definitions raw;
    struct trace *trace;
    uint64_t whole_nanoseconds, nanosecond_fraction; /* A tick's length, in 64.64 fixed point. */
    struct id_map region_by_id, site_by_id, group_by_id, communicator_by_id, location_by_id, stream_by_id;
    OTF2_AttributeRef attributes[KNOWN_ATTRIBUTE_COUNT];
    OTF2_ParameterRef parameters[KNOWN_PARAMETER_COUNT];
    uint32_t unknown_region, flush_region, placeholder_region;
    uint32_t first_stream_region; /* From here on the regions are repeated, as a stream runs them. */
    uint32_t staging_region;
    uint32_t first_copy_region; /* The last four: to and from the device on a stream, and then on a thread. */
    struct id_map communicator_by_window, communicator_by_file;
    struct id_map counter_by_member, file_by_handle;
};

/* Free the definitions even if this fails. */
bool definitions_read(struct definitions *definitions, const struct anchor *anchor, struct trace *trace,
                      GPtrArray *warnings, GError **error);
void definitions_free(struct definitions *definitions);

/*
 * A program's name is known only from its first event, when the table of regions must no longer change. So readers put
 * PROGRAM_REGION plus the index of the name's string into their call trees, and this makes real regions of those.
 */
#define PROGRAM_REGION (UINT32_C(1) << 30)
void definitions_name_programs(struct trace *trace, const struct network *network);

/* Ticks beyond any real trace are held to a range in which differences and sums of a few cannot overflow. */
#define TIME_LIMIT (INT64_C(1) << 61)

static inline patan_time definitions_time(const struct definitions *definitions, OTF2_TimeStamp tick)
{
    bool early = tick < definitions->raw.first_tick;
    unsigned __int128 ticks = early ? definitions->raw.first_tick - tick : tick - definitions->raw.first_tick;
    unsigned __int128 time = ticks * definitions->whole_nanoseconds + (ticks * definitions->nanosecond_fraction >> 64);
    return (early ? -1 : 1) * (patan_time)MIN(time, TIME_LIMIT);
}

/* The index that an equal definition got before, or else `next`. Takes over the key. */
uint32_t index_of_equal(GHashTable *seen, char *key, uint32_t next);

/* Fills the trace's groups and MPI communicators. One with a member that does not exist is left out. */
void communicators_resolve(struct definitions *definitions);

/* Fills the trace's processes in rank order, and their locations in the order of their definitions. */
void system_resolve(struct definitions *definitions);

/* After that: the regions of kernels and copies. */
void device_regions_add(struct definitions *definitions);

/* Likewise: what was run, and the processes' peaks of memory. */
void run_properties_resolve(struct definitions *definitions);

#define BUFFER_FLUSH_NAME "TRACE BUFFER FLUSH"

/* Sets a named region's kind of time, its role and whether it may block. */
void region_classify(struct region *region, OTF2_Paradigm paradigm, OTF2_RegionRole role);
void region_classify_for_device(struct region *region, OTF2_Paradigm paradigm, OTF2_RegionRole role);
void region_read_description(struct region *region, const char *description);
