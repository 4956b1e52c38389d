#include "analyzer/analysis/analysis.h"

#include "analyzer/attribute/attribute.h"
#include "analyzer/findings/overhead.h"
#include "analyzer/predict/what_if.h"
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

/* The user's times are those of the recorded run. A predicted run gets through the same part of the program sooner. */
static bool during_apply(struct analysis *analysis, const struct predicted_run *predicted, GError **error)
{
    struct stretch wanted = analysis->during;
    if (wanted.from >= wanted.until)
        return true;
    if (predicted)
        wanted.until = MAX(wanted.until - predicted->prediction.gain, wanted.from + 1);
    if (!during_set(analysis->trace, wanted, error))
        return false;
    facts_share(analysis->trace, analysis->exchange);
    return true;
}

/* Up to the patterns' reports. With `predicted`, the trace gets the times of that run. */
static bool read_and_replay(struct analysis *analysis, struct catalog *catalog, const struct analysis_options *options,
                            const struct predicted_run *predicted, GError **error)
{
    struct exchange *exchange = analysis->exchange;
    struct read_options reading = {replay_needs_all_calls(catalog), options->progress};
    struct trace *trace = analysis->trace = trace_read(analysis->anchor, &reading, exchange, analysis->warnings, error);
    if (!trace)
        return false;
    /* The catalog takes them once, and a prediction needs none. */
    if (predicted || !options->changes)
        add_counters(trace, catalog, exchange->network, analysis->warnings);

    announce(options, "matching");
    teams_attach(trace, exchange);
    start_up_attribute(trace, exchange);
    samples_pool(trace, exchange);
    launches_attach(trace, exchange, analysis->warnings);
    trace_unify_call_trees(trace, exchange->network);
    if (options->region && !trace_restrict(trace, options->region, error))
        return false;
    analysis->messages = match_messages(trace, exchange, analysis->warnings);
    match_collectives(trace, exchange, analysis->warnings);
    match_device_waits(trace, exchange, analysis->warnings);
    clocks_correct(&analysis->clocks, trace, exchange, !options->keep_clocks, analysis->warnings);
    if (predicted)
        predicted_run_apply(predicted, trace, exchange);
    /* These compare times, and so come after the correction. */
    match_syncs(trace, exchange);
    match_epochs(trace, exchange);
    records_order_for_replay(trace, exchange);
    remote_calls_fetch(trace, exchange);
    facts_share(trace, exchange);
    stretches_find(trace, reading.index_all_calls, exchange->network);
    if (!during_apply(analysis, predicted, error))
        return false;
    post_mortem_examine(&analysis->post_mortem, trace, exchange, analysis->warnings);

    announce(options, "replaying");
    return replay_patterns(trace, catalog, exchange, error);
}

/* Builds the graph before the records that it needs are dropped, and returns each location's waits. */
static detection_array *sum_trace(struct analysis *analysis, struct dependence_graph *graph,
                                  const struct analysis_options *options)
{
    struct trace *trace = analysis->trace;
    struct exchange *exchange = analysis->exchange;
    struct slices *slices = &analysis->cube.slices;
    cube_init(&analysis->cube, trace, analysis->catalog);
    slices_init(slices, options->slices, trace, exchange->network, analysis->warnings);
    detection_array *waits = sum_locations(trace, analysis->catalog, slices, &analysis->estimates, exchange);
    cube_collect(&analysis->cube, exchange);
    remote_causes_fetch(trace, waits, exchange);
    analysis->statistics = statistics_gather(trace, exchange);
    data_space_measure(&analysis->data_space, trace, exchange);
    file_uses_measure(&analysis->files, trace, exchange);
    memory_use_measure(&analysis->memory, trace, exchange);
    trace_drop_departures(trace);
    activity_note_messages(&analysis->activity, trace, analysis->catalog, waits, &slices->slicing, exchange);
    graph_build(graph, trace, waits, exchange);
    trace_drop_receives(trace);
    return waits;
}

static bool conclude(struct analysis *analysis, const struct trace *widened, const struct dependence_graph *graph,
                     const struct analysis_options *options, GError **error)
{
    struct exchange *exchange = analysis->exchange;
    bool leads = network_leads(exchange->network);
    slices_gather(&analysis->cube.slices, exchange->network);
    bool finished =
        !leads || cube_finish(&analysis->cube, analysis->trace, analysis->catalog, exchange, analysis->warnings, error);
    if (!network_agree(exchange->network, finished, error))
        return false;
    announce(options, "trying fixes");
    struct predictor predictor = predictor_new(widened, graph, exchange);
    struct findings_input input = {analysis->trace,       analysis->catalog,     &analysis->cube, &analysis->blame,
                                   &analysis->statistics, &analysis->data_space, &predictor,      &analysis->files,
                                   &analysis->memory,     &analysis->estimates};
    if (leads) {
        diagnosis_make(&analysis->diagnosis, &input, options->shortest_run);
        predictor_finish(&predictor);
        estimates_warn(&analysis->estimates, analysis->trace, analysis->diagnosis.phase.totals[METRIC_TIME],
                       analysis->warnings);
        overhead_warn(&input, &analysis->diagnosis.phase, analysis->warnings);
    } else {
        predictor_serve(&predictor);
    }
    predictor_free(&predictor);
    arrays_release_idle();
    activity_summarise(&analysis->activity, &input, &analysis->diagnosis, options->windows, options->window_count,
                       exchange);
    activity_warn(&analysis->activity, analysis->warnings);
    return true;
}

static bool analysis_start(struct analysis *analysis, const char *input, const struct catalog *catalog,
                           const struct analysis_options *options, GError **error)
{
    const struct network *network = options->network ?: &network_alone;
    *analysis = (struct analysis){.catalog = catalog,
                                  .region = options->region,
                                  .during = options->during,
                                  .anchor = archive_find_anchor(input, error),
                                  .exchange = exchange_new(network, options->threads),
                                  .warnings = g_ptr_array_new_with_free_func(g_free)};
    return network_agree(network, analysis->anchor, error);
}

/* Analyses the recorded run as far as its graph. */
static bool run_predict(struct predicted_run *predicted, struct what_if *what_if, const char *input,
                        struct catalog *catalog, const struct analysis_options *options, GError **error)
{
    struct analysis recorded;
    bool ok = analysis_start(&recorded, input, catalog, options, error) &&
              read_and_replay(&recorded, catalog, options, NULL, error);
    if (ok) {
        struct dependence_graph graph;
        g_autofree detection_array *waits = sum_trace(&recorded, &graph, options);
        for (size_t i = 0; i < recorded.trace->locations.count; i++)
            array_free(&waits[i]);
        ok = predicted_run_make(predicted, options->changes, recorded.trace, &graph, recorded.exchange, error);
        *what_if =
            (struct what_if){options->changes, trace_duration(recorded.trace), .prediction = predicted->prediction};
        graph_free(&graph);
    }
    analysis_free(&recorded);
    return ok;
}

bool analysis_run(struct analysis *analysis, const char *input, struct catalog *catalog,
                  const struct analysis_options *options, GError **error)
{
    struct predicted_run predicted = {0};
    bool ok = analysis_start(analysis, input, catalog, options, error) &&
              (!options->changes || run_predict(&predicted, &analysis->what_if, input, catalog, options, error)) &&
              read_and_replay(analysis, catalog, options, options->changes ? &predicted : NULL, error);
    predicted_run_free(&predicted);
    if (!ok)
        return false;
    struct dependence_graph graph;
    detection_array *waits = sum_trace(analysis, &graph, options);

    announce(options, "finding causes");
    const struct trace *widened = trace_widen(analysis->trace);
    blame_run(&analysis->blame, waits, analysis->trace, widened, catalog, &analysis->cube.slices, analysis->exchange);
    cube_collect(&analysis->cube, analysis->exchange);
    ok = conclude(analysis, widened, &graph, options, error);
    widened_trace_free(widened, analysis->trace);
    graph_free(&graph);
    return ok;
}

void analysis_free(struct analysis *analysis)
{
    activity_free(&analysis->activity);
    exchange_free(analysis->exchange);
    array_free(&analysis->statistics);
    data_space_free(&analysis->data_space);
    file_uses_free(&analysis->files);
    array_free(&analysis->memory.processes);
    diagnosis_free(&analysis->diagnosis);
    blame_free(&analysis->blame);
    array_free(&analysis->clocks.nodes);
    post_mortem_free(&analysis->post_mortem);
    cube_free(&analysis->cube);
    estimates_free(&analysis->estimates);
    if (analysis->trace)
        trace_free(analysis->trace);
    g_ptr_array_unref(analysis->warnings);
    g_free(analysis->anchor);
}
