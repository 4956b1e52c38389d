#include "recorder/finisher/journal/world.h"

#include "recorder/common/report.h"
#include "recorder/finisher/definitions/id_table.h"
#include "recorder/finisher/journal/unseen.h"
#include "recorder/format/io.h"

#include <otf2/OTF2_Definitions.h>
#include <string.h>

static void world_free(void *data)
{
    struct world *world = data;
    g_free(world->ranks);
    g_free(world);
}

static uint64_t process_start_ns(const struct process *process)
{
    return process->anchors.first ? process->anchors.first->realtime_ns : 0;
}

static int process_compare_start(const void *a, const void *b)
{
    uint64_t left = process_start_ns(*(struct process *const *)a),
             right = process_start_ns(*(struct process *const *)b);
    return (left > right) - (left < right);
}

/* Launchers reuse job names, so a rank that is there already starts a new world. */
static struct world *world_find(GPtrArray *worlds, const struct journal_world *claim)
{
    for (guint i = worlds->len; i-- > 0;) {
        struct world *world = worlds->pdata[i];
        if (world->size == claim->size && strcmp(world->job, claim->job) == 0) {
            if (world->ranks[claim->rank])
                break;
            return world;
        }
    }
    struct world *world = g_new(struct world, 1);
    *world = (struct world){claim->job, claim->size, g_new0(struct process *, claim->size), UINT64_MAX, 0};
    g_ptr_array_add(worlds, world);
    return world;
}

/* Processes that read the same counter share one conversion, so that it adds no skew between them. */
static uint32_t host_find(struct id_table *hosts, const struct journal_process *identity)
{
    g_autofree char *key =
        g_strdup_printf("%u %s", identity->head.detail, identity->boot_id[0] ? identity->boot_id : identity->host);
    return id_table_add(hosts, key, strlen(key));
}

static void world_admit_processes(struct world *world)
{
    struct id_table hosts = {0};
    g_autofree struct anchor_span *anchors = g_new0(struct anchor_span, world->size); /* by host */
    for (uint32_t rank = 0; rank < world->size; rank++) {
        struct process *process = world->ranks[rank];
        if (process) {
            process->host = host_find(&hosts, process->identity);
            process->warnings = process_list_unseen(process);
            anchor_span_add(&anchors[process->host], process->anchors.first);
            anchor_span_add(&anchors[process->host], process->anchors.last);
            world->origin_ns = MIN(world->origin_ns, process_start_ns(process));
        }
    }
    for (uint32_t rank = 0; rank < world->size; rank++)
        if (world->ranks[rank])
            world->ranks[rank]->clock = clock_fit(anchors[world->ranks[rank]->host], world->origin_ns);
    world->host_count = id_table_count(&hosts);
    id_table_clear(&hosts);
}

/* A rank that ended before MPI_Init is known by the launcher's word. */
static bool worlds_take_early_ender(GPtrArray *worlds, struct process *process)
{
    const struct journal_world *place = process->place;
    for (guint i = 0; place && i < worlds->len; i++) {
        struct world *world = worlds->pdata[i];
        if (world->size == place->size && strcmp(world->job, place->job) == 0 && !world->ranks[place->rank]) {
            world->ranks[place->rank] = process;
            return true;
        }
    }
    return false;
}

static int process_compare_position(const void *a, const void *b)
{
    const struct process *left = *(struct process *const *)a, *right = *(struct process *const *)b;
    uint32_t left_rank = left->place ? left->place->rank : 0, right_rank = right->place ? right->place->rank : 0;
    return left_rank != right_rank ? (left_rank > right_rank) - (left_rank < right_rank) : process_compare_start(a, b);
}

/* Any program uses files, and beside an MPI job one that has only threads is a launcher or a tool. */
static bool process_is_parallel(const struct process *process, bool is_beside_mpi)
{
    bool has_pthreads = false, has_files = false;
    for (guint i = 0; i < process->sites->len; i++) {
        const struct journal_site *site = process->sites->pdata[i];
        if (site->paradigm == OTF2_PARADIGM_PTHREAD)
            has_pthreads = true;
        else if (journal_role_accesses_files(site->paradigm, site->role))
            has_files = true;
        else if (site->paradigm != OTF2_PARADIGM_SAMPLING)
            return true;
    }
    return !is_beside_mpi && (has_pthreads || !has_files);
}

static bool process_was_passed_over(const struct process *process)
{
    for (guint i = 0; i < process->unseen->len; i++)
        if (((const struct journal_unseen *)process->unseen->pdata[i])->head.detail == JOURNAL_UNSEEN_SENTENCE)
            return true;
    return false;
}

/* The latest come first: a wrapper starts before the program that it runs, or that replaces it by exec. */
static void worlds_add_others(GPtrArray *worlds, const GPtrArray *others)
{
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    g_autoptr(GPtrArray) idle = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = others->len; i-- > 0;) {
        struct process *process = others->pdata[i];
        const struct journal_process *identity = process->identity;
        bool was_replaced = !g_hash_table_add(
            seen, g_strdup_printf("%s %u %" G_GUINT64_FORMAT, identity->host, identity->pid, identity->birth));
        if (worlds_take_early_ender(worlds, process))
            continue;
        if (process_was_passed_over(process) ||
            (process->threads->len > 0 && process_is_parallel(process, worlds->len > 0)))
            g_ptr_array_add(active, process);
        else if (!was_replaced)
            g_ptr_array_add(idle, process);
    }

    GPtrArray *members = active->len > 0 || worlds->len > 0 ? active : idle;
    if (members->len == 0)
        return;
    g_ptr_array_sort(members, process_compare_position);
    struct world *world = g_new(struct world, 1);
    *world =
        (struct world){NULL, members->len, g_memdup2(members->pdata, members->len * sizeof(void *)), UINT64_MAX, 0};
    g_ptr_array_add(worlds, world);
}

GPtrArray *worlds_form(GPtrArray *processes, GError **error)
{
    g_autoptr(GPtrArray) worlds = g_ptr_array_new_with_free_func(world_free);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_ptr_array_sort(processes, process_compare_start);
    for (guint i = 0; i < processes->len; i++) {
        struct process *process = processes->pdata[i];
        if (!process->identity || !process->anchors.first)
            continue;
        if (!process->world) {
            g_ptr_array_add(others, process);
        } else if (process->world->size <= WORLD_SIZE_MAX) {
            world_find(worlds, process->world)->ranks[process->world->rank] = process;
        } else {
            error_set(error, "%s" JOURNAL_PROCESS_SUFFIX " belongs to a job of %u ranks, and the limit is %d",
                      process->path_stem, process->world->size, WORLD_SIZE_MAX);
            return NULL;
        }
    }
    worlds_add_others(worlds, others);
    for (guint i = 0; i < worlds->len; i++)
        world_admit_processes(worlds->pdata[i]);
    return g_steal_pointer(&worlds);
}
