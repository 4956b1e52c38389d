#include "recorder/finisher/outcome.h"

#include "recorder/common/report.h"
#include "recorder/finisher/journal/memory_limits.h"
#include "recorder/format/budget.h"
#include "recorder/format/launch.h"

#include <inttypes.h>
#include <string.h>

enum { RANK_LIST_LENGTH_MAX = 60, SENTENCES_MAX = 10 };
#define NS_PER_MINUTE 60e9

enum {
    RANK_IS_MISSING = 1,
    RANK_LACKS_MPI = 2,
    RANK_REACHED_MAX_SIZE = 4,
    RANK_STOPPED = 8,
    RANK_WAS_CUT_OFF = 16,
    RANK_PASSED_BUDGET = 32
};

static unsigned rank_faults(const struct process *process)
{
    if (!process)
        return RANK_IS_MISSING;
    unsigned faults = process->world ? 0 : RANK_LACKS_MPI;
    if (process->stop && process->stop->code == JOURNAL_STOP_AT_BUDGET)
        return faults | RANK_PASSED_BUDGET;
    if (process->stop)
        return faults | (process->stop->code == JOURNAL_STOP_AT_MAX_SIZE ? RANK_REACHED_MAX_SIZE : RANK_STOPPED);
    return faults | (process->exit || process->is_in_snapshot ? 0 : RANK_WAS_CUT_OFF);
}

/* As in "ranks 0-3,7". They ascend. */
static char *ranks_format(const GArray *numbers)
{
    const uint32_t *ranks = (const uint32_t *)numbers->data;
    GString *list = g_string_new(numbers->len == 1 ? "rank " : "ranks ");
    for (guint first = 0, last = 0; first < numbers->len; first = ++last) {
        while (last + 1 < numbers->len && ranks[last + 1] == ranks[last] + 1)
            last++;
        g_string_append(list, first ? "," : "");
        if (list->len > strlen("ranks ") + RANK_LIST_LENGTH_MAX) {
            g_string_append(list, "...");
            break;
        }
        g_string_append_printf(list, "%u", ranks[first]);
        if (last > first)
            g_string_append_printf(list, "-%u", ranks[last]);
    }
    return g_string_free(list, FALSE);
}

static void world_warn_of_ranks(const struct world *world, unsigned fault, const char *text)
{
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t rank = 0; rank < world->size; rank++)
        if (rank_faults(world->ranks[rank]) & fault)
            g_array_append_val(ranks, rank);
    g_autofree char *list = ranks_format(ranks);
    if (ranks->len > 0)
        report("warning: %s %s", list, text);
}

static void world_warn_of_unseen(const struct world *world)
{
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    g_autoptr(GHashTable) ranks_by_sentence =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (uint32_t rank = 0; rank < world->size; rank++) {
        const GPtrArray *sentences = world->ranks[rank] ? world->ranks[rank]->warnings : NULL;
        for (guint i = 0; sentences && i < sentences->len; i++) {
            GArray *ranks = g_hash_table_lookup(ranks_by_sentence, sentences->pdata[i]);
            if (!ranks) {
                ranks = g_array_new(FALSE, FALSE, sizeof(uint32_t));
                g_ptr_array_add(distinct, sentences->pdata[i]);
                g_hash_table_insert(ranks_by_sentence, sentences->pdata[i], ranks);
            }
            g_array_append_val(ranks, rank);
        }
    }
    for (guint i = 0; i < MIN(distinct->len, SENTENCES_MAX); i++) {
        g_autofree char *list = ranks_format(g_hash_table_lookup(ranks_by_sentence, distinct->pdata[i]));
        report("warning: %s (%s).", (const char *)distinct->pdata[i], list);
    }
    if (distinct->len > SENTENCES_MAX)
        report("warning: %u more such warnings are in the archive.", distinct->len - SENTENCES_MAX);
}

void outcome_warn(const struct world *world, const struct archive_summary *summary, const char *why_missing)
{
    g_autofree char *text = g_strconcat("left no journal. ", why_missing, NULL);
    world_warn_of_ranks(world, RANK_IS_MISSING, text);
    if (world->job)
        world_warn_of_ranks(world, RANK_LACKS_MPI, "started, but made no MPI call that could be recorded.");
    world_warn_of_ranks(world, RANK_REACHED_MAX_SIZE, "reached --max-size; the trace lacks the rest of the run.");
    world_warn_of_ranks(world, RANK_PASSED_BUDGET, "needed a larger --budget; the trace lacks the rest of the run.");
    world_warn_of_ranks(world, RANK_STOPPED, "stopped recording early; the trace lacks the rest of the run.");
    world_warn_of_ranks(world, RANK_WAS_CUT_OFF, "did not exit normally; the trace goes up to the last recorded call.");
    g_auto(memory_shortage) shortage = memory_shortage_find(world);
    if (shortage.text)
        report("warning: the run may have ended for lack of memory: %s.", shortage.text);
    world_warn_of_unseen(world);
    for (int kind = 0; kind < LOSS_KINDS; kind++)
        if (summary->losses[kind] > 0)
            report("warning: %" PRIu64 " %s%s %s.", summary->losses[kind], loss_phrases[kind].noun,
                   plural(summary->losses[kind]), loss_phrases[kind].rest);
}

static char *growth_format(uint64_t bytes, const struct archive_summary *summary)
{
    return g_format_size((uint64_t)((double)bytes * NS_PER_MINUTE / (double)MAX(summary->duration_ns, 1)));
}

void outcome_report(const struct world *world, const struct archive_summary *summary, struct output_size size,
                    const char *stem)
{
    uint64_t journal_bytes = 0;
    bool may_have_mpi = false;
    for (uint32_t rank = 0; rank < world->size; rank++) {
        journal_bytes += world->ranks[rank] ? process_record_bytes(world->ranks[rank]) : 0;
        may_have_mpi |= world->ranks[rank] && world->ranks[rank]->warnings->len > 0;
    }
    g_autofree char *archive_growth = growth_format(size.events, summary);
    g_autofree char *journal_growth = growth_format(journal_bytes, summary);
    g_autofree char *growth = NULL;
    if (summary->has_gaps)
        growth = g_strdup(", with sums for what did not fit in --budget");
    else if (journal_bytes)
        growth = g_strdup_printf(", growing by %s a minute (journals: %s)", archive_growth, journal_growth);

    const char *members = world->size == 1 ? "process without MPI" : "processes without MPI";
    if (may_have_mpi)
        members = world->size == 1 ? "process" : "processes";
    if (world->job)
        members = world->size == 1 ? "rank" : "ranks";
    g_autofree char *anchor = g_strconcat(stem, ANCHOR_SUFFIX, NULL);
    g_autofree char *word = word_quote(anchor);
    g_autofree char *total = g_format_size(size.total);
    report("%u %s, %" PRIu64 " events, %s in %s%s. Next: patan %s", world->size, members, summary->event_count, total,
           anchor, growth ? growth : "", word);
}
