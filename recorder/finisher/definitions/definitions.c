#include "recorder/finisher/definitions/definitions.h"

#include <stdbool.h>
#include <string.h>

struct definitions {
    GMutex lock;
    struct id_table strings;
    struct id_table regions;
    struct id_table positions;
    struct id_table context_keys;
    struct id_table generators;
    GPtrArray *contexts;
    GHashTable *instrumented; /* a set of regions */
    OTF2_GlobalDefWriter *writer;
};

/* Keys are compared as bytes, so they have no padding. */
struct region_key {
    uint32_t name, symbol, file, line, role, paradigm, description;
};

struct position_key {
    uint32_t file, line;
};

static const struct {
    const char *name;
    const char *description;
    OTF2_Type type;
} attributes[] = {
    [ATTRIBUTE_PEER] = {"tracerec::peer", "The peer of a probed or awaited message, as a rank in its communicator",
                        OTF2_TYPE_UINT32},
    [ATTRIBUTE_TAG] = {"tracerec::tag", "The tag of a probed or awaited message", OTF2_TYPE_UINT32},
    [ATTRIBUTE_COMM] = {"tracerec::comm", "The communicator of the message or collective", OTF2_TYPE_COMM},
    [ATTRIBUTE_UNFINISHED] = {"tracerec::unfinished", "The call was not seen to return", OTF2_TYPE_UINT8},
    [ATTRIBUTE_SOURCES] = {"tracerec::sources", "The in-neighbours in a neighbourhood collective", OTF2_TYPE_GROUP},
    [ATTRIBUTE_POLLS] = {"tracerec::polls", "How many fruitless polls the call stands for", OTF2_TYPE_UINT64},
    [ATTRIBUTE_SPAN] = {"tracerec::span", "Nanoseconds from the start to the end of a run of polls", OTF2_TYPE_UINT64},
    [ATTRIBUTE_DEPENDENCES] = {"tracerec::dependences", "A task's depend clauses, as in \"in:1 out:2\"",
                               OTF2_TYPE_STRING},
    [ATTRIBUTE_PENDING] = {"tracerec::pending", "Awaited at the end: 1 a send, 2 a receive, 3 a collective",
                           OTF2_TYPE_UINT8},
    [ATTRIBUTE_LOCK] = {"tracerec::lock", "The name of the lock", OTF2_TYPE_STRING},
    [ATTRIBUTE_SLEEPER] = {"tracerec::sleeper", "The call path that slept", OTF2_TYPE_CALLING_CONTEXT},
    [ATTRIBUTE_OBJECT] = {"tracerec::object", "Tells a process's conditions and barriers apart", OTF2_TYPE_UINT64},
    [ATTRIBUTE_ACCESS] = {"tracerec::access", "0 unknown, 8 none; else 1 read + 2 written + 4 atomic", OTF2_TYPE_UINT8},
    [ATTRIBUTE_ADDRESS] = {"tracerec::address", "The address of the sample's access", OTF2_TYPE_UINT64},
    [ATTRIBUTE_WIDTH] = {"tracerec::width", "The bytes that the access touches", OTF2_TYPE_UINT8},
    [ATTRIBUTE_DATA] = {"tracerec::data", "The variable, heap site or stack that is accessed", OTF2_TYPE_STRING},
    [ATTRIBUTE_OFFSET] = {"tracerec::offset", "The access's offset in its variable or block", OTF2_TYPE_UINT64},
    [ATTRIBUTE_FORK] = {"tracerec::fork", "Tells the runs of a process's parallel regions apart", OTF2_TYPE_UINT64},
    [ATTRIBUTE_SINCE_FORK] = {"tracerec::since_fork", "Nanoseconds since the team was forked", OTF2_TYPE_UINT64},
    [ATTRIBUTE_TEAM_SIZE] = {"tracerec::team_size", "The team's threads, with those in gaps", OTF2_TYPE_UINT32},
    [ATTRIBUTE_BARRIERS] = {"tracerec::barriers", "The barriers that the thread has passed in it", OTF2_TYPE_UINT32},
    [ATTRIBUTE_CONTEXT] = {"tracerec::context", "The call path that a gap's time is of", OTF2_TYPE_CALLING_CONTEXT},
    [ATTRIBUTE_VISITS] = {"tracerec::visits", "How often the call path was entered in the gap", OTF2_TYPE_UINT64},
    [ATTRIBUTE_METRIC] = {"tracerec::metric", "What a gap's time or sum is, as one of patan's metrics",
                          OTF2_TYPE_STRING},
    [ATTRIBUTE_COUNTED] = {"tracerec::counted", "What a gap's count or traffic is of", OTF2_TYPE_UINT8},
    [ATTRIBUTE_TAG_SUM] = {"tracerec::tag_sum", "The sum of the hashes of the messages' tags", OTF2_TYPE_UINT64},
    [ATTRIBUTE_WINDOW] = {"tracerec::window", "The window that a gap's count is of", OTF2_TYPE_RMA_WIN},
    [ATTRIBUTE_FILE] = {"tracerec::file", "The file that a gap's count or traffic is of", OTF2_TYPE_IO_HANDLE},
    [ATTRIBUTE_BYTES] = {"tracerec::bytes", "The bytes of a gap's traffic", OTF2_TYPE_UINT64},
    [ATTRIBUTE_EDGE] = {"tracerec::edge", "1 the gap's first computation, 2 its last, 3 both", OTF2_TYPE_UINT8},
    [ATTRIBUTE_SAMPLES] = {"tracerec::samples", "How many samples the record stands for", OTF2_TYPE_UINT64},
    [ATTRIBUTE_OPERATION] = {"tracerec::operation", "0 read, 1 write, 2 sync, 3 open, 4 close, 5 other",
                             OTF2_TYPE_UINT8},
    [ATTRIBUTE_BEFORE] = {"tracerec::before", "The call before the computation", OTF2_TYPE_CALLING_CONTEXT},
    [ATTRIBUTE_AFTER] = {"tracerec::after", "The call after the computation", OTF2_TYPE_CALLING_CONTEXT},
};

static const struct {
    const char *name;
    OTF2_ParameterType type;
} parameters[] = {
    [PARAMETER_WARNING] = {"tracerec::warning", OTF2_PARAMETER_TYPE_STRING},
    [PARAMETER_ITERATION] = {"tracerec::iteration", OTF2_PARAMETER_TYPE_INT64},
    [PARAMETER_OFF_CPU] = {"tracerec::off_cpu", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_THROTTLED] = {"tracerec::throttled", OTF2_PARAMETER_TYPE_STRING},
    [PARAMETER_CORE_WAIT] = {"tracerec::core_wait", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_CPUS] = {"tracerec::cpus", OTF2_PARAMETER_TYPE_STRING},
    [PARAMETER_LIVED_ON] = {"tracerec::lived_on", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_CPU_TIME] = {"tracerec::cpu_time", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_RESIDENT_MEMORY] = {"tracerec::resident_memory", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_PRIVATE_MEMORY] = {"tracerec::private_memory", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_ALLOCATED_MEMORY] = {"tracerec::allocated_memory", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_MASTER] = {"tracerec::master", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_GAP_BEGIN] = {"tracerec::gap_begin", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_GAP_TIME] = {"tracerec::gap_time", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_GAP_FILE] = {"tracerec::gap_file", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_GAP_ITERATIONS] = {"tracerec::gap_iterations", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_GAP_SUM] = {"tracerec::gap_sum", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_GAP_COUNT] = {"tracerec::gap_count", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_GAP_TRAFFIC] = {"tracerec::gap_traffic", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_GAP_RESUME] = {"tracerec::gap_resume", OTF2_PARAMETER_TYPE_UINT64},
    [PARAMETER_GAP_END] = {"tracerec::gap_end", OTF2_PARAMETER_TYPE_UINT64},
};

struct definitions *definitions_new(void)
{
    struct definitions *definitions = g_new0(struct definitions, 1);
    g_mutex_init(&definitions->lock);
    definitions->contexts = g_ptr_array_new_with_free_func(g_free);
    definitions->instrumented = g_hash_table_new(NULL, NULL);
    string_define(definitions, "");
    return definitions;
}

void definitions_free(struct definitions *definitions)
{
    g_mutex_clear(&definitions->lock);
    id_table_clear(&definitions->strings);
    id_table_clear(&definitions->regions);
    id_table_clear(&definitions->positions);
    id_table_clear(&definitions->context_keys);
    id_table_clear(&definitions->generators);
    g_ptr_array_unref(definitions->contexts);
    g_hash_table_unref(definitions->instrumented);
    g_free(definitions);
}

OTF2_StringRef string_define(struct definitions *definitions, const char *text)
{
    g_mutex_lock(&definitions->lock);
    uint32_t count = id_table_count(&definitions->strings);
    OTF2_StringRef id = id_table_add(&definitions->strings, text, strlen(text) + 1);
    if (id == count && definitions->writer)
        OTF2_GlobalDefWriter_WriteString(definitions->writer, id, text);
    g_mutex_unlock(&definitions->lock);
    return id;
}

static uint32_t definitions_add(struct definitions *definitions, struct id_table *table, const void *key, size_t size)
{
    g_mutex_lock(&definitions->lock);
    uint32_t id = id_table_add(table, key, size);
    g_mutex_unlock(&definitions->lock);
    return id;
}

OTF2_RegionRef region_define(struct definitions *definitions, const struct region_description *region)
{
    struct region_key key = {.name = string_define(definitions, region->name),
                             .line = region->line,
                             .role = region->role,
                             .paradigm = region->paradigm};
    key.symbol = region->symbol ? string_define(definitions, region->symbol) : key.name;
    key.description = string_define(definitions, region->description ? region->description : "");
    key.file = region->file ? string_define(definitions, region->file) : OTF2_UNDEFINED_STRING;
    return definitions_add(definitions, &definitions->regions, &key, sizeof key);
}

void region_mark_instrumented(struct definitions *definitions, OTF2_RegionRef region)
{
    g_mutex_lock(&definitions->lock);
    g_hash_table_add(definitions->instrumented, GUINT_TO_POINTER(region));
    g_mutex_unlock(&definitions->lock);
}

const char *region_name(struct definitions *definitions, OTF2_RegionRef region)
{
    g_mutex_lock(&definitions->lock);
    const struct region_key *key = id_table_get(&definitions->regions, region, NULL);
    const char *name = id_table_get(&definitions->strings, key->name, NULL);
    g_mutex_unlock(&definitions->lock);
    return name;
}

const char *region_file(struct definitions *definitions, OTF2_RegionRef region)
{
    g_mutex_lock(&definitions->lock);
    const struct region_key *key = id_table_get(&definitions->regions, region, NULL);
    const char *file = key->file == OTF2_UNDEFINED_STRING ? NULL : id_table_get(&definitions->strings, key->file, NULL);
    g_mutex_unlock(&definitions->lock);
    return file;
}

bool region_is_system(struct definitions *definitions, OTF2_RegionRef region)
{
    g_mutex_lock(&definitions->lock);
    const struct region_key *key = id_table_get(&definitions->regions, region, NULL);
    bool is_system = key->description != OTF2_UNDEFINED_STRING &&
                     g_str_has_suffix(id_table_get(&definitions->strings, key->description, NULL), "system");
    g_mutex_unlock(&definitions->lock);
    return is_system;
}

OTF2_RegionRole region_role(struct definitions *definitions, OTF2_RegionRef region)
{
    g_mutex_lock(&definitions->lock);
    OTF2_RegionRole role = ((const struct region_key *)id_table_get(&definitions->regions, region, NULL))->role;
    g_mutex_unlock(&definitions->lock);
    return role;
}

OTF2_SourceCodeLocationRef position_define(struct definitions *definitions, const char *file, uint32_t line)
{
    if (!file || line == 0)
        return OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    struct position_key key = {string_define(definitions, file), line};
    return definitions_add(definitions, &definitions->positions, &key, sizeof key);
}

static OTF2_CallingContextRef context_id(const struct context *context)
{
    return context ? context->id : OTF2_UNDEFINED_CALLING_CONTEXT;
}

const struct context *context_define(struct definitions *definitions, const struct context *parent,
                                     OTF2_RegionRef region, OTF2_SourceCodeLocationRef position)
{
    uint32_t key[] = {context_id(parent), region, position};
    g_mutex_lock(&definitions->lock);
    struct context context = {id_table_add(&definitions->context_keys, key, sizeof key), region, position,
                              context_depth(parent) + 1, parent};
    if (context.id == definitions->contexts->len)
        g_ptr_array_add(definitions->contexts, g_memdup2(&context, sizeof context));
    const struct context *defined = definitions->contexts->pdata[context.id];
    g_mutex_unlock(&definitions->lock);
    return defined;
}

OTF2_InterruptGeneratorRef generator_define(struct definitions *definitions, uint64_t period_ns)
{
    return definitions_add(definitions, &definitions->generators, &period_ns, sizeof period_ns);
}

static void generators_write(struct definitions *definitions, OTF2_GlobalDefWriter *writer)
{
    enum { NANO = -9 };
    for (uint32_t id = 0; id < id_table_count(&definitions->generators); id++)
        OTF2_GlobalDefWriter_WriteInterruptGenerator(
            writer, id, string_define(definitions, "CPU time"), OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL,
            NANO, *(const uint64_t *)id_table_get(&definitions->generators, id, NULL));
}

void definitions_write(struct definitions *definitions, OTF2_GlobalDefWriter *writer, bool enter_leave)
{
    for (uint32_t id = 0; id < id_table_count(&definitions->strings); id++)
        OTF2_GlobalDefWriter_WriteString(writer, id, id_table_get(&definitions->strings, id, NULL));
    definitions->writer = writer;

    OTF2_StringRef mpi = string_define(definitions, "MPI");
    OTF2_GlobalDefWriter_WriteParadigm(writer, OTF2_PARADIGM_MPI, mpi, OTF2_PARADIGM_CLASS_PROCESS);
    for (uint32_t id = 0; id < G_N_ELEMENTS(attributes); id++) {
        OTF2_StringRef name = string_define(definitions, attributes[id].name);
        OTF2_GlobalDefWriter_WriteAttribute(writer, id, name, string_define(definitions, attributes[id].description),
                                            attributes[id].type);
    }
    for (uint32_t id = 0; id < G_N_ELEMENTS(parameters); id++)
        OTF2_GlobalDefWriter_WriteParameter(writer, id, string_define(definitions, parameters[id].name),
                                            parameters[id].type);
    for (uint32_t id = 0; id < id_table_count(&definitions->regions); id++) {
        const struct region_key *region = id_table_get(&definitions->regions, id, NULL);
        bool is_instrumented = g_hash_table_contains(definitions->instrumented, GUINT_TO_POINTER(id));
        /* Scalasca knows MPI's functions by their file. */
        OTF2_StringRef file = enter_leave && region->paradigm == OTF2_PARADIGM_MPI ? mpi : region->file;
        OTF2_GlobalDefWriter_WriteRegion(writer, id, region->name, region->symbol, region->description, region->role,
                                         is_instrumented ? OTF2_PARADIGM_COMPILER : region->paradigm,
                                         OTF2_REGION_FLAG_NONE, file, region->line, 0);
    }
    for (uint32_t id = 0; id < id_table_count(&definitions->positions); id++) {
        const struct position_key *position = id_table_get(&definitions->positions, id, NULL);
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(writer, id, position->file, position->line);
    }
    for (uint32_t id = 0; id < definitions->contexts->len; id++) {
        const struct context *context = definitions->contexts->pdata[id];
        OTF2_GlobalDefWriter_WriteCallingContext(writer, id, context->region, context->position,
                                                 context_id(context->parent));
    }
    generators_write(definitions, writer);
}

void definitions_pack(const struct definitions *definitions, struct pack_buffer *buffer)
{
    pack_buffer_put_table(buffer, &definitions->strings);
    pack_buffer_put_table(buffer, &definitions->regions);
    for (uint32_t id = 0; id < id_table_count(&definitions->regions); id++)
        pack_buffer_put_number(buffer, g_hash_table_contains(definitions->instrumented, GUINT_TO_POINTER(id)));
    pack_buffer_put_table(buffer, &definitions->positions);
    pack_buffer_put_table(buffer, &definitions->context_keys);
    pack_buffer_put_table(buffer, &definitions->generators);
}

static void regions_unpack(struct definitions *definitions, struct pack_buffer *buffer, struct renumbering *renumbering)
{
    uint32_t count = pack_buffer_take_number(buffer);
    for (uint32_t id = 0; id < count; id++) {
        struct region_key key = *(const struct region_key *)pack_buffer_take(buffer, NULL);
        uint32_t *strings[] = {&key.name, &key.symbol, &key.file, &key.description};
        for (size_t i = 0; i < G_N_ELEMENTS(strings); i++)
            *strings[i] = renumbering_find(renumbering, OTF2_MAPPING_STRING, *strings[i]);
        renumbering_add(renumbering, OTF2_MAPPING_REGION, id_table_add(&definitions->regions, &key, sizeof key));
    }
    for (uint32_t id = 0; id < count; id++)
        if (pack_buffer_take_number(buffer))
            region_mark_instrumented(definitions, renumbering_find(renumbering, OTF2_MAPPING_REGION, id));
}

static void contexts_unpack(struct definitions *definitions, struct pack_buffer *buffer,
                            struct renumbering *renumbering)
{
    for (uint64_t left = pack_buffer_take_number(buffer); left > 0; left--) {
        const uint32_t *key = pack_buffer_take(buffer, NULL);
        OTF2_CallingContextRef parent = renumbering_find(renumbering, OTF2_MAPPING_CALLING_CONTEXT, key[0]);
        const struct context *context = context_define(
            definitions, parent == OTF2_UNDEFINED_CALLING_CONTEXT ? NULL : definitions->contexts->pdata[parent],
            renumbering_find(renumbering, OTF2_MAPPING_REGION, key[1]),
            renumbering_find(renumbering, OTF2_MAPPING_SOURCE_CODE_LOCATION, key[2]));
        renumbering_add(renumbering, OTF2_MAPPING_CALLING_CONTEXT, context->id);
    }
}

void definitions_unpack(struct definitions *definitions, struct pack_buffer *buffer, struct renumbering *renumbering)
{
    for (uint64_t left = pack_buffer_take_number(buffer); left > 0; left--)
        renumbering_add(renumbering, OTF2_MAPPING_STRING, string_define(definitions, pack_buffer_take(buffer, NULL)));
    regions_unpack(definitions, buffer, renumbering);
    for (uint64_t left = pack_buffer_take_number(buffer); left > 0; left--) {
        struct position_key key = *(const struct position_key *)pack_buffer_take(buffer, NULL);
        key.file = renumbering_find(renumbering, OTF2_MAPPING_STRING, key.file);
        renumbering_add(renumbering, OTF2_MAPPING_SOURCE_CODE_LOCATION,
                        id_table_add(&definitions->positions, &key, sizeof key));
    }
    contexts_unpack(definitions, buffer, renumbering);
    for (uint64_t left = pack_buffer_take_number(buffer); left > 0; left--)
        renumbering_add(renumbering, OTF2_MAPPING_INTERRUPT_GENERATOR,
                        pack_buffer_take_key(buffer, &definitions->generators));
}
