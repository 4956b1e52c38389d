#include "analyzer/model/during.h"

#include "analyzer/support/failure.h"
#include "analyzer/support/text.h"

char *stretch_explain_miss(const struct trace *trace, const char *option, struct stretch wanted)
{
    struct stretch run = trace_extent(trace);
    if (wanted.from < run.until && wanted.until > run.from)
        return NULL;
    patan_time end = run.until + trace_silence(trace);
    if (wanted.from < run.until || wanted.from >= end)
        return text_beyond_run(option, wanted.from, wanted.until, run.from, end);
    g_autofree char *asked = text_time_range(wanted.from, wanted.until), *last = text_duration(run.until);
    return g_strdup_printf("%s %s holds no event, as no call returned after %s; give earlier times", option, asked,
                           last);
}

bool during_set(struct trace *trace, struct stretch wanted, GError **error)
{
    struct stretch run = trace_extent(trace);
    g_autofree char *miss = stretch_explain_miss(trace, "--during", wanted);
    if (miss)
        return fail(error, "%s", miss);
    trace->during = (struct stretch){wanted.from > run.from ? wanted.from : INT64_MIN,
                                     wanted.until < run.until ? wanted.until : INT64_MAX};
    array_each (location, &trace->locations) {
        const struct entry *entries = location->timeline.entries.items;
        location->facts.paused = 0;
        array_each (pause, &location->pauses)
            location->facts.paused +=
                during_length(trace, (struct stretch){entries[pause->first].time, entries[pause->end].time});
    }
    return true;
}

/* Rounding what has come about by each bound makes the parts add up. */
uint64_t amount_within(uint64_t amount, struct stretch when, struct stretch bounds)
{
    if (when.from >= when.until)
        return bounds.from <= when.from && when.from < bounds.until ? amount : 0;
    struct stretch part = stretch_clamp(bounds, when);
    uint64_t length = when.until - when.from;
    return (unsigned __int128)amount * (part.until - when.from) / length -
           (unsigned __int128)amount * (part.from - when.from) / length;
}

uint64_t during_amount(const struct trace *trace, const struct location *location, uint32_t position, uint64_t amount)
{
    if (during_is_all(trace))
        return amount;
    const struct gap *gap = location_gap_at(location, position);
    patan_time time = location->timeline.entries.items[position].time;
    return amount_within(amount, gap ? gap_times(location, gap) : (struct stretch){time, time}, trace->during);
}
