#include "recorder/finisher/archive/system_tree.h"

static OTF2_SystemTreeNodeRef host_define(struct id_table *hosts, const char *host, struct definitions *definitions,
                                          OTF2_GlobalDefWriter *writer)
{
    OTF2_StringRef name = string_define(definitions, host);
    uint32_t known = id_table_count(hosts);
    OTF2_SystemTreeNodeRef node = MACHINE_NODE + 1 + id_table_add(hosts, &name, sizeof name);
    if (id_table_count(hosts) > known) {
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, node, name, string_define(definitions, "node"), MACHINE_NODE);
        OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, node, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
    return node;
}

/* The first of a node's ranks speaks for it. */
static void placement_define(const struct rank *rank, OTF2_SystemTreeNodeRef node, bool is_first,
                             struct definitions *definitions, OTF2_GlobalDefWriter *writer)
{
    static const char *const names[PLACEMENT_FACT_COUNT] = {[PLACEMENT_CORES] = "tracerec::cores",
                                                            [PLACEMENT_NUMA] = "tracerec::numa_domains",
                                                            [PLACEMENT_JOB_CPUS] = "tracerec::job_cpus",
                                                            [PLACEMENT_CPU_LIMIT] = "tracerec::cpu_limit",
                                                            [PLACEMENT_LAUNCHER] = "tracerec::launcher"};
    for (int fact = 0; rank->process && fact < PLACEMENT_FACT_COUNT; fact++) {
        bool is_of_node = fact == PLACEMENT_CORES || fact == PLACEMENT_NUMA;
        if (!rank->process->placement[fact] || (is_of_node && !is_first))
            continue;
        OTF2_StringRef name = string_define(definitions, names[fact]);
        OTF2_AttributeValue value = {.stringRef = string_define(definitions, rank->process->placement[fact])};
        if (is_of_node)
            OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty(writer, node, name, OTF2_TYPE_STRING, value);
        else
            OTF2_GlobalDefWriter_WriteLocationGroupProperty(writer, rank->number, name, OTF2_TYPE_STRING, value);
    }
}

void ranks_define(const struct rank *ranks, uint32_t count, const char *title, struct definitions *definitions,
                  OTF2_GlobalDefWriter *writer)
{
    OTF2_StringRef machine = string_define(definitions, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, MACHINE_NODE, machine, machine, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, MACHINE_NODE, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);

    struct id_table hosts = {0};
    for (const struct rank *rank = ranks; rank < ranks + count; rank++) {
        uint32_t known_hosts = id_table_count(&hosts);
        OTF2_SystemTreeNodeRef node =
            host_define(&hosts, rank->process ? rank->process->identity->host : "unknown", definitions, writer);
        g_autofree char *name = g_strdup_printf("%s %u", title, rank->number);
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank->number, string_define(definitions, name),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP);
        placement_define(rank, node, id_table_count(&hosts) > known_hosts, definitions, writer);
    }
    id_table_clear(&hosts);

    for (const struct rank *rank = ranks; rank < ranks + count; rank++) {
        for (guint thread = 0; thread < rank->event_counts->len; thread++) {
            g_autofree char *name = thread ? g_strdup_printf("Thread %u", thread) : g_strdup("Master thread");
            OTF2_GlobalDefWriter_WriteLocation(writer, rank_location(rank, thread), string_define(definitions, name),
                                               OTF2_LOCATION_TYPE_CPU_THREAD,
                                               g_array_index(rank->event_counts, uint64_t, thread), rank->number);
        }
    }
}
