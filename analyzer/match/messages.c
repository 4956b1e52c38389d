/* Each process mails its sends to their receivers, which pair them with their receives in posting order. */
#include "analyzer/match/channels.h"
#include "analyzer/match/match.h"
#include "analyzer/match/omissions.h"
#include "analyzer/support/failure.h"
#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"

struct outcome {
    uint64_t matched;
    struct unmatched sends, receives;
};

struct matching {
    struct trace *trace;
    struct exchange *exchange;
    ARRAY(struct outcome) outcomes; /* By the worker's own processes. */
    struct channels **channels;     /* Likewise. Each is NULL unless the trace has gaps. */
};

static void mail_omissions(uint32_t rank, void *context)
{
    struct matching *matching = context;
    omissions_settle(matching->trace, rank);
    array_sort(&matching->trace->processes.items[rank].records.sends,
               moment_before(matching->trace, a->start, b->start));
    channels_mail_omissions(matching->trace, rank, matching->exchange);
}

static void collect_omissions(uint32_t rank, void *context)
{
    struct matching *matching = context;
    matching->channels[rank - matching->exchange->processes.first] =
        channels_collect(matching->trace, rank, matching->exchange);
}

/* The latest goes first, so that the array of sends can give back its memory as the packets grow. */
static void mail_sends(uint32_t rank, void *context)
{
    enum { SENDS_PER_TRIM = 1 << 14 };
    struct matching *matching = context;
    const struct process *processes = matching->trace->processes.items;
    struct records *records = &matching->trace->processes.items[rank].records;
    struct outbox outbox = {.from = processes[rank].first_location};
    array_sort(&records->sends, moment_before(matching->trace, a->start, b->start));
    array_reserve(&records->departures, records->sends.count);
    records->departures.count = records->sends.count;
    while (records->sends.count) {
        size_t index = --records->sends.count;
        const struct send *send = &records->sends.items[index];
        records->departures.items[index] = (struct departure){send->bytes, send->peer, send->start};
        if (send->peer != NONE && send->event != NONE)
            *outbox_push(&outbox, processes[send->peer].first_location, struct envelope) =
                (struct envelope){send->communicator, send->tag, send->event, send->start, send->done, 0};
        if (index % SENDS_PER_TRIM == 0)
            array_trim(&records->sends);
    }
    exchange_hand_in(matching->exchange, &outbox);
}

static void inbox_add(struct inbox *inbox, uint32_t rank, const struct packet *packet)
{
    struct source source = {.rank = rank,
                            .count = packet->bytes.count / sizeof(struct envelope),
                            .envelopes = (struct envelope *)packet->bytes.items};
    for (uint32_t i = 0; i < source.count; i++) {
        struct envelope *envelope = &source.envelopes[i];
        uint32_t next = id_map_put(&source.head_by_channel, id_pair(envelope->communicator, envelope->tag), i);
        envelope->next = MIN(next, source.count);
    }
    id_map_put(&inbox->source_by_rank, rank, inbox->sources.count);
    *array_push(&inbox->sources) = source;
}

static void inbox_close(struct inbox *inbox, uint32_t rank, struct process *process, struct unmatched *never_received)
{
    array_each (source, &inbox->sources) {
        for (uint32_t i = source->count; i-- > 0;) {
            const struct envelope *envelope = &source->envelopes[i];
            if (envelope->next != NONE) {
                unmatched_merge(never_received, (struct unmatched){1, source->rank, rank, envelope->tag});
                *array_push(&process->unreceived) =
                    (struct unreceived){source->rank, envelope->communicator, envelope->tag};
            }
        }
        id_map_free(&source->head_by_channel);
    }
    array_free(&inbox->sources);
    id_map_free(&inbox->source_by_rank);
}

/*
 * A probe sees the oldest message that no receive posted before it takes. Only the first probe of a message can have
 * waited for it, but all are kept, chained from the message until its receive turns up.
 */
struct probing {
    size_t done;
    struct id_map last_probe_by_envelope;
    ARRAY(uint32_t) earlier_probe;
};

static void probes_look(struct probing *probing, const struct trace *trace, struct records *records,
                        struct inbox *inbox, struct channels *channels, struct moment until)
{
    for (; probing->done < records->probes.count; probing->done++) {
        const struct probe *probe = &records->probes.items[probing->done];
        if (moment_before(trace, until, probe->call))
            return;
        const struct envelope *seen = channels ? channels_find(channels, &probe->found, false, &(bool){0})
                                               : inbox_find(inbox, &probe->found, false);
        if (seen)
            probing->earlier_probe.items[probing->done] =
                id_map_put(&probing->last_probe_by_envelope, (uintptr_t)seen, probing->done);
    }
}

static void probes_resolve(struct probing *probing, struct records *records, const struct envelope *envelope,
                           const struct receive *receive)
{
    uint32_t probe = id_map_take(&probing->last_probe_by_envelope, (uintptr_t)envelope);
    for (; probe != NONE; probe = probing->earlier_probe.items[probe])
        records->probes.items[probe].found = *receive;
}

/* A send whose receive is in a gap may have waited for it. The matched ones have lost their event. */
static void unmeasured_mail(const struct inbox *inbox, const struct process *process, struct exchange *exchange)
{
    struct outbox outbox = {.from = process->first_location};
    array_each (source, &inbox->sources)
        for (const struct envelope *envelope = source->envelopes; envelope < source->envelopes + source->count;
             envelope++)
            if (envelope->event != NONE)
                *outbox_push(&outbox, envelope->done.location, uint64_t) = envelope->done.position;
    exchange_hand_in(exchange, &outbox);
}

static void unmeasured_collect(uint32_t index, void *context)
{
    const struct matching *matching = context;
    exchange_each_received (const uint64_t, position, matching->exchange, index)
        *array_push(&matching->trace->locations.items[index].unmeasured) = *position;
}

static void pair_receives(uint32_t rank, void *context)
{
    struct matching *matching = context;
    const struct trace *trace = matching->trace;
    struct process *process = &trace->processes.items[rank];
    struct records *records = &process->records;
    packet_array packets = exchange_collect(matching->exchange, process->first_location);
    struct inbox inbox = {0};
    array_each (packet, &packets)
        inbox_add(&inbox, trace->locations.items[packet->from].info.rank, packet);
    array_sort(&records->receives, moment_before(trace, a->post, b->post));
    array_sort(&records->probes, moment_before(trace, a->call, b->call));

    struct channels *channels = matching->channels[rank - matching->exchange->processes.first];
    if (channels)
        channels_open(channels, &inbox);

    struct outcome outcome = {0};
    struct probing probing = {0};
    array_of_zeros(&probing.earlier_probe, records->probes.count);
    array_each (receive, &records->receives) {
        if (receive->peer == NONE)
            continue;
        probes_look(&probing, trace, records, &inbox, channels, receive->post);
        bool is_lost = true;
        struct envelope *envelope =
            channels ? channels_find(channels, receive, true, &is_lost) : inbox_find(&inbox, receive, true);
        if (!envelope) {
            if (is_lost)
                unmatched_merge(&outcome.receives, (struct unmatched){1, receive->peer, rank, receive->tag});
            continue;
        }
        receive->send = envelope->start;
        receive->send_done = envelope->done;
        receive->send_event = envelope->event;
        envelope->event = NONE;
        outcome.matched++;
        if (probing.last_probe_by_envelope.count)
            probes_resolve(&probing, records, envelope, receive);
    }
    if (channels) {
        channels_close(channels, &outcome.sends, &outcome.receives);
        unmeasured_mail(&inbox, process, matching->exchange);
    }
    inbox_close(&inbox, rank, process, &outcome.sends);
    matching->outcomes.items[rank - matching->exchange->processes.first] = outcome;
    id_map_free(&probing.last_probe_by_envelope);
    array_free(&probing.earlier_probe);
    packets_free(&packets);
}

static void unmatched_report(struct unmatched unmatched, const char *trouble, GPtrArray *warnings)
{
    g_autofree char *count = text_count(unmatched.count, "message");
    if (unmatched.count)
        warn(warnings, "%s %s, such as from rank %u to rank %u with tag %u: waits for them are not counted", count,
             trouble, unmatched.sender, unmatched.receiver, unmatched.tag);
}

static bool messages_are_uncounted(const struct trace *trace, const struct exchange *exchange)
{
    bool found = false;
    span_each (rank, exchange->processes)
        array_each (omission, &trace->processes.items[rank].records.omissions)
            found |= omission->kind <= OMITTED_RECEIVES && omission->peer == NONE;
    return network_max(exchange->network, found);
}

struct message_counts match_messages(struct trace *trace, struct exchange *exchange, GPtrArray *warnings)
{
    size_t own = exchange->processes.end - exchange->processes.first;
    g_autofree struct channels **channels = g_new0(struct channels *, own + 1);
    struct matching matching = {trace, exchange, {.count = own}, channels};
    array_reserve(&matching.outcomes, own);
    bool has_gaps = gaps_last_end(trace, exchange) != INT64_MIN;
    if (has_gaps) {
        exchange_each_process(exchange, mail_omissions, &matching);
        exchange_each_process(exchange, collect_omissions, &matching);
    }
    exchange_each_process(exchange, mail_sends, &matching);
    exchange_each_process(exchange, pair_receives, &matching);
    if (has_gaps)
        exchange_each_location(exchange, unmeasured_collect, &matching);

    struct outcome all = {0};
    network_gather(exchange->network, &matching.outcomes);
    array_each (outcome, &matching.outcomes) {
        all.matched += outcome->matched;
        unmatched_merge(&all.sends, outcome->sends);
        unmatched_merge(&all.receives, outcome->receives);
    }
    array_free(&matching.outcomes);
    /* The recorder has said why they are uncounted. */
    if (messages_are_uncounted(trace, exchange))
        return (struct message_counts){.matched = all.matched};
    unmatched_report(all.sends, "sent but never received", warnings);
    unmatched_report(all.receives, "received but never sent", warnings);
    return (struct message_counts){all.matched, all.sends.count, all.receives.count};
}
