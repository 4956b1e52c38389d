/*
 * A thread's samples and its events are folded apart, which loses their order. So each sample, and each sum of
 * computation, has the tag of the event that came before it. Equal tags belong together.
 */
#pragma once

#include "recorder/format/annotations.h"
#include "recorder/format/functions.h"
#include "recorder/format/openmp.h"

enum { EVENT_TAG_KIND_SHIFT = 5, EVENT_TAG_SITE_SHIFT = 13 };

/* The tag after a record, given the one before it. An event without a site keeps that of the last one with a site. */
static inline __attribute__((always_inline)) uint32_t event_tag_after(uint32_t tag, const struct journal_head *head)
{
    uint32_t site = 0;
    switch (head->kind) {
    case JOURNAL_ENTER:
        __builtin_memcpy(&site, head + 1, sizeof site);
        return site << EVENT_TAG_SITE_SHIFT;
    case JOURNAL_OMP_FORK:
    case JOURNAL_OMP_TEAM:
    case JOURNAL_OMP_BEGIN:
    case JOURNAL_OMP_RELEASED:
    case JOURNAL_ANNOTATION_BEGIN:
    case JOURNAL_ANNOTATION_END:
    case JOURNAL_ANNOTATION_SET:
    case JOURNAL_FUNCTION_ENTER:
        __builtin_memcpy(&site, head + 1, sizeof site);
        break;
    case JOURNAL_OMP_SWITCH:
        site = omp_task_site(((const struct journal_omp_switch *)head)->next);
        break;
    case JOURNAL_OMP_MEMBER:
    case JOURNAL_OMP_JOIN:
    case JOURNAL_OMP_END:
    case JOURNAL_OMP_ACQUIRED:
    case JOURNAL_FUNCTION_LEAVE:
        break;
    default:
        return tag;
    }
    return (site ?: tag >> EVENT_TAG_SITE_SHIFT) << EVENT_TAG_SITE_SHIFT | head->kind << EVENT_TAG_KIND_SHIFT |
           head->detail % (1U << EVENT_TAG_KIND_SHIFT);
}

/* Such a tag holds from the call's enter to the next event after its return. */
static inline bool event_tag_is_of_call(uint32_t tag)
{
    return tag % (1U << EVENT_TAG_SITE_SHIFT) == 0;
}
