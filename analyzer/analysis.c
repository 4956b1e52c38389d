#include "analyzer/analysis.h"

#include "analyzer/read/archive.h"
#include "analyzer/read/read.h"
#include "analyzer/replay/replay.h"

static void announce(const struct analysis_options *options, const char *stage)
{
    if (options->progress)
        options->progress(stage, 0, 0);
}

static bool analyse_trace(struct analysis *analysis, struct exchange *exchange, const struct analysis_options *options,
                          GError **error)
{
    struct trace *trace = analysis->trace;
    announce(options, "matching");
    analysis->messages = match_messages(trace, exchange, analysis->warnings);
    match_collectives(trace, exchange, analysis->warnings);
    records_order_for_replay(trace, exchange);

    announce(options, "replaying");
    if (!replay_patterns(trace, analysis->catalog, exchange, error))
        return false;

    announce(options, "summing");
    if (!cube_build(&analysis->cube, trace, analysis->catalog, exchange, analysis->warnings, error))
        return false;
    analysis->findings = findings_collect(&analysis->cube, trace, analysis->catalog);
    return true;
}

bool analysis_run(struct analysis *analysis, const char *input, const struct catalog *catalog,
                  const struct analysis_options *options, GError **error)
{
    *analysis = (struct analysis){.catalog = catalog,
                                  .anchor = archive_find_anchor(input, error),
                                  .warnings = g_ptr_array_new_with_free_func(g_free)};
    struct read_options reading = {options->threads, replay_needs_all_calls(catalog), options->progress};
    if (!analysis->anchor || !(analysis->trace = trace_read(analysis->anchor, &reading, analysis->warnings, error)))
        return false;
    struct exchange *exchange = exchange_new(options->threads, analysis->trace->locations.count);
    bool ok = analyse_trace(analysis, exchange, options, error);
    exchange_free(exchange);
    return ok;
}

void analysis_free(struct analysis *analysis)
{
    findings_free(&analysis->findings);
    cube_free(&analysis->cube);
    if (analysis->trace)
        trace_free(analysis->trace);
    g_ptr_array_unref(analysis->warnings);
    g_free(analysis->anchor);
}
