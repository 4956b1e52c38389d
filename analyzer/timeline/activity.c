#include "analyzer/timeline/activity.h"

#include "analyzer/support/sort.h"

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
        (struct timeline_source){input->trace, input->blame, activity->arrivals.items, trace_extent(input->trace)};
    for (size_t i = 0; i < window_count; i++)
        *array_push(&activity->requested) = windows[i];
    activity->requested.count = stretches_unite(activity->requested.items, window_count);

    outline_draw(&activity->outline, &activity->source, exchange);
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
    g_autofree char *asked = stretch_text(requested), *run = stretch_text(span), *narrowed = stretch_text(shown);
    if (wanted.from >= wanted.until)
        warn(warnings, "the window from %s is empty, as the run lasts from %s: give --window times within it", asked,
             run);
    else if (shown.from == shown.until)
        warn(warnings,
             "the window from %s is left out of the report's timeline, which has no room for it on so many locations: "
             "name fewer windows, or write FILE.perfetto.json, which has no limit",
             asked);
    else if (shown.until < wanted.until)
        warn(warnings,
             "the window from %s holds more than the report's timeline has room for, and is narrowed there to %s: "
             "name a shorter one, or write FILE.perfetto.json, which has no limit",
             asked, narrowed);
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
    array_free(&activity->requested);
    array_each (arrivals, &activity->arrivals)
        array_free(arrivals);
    array_free(&activity->arrivals);
}
