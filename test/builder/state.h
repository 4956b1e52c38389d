#pragma once

#include <glib.h>
#include <otf2/otf2.h>
#include <stdbool.h>

enum {
    ATTRIBUTE_PEER,
    ATTRIBUTE_TAG,
    ATTRIBUTE_COMM,
    ATTRIBUTE_UNFINISHED,
    ATTRIBUTE_PENDING,
    ATTRIBUTE_POLLS,

    ATTRIBUTE_SOURCES,
    ATTRIBUTE_OBJECT,
    ATTRIBUTE_SLEEPER,
    ATTRIBUTE_LOCK,
    ATTRIBUTE_FORK,
    ATTRIBUTE_TEAM_SIZE,
    ATTRIBUTE_BARRIERS,

    ATTRIBUTE_ACCESS,
    ATTRIBUTE_ADDRESS,
    ATTRIBUTE_WIDTH,
    ATTRIBUTE_DATA,
    ATTRIBUTE_OFFSET,

    ATTRIBUTE_COUNTED,
    ATTRIBUTE_TAG_SUM,
    ATTRIBUTE_CONTEXT,
    ATTRIBUTE_VISITS,
    ATTRIBUTE_METRIC,
    ATTRIBUTE_EDGE,

    ATTRIBUTE_STREAM,
    ATTRIBUTE_EVENT
};

enum {
    PARAMETER_OFF_CPU,
    PARAMETER_CORE_WAIT,
    PARAMETER_CPUS,
    PARAMETER_CPU_TIME,
    PARAMETER_LIVED_ON,
    PARAMETER_ITERATION,
    PARAMETER_THROTTLED,
    PARAMETER_WARNING,
    PARAMETER_RESIDENT,
    PARAMETER_PRIVATE,
    PARAMETER_ALLOCATED,
    PARAMETER_MASTER,
    PARAMETER_GAP_COUNT,
    PARAMETER_GAP_BEGIN,
    PARAMETER_GAP_TIME,
    PARAMETER_GAP_SUM,
    PARAMETER_GAP_RESUME,
    PARAMETER_GAP_END,
    PARAMETER_LAUNCH_SITE
};

struct builder {
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *definitions;
    GHashTable *strings, *regions, *contexts, *files; /* Names to ids. */
    GArray *locations;                                /* Of struct built_location. */
    uint32_t rank_count, group_count;
    uint64_t ticks_per_second;

    OTF2_EvtWriter *events; /* The present location's. */
    int64_t skew, drift;
    OTF2_AttributeList *attributes; /* For its next event. */
};

struct built_location {
    uint32_t rank, thread, node;
    uint32_t device; /* Of a stream. */
    OTF2_EvtWriter *events;
};

/* Streams have the thread numbers from here on. */
enum { FIRST_STREAM = 1000 };

/* So that a clock can be behind without running below zero. */
#define FIRST_TICK INT64_C(1000000000000)

static inline OTF2_TimeStamp builder_tick(const struct builder *builder, int64_t time)
{
    return FIRST_TICK + time + builder->skew + time * builder->drift / 1000000;
}

static inline OTF2_LocationRef location_id(uint32_t rank, uint32_t thread)
{
    return (uint64_t)thread << 32 | rank;
}

/* The value of key=value among the words. */
const char *argument_text(char **words, const char *key);
int64_t argument(char **words, const char *key, int64_t otherwise);

OTF2_StringRef define_string(struct builder *builder, const char *text);
OTF2_RegionRef define_region(struct builder *builder, const char *name);
OTF2_CallingContextRef define_context(struct builder *builder, const char *path);
/* Of a file that each rank opens by itself. For NULL, handle 0. */
OTF2_IoHandleRef define_handle(struct builder *builder, const char *file);
void define_communicator(struct builder *builder, char **words);
/* From "0+2+3". */
OTF2_GroupRef define_ranks(struct builder *builder, const char *ranks);
void define_counters(struct builder *builder, char **names);
/* NAME VALUE..., of the rank that was named last, or for "cores" of its node. */
void define_limit(struct builder *builder, char **words);
void define_system(struct builder *builder);

/* For the next event: the attribute that names stream=S of the present rank. */
OTF2_ErrorCode add_stream(struct builder *builder, char **words);

enum phase { AT_ENTER, AT_LEAVE };

/* Writes what the action does in that phase of its call. */
void action_write(struct builder *builder, char **words, enum phase phase, int64_t time);
