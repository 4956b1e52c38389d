/* generate-trace PATTERN FOLDER: writes FOLDER/trace.otf2 for a simulated MPI program, and prints its number of events.
 */
#include <stdio.h>
#include <stdlib.h>

#include "run.h"

/* libotf2 opens a rank's file when its first chunk is full, so a pass can take many ranks if they have few events. */
enum { SHORT_RANKS_PER_PASS = 1024, SHORT_RANK_EVENTS = 4000 };
/* Otherwise it takes as many as keep the passes few, within the usual limit of 1,024 open files. */
enum { PASSES_WANTED = 16, LEAST_RANKS_PER_PASS = 32, MOST_RANKS_PER_PASS = 768 };
enum { MAX_RANKS = 1 << 20, BYTES_PER_MEMBER = 8, EXIT_USAGE = 2 };

static OTF2_FlushType always_flush(G_GNUC_UNUSED void *data, G_GNUC_UNUSED OTF2_FileType type,
                                   G_GNUC_UNUSED OTF2_LocationRef location, G_GNUC_UNUSED void *caller,
                                   G_GNUC_UNUSED bool last)
{
    return OTF2_FLUSH;
}

/* Refusing a writer its second chunk makes it flush the first. */
static void *chunk_allocate(G_GNUC_UNUSED void *data, G_GNUC_UNUSED OTF2_FileType type,
                            G_GNUC_UNUSED OTF2_LocationRef location, void **chunk, uint64_t size)
{
    return *chunk ? NULL : (*chunk = g_malloc(size));
}

static void chunk_free(G_GNUC_UNUSED void *data, G_GNUC_UNUSED OTF2_FileType type,
                       G_GNUC_UNUSED OTF2_LocationRef location, void **chunk, G_GNUC_UNUSED bool last)
{
    g_clear_pointer(chunk, g_free);
}

static OTF2_ErrorCode give_up(void *folder, G_GNUC_UNUSED const char *file, G_GNUC_UNUSED uint64_t line,
                              G_GNUC_UNUSED const char *function, OTF2_ErrorCode code, G_GNUC_UNUSED const char *format,
                              G_GNUC_UNUSED va_list arguments)
{
    fprintf(stderr, "generate-trace: cannot write a new trace in %s: %s\n", (char *)folder,
            OTF2_Error_GetDescription(code));
    exit(EXIT_FAILURE);
}

static void pass_write(OTF2_Archive *archive, struct run *run, pattern_step *step, uint32_t first, uint32_t end,
                       uint64_t *event_counts)
{
    for (uint32_t i = first; i < end; i++)
        run->ranks[i].writer = OTF2_Archive_GetEvtWriter(archive, i);
    run->events = 0;
    run_begin(run);
    for (uint64_t steps = 0; run->events < (uint64_t)run->settings->events; steps++)
        step(run, steps);
    run_end(run);
    for (uint32_t i = first; i < end; i++) {
        OTF2_EvtWriter_GetNumberOfEvents(run->ranks[i].writer, &event_counts[i]);
        OTF2_Archive_CloseEvtWriter(archive, g_steal_pointer(&run->ranks[i].writer));
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, i));
    }
}

static uint64_t trace_write(char *folder, pattern_step *step, const struct settings *settings)
{
    static const OTF2_FlushCallbacks flush = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {chunk_allocate, chunk_free};
    OTF2_Error_RegisterCallback(give_up, folder);
    uint64_t definition_chunk = MAX(OTF2_CHUNK_SIZE_MIN, (uint64_t)settings->ranks * BYTES_PER_MEMBER);
    OTF2_Archive *archive = OTF2_Archive_Open(folder, "trace", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                              definition_chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flush, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "generate-trace");
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);

    g_autofree struct rank *ranks = g_new0(struct rank, settings->ranks);
    g_autofree uint64_t *event_counts = g_new0(uint64_t, settings->ranks);
    struct run run = {.settings = settings, .ranks = ranks, .size = settings->ranks};
    uint32_t per_pass = settings->events / run.size < SHORT_RANK_EVENTS
                            ? SHORT_RANKS_PER_PASS
                            : CLAMP(run.size / PASSES_WANTED, LEAST_RANKS_PER_PASS, MOST_RANKS_PER_PASS);
    for (uint32_t first = 0; first < run.size; first += per_pass)
        pass_write(archive, &run, step, first, MIN(first + per_pass, run.size), event_counts);
    definitions_write(OTF2_Archive_GetGlobalDefWriter(archive), &run, event_counts);
    OTF2_Archive_Close(archive);
    return run.events;
}

int main(int argc, char **argv)
{
    struct settings settings = {.ranks = 4, .nodes = 1, .seed = 1, .events = 100000, .work = 10000};
    const GOptionEntry entries[] = {
        {"ranks", 0, 0, G_OPTION_ARG_INT, &settings.ranks, "The number of ranks, from 2 (default: 4)", "N"},
        {"events", 0, 0, G_OPTION_ARG_INT64, &settings.events,
         "Go on until all ranks together have N (default: 100000)", "N"},
        {"work", 0, 0, G_OPTION_ARG_INT64, &settings.work, "The computation of a step (default: 10000)", "NANOSECONDS"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &settings.seed, "Of the noise (default: 1)", "N"},
        {"nodes", 0, 0, G_OPTION_ARG_INT, &settings.nodes, "Spread the ranks over N nodes (default: 1)", "N"},
        {"skew", 0, 0, G_OPTION_ARG_INT64, &settings.skew, "Put each node's clock ahead by up to this", "NANOSECONDS"},
        {"enter-leave", 0, 0, G_OPTION_ARG_NONE, &settings.enter_leave,
         "Write Enter and Leave records, and no calling contexts or samples", NULL},
        {0}};
    g_autoptr(GOptionContext) parser = g_option_context_new("halo|wavefront|master-worker|collectives FOLDER");
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!g_option_context_parse(parser, &argc, &argv, NULL) || argc != 3 || !pattern_find(argv[1]) ||
        settings.ranks < 2 || settings.ranks > MAX_RANKS || settings.nodes < 1 || settings.nodes > settings.ranks ||
        settings.events < 0 || settings.work < 0 || settings.skew < 0) {
        g_autofree char *help = g_option_context_get_help(parser, TRUE, NULL);
        fputs(help, stderr);
        return EXIT_USAGE;
    }
    printf("%" G_GUINT64_FORMAT "\n", trace_write(argv[2], pattern_find(argv[1]), &settings));
    return EXIT_SUCCESS;
}
