#include "analyzer/read/events/damage.h"

#include "analyzer/support/failure.h"
#include "analyzer/support/text.h"

static const struct {
    const char *noun, *trouble, *consequence;
} descriptions[DAMAGE_KIND_COUNT] = {
    [DAMAGE_MISSING_FILE] = {"event file", "missing or unreadable", "those threads are left out; copy the whole trace"},
    [DAMAGE_CUT_FILE] = {"event file", "cut short or damaged", "what follows the damage is left out"},
    [DAMAGE_LOCAL_DEFINITIONS] = {"thread", "with a damaged or missing .def file",
                                  "their events cannot be interpreted and are left out; copy the whole trace"},
    [DAMAGE_TIME_REVERSED] = {"event", "earlier than the event before", "they were moved up to it"},
    [DAMAGE_LEFT_OPEN] = {"region", "never left", "they end with the last event"},
    [DAMAGE_BAD_NESTING] = {"region", "wrongly nested", "the times of the call paths around them are approximate"},
    [DAMAGE_UNDEFINED_REGION] = {"event", "in an undefined region or calling context", "they appear as (unknown)"},
    [DAMAGE_TOO_DEEP] = {"call", "nested more than 10,000 deep", "their time goes to the deepest caller that is kept"},
    [DAMAGE_UNDEFINED_PARTNER] = {"operation", "with an undefined communicator or rank", "they are left out"},
    [DAMAGE_UNKNOWN_REQUEST] = {"request", "completed but never started", "waits for them may be missing"},
    [DAMAGE_OUTSIDE_CALL] = {"operation", "outside any call", "they appear as (unknown), and cannot wait"},
    [DAMAGE_STOPPED] = {"thread", "whose recording stopped early", "the rest of the run is missing"},
    [DAMAGE_JUMPED_OUT] = {"call", "left by a jump or an exception", "their time goes to their callers"},
    [DAMAGE_UNUSED_READING] = {"reading", "of sensors, or of other metrics that no thread counts up",
                               "they belong to no call path and are left out; otf2-print lists them"},
    [DAMAGE_PAUSED] = {"pause", "in the recording",
                       "what happened meanwhile is missing, and messages across them "
                       "may be paired wrongly"},
};

void damage_report(const struct trace *trace, const struct damage *damage, GPtrArray *warnings)
{
    for (size_t kind = 0; kind < DAMAGE_KIND_COUNT; kind++) {
        ARRAY(uint32_t) ranks = {0};
        uint64_t total = 0;
        for (size_t i = 0; i < trace->locations.count; i++) {
            uint32_t rank = trace->locations.items[i].info.rank;
            total += damage[i].counts[kind];
            if (damage[i].counts[kind])
                *array_push(&ranks) = rank;
        }
        if (total) {
            g_autofree char *count = text_count(total, descriptions[kind].noun);
            g_autofree char *where = text_ranks(ranks.items, ranks.count);
            warn(warnings, "%s %s (%s): %s", count, descriptions[kind].trouble, where, descriptions[kind].consequence);
        }
        array_free(&ranks);
    }
}
