#include "recorder/finisher/world.h"

#include "recorder/finisher/report.h"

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
    *world = (struct world){claim->job, claim->size, g_new0(struct process *, claim->size), UINT64_MAX};
    g_ptr_array_add(worlds, world);
    return world;
}

/* Processes that read the same counter share one conversion, so that it adds no skew between them. */
static struct anchor_span *host_anchors(GHashTable *hosts, const struct journal_process *identity)
{
    g_autofree char *key =
        g_strdup_printf("%u %s", identity->head.detail, identity->boot_id[0] ? identity->boot_id : identity->host);
    struct anchor_span *span = g_hash_table_lookup(hosts, key);
    if (!span) {
        span = g_new0(struct anchor_span, 1);
        g_hash_table_insert(hosts, g_steal_pointer(&key), span);
    }
    return span;
}

static void world_set_clocks(struct world *world)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (uint32_t rank = 0; rank < world->size; rank++) {
        const struct process *process = world->ranks[rank];
        if (process) {
            struct anchor_span *span = host_anchors(hosts, process->identity);
            anchor_span_add(span, process->anchors.first);
            anchor_span_add(span, process->anchors.last);
            world->origin_ns = MIN(world->origin_ns, process_start_ns(process));
        }
    }
    for (uint32_t rank = 0; rank < world->size; rank++) {
        struct process *process = world->ranks[rank];
        if (process)
            process->clock = clock_fit(*host_anchors(hosts, process->identity), world->origin_ns);
    }
}

GPtrArray *worlds_form(GPtrArray *processes, GError **error)
{
    g_autoptr(GPtrArray) worlds = g_ptr_array_new_with_free_func(world_free);
    g_ptr_array_sort(processes, process_compare_start);
    for (guint i = 0; i < processes->len; i++) {
        struct process *process = processes->pdata[i];
        if (!process->identity || !process->world || !process->anchors.first)
            continue;
        if (process->world->size > WORLD_SIZE_MAX) {
            error_set(error, "%s" JOURNAL_PROCESS_SUFFIX " belongs to a job of %u ranks, and the limit is %d",
                      process->path_stem, process->world->size, WORLD_SIZE_MAX);
            return NULL;
        }
        world_find(worlds, process->world)->ranks[process->world->rank] = process;
    }
    for (guint i = 0; i < worlds->len; i++)
        world_set_clocks(worlds->pdata[i]);
    return g_steal_pointer(&worlds);
}
