#include "recorder/finisher/journal/memory_limits.h"

/*
 * The last reading is a little behind, and a cgroup also holds the launcher and the kernel's tables. The kernel's
 * estimate of what a node has available allows for all that.
 */
#define NEAR_LIMIT 0.85
#define NEAR_NODE_LIMIT 0.95

enum limit_kind { LIMIT_ADDRESS_SPACE, LIMIT_ALLOCATED, LIMIT_CGROUP, LIMIT_NODE };

struct use {
    enum limit_kind kind;
    uint32_t rank;
    uint64_t bytes, limit;
};

/* What the ranks in one cgroup held. Each of them may count the same shared memory. */
struct cgroup_use {
    uint64_t anonymous, shared;
};

static const struct journal_memory *last_reading(const struct process *process)
{
    return process && process->memory_limits && process->memory->len && !process->stop
               ? process->memory->pdata[process->memory->len - 1]
               : NULL;
}

/* Without MPI, processes may have run one after the other, or be forks that share their pages. */
static char *cgroup_key(const struct world *world, uint32_t rank)
{
    const struct process *process = world->ranks[rank];
    return g_strdup_printf("%s %" G_GUINT64_FORMAT " %u", process->identity->host, process->memory_limits->cgroup_id,
                           world->job ? 0 : rank);
}

static GHashTable *cgroups_sum(const struct world *world)
{
    GHashTable *cgroups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (uint32_t rank = 0; rank < world->size; rank++) {
        const struct journal_memory *last = last_reading(world->ranks[rank]);
        if (!last || world->ranks[rank]->exit)
            continue;
        g_autofree char *key = cgroup_key(world, rank);
        struct cgroup_use *use = g_hash_table_lookup(cgroups, key);
        if (!use) {
            use = g_new0(struct cgroup_use, 1);
            g_hash_table_insert(cgroups, g_strdup(key), use);
        }
        use->anonymous += last->anonymous;
        use->shared = MAX(use->shared, last->shared);
    }
    return cgroups;
}

static double use_share(struct use use)
{
    return use.limit && use.limit != UINT64_MAX ? (double)use.bytes / (double)use.limit : 0;
}

static void use_consider(struct use *nearest, struct use use)
{
    if (use_share(use) >= (use.kind == LIMIT_NODE ? NEAR_NODE_LIMIT : NEAR_LIMIT) &&
        use_share(use) > use_share(*nearest))
        *nearest = use;
}

/* At a ulimit an allocation fails, and the program may exit with an error. At the other limits the kernel kills it. */
static void rank_consider(struct use *nearest, const struct world *world, uint32_t rank, GHashTable *cgroups)
{
    const struct process *process = world->ranks[rank];
    const struct journal_memory *last = last_reading(process);
    if (!last || (process->exit ? process->exit->code == 0 : process->is_in_snapshot))
        return;
    const struct journal_memory_limits *limits = process->memory_limits;
    use_consider(nearest, (struct use){LIMIT_ADDRESS_SPACE, rank, last->peak_address_space, limits->address_space});
    use_consider(nearest, (struct use){LIMIT_ALLOCATED, rank, last->allocated, limits->allocated});
    if (process->exit)
        return;
    g_autofree char *key = cgroup_key(world, rank);
    const struct cgroup_use *cgroup = g_hash_table_lookup(cgroups, key);
    use_consider(nearest, (struct use){LIMIT_CGROUP, rank, cgroup->anonymous + cgroup->shared, limits->cgroup});
    if (last->node_available <= limits->node)
        use_consider(nearest, (struct use){LIMIT_NODE, rank, limits->node - last->node_available, limits->node});
}

static bool rank_shares_limit(const struct world *world, uint32_t rank, struct use use)
{
    const struct process *process = world->ranks[rank], *nearest = world->ranks[use.rank];
    if (rank == use.rank)
        return true;
    return use.kind >= LIMIT_CGROUP && world->job && last_reading(process) && !process->exit &&
           g_str_equal(process->identity->host, nearest->identity->host) &&
           (use.kind == LIMIT_NODE || process->memory_limits->cgroup_id == nearest->memory_limits->cgroup_id);
}

/* g_format_size has a no-break space, which not every terminal's font and no search would take for a space. */
static char *size_format(uint64_t bytes)
{
    double megabytes = (double)bytes / 1e6;
    return megabytes < 999.5 ? g_strdup_printf("%.0f MB", megabytes) : g_strdup_printf("%.2f GB", megabytes / 1e3);
}

static char *use_describe(const struct world *world, struct use use, const GArray *ranks)
{
    uint64_t own = 0;
    for (guint i = 0; i < ranks->len; i++)
        own += last_reading(world->ranks[g_array_index(ranks, uint32_t, i)])->anonymous;
    g_autofree char *bytes = size_format(use.bytes), *limit = size_format(use.limit), *held = size_format(own);
    const char *host = world->ranks[use.rank]->identity->host;
    g_autofree char *who =
        ranks->len > 1 ? g_strdup_printf("%u ranks", ranks->len) : g_strdup_printf("rank %u", use.rank);
    if (use.kind == LIMIT_NODE)
        return g_strdup_printf("%s of the %s of node %s were in use, %s of them by %s", bytes, limit, host, held, who);
    if (use.kind == LIMIT_CGROUP)
        return g_strdup_printf("%s on %s held %s, and the job's cgroup allows %s there", who, host, bytes, limit);
    return g_strdup_printf("%s had allocated %s, and ulimit -%c allows %s", who, bytes,
                           use.kind == LIMIT_ADDRESS_SPACE ? 'v' : 'd', limit);
}

struct memory_shortage memory_shortage_find(const struct world *world)
{
    g_autoptr(GHashTable) cgroups = cgroups_sum(world);
    struct use nearest = {0};
    for (uint32_t rank = 0; rank < world->size; rank++)
        rank_consider(&nearest, world, rank, cgroups);
    struct memory_shortage shortage = {.ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    if (!nearest.limit)
        return shortage;
    for (uint32_t rank = 0; rank < world->size; rank++)
        if (rank_shares_limit(world, rank, nearest))
            g_array_append_val(shortage.ranks, rank);
    shortage.text = use_describe(world, nearest, shortage.ranks);
    return shortage;
}

void memory_shortage_clear(struct memory_shortage *shortage)
{
    g_free(shortage->text);
    g_array_unref(shortage->ranks);
}
