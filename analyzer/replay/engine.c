#include "analyzer/replay/engine.h"

#include "analyzer/model/detection.h"
#include "analyzer/replay/arguments/accesses.h"

/* A module's mistake ends the analysis, since its numbers could not be trusted. */
static bool misuse(struct module_run *run, const char *function, const char *mistake)
{
    if (!run->error)
        fail(&run->error, "pattern module %s calls %s %s", run->module->origin ?: "(built-in)", function, mistake);
    return false;
}

static const struct metric *run_metric(const struct module_run *run, unsigned metric)
{
    return &run->catalog->metrics.items[run->module->first_metric + metric];
}

static bool check_metric(struct module_run *run, const char *function, unsigned metric)
{
    return metric < run->module->declared.metric_count ||
           misuse(run, function, "with a metric that it does not declare; pass an index into its array of metrics");
}

static bool check_call(struct module_run *run, const char *function, const patan_call *call)
{
    if (!run->detections)
        return misuse(run, function, "in the profile callback; use patan_add_at there");
    return (call && call->location < run->trace->locations.count &&
            call->position < run->trace->locations.items[call->location].facts.entries) ||
           misuse(run, function,
                  "with a call that patan did not give it; check for NULL, and copy calls that it keeps");
}

static bool check_amount(struct module_run *run, const char *function, unsigned metric, int64_t amount)
{
    if (!check_metric(run, function, metric))
        return false;
    if (run_metric(run, metric)->part_of_time || run_metric(run, metric)->declared.unit == PATAN_WAITING)
        return misuse(run, function, "on a metric made of intervals; use patan_wait or patan_charge, or set its .unit");
    return amount >= 0 || misuse(run, function, "with a negative amount; metrics only grow");
}

static bool check_profile(struct module_run *run, const char *function)
{
    return run->profile || misuse(run, function, "outside the profile callback; move the call there");
}

static void detect_interval(struct module_run *run, const char *function, unsigned metric, const patan_call *call,
                            patan_time from, patan_time until, const patan_call *cause)
{
    if (!check_metric(run, function, metric) || !check_call(run, function, call) ||
        (cause && !check_call(run, function, cause)))
        return;
    from = MAX(from, call->enter);
    until = MIN(until, call->leave);
    if (!metric_is_time(run_metric(run, metric)))
        misuse(run, function, "on a metric that is not time; use patan_add");
    else if (from < until)
        *outbox_push(run->detections, call->location, struct detection) =
            (struct detection){from, until, call->position, run->module->first_metric + metric,
                               cause ? (struct moment){cause->location, cause->position} : (struct moment){NONE, 0}};
}

static void engine_wait(patan_context *context, unsigned metric, const patan_call *call, patan_time from,
                        patan_time until, const patan_call *cause)
{
    detect_interval((struct module_run *)context, "patan_wait", metric, call, from, until, cause);
}

static void engine_charge(patan_context *context, unsigned metric, const patan_call *call, patan_time from,
                          patan_time until)
{
    detect_interval((struct module_run *)context, "patan_charge", metric, call, from, until, NULL);
}

static void engine_add(patan_context *context, unsigned metric, const patan_call *call, int64_t amount)
{
    struct module_run *run = (struct module_run *)context;
    if (check_amount(run, "patan_add", metric, amount) && check_call(run, "patan_add", call))
        *outbox_push(run->detections, call->location, struct detection) =
            (struct detection){DETECTION_AMOUNT, amount, call->position, run->module->first_metric + metric, {NONE, 0}};
}

static const struct sample *check_sample(struct module_run *run, const char *function, const patan_sample *sample)
{
    const struct location *location = run->shared ? &run->trace->locations.items[run->context.location] : NULL;
    if (location && sample && sample->index < location->samples.count)
        return &location->samples.items[sample->index];
    misuse(run, function, "with a sample that patan did not give it on this location");
    return NULL;
}

static bool metric_takes_samples(const struct catalog *catalog, const struct metric *metric)
{
    return metric->declared.unit == PATAN_SECONDS && catalog_is_within(catalog, metric->parent, METRIC_COMP) &&
           !catalog_is_within(catalog, metric->parent, METRIC_OFF_CPU);
}

static void engine_charge_sample(patan_context *context, unsigned metric, const patan_sample *sample)
{
    struct module_run *run = (struct module_run *)context;
    const struct sample *own = check_sample(run, "patan_charge_sample", sample);
    if (!own || !check_metric(run, "patan_charge_sample", metric))
        return;
    if (metric_takes_samples(run->catalog, run_metric(run, metric)))
        *outbox_push(run->detections, context->location, struct detection) = (struct detection){
            DETECTION_SAMPLE, sample->index, own->position, run->module->first_metric + metric, {NONE, 0}};
    else
        misuse(
            run, "patan_charge_sample",
            "on a metric that is no part of the computation; give it the parent \"comp\" and the unit PATAN_SECONDS");
}

static const patan_access *engine_access_on_line(patan_context *context, const patan_sample *sample, int step)
{
    struct module_run *run = (struct module_run *)context;
    const struct sample *own = check_sample(run, "patan_access_on_line", sample);
    if (!own || own->data != DATA_ACCESS)
        return NULL;
    const struct location *location = &run->trace->locations.items[context->location];
    return access_neighbour(&run->trace->processes.items[location->info.rank], sample_access(location, own), step);
}

static uint32_t profile_metric(struct module_run *run, const char *function, const char *id)
{
    return check_profile(run, function) && id ? catalog_find(run->catalog, id) : NONE;
}

static const int64_t *engine_values(patan_context *context, const char *id)
{
    struct module_run *run = (struct module_run *)context;
    uint32_t metric = profile_metric(run, "patan_values", id);
    return metric == NONE ? NULL : sum_table_row(run->profile, metric);
}

static int64_t engine_total(patan_context *context, const char *id)
{
    struct module_run *run = (struct module_run *)context;
    uint32_t metric = profile_metric(run, "patan_total", id);
    return metric == NONE ? 0 : run->totals[metric];
}

static int64_t engine_compute_total(patan_context *context, const char *id)
{
    struct module_run *run = (struct module_run *)context;
    uint32_t metric = profile_metric(run, "patan_compute_total", id);
    return metric == NONE ? 0 : run->compute_totals[metric];
}

static void engine_add_at(patan_context *context, unsigned metric, uint32_t location, int64_t amount)
{
    struct module_run *run = (struct module_run *)context;
    if (!check_profile(run, "patan_add_at") || !check_amount(run, "patan_add_at", metric, amount))
        return;
    if (location >= run->trace->locations.count) {
        misuse(run, "patan_add_at", "with a location that does not exist; stay below context->location_count");
        return;
    }
    sum_table_add_upwards(run->profile, run->module->first_metric + metric, location, amount);
    sum_table_add(run->added, run->module->first_metric + metric, location, amount);
}

static const patan_location *engine_location_at(patan_context *context, uint32_t location)
{
    const struct trace *trace = ((struct module_run *)context)->trace;
    return location < trace->locations.count ? &trace->locations.items[location].info : NULL;
}

static patan_callpath *callpaths_describe(const struct trace *trace)
{
    patan_callpath *paths = g_new0(patan_callpath, trace->tree.nodes.count);
    for (uint32_t i = OUTSIDE + 1; i < trace->tree.nodes.count; i++) {
        const struct call_node *node = &trace->tree.nodes.items[i];
        const struct region *region = callpath_region(trace, i);
        struct site site = node->site == NONE ? (struct site){0} : trace->sites.items[node->site];
        paths[i] = (patan_callpath){.size = sizeof *paths,
                                    .index = i - 1,
                                    .parent = node->parent == OUTSIDE ? NULL : &paths[node->parent],
                                    .name = region->name,
                                    .paradigm = kind_is_mpi(region->kind)         ? PATAN_MPI
                                                : region->kind == METRIC_OVERHEAD ? PATAN_RECORDER
                                                                                  : region->paradigm,
                                    .line = site.line,
                                    .region_line = region->line,
                                    .file = site.file ?: "",
                                    .region_file = region->file ?: ""};
    }
    return paths;
}

static const patan_callpath *engine_callpath_at(patan_context *context, uint32_t callpath)
{
    struct trace *trace = (struct trace *)((struct module_run *)context)->trace;
    if (g_once_init_enter(&trace->callpaths))
        g_once_init_leave(&trace->callpaths, callpaths_describe(trace));
    return callpath < trace->tree.nodes.count - 1 ? &trace->callpaths[callpath + 1] : NULL;
}

static void engine_share(patan_context *context, const void *data, size_t size)
{
    struct module_run *run = (struct module_run *)context;
    if (!run->shared || !run->module->declared.merge) {
        misuse(run, "patan_share",
               "with no merge callback to follow; declare one, and share by `finish` at the latest");
        return;
    }
    *bytes_push(run->shared, struct shared_data) =
        (struct shared_data){size, context->location, run->module - run->catalog->modules.items};
    size_t padded = shared_data_padded(size);
    if (size)
        memcpy(memset(bytes_extend(run->shared, padded), 0, padded), data, size);
}

void module_run_init(struct module_run *run, const struct module *module, const struct catalog *catalog,
                     const struct trace *trace, uint32_t location)
{
    static const patan_engine engine = {.size = sizeof engine,
                                        .wait = engine_wait,
                                        .charge = engine_charge,
                                        .add = engine_add,
                                        .values = engine_values,
                                        .total = engine_total,
                                        .add_at = engine_add_at,
                                        .location_at = engine_location_at,
                                        .compute_total = engine_compute_total,
                                        .charge_sample = engine_charge_sample,
                                        .access_on_line = engine_access_on_line,
                                        .callpath_at = engine_callpath_at,
                                        .share = engine_share};
    *run = (struct module_run){.context = {.size = sizeof run->context,
                                           .location = location,
                                           .location_count = trace->locations.count,
                                           .engine = &engine,
                                           .options = module->options.items},
                               .module = module,
                               .catalog = catalog,
                               .trace = trace};
}
