#include "recorder/finisher/archive/archive.h"

#include "recorder/finisher/archive/alignment.h"
#include "recorder/finisher/archive/archive_file.h"
#include "recorder/finisher/archive/run_properties.h"
#include "recorder/finisher/archive/system_tree.h"
#include "recorder/finisher/convert/adapter.h"
#include "recorder/finisher/parallel/rank_pool.h"
#include "recorder/finisher/parallel/shares.h"

static const struct share all_ranks = {0, 1};

/* One world on its way into an archive. */
struct writing {
    const struct world *world;
    struct conversion conversion;
    struct rank *ranks;
    struct alignment alignment;
    struct renumbering *renumberings; /* by share, if shares are joined */
    uint32_t share_count;
};

static struct writing writing_begin(const struct world *world, const struct archive_options *options)
{
    struct writing writing = {
        .world = world,
        .conversion = {.definitions = definitions_new(),
                       .comms = comms_new(world->size, world->job),
                       .sync_points = world->host_count > 1 ? sync_points_new(world->host_count) : NULL,
                       .options = options,
                       .enter_leave = options->enter_leave},
        .ranks = g_new(struct rank, world->size)};
    for (uint32_t i = 0; i < world->size; i++)
        writing.ranks[i] = (struct rank){.number = i,
                                         .process = world->ranks[i],
                                         .sites = g_array_new(FALSE, FALSE, sizeof(struct site)),
                                         .frame_depths = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                         .omissions = g_ptr_array_new_with_free_func(g_free),
                                         .event_counts = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    return writing;
}

static void process_prepare(struct process *process)
{
    for (size_t row = 0; adapters[row]; row++)
        if (adapters[row]->process_prepare)
            adapters[row]->process_prepare(process);
}

/* The calls of all ranks decide which loops are named, so that every share names the same. */
static void ranks_resolve(struct writing *writing, struct share share)
{
    const struct world *world = writing->world;
    struct definitions *definitions = writing->conversion.definitions;
    struct resolver *resolver = resolver_new(definitions, writing->conversion.options->loop_depth);
    for (uint32_t i = 0; i < world->size; i++) {
        if (world->ranks[i] && i % share.count == share.index)
            process_prepare(world->ranks[i]);
        if (world->ranks[i])
            sites_note_calls(world->ranks[i], resolver);
    }
    for (uint32_t i = share.index; i < world->size; i += share.count)
        if (world->ranks[i])
            sites_resolve(world->ranks[i], resolver, definitions, writing->ranks[i].sites,
                          writing->ranks[i].frame_depths);
    for (uint32_t i = share.index; i < world->size; i += share.count)
        if (world->ranks[i])
            resolver_list_nameless(resolver, world->ranks[i]->modules, writing->ranks[i].omissions);
    resolver_free(resolver);
}

static void adapters_open(struct writing *writing)
{
    struct conversion *conversion = &writing->conversion;
    for (size_t row = 0; adapters[row]; row++)
        conversion->adapter_states[row] =
            adapters[row]->world_open ? adapters[row]->world_open(conversion, writing->ranks, writing->world->size)
                                      : conversion->definitions;
}

static void writing_convert(struct writing *writing, struct share share)
{
    ranks_resolve(writing, share);
    adapters_open(writing);
    OTF2_Archive_OpenEvtFiles(writing->conversion.archive);
    ranks_run((GFunc)rank_convert, writing->ranks, writing->world->size, share, &writing->conversion);
    OTF2_Archive_CloseEvtFiles(writing->conversion.archive);
}

/* Readers expect a file of local definitions for every location, even if it is empty. */
static void rank_write_definitions(void *data, void *shared)
{
    const struct rank *rank = data;
    const struct writing *writing = shared;
    for (guint thread = 0; thread < rank->event_counts->len; thread++) {
        OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(writing->conversion.archive, rank_location(rank, thread));
        if (writing->renumberings)
            renumbering_write(&writing->renumberings[rank->number % writing->share_count], writer);
        alignment_write(&writing->alignment, rank, writer);
        OTF2_Archive_CloseDefWriter(writing->conversion.archive, writer);
    }
}

static void writing_define(struct writing *writing)
{
    const struct world *world = writing->world;
    const struct conversion *conversion = &writing->conversion;
    struct alignment *alignment = &writing->alignment;
    *alignment = alignment_find(world, writing->ranks, conversion->sync_points);
    OTF2_Archive_OpenDefFiles(conversion->archive);
    ranks_run(rank_write_definitions, writing->ranks, world->size, all_ranks, writing);
    OTF2_Archive_CloseDefFiles(conversion->archive);

    OTF2_GlobalDefWriter *writer = OTF2_Archive_GetGlobalDefWriter(conversion->archive);
    OTF2_GlobalDefWriter_WriteClockProperties(writer, 1000000000, alignment->start, alignment->end - alignment->start,
                                              alignment->start_realtime_ns);
    definitions_write(conversion->definitions, writer, conversion->enter_leave);
    ranks_define(writing->ranks, world->size, world->job ? "MPI Rank" : "Process", conversion->definitions, writer);
    run_properties_define(world, conversion->options, conversion->definitions, writer);
    comms_write(conversion->comms, conversion->definitions, writer);
    for (size_t row = 0; adapters[row]; row++)
        if (conversion->adapter_states[row] && adapters[row]->world_define)
            adapters[row]->world_define(conversion->adapter_states[row], writer);
}

static struct archive_summary writing_end(struct writing *writing)
{
    OTF2_Archive_Close(writing->conversion.archive);
    struct archive_summary summary = {.duration_ns = writing->alignment.end - writing->alignment.start};
    for (struct rank *rank = writing->ranks; rank < writing->ranks + writing->world->size; rank++) {
        for (guint thread = 0; thread < rank->event_counts->len; thread++)
            summary.event_count += g_array_index(rank->event_counts, uint64_t, thread);
        for (int kind = 0; kind < LOSS_KINDS; kind++)
            summary.losses[kind] += rank->losses[kind];
        summary.has_gaps |= rank->has_gaps;
        summary.damaged |= rank->damaged;
        g_array_unref(rank->event_counts);
        g_array_unref(rank->frame_depths);
        g_array_unref(rank->sites);
        g_ptr_array_unref(rank->omissions);
    }
    for (size_t row = 0; adapters[row]; row++)
        if (writing->conversion.adapter_states[row] && adapters[row]->world_close)
            adapters[row]->world_close(writing->conversion.adapter_states[row]);
    for (uint32_t i = 0; i < writing->share_count; i++)
        renumbering_clear(&writing->renumberings[i]);
    g_free(writing->renumberings);
    g_free(writing->ranks);
    g_free(writing->alignment.skews);
    g_clear_pointer(&writing->conversion.sync_points, sync_points_free);
    comms_free(writing->conversion.comms);
    definitions_free(writing->conversion.definitions);
    return summary;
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
    struct writing writing = writing_begin(world, options);
    writing.conversion.archive = archive_open(folder, name, world_count_locations(world));
    writing_convert(&writing, all_ranks);
    writing_define(&writing);
    return writing_end(&writing);
}

void archive_write_share(const struct world *world, struct share share, const char *shares_folder,
                         const struct archive_options *options)
{
    if (share.index >= world->size)
        return;
    struct writing writing = writing_begin(world, options);
    g_autofree char *folder = share_path(shares_folder, share);
    writing.conversion.archive = archive_open(folder, SHARE_ARCHIVE_NAME, 0);
    writing_convert(&writing, share);
    share_save(shares_folder, share, &writing.conversion, writing.ranks, world->size);
    writing_end(&writing);
}

struct archive_summary archive_join(const struct world *world, uint32_t share_count, const char *shares_folder,
                                    const char *folder, const char *name, const struct archive_options *options)
{
    struct writing writing = writing_begin(world, options);
    writing.share_count = MIN(share_count, world->size);
    writing.renumberings = g_new(struct renumbering, writing.share_count);
    uint64_t longest_list = world_count_locations(world);
    for (uint32_t i = 0; i < writing.share_count; i++) {
        renumbering_init(&writing.renumberings[i]);
        share_load(shares_folder, (struct share){i, share_count}, &writing.conversion, writing.ranks, world->size,
                   &writing.renumberings[i]);
        longest_list = MAX(longest_list, renumbering_length(&writing.renumberings[i]));
    }
    writing.conversion.archive = archive_open(folder, name, longest_list);
    g_autofree char *events = g_build_filename(folder, name, NULL);
    for (uint32_t i = 0; i < world->size; i++)
        share_move_events(shares_folder, (struct share){i % share_count, share_count}, &writing.ranks[i], events);
    adapters_open(&writing);
    writing_define(&writing);
    return writing_end(&writing);
}
