#include "analyzer/read/definitions/definitions.h"

#include <math.h>
#include <string.h>

static uint32_t trace_add_region(struct trace *trace, const char *name, enum base_metric kind)
{
    *array_push(&trace->regions) = (struct region){.name = name, .kind = kind};
    return trace->regions.count - 1;
}

uint32_t index_of_equal(GHashTable *seen, char *key, uint32_t next)
{
    gpointer index;
    if (g_hash_table_lookup_extended(seen, key, NULL, &index)) {
        g_free(key);
        return GPOINTER_TO_UINT(index);
    }
    g_hash_table_insert(seen, key, GUINT_TO_POINTER(next));
    return next;
}

/* Some recorders define a region once for each process; it has to be one region in the cube. */
static void resolve_regions(struct definitions *definitions)
{
    struct trace *trace = definitions->trace;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    trace_add_region(trace, "(outside)", METRIC_COMP);
    array_each (raw, &definitions->raw.regions) {
        struct region region = {.name = raw_string(&definitions->raw, raw->name, "(unnamed)"),
                                .file = raw_string(&definitions->raw, raw->file, NULL),
                                .line = raw->line};
        region_classify(&region, raw->paradigm, raw->role);
        region_read_description(&region, raw_string(&definitions->raw, raw->description, ""));
        char *key = g_strdup_printf("%p %p %u %d %d", (void *)region.name, (void *)region.file, region.line,
                                    region.kind, region.role);
        uint32_t index = index_of_equal(seen, key, trace->regions.count);
        if (index == trace->regions.count)
            *array_push(&trace->regions) = region;
        id_map_put(&definitions->region_by_id, raw->id, index);
    }
    definitions->unknown_region = trace_add_region(trace, "(unknown)", METRIC_COMP);
    definitions->flush_region = trace_add_region(trace, BUFFER_FLUSH_NAME, METRIC_OVERHEAD);
    trace->off_cpu_region = trace_add_region(trace, "(off the CPU)", METRIC_COMP);
    array_last(&trace->regions)->role = ROLE_OFF_CPU;
    trace->sleep_region = trace_add_region(trace, "(asleep)", METRIC_COMP);
    array_last(&trace->regions)->role = ROLE_OFF_CPU;
    trace->off_cpu_in_gpu_region = trace_add_region(trace, "(off the CPU)", METRIC_DEVICE_RUNTIME);
    array_last(&trace->regions)->role = ROLE_OFF_CPU;
    definitions->placeholder_region = trace_add_region(trace, "", METRIC_COMP);
    array_last(&trace->regions)->role = ROLE_PLACEHOLDER;
}

/* Only what a thread counts up as it runs can be divided among its call paths. */
static void resolve_counters(struct definitions *definitions)
{
    struct trace *trace = definitions->trace;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_each (raw, &definitions->raw.metric_members) {
        struct counter counter = {raw_string(&definitions->raw, raw->name, NULL),
                                  raw_string(&definitions->raw, raw->description, ""), NONE};
        if (!counter.name || raw->mode != OTF2_METRIC_ACCUMULATED_START ||
            (raw->type != OTF2_TYPE_UINT64 && raw->type != OTF2_TYPE_INT64))
            continue;
        uint32_t index = index_of_equal(seen, g_strdup(counter.name), trace->counters.count);
        if (index == trace->counters.count)
            *array_push(&trace->counters) = counter;
        id_map_put(&definitions->counter_by_member, raw->id, index);
    }
}

static void resolve_sites(struct definitions *definitions)
{
    struct trace *trace = definitions->trace;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_each (raw, &definitions->raw.sites) {
        struct site site = {raw_string(&definitions->raw, raw->file, NULL), raw->line};
        if (!site.file)
            continue;
        uint32_t index =
            index_of_equal(seen, g_strdup_printf("%p %u", (void *)site.file, site.line), trace->sites.count);
        if (index == trace->sites.count)
            *array_push(&trace->sites) = site;
        id_map_put(&definitions->site_by_id, raw->id, index);
    }
}

/* A handle without a file, such as Score-P's for standard output, goes by its own name. */
static void resolve_files(struct definitions *definitions)
{
    const struct raw_definitions *raw = &definitions->raw;
    struct id_map file_by_name = {0};
    array_each (handle, &raw->handles) {
        const struct raw_key *file = definition_find(&raw->file_names, handle->file);
        const char *name = raw_string(raw, file ? file->name : handle->name, NULL);
        /* tracerec's name for those that had no room in its budget. They are no one file. */
        if (!name || strcmp(name, "(further files)") == 0)
            continue;
        uint32_t index = id_map_number(&file_by_name, (uintptr_t)name);
        if (index == definitions->trace->files.count)
            *array_push(&definitions->trace->files) = name;
        id_map_put(&definitions->file_by_handle, handle->id, index);
    }
    id_map_free(&file_by_name);
}

/* NONE is also OTF2's undefined id. */
static uint32_t key_find(const struct raw_definitions *raw, const raw_key_table *keys, const char *name)
{
    array_each (key, keys)
        if (strcmp(raw_string(raw, key->name, ""), name) == 0)
            return key->id;
    return NONE;
}

static void resolve_parameters(struct definitions *definitions)
{
    static const char *const names[KNOWN_PARAMETER_COUNT] = {
        [PARAMETER_OFF_CPU] = "tracerec::off_cpu",
        [PARAMETER_CORE_WAIT] = "tracerec::core_wait",
        [PARAMETER_CPUS] = "tracerec::cpus",
        [PARAMETER_LIVED_ON] = "tracerec::lived_on",
        [PARAMETER_CPU_TIME] = "tracerec::cpu_time",
        [PARAMETER_MASTER] = "tracerec::master",
        [PARAMETER_GAP_BEGIN] = "tracerec::gap_begin",
        [PARAMETER_GAP_TIME] = "tracerec::gap_time",
        [PARAMETER_GAP_FILE] = "tracerec::gap_file",
        [PARAMETER_GAP_ITERATIONS] = "tracerec::gap_iterations",
        [PARAMETER_GAP_SUM] = "tracerec::gap_sum",
        [PARAMETER_GAP_COUNT] = "tracerec::gap_count",
        [PARAMETER_GAP_TRAFFIC] = "tracerec::gap_traffic",
        [PARAMETER_GAP_RESUME] = "tracerec::gap_resume",
        [PARAMETER_GAP_END] = "tracerec::gap_end",
        [PARAMETER_ITERATION] = "tracerec::iteration",
        [PARAMETER_THROTTLED] = "tracerec::throttled",
        [PARAMETER_WARNING] = "tracerec::warning",
        [PARAMETER_LAUNCH_SITE] = "callsite id",
        [PARAMETER_MEMORY + MEMORY_RESIDENT] = "tracerec::resident_memory",
        [PARAMETER_MEMORY + MEMORY_PRIVATE] = "tracerec::private_memory",
        [PARAMETER_MEMORY + MEMORY_ALLOCATED] = "tracerec::allocated_memory"};
    for (size_t i = 0; i < KNOWN_PARAMETER_COUNT; i++)
        definitions->parameters[i] = key_find(&definitions->raw, &definitions->raw.parameters, names[i]);
}

static void resolve_attributes(struct definitions *definitions)
{
    static const char *const names[KNOWN_ATTRIBUTE_COUNT] = {
        [ATTRIBUTE_PEER] = "tracerec::peer",
        [ATTRIBUTE_TAG] = "tracerec::tag",
        [ATTRIBUTE_COMMUNICATOR] = "tracerec::comm",
        [ATTRIBUTE_UNFINISHED] = "tracerec::unfinished",
        [ATTRIBUTE_PENDING] = "tracerec::pending",
        [ATTRIBUTE_POLLS] = "tracerec::polls",
        [ATTRIBUTE_SOURCES] = "tracerec::sources",
        [ATTRIBUTE_OBJECT] = "tracerec::object",
        [ATTRIBUTE_SLEEPER] = "tracerec::sleeper",
        [ATTRIBUTE_LOCK_NAME] = "tracerec::lock",
        [ATTRIBUTE_BYTES] = "tracerec::bytes",
        [ATTRIBUTE_FILE] = "tracerec::file",
        [ATTRIBUTE_OPERATION] = "tracerec::operation",
        [ATTRIBUTE_BEFORE] = "tracerec::before",
        [ATTRIBUTE_AFTER] = "tracerec::after",
        [ATTRIBUTE_SAMPLES] = "tracerec::samples",
        [ATTRIBUTE_SITE] = "SOURCE_CODE_LOCATION",
        [ATTRIBUTE_ACCESS] = "tracerec::access",
        [ATTRIBUTE_ADDRESS] = "tracerec::address",
        [ATTRIBUTE_WIDTH] = "tracerec::width",
        [ATTRIBUTE_DATA] = "tracerec::data",
        [ATTRIBUTE_OFFSET] = "tracerec::offset",
        [ATTRIBUTE_CONTEXT] = "tracerec::context",
        [ATTRIBUTE_VISITS] = "tracerec::visits",
        [ATTRIBUTE_METRIC] = "tracerec::metric",
        [ATTRIBUTE_EDGE] = "tracerec::edge",
        [ATTRIBUTE_COUNTED] = "tracerec::counted",
        [ATTRIBUTE_TAG_SUM] = "tracerec::tag_sum",
        [ATTRIBUTE_WINDOW] = "tracerec::window",
        [ATTRIBUTE_SINCE_FORK] = "tracerec::since_fork",
        [ATTRIBUTE_FORK] = "tracerec::fork",
        [ATTRIBUTE_BARRIERS] = "tracerec::barriers",
        [ATTRIBUTE_TEAM_SIZE] = "tracerec::team_size",
        [ATTRIBUTE_CUDA_EVENT] = "CUDA_EVENT_REF",
        [ATTRIBUTE_CUDA_STREAM] = "CUDA_STREAM_REF",
        [ATTRIBUTE_OPENCL_STREAM] = "OPENCL_QUEUE_REF",
        [ATTRIBUTE_OFFLOAD_STREAM] = "OMP_TARGET_LOCATION_REF",
    };
    for (size_t i = 0; i < KNOWN_ATTRIBUTE_COUNT; i++)
        definitions->attributes[i] = key_find(&definitions->raw, &definitions->raw.attributes, names[i]);
}

bool definitions_read(struct definitions *definitions, const struct anchor *anchor, struct trace *trace,
                      GPtrArray *warnings, GError **error)
{
    *definitions = (struct definitions){.trace = trace};
    if (!raw_definitions_read(&definitions->raw, anchor, trace->strings, warnings, error))
        return false;
    uint64_t rate = definitions->raw.ticks_per_second;
    definitions->whole_nanoseconds = PATAN_SECOND / rate;
    /* Rounded up, so that a whole number of nanoseconds does not come out one short. */
    definitions->nanosecond_fraction = (((unsigned __int128)(PATAN_SECOND % rate) << 64) + rate - 1) / rate;
    array_each (string, &definitions->raw.strings)
        *array_push(&trace->names) = *string;
    resolve_regions(definitions);
    resolve_sites(definitions);
    resolve_files(definitions);
    resolve_counters(definitions);
    resolve_attributes(definitions);
    resolve_parameters(definitions);
    trace->sample_period = (patan_time)fmin(definitions->raw.sample_period * PATAN_SECOND, TIME_LIMIT);
    system_resolve(definitions);
    device_regions_add(definitions);
    run_properties_resolve(definitions);
    communicators_resolve(definitions);
    return true;
}

void definitions_name_programs(struct trace *trace, const struct network *network)
{
    ARRAY(uint32_t) programs = {0};
    struct id_map listed = {0}, region_by_program = {0};
    array_each (location, &trace->locations)
        array_each (node, &location->tree.nodes)
            if (node->region >= PROGRAM_REGION && id_map_put(&listed, node->region, 0) == NONE)
                *array_push(&programs) = node->region;
    network_share(network, &programs);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_each (program, &programs) {
        g_autofree char *name = g_path_get_basename(trace->names.items[*program - PROGRAM_REGION]);
        uint32_t region = index_of_equal(seen, g_strdup(name), trace->regions.count);
        id_map_put(&region_by_program, *program, region);
        if (region == trace->regions.count)
            *array_push(&trace->regions) = (struct region){
                .name = g_string_chunk_insert(trace->strings, name), .kind = METRIC_COMP, .role = ROLE_PROGRAM};
    }
    array_each (location, &trace->locations)
        array_each (node, &location->tree.nodes)
            if (node->region >= PROGRAM_REGION)
                node->region = id_map_get(&region_by_program, node->region);
    array_free(&programs);
    id_map_free(&listed);
    id_map_free(&region_by_program);
}

void definitions_free(struct definitions *definitions)
{
    raw_definitions_free(&definitions->raw);
    id_map_free(&definitions->region_by_id);
    id_map_free(&definitions->site_by_id);
    id_map_free(&definitions->group_by_id);
    id_map_free(&definitions->communicator_by_window);
    id_map_free(&definitions->communicator_by_file);
    id_map_free(&definitions->counter_by_member);
    id_map_free(&definitions->file_by_handle);
    id_map_free(&definitions->communicator_by_id);
    id_map_free(&definitions->location_by_id);
    id_map_free(&definitions->stream_by_id);
}
