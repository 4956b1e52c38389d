/* Each location mails what it has in the windows that show it. */
#include "analyzer/model/devices.h"
#include "analyzer/replay/severities.h"
#include "analyzer/timeline/detail.h"

struct gathering {
    const struct timeline_source *source;
    const time_window_array *windows;
    struct exchange *exchange;
};

static struct detail_item with_peer(struct detail_item item, const struct trace *trace, struct moment moment)
{
    item.peer = moment.location;
    item.peer_callpath = NONE;
    if (moment.location != NONE) {
        patan_call call;
        trace_describe_call(trace, moment, &call);
        item.peer_callpath = call.callpath;
        item.peer_time = call.enter;
    }
    return item;
}

struct detail_item item_of_wait(const struct trace *trace, uint32_t location, const struct detection *wait)
{
    bool is_idle = wait->metric == METRIC_OMP_IDLE_THREADS;
    uint32_t callpath = is_idle ? OUTSIDE : location_callpath(&trace->locations.items[location], wait->position);
    return with_peer(
        (struct detail_item){ITEM_WAIT, location, callpath - 1, wait->metric, .from = wait->from, .until = wait->until},
        trace, wait->cause);
}

struct detail_item item_of_arrival(const struct trace *trace, uint32_t location, const struct arrival *arrival)
{
    /* After a leave the location is in the caller, so the call itself is the entry before. */
    const struct location *receiver = &trace->locations.items[location];
    uint32_t within = arrival->leave - (receiver->timeline.entries.items[arrival->leave].kind == ENTRY_LEAVE);
    return with_peer((struct detail_item){ITEM_MESSAGE, location, location_callpath(receiver, within) - 1,
                                          .from = trace_time(trace, location, within),
                                          .until = trace_time(trace, location, arrival->leave),
                                          .bytes = arrival->bytes},
                     trace, (struct moment){arrival->sender, arrival->send});
}

struct detail_item item_of_operation(const struct trace *trace, uint32_t location, uint32_t index)
{
    struct operation_place place = {location, index};
    const struct device_operation *operation = operation_at(trace, place);
    struct stretch when = operation_times(trace, place);
    const struct location *stream = &trace->locations.items[location];
    struct detail_item item = {ITEM_OPERATION,
                               location,
                               location_callpath(stream, operation->enter) - 1,
                               .share = location_share(stream, operation->enter),
                               .number = index,
                               .from = when.from,
                               .until = when.until,
                               .peer_time = when.from,
                               .bytes = operation->bytes};
    if (operation->launch.location != NONE)
        item.queued = MAX(when.from - trace_time(trace, operation->issue.location, operation->issue.position), 0);
    return with_peer(item, trace, operation->launch);
}

static void mail(struct outbox *outbox, struct detail_item item)
{
    *outbox_push(outbox, COLLECTOR, struct detail_item) = item;
}

static void mail_stretch(struct outbox *outbox, const struct timeline_source *source, struct stretch stretch)
{
    uint32_t index = outbox->from;
    const struct trace *trace = source->trace;
    const struct location *location = &trace->locations.items[index];
    const struct location_blame *blame = &source->blame->locations[index];
    struct excerpt excerpt = timeline_excerpt(source, index, stretch);
    mail(outbox, (struct detail_item){ITEM_STRETCH, index, .from = stretch.from, .until = stretch.until});
    for (size_t i = excerpt.entries.first; i < excerpt.entries.end; i++)
        if (i == excerpt.entries.first || entry_is_step(location, i))
            mail(outbox, (struct detail_item){ITEM_STEP, index, location_callpath(location, i) - 1,
                                              .share = location_share(location, i),
                                              .from = MAX(trace_time(trace, index, i), stretch.from)});
    for (size_t i = excerpt.waits.first; i < excerpt.waits.end; i++)
        mail(outbox, item_of_wait(trace, index, &blame->waits.items[i]));
    for (size_t i = excerpt.arrivals.first; i < excerpt.arrivals.end; i++)
        mail(outbox, item_of_arrival(trace, index, &source->arrivals[index].items[i]));
    for (size_t i = excerpt.critical.end; i-- > excerpt.critical.first;)
        mail(outbox, (struct detail_item){ITEM_CRITICAL, index, .from = blame->critical.items[i].from,
                                          .until = blame->critical.items[i].until});
    for (size_t i = excerpt.operations.first; i < excerpt.operations.end; i++)
        mail(outbox, item_of_operation(trace, index, i));
}

static void mail_location(uint32_t index, void *context)
{
    const struct gathering *gathering = context;
    g_autofree struct stretch *stretches = g_new(struct stretch, gathering->windows->count);
    const struct location *location = &gathering->source->trace->locations.items[index];
    size_t count = 0;
    array_each (window, gathering->windows)
        if (window_shows(window, index))
            stretches[count++] = window->stretch;
    count = stretches_unite(stretches, count);
    struct outbox outbox = {.from = index};
    for (size_t i = 0; i < count; i++)
        for (struct stretch kept; kept = stretch_take_kept(&stretches[i], location), kept.from < kept.until;)
            mail_stretch(&outbox, gathering->source, kept);
    exchange_hand_in(gathering->exchange, &outbox);
}

item_array details_gather(const struct timeline_source *source, const time_window_array *windows,
                          struct exchange *exchange)
{
    exchange_each_location(exchange, mail_location, &(struct gathering){source, windows, exchange});
    item_array details = {0};
    exchange_collect_into(&details, exchange, COLLECTOR);
    return details;
}
