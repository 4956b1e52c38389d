/* The windows in which the timeline shows every call, wait and message, and what they hold. */
#pragma once

#include "analyzer/findings/diagnosis/diagnosis.h"
#include "analyzer/timeline/excerpt.h"

enum window_reason {
    WINDOW_RUN,       /* The whole run fits. */
    WINDOW_REQUESTED, /* By the user. */
    WINDOW_FINDING,   /* Around a worst instance. */
    WINDOW_SAMPLE     /* Of ranks that take turns; or the middle of the working phase, for want of any other. */
};

struct time_window {
    enum window_reason reason;
    uint32_t finding; /* Or NONE. */
    struct stretch stretch;
    struct stretch core;       /* What it is for: the user's window, the wait. It may have had to leave out a part. */
    struct range locations[2]; /* They do not overlap, and the second may be empty. */
};

typedef ARRAY(struct time_window) time_window_array;

/* Sizes are counted in steps of the call stack; the others take about that many times the room in a file. */
enum { WEIGHT_LOCATION = 16, WEIGHT_WAIT = 4, WEIGHT_MESSAGE = 4, WEIGHT_OPERATION = 4, WEIGHT_CRITICAL = 2 };
enum { ROOM_FOR_REQUESTED = 200000, ROOM_FOR_FINDINGS = 120000, ROOM_FOR_FINDINGS_BESIDE_REQUESTED = 30000 };
enum { ROOM_FOR_TURNS = 110000 }; /* Only if none is requested. */

/* The requested ones are sorted and do not overlap. */
time_window_array windows_choose(const struct timeline_source *source, const struct diagnosis *diagnosis,
                                 const struct stretch *requested, size_t requested_count, struct exchange *exchange);

/* How much detail each of so many equal parts of the span has, so that the report can advise a window that fits. */
struct detail_load {
    int64_t room; /* For the sum of a requested window's parts. */
    ARRAY(int64_t) parts;
};

struct detail_load detail_load_measure(const struct timeline_source *source, uint32_t most_parts,
                                       struct exchange *exchange);

static inline bool window_shows(const struct time_window *window, uint32_t location)
{
    const struct range *ranges = window->locations;
    return (location >= ranges[0].first && location < ranges[0].end) ||
           (location >= ranges[1].first && location < ranges[1].end);
}

typedef ARRAY(struct detail_item) item_array;

/* By location and time. Where windows overlap, they share a stretch. */
item_array details_gather(const struct timeline_source *source, const time_window_array *windows,
                          struct exchange *exchange);

struct detail_item item_of_wait(const struct trace *trace, uint32_t location, const struct detection *wait);
struct detail_item item_of_arrival(const struct trace *trace, uint32_t location, const struct arrival *arrival);
struct detail_item item_of_operation(const struct trace *trace, uint32_t location, uint32_t index);
