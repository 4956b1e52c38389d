/* Definitions are written as the script first needs them, which leaves them in no tidy order, as in real archives. */
#include <string.h>

#include "state.h"

/* The first prefix that fits a name gives its paradigm and role. */
static const struct {
    const char *prefix;
    OTF2_Paradigm paradigm;
    OTF2_RegionRole role;
} region_types[] = {
    {"MPI_", OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_FUNCTION},
    {"pthread_", OTF2_PARADIGM_PTHREAD, OTF2_REGION_ROLE_WRAPPER},
    {"posix_", OTF2_PARADIGM_NONE, OTF2_REGION_ROLE_FILE_IO},
    {"futex_", OTF2_PARADIGM_PTHREAD, OTF2_REGION_ROLE_WRAPPER},
    {"sched_", OTF2_PARADIGM_PTHREAD, OTF2_REGION_ROLE_WRAPPER},
    {"omp_", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_WRAPPER},
    {"$parallel", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_PARALLEL},
    {"$barrier", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_BARRIER},
    {"$ibarrier", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_IMPLICIT_BARRIER},
    {"$critical_body", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_CRITICAL_SBLOCK},
    {"$critical", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_CRITICAL},
    {"$ordered", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_ORDERED},
    {"$flush", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_FLUSH},
    {"$taskwait", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_TASK_WAIT},
    {"$create", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_TASK_CREATE},
    {"$taskgroup", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_TASK_WAIT},
    {"$untied", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_TASK_UNTIED},
    {"$single", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_SINGLE},
    {"$task", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_TASK},
    {"cudaFlush", OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_ARTIFICIAL},
    {"cuda", OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_WRAPPER},
    {"cuMemcpy", OTF2_PARADIGM_CUDA, OTF2_REGION_ROLE_WRAPPER},
    {"hip", OTF2_PARADIGM_HIP, OTF2_REGION_ROLE_WRAPPER},
    {"clEnqueue", OTF2_PARADIGM_OPENCL, OTF2_REGION_ROLE_WRAPPER},
    {"clFinish", OTF2_PARADIGM_OPENCL, OTF2_REGION_ROLE_WRAPPER},
    {"acc_", OTF2_PARADIGM_OPENACC, OTF2_REGION_ROLE_FUNCTION},
    {"sampled_cu", OTF2_PARADIGM_SAMPLING, OTF2_REGION_ROLE_FUNCTION},
    {"loop", OTF2_PARADIGM_SAMPLING, OTF2_REGION_ROLE_LOOP},
    {"#", OTF2_PARADIGM_USER, OTF2_REGION_ROLE_CODE},
    {"", OTF2_PARADIGM_COMPILER, OTF2_REGION_ROLE_FUNCTION},
};

/* Returns whether the name is new. */
static bool id_assign(GHashTable *ids, const char *name, uint32_t *id)
{
    gpointer known;
    bool is_new = !g_hash_table_lookup_extended(ids, name, NULL, &known);
    *id = is_new ? g_hash_table_size(ids) : GPOINTER_TO_UINT(known);
    if (is_new)
        g_hash_table_insert(ids, g_strdup(name), GUINT_TO_POINTER(*id));
    return is_new;
}

/* Escapes as in C stand for what the script cannot hold. */
OTF2_StringRef define_string(struct builder *builder, const char *text)
{
    OTF2_StringRef id;
    if (id_assign(builder->strings, text, &id)) {
        g_autofree char *unescaped = g_strcompress(text);
        OTF2_GlobalDefWriter_WriteString(builder->definitions, id, unescaped);
    }
    return id;
}

OTF2_RegionRef define_region(struct builder *builder, const char *name)
{
    OTF2_RegionRef id;
    if (id_assign(builder->regions, name, &id)) {
        size_t type = 0;
        while (!g_str_has_prefix(name, region_types[type].prefix))
            type++;
        OTF2_StringRef string = define_string(builder, name);
        OTF2_StringRef description =
            g_str_has_prefix(name, "sampled_cu") ? define_string(builder, "GPU runtime") : string;
        OTF2_GlobalDefWriter_WriteRegion(builder->definitions, id, string, string, description, region_types[type].role,
                                         region_types[type].paradigm, OTF2_REGION_FLAG_NONE, OTF2_UNDEFINED_STRING, 0,
                                         0);
    }
    return id;
}

OTF2_CallingContextRef define_context(struct builder *builder, const char *path)
{
    OTF2_CallingContextRef id;
    if (!id_assign(builder->contexts, path, &id))
        return id;
    const char *separator = strrchr(path, '>');
    g_autofree char *callers = separator ? g_strndup(path, separator - path) : NULL;
    g_auto(GStrv) frame = g_strsplit(separator ? separator + 1 : path, "@", 2);
    if (frame[1])
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(builder->definitions, id, define_string(builder, "src/app.c"),
                                                     g_ascii_strtoull(frame[1], NULL, 10));
    OTF2_CallingContextRef parent = callers ? define_context(builder, callers) : OTF2_UNDEFINED_CALLING_CONTEXT;
    OTF2_GlobalDefWriter_WriteCallingContext(builder->definitions, id, define_region(builder, frame[0]),
                                             frame[1] ? id : OTF2_UNDEFINED_SOURCE_CODE_LOCATION, parent);
    return id;
}

OTF2_IoHandleRef define_handle(struct builder *builder, const char *file)
{
    OTF2_IoFileRef id;
    if (!file)
        return 0;
    if (id_assign(builder->files, file, &id)) {
        OTF2_GlobalDefWriter_WriteIoRegularFile(builder->definitions, id, define_string(builder, file), 0);
        OTF2_GlobalDefWriter_WriteIoHandle(builder->definitions, id + 1, define_string(builder, ""), id, 0,
                                           OTF2_IO_HANDLE_FLAG_NONE, OTF2_UNDEFINED_COMM, OTF2_UNDEFINED_IO_HANDLE);
    }
    return id + 1;
}

/* Takes over the members. */
static OTF2_GroupRef define_group(struct builder *builder, OTF2_GroupType type, GArray *members)
{
    OTF2_GlobalDefWriter_WriteGroup(builder->definitions, builder->group_count, define_string(builder, ""), type,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, members->len, (uint64_t *)members->data);
    g_array_unref(members);
    return builder->group_count++;
}

/* Of the ranks up to the end or a "/", which *words is left at. */
static OTF2_GroupRef define_side(struct builder *builder, char ***words, OTF2_GroupType if_empty)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (; **words && ***words != '/'; ++*words) {
        uint64_t rank = g_ascii_strtoull(**words, NULL, 10);
        g_array_append_val(members, rank);
    }
    return define_group(builder, members->len ? OTF2_GROUP_TYPE_COMM_GROUP : if_empty, members);
}

OTF2_GroupRef define_ranks(struct builder *builder, const char *ranks)
{
    g_auto(GStrv) list = g_strsplit(ranks, "+", -1);
    char **words = list;
    return define_side(builder, &words, OTF2_GROUP_TYPE_COMM_GROUP);
}

void define_counters(struct builder *builder, char **names)
{
    OTF2_MetricMemberRef members[UINT8_MAX];
    uint8_t count = 0;
    for (; names[count]; count++) {
        OTF2_StringRef name = define_string(builder, names[count]);
        members[count] = count;
        OTF2_GlobalDefWriter_WriteMetricMember(builder->definitions, count, name, name, OTF2_METRIC_TYPE_PAPI,
                                               OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64, OTF2_BASE_DECIMAL, 0,
                                               name);
    }
    OTF2_GlobalDefWriter_WriteMetricClass(builder->definitions, 0, count, members, OTF2_METRIC_SYNCHRONOUS_STRICT,
                                          OTF2_RECORDER_KIND_CPU);
}

void define_communicator(struct builder *builder, char **words)
{
    OTF2_CommRef id = g_ascii_strtoull(*words++, NULL, 10);
    OTF2_StringRef name = define_string(builder, "");
    OTF2_GroupRef first = define_side(builder, &words, OTF2_GROUP_TYPE_COMM_SELF);
    if (*words++)
        OTF2_GlobalDefWriter_WriteInterComm(builder->definitions, id, name, first,
                                            define_side(builder, &words, OTF2_GROUP_TYPE_COMM_SELF), 0,
                                            OTF2_COMM_FLAG_NONE);
    else
        OTF2_GlobalDefWriter_WriteComm(builder->definitions, id, name, first, 0, OTF2_COMM_FLAG_NONE);
}

static GArray *all_ranks(const struct builder *builder)
{
    GArray *ranks = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (uint64_t rank = 0; rank < builder->rank_count; rank++)
        g_array_append_val(ranks, rank);
    return ranks;
}

static void define_attribute(struct builder *builder, OTF2_AttributeRef id, const char *name, OTF2_Type type)
{
    OTF2_StringRef string = define_string(builder, name);
    OTF2_GlobalDefWriter_WriteAttribute(builder->definitions, id, string, string, type);
}

static void define_parameter(struct builder *builder, OTF2_ParameterRef id, const char *name, OTF2_ParameterType type)
{
    OTF2_GlobalDefWriter_WriteParameter(builder->definitions, id, define_string(builder, name), type);
}

static void define_location(struct builder *builder, const struct built_location *location)
{
    g_autofree char *node = g_strdup_printf("node%u", location->node);
    OTF2_StringRef blank = define_string(builder, "");
    uint64_t event_count;
    OTF2_EvtWriter_GetNumberOfEvents(location->events, &event_count);
    if (location->thread >= FIRST_STREAM) {
        g_autofree char *name = g_strdup_printf("CUDA[%u:%u]", location->device, location->thread - FIRST_STREAM);
        OTF2_GlobalDefWriter_WriteLocation(builder->definitions, location_id(location->rank, location->thread),
                                           define_string(builder, name), OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
                                           event_count, location->rank);
        return;
    }
    if (location->thread == 0) {
        OTF2_GlobalDefWriter_WriteSystemTreeNode(builder->definitions, location->node, define_string(builder, node),
                                                 define_string(builder, "node"), OTF2_UNDEFINED_SYSTEM_TREE_NODE);
        OTF2_GlobalDefWriter_WriteLocationGroup(builder->definitions, location->rank, blank,
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, location->node,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    }
    OTF2_GlobalDefWriter_WriteLocation(builder->definitions, location_id(location->rank, location->thread), blank,
                                       OTF2_LOCATION_TYPE_CPU_THREAD, event_count, location->rank);
}

void define_limit(struct builder *builder, char **words)
{
    const struct built_location *location =
        &g_array_index(builder->locations, struct built_location, builder->locations->len - 1);
    g_autofree char *key = g_strconcat("tracerec::", words[0], NULL), *text = g_strjoinv(" ", words + 1);
    OTF2_StringRef name = define_string(builder, key);
    OTF2_AttributeValue value = {.stringRef = define_string(builder, text)};
    if (strcmp(words[0], "cores") == 0 || strcmp(words[0], "numa_domains") == 0)
        OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(builder->definitions, location->node, name, OTF2_TYPE_STRING,
                                                         value);
    else
        OTF2_GlobalDefWriter_WriteLocationGroupProperty(builder->definitions, location->rank, name, OTF2_TYPE_STRING,
                                                        value);
}

void define_system(struct builder *builder)
{
    OTF2_GlobalDefWriter_WriteClockProperties(builder->definitions, builder->ticks_per_second, FIRST_TICK, 0,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (guint i = 0; i < builder->locations->len; i++)
        define_location(builder, &g_array_index(builder->locations, struct built_location, i));
    define_group(builder, OTF2_GROUP_TYPE_COMM_LOCATIONS, all_ranks(builder));
    OTF2_GlobalDefWriter_WriteComm(builder->definitions, 0, define_string(builder, "MPI_COMM_WORLD"),
                                   define_group(builder, OTF2_GROUP_TYPE_COMM_GROUP, all_ranks(builder)),
                                   OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    OTF2_StringRef blank = define_string(builder, "");
    OTF2_GlobalDefWriter_WriteRmaWin(builder->definitions, 0, blank, 0, OTF2_RMA_WIN_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteIoHandle(builder->definitions, 0, blank, OTF2_UNDEFINED_IO_FILE, 0,
                                       OTF2_IO_HANDLE_FLAG_NONE, 0, OTF2_UNDEFINED_IO_HANDLE);
    define_attribute(builder, ATTRIBUTE_PEER, "tracerec::peer", OTF2_TYPE_UINT32);
    define_attribute(builder, ATTRIBUTE_TAG, "tracerec::tag", OTF2_TYPE_UINT32);
    define_attribute(builder, ATTRIBUTE_COMM, "tracerec::comm", OTF2_TYPE_COMM);
    define_attribute(builder, ATTRIBUTE_UNFINISHED, "tracerec::unfinished", OTF2_TYPE_UINT8);
    define_attribute(builder, ATTRIBUTE_PENDING, "tracerec::pending", OTF2_TYPE_UINT8);
    define_attribute(builder, ATTRIBUTE_POLLS, "tracerec::polls", OTF2_TYPE_UINT64);
    define_attribute(builder, ATTRIBUTE_SOURCES, "tracerec::sources", OTF2_TYPE_GROUP);
    define_attribute(builder, ATTRIBUTE_SLEEPER, "tracerec::sleeper", OTF2_TYPE_CALLING_CONTEXT);
    define_attribute(builder, ATTRIBUTE_OBJECT, "tracerec::object", OTF2_TYPE_UINT64);
    define_attribute(builder, ATTRIBUTE_LOCK, "tracerec::lock", OTF2_TYPE_STRING);
    define_attribute(builder, ATTRIBUTE_FORK, "tracerec::fork", OTF2_TYPE_UINT64);
    define_attribute(builder, ATTRIBUTE_TEAM_SIZE, "tracerec::team_size", OTF2_TYPE_UINT32);
    define_attribute(builder, ATTRIBUTE_BARRIERS, "tracerec::barriers", OTF2_TYPE_UINT32);
    define_attribute(builder, ATTRIBUTE_ACCESS, "tracerec::access", OTF2_TYPE_UINT8);
    define_attribute(builder, ATTRIBUTE_ADDRESS, "tracerec::address", OTF2_TYPE_UINT64);
    define_attribute(builder, ATTRIBUTE_WIDTH, "tracerec::width", OTF2_TYPE_UINT8);
    define_attribute(builder, ATTRIBUTE_DATA, "tracerec::data", OTF2_TYPE_STRING);
    define_attribute(builder, ATTRIBUTE_OFFSET, "tracerec::offset", OTF2_TYPE_UINT64);
    define_attribute(builder, ATTRIBUTE_COUNTED, "tracerec::counted", OTF2_TYPE_UINT8);
    define_attribute(builder, ATTRIBUTE_TAG_SUM, "tracerec::tag_sum", OTF2_TYPE_UINT64);
    define_attribute(builder, ATTRIBUTE_CONTEXT, "tracerec::context", OTF2_TYPE_CALLING_CONTEXT);
    define_attribute(builder, ATTRIBUTE_VISITS, "tracerec::visits", OTF2_TYPE_UINT64);
    define_attribute(builder, ATTRIBUTE_METRIC, "tracerec::metric", OTF2_TYPE_STRING);
    define_attribute(builder, ATTRIBUTE_EDGE, "tracerec::edge", OTF2_TYPE_UINT8);
    define_attribute(builder, ATTRIBUTE_STREAM, "CUDA_STREAM_REF", OTF2_TYPE_LOCATION);
    define_attribute(builder, ATTRIBUTE_EVENT, "CUDA_EVENT_REF", OTF2_TYPE_UINT64);
    define_parameter(builder, PARAMETER_LAUNCH_SITE, "callsite id", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_OFF_CPU, "tracerec::off_cpu", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_CORE_WAIT, "tracerec::core_wait", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_CPUS, "tracerec::cpus", OTF2_PARAMETER_TYPE_STRING);
    define_parameter(builder, PARAMETER_CPU_TIME, "tracerec::cpu_time", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_LIVED_ON, "tracerec::lived_on", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_ITERATION, "tracerec::iteration", OTF2_PARAMETER_TYPE_INT64);
    define_parameter(builder, PARAMETER_THROTTLED, "tracerec::throttled", OTF2_PARAMETER_TYPE_STRING);
    define_parameter(builder, PARAMETER_WARNING, "tracerec::warning", OTF2_PARAMETER_TYPE_STRING);
    define_parameter(builder, PARAMETER_RESIDENT, "tracerec::resident_memory", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_PRIVATE, "tracerec::private_memory", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_ALLOCATED, "tracerec::allocated_memory", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_MASTER, "tracerec::master", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_GAP_COUNT, "tracerec::gap_count", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_GAP_BEGIN, "tracerec::gap_begin", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_GAP_TIME, "tracerec::gap_time", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_GAP_SUM, "tracerec::gap_sum", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_GAP_RESUME, "tracerec::gap_resume", OTF2_PARAMETER_TYPE_UINT64);
    define_parameter(builder, PARAMETER_GAP_END, "tracerec::gap_end", OTF2_PARAMETER_TYPE_UINT64);
}
