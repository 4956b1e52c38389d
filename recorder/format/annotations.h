/* The journal's records of annotations. */
#pragma once

#include "recorder/format/journal.h"

#include <string.h>

/* In a thread file. All are a struct journal_annotation. */
enum journal_annotation_kind {
    JOURNAL_ANNOTATION_BEGIN = 208,
    JOURNAL_ANNOTATION_END = 209,
    JOURNAL_ANNOTATION_SET = 210, /* a begin that first ends its like, if there is one, and needs no end itself */
    JOURNAL_ANNOTATION_ITERATION = 211,
    JOURNAL_ANNOTATION_PAUSE = 212,
    JOURNAL_ANNOTATION_RESUME = 213,
};

/* An end belongs to the latest open begin of the same source and id. */
enum annotation_source {
    ANNOTATION_OWN = 0,           /* id: 0, and the names must agree too; or the hash of a context's key */
    ANNOTATION_CALIPER = 1,       /* id: the hash of the attribute's name */
    ANNOTATION_KOKKOS_REGION = 2, /* id: 0 */
    ANNOTATION_KOKKOS_KERNEL = 3, /* id: 0 */
    ANNOTATION_NVTX_STACK = 4,    /* id: the domain */
    ANNOTATION_NVTX_RANGE = 5,    /* id: the range's; any thread may end it */
    ANNOTATION_SOURCE_COUNT
};

/* In bytes. A name that is longer has been cut off, one byte past this. */
enum { ANNOTATION_NAME_MAX = 1000 };
/* Those that lie deeper become no regions. */
enum { ANNOTATION_DEPTH_MAX = 100 };
/* Further names all become this one. */
enum { ANNOTATION_NAMES_MAX = 10000 };
#define ANNOTATION_OVERFLOW_NAME "(further annotations)"

struct journal_annotation {
    struct journal_head head; /* detail: enum annotation_source */
    uint32_t site;            /* of a begin, a set or an end */
    uint64_t time;
    uint64_t id; /* of an iteration: its number */
    char name[];
};

/* `id` is the begin's. */
static inline bool annotation_is_ended_by(const struct journal_annotation *begin, uint64_t id,
                                          const struct journal_annotation *end)
{
    if (begin->head.detail != end->head.detail)
        return false;
    if (end->head.detail != ANNOTATION_OWN || end->id != 0)
        return id == end->id;
    return !end->name[0] || strcmp(begin->name, end->name) == 0;
}
