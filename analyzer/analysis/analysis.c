#include "analyzer/analysis/analysis.h"

#include "analyzer/attribute/attribute.h"
#include "analyzer/findings/overhead.h"
#include "analyzer/read/read.h"
#include "analyzer/replay/replay.h"
#include "analyzer/replay/severities.h"

static void announce(const struct analysis_options *options, const char *stage)
{
    if (options->progress)
        options->progress(stage, 0, 0);
}

static void add_counters(struct trace *trace, struct catalog *catalog, const struct network *network,
                         GPtrArray *warnings)
{
    g_autofree bool *was_read = g_new0(bool, trace->counters.count + 1);
    array_each (location, &trace->locations)
        array_each (reading, &location->readings)
            was_read[reading->counter] = true;
    array_each (counter, &trace->counters) {
        if (!network_max(network, was_read[counter - trace->counters.items]))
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
    remote_calls_fetch(trace, exchange);
    facts_share(trace, exchange);
}

/* Returns each location's waits. */
static detection_array *sum_trace(struct analysis *analysis, const struct analysis_options *options)
{
    struct trace *trace = analysis->trace;
    struct exchange *exchange = analysis->exchange;
    struct slices *slices = &analysis->cube.slices;
    cube_init(&analysis->cube, trace, analysis->catalog);
    slices_init(slices, options->slices, trace, exchange->network, analysis->warnings);
    detection_array *waits = sum_locations(trace, analysis->catalog, slices, exchange);
    cube_collect(&analysis->cube, exchange);
    remote_causes_fetch(trace, waits, exchange);
    analysis->statistics = statistics_gather(trace, exchange);
    data_space_measure(&analysis->data_space, trace, exchange);
    trace_drop_departures(trace);
    activity_note_messages(&analysis->activity, trace, analysis->catalog, waits, &slices->slicing, exchange);
    trace_drop_receives(trace);
    return waits;
}

static bool conclude(struct analysis *analysis, const struct analysis_options *options, GError **error)
{
    struct exchange *exchange = analysis->exchange;
    bool leads = network_leads(exchange->network);
    struct findings_input input = {analysis->trace,  analysis->catalog,     &analysis->cube,
                                   &analysis->blame, &analysis->statistics, &analysis->data_space};
    slices_gather(&analysis->cube.slices, exchange->network);
    bool finished =
        !leads || cube_finish(&analysis->cube, analysis->trace, analysis->catalog, exchange, analysis->warnings, error);
    if (!network_agree(exchange->network, finished, error))
        return false;
    arrays_release_idle();
    if (leads) {
        diagnosis_make(&analysis->diagnosis, &input);
        overhead_warn(&input, &analysis->diagnosis.phase, analysis->warnings);
    }
    activity_summarise(&analysis->activity, &input, &analysis->diagnosis, options->windows, options->window_count,
                       exchange);
    activity_warn(&analysis->activity, analysis->warnings);
    return true;
}

static bool analyse_trace(struct analysis *analysis, const struct analysis_options *options, GError **error)
{
    struct trace *trace = analysis->trace;
    struct exchange *exchange = analysis->exchange;
    announce(options, "matching");
    teams_attach(trace, exchange);
    samples_pool(trace, exchange);
    trace_unify_call_trees(trace, exchange->network);
    if (options->region && !trace_restrict(trace, options->region, error))
        return false;
    match_trace(analysis, exchange, options);
    post_mortem_examine(&analysis->post_mortem, trace, exchange, analysis->warnings);

    announce(options, "replaying");
    if (!replay_patterns(trace, analysis->catalog, exchange, error))
        return false;
    detection_array *waits = sum_trace(analysis, options);

    announce(options, "finding causes");
    blame_run(&analysis->blame, waits, trace, analysis->catalog, &analysis->cube.slices, exchange);
    cube_collect(&analysis->cube, exchange);
    return conclude(analysis, options, error);
}

bool analysis_run(struct analysis *analysis, const char *input, struct catalog *catalog,
                  const struct analysis_options *options, GError **error)
{
    const struct network *network = options->network ?: &network_alone;
    *analysis = (struct analysis){.catalog = catalog,
                                  .region = options->region,
                                  .anchor = archive_find_anchor(input, error),
                                  .exchange = exchange_new(network, options->threads),
                                  .warnings = g_ptr_array_new_with_free_func(g_free)};
    if (!network_agree(network, analysis->anchor, error))
        return false;
    struct read_options reading = {replay_needs_all_calls(catalog), options->progress};
    analysis->trace = trace_read(analysis->anchor, &reading, analysis->exchange, analysis->warnings, error);
    if (!analysis->trace)
        return false;
    add_counters(analysis->trace, catalog, network, analysis->warnings);
    return analyse_trace(analysis, options, error);
}

void analysis_free(struct analysis *analysis)
{
    activity_free(&analysis->activity);
    exchange_free(analysis->exchange);
    array_free(&analysis->statistics);
    data_space_free(&analysis->data_space);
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
