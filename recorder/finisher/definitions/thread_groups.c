#include "recorder/finisher/definitions/thread_groups.h"

static const struct {
    OTF2_Paradigm paradigm;
    const char *name;
    OTF2_ParadigmClass class;
} paradigms[THREAD_PARADIGMS] = {
    {OTF2_PARADIGM_OPENMP, "OpenMP", OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN},
    {OTF2_PARADIGM_PTHREAD, "Pthread", OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT},
    {OTF2_PARADIGM_CUDA, "CUDA", OTF2_PARADIGM_CLASS_ACCELERATOR},
};

void thread_groups_clear(struct thread_groups *groups)
{
    for (size_t row = 0; row < THREAD_PARADIGMS; row++)
        id_table_clear(&groups->locations[row]);
    id_table_clear(&groups->groups);
}

static size_t paradigm_find(OTF2_Paradigm paradigm)
{
    size_t row = 0;
    while (row + 1 < THREAD_PARADIGMS && paradigms[row].paradigm != paradigm)
        row++;
    g_assert(paradigms[row].paradigm == paradigm);
    return row;
}

uint32_t thread_groups_add(struct thread_groups *groups, OTF2_Paradigm paradigm, const OTF2_LocationRef *members,
                           uint32_t count)
{
    size_t row = paradigm_find(paradigm);
    g_autofree uint64_t *key = g_new(uint64_t, count + 1);
    key[0] = paradigm;
    for (uint32_t i = 0; i < count; i++)
        key[i + 1] = id_table_add(&groups->locations[row], &members[i], sizeof *members);
    return id_table_add(&groups->groups, key, (count + 1) * sizeof *key);
}

OTF2_GroupRef thread_groups_write(const struct thread_groups *groups, OTF2_GroupRef next,
                                  struct definitions *definitions, OTF2_GlobalDefWriter *writer)
{
    OTF2_StringRef unnamed = string_define(definitions, "");
    for (size_t row = 0; row < THREAD_PARADIGMS; row++) {
        uint32_t count = id_table_count(&groups->locations[row]);
        if (count == 0)
            continue;
        g_autofree uint64_t *members = g_new(uint64_t, count);
        for (uint32_t i = 0; i < count; i++)
            members[i] = *(const uint64_t *)id_table_get(&groups->locations[row], i, NULL);
        OTF2_GlobalDefWriter_WriteParadigm(writer, paradigms[row].paradigm,
                                           string_define(definitions, paradigms[row].name), paradigms[row].class);
        OTF2_GlobalDefWriter_WriteGroup(writer, next++, unnamed, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                        paradigms[row].paradigm, OTF2_GROUP_FLAG_NONE, count, members);
    }
    for (uint32_t i = 0; i < id_table_count(&groups->groups); i++) {
        size_t size;
        const uint64_t *key = id_table_get(&groups->groups, i, &size);
        OTF2_GlobalDefWriter_WriteGroup(writer, next + i, unnamed, OTF2_GROUP_TYPE_COMM_GROUP, key[0],
                                        OTF2_GROUP_FLAG_NONE, size / sizeof *key - 1, key + 1);
    }
    return next;
}

void thread_groups_pack(const struct thread_groups *groups, uint32_t group, struct pack_buffer *buffer)
{
    size_t size;
    const uint64_t *key = id_table_get(&groups->groups, group, &size);
    g_autofree uint64_t *spelled_out = g_memdup2(key, size);
    for (size_t i = 1; i < size / sizeof *key; i++)
        spelled_out[i] = *(const uint64_t *)id_table_get(&groups->locations[paradigm_find(key[0])], key[i], NULL);
    pack_buffer_put(buffer, spelled_out, size);
}

uint32_t thread_groups_unpack(struct thread_groups *groups, struct pack_buffer *buffer)
{
    size_t size;
    const uint64_t *spelled_out = pack_buffer_take(buffer, &size);
    return thread_groups_add(groups, spelled_out[0], spelled_out + 1, size / sizeof *spelled_out - 1);
}
