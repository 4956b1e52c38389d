#include "analyzer/read/definitions/definitions.h"

#include <string.h>

enum blocking { RETURNS, BLOCKS };

struct rule {
    const char *names; /* A regular expression for the whole name, in any letter case. */
    enum base_metric kind;
    enum blocking blocking;
    enum region_role role;
};

#define COLLECTIVES \
    "(neighbor_)?(bcast|(all)?gatherv?|scatterv?|alltoall[vw]?|(all)?reduce|reduce_scatter(_block)?|(ex)?scan)"

/*
 * By name, since recorders give most MPI calls no role. The first rule that fits counts. As in Scalasca, MPI_Start and
 * MPI_Request_free are MPI time of no particular kind.
 */
static const struct rule mpi_rules[] = {
    {"init(_thread)?", METRIC_MPI_INIT_EXIT, BLOCKS, ROLE_INIT},
    {"finalize", METRIC_MPI_INIT_EXIT, BLOCKS, ROLE_FINALIZE},
    {"session_(init|finalize)", METRIC_MPI_INIT_EXIT, BLOCKS, ROLE_PLAIN},
    {"s?send|m?recv|sendrecv(_replace)?", METRIC_MPI_POINT2POINT, BLOCKS, ROLE_PLAIN},
    {"m?probe", METRIC_MPI_POINT2POINT, BLOCKS, ROLE_PROBE},
    {"im?probe", METRIC_MPI_POINT2POINT, RETURNS, ROLE_PROBE},
    {"wait(all|any|some)?", METRIC_MPI_POINT2POINT, BLOCKS, ROLE_COMPLETION},
    {"test(all|any|some)?", METRIC_MPI_POINT2POINT, RETURNS, ROLE_COMPLETION},
    {"i?[bprs]?send(_init)?|(i|im|p)?recv(_init)?|isendrecv(_replace)?|pready.*|parrived", METRIC_MPI_POINT2POINT,
     RETURNS, ROLE_PLAIN},
    {"barrier", METRIC_MPI_SYNC_COLLECTIVE, BLOCKS, ROLE_PLAIN},
    {"ibarrier|barrier_init", METRIC_MPI_SYNC_COLLECTIVE, RETURNS, ROLE_PLAIN},
    {COLLECTIVES, METRIC_MPI_COLLECTIVE, BLOCKS, ROLE_PLAIN},
    {"i" COLLECTIVES "|" COLLECTIVES "_init", METRIC_MPI_COLLECTIVE, RETURNS, ROLE_PLAIN},
    {"comm_(create(_group|_from_group)?|i?dup(_with_info)?|split(_type)?|free|spawn.*|accept|connect|disconnect|join)|"
     "intercomm_.*|cart_(create|sub)|(dist_)?graph_create.*",
     METRIC_MPI_MGMT_COMM, BLOCKS, ROLE_PLAIN},
    {"file_(i?(read|write).*_(all|ordered).*)", METRIC_MPI_IO_COLLECTIVE, BLOCKS, ROLE_PLAIN},
    {"file_i?(read|write).*", METRIC_MPI_IO_INDIVIDUAL, BLOCKS, ROLE_PLAIN},
    {"file_(open|close|delete|sync|preallocate|seek.*|set_(size|view|info|atomicity))", METRIC_MPI_MGMT_FILE, BLOCKS,
     ROLE_PLAIN},
    {"win_(create(_dynamic)?|allocate.*|free|attach|detach)", METRIC_MPI_MGMT_WIN, BLOCKS, ROLE_PLAIN},
    {"win_fence", METRIC_MPI_RMA_SYNC_ACTIVE, BLOCKS, ROLE_PLAIN},
    {"win_post", METRIC_MPI_RMA_SYNC_ACTIVE, BLOCKS, ROLE_WINDOW_POST},
    {"win_start", METRIC_MPI_RMA_SYNC_ACTIVE, BLOCKS, ROLE_WINDOW_START},
    {"win_complete", METRIC_MPI_RMA_SYNC_ACTIVE, BLOCKS, ROLE_WINDOW_COMPLETE},
    {"win_wait", METRIC_MPI_RMA_SYNC_ACTIVE, BLOCKS, ROLE_WINDOW_WAIT},
    {"win_test", METRIC_MPI_RMA_SYNC_ACTIVE, RETURNS, ROLE_WINDOW_WAIT},
    {"win_((un)?lock(_all)?|flush.*|sync)", METRIC_MPI_RMA_SYNC_PASSIVE, BLOCKS, ROLE_PLAIN},
    {"r?(put|get|(get_)?accumulate)|fetch_and_op|compare_and_swap", METRIC_MPI_RMA_COMMUNICATION, BLOCKS, ROLE_PLAIN},
    {".*", METRIC_MPI, RETURNS, ROLE_PLAIN},
};

static const struct rule pthread_rules[] = {
    {"(mutex|spin|rwlock)_try.*", METRIC_PTHREAD_LOCK_API, RETURNS, ROLE_PLAIN},
    {"(mutex|spin|rwlock)_.*", METRIC_PTHREAD_LOCK_API, BLOCKS, ROLE_PLAIN},
    {"(cond|futex|sem)_(timed|clock)?wait", METRIC_PTHREAD_CONDITIONAL, BLOCKS, ROLE_CONDITION_WAIT},
    {"cond_(signal|broadcast)|futex_wake|sem_post", METRIC_PTHREAD_CONDITIONAL, RETURNS, ROLE_CONDITION_SIGNAL},
    {"sched_yield", METRIC_PTHREAD_CONDITIONAL, BLOCKS, ROLE_SPIN},
    {"cond_.*", METRIC_PTHREAD_CONDITIONAL, BLOCKS, ROLE_PLAIN},
    {"barrier_wait", METRIC_PTHREAD_BARRIER, BLOCKS, ROLE_THREAD_BARRIER},
    {".*", METRIC_PTHREAD_MANAGEMENT, BLOCKS, ROLE_PLAIN},
};

static const struct rule openmp_rules[] = {
    {"test_(nest_)?lock", METRIC_OMP_LOCK_API, RETURNS, ROLE_PLAIN},
    {".*_lock(_with_hint)?", METRIC_OMP_LOCK_API, BLOCKS, ROLE_PLAIN},
};

/* All of a family's rules are alternatives of one expression, which says by a named group which of them fitted. */
struct family {
    const char *prefix;
    const struct rule *rules;
    size_t count;
    GRegex *expression;
};

static struct family mpi = {"p?mpix?_", mpi_rules, G_N_ELEMENTS(mpi_rules), NULL};
static struct family pthreads = {"(pthread_|(?=futex_|sem_|sched_))", pthread_rules, G_N_ELEMENTS(pthread_rules), NULL};
static struct family openmp = {"omp_", openmp_rules, G_N_ELEMENTS(openmp_rules), NULL};

static GRegex *family_compile(const struct family *family)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    g_string_printf(pattern, "^%s(", family->prefix);
    for (size_t i = 0; i < family->count; i++)
        g_string_append_printf(pattern, "%s(?<r%zu>%s)", i ? "|" : "", i, family->rules[i].names);
    /* The endings of large-count forms and of Fortran symbols. */
    g_string_append(pattern, ")(_c)?_*$");
    return g_regex_new(pattern->str, G_REGEX_CASELESS, 0, NULL);
}

static bool family_classify(struct family *family, struct region *region)
{
    if (g_once_init_enter(&family->expression))
        g_once_init_leave(&family->expression, family_compile(family));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(family->expression, region->name, 0, &match))
        return false;
    for (size_t i = 0; i < family->count; i++) {
        g_autofree char *group = g_strdup_printf("r%zu", i);
        int start;
        if (g_match_info_fetch_named_pos(match, group, &start, NULL) && start >= 0) {
            region->kind = family->rules[i].kind;
            region->role = family->rules[i].role;
            region->may_block = family->rules[i].blocking == BLOCKS;
            return true;
        }
    }
    return false;
}

/* The roles that are missing here are the bodies of constructs, which are plain computation. */
static const struct {
    OTF2_RegionRole construct;
    enum base_metric kind;
    enum region_role role;
} openmp_constructs[] = {
    {OTF2_REGION_ROLE_PARALLEL, METRIC_COMP, ROLE_PARALLEL},
    {OTF2_REGION_ROLE_SINGLE, METRIC_COMP, ROLE_SINGLE},
    {OTF2_REGION_ROLE_TASK, METRIC_COMP, ROLE_TASK},
    {OTF2_REGION_ROLE_TASK_UNTIED, METRIC_COMP, ROLE_TASK},
    {OTF2_REGION_ROLE_BARRIER, METRIC_OMP_EBARRIER, ROLE_TEAM_BARRIER},
    {OTF2_REGION_ROLE_IMPLICIT_BARRIER, METRIC_OMP_IBARRIER, ROLE_TEAM_BARRIER},
    {OTF2_REGION_ROLE_CRITICAL, METRIC_OMP_CRITICAL, ROLE_PLAIN},
    {OTF2_REGION_ROLE_ATOMIC, METRIC_OMP_CRITICAL, ROLE_PLAIN},
    {OTF2_REGION_ROLE_ORDERED, METRIC_OMP_ORDERED, ROLE_PLAIN},
    {OTF2_REGION_ROLE_TASK_WAIT, METRIC_OMP_TASKWAIT, ROLE_TASKWAIT},
    {OTF2_REGION_ROLE_FLUSH, METRIC_OMP_FLUSH, ROLE_PLAIN},
    {OTF2_REGION_ROLE_TASK_CREATE, METRIC_OMP_MANAGEMENT, ROLE_PLAIN},
};

static void construct_classify(struct region *region, OTF2_RegionRole construct)
{
    for (size_t i = 0; i < G_N_ELEMENTS(openmp_constructs); i++) {
        if (openmp_constructs[i].construct == construct) {
            region->kind = openmp_constructs[i].kind;
            region->role = openmp_constructs[i].role;
        }
    }
    region->untied = construct == OTF2_REGION_ROLE_TASK_UNTIED;
    /* OTF2 has no role for the end of a task group. */
    if (region->role == ROLE_TASKWAIT && (strstr(region->name, "taskgroup") || strstr(region->name, "taskloop")))
        region->role = ROLE_TASKGROUP;
}

void region_classify(struct region *region, OTF2_Paradigm paradigm, OTF2_RegionRole role)
{
    static const patan_paradigm paradigms[UINT8_MAX + 1] = {
        [OTF2_PARADIGM_OPENMP] = PATAN_OPENMP, [OTF2_PARADIGM_PTHREAD] = PATAN_PTHREADS,
        [OTF2_PARADIGM_CUDA] = PATAN_DEVICE,   [OTF2_PARADIGM_HIP] = PATAN_DEVICE,
        [OTF2_PARADIGM_OPENCL] = PATAN_DEVICE, [OTF2_PARADIGM_OPENACC] = PATAN_DEVICE};
    region->paradigm = paradigms[paradigm];
    region->kind = METRIC_COMP;
    region->may_block = true;
    switch (paradigm) {
    case OTF2_PARADIGM_MPI:
        if (!family_classify(&mpi, region) && role != OTF2_REGION_ROLE_ARTIFICIAL)
            region->kind = METRIC_MPI;
        break;
    case OTF2_PARADIGM_OPENMP:
        if (!family_classify(&openmp, region))
            construct_classify(region, role);
        break;
    case OTF2_PARADIGM_PTHREAD:
        family_classify(&pthreads, region);
        break;
    case OTF2_PARADIGM_SAMPLING:
        region->role = role == OTF2_REGION_ROLE_LOOP ? ROLE_LOOP : ROLE_PLAIN;
        break;
    case OTF2_PARADIGM_KOKKOS:
        region->role = ROLE_ANNOTATION;
        break;
    case OTF2_PARADIGM_USER:
        if (role == OTF2_REGION_ROLE_CODE || role == OTF2_REGION_ROLE_LOOP) {
            region->role = ROLE_ANNOTATION;
            break;
        }
        G_GNUC_FALLTHROUGH;
    case OTF2_PARADIGM_UNKNOWN:
        /* EZTrace calls everything "user". A user's own "mpi_phase" fits no rule but the last, and stays computation.
         */
        if (family_classify(&mpi, region) && region->kind == METRIC_MPI && !g_str_has_prefix(region->name, "MPI_"))
            region->kind = METRIC_COMP;
        break;
    default:
        break;
    }
    region_classify_for_device(region, paradigm, role);
    if (region->kind == METRIC_COMP &&
        (role == OTF2_REGION_ROLE_FILE_IO || role == OTF2_REGION_ROLE_FILE_IO_METADATA)) {
        region->kind = METRIC_FILE_IO;
        region->paradigm = PATAN_FILES;
    }
    if (kind_is_file(region->kind))
        region->role = ROLE_FILE;
    if (strcmp(region->name, BUFFER_FLUSH_NAME) == 0)
        region->kind = METRIC_OVERHEAD;
}

/* The templates of C++'s library are compiled into the program, so only their names and files tell them. */
void region_read_description(struct region *region, const char *description)
{
    if (region->role == ROLE_PLAIN &&
        (strcmp(description, "inlined") == 0 || strcmp(description, "inlined, system") == 0))
        region->role = ROLE_INLINED;
    if (region->kind == METRIC_COMP && strcmp(description, "GPU runtime") == 0) {
        region->kind = METRIC_DEVICE_RUNTIME;
        region->paradigm = PATAN_DEVICE;
    }
    region->is_system = strcmp(description, "system") == 0 || strcmp(description, "inlined, system") == 0 ||
                        g_str_has_prefix(region->name, "std::") ||
                        (region->file && strstr(region->file, "/include/") && strstr(region->file, "/c++/"));
}
