/* What tracerec says of the run and of each process in OTF2's properties. */
#include "analyzer/read/definitions/definitions.h"

#include <string.h>

#define SETTING_PREFIX "tracerec::environment::"

static const char *property_text(const struct raw_definitions *raw, const struct raw_property *property)
{
    return property->type == OTF2_TYPE_STRING ? raw_string(raw, property->value, NULL) : NULL;
}

static void process_take_property(struct definitions *definitions, uint32_t rank, const struct raw_property *property)
{
    static const char *const names[RUN_FACT_KINDS] = {[RUN_PROGRAM] = "tracerec::program",
                                                      [RUN_PROCESSOR] = "tracerec::processor",
                                                      [RUN_MPI_LIBRARY] = "tracerec::mpi_library",
                                                      [RUN_SETTING] = ""};
    struct trace *trace = definitions->trace;
    struct process *process = &trace->processes.items[rank];
    const char *name = raw_string(&definitions->raw, property->name, "?");
    const char *text = property_text(&definitions->raw, property);
    if (strcmp(name, "tracerec::peak_memory") == 0 && property->type == OTF2_TYPE_UINT64)
        process->peak_memory = MIN(property->value, MOST_MEMORY);
    if (strcmp(name, "tracerec::memory_shortage") == 0)
        process->memory_shortage = text;
    if (strcmp(name, "tracerec::unrecorded_gpu") == 0 && !trace->run.unrecorded_gpu)
        trace->run.unrecorded_gpu = text;
    if (g_str_has_prefix(name, SETTING_PREFIX)) {
        g_autofree char *setting = g_strconcat(name + strlen(SETTING_PREFIX), "=", text, NULL);
        *array_push(&trace->run.facts) =
            (struct run_fact){RUN_SETTING, rank, g_string_chunk_insert_const(trace->strings, setting)};
    }
    for (enum run_fact_kind kind = 0; text && kind < RUN_FACT_KINDS; kind++)
        if (strcmp(name, names[kind]) == 0)
            *array_push(&trace->run.facts) = (struct run_fact){kind, rank, text};
}

void run_properties_resolve(struct definitions *definitions)
{
    const struct raw_definitions *raw = &definitions->raw;
    struct trace *trace = definitions->trace;
    trace->run.date = raw->first_realtime <= INT64_MAX ? (int64_t)raw->first_realtime : 0;
    array_each (property, &raw->node_properties) {
        trace->run.is_snapshot |= strcmp(raw_string(raw, property->name, ""), "tracerec::snapshot") == 0;
        if (strcmp(raw_string(raw, property->name, ""), "tracerec::command") == 0)
            trace->run.command = property_text(raw, property);
    }

    struct id_map rank_by_process = {0};
    array_each (location, &raw->locations)
        id_map_put(&rank_by_process, location->process,
                   trace->locations.items[id_map_get(&definitions->location_by_id, location->id)].info.rank);
    array_each (property, &raw->process_properties) {
        uint32_t rank = id_map_get(&rank_by_process, property->owner);
        if (rank != NONE)
            process_take_property(definitions, rank, property);
    }
    id_map_free(&rank_by_process);
}
