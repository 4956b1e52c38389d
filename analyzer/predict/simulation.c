/* A worker's locations are divided into groups, which advance side by side and exchange their causes in rounds. */
#include "analyzer/predict/simulation.h"

#include <math.h>

#include "analyzer/predict/runners.h"

/* With fewer runners that can go on, a round is over before a thread has woken up. */
enum { RUNNERS_FOR_THREAD = 128 };

struct simulation {
    const struct exchange *exchange;
    struct runner_group *groups;
    uint32_t group_count, group_size;
    struct post post;
};

static struct runner_group *group_of(const struct simulation *simulation, uint32_t location)
{
    return &simulation->groups[(location - simulation->exchange->locations.first) / simulation->group_size];
}

static void group_advance(uint32_t index, void *groups)
{
    runners_advance((struct runner_group *)groups + index);
}

static void records_deliver(struct simulation *simulation, byte_array *records)
{
    size_t size = outgoing_size(simulation->groups);
    for (size_t done = 0; done < records->count; done += size) {
        const struct edge *edge = (const void *)(records->items + done);
        if (exchange_owns(simulation->exchange, edge->location))
            runners_receive(group_of(simulation, edge->location), edge);
        else
            bytes_append(&simulation->post.out[exchange_owner(simulation->exchange, edge->location)], edge, size);
    }
    records->count = 0;
}

/* Goes on until no worker can. */
static void simulation_advance(struct simulation *simulation)
{
    for (;;) {
        size_t ready = 0;
        for (uint32_t i = 0; i < simulation->group_count; i++)
            ready += simulation->groups[i].woken.count + simulation->groups[i].ready.count +
                     simulation->groups[i].complete_hubs.count;
        if (ready) {
            parallel_for(CLAMP(ready / RUNNERS_FOR_THREAD, 1, simulation->group_count), simulation->group_count,
                         group_advance, simulation->groups);
            for (uint32_t i = 0; i < simulation->group_count; i++)
                records_deliver(simulation, &simulation->groups[i].outgoing);
        } else if (post_pass_on(&simulation->post)) {
            for (uint32_t worker = 0; worker < simulation->exchange->network->worker_count; worker++)
                records_deliver(simulation, &simulation->post.in[worker]);
        } else {
            return;
        }
    }
}

static void predictions_make(struct prediction *predictions, const struct simulation *simulation)
{
    const struct scenarios *scenarios = simulation->groups->scenarios;
    struct {
        int64_t recorded_end, ends[MOST_LANES], in_kept_order[MOST_LANES];
        int64_t
            uncertainties[MOST_LANES]; /* Negated. A rank that waits long changes by leaps, and so the least counts. */
    } most = {.recorded_end = INT64_MIN};
    for (unsigned lane = 0; lane < scenarios->count; lane++)
        most.ends[lane] = most.uncertainties[lane] = NO_OWN_TIME;
    span_each (index, simulation->exchange->locations) {
        const struct runner_group *group = group_of(simulation, index);
        const struct runner *runner = &group->runners[index];
        if (runner->graph->ends_run)
            most.recorded_end = MAX(most.recorded_end, trace_time(group->trace, index, runner->graph->last_working));
        for (unsigned lane = 0; lane < scenarios->count; lane++) {
            most.ends[lane] = MAX(most.ends[lane], llround(MIN(group->ends[lane], 0x1p62)));
            if (runner->scatter && runner->scatter->squares[lane] > 0)
                most.uncertainties[lane] =
                    MAX(most.uncertainties[lane], -llround(MIN(sqrt(2 * runner->scatter->squares[lane]), 0x1p60)));
            most.in_kept_order[lane] = MAX(most.in_kept_order[lane], llround(MIN(runner->in_kept_order[lane], 0x1p62)));
        }
    }
    network_reduce_each(simulation->exchange->network, (int64_t *)&most, sizeof most / sizeof(int64_t), REDUCE_MAX);
    for (unsigned lane = 0; lane < scenarios->count; lane++) {
        patan_time gain = most.recorded_end == INT64_MIN ? 0 : most.recorded_end - most.ends[lane];
        predictions[lane] =
            (struct prediction){gain, most.uncertainties[lane] == NO_OWN_TIME ? 0 : -most.uncertainties[lane],
                                .keeps_order = most.in_kept_order[lane] > ABS(gain) / 10};
    }
}

/* Slows the whole working phase down evenly, which keeps every cause before its effect. */
static void times_stretch(time_array *times, struct span own, struct stretch phase, patan_time delay)
{
    span_each (index, own) {
        array_each (time, &times[index]) {
            if (*time >= phase.until)
                *time += delay;
            else if (*time > phase.from)
                *time += (patan_time)((__int128)delay * (*time - phase.from) / (phase.until - phase.from));
        }
    }
}

static void predictions_limit(struct prediction *predictions, const struct scenarios *scenarios,
                              const struct runner *runners, time_array *times)
{
    patan_time most_gains[MOST_LANES];
    core_floor_limit(scenarios, runners, most_gains);
    struct stretch phase = scenarios->input->floor.phase;
    if (times && scenarios->count && predictions[0].gain > most_gains[0])
        times_stretch(times, scenarios->input->exchange->locations,
                      (struct stretch){phase.from, phase.until - predictions[0].gain},
                      predictions[0].gain - most_gains[0]);
    for (unsigned lane = 0; lane < scenarios->count; lane++) {
        predictions[lane].lacks_cores = predictions[lane].gain > most_gains[lane];
        predictions[lane].gain = MIN(predictions[lane].gain, most_gains[lane]);
    }
}

static struct simulation simulation_new(const struct scenarios *scenarios, struct runner *runners)
{
    const struct exchange *exchange = scenarios->input->exchange;
    struct span own = exchange->locations;
    uint32_t count = CLAMP((own.end - own.first) / RUNNERS_FOR_THREAD, 1, exchange->threads),
             size = (own.end - own.first) / count + 1;
    struct simulation simulation = {exchange, g_new(struct runner_group, count), count, size,
                                    post_new(exchange->network)};
    for (uint32_t i = 0; i < count; i++) {
        struct span members = {MIN(own.first + i * size, own.end), MIN(own.first + (i + 1) * size, own.end)};
        simulation.groups[i] =
            (struct runner_group){scenarios, scenarios->input->trace, members,
                                  scenarios->count > MOST_LANES / 2 ? MOST_LANES : MOST_LANES / 2, .runners = runners};
        for (unsigned lane = 0; lane < MOST_LANES; lane++)
            simulation.groups[i].ends[lane] = (double)NO_OWN_TIME;
    }
    return simulation;
}

void simulation_run(const struct scenarios *scenarios, struct prediction *predictions, time_array *times)
{
    const struct prediction_input *input = scenarios->input;
    struct span own = input->exchange->locations;
    g_autofree struct runner *runners = g_new(struct runner, own.end);
    struct simulation simulation = simulation_new(scenarios, runners);
    struct node_changes changes = node_changes_new(scenarios);
    span_each (index, own) {
        if (times)
            array_of_zeros(&times[index], input->trace->locations.items[index].timeline.entries.count);
        runner_start(group_of(&simulation, index), &changes, index, times ? times[index].items : NULL);
    }
    for (uint32_t index = own.first;;) {
        simulation_advance(&simulation);
        while (index < own.end && runners[index].is_done)
            index++;
        uint32_t lowest = network_min(input->exchange->network, index < own.end ? index : NONE);
        if (lowest == NONE)
            break;
        if (lowest == index && index < own.end)
            runner_break_cycle(group_of(&simulation, index), index);
    }
    predictions_make(predictions, &simulation);
    predictions_limit(predictions, scenarios, runners, times);
    for (uint32_t i = 0; i < simulation.group_count; i++)
        runners_free(&simulation.groups[i]);
    g_free(simulation.groups);
    node_changes_free(&changes);
    post_free(&simulation.post);
}
