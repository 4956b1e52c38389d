#include "analyzer/timeline/activity.h"

#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"

struct noting {
    struct activity *activity;
    const struct trace *trace;
};

static void note_arrivals(uint32_t index, void *context)
{
    const struct noting *noting = context;
    const struct location *location = &noting->trace->locations.items[index];
    arrival_array arrivals = {0};
    array_reserve(&arrivals, location->records.receives.count);
    array_each (receive, &location->records.receives)
        if (receive->peer != NONE && receive->send.location != NONE)
            *array_push(&arrivals) = (struct arrival){
                .leave = timeline_leave(&location->timeline, receive->completion.position),
                .send = receive->send.position,
                .sender = receive->send.location,
                .bytes = MIN(receive->bytes, ARRIVAL_MAX_BYTES),
            };
    array_sort(&arrivals, a->leave < b->leave);
    noting->activity->arrivals.items[index] = arrivals;
}

void activity_note_messages(struct activity *activity, const struct trace *trace, const struct catalog *catalog,
                            const detection_array *waits, const struct slicing *slicing, struct exchange *exchange)
{
    traffic_sum(&activity->traffic, trace, catalog, waits, slicing, exchange);
    while (activity->arrivals.count < trace->locations.count)
        *array_push(&activity->arrivals) = (arrival_array){0};
    exchange_each_location(exchange, note_arrivals, &(struct noting){activity, trace});
}

void activity_summarise(struct activity *activity, const struct findings_input *input,
                        const struct diagnosis *diagnosis, const struct stretch *windows, size_t window_count,
                        struct exchange *exchange)
{
    activity->source =
        (struct timeline_source){input->trace, input->blame, activity->arrivals.items, during_extent(input->trace)};
    for (size_t i = 0; i < window_count; i++)
        *array_push(&activity->requested) = windows[i];
    activity->requested.count = stretches_unite(activity->requested.items, window_count);

    outline_draw(&activity->outline, &activity->source, exchange);
    activity->load = detail_load_measure(&activity->source, activity->outline.bin_count, exchange);
    activity->windows =
        windows_choose(&activity->source, diagnosis, activity->requested.items, activity->requested.count, exchange);
    activity->details = details_gather(&activity->source, &activity->windows, exchange);
}

static char *stretch_text(struct stretch stretch)
{
    return g_strdup_printf("%.14g s to %.14g s", (double)stretch.from / PATAN_SECOND,
                           (double)stretch.until / PATAN_SECOND);
}

static void warn_of_window(const struct activity *activity, struct stretch requested, GPtrArray *warnings)
{
    struct stretch span = activity->outline.span, wanted = stretch_within(requested, span), shown = {0};
    array_each (window, &activity->windows)
        if (window->reason == WINDOW_REQUESTED && window->core.from == wanted.from)
            shown = window->stretch;
    g_autofree char *asked = stretch_text(requested), *counted = stretch_text(span);
    g_autofree char *fitting = text_time_range(shown.from, shown.until), *narrowed = stretch_text(shown);
    g_autofree char *miss = stretch_explain_miss(activity->source.trace, "--window", requested);
    if (miss)
        warn(warnings, "%s", miss);
    else if (wanted.from >= wanted.until)
        warn(warnings, "the window from %s is empty, as only %s counts: give --window times within those of --during",
             asked, counted);
    else if (shown.from == shown.until)
        warn(warnings,
             "the window from %s is left out of the report's timeline, which has no room for it on so many locations: "
             "name fewer windows, or write FILE.perfetto.json, which has no limit",
             asked);
    else if (shown.until < wanted.until)
        warn(warnings,
             "the window from %s holds more than the report's timeline has room for, and is narrowed there to %s: "
             "name one as short as --window %s, or write FILE.perfetto.json, which has no limit",
             asked, narrowed, fitting);
}

void activity_warn(const struct activity *activity, GPtrArray *warnings)
{
    array_each (requested, &activity->requested)
        warn_of_window(activity, *requested, warnings);
}

void activity_free(struct activity *activity)
{
    traffic_free(&activity->traffic);
    array_free(&activity->outline.bins);
    array_free(&activity->windows);
    array_free(&activity->details);
    array_free(&activity->load.parts);
    array_free(&activity->requested);
    array_each (arrivals, &activity->arrivals)
        array_free(arrivals);
    array_free(&activity->arrivals);
}
