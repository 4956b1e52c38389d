#include "analyzer/replay/profile.h"

static void profile_time(const struct location *location, struct tally *tally)
{
    const struct entry *entries = location->timeline.entries.items;
    g_autofree patan_time *times = g_new0(patan_time, tally->width);
    int64_t *visits = tally_row(tally, METRIC_VISITS);
    for (size_t i = 0; i + 1 < location->timeline.entries.count; i++) {
        times[entries[i].node] += entries[i + 1].time - entries[i].time;
        visits[entries[i].node] += entries[i].kind == ENTRY_ENTER;
    }
    array_each (poll, &location->records.polls)
        tally_add(tally, METRIC_VISITS, entries[poll->call.position].node, poll->count - 1);
    for (uint32_t node = OUTSIDE + 1; node < tally->width; node++)
        tally_add(tally, location->tree.nodes.items[node].kind, node, times[node]);
}

static uint32_t node_of(const struct location *location, struct moment call)
{
    return location->timeline.entries.items[call.position].node;
}

static void profile_messages(const struct location *location, struct tally *tally)
{
    array_each (send, &location->records.sends) {
        if (send->peer != NONE) {
            tally_add(tally, METRIC_BYTES_SENT, node_of(location, send->start), send->bytes);
            tally_add(tally, send->bytes ? METRIC_COMMS_SEND : METRIC_SYNCS_SEND, node_of(location, send->start), 1);
        }
    }
    array_each (receive, &location->records.receives) {
        if (receive->peer != NONE) {
            uint32_t node = node_of(location, receive->completion);
            tally_add(tally, METRIC_BYTES_RCVD, node, receive->bytes);
            tally_add(tally, receive->bytes ? METRIC_COMMS_RECV : METRIC_SYNCS_RECV, node, 1);
        }
    }
}

static void profile_collectives(const struct location *location, struct tally *tally)
{
    static const enum base_metric counts[2][2] = {{METRIC_SYNCS_COLL, METRIC_COMMS_CDST},
                                                  {METRIC_COMMS_CSRC, METRIC_COMMS_CXCH}};
    array_each (collective, &location->records.collectives) {
        if (collective->communicator == NONE || !collective->completed ||
            (collective->operation > PATAN_SCAN && collective->operation != PATAN_NEIGHBOURHOOD))
            continue;
        uint32_t node = node_of(location, collective->completion);
        tally_add(tally, METRIC_BYTES_COUT, node, collective->bytes_sent);
        tally_add(tally, METRIC_BYTES_CIN, node, collective->bytes_received);
        tally_add(tally, counts[collective->bytes_sent > 0][collective->bytes_received > 0], node, 1);
    }
}

static void profile_transfers(const struct location *location, struct tally *tally)
{
    static const enum base_metric counts[] = {
        [RMA_PUT] = METRIC_COMMS_RMA_PUTS, [RMA_GET] = METRIC_COMMS_RMA_GETS, [RMA_ATOMIC] = METRIC_COMMS_RMA_ATOMICS};
    array_each (transfer, &location->records.rma_calls) {
        if (!rma_is_transfer(transfer))
            continue;
        uint32_t node = node_of(location, transfer->call);
        tally_add(tally, METRIC_BYTES_PUT, node, transfer->bytes_put);
        tally_add(tally, METRIC_BYTES_GET, node, transfer->bytes_fetched);
        tally_add(tally, counts[transfer->action], node, 1);
    }
}

/* Between two readings a location can be at several nodes, as around a fork. The longest stay gets the count. */
static void profile_counters(const struct trace *trace, const struct location *location, struct tally *tally)
{
    const struct entry *entries = location->timeline.entries.items;
    uint32_t previous = NONE, node = OUTSIDE;
    array_each (reading, &location->readings) {
        if (reading->position != previous) {
            patan_time longest = -1;
            for (size_t i = previous + 1; i <= reading->position; i++) {
                patan_time stay = i + 1 < location->timeline.entries.count ? entries[i + 1].time - entries[i].time : 0;
                if (stay >= longest) {
                    longest = stay;
                    node = entries[i].node;
                }
            }
            previous = reading->position;
        }
        if (trace->counters.items[reading->counter].metric != NONE)
            tally_add(tally, trace->counters.items[reading->counter].metric, node, reading->growth);
    }
}

static void add_idle_time(const struct trace *trace, const struct location *master, patan_time from, patan_time until,
                          struct tally *tally)
{
    const struct entry *entries = master->timeline.entries.items;
    size_t last = master->timeline.entries.count - 1;
    for (size_t i = timeline_search(&master->timeline, 0, last, from); i < last && entries[i].time < until; i++) {
        patan_time time = MIN(entries[i + 1].time, until) - MAX(entries[i].time, from);
        bool in_team = trace->tree.nodes.items[master->tree.nodes.items[entries[i].node].callpath].in_team;
        if (time > 0)
            tally_add_upwards(tally, in_team ? METRIC_OMP_LIMITED_PARALLELISM : METRIC_OMP_IDLE_THREADS,
                              entries[i].node, time);
    }
}

void profile_idle_worker(const struct trace *trace, const struct location *worker, struct tally *tally)
{
    patan_time idle_since = INT64_MIN;
    bool idle = true;
    array_each (entry, &worker->timeline.entries) {
        if (idle && entry->node != OUTSIDE)
            add_idle_time(trace, &trace->locations.items[worker->master], idle_since, entry->time, tally);
        if (!idle)
            idle_since = entry->time;
        idle = entry->node == OUTSIDE;
    }
    add_idle_time(trace, &trace->locations.items[worker->master], idle ? idle_since : INT64_MAX, INT64_MAX, tally);
}

void profile_location(const struct trace *trace, const struct location *location, struct tally *tally)
{
    profile_counters(trace, location, tally);
    profile_time(location, tally);
    profile_messages(location, tally);
    profile_collectives(location, tally);
    profile_transfers(location, tally);
    for (uint32_t metric = BASE_METRIC_COUNT; metric-- > 0;) {
        uint32_t parent = tally->catalog->metrics.items[metric].parent;
        for (uint32_t node = 0; parent != NONE && tally->rows[metric] && node < tally->width; node++)
            tally_add(tally, parent, node, tally->rows[metric][node]);
    }
}
