#include "analyzer/predict/runners.h"

#include <math.h>

/* Causes passed on before the next location gets its turn. A sender that never waits would otherwise fill the memory.
 */
enum { TURN_LENGTH = 128 };

/* The number of lanes is then a constant, and their loops are a few vector instructions. */
#define INLINED static inline __attribute__((always_inline))

INLINED uint32_t arrivals_open(struct runner_group *group, unsigned lanes)
{
    uint32_t index = group->arrivals.count;
    if (group->unused_arrivals.count) {
        index = group->unused_arrivals.items[--group->unused_arrivals.count];
    } else {
        array_reserve(&group->arrivals, index + 1 + lanes);
        group->arrivals.count += 1 + lanes;
    }
    double *arrivals = &group->arrivals.items[index];
    arrivals[0] = 0;
    each_lane (lane, lanes)
        arrivals[1 + lane] = -HUGE_VAL;
    return index;
}

INLINED void arrivals_close(struct runner_group *group, struct junction *junction)
{
    *array_push(&group->unused_arrivals) = junction->arrivals;
    junction->arrivals = NONE;
}

INLINED const double *junction_growth(const struct runner *runner, const struct junction *junction)
{
    static const double none[MOST_LANES];
    const struct node_change *change = runner->stays.changes[junction->node];
    return change ? change->growth : none;
}

INLINED double junction_core_wait(const struct runner *runner, uint32_t index)
{
    return runner->graph->core_waits.count ? (double)runner->graph->core_waits.items[index] : 0;
}

/* The cause was at `time` + `shifts`. */
INLINED void edge_follow(struct runner_group *group, const struct edge *edge, double time, const double *shifts,
                         unsigned lanes)
{
    if (G_UNLIKELY(edge->location < group->own.first || edge->location >= group->own.end)) {
        byte_array *out = &group->outgoing;
        bytes_append(out, edge, sizeof *edge);
        bytes_append(out, &time, sizeof time);
        bytes_append(out, shifts, lanes * sizeof *shifts);
        return;
    }
    struct runner *runner = &group->runners[edge->location];
    /* A junction that was passed to break a cycle has no use for its late causes. */
    if (!edge->to_hub && edge->junction < runner->next_junction)
        return;
    struct junction *junction = &(edge->to_hub ? runner->graph->hubs.items : runner->junctions)[edge->junction];
    if (junction->arrivals == NONE)
        junction->arrivals = arrivals_open(group, lanes);
    double *arrivals = &group->arrivals.items[junction->arrivals], length = (double)edge->time, hops = edge->hops;
    const double *growth = junction_growth(runner, junction), *latency = group->scenarios->latency;
    double core_wait = edge->to_hub ? 0 : junction_core_wait(runner, edge->junction);
    const double *has_cores = group->scenarios->has_cores;
    each_lane (lane, lanes) {
        double kept = length - core_wait * has_cores[lane];
        double arrival = time + kept + (shifts[lane] + kept * growth[lane] + hops * latency[lane]);
        arrivals[1 + lane] = MAX(arrivals[1 + lane], arrival);
    }
    if (++arrivals[0] < junction->cause_count)
        return;
    if (edge->to_hub) {
        *array_push(&group->complete_hubs) = (struct hub_place){edge->location, edge->junction};
    } else if (runner->is_blocked && runner->next_junction == edge->junction) {
        runner->is_blocked = false;
        *array_push(&group->woken) = edge->location;
    }
}

INLINED void hubs_pass_on(struct runner_group *group, unsigned lanes)
{
    while (group->complete_hubs.count) {
        struct hub_place place = group->complete_hubs.items[--group->complete_hubs.count];
        const struct location_graph *graph = group->runners[place.location].graph;
        struct junction *hub = &graph->hubs.items[place.index];
        double times[MOST_LANES];
        memcpy(times, &group->arrivals.items[hub->arrivals + 1], lanes * sizeof *times);
        arrivals_close(group, hub);
        for (uint32_t edge = hub->begin; edge < hub->end; edge++)
            edge_follow(group, &graph->hub_edges.items[edge], 0, times, lanes);
    }
}

/* The run's first and last stretch stand for themselves alone. */
static void runner_leave_stretches(struct runner *runner, const struct trace *trace, const struct timeline *timeline)
{
    struct scatter *scatter = runner->scatter;
    const struct stays *stays = &runner->stays;
    for (; scatter->stretch + 1 < trace->stretches.count; scatter->stretch++) {
        struct stretch stretch = trace->stretches.items[scatter->stretch].widened;
        uint32_t end = timeline_search(timeline, 0, runner->last, stretch.until);
        runner->first_noted = MIN(end, stays->last_working);
        if (end > stays->position)
            return;
        double length = (double)MAX(stretch.until - stretch.from, 1);
        for (unsigned lane = 0; lane < MOST_LANES; lane++) {
            double rate = (stays->shifts[lane] - scatter->shifts[lane]) / length;
            scatter->squares[lane] += scatter->stretch > 1 ? pow((rate - scatter->rates[lane]) * length, 2) : 0;
            scatter->shifts[lane] = stays->shifts[lane];
            scatter->rates[lane] = rate;
        }
    }
    runner->first_noted = stays->last_working;
}

/* The runner has just reached its position. */
static void runner_note_time(struct runner_group *group, struct runner *runner)
{
    const struct stays *stays = &runner->stays;
    patan_time time = stays->entries[stays->position].time;
    if (runner->scatter && stays->position >= runner->first_noted)
        runner_leave_stretches(runner, group->trace, &group->trace->locations.items[runner - group->runners].timeline);
    if (runner->times)
        runner->times[stays->position] =
            MAX(time + llround(stays->shifts[0]), stays->position ? runner->times[stays->position - 1] : INT64_MIN);
    if (stays->position == stays->last_working && runner->graph->ends_run)
        for (unsigned lane = 0; lane < group->lanes; lane++)
            group->ends[lane] = MAX(group->ends[lane], (double)time + stays->shifts[lane]);
}

INLINED bool runner_needs_time(const struct runner *runner, uint32_t position)
{
    return G_UNLIKELY(runner->times || position >= runner->first_noted);
}

static void runner_walk_noting_times(struct runner_group *group, struct runner *runner, uint32_t position)
{
    while (runner->stays.position < position) {
        stays_pass(&runner->stays, runner->stays.position + 1, group->lanes);
        runner_note_time(group, runner);
    }
}

INLINED void runner_walk_to(struct runner_group *group, struct runner *runner, uint32_t position, unsigned lanes)
{
    if (runner_needs_time(runner, position))
        runner_walk_noting_times(group, runner, position);
    else if (runner->stays.position < position)
        stays_pass(&runner->stays, position, lanes);
}

/* An entry within a junction keeps its distance from the nearer of the two ends. */
static void junction_time_inside(const struct runner *runner, const struct junction *junction, patan_time end)
{
    const struct entry *entries = runner->stays.entries;
    patan_time *times = runner->times;
    for (uint32_t i = junction->begin + 1; i < junction->end; i++) {
        patan_time since = entries[i].time - entries[junction->begin].time,
                   until = entries[junction->end].time - entries[i].time;
        times[i] = MAX(times[i - 1], MIN(end, since < until ? times[junction->begin] + since : end - until));
    }
}

INLINED void junction_pass(struct runner_group *group, struct runner *runner, struct junction *junction,
                           patan_time own_time, unsigned lanes)
{
    struct stays *stays = &runner->stays;
    uint32_t callpath = group->scenarios->skips_junctions ? runner->nodes[junction->node].callpath : OUTSIDE;
    lane_set nonblocking = group->scenarios->nonblocking[callpath];
    lane_set skipping = nonblocking | group->scenarios->removed[callpath];
    double begin = (double)stays->entries[junction->begin].time, end = (double)stays->entries[junction->end].time;
    double own = (double)own_time, *shifts = stays->shifts, before[MOST_LANES];
    const double *arrivals = &group->arrivals.items[junction->arrivals + 1],
                 *growth = junction_growth(runner, junction);
    double core_wait = junction_core_wait(runner, runner->next_junction);
    const double *has_cores = group->scenarios->has_cores;
    each_lane (lane, lanes) {
        before[lane] = shifts[lane];
        double kept = own - core_wait * has_cores[lane];
        double alone = begin + kept + (shifts[lane] + kept * growth[lane]);
        shifts[lane] = MAX(alone, arrivals[lane]) - end;
    }
    for (unsigned lane = 0; G_UNLIKELY(junction->traits & JUNCTION_KEEPS_ORDER) && lane < lanes; lane++)
        runner->in_kept_order[lane] += fabs(shifts[lane] - before[lane]);
    for (unsigned lane = 0; G_UNLIKELY(skipping >> lane); lane++) {
        if (nonblocking >> lane & 1) {
            runner->sends_done[lane] = MAX(runner->sends_done[lane], end + shifts[lane]);
            runner->has_open_sends = true;
        }
        if (skipping >> lane & 1)
            shifts[lane] = begin + before[lane] - end;
    }
    arrivals_close(group, junction);
    if (G_UNLIKELY(runner->times))
        junction_time_inside(runner, junction, stays->entries[junction->end].time + llround(shifts[0]));
    stays->position = junction->end;
    runner->next_junction++;
    if (runner_needs_time(runner, junction->end))
        runner_note_time(group, runner);
}

static void sends_complete(const struct runner_group *group, struct runner *runner)
{
    double time = (double)runner->stays.entries[runner->stays.position].time;
    for (unsigned lane = 0; lane < group->lanes; lane++)
        runner->stays.shifts[lane] = MAX(runner->stays.shifts[lane], runner->sends_done[lane] - time);
    runner->has_open_sends = false;
}

/* Follows the edges that start before a position, for as long as the turn lasts. Returns what is left of that. */
INLINED int edges_follow(struct runner_group *group, struct runner *runner, uint32_t end, uint32_t stop, int turn,
                         unsigned lanes)
{
    for (; turn > 0 && runner->next_edge < runner->edges_end && runner->next_edge->position < end; turn--) {
        const struct edge *edge = runner->next_edge++;
        runner_walk_to(group, runner, MIN(edge->position, stop), lanes);
        edge_follow(group, edge, (double)runner->stays.entries[edge->position].time, runner->stays.shifts, lanes);
    }
    return turn;
}

INLINED void runner_take_turn(struct runner_group *group, uint32_t index, unsigned lanes)
{
    struct runner *runner = &group->runners[index];
    for (int turn = TURN_LENGTH;;) {
        struct junction *junction =
            runner->next_junction < runner->junction_count ? &runner->junctions[runner->next_junction] : NULL;
        uint32_t stop = junction ? junction->begin : runner->last;
        /* First the edges before the junction, and then those within it. */
        for (int is_within = 0; is_within < 2; is_within++) {
            turn = edges_follow(group, runner, !junction ? NONE : is_within ? junction->end : stop, stop, turn, lanes);
            if (turn <= 0) {
                *array_push(&group->ready) = index;
                return;
            }
            runner_walk_to(group, runner, stop, lanes);
            if (G_UNLIKELY(runner->has_open_sends) && junction && junction->traits & JUNCTION_SYNCHRONISES)
                sends_complete(group, runner);
        }
        runner->is_done = !junction;
        runner->is_blocked = junction && (junction->arrivals == NONE ||
                                          group->arrivals.items[junction->arrivals] < junction->cause_count);
        if (!junction || runner->is_blocked)
            return;
        junction_pass(group, runner, junction, junction->own, lanes);
    }
}

/* Hundreds of locations take turns, which is more than the processor's own prefetching follows. */
INLINED void runner_prefetch(const struct runner_group *group, const struct runner *runner)
{
    const struct entry *entry = &runner->stays.entries[runner->stays.position];
    for (int line = 0; line < 4; line++)
        __builtin_prefetch((const char *)entry + 64 * (line + 3));
    __builtin_prefetch(runner->next_edge + 6);
    __builtin_prefetch(&runner->junctions[runner->next_junction] + 4);
    for (size_t balance = 0; balance < group->scenarios->balanced.count; balance++)
        __builtin_prefetch(runner->stays.pieces[balance] + 8);
}

/* The last to be woken goes first, so that a few neighbours take many turns while their data are in the cache. */
INLINED void turns_take(struct runner_group *group, unsigned lanes)
{
    for (size_t outgoing = 0;; outgoing = group->outgoing.count) {
        hubs_pass_on(group, lanes);
        /* A hub also sets other groups going, which should not have to wait for this one. */
        if (group->outgoing.count > outgoing)
            return;
        array_each (index, &group->ready)
            *array_push(&group->woken) = *index;
        group->ready.count = 0;
        if (!group->woken.count)
            return;
        while (group->woken.count) {
            uint32_t index = group->woken.items[--group->woken.count];
            runner_prefetch(group, &group->runners[index]);
            runner_take_turn(group, index, lanes);
        }
    }
}

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static void
turns_take_in_lanes(struct runner_group *group)
{
    if (group->lanes == MOST_LANES)
        turns_take(group, MOST_LANES);
    else
        turns_take(group, MOST_LANES / 2);
}

void runners_advance(struct runner_group *group)
{
    turns_take_in_lanes(group);
}

void runners_receive(struct runner_group *group, const void *record)
{
    const double *times = (const void *)((const struct edge *)record + 1);
    edge_follow(group, record, times[0], times + 1, group->lanes);
}

void runner_break_cycle(struct runner_group *group, uint32_t index)
{
    struct runner *runner = &group->runners[index];
    struct junction *junction = &runner->graph->junctions.items[runner->next_junction];
    if (junction->arrivals == NONE)
        junction->arrivals = arrivals_open(group, group->lanes);
    junction_pass(group, runner, junction,
                  runner->stays.entries[junction->end].time - runner->stays.entries[junction->begin].time,
                  group->lanes);
    runner->is_blocked = false;
    *array_push(&group->ready) = index;
}

void runner_start(struct runner_group *group, struct node_changes *changes, uint32_t index, patan_time *times)
{
    struct runner *runner = &group->runners[index];
    size_t count = group->trace->locations.items[index].timeline.entries.count;
    struct location_graph *graph = &group->scenarios->input->graph->locations[index];
    *runner = (struct runner){graph->junctions.items,
                              graph->edges.items,
                              graph->edges.count ? array_last(&graph->edges) + 1 : graph->edges.items,
                              group->trace->locations.items[index].tree.nodes.items,
                              times,
                              .junction_count = graph->junctions.count,
                              .is_done = !count,
                              .graph = graph,
                              .last = count - 1};
    stays_init(&runner->stays, changes, index);
    if (group->trace->stretches.count && graph->ends_run)
        runner->scatter = g_new0(struct scatter, 1);
    runner->first_noted = runner->scatter ? 0 : graph->last_working;
    for (unsigned lane = 0; lane < MOST_LANES; lane++)
        runner->sends_done[lane] = -HUGE_VAL;
    if (count) {
        runner_note_time(group, runner);
        *array_push(&group->ready) = index;
    }
}

void runners_free(struct runner_group *group)
{
    span_each (index, group->own) {
        stays_free(&group->runners[index].stays);
        g_free(group->runners[index].scatter);
    }
    array_free(&group->arrivals);
    array_free(&group->unused_arrivals);
    array_free(&group->woken);
    array_free(&group->ready);
    array_free(&group->complete_hubs);
    array_free(&group->outgoing);
}
