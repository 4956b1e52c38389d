/* The global definitions, as tracerec writes them. A site's name, region, line and context all have its id. */
#include "run.h"

const struct site_definition sites[SITE_COUNT] = {
    [MAIN] = {"main", NO_SITE, OTF2_REGION_ROLE_FUNCTION},
    [INIT] = {"MPI_Init", MAIN, OTF2_REGION_ROLE_FUNCTION},
    [FINALIZE] = {"MPI_Finalize", MAIN, OTF2_REGION_ROLE_FUNCTION},
    [SOLVE] = {"solve", MAIN, OTF2_REGION_ROLE_FUNCTION},
    [UPDATE] = {"update", SOLVE, OTF2_REGION_ROLE_FUNCTION},
    [UPDATE_INTERIOR] = {"update_interior", UPDATE, OTF2_REGION_ROLE_FUNCTION},
    [UPDATE_BOUNDARY] = {"update_boundary", UPDATE, OTF2_REGION_ROLE_FUNCTION},
    [HALO_EXCHANGE] = {"halo_exchange", SOLVE, OTF2_REGION_ROLE_FUNCTION},
    [IRECV] = {"MPI_Irecv", HALO_EXCHANGE, OTF2_REGION_ROLE_POINT2POINT},
    [ISEND] = {"MPI_Isend", HALO_EXCHANGE, OTF2_REGION_ROLE_POINT2POINT},
    [WAITALL] = {"MPI_Waitall", HALO_EXCHANGE, OTF2_REGION_ROLE_POINT2POINT},
    [RESIDUAL_REDUCE] = {"residual_reduce", SOLVE, OTF2_REGION_ROLE_FUNCTION},
    [ALLREDUCE] = {"MPI_Allreduce", RESIDUAL_REDUCE, OTF2_REGION_ROLE_COLL_ALL2ALL},
    [PASS_ON] = {"pass_on", SOLVE, OTF2_REGION_ROLE_FUNCTION},
    [RECV] = {"MPI_Recv", PASS_ON, OTF2_REGION_ROLE_POINT2POINT},
    [SEND] = {"MPI_Send", PASS_ON, OTF2_REGION_ROLE_POINT2POINT},
    [REDISTRIBUTE] = {"redistribute", SOLVE, OTF2_REGION_ROLE_FUNCTION},
    [BCAST] = {"MPI_Bcast", REDISTRIBUTE, OTF2_REGION_ROLE_COLL_ONE2ALL},
    [REDUCE] = {"MPI_Reduce", REDISTRIBUTE, OTF2_REGION_ROLE_COLL_ALL2ONE},
    [ALLTOALL] = {"MPI_Alltoall", REDISTRIBUTE, OTF2_REGION_ROLE_COLL_ALL2ALL},
    [BARRIER] = {"MPI_Barrier", REDISTRIBUTE, OTF2_REGION_ROLE_BARRIER},
};

struct definitions {
    OTF2_GlobalDefWriter *writer;
    OTF2_StringRef strings, blank;
    OTF2_GroupRef groups;
};

static OTF2_StringRef string_define(struct definitions *out, const char *text)
{
    OTF2_GlobalDefWriter_WriteString(out->writer, out->strings, text);
    return out->strings++;
}

static void sites_define(struct definitions *out, bool has_contexts)
{
    for (enum site id = 0; id < SITE_COUNT; id++)
        string_define(out, sites[id].name);
    out->blank = string_define(out, "");
    OTF2_StringRef source = string_define(out, "solver.c");
    /* Scalasca, which reads only the form without contexts, knows MPI's functions by their file. */
    OTF2_StringRef library = has_contexts ? out->blank : string_define(out, "MPI");
    for (enum site id = 0; id < SITE_COUNT; id++) {
        bool is_mpi = g_str_has_prefix(sites[id].name, "MPI_");
        uint32_t line = 10 * (id + 1);
        OTF2_Paradigm paradigm = has_contexts ? OTF2_PARADIGM_SAMPLING : OTF2_PARADIGM_COMPILER;
        OTF2_GlobalDefWriter_WriteRegion(out->writer, id, id, id, out->blank, sites[id].role,
                                         is_mpi ? OTF2_PARADIGM_MPI : paradigm, OTF2_REGION_FLAG_NONE,
                                         is_mpi ? library : source, is_mpi ? 0 : line, 0);
        if (!has_contexts)
            continue;
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(out->writer, id, source, line + 1);
        OTF2_GlobalDefWriter_WriteCallingContext(out->writer, id, id, is_mpi ? OTF2_UNDEFINED_SOURCE_CODE_LOCATION : id,
                                                 id == MAIN ? OTF2_UNDEFINED_CALLING_CONTEXT : sites[id].caller);
    }
    if (has_contexts)
        OTF2_GlobalDefWriter_WriteInterruptGenerator(out->writer, 0, string_define(out, "CPU time"),
                                                     OTF2_INTERRUPT_GENERATOR_MODE_TIME, OTF2_BASE_DECIMAL, -9,
                                                     SAMPLE_PERIOD);
    else
        OTF2_GlobalDefWriter_WriteRegion(out->writer, SITE_COUNT, MAIN, MAIN, out->blank, OTF2_REGION_ROLE_ARTIFICIAL,
                                         OTF2_PARADIGM_MEASUREMENT_SYSTEM, OTF2_REGION_FLAG_NONE, out->blank, 0, 0);
}

static void system_define(struct definitions *out, const struct settings *settings, const uint64_t *event_counts)
{
    OTF2_StringRef machine = string_define(out, "machine"), node = string_define(out, "node");
    OTF2_StringRef thread = string_define(out, "Main thread");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out->writer, 0, machine, machine, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (int i = 0; i < settings->nodes; i++) {
        g_autofree char *name = g_strdup_printf("node%d", i);
        OTF2_GlobalDefWriter_WriteSystemTreeNode(out->writer, i + 1, string_define(out, name), node, 0);
    }
    for (int i = 0; i < settings->ranks; i++) {
        g_autofree char *name = g_strdup_printf("MPI Rank %d", i);
        OTF2_GlobalDefWriter_WriteLocationGroup(out->writer, i, string_define(out, name),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, rank_node(settings, i) + 1,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    }
    for (int i = 0; i < settings->ranks; i++)
        OTF2_GlobalDefWriter_WriteLocation(out->writer, i, thread, OTF2_LOCATION_TYPE_CPU_THREAD, event_counts[i], i);
}

static OTF2_GroupRef group_define(struct definitions *out, OTF2_GroupType type, const uint64_t *members, uint32_t count)
{
    OTF2_GlobalDefWriter_WriteGroup(out->writer, out->groups, out->blank, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                                    count, members);
    return out->groups++;
}

static void communicators_define(struct definitions *out, uint32_t size)
{
    g_autofree uint64_t *ranks = g_new(uint64_t, size);
    for (uint32_t i = 0; i < size; i++)
        ranks[i] = i;
    group_define(out, OTF2_GROUP_TYPE_COMM_LOCATIONS, ranks, size);
    OTF2_GlobalDefWriter_WriteComm(out->writer, WORLD, string_define(out, "MPI_COMM_WORLD"),
                                   group_define(out, OTF2_GROUP_TYPE_COMM_GROUP, ranks, size), OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteComm(out->writer, WORLD + 1, string_define(out, "MPI_COMM_SELF"),
                                   group_define(out, OTF2_GROUP_TYPE_COMM_SELF, NULL, 0), OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
    for (uint32_t first = 0; first < size; first += ROW_LENGTH) {
        OTF2_GroupRef row = group_define(out, OTF2_GROUP_TYPE_COMM_GROUP, ranks + first, MIN(ROW_LENGTH, size - first));
        OTF2_GlobalDefWriter_WriteComm(out->writer, FIRST_ROW + first / ROW_LENGTH, out->blank, row, WORLD,
                                       OTF2_COMM_FLAG_NONE);
    }
}

void definitions_write(OTF2_GlobalDefWriter *writer, const struct run *run, const uint64_t *event_counts)
{
    struct definitions out = {.writer = writer};
    uint64_t start = UINT64_MAX, end = 0;
    for (const struct rank *rank = run->ranks; rank < run->ranks + run->size; rank++) {
        start = MIN(start, rank->clock_offset);
        end = MAX(end, rank->now + rank->clock_offset);
    }
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, start, end - start, OTF2_UNDEFINED_TIMESTAMP);
    sites_define(&out, !run->settings->enter_leave);
    system_define(&out, run->settings, event_counts);
    communicators_define(&out, run->size);
}
