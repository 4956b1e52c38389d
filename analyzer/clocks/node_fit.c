#include "analyzer/clocks/node_fit.h"

#include "common/clock_fit.h"

typedef ARRAY(struct clock_bound) bound_array;

struct node {
    ARRAY(uint32_t) processes;
    bool is_placed;
};

static void node_clock_fit(struct node_clock *clock, const bound_array *lower, const bound_array *upper)
{
    struct clock_range range =
        clock_fit(&(struct clock_bounds){lower->items, upper->items, lower->count, upper->count});
    double low = range.low.shift, high = range.high.shift;
    clock->drift = range.drift;
    if (range.drift != 0) {
        clock->offset = (low + high) / 2;
        return;
    }
    /* The middle is the best guess for a clock that is far off, but one that nearly fits should stay where it is. */
    double needed = low > 0 ? low : high < 0 ? high : 0, room = high - low;
    clock->offset = needed + (isinf(room) ? 0 : copysign(fmin(fabs(needed), room / 2), needed));
}

static void bounds_collect(const struct constraints *constraints, const struct node *node, bound_array *lower,
                           bound_array *upper)
{
    lower->count = upper->count = 0;
    array_each (rank, &node->processes) {
        array_each (participant, &constraints->participants[*rank]) {
            const struct sync_point *sync_point = &constraints->sync_points.items[participant->sync_point];
            patan_time other = participant->is_effect ? sync_point->latest_cause : sync_point->earliest_effect;
            bound_array *bounds = participant->is_effect ? lower : upper;
            if (other != INT64_MIN && other != INT64_MAX)
                *array_push(bounds) =
                    (struct clock_bound){(double)participant->time, (double)other - (double)participant->time};
        }
    }
    network_share(constraints->post.network, lower);
    network_share(constraints->post.network, upper);
}

static void node_place(struct constraints *constraints, struct node *node, const struct node_clock *clock)
{
    node->is_placed = true;
    array_each (rank, &node->processes) {
        array_each (participant, &constraints->participants[*rank]) {
            participant->time += node_clock_shift(clock, participant->time);
            sync_point_note(constraints, participant, participant->time);
        }
    }
    sync_points_catch_up(constraints);
}

/* Nodes that are bounded from both sides go first; then one that is bounded from one; then one that is not at all. */
static void nodes_place(struct constraints *constraints, struct node *nodes, node_clock_array *clocks)
{
    bound_array lower = {0}, upper = {0};
    int sides_wanted = 0;
    for (size_t left = clocks->count; left;) {
        size_t left_before = left;
        for (size_t i = 0; i < clocks->count; i++) {
            if (nodes[i].is_placed)
                continue;
            bounds_collect(constraints, &nodes[i], &lower, &upper);
            if ((lower.count > 0) + (upper.count > 0) < sides_wanted)
                continue;
            node_clock_fit(&clocks->items[i], &lower, &upper);
            node_place(constraints, &nodes[i], &clocks->items[i]);
            left--;
            sides_wanted = sides_wanted == 1 ? 1 : 2;
        }
        sides_wanted = left == left_before ? sides_wanted - 1 : 2;
    }
    array_free(&lower);
    array_free(&upper);
}

node_clock_array nodes_fit(struct constraints *constraints, const struct trace *trace, const bool *has_own_clock,
                           uint32_t *node_of)
{
    node_clock_array clocks = {0};
    g_autofree struct node *nodes = g_new0(struct node, trace->processes.count);
    struct id_map node_by_name = {0};
    for (uint32_t rank = 0; rank < trace->processes.count; rank++) {
        const char *name = process_location(trace, rank, 0)->info.node;
        node_of[rank] = has_own_clock[rank] ? NONE : id_map_get(&node_by_name, (uintptr_t)name);
        if (node_of[rank] == NONE) {
            node_of[rank] = clocks.count;
            id_map_put(&node_by_name, (uintptr_t)name, clocks.count);
            *array_push(&clocks) = (struct node_clock){.node = name, .rank = has_own_clock[rank] ? rank : NONE};
        }
        *array_push(&nodes[node_of[rank]].processes) = rank;
    }
    id_map_free(&node_by_name);
    span_each (rank, constraints->processes)
        array_each (participant, &constraints->participants[rank])
            participant->time = moment_time(trace, participant->moment);
    sync_points_reset(constraints);
    nodes_place(constraints, nodes, &clocks);
    for (size_t i = 0; i < clocks.count; i++)
        array_free(&nodes[i].processes);
    return clocks;
}
