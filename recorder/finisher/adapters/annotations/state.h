/* What is known of annotations while their records are converted. */
#pragma once

#include "recorder/finisher/convert/gap.h"
#include "recorder/format/annotations.h"

/* The frame that a region is a part of, as unwound. */
struct host {
    const struct context *frames;
    uint32_t outer_depth; /* as in a site */
};

enum annotation_state {
    ANNOTATION_WAITING, /* to be entered, once the thread has left the instrumented functions within its host */
    ANNOTATION_ENTERED,
    ANNOTATION_OVER,    /* to be left, once the thread has left what it has entered since */
    ANNOTATION_CUT,     /* was left along with a construct or function around it */
    ANNOTATION_IGNORED, /* lies too deep */
};

/* An annotation that has begun. It is the program's view; the thread's calls and scopes are the archive's. */
struct annotation {
    struct journal_annotation *begin; /* a copy */
    uint32_t number;                  /* among the thread's begins */
    enum annotation_state state;
    OTF2_RegionRef region;
    struct host host;
    uint32_t depth; /* of the thread's calls and scopes, with this one */
    uint64_t serial;
};

struct annotated_process {
    struct definitions *definitions;
    GHashTable *reported; /* the warnings that tracerec has printed, for the whole world */
    struct converter *converter;
    struct annotated_thread *threads;
    GHashTable *regions[ANNOTATION_SOURCE_COUNT]; /* by name */
    uint32_t name_count;
    GHashTable *hosts; /* by the sites of a begin and its end */
    GHashTable *warnings;
};

struct annotated_thread {
    struct annotated_process *process;
    struct thread *thread;
    GArray *open;           /* struct annotation, in the order of their begins */
    GHashTable *first_ends; /* the site of the first end by that of its begin. NULL until the first begin. */
    GHashTable *other_ends; /* by its number, for a begin that ends elsewhere; 0 if it has no end */
    uint32_t read_count;    /* of the begins that have been read ahead */
    GHashTable *usual_ends; /* the site of an end by that of its begin, for those that a gap has summed */
    bool has_gaps;
    uint32_t begin_count;
    bool is_off; /* its latest MeasurementOnOff said so */
};

static inline struct annotation *annotation_at(const GArray *open, uint32_t index)
{
    return &g_array_index(open, struct annotation, index);
}

/* pairs.c: which end belongs to which begin. */

#define ANNOTATION_NONE UINT32_MAX

/* The record, if it is a whole and sound annotation; else NULL. */
const struct journal_annotation *annotation_record(const struct journal_head *head);
/* An empty array of struct annotation. */
GArray *annotations_new(void);
/* Adds one. If there are too many, it drops one that lies too deep to be entered. */
struct annotation *annotations_push(GArray *open, const struct journal_annotation *begin, uint32_t number);
/* The index of the one that an end or a set ends, or ANNOTATION_NONE. */
uint32_t annotations_find(const GArray *open, const struct journal_annotation *end);
/* Whether the end of `outer` ends `inner`, which began later, as well. */
bool annotation_must_nest(const struct annotation *outer, const struct annotation *inner);
/* For the begin that has just been taken, or with the number ANNOTATION_NONE for a gap's path. 0 if it has no end. */
uint32_t end_site_find(struct annotated_thread *annotated, const struct journal_annotation *begin, uint32_t number);

/* hosts.c */

struct host host_find(struct annotated_process *process, uint32_t begin_site, uint32_t end_site);

/* names.c */

OTF2_RegionRef annotation_define(struct annotated_thread *annotated, const struct journal_annotation *begin);
/* As it appears in the archive. The caller frees it. */
char *annotation_name(const struct journal_annotation *record);
/* Puts a warning into the archive, and prints it. Repetitions are dropped. */
void annotation_warn(struct annotated_thread *annotated, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* regions.c: these write at the location's time. */

void annotation_begin(struct annotated_thread *annotated, const struct journal_annotation *begin);
void annotation_end(struct annotated_thread *annotated, const struct journal_annotation *end);
/* Enters the region of a gap's path, unless it would have to wait. */
void annotation_enter_path(struct annotated_thread *annotated, const struct journal_annotation *begin);
/* At the thread's end. */
void annotations_warn_of_open(struct annotated_thread *annotated);
