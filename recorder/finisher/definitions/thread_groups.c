#include "recorder/finisher/definitions/thread_groups.h"

#include <string.h>

static const struct {
    OTF2_Paradigm paradigm;
    const char *name;
    OTF2_ParadigmClass class;
} paradigms[] = {
    {OTF2_PARADIGM_OPENMP, "OpenMP", OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN},
    {OTF2_PARADIGM_PTHREAD, "Pthread", OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT},
};

static size_t paradigm_find(OTF2_Paradigm paradigm)
{
    size_t row = 0;
    while (row + 1 < G_N_ELEMENTS(paradigms) && paradigms[row].paradigm != paradigm)
        row++;
    g_assert(paradigms[row].paradigm == paradigm);
    return row;
}

uint32_t thread_groups_add(struct id_table *groups, OTF2_Paradigm paradigm, const OTF2_LocationRef *members,
                           uint32_t count)
{
    g_autofree uint64_t *key = g_new(uint64_t, count + 1);
    key[0] = paradigm;
    memcpy(key + 1, members, count * sizeof *members);
    return id_table_add(groups, key, (count + 1) * sizeof *key);
}

OTF2_GroupRef thread_groups_write(const struct id_table *groups, OTF2_GroupRef next, struct definitions *definitions,
                                  OTF2_GlobalDefWriter *writer)
{
    struct id_table locations[G_N_ELEMENTS(paradigms)] = {0};
    for (uint32_t group = 0; group < id_table_count(groups); group++) {
        size_t size;
        const uint64_t *key = id_table_get(groups, group, &size);
        for (size_t i = 1; i < size / sizeof *key; i++)
            id_table_add(&locations[paradigm_find(key[0])], &key[i], sizeof *key);
    }
    OTF2_StringRef unnamed = string_define(definitions, "");
    for (size_t row = 0; row < G_N_ELEMENTS(paradigms); row++) {
        uint32_t count = id_table_count(&locations[row]);
        if (count == 0)
            continue;
        g_autofree uint64_t *members = g_new(uint64_t, count);
        for (uint32_t i = 0; i < count; i++)
            members[i] = *(const uint64_t *)id_table_get(&locations[row], i, NULL);
        OTF2_GlobalDefWriter_WriteParadigm(writer, paradigms[row].paradigm,
                                           string_define(definitions, paradigms[row].name), paradigms[row].class);
        OTF2_GlobalDefWriter_WriteGroup(writer, next++, unnamed, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                        paradigms[row].paradigm, OTF2_GROUP_FLAG_NONE, count, members);
    }
    for (uint32_t group = 0; group < id_table_count(groups); group++) {
        size_t size;
        const uint64_t *key = id_table_get(groups, group, &size);
        uint32_t count = size / sizeof *key - 1;
        g_autofree uint64_t *positions = g_new(uint64_t, count);
        for (uint32_t i = 0; i < count; i++)
            positions[i] = id_table_add(&locations[paradigm_find(key[0])], &key[i + 1], sizeof *key);
        OTF2_GlobalDefWriter_WriteGroup(writer, next + group, unnamed, OTF2_GROUP_TYPE_COMM_GROUP, key[0],
                                        OTF2_GROUP_FLAG_NONE, count, positions);
    }
    for (size_t row = 0; row < G_N_ELEMENTS(paradigms); row++)
        id_table_clear(&locations[row]);
    return next;
}
