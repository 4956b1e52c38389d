#include "analyzer/analysis.h"

#include "analyzer/read/archive.h"
#include "analyzer/read/read.h"
#include "analyzer/replay/replay.h"
#include "analyzer/replay/sums.h"
#include "analyzer/samples/samples.h"
#include "analyzer/teams/teams.h"

static void announce(const struct analysis_options *options, const char *stage)
{
    if (options->progress)
        options->progress(stage, 0, 0);
}

static void add_counters(struct trace *trace, struct catalog *catalog, GPtrArray *warnings)
{
    g_autofree bool *was_read = g_new0(bool, trace->counters.count + 1);
    array_each (location, &trace->locations)
        array_each (reading, &location->readings)
            was_read[reading->counter] = true;
    array_each (counter, &trace->counters) {
        if (!was_read[counter - trace->counters.items])
            continue;
        counter->metric = catalog_add_counter(catalog, counter->name, counter->meaning);
        if (counter->metric == NONE)
            warn(warnings, "the counter '%s' has the id of another metric, and is left out", counter->name);
    }
}

static void match_trace(struct analysis *analysis, struct exchange *exchange, const struct analysis_options *options)
{
    struct trace *trace = analysis->trace;
    analysis->messages = match_messages(trace, exchange, analysis->warnings);
    match_collectives(trace, exchange, analysis->warnings);
    clocks_correct(&analysis->clocks, trace, exchange, !options->keep_clocks, analysis->warnings);
    /* These compare times, and so come after the correction. */
    match_syncs(trace, exchange);
    match_epochs(trace, exchange);
    records_order_for_replay(trace, exchange);
}

static bool analyse_trace(struct analysis *analysis, struct exchange *exchange, const struct analysis_options *options,
                          GError **error)
{
    struct trace *trace = analysis->trace;
    const struct catalog *catalog = analysis->catalog;
    announce(options, "matching");
    teams_graft(trace, exchange);
    samples_pool(trace, exchange);
    trace_unify_call_trees(trace);
    if (options->region && !trace_restrict(trace, options->region, error))
        return false;
    match_trace(analysis, exchange, options);
    post_mortem_examine(&analysis->post_mortem, trace, analysis->warnings);

    announce(options, "replaying");
    if (!replay_patterns(trace, catalog, exchange, error))
        return false;
    cube_init(&analysis->cube, trace, catalog);
    struct slices *slices = &analysis->cube.slices;
    slices_init(slices, options->slices, trace, analysis->warnings);
    claim_array *waits = sum_locations(trace, catalog, slices, exchange);
    cube_collect(&analysis->cube, exchange);
    activity_note_messages(&analysis->activity, trace, catalog, waits, &slices->slicing, exchange);
    trace_drop_receives(trace);

    announce(options, "finding causes");
    blame_run(&analysis->blame, waits, trace, catalog, slices, exchange);
    cube_collect(&analysis->cube, exchange);
    if (!cube_finish(&analysis->cube, trace, catalog, exchange, analysis->warnings, error))
        return false;
    struct evidence evidence = {trace, catalog, &analysis->cube, &analysis->blame};
    diagnosis_make(&analysis->diagnosis, &evidence);
    activity_depict(&analysis->activity, &evidence, &analysis->diagnosis, options->windows, options->window_count,
                    exchange);
    activity_warn(&analysis->activity, analysis->warnings);
    return true;
}

bool analysis_run(struct analysis *analysis, const char *input, struct catalog *catalog,
                  const struct analysis_options *options, GError **error)
{
    *analysis = (struct analysis){.catalog = catalog,
                                  .region = options->region,
                                  .anchor = archive_find_anchor(input, error),
                                  .warnings = g_ptr_array_new_with_free_func(g_free)};
    struct read_options reading = {options->threads, replay_needs_all_calls(catalog), options->progress};
    if (!analysis->anchor || !(analysis->trace = trace_read(analysis->anchor, &reading, analysis->warnings, error)))
        return false;
    add_counters(analysis->trace, catalog, analysis->warnings);
    struct exchange *exchange = exchange_new(options->threads, analysis->trace->locations.count);
    bool ok = analyse_trace(analysis, exchange, options, error);
    exchange_free(exchange);
    return ok;
}

void analysis_free(struct analysis *analysis)
{
    activity_free(&analysis->activity);
    diagnosis_free(&analysis->diagnosis);
    blame_free(&analysis->blame);
    array_free(&analysis->clocks.nodes);
    post_mortem_free(&analysis->post_mortem);
    cube_free(&analysis->cube);
    if (analysis->trace)
        trace_free(analysis->trace);
    g_ptr_array_unref(analysis->warnings);
    g_free(analysis->anchor);
}
