/* The part of the field "run" that says what was run. */
#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/result/json_values.h"

/* Each distinct text once, with its ranks unless it holds for all. */
static json_t *facts_json(const struct trace *trace, enum run_fact_kind kind)
{
    json_t *list = json_array();
    struct id_map index_by_text = {0};
    array_each (fact, &trace->run.facts) {
        if (fact->kind != kind)
            continue;
        uint32_t index = id_map_number(&index_by_text, (uintptr_t)fact->text);
        if (index == json_array_size(list))
            json_array_append_new(list, json_pack("{ss s[]}", "text", fact->text, "ranks"));
        json_array_append_new(json_object_get(json_array_get(list, index), "ranks"), json_integer(fact->rank));
    }
    id_map_free(&index_by_text);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_array_size(json_object_get(json_array_get(list, i), "ranks")) == trace->processes.count)
            json_object_del(json_array_get(list, i), "ranks");
    if (json_array_size(list))
        return list;
    json_decref(list);
    return NULL;
}

static json_t *hosts_json(const struct trace *trace)
{
    json_t *list = json_array();
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    array_each (location, &trace->locations)
        if (g_hash_table_add(listed, (char *)location->info.node))
            json_array_append_new(list, json_string(location->info.node));
    return list;
}

json_t *run_json(const struct trace *trace)
{
    g_autoptr(GDateTime) start = trace->run.date ? g_date_time_new_from_unix_utc(trace->run.date / PATAN_SECOND) : NULL;
    g_autofree char *date = start ? g_date_time_format(start, "%Y-%m-%dT%H:%M:%SZ") : NULL;
    return json_pack("{ss* ss* so so* so* so* so* ss*}", "command", trace->run.command, "date", date, "hosts",
                     hosts_json(trace), "programs", facts_json(trace, RUN_PROGRAM), "processors",
                     facts_json(trace, RUN_PROCESSOR), "mpi_libraries", facts_json(trace, RUN_MPI_LIBRARY), "settings",
                     facts_json(trace, RUN_SETTING), "unrecorded_gpu", trace->run.unrecorded_gpu);
}
