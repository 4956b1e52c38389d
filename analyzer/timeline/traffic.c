/*
 * A process sums what it received, as only a receive knows both ends of its message. It first tells the collector how
 * many flows it has at each grain, so that it need not mail them at a finer one than can possibly have room.
 */
#include "analyzer/timeline/traffic.h"

#include "analyzer/model/stretches.h"
#include "analyzer/replay/severities.h"

/* A sender's wait for a late receiver, on its way to that receiver. */
struct held_send {
    struct moment post, done;
    patan_time waiting;
    uint32_t next; /* For the receiver: another one for the same post, or NONE. */
};

struct held_sends {
    ARRAY(struct held_send) all;
    struct id_map last_by_post;
};

struct summing {
    const struct trace *trace;
    const detection_array *waits;
    const struct slicing *slicing;
    struct exchange *exchange;
    const struct catalog *catalog;
    struct resolutions resolutions;
    struct flow_table *tables; /* By process. */
    uint32_t level;            /* At which they are mailed, at the finest. */
};

/* In a run with gaps it stands for those that are not recorded, too. */
static inline patan_time wait_length(const struct trace *trace, const struct detection *wait)
{
    return length_widen(trace, wait->until - wait->from, wait->until);
}

static void mail_held_sends(uint32_t index, void *context)
{
    const struct summing *summing = context;
    struct outbox outbox = {.from = index};
    array_each (wait, &summing->waits[index]) {
        if (catalog_has_trait(summing->catalog, wait->metric, PATAN_AWAITS_POST) && wait->cause.location != NONE) {
            uint32_t rank = summing->trace->locations.items[wait->cause.location].info.rank;
            *outbox_push(&outbox, summing->trace->processes.items[rank].first_location, struct held_send) =
                (struct held_send){wait->cause, {index, wait->position}, wait_length(summing->trace, wait), NONE};
        }
    }
    exchange_hand_in(summing->exchange, &outbox);
}

static struct held_sends held_sends_collect(struct exchange *exchange, uint32_t address)
{
    struct held_sends held = {0};
    exchange_each_received (const struct held_send, send, exchange, address) {
        uint32_t next =
            id_map_put(&held.last_by_post, id_pair(send->post.location, send->post.position), held.all.count);
        *array_push(&held.all) = (struct held_send){send->post, send->done, send->waiting, next};
    }
    return held;
}

/* How long the receive's sender waited for it. One call may post several receives; the first takes the time. */
static inline patan_time held_sends_take(struct held_sends *held, const struct receive *receive)
{
    patan_time waiting = 0;
    uint32_t i = id_map_get(&held->last_by_post, id_pair(receive->post.location, receive->post.position));
    for (; i != NONE; i = held->all.items[i].next) {
        if (receive->send.location != NONE && moment_equal(held->all.items[i].done, receive->send_done)) {
            waiting += held->all.items[i].waiting;
            held->all.items[i].waiting = 0;
        }
    }
    return waiting;
}

static inline __attribute__((always_inline)) struct flow_key
key_of(const struct summing *summing, const struct receive *receive, struct slice_cursor *slice)
{
    const struct location *location = &summing->trace->locations.items[receive->completion.location];
    patan_time time = call_leave_time(summing->trace, receive->completion);
    return (struct flow_key){
        .sender = receive->peer,
        .receiver = location->info.rank,
        .slice = slice_cursor_move(slice, time),
        .send_call = receive->send.location == NONE ? OUTSIDE : moment_callpath(summing->trace, receive->send),
        .receive_call = location_callpath(location, receive->completion.position),
        .size = receive->bytes ? 64 - __builtin_clzll(receive->bytes) : 0};
}

/* Moves the cursor to the first of the array's records whose call is not before the position. */
#define SEEK(cursor, array, call, sought)                                                    \
    do {                                                                                     \
        while ((cursor) && (array)->items[(cursor)-1].call.position >= (sought))             \
            (cursor)--;                                                                      \
        while ((cursor) < (array)->count && (array)->items[cursor].call.position < (sought)) \
            (cursor)++;                                                                      \
    } while (0)

struct cursors {
    size_t receive, probe;
};

/* The message that a call waited for, whether it completed the receive or probed. */
static const struct receive *awaited_message(const struct records *records, const struct detection *wait,
                                             struct cursors *cursors)
{
    SEEK(cursors->receive, &records->receives, completion, wait->position);
    for (size_t i = cursors->receive;
         i < records->receives.count && records->receives.items[i].completion.position == wait->position; i++)
        if (records->receives.items[i].peer != NONE && moment_equal(records->receives.items[i].send, wait->cause))
            return &records->receives.items[i];
    SEEK(cursors->probe, &records->probes, call, wait->position);
    const struct probe *probe = cursors->probe < records->probes.count ? &records->probes.items[cursors->probe] : NULL;
    return probe && moment_equal(probe->found.send, wait->cause) ? &probe->found : NULL;
}

/* They are spread evenly over their gap. The calls that sent them are not known. */
static void gap_receives_add(const struct summing *summing, const struct location *location,
                             const struct gap_traffic *sum, struct flow_table *table)
{
    const struct gap *gap = location_gap_at(location, sum->call.position);
    struct stretch when = gap ? gap_times(location, gap) : (struct stretch){0, 0};
    uint64_t count = during_amount(summing->trace, location, sum->call.position, sum->count),
             bytes = during_amount(summing->trace, location, sum->call.position, sum->bytes),
             size = sum->bytes / sum->count;
    when = stretch_clamp(when, summing->trace->during);
    struct slice_cursor slice = {.slicing = summing->slicing};
    for (; count; when.from = slice.until) {
        struct flow flow = {{.sender = sum->peer,
                             .receiver = location->info.rank,
                             .slice = slice_cursor_move(&slice, when.from),
                             .send_call = OUTSIDE,
                             .receive_call = location_callpath(location, sum->call.position),
                             .size = size ? 64 - __builtin_clzll(size) : 0},
                            count,
                            .waiting = 0};
        if (slice.until < when.until)
            flow.messages = (unsigned __int128)count * (slice.until - when.from) / (when.until - when.from);
        flow.bytes = (unsigned __int128)bytes * flow.messages / count;
        count -= flow.messages;
        bytes -= flow.bytes;
        if (flow.messages)
            flow_table_add(table, &flow);
    }
}

static void sum_location(const struct summing *summing, uint32_t index, struct held_sends *held,
                         struct flow_table *table)
{
    const struct records *records = &summing->trace->locations.items[index].records;
    struct slice_cursor slice = {.slicing = summing->slicing};
    array_each (receive, &records->receives) {
        if (receive->peer == NONE)
            continue;
        bool counts = during_holds(summing->trace, moment_time(summing->trace, receive->completion));
        patan_time waiting = held_sends_take(held, receive);
        if (counts || waiting)
            flow_table_add(table, &(struct flow){key_of(summing, receive, &slice), counts,
                                                 counts ? sum_saturated(0, receive->bytes) : 0, waiting});
    }
    array_each (sum, &records->gap_traffic)
        if (sum->kind == TRAFFIC_RECEIVES)
            gap_receives_add(summing, &summing->trace->locations.items[index], sum, table);
    struct cursors cursors = {0};
    array_each (wait, &summing->waits[index]) {
        const struct receive *receive = catalog_has_trait(summing->catalog, wait->metric, PATAN_AWAITS_SEND)
                                            ? awaited_message(records, wait, &cursors)
                                            : NULL;
        if (receive && wait_length(summing->trace, wait))
            flow_table_add(
                table, &(struct flow){key_of(summing, receive, &slice), .waiting = wait_length(summing->trace, wait)});
    }
}

/* Mails the number of flows at each level. */
static void sum_process(uint32_t rank, void *context)
{
    const struct summing *summing = context;
    const struct process *process = &summing->trace->processes.items[rank];
    struct held_sends held = held_sends_collect(summing->exchange, process->first_location);
    struct flow_table *table = &summing->tables[rank];
    table->resolutions = &summing->resolutions;
    for (uint32_t thread = 0; thread < process->location_count; thread++)
        sum_location(summing, process->first_location + thread, &held, table);
    array_free(&held.all);
    id_map_free(&held.last_by_post);
    id_map_free(&table->flow_by_hash);
    array_trim(&table->flows);

    struct outbox outbox = {.from = process->first_location};
    struct flow_table coarse = {0};
    for (uint32_t level = 0; table->flows.count && level < summing->resolutions.grains.count; level++) {
        if (level > table->level) {
            struct flow_table coarser = flow_table_coarsened(coarse.resolutions ? &coarse : table, level);
            flow_table_free(&coarse);
            coarse = coarser;
        }
        size_t count = coarse.resolutions ? coarse.flows.count : table->flows.count;
        *outbox_push(&outbox, COLLECTOR, uint32_t) = level < table->level ? MOST_FLOWS + 1 : count;
    }
    flow_table_free(&coarse);
    exchange_hand_in(summing->exchange, &outbox);
}

/* Blocks of receivers share no flow, and each has at least as many as any of its ranks. */
static bool may_have_room(const struct summing *summing, const packet_array *counts, uint32_t level)
{
    uint64_t in_all = 0;
    uint32_t block = NONE, in_block = 0;
    array_each (packet, counts) {
        uint32_t own =
            summing->trace->locations.items[packet->from].info.rank / summing->resolutions.grains.items[level].ranks;
        uint32_t count = ((const uint32_t *)packet->bytes.items)[level];
        in_block = own == block ? in_block : 0;
        in_all += count - MIN(count, in_block);
        in_block = MAX(in_block, count);
        block = own;
    }
    return in_all <= MOST_FLOWS;
}

static void mail_flows(uint32_t rank, void *context)
{
    const struct summing *summing = context;
    struct outbox outbox = {.from = summing->trace->processes.items[rank].first_location};
    struct flow_table table = flow_table_coarsened(&summing->tables[rank], summing->level);
    flow_table_free(&summing->tables[rank]);
    array_each (flow, &table.flows)
        *outbox_push(&outbox, COLLECTOR, struct flow) = *flow;
    flow_table_free(&table);
    exchange_hand_in(summing->exchange, &outbox);
}

static void collect_flows(struct traffic *traffic, const struct summing *summing)
{
    struct flow_table table = {.resolutions = &summing->resolutions, .level = summing->level};
    exchange_each_received (const struct flow, flow, summing->exchange, COLLECTOR)
        flow_table_add(&table, flow);
    *traffic = (struct traffic){.grain = summing->resolutions.grains.items[table.level]};
    array_move(&traffic->flows, &table.flows);
    flow_table_free(&table);
    flows_sort(&traffic->flows);
    for (uint32_t slice = 0; slice < summing->slicing->count; slice += traffic->grain.slices)
        *array_push(&traffic->bounds) = summing->slicing->bounds[slice];
    *array_push(&traffic->bounds) = summing->slicing->bounds[summing->slicing->count];
}

void traffic_sum(struct traffic *traffic, const struct trace *trace, const struct catalog *catalog,
                 const detection_array *waits, const struct slicing *slicing, struct exchange *exchange)
{
    g_autofree struct flow_table *tables = g_new0(struct flow_table, trace->processes.count);
    struct summing summing = {
        .trace = trace, .waits = waits, .slicing = slicing, .exchange = exchange, .catalog = catalog, .tables = tables};
    resolutions_init(&summing.resolutions, trace, slicing->count);
    exchange_each_location(exchange, mail_held_sends, &summing);
    exchange_each_process(exchange, sum_process, &summing);
    packet_array counts = exchange_collect(exchange, COLLECTOR);
    while (summing.level + 1 < summing.resolutions.grains.count && !may_have_room(&summing, &counts, summing.level))
        summing.level++;
    packets_free(&counts);
    summing.level = network_max(exchange->network, summing.level);
    exchange_each_process(exchange, mail_flows, &summing);
    collect_flows(traffic, &summing);
    resolutions_free(&summing.resolutions);
}

void traffic_free(struct traffic *traffic)
{
    array_free(&traffic->bounds);
    array_free(&traffic->flows);
}
