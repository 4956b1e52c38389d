/* Every event, for the formats that keep them all. The workers take turns to pass theirs to the leader. */
#include "analyzer/model/devices.h"
#include "analyzer/timeline/activity.h"

enum { ITEMS_PER_PACKET = 1 << 14 };

struct stream {
    const struct timeline_source *source;
    const struct network *network;
    item_receiver *receive; /* Only on the leader. */
    void *context;
    item_array unsent;
};

/* One round on all workers, in which the leader gets what is unsent. Returns whether more is to come. */
static bool stream_flush(struct stream *stream, bool has_more)
{
    network_gather(stream->network, &stream->unsent);
    for (size_t i = 0; stream->receive && i < stream->unsent.count; i++)
        stream->receive(&stream->unsent.items[i], stream->context);
    stream->unsent.count = 0;
    return network_max(stream->network, has_more);
}

static void emit(struct stream *stream, struct detail_item item)
{
    if (stream->receive) {
        stream->receive(&item, stream->context);
        return;
    }
    *array_push(&stream->unsent) = item;
    if (stream->unsent.count == ITEMS_PER_PACKET)
        stream_flush(stream, true);
}

/* Leaves and enters calls, to get from one call path to another. A stream is not in the calls that launched its work.
 */
static void emit_move(struct stream *stream, uint32_t location, uint32_t from, uint32_t to, patan_time time)
{
    const struct call_tree *tree = &stream->source->trace->tree;
    const struct call_node *nodes = tree->nodes.items;
    bool is_thread = !location_is_stream(&stream->source->trace->locations.items[location]);
    for (uint32_t common = call_tree_common_ancestor(tree, from, to); from != common; from = nodes[from].parent)
        if (is_thread || kind_is_on_device(nodes[from].kind))
            emit(stream, (struct detail_item){ITEM_LEAVE, location, from - 1, .from = time});
    while (from != to) {
        uint32_t callee = to;
        while (nodes[callee].parent != from)
            callee = nodes[callee].parent;
        if (is_thread || kind_is_on_device(nodes[callee].kind))
            emit(stream, (struct detail_item){ITEM_ENTER, location, callee - 1,
                                              .share = share_of_kind(nodes[callee].kind), .from = time});
        from = callee;
    }
}

/* Emits what the waits have in a stretch in which the call stack stays as it is, and drops those that end in it. */
static void emit_waits(struct stream *stream, uint32_t location, struct range *waits, struct stretch stay)
{
    for (; waits->first < waits->end; waits->first++) {
        struct detection wait = stream->source->blame->locations[location].waits.items[waits->first];
        bool goes_on = wait.until > stay.until;
        wait.from = MAX(wait.from, stay.from);
        wait.until = MIN(wait.until, stay.until);
        if (wait.from < wait.until)
            emit(stream, item_of_wait(stream->source->trace, location, &wait));
        if (goes_on)
            break;
    }
}

/*
 * A flush is nested in the calls that it interrupts. Its own call path lacks those that only unwinding has found,
 * which would else seem to end there.
 */
struct open_calls {
    uint32_t callpath, flush;
};

static void emit_step(struct stream *stream, uint32_t location, struct open_calls *open, uint32_t to, patan_time time)
{
    const struct call_tree *tree = &stream->source->trace->tree;
    const struct call_node *node = &tree->nodes.items[to];
    if (open->flush != OUTSIDE)
        emit_move(stream, location, open->flush, tree->nodes.items[open->flush].parent, time);
    bool interrupts = to != OUTSIDE && node->kind == METRIC_OVERHEAD &&
                      call_tree_common_ancestor(tree, open->callpath, to) == node->parent;
    emit_move(stream, location, interrupts ? node->parent : open->callpath, to, time);
    *open = interrupts ? (struct open_calls){open->callpath, to} : (struct open_calls){to, OUTSIDE};
}

static void emit_kept_calls(struct stream *stream, uint32_t index, struct stretch window)
{
    const struct location *location = &stream->source->trace->locations.items[index];
    struct excerpt excerpt = timeline_excerpt(stream->source, index, window);
    struct open_calls open = {OUTSIDE, OUTSIDE};
    patan_time since = window.from;
    for (size_t i = excerpt.entries.first; i < excerpt.entries.end; i++) {
        if (i == excerpt.entries.first || entry_is_step(location, i)) {
            patan_time time = MAX(location->timeline.entries.items[i].time, window.from);
            emit_waits(stream, index, &excerpt.waits, (struct stretch){since, time});
            emit_step(stream, index, &open, location_callpath(location, i), time);
            since = time;
        }
    }
    emit_waits(stream, index, &excerpt.waits, (struct stretch){since, window.until});
    emit_step(stream, index, &open, OUTSIDE, window.until);
}

static void emit_calls(struct stream *stream, uint32_t index, struct stretch window)
{
    while (window.from < window.until) {
        patan_time from = window.from;
        struct stretch kept = stretch_take_kept(&window, &stream->source->trace->locations.items[index]);
        if (from < kept.from)
            emit(stream, (struct detail_item){ITEM_GAP, index, .from = from, .until = kept.from});
        emit_kept_calls(stream, index, kept);
    }
}

static void emit_critical_path(struct stream *stream, uint32_t index, struct stretch window)
{
    struct range critical = timeline_excerpt(stream->source, index, window).critical;
    for (size_t i = critical.end; i-- > critical.first;) {
        struct stretch part = stretch_within(stream->source->blame->locations[index].critical.items[i], window);
        emit(stream, (struct detail_item){ITEM_CRITICAL, index, .from = part.from, .until = part.until});
    }
}

static void emit_messages(struct stream *stream, uint32_t index, struct stretch window)
{
    const struct timeline_source *source = stream->source;
    struct range arrivals = timeline_excerpt(source, index, window).arrivals;
    for (size_t i = arrivals.first; i < arrivals.end; i++) {
        struct detail_item message = item_of_arrival(source->trace, index, &source->arrivals[index].items[i]);
        message.number = i;
        if (message.peer_time >= window.from)
            emit(stream, message);
    }
}

static void emit_launches(struct stream *stream, uint32_t index, struct stretch window)
{
    struct range operations = timeline_excerpt(stream->source, index, window).operations;
    for (size_t i = operations.first; i < operations.end; i++) {
        struct detail_item operation = item_of_operation(stream->source->trace, index, i);
        operation.until = MIN(operation.until, window.until);
        if (operation.peer != NONE && operation.peer_time >= window.from)
            emit(stream, operation);
    }
}

static void stream_all(const struct activity *activity, const struct exchange *exchange, item_receiver *receive,
                       void *context)
{
    static void (*const passes[])(struct stream *, uint32_t, struct stretch) = {emit_calls, emit_critical_path,
                                                                                emit_messages, emit_launches};
    const struct network *network = exchange->network;
    const struct stretch *windows = activity->requested.count ? activity->requested.items : &activity->source.span;
    struct stream stream = {&activity->source, network, receive, context, {0}};
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++) {
        for (uint32_t worker = 0; worker < network->worker_count; worker++) {
            span_each (location, exchange->locations)
                for (size_t i = 0; worker == network->worker && i < MAX(activity->requested.count, 1); i++)
                    passes[pass](&stream, location, windows[i]);
            while (stream_flush(&stream, false))
                continue;
        }
    }
    array_free(&stream.unsent);
}

void event_stream_run(const struct activity *activity, const struct exchange *exchange, item_receiver *receive,
                      void *context)
{
    network_max(exchange->network, true);
    stream_all(activity, exchange, receive, context);
}

void event_stream_serve(const struct activity *activity, const struct exchange *exchange)
{
    while (network_max(exchange->network, false))
        stream_all(activity, exchange, NULL, NULL);
}
