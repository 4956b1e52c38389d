#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/analysis/summary/summary.h"
#include "analyzer/result/json_values.h"

static json_t *factors_json(const struct factors *factors)
{
    return json_pack("{sf sf sf so* so*}", "parallel", factors->parallel, "load_balance", factors->load_balance,
                     "communication", factors->communication, "serialisation",
                     factors->transfer ? json_real(factors->serialisation) : NULL, "transfer",
                     factors->transfer ? json_real(factors->transfer) : NULL);
}

json_t *changes_json(const char *const *changes)
{
    json_t *list = changes ? json_array() : NULL;
    for (; changes && *changes; changes++) {
        g_autofree char *valid = g_utf8_make_valid(*changes, -1);
        json_array_append_new(list, json_string(valid));
    }
    return list;
}

static json_t *efficiency_json(const struct efficiency *efficiency)
{
    json_t *object = efficiency->is_known ? factors_json(&efficiency->all) : NULL;
    if (object && efficiency->running)
        json_object_set_new(object, "running", json_real(efficiency->running));
    if (efficiency->is_hybrid) {
        json_object_set_new(object, "mpi", factors_json(&efficiency->mpi));
        json_object_set_new(object, "openmp", factors_json(&efficiency->openmp));
    }
    return object;
}

static json_t *clocks_json(const struct clock_report *clocks)
{
    json_t *nodes = json_array();
    array_each (clock, &clocks->nodes)
        json_array_append_new(nodes, json_pack("{ss so* sf sf}", "node", clock->node, "rank", json_index(clock->rank),
                                               "offset", clock->offset / PATAN_SECOND, "drift", clock->drift));
    return json_pack("{sb sI sI so so}", "corrected", clocks->corrected, "violations", (json_int_t)clocks->violations,
                     "remaining_violations", (json_int_t)clocks->remaining_violations, "largest_shift",
                     json_seconds(clocks->largest_shift), "nodes", nodes);
}

static json_t *instance_json(const struct instance *instance, const struct catalog *catalog)
{
    if (instance->location == NONE)
        return NULL;
    return json_pack("{ss so so si so* so*}", "metric", catalog->metrics.items[instance->metric].declared.id, "from",
                     json_seconds(instance->from), "until", json_seconds(instance->until), "location",
                     instance->location, "callpath", json_callpath(instance->callpath), "cause_location",
                     json_index(instance->cause_location));
}

static json_t *trend_json(const struct finding *finding)
{
    if (finding->trend == TREND_NONE)
        return NULL;
    return json_pack("{ss so so}", "kind", finding->trend == TREND_PHASE ? "phase" : "growing", "from",
                     json_seconds(finding->when.from), "until", json_seconds(finding->when.until));
}

json_t *callpaths_json(const uint32_t *callpaths, size_t count)
{
    json_t *list = count ? json_array() : NULL;
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_callpath(callpaths[i]));
    return list;
}

static json_t *finding_json(const struct finding *finding, const struct analysis *analysis)
{
    /* The format promises these five. The remedy tells the others apart. */
    static const char *const kinds[] = {
        [FINDING_CAUSE] = "cause",       [FINDING_SERIAL] = "serial",     [FINDING_PATTERN] = "symptom",
        [FINDING_TRANSFER] = "transfer", [FINDING_GRAIN] = "grain",       [FINDING_STRUCTURE] = "symptom",
        [FINDING_HOTSPOT] = "symptom",   [FINDING_PLACEMENT] = "symptom", [FINDING_MEMORY] = "symptom"};
    return json_pack("{ss so* ss so* ss so so sf so so ss ss so* so* ss* so*}", "kind", kinds[finding->kind],
                     "callpaths", callpaths_json(finding->callpaths.items, finding->callpaths.count), "remedy",
                     finding->remedy, "changes", changes_json((const char *const *)finding->changes), "metric",
                     analysis->catalog->metrics.items[finding->metric].declared.id, "callpath",
                     json_callpath(finding->callpath), "time", json_seconds(finding->time), "share",
                     finding->share ?: working_phase_share(&analysis->diagnosis.phase, finding->time), "gain",
                     json_seconds(finding->gain), "ranks", json_indices(finding->ranks.items, finding->ranks.count),
                     "text", finding->text, "advice", finding->advice, "worst",
                     instance_json(&finding->worst, analysis->catalog), "trend", trend_json(finding), "memory",
                     finding->memory, "uncertainty", finding->uncertainty ? json_seconds(finding->uncertainty) : NULL);
}

static json_t *parallel_region_json(const struct parallel_region *region)
{
    return json_pack("{so sI sI so so so so so}", "callpath", json_callpath(region->callpath), "runs",
                     (json_int_t)region->runs, "tasks", (json_int_t)region->tasks, "work", json_seconds(region->work),
                     "synchronisation", json_seconds(region->synchronisation), "imbalance",
                     json_seconds(region->imbalance), "limited_parallelism", json_seconds(region->limited_parallelism),
                     "management", json_seconds(region->management));
}

static json_t *phase_json(const struct working_phase *phase, const struct catalog *catalog, size_t callpath_count)
{
    json_t *totals = json_object(), *outside = json_array();
    for (uint32_t callpath = OUTSIDE + 1; callpath < callpath_count; callpath++)
        if (phase->is_outside[callpath])
            json_array_append_new(outside, json_callpath(callpath));
    array_each (metric, &catalog->metrics) {
        int64_t total = phase->totals[metric - catalog->metrics.items];
        if (total)
            json_object_set_new(totals, metric->declared.id,
                                metric_is_time(metric) ? json_seconds(total) : json_integer(total));
    }
    return json_pack("{so so so so so so}", "from", json_seconds(phase->begin), "until", json_seconds(phase->end),
                     "duration", json_seconds(phase->duration), "time", json_seconds(phase->totals[METRIC_TIME]),
                     "totals", totals, "outside", outside);
}

static json_t *breakdown_json(const breakdown_array *breakdown, const struct catalog *catalog)
{
    json_t *parts = json_array();
    array_each (part, breakdown)
        json_array_append_new(parts, json_pack("{ss ss so so*}", "name", part->name, "metric",
                                               catalog->metrics.items[part->metric].declared.id, "time",
                                               json_seconds(part->time), "uncertainty",
                                               part->uncertainty ? json_seconds(part->uncertainty) : NULL));
    return parts;
}

static json_t *hotspots_json(const hotspot_array *hotspots)
{
    json_t *list = json_array();
    array_each (hotspot, hotspots)
        json_array_append_new(
            list,
            json_pack("{so so* so sI so* so*}", "callpath", json_callpath(hotspot->callpath), "callpaths",
                      callpaths_json(hotspot->callpaths.items, hotspot->callpaths.count), "time",
                      json_seconds(hotspot->time), "samples", (json_int_t)hotspot->samples, "gain",
                      hotspot->has_gain ? json_seconds(hotspot->gain) : NULL, "loop",
                      hotspot->loop == NONE ? NULL : json_pack("{so}", "callpath", json_callpath(hotspot->loop))));
    return list;
}

static json_t *annotated_regions_json(const annotated_region_array *regions)
{
    json_t *list = json_array();
    array_each (region, regions)
        json_array_append_new(list, json_pack("{so so so*}", "callpath", json_callpath(region->callpath), "duration",
                                              json_seconds(region->duration), "efficiency",
                                              efficiency_json(&region->efficiency)));
    return list;
}

json_t *diagnosis_json(const struct analysis *analysis)
{
    const struct diagnosis *diagnosis = &analysis->diagnosis;
    json_t *findings = json_array(), *regions = json_array(), *ratios = json_array(), *plan = json_array();
    array_each (step, &diagnosis->plan)
        json_array_append_new(plan,
                              json_pack("{si so}", "finding", step->finding, "duration", json_seconds(step->duration)));
    array_each (finding, &diagnosis->findings)
        json_array_append_new(findings, finding_json(finding, analysis));
    array_each (region, &diagnosis->parallel_regions)
        json_array_append_new(regions, parallel_region_json(region));
    array_each (ratio, &diagnosis->ratios) {
        const patan_ratio *definition = ratio->definition;
        json_array_append_new(ratios, json_pack("{ss ss ss ss sf}", "id", definition->id, "name", definition->name,
                                                "numerator", definition->numerator, "denominator",
                                                definition->denominator, "value", ratio->value));
    }
    json_t *efficiency = efficiency_json(&diagnosis->efficiency);
    if (efficiency && diagnosis->devices.devices.count && analysis->trace->processes.count > 1)
        json_object_set_new(efficiency, "mpi", factors_json(&diagnosis->efficiency.mpi));
    g_autofree char *verdict = verdict_text(analysis);
    return json_pack("{so so so so* ss* so so so so so so}", "clocks", clocks_json(&analysis->clocks), "working_phase",
                     phase_json(&diagnosis->phase, analysis->catalog, analysis->cube.callpath_count), "breakdown",
                     breakdown_json(&diagnosis->breakdown, analysis->catalog), "efficiency", efficiency, "verdict",
                     verdict, "findings", findings, "plan", plan, "hotspots", hotspots_json(&diagnosis->hotspots),
                     "annotated_regions", annotated_regions_json(&diagnosis->annotated_regions), "parallel_regions",
                     regions, "ratios", ratios);
}
