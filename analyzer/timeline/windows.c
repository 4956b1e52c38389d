/*
 * Makes each window as wide as its room allows. A window has a ladder of ever narrower stretches; the locations say
 * how much they have in each, and the first that fits is taken.
 */
#include <math.h>

#include "analyzer/replay/sums.h"
#include "analyzer/timeline/detail.h"

enum { RUNGS = 160, RUNGS_PER_HALVING = 4, NEIGHBOURHOOD = 32 };

struct measuring {
    const struct scene *scene;
    const window_array *windows;
    struct exchange *exchange;
};

struct ladder_sizes {
    size_t window;
    uint64_t sizes[RUNGS];
};

static patan_time shrunk(patan_time length, unsigned rung)
{
    return rung ? (patan_time)((double)length * exp2(-(double)rung / RUNGS_PER_HALVING)) : length;
}

/* A user's window keeps its start. A finding's closes in on the wait, and then on its end, where the cause arrives. */
static struct stretch window_rung(const struct window *window, struct stretch span, unsigned rung)
{
    struct stretch core = window->core;
    patan_time length = core.until - core.from;
    if (window->reason == WINDOW_RUN)
        return span;
    if (window->reason == WINDOW_REQUESTED)
        return (struct stretch){core.from, core.from + shrunk(length, rung)};
    patan_time reach = shrunk(span.until - span.from, rung);
    patan_time after = MAX(reach - length, reach / 4);
    return (struct stretch){core.until - MIN(reach, core.until - span.from),
                            core.until + MIN(after, span.until - core.until)};
}

static uint64_t range_size(struct range range)
{
    return range.end - range.first;
}

static uint64_t stretch_size(const struct scene *scene, uint32_t location, struct stretch stretch)
{
    struct excerpt excerpt = scene_excerpt(scene, location, stretch);
    return WEIGHT_LOCATION + range_size(excerpt.entries) + WEIGHT_WAIT * range_size(excerpt.waits) +
           WEIGHT_MESSAGE * range_size(excerpt.arrivals) + WEIGHT_CRITICAL * range_size(excerpt.critical);
}

static void measure_location(uint32_t index, void *context)
{
    const struct measuring *measuring = context;
    const struct scene *scene = measuring->scene;
    struct outbox outbox = {.from = index};
    array_each (window, measuring->windows) {
        if (!window_shows(window, index))
            continue;
        struct ladder_sizes *ladder = outbox_push(&outbox, COLLECTOR, struct ladder_sizes);
        ladder->window = window - measuring->windows->items;
        for (unsigned rung = 0; rung < RUNGS; rung++)
            ladder->sizes[rung] = rung && window->reason == WINDOW_RUN
                                      ? ladder->sizes[0]
                                      : stretch_size(scene, index, window_rung(window, scene->span, rung));
    }
    exchange_hand_in(measuring->exchange, &outbox);
}

static void windows_take_leaders(window_array *windows, const struct network *network)
{
    if (!network_leads(network))
        windows->count = 0;
    network_share(network, windows);
}

/* Sets the stretches so that together they fit the room. One of which nothing fits stays empty. */
static void windows_fit(window_array *windows, uint64_t room, const struct scene *scene, struct exchange *exchange)
{
    windows_take_leaders(windows, exchange->network);
    exchange_each_location(exchange, measure_location, &(struct measuring){scene, windows, exchange});
    g_autofree struct ladder_sizes *sums = g_new0(struct ladder_sizes, windows->count);
    packet_array packets = exchange_collect(exchange, COLLECTOR);
    array_each (packet, &packets)
        packet_each (const struct ladder_sizes, ladder, packet)
            for (unsigned rung = 0; rung < RUNGS; rung++)
                sums[ladder->window].sizes[rung] += ladder->sizes[rung];
    packets_free(&packets);

    /* The smallest is served first, so that what it leaves of its even share goes to the others. */
    for (size_t left = windows->count; left; left--) {
        struct ladder_sizes *next = NULL;
        for (struct ladder_sizes *sum = sums; sum < sums + windows->count; sum++)
            if (sum->sizes[0] && (!next || sum->sizes[0] < next->sizes[0]))
                next = sum;
        if (!next)
            break;
        struct window *window = &windows->items[next - sums];
        unsigned rung = 0;
        while (rung < RUNGS && next->sizes[rung] > room / left)
            rung++;
        if (rung < RUNGS) {
            window->stretch = window_rung(window, scene->span, rung);
            room -= next->sizes[rung];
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
static struct window window_around(enum window_reason reason, uint32_t finding, const struct instance *instance,
                                   size_t count)
{
    struct window window = {reason, finding, .core = {instance->from, instance->until}, .locations = {{0, count}}};
    if (count <= 2 * NEIGHBOURHOOD)
        return window;
    uint32_t cause = instance->cause_location == NONE ? instance->location : instance->cause_location;
    struct range low = neighbourhood(MIN(instance->location, cause), count);
    struct range high = neighbourhood(MAX(instance->location, cause), count);
    window.locations[0] = (struct range){low.first, high.first <= low.end ? high.end : low.end};
    window.locations[1] = high.first <= low.end ? (struct range){0} : high;
    return window;
}

static window_array windows_of_findings(const struct scene *scene, const struct diagnosis *diagnosis, bool needs_one)
{
    window_array windows = {0};
    size_t count = scene->trace->locations.count;
    array_each (finding, &diagnosis->findings)
        if (finding->worst.location != NONE)
            *array_push(&windows) =
                window_around(WINDOW_FINDING, finding - diagnosis->findings.items, &finding->worst, count);
    if (!windows.count && needs_one) {
        patan_time middle = diagnosis->phase.begin + (diagnosis->phase.end - diagnosis->phase.begin) / 2;
        middle = CLAMP(middle, scene->span.from, scene->span.until);
        *array_push(&windows) =
            window_around(WINDOW_SAMPLE, NONE, &(struct instance){.from = middle, .until = middle}, count);
    }
    return windows;
}

static window_array windows_of_user(const struct scene *scene, const struct stretch *requested, size_t count)
{
    window_array windows = {0};
    for (size_t i = 0; i < count; i++) {
        struct stretch core = stretch_within(requested[i], scene->span);
        if (core.from < core.until)
            *array_push(&windows) = (struct window){WINDOW_REQUESTED, NONE, .core = core,
                                                    .locations = {{0, scene->trace->locations.count}}};
    }
    return windows;
}

/* Takes over the windows, and keeps those that have a stretch. */
static void windows_append(window_array *chosen, window_array *windows)
{
    array_each (window, windows)
        if (window->stretch.from < window->stretch.until)
            *array_push(chosen) = *window;
    array_free(windows);
}

window_array windows_choose(const struct scene *scene, const struct diagnosis *diagnosis,
                            const struct stretch *requested, size_t requested_count, struct exchange *exchange)
{
    window_array chosen = {0}, windows = windows_of_user(scene, requested, requested_count);
    windows_fit(&windows, ROOM_FOR_REQUESTED, scene, exchange);
    windows_append(&chosen, &windows);

    size_t of_user = chosen.count;
    uint64_t room = of_user ? ROOM_FOR_FINDINGS_BESIDE_REQUESTED : ROOM_FOR_FINDINGS;
    *array_push(&windows) =
        (struct window){WINDOW_RUN, NONE, .core = scene->span, .locations = {{0, scene->trace->locations.count}}};
    windows_fit(&windows, room, scene, exchange);
    windows_append(&chosen, &windows);
    if (chosen.count == of_user) {
        windows = windows_of_findings(scene, diagnosis, !of_user);
        windows_fit(&windows, room, scene, exchange);
        windows_append(&chosen, &windows);
    }
    return chosen;
}
