/* Each location mails what it has in the windows that show it. */
#include "analyzer/replay/sums.h"
#include "analyzer/timeline/detail.h"

struct gathering {
    const struct scene *scene;
    const window_array *windows;
    struct exchange *exchange;
};

static struct feature with_peer(struct feature feature, const struct trace *trace, struct moment moment)
{
    feature.peer = moment.location;
    if (moment.location != NONE) {
        patan_call call;
        trace_describe_call(trace, moment, &call);
        feature.peer_callpath = call.callpath + 1;
        feature.peer_time = call.enter;
    }
    return feature;
}

struct feature feature_of_wait(const struct trace *trace, uint32_t location, const struct detection *wait)
{
    bool is_idle = wait->metric == METRIC_OMP_IDLE_THREADS;
    uint32_t callpath = is_idle ? OUTSIDE : location_callpath(&trace->locations.items[location], wait->position);
    return with_peer(
        (struct feature){FEATURE_WAIT, location, callpath, wait->metric, .from = wait->from, .until = wait->until},
        trace, wait->cause);
}

struct feature feature_of_arrival(const struct trace *trace, uint32_t location, const struct arrival *arrival)
{
    /* After a leave the location is in the caller, so the call itself is the entry before. */
    const struct location *receiver = &trace->locations.items[location];
    uint32_t within = arrival->leave - (receiver->timeline.entries.items[arrival->leave].kind == ENTRY_LEAVE);
    return with_peer((struct feature){FEATURE_MESSAGE, location, location_callpath(receiver, within),
                                      .from = trace_time(trace, location, within),
                                      .until = trace_time(trace, location, arrival->leave), .bytes = arrival->bytes},
                     trace, (struct moment){arrival->sender, arrival->send});
}

static void mail(struct outbox *outbox, struct feature feature)
{
    *outbox_push(outbox, COLLECTOR, struct feature) = feature;
}

static void mail_stretch(struct outbox *outbox, const struct scene *scene, struct stretch stretch)
{
    uint32_t index = outbox->from;
    const struct trace *trace = scene->trace;
    const struct location *location = &trace->locations.items[index];
    const struct location_blame *blame = &scene->blame->locations[index];
    struct excerpt excerpt = scene_excerpt(scene, index, stretch);
    mail(outbox, (struct feature){FEATURE_STRETCH, index, .from = stretch.from, .until = stretch.until});
    for (size_t i = excerpt.entries.first; i < excerpt.entries.end; i++)
        if (i == excerpt.entries.first || entry_is_step(location, i))
            mail(outbox, (struct feature){FEATURE_STEP, index, location_callpath(location, i),
                                          .share = location_share(location, i),
                                          .from = MAX(trace_time(trace, index, i), stretch.from)});
    for (size_t i = excerpt.waits.first; i < excerpt.waits.end; i++)
        mail(outbox, feature_of_wait(trace, index, &blame->waits.items[i]));
    for (size_t i = excerpt.arrivals.first; i < excerpt.arrivals.end; i++)
        mail(outbox, feature_of_arrival(trace, index, &scene->arrivals[index].items[i]));
    for (size_t i = excerpt.critical.end; i-- > excerpt.critical.first;)
        mail(outbox, (struct feature){FEATURE_CRITICAL, index, .from = blame->critical.items[i].from,
                                      .until = blame->critical.items[i].until});
}

static void mail_location(uint32_t index, void *context)
{
    const struct gathering *gathering = context;
    g_autofree struct stretch *stretches = g_new(struct stretch, gathering->windows->count);
    size_t count = 0;
    array_each (window, gathering->windows)
        if (window_shows(window, index))
            stretches[count++] = window->stretch;
    count = stretches_unite(stretches, count);
    struct outbox outbox = {.from = index};
    for (size_t i = 0; i < count; i++)
        mail_stretch(&outbox, gathering->scene, stretches[i]);
    exchange_hand_in(gathering->exchange, &outbox);
}

feature_array features_gather(const struct scene *scene, const window_array *windows, struct exchange *exchange)
{
    exchange_each_location(exchange, mail_location, &(struct gathering){scene, windows, exchange});
    feature_array features = {0};
    exchange_collect_into(&features, exchange, COLLECTOR);
    return features;
}
