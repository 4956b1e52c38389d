/*
 * Makes each window as wide as its room allows. A window has a series of ever narrower stretches; the locations say
 * how much they have in each, and the first that fits is taken.
 */
#include <math.h>

#include "analyzer/replay/severities.h"
#include "analyzer/timeline/detail.h"

enum { LEVELS = 160, LEVELS_PER_HALVING = 4, NEIGHBOURHOOD = 32 };

struct measuring {
    const struct timeline_source *source;
    const time_window_array *windows;
    struct exchange *exchange;
};

struct window_sizes {
    size_t window;
    uint64_t sizes[LEVELS];
};

static patan_time shrunk(patan_time length, unsigned level)
{
    return level ? (patan_time)((double)length * exp2(-(double)level / LEVELS_PER_HALVING)) : length;
}

/* A user's window keeps its start. A finding's closes in on the wait, and then on its end, where the cause arrives. */
static struct stretch window_at_level(const struct time_window *window, struct stretch span, unsigned level)
{
    struct stretch core = window->core;
    patan_time length = core.until - core.from;
    if (window->reason == WINDOW_RUN)
        return span;
    if (window->reason == WINDOW_REQUESTED)
        return (struct stretch){core.from, core.from + shrunk(length, level)};
    patan_time reach = shrunk(span.until - span.from, level);
    patan_time after = MAX(reach - length, reach / 4);
    return (struct stretch){core.until - MIN(reach, core.until - span.from),
                            core.until + MIN(after, span.until - core.until)};
}

static uint64_t range_size(struct range range)
{
    return range.end - range.first;
}

static uint64_t stretch_size(const struct timeline_source *source, uint32_t location, struct stretch stretch)
{
    struct excerpt excerpt = timeline_excerpt(source, location, stretch);
    return WEIGHT_LOCATION + range_size(excerpt.entries) + WEIGHT_WAIT * range_size(excerpt.waits) +
           WEIGHT_MESSAGE * range_size(excerpt.arrivals) + WEIGHT_CRITICAL * range_size(excerpt.critical) +
           WEIGHT_OPERATION * range_size(excerpt.operations);
}

static void measure_location(uint32_t index, void *context)
{
    const struct measuring *measuring = context;
    const struct timeline_source *source = measuring->source;
    struct outbox outbox = {.from = index};
    array_each (window, measuring->windows) {
        if (!window_shows(window, index))
            continue;
        struct window_sizes *sizes = outbox_push(&outbox, COLLECTOR, struct window_sizes);
        sizes->window = window - measuring->windows->items;
        for (unsigned level = 0; level < LEVELS; level++)
            sizes->sizes[level] = level && window->reason == WINDOW_RUN
                                      ? sizes->sizes[0]
                                      : stretch_size(source, index, window_at_level(window, source->span, level));
    }
    exchange_hand_in(measuring->exchange, &outbox);
}

struct loading {
    const struct timeline_source *source;
    struct detail_load load;
};

static void load_add(uint32_t index, void *context)
{
    const struct loading *loading = context;
    struct stretch span = loading->source->span, part = {.until = span.from};
    for (size_t i = 0, count = loading->load.parts.count; i < count; i++) {
        part = (struct stretch){part.until,
                                span.from + (patan_time)((__int128)(span.until - span.from) * (i + 1) / count)};
        __atomic_fetch_add(&loading->load.parts.items[i], stretch_size(loading->source, index, part) - WEIGHT_LOCATION,
                           __ATOMIC_RELAXED);
    }
}

struct detail_load detail_load_measure(const struct timeline_source *source, uint32_t most_parts,
                                       struct exchange *exchange)
{
    enum { MOST_PARTS = 256 };
    struct loading loading = {source,
                              {.room = ROOM_FOR_REQUESTED - WEIGHT_LOCATION * (int64_t)source->trace->locations.count}};
    array_of_zeros(&loading.load.parts, CLAMP(most_parts, 1, MOST_PARTS));
    exchange_each_location(exchange, load_add, &loading);
    network_reduce_each(exchange->network, loading.load.parts.items, loading.load.parts.count, REDUCE_SUM);
    return loading.load;
}

static void windows_take_leaders(time_window_array *windows, const struct network *network)
{
    if (!network_leads(network))
        windows->count = 0;
    network_share(network, windows);
}

/* Sets the stretches so that together they fit the room. One of which nothing fits stays empty. */
static void windows_fit(time_window_array *windows, uint64_t room, const struct timeline_source *source,
                        struct exchange *exchange)
{
    windows_take_leaders(windows, exchange->network);
    exchange_each_location(exchange, measure_location, &(struct measuring){source, windows, exchange});
    g_autofree struct window_sizes *sums = g_new0(struct window_sizes, windows->count);
    exchange_each_received (const struct window_sizes, sizes, exchange, COLLECTOR)
        for (unsigned level = 0; level < LEVELS; level++)
            sums[sizes->window].sizes[level] += sizes->sizes[level];

    /* The smallest is served first, so that what it leaves of its even share goes to the others. */
    for (size_t left = windows->count; left; left--) {
        struct window_sizes *next = NULL;
        for (struct window_sizes *sum = sums; sum < sums + windows->count; sum++)
            if (sum->sizes[0] && (!next || sum->sizes[0] < next->sizes[0]))
                next = sum;
        if (!next)
            break;
        struct time_window *window = &windows->items[next - sums];
        unsigned level = 0;
        while (level < LEVELS && next->sizes[level] > room / left)
            level++;
        if (level < LEVELS) {
            window->stretch = window_at_level(window, source->span, level);
            room -= next->sizes[level];
        }
        next->sizes[0] = 0;
    }
    windows_take_leaders(windows, exchange->network);
}

static struct range neighbourhood(uint32_t location, size_t count)
{
    size_t first = MIN(location - MIN(location, NEIGHBOURHOOD / 2), count - NEIGHBOURHOOD);
    return (struct range){first, first + NEIGHBOURHOOD};
}

/* In a large run, only the locations near the one that waited and near the one that it waited for. */
static struct time_window window_around(enum window_reason reason, uint32_t finding, const struct instance *instance,
                                        size_t count)
{
    struct time_window window = {reason, finding, .core = {instance->from, instance->until}, .locations = {{0, count}}};
    if (count <= 2 * NEIGHBOURHOOD)
        return window;
    uint32_t cause = instance->cause_location == NONE ? instance->location : instance->cause_location;
    struct range low = neighbourhood(MIN(instance->location, cause), count);
    struct range high = neighbourhood(MAX(instance->location, cause), count);
    window.locations[0] = (struct range){low.first, high.first <= low.end ? high.end : low.end};
    window.locations[1] = high.first <= low.end ? (struct range){0} : high;
    return window;
}

static time_window_array windows_of_findings(const struct timeline_source *source, const struct diagnosis *diagnosis,
                                             bool needs_one)
{
    time_window_array windows = {0};
    size_t count = source->trace->locations.count;
    array_each (finding, &diagnosis->findings)
        if (finding->worst.location != NONE)
            *array_push(&windows) =
                window_around(WINDOW_FINDING, finding - diagnosis->findings.items, &finding->worst, count);
    if (!windows.count && needs_one) {
        patan_time middle = diagnosis->phase.begin + (diagnosis->phase.end - diagnosis->phase.begin) / 2;
        middle = CLAMP(middle, source->span.from, source->span.until);
        *array_push(&windows) =
            window_around(WINDOW_SAMPLE, NONE, &(struct instance){.from = middle, .until = middle}, count);
    }
    return windows;
}

/* That ranks take turns is seen only on all of them, which the window around a wait does not have in a large run. */
static time_window_array windows_of_turns(const struct timeline_source *source, const struct diagnosis *diagnosis)
{
    time_window_array windows = {0};
    size_t count = source->trace->locations.count;
    array_each (finding, &diagnosis->findings) {
        if (count <= 2 * NEIGHBOURHOOD || finding->worst.location == NONE || g_strcmp0(finding->remedy, "overlap") != 0)
            continue;
        *array_push(&windows) =
            (struct time_window){WINDOW_SAMPLE, finding - diagnosis->findings.items,
                                 .core = {finding->worst.from, finding->worst.until}, .locations = {{0, count}}};
        break;
    }
    return windows;
}

static time_window_array windows_of_user(const struct timeline_source *source, const struct stretch *requested,
                                         size_t count)
{
    time_window_array windows = {0};
    for (size_t i = 0; i < count; i++) {
        struct stretch core = stretch_within(requested[i], source->span);
        if (core.from < core.until)
            *array_push(&windows) = (struct time_window){WINDOW_REQUESTED, NONE, .core = core,
                                                         .locations = {{0, source->trace->locations.count}}};
    }
    return windows;
}

/* Takes over the windows, and keeps those that have a stretch. */
static void windows_append(time_window_array *chosen, time_window_array *windows)
{
    array_each (window, windows)
        if (window->stretch.from < window->stretch.until)
            *array_push(chosen) = *window;
    array_free(windows);
}

time_window_array windows_choose(const struct timeline_source *source, const struct diagnosis *diagnosis,
                                 const struct stretch *requested, size_t requested_count, struct exchange *exchange)
{
    time_window_array chosen = {0}, windows = windows_of_user(source, requested, requested_count);
    windows_fit(&windows, ROOM_FOR_REQUESTED, source, exchange);
    windows_append(&chosen, &windows);

    size_t of_user = chosen.count;
    uint64_t room = of_user ? ROOM_FOR_FINDINGS_BESIDE_REQUESTED : ROOM_FOR_FINDINGS;
    *array_push(&windows) = (struct time_window){WINDOW_RUN, NONE, .core = source->span,
                                                 .locations = {{0, source->trace->locations.count}}};
    windows_fit(&windows, room, source, exchange);
    windows_append(&chosen, &windows);
    if (chosen.count == of_user) {
        windows = windows_of_findings(source, diagnosis, !of_user);
        windows_fit(&windows, room, source, exchange);
        windows_append(&chosen, &windows);
        if (!of_user) {
            windows = windows_of_turns(source, diagnosis);
            windows_fit(&windows, ROOM_FOR_TURNS, source, exchange);
            windows_append(&chosen, &windows);
        }
    }
    return chosen;
}
