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
        if (collective->communicator == NONE || collective->operation > PATAN_SCAN)
            continue;
        uint32_t node = node_of(location, collective->completion);
        tally_add(tally, METRIC_BYTES_COUT, node, collective->bytes_sent);
        tally_add(tally, METRIC_BYTES_CIN, node, collective->bytes_received);
        tally_add(tally, counts[collective->bytes_sent > 0][collective->bytes_received > 0], node, 1);
    }
}

static void profile_transfers(const struct location *location, struct tally *tally)
{
    static const enum base_metric counts[] = {[TRANSFER_PUT] = METRIC_COMMS_RMA_PUTS,
                                              [TRANSFER_GET] = METRIC_COMMS_RMA_GETS,
                                              [TRANSFER_ATOMIC] = METRIC_COMMS_RMA_ATOMICS};
    array_each (transfer, &location->records.transfers) {
        uint32_t node = node_of(location, transfer->call);
        tally_add(tally, METRIC_BYTES_PUT, node, transfer->bytes_put);
        tally_add(tally, METRIC_BYTES_GET, node, transfer->bytes_fetched);
        tally_add(tally, counts[transfer->kind], node, 1);
    }
}

void profile_location(const struct location *location, struct tally *tally)
{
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
