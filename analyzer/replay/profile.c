#include "analyzer/replay/profile.h"

/* What a location did in the table's present slice; adding it entry by entry would take twice as long. */
struct stay {
    patan_time time;
    int64_t visits;
};

static void stays_flush(struct stay *stays, struct location *location, struct sum_table *table)
{
    for (uint32_t node = OUTSIDE + 1; node < table->width; node++) {
        uint32_t kind = location->tree.nodes.items[node].kind;
        if (!stays[node].time && !stays[node].visits && table->rows[kind])
            continue;
        patan_time counted = (patan_time)sum_table_counted(table, stays[node].time);
        location->computation += node_work(&location->tree, node, counted);
        location->outside_mpi += kind_is_mpi(kind) ? 0 : counted;
        sum_table_add(table, kind, node, stays[node].time);
        sum_table_add(table, METRIC_VISITS, node, stays[node].visits);
        stays[node] = (struct stay){0};
    }
}

/* Whether an enter lies in a gap. `gap` is an index that follows the positions. */
static bool is_resumed(const struct location *location, size_t *gap, size_t position)
{
    while (*gap + 1 < location->gaps.count && location->gaps.items[*gap].end <= position)
        ++*gap;
    return position >= location->gaps.items[*gap].first && position < location->gaps.items[*gap].end;
}

static void profile_time(struct location *location, struct sum_table *table)
{
    const struct entry *entries = location->timeline.entries.items;
    g_autofree struct stay *stays = g_new0(struct stay, table->width);
    size_t gap = 0;
    sum_table_seek(table, location->timeline.entries.count ? entries[0].time : 0);
    for (size_t i = 0; i + 1 < location->timeline.entries.count; i++) {
        struct stay *stay = &stays[entries[i].node];
        patan_time from = entries[i].time;
        stay->visits +=
            entries[i].kind == ENTRY_ENTER && !(G_UNLIKELY(location->gaps.count) && is_resumed(location, &gap, i));
        for (; G_UNLIKELY(entries[i + 1].time >= table->period.until); sum_table_seek(table, from)) {
            stay->time += table->period.until - from;
            from = table->period.until;
            stays_flush(stays, location, table);
        }
        stay->time += entries[i + 1].time - from;
    }
    stays_flush(stays, location, table);
    array_each (poll, &location->records.polls)
        sum_table_add(table, METRIC_VISITS, sum_table_seek_call(table, location, poll->call.position), poll->count - 1);
}

static void profile_gaps(const struct location *location, struct sum_table *table)
{
    array_each (sum, &location->gap_sums)
        sum_table_add(table, sum->metric, sum_table_seek_call(table, location, sum->position), sum->amount);
}

static void profile_samples(const struct location *location, struct sum_table *table)
{
    array_each (sample, &location->samples) {
        sum_table_seek_call(table, location, sample->position);
        sum_table_add(table, METRIC_SAMPLES, sample->node, sample->count);
    }
}

/* An OpenMP worker that waits between two teams is late for the second. */
static void profile_core_waits(const struct location *location, struct sum_table *table)
{
    const struct entry *entries = location->timeline.entries.items;
    uint32_t at = 0;
    array_each (wait, &location->core_waits) {
        patan_time time = core_wait_time(location, wait);
        for (at = MAX(at, wait->position); at + 1 < location->timeline.entries.count && entries[at].node == OUTSIDE;)
            at++;
        if (time <= 0 || entries[at].node == OUTSIDE)
            continue;
        patan_time until = entries[wait->position + 1].time;
        sum_table_add_time(table, METRIC_CORE_WAIT, entries[at].node, (struct stretch){until - time, until});
    }
}

static void profile_messages(const struct location *location, struct sum_table *table)
{
    array_each (send, &location->records.departures) {
        if (send->peer != NONE) {
            uint32_t node = sum_table_seek_call(table, location, send->start.position);
            sum_table_add(table, METRIC_BYTES_SENT, node, send->bytes);
            sum_table_add(table, send->bytes ? METRIC_COMMS_SEND : METRIC_SYNCS_SEND, node, 1);
        }
    }
    array_each (receive, &location->records.receives) {
        if (receive->peer != NONE) {
            uint32_t node = sum_table_seek_call(table, location, receive->completion.position);
            sum_table_add(table, METRIC_BYTES_RCVD, node, receive->bytes);
            sum_table_add(table, receive->bytes ? METRIC_COMMS_RECV : METRIC_SYNCS_RECV, node, 1);
        }
    }
}

static void profile_collectives(const struct location *location, struct sum_table *table)
{
    static const enum base_metric counts[2][2] = {{METRIC_SYNCS_COLL, METRIC_COMMS_CDST},
                                                  {METRIC_COMMS_CSRC, METRIC_COMMS_CXCH}};
    array_each (collective, &location->records.collectives) {
        if (collective->communicator == NONE || !collective->completed ||
            (collective->operation > PATAN_SCAN && collective->operation != PATAN_NEIGHBOURHOOD))
            continue;
        uint32_t node = sum_table_seek_call(table, location, collective->completion.position);
        sum_table_add(table, METRIC_BYTES_COUT, node, collective->bytes_sent);
        sum_table_add(table, METRIC_BYTES_CIN, node, collective->bytes_received);
        sum_table_add(table, counts[collective->bytes_sent > 0][collective->bytes_received > 0], node, 1);
    }
}

static void profile_transfers(const struct location *location, struct sum_table *table)
{
    static const enum base_metric counts[] = {
        [RMA_PUT] = METRIC_COMMS_RMA_PUTS, [RMA_GET] = METRIC_COMMS_RMA_GETS, [RMA_ATOMIC] = METRIC_COMMS_RMA_ATOMICS};
    array_each (transfer, &location->records.rma_calls) {
        if (!rma_is_transfer(transfer))
            continue;
        uint32_t node = sum_table_seek_call(table, location, transfer->call.position);
        sum_table_add(table, METRIC_BYTES_PUT, node, transfer->bytes_put);
        sum_table_add(table, METRIC_BYTES_GET, node, transfer->bytes_fetched);
        sum_table_add(table, counts[transfer->action], node, 1);
    }
}

static void profile_files(const struct location *location, struct sum_table *table)
{
    static const enum base_metric counts[] = {
        [PATAN_IO_READ] = METRIC_IO_READS,  [PATAN_IO_WRITE] = METRIC_IO_WRITES, [PATAN_IO_OPEN] = METRIC_IO_OPENS,
        [PATAN_IO_CLOSE] = METRIC_IO_CALLS, [PATAN_IO_SYNC] = METRIC_IO_SYNCS,   [PATAN_IO_OTHER] = METRIC_IO_CALLS};
    array_each (access, &location->records.file_accesses) {
        uint32_t node = sum_table_seek_call(table, location, access->call.position);
        sum_table_add(table, access->operation == PATAN_IO_READ ? METRIC_IO_BYTES_READ : METRIC_IO_BYTES_WRITTEN, node,
                      access->bytes);
        sum_table_add(table, counts[access->operation], node, access->count);
        if (access->is_first && access->count > 1)
            sum_table_add(table, METRIC_VISITS, node, access->count - 1);
    }
}

static void profile_copies(const struct location *location, struct sum_table *table)
{
    array_each (operation, &location->operations)
        sum_table_add(table, METRIC_DEVICE_BYTES, sum_table_seek_call(table, location, operation->enter),
                      operation->bytes);
}

static struct stretch stay_at(const struct location *location, size_t position)
{
    const struct entry *entries = location->timeline.entries.items;
    return (struct stretch){entries[position].time,
                            entries[MIN(position + 1, location->timeline.entries.count - 1)].time};
}

static patan_time stay_core_wait(const struct location *location, uint32_t position)
{
    size_t i = array_count_leading(wait, &location->core_waits, wait->position < position);
    bool has_wait = i < location->core_waits.count && location->core_waits.items[i].position == position;
    return has_wait ? core_wait_time(location, &location->core_waits.items[i]) : 0;
}

/*
 * Between two readings a location can be at several nodes, as around a fork. The longest stay gets the count; or the
 * sampled ones do by their lengths, if they are as long together. Nothing is counted off the CPU or in a flush.
 */
static void counter_charge(const struct trace *trace, const struct location *location, uint32_t first,
                           const struct counter_reading *reading, struct sum_table *table)
{
    const struct entry *entries = location->timeline.entries.items;
    const struct call_node *nodes = location->tree.nodes.items;
    uint32_t metric = trace->counters.items[reading->counter].metric, longest = reading->position;
    patan_time sampled = 0, most = -1;
    for (uint32_t i = first; i <= reading->position; i++) {
        patan_time length = stay_at(location, i).until - entries[i].time;
        if (nodes[entries[i].node].kind == METRIC_OVERHEAD || node_is_off_cpu(trace, &location->tree, entries[i].node))
            continue;
        sampled += nodes[entries[i].node].pool != NONE ? length : 0;
        length -= stay_core_wait(location, i);
        longest = length >= most ? i : longest;
        most = MAX(most, length);
    }
    uint64_t left = reading->growth;
    sampled = sampled >= most ? sampled : 0;
    for (uint32_t i = first; sampled; i++) {
        if (nodes[entries[i].node].pool == NONE || node_is_off_cpu(trace, &location->tree, entries[i].node))
            continue;
        struct stretch stay = stay_at(location, i);
        uint64_t part = (unsigned __int128)left * (stay.until - stay.from) / sampled;
        sum_table_spread(table, metric, entries[i].node, part, stay);
        left -= part;
        sampled -= stay.until - stay.from;
    }
    sum_table_spread(table, metric, entries[longest].node, left, stay_at(location, longest));
}

static void profile_counters(const struct trace *trace, const struct location *location, struct sum_table *table)
{
    uint32_t first = 0, previous = NONE;
    array_each (reading, &location->readings) {
        if (reading->position != previous)
            first = previous + 1;
        previous = reading->position;
        if (trace->counters.items[reading->counter].metric != NONE)
            counter_charge(trace, location, first, reading, table);
    }
}

void profile_location(const struct trace *trace, struct location *location, struct sum_table *table)
{
    sum_table_follow(table, location);
    profile_counters(trace, location, table);
    profile_time(location, table);
    profile_gaps(location, table);
    profile_samples(location, table);
    profile_core_waits(location, table);
    profile_messages(location, table);
    profile_collectives(location, table);
    profile_transfers(location, table);
    profile_files(location, table);
    profile_copies(location, table);
    sum_table_sum_upwards(table, 0, BASE_METRIC_COUNT);
}
