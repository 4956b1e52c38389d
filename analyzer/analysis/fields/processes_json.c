#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/result/json_values.h"

static json_t *process_json(uint32_t rank)
{
    json_t *object = json_pack("{si}", "rank", rank);
    return object;
}

json_t *processes_json(const struct analysis *analysis)
{
    json_t *list = json_array();
    for (uint32_t rank = 0; rank < analysis->trace->processes.count; rank++)
        json_array_append_new(list, process_json(rank));
    return list;
}
