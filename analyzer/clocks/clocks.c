#include "analyzer/clocks/clocks.h"

#include "analyzer/clocks/disagreement.h"
#include "analyzer/clocks/logical_clock.h"
#include "analyzer/match/match.h"
#include "analyzer/support/failure.h"
#include "analyzer/support/text.h"

struct correction {
    struct trace *trace;
    struct constraints constraints;
    node_clock_array nodes;
    uint32_t *node_of;
    patan_time *largest_shifts; /* By location. */
};

/* All threads of a process share its clock, and so its correction. */
static void shift_location(uint32_t index, void *context)
{
    struct correction *correction = context;
    struct location *location = &correction->trace->locations.items[index];
    const participant_array *participants = &correction->constraints.participants[location->info.rank];
    const struct node_clock *clock = &correction->nodes.items[correction->node_of[location->info.rank]];
    patan_time largest = 0, previous = INT64_MIN;
    size_t next = 0;
    array_each (entry, &location->timeline.entries) {
        struct moment moment = {index, entry - location->timeline.entries.items};
        patan_time time = entry->time + node_clock_shift(clock, entry->time);
        while (next < participants->count && (participant_before_moment(&participants->items[next], time, moment) ||
                                              moment_equal(participants->items[next].moment, moment)))
            next++;
        time = MAX(previous, time + logical_clock_shift(participants, next, time));
        largest = MAX(largest, ABS(time - entry->time));
        previous = entry->time = time;
    }
    correction->largest_shifts[index] = largest;
}

/* Replaces the fit before it. Returns the violations that it leaves. */
static uint64_t fit(struct correction *correction, const bool *has_own_clock)
{
    array_free(&correction->nodes);
    correction->nodes = nodes_fit(&correction->constraints, correction->trace, has_own_clock, correction->node_of);
    return constraints_count_violations(&correction->constraints);
}

/*
 * Wrongly paired messages also put effects before causes within a node, but no offset explains those. So a fit with
 * more clocks has to remove most of the violations. A collective operation exposes only the node of its last member,
 * which is why one node that disagrees casts doubt on all.
 */
static uint64_t fit_fewest_clocks(struct correction *correction, const struct exchange *exchange)
{
    enum { BY_NODE, SOME_BY_PROCESS, ALL_BY_PROCESS, CHOICE_COUNT };
    size_t count = correction->trace->processes.count;
    g_autofree bool *choices = g_new0(bool, CHOICE_COUNT *count);
    bool *best = choices, *some = choices + SOME_BY_PROCESS * count, *all = choices + ALL_BY_PROCESS * count;
    uint64_t fewest = fit(correction, best);
    if (!fewest || !disagreeing_nodes_mark(correction->trace, exchange, some))
        return fewest;
    memset(all, true, count);
    bool *tried = best, *last = memcmp(some, all, count) == 0 ? some : all;
    while (fewest && tried != last) {
        tried += count;
        uint64_t left = fit(correction, tried);
        if (2 * left < fewest) {
            fewest = left;
            best = tried;
        }
    }
    return best == tried ? fewest : fit(correction, best);
}

static void correct(struct clock_report *report, struct correction *correction, struct exchange *exchange)
{
    struct trace *trace = correction->trace;
    g_autofree uint32_t *node_of = g_new(uint32_t, trace->processes.count);
    correction->node_of = node_of;
    g_autofree patan_time *largest_shifts = correction->largest_shifts = g_new(patan_time, trace->locations.count);
    report->violations_after_fit = fit_fewest_clocks(correction, exchange);
    report->nodes = correction->nodes;
    logical_clock_run(&correction->constraints);
    report->remaining_violations = constraints_count_violations(&correction->constraints);

    exchange_each_location(exchange, shift_location, correction);
    span_each (index, exchange->locations)
        report->largest_shift = MAX(report->largest_shift, largest_shifts[index]);
    report->largest_shift = network_max(exchange->network, report->largest_shift);
    array_each (location, &trace->locations)
        location->remote_calls.count = 0;
    report->corrected = true;
    match_collectives(trace, exchange, NULL);
}

void clocks_correct(struct clock_report *report, struct trace *trace, struct exchange *exchange, bool wanted,
                    GPtrArray *warnings)
{
    *report = (struct clock_report){0};
    remote_calls_fetch(trace, exchange);
    if (!constraints_are_violated(trace, exchange))
        return;
    struct correction correction = {.trace = trace};
    constraints_collect(&correction.constraints, trace, exchange);
    report->violations = report->remaining_violations = constraints_count_violations(&correction.constraints);
    if (wanted && report->violations)
        correct(report, &correction, exchange);
    constraints_free(&correction.constraints);

    g_autofree char *count = text_count(report->remaining_violations, "operation");
    if (report->remaining_violations)
        warn(warnings, "%s ended before a partner had started, so waits may be wrong: %s", count,
             wanted ? "no clock explains that, and some messages are probably missing from the trace"
                    : "the clocks disagree; leave out --no-clock-correction");
}
