#include "recorder/finisher/definitions/comms.h"

#include "recorder/finisher/definitions/id_table.h"
#include "recorder/finisher/definitions/thread_groups.h"

#include <stdbool.h>

enum { GROUP_LOCATIONS, GROUP_SELF, GROUP_FIRST_LISTED };
enum { COMM_FIRST_CREATED = 2 };

struct comms {
    GMutex lock;
    uint32_t world_size;
    bool has_mpi;
    OTF2_CommRef first_created;
    struct id_table groups; /* of runs of ranks; the first is the world */
    struct id_table lineages;
    struct id_table created;
    GArray *digests; /* uint64_t, for the first few of `created` */
    struct resources *resources;
    struct id_table thread_groups;
};

/* What successive communicators may have in common. */
struct lineage {
    OTF2_CommRef parent;
    OTF2_GroupRef group;
    OTF2_GroupRef second_group; /* undefined in an intra-communicator */
    int32_t tag;
    OTF2_StringRef threads_name; /* undefined among ranks; else `group` is a number among the thread groups */
};

struct comm_key {
    uint32_t lineage;
    uint32_t ordinal;
};

struct comms *comms_new(uint32_t world_size, bool has_mpi)
{
    struct comms *comms = g_new0(struct comms, 1);
    g_mutex_init(&comms->lock);
    comms->world_size = world_size;
    comms->has_mpi = has_mpi;
    comms->first_created = has_mpi ? COMM_FIRST_CREATED : 0;
    comms->digests = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    comms->resources = resources_new();
    struct journal_rank_run world = {0, world_size > 1, world_size};
    id_table_add(&comms->groups, &world, sizeof world);
    return comms;
}

void comms_free(struct comms *comms)
{
    g_mutex_clear(&comms->lock);
    id_table_clear(&comms->groups);
    id_table_clear(&comms->lineages);
    id_table_clear(&comms->created);
    g_array_unref(comms->digests);
    resources_free(comms->resources);
    id_table_clear(&comms->thread_groups);
    g_free(comms);
}

uint32_t comms_world_size(const struct comms *comms)
{
    return comms->world_size;
}

bool comms_is_inter(struct comms *comms, OTF2_CommRef comm)
{
    if (comm < comms->first_created)
        return false;
    g_mutex_lock(&comms->lock);
    const struct comm_key *key = id_table_get(&comms->created, comm - comms->first_created, NULL);
    const struct lineage *lineage = id_table_get(&comms->lineages, key->lineage, NULL);
    g_mutex_unlock(&comms->lock);
    return lineage->second_group != OTF2_UNDEFINED_GROUP;
}

static uint64_t digest_find(const struct comms *comms, OTF2_CommRef comm)
{
    bool is_created = comm >= comms->first_created && comm != OTF2_UNDEFINED_COMM;
    return is_created ? g_array_index(comms->digests, uint64_t, comm - comms->first_created) : comm;
}

static uint64_t digest_compute(const struct comms *comms, const struct comm_key *key)
{
    const struct lineage *lineage = id_table_get(&comms->lineages, key->lineage, NULL);
    uint64_t words[] = {digest_find(comms, lineage->parent), lineage->tag, key->ordinal};
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, (const guint8 *)words, sizeof words);
    if (lineage->threads_name == OTF2_UNDEFINED_STRING) {
        size_t size;
        const guint8 *runs = id_table_get(&comms->groups, lineage->group - GROUP_FIRST_LISTED, &size);
        g_checksum_update(checksum, runs, size);
    }
    g_checksum_get_digest(checksum, (guint8 *)words, &(gsize){sizeof words});
    return words[0];
}

uint64_t comms_digest(struct comms *comms, OTF2_CommRef comm)
{
    g_mutex_lock(&comms->lock);
    while (comms->digests->len < id_table_count(&comms->created)) {
        uint64_t next = digest_compute(comms, id_table_get(&comms->created, comms->digests->len, NULL));
        g_array_append_val(comms->digests, next);
    }
    uint64_t digest = digest_find(comms, comm);
    g_mutex_unlock(&comms->lock);
    return digest;
}

struct resources *comms_resources(const struct comms *comms)
{
    return comms->resources;
}

static uint32_t group_expand(const struct comms *comms, uint32_t group, uint64_t *members)
{
    size_t size;
    const struct journal_rank_run *runs = id_table_get(&comms->groups, group, &size);
    uint32_t count = 0;
    for (size_t run = 0; run < size / sizeof *runs; run++)
        for (int32_t i = 0; i < runs[run].count; i++)
            members[count++] = runs[run].first + i * runs[run].stride;
    return count;
}

/* Returns the first id that is left for other groups. */
static OTF2_GroupRef comms_write_mpi(const struct comms *comms, struct definitions *definitions,
                                     OTF2_GlobalDefWriter *writer)
{
    OTF2_StringRef unnamed = string_define(definitions, "");
    uint64_t *members = g_new(uint64_t, comms->world_size);
    OTF2_GlobalDefWriter_WriteGroup(writer, GROUP_LOCATIONS, unnamed, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, group_expand(comms, 0, members), members);
    OTF2_GlobalDefWriter_WriteGroup(writer, GROUP_SELF, unnamed, OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, 0, NULL);
    for (uint32_t group = 0; group < id_table_count(&comms->groups); group++)
        OTF2_GlobalDefWriter_WriteGroup(writer, GROUP_FIRST_LISTED + group, unnamed, OTF2_GROUP_TYPE_COMM_GROUP,
                                        OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, group_expand(comms, group, members),
                                        members);
    g_free(members);

    OTF2_GlobalDefWriter_WriteComm(writer, COMM_WORLD, string_define(definitions, "MPI_COMM_WORLD"), GROUP_FIRST_LISTED,
                                   OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    OTF2_GlobalDefWriter_WriteComm(writer, COMM_SELF, string_define(definitions, "MPI_COMM_SELF"), GROUP_SELF,
                                   OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    return GROUP_FIRST_LISTED + id_table_count(&comms->groups);
}

void comms_write(const struct comms *comms, struct definitions *definitions, OTF2_GlobalDefWriter *writer)
{
    OTF2_StringRef unnamed = string_define(definitions, "");
    OTF2_GroupRef next_group = comms->has_mpi ? comms_write_mpi(comms, definitions, writer) : 0;
    OTF2_GroupRef first_thread_group = thread_groups_write(&comms->thread_groups, next_group, definitions, writer);
    for (uint32_t i = 0; i < id_table_count(&comms->created); i++) {
        const struct comm_key *key = id_table_get(&comms->created, i, NULL);
        const struct lineage *lineage = id_table_get(&comms->lineages, key->lineage, NULL);
        OTF2_CommRef id = comms->first_created + i;
        if (lineage->threads_name != OTF2_UNDEFINED_STRING)
            OTF2_GlobalDefWriter_WriteComm(writer, id, lineage->threads_name, first_thread_group + lineage->group,
                                           lineage->parent, OTF2_COMM_FLAG_NONE);
        else if (lineage->second_group == OTF2_UNDEFINED_GROUP)
            OTF2_GlobalDefWriter_WriteComm(writer, id, unnamed, lineage->group, lineage->parent, OTF2_COMM_FLAG_NONE);
        else
            OTF2_GlobalDefWriter_WriteInterComm(writer, id, unnamed, lineage->group, lineage->second_group,
                                                OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
    resources_write(comms->resources, definitions, writer);
}

void comms_pack(const struct comms *comms, struct pack_buffer *buffer)
{
    pack_buffer_put_table(buffer, &comms->groups);
    pack_buffer_put_number(buffer, id_table_count(&comms->created));
    for (uint32_t i = 0; i < id_table_count(&comms->created); i++) {
        const struct comm_key *key = id_table_get(&comms->created, i, NULL);
        const struct lineage *lineage = id_table_get(&comms->lineages, key->lineage, NULL);
        pack_buffer_put(buffer, lineage, sizeof *lineage);
        if (lineage->threads_name != OTF2_UNDEFINED_STRING)
            pack_buffer_put_key(buffer, &comms->thread_groups, lineage->group);
        pack_buffer_put_number(buffer, key->ordinal);
    }
    resources_pack(comms->resources, buffer);
}

static uint32_t lineage_unpack(struct comms *comms, struct pack_buffer *buffer, const struct renumbering *renumbering)
{
    struct lineage lineage = *(const struct lineage *)pack_buffer_take(buffer, NULL);
    lineage.parent = renumbering_find(renumbering, OTF2_MAPPING_COMM, lineage.parent);
    lineage.group = lineage.threads_name == OTF2_UNDEFINED_STRING
                        ? renumbering_find(renumbering, OTF2_MAPPING_GROUP, lineage.group)
                        : pack_buffer_take_key(buffer, &comms->thread_groups);
    lineage.second_group = renumbering_find(renumbering, OTF2_MAPPING_GROUP, lineage.second_group);
    lineage.threads_name = renumbering_find(renumbering, OTF2_MAPPING_STRING, lineage.threads_name);
    return id_table_add(&comms->lineages, &lineage, sizeof lineage);
}

void comms_unpack(struct comms *comms, struct pack_buffer *buffer, struct renumbering *renumbering)
{
    for (OTF2_GroupRef group = 0; group < GROUP_FIRST_LISTED; group++)
        renumbering_add(renumbering, OTF2_MAPPING_GROUP, group);
    for (uint64_t left = pack_buffer_take_number(buffer); left > 0; left--)
        renumbering_add(renumbering, OTF2_MAPPING_GROUP,
                        GROUP_FIRST_LISTED + pack_buffer_take_key(buffer, &comms->groups));
    for (OTF2_CommRef comm = 0; comm < comms->first_created; comm++)
        renumbering_add(renumbering, OTF2_MAPPING_COMM, comm);
    for (uint64_t left = pack_buffer_take_number(buffer); left > 0; left--) {
        struct comm_key key = {.lineage = lineage_unpack(comms, buffer, renumbering)};
        key.ordinal = pack_buffer_take_number(buffer);
        renumbering_add(renumbering, OTF2_MAPPING_COMM,
                        comms->first_created + id_table_add(&comms->created, &key, sizeof key));
    }
    resources_unpack(comms->resources, buffer, renumbering);
}

OTF2_CommRef comms_define_threads(struct comms *comms, OTF2_Paradigm paradigm, OTF2_StringRef name, OTF2_CommRef parent,
                                  const OTF2_LocationRef *members, uint32_t count)
{
    g_mutex_lock(&comms->lock);
    struct lineage lineage = {parent, thread_groups_add(&comms->thread_groups, paradigm, members, count),
                              OTF2_UNDEFINED_GROUP, 0, name};
    struct comm_key key = {.lineage = id_table_add(&comms->lineages, &lineage, sizeof lineage)};
    OTF2_CommRef id = comms->first_created + id_table_add(&comms->created, &key, sizeof key);
    g_mutex_unlock(&comms->lock);
    return id;
}

void comm_handles_init(struct comm_handles *handles, struct comms *comms)
{
    *handles =
        (struct comm_handles){comms, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL), creation_counts_new()};
}

void comm_handles_clear(struct comm_handles *handles)
{
    g_hash_table_unref(handles->ids);
    g_hash_table_unref(handles->freed_ids);
    g_hash_table_unref(handles->creation_counts);
}

OTF2_CommRef comm_handles_find(const struct comm_handles *handles, uint64_t handle)
{
    if (handle == JOURNAL_COMM_WORLD)
        return COMM_WORLD;
    if (handle == JOURNAL_COMM_SELF)
        return COMM_SELF;
    void *id = g_hash_table_lookup(handles->ids, GSIZE_TO_POINTER(handle));
    return id ? GPOINTER_TO_UINT(id) : OTF2_UNDEFINED_COMM;
}

OTF2_CommRef comm_handles_find_latest(const struct comm_handles *handles, uint64_t handle)
{
    OTF2_CommRef comm = comm_handles_find(handles, handle);
    void *freed = g_hash_table_lookup(handles->freed_ids, GSIZE_TO_POINTER(handle));
    return comm == OTF2_UNDEFINED_COMM && freed ? GPOINTER_TO_UINT(freed) : comm;
}

static bool runs_fit_world(const struct journal_rank_run *runs, uint32_t run_count, int64_t world_size)
{
    int64_t members = 0;
    for (uint32_t i = 0; i < run_count; i++) {
        struct journal_rank_run run = runs[i];
        int64_t last = run.first + ((int64_t)run.count - 1) * run.stride;
        if (run.count < 1 || MIN(run.first, last) < 0 || MAX(run.first, last) >= world_size)
            return false;
        members += run.count;
    }
    return members <= world_size;
}

OTF2_GroupRef comms_define_group(struct comms *comms, const struct journal_rank_run *runs, uint32_t run_count)
{
    if (!runs_fit_world(runs, run_count, comms->world_size))
        return OTF2_UNDEFINED_GROUP;
    g_mutex_lock(&comms->lock);
    OTF2_GroupRef group = GROUP_FIRST_LISTED + id_table_add(&comms->groups, runs, run_count * sizeof *runs);
    g_mutex_unlock(&comms->lock);
    return group;
}

static OTF2_GroupRef members_define(struct comms *comms, const struct journal_group *group)
{
    return group && group->run_count > 0 ? comms_define_group(comms, group->runs, group->run_count)
                                         : OTF2_UNDEFINED_GROUP;
}

OTF2_CommRef comm_handles_create(struct comm_handles *handles, const struct journal_comm_new *record,
                                 const struct journal_group *group, const struct journal_group *remote_group,
                                 struct creation creation)
{
    struct comms *comms = handles->comms;
    OTF2_GroupRef local = members_define(comms, group), remote = members_define(comms, remote_group);
    if (local == OTF2_UNDEFINED_GROUP || (record->remote_group && remote == OTF2_UNDEFINED_GROUP)) {
        g_hash_table_remove(handles->ids, GSIZE_TO_POINTER(record->handle));
        return OTF2_UNDEFINED_COMM;
    }
    /* Both sides of an inter-communicator must name the same group first. */
    bool swapped = remote != OTF2_UNDEFINED_GROUP && remote_group->runs[0].first < group->runs[0].first;
    struct lineage lineage = {comm_handles_find(handles, record->parent), swapped ? remote : local,
                              swapped ? local : remote, record->tag, OTF2_UNDEFINED_STRING};

    g_mutex_lock(&comms->lock);
    struct comm_key key = {.lineage = id_table_add(&comms->lineages, &lineage, sizeof lineage)};
    key.ordinal = creation_count(handles->creation_counts, key.lineage, creation);
    OTF2_CommRef id =
        creation.omitted ? OTF2_UNDEFINED_COMM : comms->first_created + id_table_add(&comms->created, &key, sizeof key);
    g_mutex_unlock(&comms->lock);

    if (!creation.omitted)
        g_hash_table_insert(handles->ids, GSIZE_TO_POINTER(record->handle), GUINT_TO_POINTER(id));
    return id;
}

void comm_handles_release(struct comm_handles *handles, uint64_t handle, OTF2_CommRef freed)
{
    g_hash_table_insert(handles->freed_ids, GSIZE_TO_POINTER(handle), GUINT_TO_POINTER(freed));
    if (comm_handles_find(handles, handle) == freed)
        g_hash_table_remove(handles->ids, GSIZE_TO_POINTER(handle));
}
