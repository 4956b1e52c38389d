/* An archive's strings, regions and calling contexts. Equal definitions become one. All of it is thread-safe. */
#pragma once

#include "recorder/finisher/definitions/pack_buffer.h"
#include "recorder/finisher/definitions/renumbering.h"

enum attribute {
    ATTRIBUTE_PEER,
    ATTRIBUTE_TAG,
    ATTRIBUTE_COMM,
    ATTRIBUTE_UNFINISHED,
    ATTRIBUTE_SOURCES,
    ATTRIBUTE_POLLS,
    ATTRIBUTE_SPAN,
    ATTRIBUTE_PENDING,
    ATTRIBUTE_LOCK,
    ATTRIBUTE_OBJECT,
    ATTRIBUTE_SLEEPER,
    ATTRIBUTE_DEPENDENCES,
    ATTRIBUTE_ACCESS,
    ATTRIBUTE_ADDRESS,
    ATTRIBUTE_WIDTH,
    ATTRIBUTE_DATA,
    ATTRIBUTE_OFFSET,
    ATTRIBUTE_FORK,
    ATTRIBUTE_SINCE_FORK,
    ATTRIBUTE_TEAM_SIZE,
    ATTRIBUTE_BARRIERS,
    ATTRIBUTE_CONTEXT,
    ATTRIBUTE_VISITS,
    ATTRIBUTE_METRIC,
    ATTRIBUTE_EDGE,
    ATTRIBUTE_COUNTED,
    ATTRIBUTE_TAG_SUM,
    ATTRIBUTE_WINDOW,
    ATTRIBUTE_FILE,
    ATTRIBUTE_BYTES,
    ATTRIBUTE_SAMPLES,
    ATTRIBUTE_OPERATION,
    ATTRIBUTE_BEFORE,
    ATTRIBUTE_AFTER,
};

enum parameter {
    PARAMETER_WARNING,
    PARAMETER_ITERATION,
    PARAMETER_OFF_CPU,
    PARAMETER_THROTTLED,
    PARAMETER_CORE_WAIT,
    PARAMETER_CPUS,
    PARAMETER_CPU_TIME,
    PARAMETER_LIVED_ON,
    PARAMETER_RESIDENT_MEMORY,
    PARAMETER_PRIVATE_MEMORY,
    PARAMETER_ALLOCATED_MEMORY,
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
};

struct region_description {
    const char *name;
    const char *symbol; /* the mangled name, or NULL */
    const char *file;   /* or NULL */
    uint32_t line;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
    const char *description; /* or NULL */
};

/* A node of the call tree. It never moves or changes. NULL is the root, of depth 0. */
struct context {
    OTF2_CallingContextRef id;
    OTF2_RegionRef region;
    OTF2_SourceCodeLocationRef position; /* within the region, where it calls its child */
    uint32_t depth;
    const struct context *parent;
};

struct definitions *definitions_new(void);
void definitions_free(struct definitions *definitions);

OTF2_StringRef string_define(struct definitions *definitions, const char *text);
OTF2_RegionRef region_define(struct definitions *definitions, const struct region_description *region);
/* A function that is found by unwinding also reports its calls, so it is written with paradigm COMPILER. */
void region_mark_instrumented(struct definitions *definitions, OTF2_RegionRef region);
const char *region_name(struct definitions *definitions, OTF2_RegionRef region);
/* NULL if it is not known. */
const char *region_file(struct definitions *definitions, OTF2_RegionRef region);
/* Whether it is a function of the C library or of a language's runtime. */
bool region_is_system(struct definitions *definitions, OTF2_RegionRef region);
OTF2_RegionRole region_role(struct definitions *definitions, OTF2_RegionRef region);
/* Undefined if there is no file or no line. */
OTF2_SourceCodeLocationRef position_define(struct definitions *definitions, const char *file, uint32_t line);
const struct context *context_define(struct definitions *definitions, const struct context *parent,
                                     OTF2_RegionRef region, OTF2_SourceCodeLocationRef position);
/* The source of samples with this period: hosts may differ in their kernels' ticks. */
OTF2_InterruptGeneratorRef generator_define(struct definitions *definitions, uint64_t period_ns);

void definitions_pack(const struct definitions *definitions, struct pack_buffer *buffer);
/* Adds those of a share. */
void definitions_unpack(struct definitions *definitions, struct pack_buffer *buffer, struct renumbering *renumbering);

/* Writes the definitions. A string that is defined later is written at once, ahead of what refers to it. */
void definitions_write(struct definitions *definitions, OTF2_GlobalDefWriter *writer, bool enter_leave);

static inline uint32_t context_depth(const struct context *context)
{
    return context ? context->depth : 0;
}

static inline const struct context *context_ancestor(const struct context *context, uint32_t depth)
{
    while (context_depth(context) > depth)
        context = context->parent;
    return context;
}

static inline const struct context *context_root(const struct context *context)
{
    while (context->parent)
        context = context->parent;
    return context;
}
