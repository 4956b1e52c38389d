#include "analyzer/timeline/outline.h"

#include <math.h>

#include "analyzer/model/stretches.h"
#include "analyzer/replay/severities.h"

enum { BINS_IN_ALL = 160 * 1024, MOST_BINS = 2048, FEWEST_BINS = 8 };

struct drawing {
    const struct timeline_source *source;
    struct exchange *exchange;
    uint32_t bin_count;
};

/* One location's way through its arrays, a bin at a time. */
struct bin_cursor {
    const struct trace *trace;
    const struct location *location;
    const struct location_blame *blame;
    size_t entry, gap, wait,
        critical;             /* The first that may reach into the bin; the critical ones count from their end. */
    patan_time *time_by_node; /* All zero between bins. */
    uint32_t *visited;        /* The nodes whose time is not zero. */
};

static inline patan_time overlap(patan_time from, patan_time until, struct stretch bin)
{
    return MIN(until, bin.until) - MAX(from, bin.from);
}

/* Returns the new number of visited nodes. */
static inline size_t stay_note(struct bin_cursor *cursor, size_t visited, uint32_t node, patan_time time)
{
    if (time > 0 && !cursor->time_by_node[node])
        cursor->visited[visited++] = node;
    cursor->time_by_node[node] += MAX(time, 0);
    return visited;
}

/* Returns the call path that has most of the bin. */
static uint32_t add_calls(struct bin_cursor *cursor, struct stretch bin, patan_time *times)
{
    const struct location *location = cursor->location;
    const struct entry *entries = location->timeline.entries.items;
    const struct call_node *nodes = cursor->location->tree.nodes.items;
    size_t i = cursor->entry, count = cursor->location->timeline.entries.count, visited = 0;
    while (i + 1 < count) {
        const struct gap *gap = cursor->gap < location->gaps.count ? &location->gaps.items[cursor->gap] : NULL;
        size_t stop = gap ? MIN(gap->first, count - 1) : count - 1;
        for (; i < stop; i++) {
            visited = stay_note(cursor, visited, entries[i].node, overlap(entries[i].time, entries[i + 1].time, bin));
            if (entries[i + 1].time > bin.until)
                break;
        }
        if (i < stop || !gap)
            break;
        /* A gap's sums are spread evenly over it. */
        patan_time part = overlap(entries[i].time, entries[gap->end].time, bin);
        for (size_t stay = i; part > 0 && stay < gap->end; stay++)
            visited = stay_note(cursor, visited, entries[stay].node,
                                (patan_time)((__int128)(entries[stay + 1].time - entries[stay].time) * part /
                                             (entries[gap->end].time - entries[i].time)));
        if (entries[gap->end].time > bin.until)
            break;
        i = gap->end;
        cursor->gap++;
    }
    cursor->entry = i;

    uint32_t busiest = OUTSIDE;
    patan_time most = 0;
    for (const uint32_t *node = cursor->visited; node < cursor->visited + visited; node++) {
        patan_time time = nodes[*node].callpath == OUTSIDE ? 0 : cursor->time_by_node[*node];
        cursor->time_by_node[*node] = 0;
        times[share_of_kind(nodes[*node].kind)] += time;
        if (time > most) {
            most = time;
            busiest = nodes[*node].callpath;
        }
    }
    return busiest;
}

static void add_waiting(patan_time *times, enum share of_call, patan_time time)
{
    time = MIN(time, times[of_call]);
    times[of_call] -= time;
    times[of_call == SHARE_THREADS          ? SHARE_THREAD_WAITING
          : of_call == SHARE_DEVICE_RUNTIME ? SHARE_DEVICE_WAITING
                                            : SHARE_MPI_WAITING] += time;
}

static void add_estimated_waits(const struct bin_cursor *cursor, struct stretch bin, patan_time *times)
{
    const struct common_stretch *stretches = cursor->trace->stretches.items;
    for (size_t i = MAX(stretches_search(cursor->trace, bin.from), 1);
         i < cursor->location->gap_waiting.count && stretches[i - 1].kept.until < bin.until; i++) {
        patan_time from = stretches[i - 1].kept.until, until = stretches[i].kept.from;
        double part = (double)MAX(overlap(from, until, bin), 0) / (double)MAX(until - from, 1);
        add_waiting(times, SHARE_MPI, llround(part * (double)cursor->location->gap_waiting.items[i].in_mpi));
        add_waiting(times, SHARE_THREADS, llround(part * (double)cursor->location->gap_waiting.items[i].in_threads));
    }
}

static void add_waits(struct bin_cursor *cursor, struct stretch bin, patan_time *times)
{
    for (; cursor->wait < cursor->blame->waits.count; cursor->wait++) {
        const struct detection *wait = &cursor->blame->waits.items[cursor->wait];
        patan_time time = overlap(wait->from, wait->until, bin);
        if (time > 0 && wait->metric != METRIC_OMP_IDLE_THREADS)
            add_waiting(times, location_share(cursor->location, wait->position), time);
        if (wait->until > bin.until)
            break;
    }
}

static void add_critical(struct bin_cursor *cursor, struct stretch bin, patan_time *times)
{
    for (; cursor->critical < cursor->blame->critical.count; cursor->critical++) {
        const struct stretch *stretch = array_last(&cursor->blame->critical) - cursor->critical;
        times[SHARE_CRITICAL] += MAX(overlap(stretch->from, stretch->until, bin), 0);
        if (stretch->until > bin.until)
            break;
    }
}

static struct outline_bin draw_bin(struct bin_cursor *cursor, struct stretch bin)
{
    patan_time times[SHARE_COUNT] = {0}, sum = 0;
    struct outline_bin drawn = {.callpath = add_calls(cursor, bin, times)};
    add_waits(cursor, bin, times);
    if (trace_is_estimated(cursor->trace))
        add_estimated_waits(cursor, bin, times);
    add_critical(cursor, bin, times);
    /* Rounding the running sum keeps a full bin full. */
    double length = (double)(bin.until - bin.from);
    long given = 0;
    for (enum share share = 0; share < SHARE_CRITICAL; share++) {
        sum += times[share];
        drawn.shares[share] = times[share] ? lround((double)sum / length * WHOLE_BIN) - given : 0;
        given += drawn.shares[share];
    }
    drawn.shares[SHARE_CRITICAL] = lround((double)times[SHARE_CRITICAL] / length * WHOLE_BIN);
    return drawn;
}

static void draw_location(uint32_t index, void *context)
{
    const struct drawing *drawing = context;
    const struct stretch span = drawing->source->span;
    const struct location *location = &drawing->source->trace->locations.items[index];
    g_autofree patan_time *time_by_node = g_new0(patan_time, location->tree.nodes.count);
    g_autofree uint32_t *visited = g_new(uint32_t, location->tree.nodes.count);
    struct bin_cursor cursor = {drawing->source->trace, location, &drawing->source->blame->locations[index],
                                .time_by_node = time_by_node, .visited = visited};
    struct outbox outbox = {.from = index};
    struct stretch bin = {.until = span.from};
    for (uint32_t i = 1; i <= drawing->bin_count; i++) {
        bin = (struct stretch){bin.until,
                               span.from + (patan_time)(((__int128)span.until - span.from) * i / drawing->bin_count)};
        *outbox_push(&outbox, COLLECTOR, struct outline_bin) = draw_bin(&cursor, bin);
    }
    exchange_hand_in(drawing->exchange, &outbox);
}

void outline_draw(struct outline *outline, const struct timeline_source *source, struct exchange *exchange)
{
    size_t locations = source->trace->locations.count;
    patan_time bins = CLAMP(BINS_IN_ALL / locations, FEWEST_BINS, MOST_BINS);
    *outline = (struct outline){.span = source->span, .bin_count = MIN(bins, source->span.until - source->span.from)};
    exchange_each_location(exchange, draw_location, &(struct drawing){source, exchange, outline->bin_count});
    exchange_collect_into(&outline->bins, exchange, COLLECTOR);
}
