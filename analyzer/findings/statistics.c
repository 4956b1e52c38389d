#include "analyzer/findings/statistics.h"

#include "analyzer/model/devices.h"
#include "analyzer/replay/severities.h"

struct measuring {
    const struct trace *trace;
    struct exchange *exchange;
    struct stretch phase;
};

/* Statistics that are added up by a key of two numbers. */
struct sums {
    statistic_array statistics;
    struct id_map index_by_key;
};

static inline void sums_add(struct sums *sums, uint64_t key, struct statistic statistic)
{
    uint32_t index = id_map_number(&sums->index_by_key, key);
    if (index < sums->statistics.count)
        sums->statistics.items[index].value += statistic.value;
    else
        *array_push(&sums->statistics) = statistic;
}

static void sums_mail(struct sums *sums, struct outbox *outbox)
{
    array_each (statistic, &sums->statistics)
        if (statistic->value)
            *outbox_push(outbox, COLLECTOR, struct statistic) = *statistic;
    array_free(&sums->statistics);
    id_map_free(&sums->index_by_key);
}

/* A recorder that sees only MPI leaves the computation where the time before MPI_Init is. Returns it if that is
 * nowhere. */
static patan_time measure_unnamed(const struct trace *trace, const struct location *location, struct outbox *outbox)
{
    const struct entry *entries = location->timeline.entries.items;
    uint32_t last = location->timeline.entries.count - 1;
    if (location->facts.initialised == INT64_MAX)
        return 0;
    uint32_t first = timeline_search(&location->timeline, 0, last, location->facts.initialised - 1);
    uint32_t top = location_callpath(location, first);
    while (top != OUTSIDE && kind_is_mpi(trace->tree.nodes.items[top].kind))
        top = trace->tree.nodes.items[top].parent;
    if (top != OUTSIDE && callpath_region(trace, top)->role != ROLE_PROGRAM)
        return 0;
    patan_time end = location->facts.finalising == INT64_MIN ? INT64_MAX : location->facts.finalising;
    struct statistic unnamed = {STATISTIC_UNNAMED, outbox->from, .callpath = top};
    for (uint32_t i = first; i < last && entries[i].time < end; i++)
        if (entries[i].time >= location->facts.initialised && location_callpath(location, i) == top)
            unnamed.value += during_stay(trace, location, i);
    unnamed.value = top == OUTSIDE ? MAX(unnamed.value - location->facts.paused, 0) : unnamed.value;
    *outbox_push(outbox, COLLECTOR, struct statistic) = unnamed;
    return top == OUTSIDE ? unnamed.value : 0;
}

static void measure_time(const struct trace *trace, const struct location *location, struct stretch phase,
                         struct outbox *outbox)
{
    const struct entry *entries = location->timeline.entries.items;
    size_t last = location->timeline.entries.count - 1;
    patan_time nowhere = measure_unnamed(trace, location, outbox);
    struct statistic useful = {STATISTIC_USEFUL, outbox->from, .value = location->computation + nowhere};
    struct statistic outside = {STATISTIC_OUTSIDE_MPI, outbox->from, .value = location->outside_mpi + nowhere};
    const struct stretch ends[] = {{trace->during.from, phase.from}, {phase.until, trace->during.until}};
    for (const struct stretch *end = ends; end < ends + G_N_ELEMENTS(ends); end++) {
        for (size_t i = timeline_search(&location->timeline, 0, last, end->from);
             i < last && entries[i].time < end->until; i++) {
            patan_time time = MAX(0, MIN(entries[i + 1].time, end->until) - MAX(entries[i].time, end->from));
            uint32_t kind = location->tree.nodes.items[entries[i].node].kind;
            useful.value -= node_work(&location->tree, entries[i].node, time);
            outside.value -= kind == NONE || kind_is_mpi(kind) ? 0 : time;
        }
    }
    *outbox_push(outbox, COLLECTOR, struct statistic) = useful;
    *outbox_push(outbox, COLLECTOR, struct statistic) = outside;
}

/* A gap does not say who led a region. A worker did if it is also in a region around that one. */
static void measure_runs(const struct trace *trace, const struct location *location, struct outbox *outbox)
{
    struct sums sums = {0};
    struct id_map entered = {0};
    array_each (membership, &location->memberships) {
        if (membership->enter == NONE)
            continue;
        uint32_t callpath = location_callpath(location, membership->enter);
        if (location->gaps.count)
            id_map_put(&entered, callpath, 0);
        if (membership->is_master && !location_gap_at(location, membership->enter))
            sums_add(&sums, callpath,
                     (struct statistic){STATISTIC_RUNS, outbox->from, callpath,
                                        .value = during_amount(trace, location, membership->enter, 1)});
    }
    array_each (sum, &location->gap_sums) {
        uint32_t callpath = location_callpath(location, sum->position), outer = callpath;
        if (sum->metric != METRIC_VISITS || callpath == OUTSIDE ||
            callpath_region(trace, callpath)->role != ROLE_PARALLEL)
            continue;
        id_map_put(&entered, callpath, 0);
        do
            outer = trace->tree.nodes.items[outer].parent;
        while (outer != OUTSIDE && id_map_get(&entered, outer) == NONE);
        if (location->master == NONE || outer != OUTSIDE)
            sums_add(&sums, callpath,
                     (struct statistic){
                         STATISTIC_RUNS, outbox->from, callpath,
                         .value = during_amount(trace, location, sum->position, MIN(sum->amount, UINT64_C(1) << 40))});
    }
    id_map_free(&entered);
    sums_mail(&sums, outbox);
}

static void measure_messages(const struct trace *trace, const struct process *process, struct outbox *outbox)
{
    struct sums sums = {0};
    array_each (send, &process->records.departures) {
        uint32_t callpath = location_callpath(&trace->locations.items[send->start.location], send->start.position);
        if (send->peer != NONE && during_holds(trace, moment_time(trace, send->start)))
            sums_add(&sums, id_pair(callpath, send->peer),
                     (struct statistic){STATISTIC_MESSAGES, outbox->from, callpath, send->peer, .value = 1});
    }
    array_each (sum, &process->records.gap_traffic) {
        uint32_t callpath = moment_callpath(trace, sum->call);
        if (sum->kind == TRAFFIC_SENDS)
            sums_add(&sums, id_pair(callpath, sum->peer),
                     (struct statistic){STATISTIC_MESSAGES, outbox->from, callpath, sum->peer,
                                        .value = during_amount(trace, &trace->locations.items[sum->call.location],
                                                               sum->call.position, sum->count)});
    }
    struct id_map busiest_by_callpath = {0};
    array_each (statistic, &sums.statistics) {
        uint32_t busiest = id_map_get(&busiest_by_callpath, statistic->callpath);
        if (busiest != NONE && sums.statistics.items[busiest].value >= statistic->value) {
            statistic->value = 0;
            continue;
        }
        if (busiest != NONE)
            sums.statistics.items[busiest].value = 0;
        id_map_put(&busiest_by_callpath, statistic->callpath, statistic - sums.statistics.items);
    }
    id_map_free(&busiest_by_callpath);
    sums_mail(&sums, outbox);
}

static void measure_collectives(const struct trace *trace, const struct location *location, struct outbox *outbox)
{
    struct sums sums = {0};
    array_each (op, &location->records.collectives) {
        if (op->communicator == NONE || !during_holds(trace, moment_time(trace, op->completion)))
            continue;
        uint32_t callpath = location_callpath(location, op->completion.position);
        bool has_one_partner =
            (op->operation == PATAN_ONE_TO_ALL || op->operation == PATAN_ALL_TO_ONE) && op->member != op->root;
        size_t partners = has_one_partner ? 1
                          : op->operation == PATAN_NEIGHBOURHOOD && op->sources != NONE
                              ? trace->groups.items[op->sources].processes.count
                              : communicator_size(trace, op->communicator);
        sums_add(&sums, callpath,
                 (struct statistic){
                     STATISTIC_PARTNER_BYTES, outbox->from, callpath,
                     .value = (int64_t)MIN(MAX(op->bytes_sent, op->bytes_received) / MAX(partners, 1), INT32_MAX)});
    }
    array_each (sum, &location->records.gap_traffic) {
        uint32_t callpath = location_callpath(location, sum->call.position);
        if (sum->kind == TRAFFIC_COLLECTIVES)
            sums_add(&sums, callpath,
                     (struct statistic){STATISTIC_PARTNER_BYTES, outbox->from, callpath,
                                        .value = during_amount(trace, location, sum->call.position, sum->bytes)});
    }
    sums_mail(&sums, outbox);
}

static void measure_locks(const struct trace *trace, const struct location *location, struct outbox *outbox)
{
    struct sums sums = {0};
    struct id_map pair_by_callpaths = {0};
    array_each (sync, &location->records.syncs) {
        if (sync->awaited.location == NONE || !sync_is_for_lock(sync->kind))
            continue;
        patan_time until = MIN(moment_time(trace, sync->awaited), trace_time(trace, sync->call.location, sync->end));
        struct statistic statistic = {
            STATISTIC_LOCK,
            outbox->from,
            location_callpath(location, sync->call.position),
            location_callpath(&trace->locations.items[sync->awaited.location], sync->awaited.position),
            (uint32_t)sync->object,
            sync->name,
            during_length(trace, (struct stretch){moment_time(trace, sync->call), until})};
        if (statistic.value > 0)
            sums_add(&sums,
                     id_pair(id_map_number(&pair_by_callpaths, id_pair(statistic.callpath, statistic.other)),
                             statistic.lock),
                     statistic);
    }
    id_map_free(&pair_by_callpaths);
    sums_mail(&sums, outbox);
}

static void measure_device(const struct trace *trace, const struct device *device, struct stretch phase,
                           struct outbox *outbox)
{
    for (enum statistic_kind kind = STATISTIC_BUSY; kind <= STATISTIC_IN_KERNELS; kind++) {
        busy_array busy = device_find_busy(trace, device, ONLY_INCLUDED | (kind == STATISTIC_BUSY ? 0 : ONLY_KERNELS));
        *outbox_push(outbox, COLLECTOR, struct statistic) =
            (struct statistic){kind, outbox->from, .value = busy_time_within(&busy, phase)};
        array_free(&busy);
    }
}

static void measure_location(uint32_t index, void *context)
{
    const struct measuring *measuring = context;
    const struct trace *trace = measuring->trace;
    const struct location *location = &trace->locations.items[index];
    struct outbox outbox = {.from = index};
    if (location_is_active_thread(location))
        measure_time(trace, location, measuring->phase, &outbox);
    if (location_is_stream(location) && trace->devices.items[location->info.device].streams.items[0] == index)
        measure_device(trace, &trace->devices.items[location->info.device], measuring->phase, &outbox);
    if (location->info.thread == 0)
        measure_messages(trace, &trace->processes.items[location->info.rank], &outbox);
    measure_runs(trace, location, &outbox);
    measure_collectives(trace, location, &outbox);
    measure_locks(trace, location, &outbox);
    exchange_hand_in(measuring->exchange, &outbox);
}

statistic_array statistics_gather(const struct trace *trace, struct exchange *exchange)
{
    statistic_array statistics = {0};
    exchange_each_location(exchange, measure_location,
                           &(struct measuring){trace, exchange, working_phase_bounds(trace)});
    exchange_collect_into(&statistics, exchange, COLLECTOR);
    return statistics;
}
