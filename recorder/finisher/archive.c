#include "recorder/finisher/archive.h"

#include "config.h"
#include "recorder/finisher/adapters.h"
#include "recorder/finisher/alignment.h"
#include "recorder/finisher/catalog.h"
#include "recorder/finisher/report.h"

#include <otf2/OTF2_Pthread_Locks.h>
#include <unistd.h>

/* A group must fit into one definition chunk. OTF2 spends up to this much on a member, and on the rest. */
enum { BYTES_PER_MEMBER = 10, GROUP_OVERHEAD = 4096 };
enum { MACHINE_NODE = 0 };

/*
 * OTF2 reports every failure here, so the many calls that write need no checks of their own. There is no way back:
 * after a failed write, the library goes on to use a buffer that it has freed.
 */
static OTF2_ErrorCode failure_exit(void *data, const char *file, uint64_t line, const char *function,
                                   OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function;
    if (code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return code;
    static GMutex first_to_fail;
    g_mutex_lock(&first_to_fail);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    report("cannot write the archive: %s (%s)", OTF2_Error_GetDescription(code), detail);
    _exit(EXIT_FAILURE);
}

static OTF2_FlushType flush_always(void *data, OTF2_FileType type, OTF2_LocationRef location, void *writer, bool final)
{
    (void)data, (void)type, (void)location, (void)writer, (void) final;
    return OTF2_FLUSH;
}

/* A writer that is refused a second chunk flushes its first. Left alone, it would gather 128 MiB. */
static void *chunk_allocate(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk, uint64_t size)
{
    (void)data, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = g_malloc(size));
}

static void chunk_free(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk, bool final)
{
    (void)data, (void)type, (void)location, (void) final;
    g_clear_pointer(chunk, g_free);
}

static OTF2_Archive *archive_open(const char *folder, const char *name, uint64_t group_size)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = flush_always};
    static const OTF2_MemoryCallbacks memory = {chunk_allocate, chunk_free};
    uint64_t definition_chunk =
        CLAMP(group_size * BYTES_PER_MEMBER + GROUP_OVERHEAD, OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX);
    OTF2_Archive *archive = OTF2_Archive_Open(folder, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN, definition_chunk,
                                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Pthread_Archive_SetLockingCallbacks(archive, NULL);
    OTF2_Archive_SetCreator(archive, "tracerec " PRODUCT_VERSION);
    return archive;
}

static void process_prepare(struct process *process, struct symbols *symbols)
{
    for (size_t row = 0; adapters[row]; row++)
        if (adapters[row]->process_prepare)
            adapters[row]->process_prepare(process);
    sites_note_calls(process, symbols);
}

static struct rank *ranks_resolve(const struct world *world, const struct conversion *conversion)
{
    struct definitions *definitions = conversion->definitions;
    struct symbols *symbols = symbols_new(definitions);
    symbols_set_loop_depth(symbols, conversion->options->loop_depth);
    for (uint32_t i = 0; i < world->size; i++)
        if (world->ranks[i])
            process_prepare(world->ranks[i], symbols);

    struct rank *ranks = g_new(struct rank, world->size);
    for (uint32_t i = 0; i < world->size; i++) {
        const struct process *process = world->ranks[i];
        ranks[i] = (struct rank){.number = i,
                                 .process = process,
                                 .frame_depths = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                 .event_counts = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
        if (process)
            ranks[i].sites = sites_resolve(process, symbols, definitions, ranks[i].frame_depths);
    }
    symbols_free(symbols);
    return ranks;
}

static void ranks_run(GFunc function, struct rank *ranks, uint32_t count, void *shared)
{
    GThreadPool *pool = g_thread_pool_new(function, shared, g_get_num_processors(), FALSE, NULL);
    for (uint32_t i = 0; i < count; i++)
        g_thread_pool_push(pool, &ranks[i], NULL);
    g_thread_pool_free(pool, FALSE, TRUE);
}

static void rank_write_events(void *rank, void *conversion)
{
    rank_convert(rank, conversion);
}

struct local_definitions {
    OTF2_Archive *archive;
    const struct alignment *alignment;
};

/* Readers expect a file of local definitions for every location, even if it is empty. */
static void rank_write_definitions(void *data, void *shared)
{
    const struct rank *rank = data;
    const struct local_definitions *local = shared;
    for (guint thread = 0; thread < rank->event_counts->len; thread++) {
        OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(local->archive, rank_location(rank, thread));
        alignment_write(local->alignment, rank, writer);
        OTF2_Archive_CloseDefWriter(local->archive, writer);
    }
}

static struct alignment ranks_write_files(const struct world *world, struct rank *ranks, struct conversion *conversion)
{
    OTF2_Archive_OpenEvtFiles(conversion->archive);
    ranks_run(rank_write_events, ranks, world->size, conversion);
    OTF2_Archive_CloseEvtFiles(conversion->archive);

    struct alignment alignment = alignment_find(world, ranks, conversion->meetings);
    OTF2_Archive_OpenDefFiles(conversion->archive);
    ranks_run(rank_write_definitions, ranks, world->size, &(struct local_definitions){conversion->archive, &alignment});
    OTF2_Archive_CloseDefFiles(conversion->archive);
    return alignment;
}

static OTF2_SystemTreeNodeRef host_define(struct catalog *hosts, const char *host, struct definitions *definitions,
                                          OTF2_GlobalDefWriter *writer)
{
    OTF2_StringRef name = string_define(definitions, host);
    uint32_t known = catalog_count(hosts);
    OTF2_SystemTreeNodeRef node = MACHINE_NODE + 1 + catalog_add(hosts, &name, sizeof name);
    if (catalog_count(hosts) > known) {
        OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, node, name, string_define(definitions, "node"), MACHINE_NODE);
        OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, node, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
    return node;
}

static void ranks_define(const struct rank *ranks, uint32_t count, const char *title, struct definitions *definitions,
                         OTF2_GlobalDefWriter *writer)
{
    OTF2_StringRef machine = string_define(definitions, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, MACHINE_NODE, machine, machine, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(writer, MACHINE_NODE, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);

    struct catalog hosts;
    catalog_init(&hosts);
    for (const struct rank *rank = ranks; rank < ranks + count; rank++) {
        OTF2_SystemTreeNodeRef node =
            host_define(&hosts, rank->process ? rank->process->identity->host : "unknown", definitions, writer);
        g_autofree char *name = g_strdup_printf("%s %u", title, rank->number);
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank->number, string_define(definitions, name),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP);
    }
    catalog_clear(&hosts);

    for (const struct rank *rank = ranks; rank < ranks + count; rank++) {
        for (guint thread = 0; thread < rank->event_counts->len; thread++) {
            g_autofree char *name = thread ? g_strdup_printf("Thread %u", thread) : g_strdup("Master thread");
            OTF2_GlobalDefWriter_WriteLocation(writer, rank_location(rank, thread), string_define(definitions, name),
                                               OTF2_LOCATION_TYPE_CPU_THREAD,
                                               g_array_index(rank->event_counts, uint64_t, thread), rank->number);
        }
    }
}

static void world_define(const struct world *world, const struct rank *ranks, const struct alignment *alignment,
                         const struct conversion *conversion)
{
    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(conversion->archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, alignment->start, alignment->end - alignment->start,
                                              alignment->start_realtime_ns);
    definitions_write(conversion->definitions, writer);
    ranks_define(ranks, world->size, world->job ? "MPI Rank" : "Process", conversion->definitions, writer);
    comms_write(conversion->comms, conversion->definitions, writer);
    for (size_t row = 0; adapters[row]; row++)
        if (conversion->adapter_states[row] && adapters[row]->world_close)
            adapters[row]->world_close(conversion->adapter_states[row], writer);
}

static void world_write(const struct world *world, OTF2_Archive *archive, const struct archive_options *options,
                        struct archive_summary *summary)
{
    struct conversion conversion = {.archive = archive,
                                    .definitions = definitions_new(),
                                    .comms = comms_new(world->size, world->job),
                                    .meetings = world->host_count > 1 ? meetings_new(world->host_count) : NULL,
                                    .options = options,
                                    .enter_leave = options->enter_leave};
    struct rank *ranks = ranks_resolve(world, &conversion);
    for (size_t row = 0; adapters[row]; row++)
        conversion.adapter_states[row] = adapters[row]->world_open(&conversion, ranks, world->size);
    struct alignment alignment = ranks_write_files(world, ranks, &conversion);
    summary->duration_ns = alignment.end - alignment.start;
    world_define(world, ranks, &alignment, &conversion);
    g_free(alignment.skews);
    g_clear_pointer(&conversion.meetings, meetings_free);

    for (struct rank *rank = ranks; rank < ranks + world->size; rank++) {
        for (guint thread = 0; thread < rank->event_counts->len; thread++)
            summary->event_count += g_array_index(rank->event_counts, uint64_t, thread);
        summary->unknown_comm_count += rank->unknown_comm_count;
        summary->freed_receive_count += rank->freed_receive_count;
        summary->damaged |= rank->damaged;
        g_array_unref(rank->event_counts);
        g_array_unref(rank->frame_depths);
        g_clear_pointer(&rank->sites, g_array_unref);
    }
    g_free(ranks);
    comms_free(conversion.comms);
    definitions_free(conversion.definitions);
}

static uint64_t world_count_locations(const struct world *world)
{
    uint64_t count = world->size;
    for (uint32_t i = 0; i < world->size; i++)
        count += world->ranks[i] ? world->ranks[i]->threads->len : 0;
    return count;
}

struct archive_summary archive_write(const struct world *world, const char *folder, const char *name,
                                     const struct archive_options *options)
{
    struct archive_summary summary = {0};
    OTF2_Error_RegisterCallback(failure_exit, NULL);
    OTF2_Archive *archive = archive_open(folder, name, world_count_locations(world));
    world_write(world, archive, options, &summary);
    OTF2_Archive_Close(archive);
    return summary;
}
