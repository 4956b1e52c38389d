#include "recorder/finisher/outcome.h"

#include "recorder/finisher/report.h"
#include "recorder/journal_launch.h"

#include <inttypes.h>

enum { RANK_LIST_LENGTH_MAX = 60 };
#define NS_PER_MINUTE 60e9

static bool rank_is_missing(const struct process *process)
{
    return !process;
}

static bool rank_lacks_mpi(const struct process *process)
{
    return process && !process->world;
}

static bool rank_reached_max_size(const struct process *process)
{
    return process && process->stop && process->stop->code == JOURNAL_STOP_AT_MAX_SIZE;
}

static bool rank_was_stopped(const struct process *process)
{
    return process && process->stop && !rank_reached_max_size(process);
}

static bool rank_was_cut_off(const struct process *process)
{
    return process && !process->stop && !process->exit;
}

static void world_warn_of_ranks(const struct world *world, bool (*concerns)(const struct process *), const char *text)
{
    g_autoptr(GString) list = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < world->size; rank++) {
        uint32_t first = rank;
        while (rank < world->size && concerns(world->ranks[rank]))
            rank++;
        count += rank - first;
        if (rank == first || g_str_has_suffix(list->str, "..."))
            continue;
        g_string_append(list, list->len ? "," : "");
        if (list->len > RANK_LIST_LENGTH_MAX)
            g_string_append(list, "...");
        else if (rank - first == 1)
            g_string_append_printf(list, "%u", first);
        else
            g_string_append_printf(list, "%u-%u", first, rank - 1);
    }
    if (count > 0)
        report("warning: rank%s %s %s", plural(count), list->str, text);
}

void outcome_warn_of_missing(const struct world *world, const char *reason)
{
    g_autofree char *text = g_strconcat("left no journal. ", reason, NULL);
    world_warn_of_ranks(world, rank_is_missing, text);
}

void outcome_warn(const struct world *world, const struct archive_summary *summary)
{
    if (world->job)
        world_warn_of_ranks(world, rank_lacks_mpi, "started, but made no MPI call that could be recorded.");
    world_warn_of_ranks(world, rank_reached_max_size, "reached --max-size; the trace lacks the rest of the run.");
    world_warn_of_ranks(world, rank_was_stopped, "stopped recording early; the trace lacks the rest of the run.");
    world_warn_of_ranks(world, rank_was_cut_off, "did not exit normally; the trace goes up to the last recorded call.");
    if (summary->unknown_comm_count > 0)
        report("warning: %" PRIu64 " operation%s on spawned or connected communicators: timed, but not matched.",
               summary->unknown_comm_count, plural(summary->unknown_comm_count));
    if (summary->freed_receive_count > 0)
        report("warning: %" PRIu64 " receive request%s freed while active: what arrived there cannot be matched.",
               summary->freed_receive_count, plural(summary->freed_receive_count));
}

static char *growth_format(uint64_t bytes, const struct archive_summary *summary)
{
    return g_format_size((uint64_t)((double)bytes * NS_PER_MINUTE / (double)MAX(summary->duration_ns, 1)));
}

void outcome_report(const struct world *world, const struct archive_summary *summary, struct output_size size,
                    const char *stem)
{
    uint64_t journal_bytes = 0;
    for (uint32_t rank = 0; rank < world->size; rank++)
        journal_bytes += world->ranks[rank] ? process_record_bytes(world->ranks[rank]) : 0;
    g_autofree char *archive_growth = growth_format(size.events, summary);
    g_autofree char *journal_growth = growth_format(journal_bytes, summary);
    g_autofree char *growth =
        journal_bytes ? g_strdup_printf(", growing by %s a minute (journals: %s)", archive_growth, journal_growth)
                      : g_strdup("");

    const char *members = world->size == 1 ? "process without MPI" : "processes without MPI";
    if (world->job)
        members = world->size == 1 ? "rank" : "ranks";
    g_autofree char *anchor = g_strconcat(stem, ANCHOR_SUFFIX, NULL);
    g_autofree char *word = word_quote(anchor);
    g_autofree char *total = g_format_size(size.total);
    report("%u %s, %" PRIu64 " events, %s in %s%s. Next: patan %s", world->size, members, summary->event_count, total,
           anchor, growth, word);
}
