#include "analyzer/match/channels.h"

#include "analyzer/match/omissions.h"
#include "common/channel_sum.h"

struct tally {
    uint64_t count, sum;
};

struct channel {
    uint32_t peer, communicator;
    uint32_t tag; /* The latest. */
    struct tally sent, received;
    patan_time unknown_until;
    uint32_t series;             /* A series of sends has no omission in it. This is the latest one's number. */
    const struct envelope *base; /* Where the two sums last agreed; NULL if the receiver has omitted something since. */
};

/* Omitted sends, and how many mailed ones came before them. */
struct notice {
    struct omission omission;
    uint32_t sender, envelopes;
};

/* One process's, in one direction. Only the channels with omissions are here. */
struct channels {
    const struct trace *trace;
    uint32_t rank;
    struct process *process;
    struct inbox *inbox;
    ARRAY(struct channel) all;
    struct id_map number_by_pair, channel_by_class;
    struct id_map uncounted; /* The communicators with messages that nobody counted. NONE stands for all. */
    size_t cursor;           /* Among the process's omissions. */
    ARRAY(struct notice) notices;
    struct id_map envelope_by_sum, series_by_envelope;
};

static uint64_t class_key(uint32_t pair, uint32_t tag)
{
    return id_pair(pair, tag_class(tag));
}

static struct channel *channel_find(const struct channels *channels, uint32_t communicator, uint32_t peer, uint32_t tag)
{
    uint32_t pair = id_map_get(&channels->number_by_pair, id_pair(communicator, peer));
    uint32_t index = id_map_get(&channels->channel_by_class, class_key(pair, tag));
    return index == NONE ? NULL : &channels->all.items[index];
}

static struct channel *channel_add(struct channels *channels, uint32_t communicator, uint32_t peer, uint32_t tag)
{
    uint32_t pair = id_map_number(&channels->number_by_pair, id_pair(communicator, peer));
    return array_find_or_add(&channels->all, &channels->channel_by_class, class_key(pair, tag), peer, communicator, tag,
                             .unknown_until = INT64_MIN);
}

static bool is_uncounted(const struct channels *channels, uint32_t communicator)
{
    return id_map_get(&channels->uncounted, communicator) != NONE || id_map_get(&channels->uncounted, NONE) != NONE;
}

static void tally_add(struct tally *tally, uint64_t count, uint64_t sum)
{
    tally->count += count;
    tally->sum += sum;
}

/* The next omission of that kind on a known channel, which its `channel` has taken note of. */
static const struct omission *omission_take(struct channels *channels, enum omission_kind kind,
                                            const struct moment *until, struct channel **channel)
{
    for (const struct omission *next;
         (next = omissions_next(channels->trace, &channels->process->records, &channels->cursor, until));) {
        if (next->kind == kind && next->peer == NONE) {
            id_map_put(&channels->uncounted, next->communicator, 0);
        } else if (next->kind == kind) {
            *channel = channel_add(channels, next->communicator, next->peer, next->tag);
            order_note_omission(channels->trace, next, &(*channel)->unknown_until);
            return next;
        }
    }
    return NULL;
}

static void channels_clear(struct channels *channels)
{
    array_free(&channels->all);
    array_free(&channels->notices);
    id_map_free(&channels->number_by_pair);
    id_map_free(&channels->channel_by_class);
    id_map_free(&channels->uncounted);
    id_map_free(&channels->envelope_by_sum);
    id_map_free(&channels->series_by_envelope);
}

/* ---- The sender ---- */

static void notice_mail(const struct channels *channels, struct outbox *outbox, const struct id_map *last_by_peer,
                        struct omission omission)
{
    *outbox_push(outbox, channels->trace->processes.items[omission.peer].first_location, struct notice) =
        (struct notice){omission, channels->rank, id_map_get(last_by_peer, omission.peer) + 1};
}

void channels_mail_omissions(const struct trace *trace, uint32_t rank, struct exchange *exchange)
{
    struct channels channels = {trace, rank, .process = &trace->processes.items[rank]};
    struct outbox outbox = {.from = channels.process->first_location};
    struct id_map last_by_peer = {0};
    struct channel *channel;
    const struct omission *omission;
    array_each (send, &channels.process->records.sends) {
        while ((omission = omission_take(&channels, OMITTED_SENDS, &send->start, &channel)))
            notice_mail(&channels, &outbox, &last_by_peer, *omission);
        if (send->peer == NONE)
            continue;
        channel = channel_find(&channels, send->communicator, send->peer, send->tag);
        if (is_uncounted(&channels, send->communicator) ||
            (channel && !order_is_known(trace, send->start, &channel->unknown_until))) {
            notice_mail(&channels, &outbox, &last_by_peer,
                        (struct omission){1, tag_hash(send->tag), send->start, OMITTED_SENDS, send->communicator,
                                          send->peer, send->tag});
            send->event = NONE;
        } else {
            id_map_count(&last_by_peer, send->peer);
        }
    }
    while ((omission = omission_take(&channels, OMITTED_SENDS, NULL, &channel)))
        notice_mail(&channels, &outbox, &last_by_peer, *omission);
    id_map_free(&last_by_peer);
    channels_clear(&channels);
    exchange_hand_in(exchange, &outbox);
}

/* ---- The receiver ---- */

struct channels *channels_collect(struct trace *trace, uint32_t rank, struct exchange *exchange)
{
    struct channels *channels = g_new(struct channels, 1);
    *channels = (struct channels){trace, rank, .process = &trace->processes.items[rank]};
    exchange_collect_into(&channels->notices, exchange, channels->process->first_location);
    const struct records *records = &channels->process->records;
    array_each (notice, &channels->notices)
        channel_add(channels, notice->omission.communicator, notice->sender, notice->omission.tag);
    array_each (omission, &records->omissions)
        if (omission->kind == OMITTED_RECEIVES && omission->peer != NONE)
            channel_add(channels, omission->communicator, omission->peer, omission->tag);
    array_each (receive, &records->receives)
        if (receive->peer != NONE && moment_gap(trace, receive->post))
            channel_add(channels, receive->communicator, receive->peer, receive->tag);
    return channels;
}

static uint64_t sum_key(const struct channels *channels, const struct channel *channel, uint64_t sum)
{
    return sum ^ tag_hash(~(uint32_t)(channel - channels->all.items));
}

/* Goes through a source's envelopes in the order of sending, until `*done` of them are so many. */
static void envelopes_add(struct channels *channels, const struct source *source, uint32_t *done, uint32_t until)
{
    for (; *done < MIN(until, source->count); ++*done) {
        const struct envelope *envelope = &source->envelopes[source->count - 1 - *done];
        struct channel *channel = channel_find(channels, envelope->communicator, source->rank, envelope->tag);
        if (!channel)
            continue;
        id_map_put(&channels->envelope_by_sum, sum_key(channels, channel, channel->sent.sum),
                   envelope - source->envelopes);
        id_map_put(&channels->series_by_envelope, (uintptr_t)envelope, channel->series);
        tally_add(&channel->sent, 1, tag_hash(envelope->tag));
        channel->tag = envelope->tag;
    }
}

void channels_open(struct channels *channels, struct inbox *inbox)
{
    channels->inbox = inbox;
    g_autofree uint32_t *done = g_new0(uint32_t, inbox->sources.count + 1);
    array_each (notice, &channels->notices) {
        const struct source *source = inbox_source(inbox, notice->sender);
        if (source)
            envelopes_add(channels, source, &done[source - inbox->sources.items], notice->envelopes);
        const struct omission *omission = &notice->omission;
        struct channel *channel = channel_add(channels, omission->communicator, notice->sender, omission->tag);
        tally_add(&channel->sent, omission->count, omission->sum);
        channel->tag = omission->tag;
        channel->series++;
    }
    array_each (source, &inbox->sources)
        envelopes_add(channels, source, &done[source - inbox->sources.items], NONE);
}

static void receives_omit_until(struct channels *channels, const struct moment *until)
{
    struct channel *channel;
    for (const struct omission *omission; (omission = omission_take(channels, OMITTED_RECEIVES, until, &channel));) {
        tally_add(&channel->received, omission->count, omission->sum);
        channel->base = NULL;
    }
}

static uint32_t envelope_series(const struct channels *channels, const struct envelope *envelope)
{
    return id_map_get(&channels->series_by_envelope, (uintptr_t)envelope);
}

static struct envelope *channel_pair(struct channels *channels, struct channel *channel, const struct receive *receive,
                                     bool take)
{
    const struct source *source = inbox_source(channels->inbox, receive->peer);
    uint32_t agreed = id_map_get(&channels->envelope_by_sum, sum_key(channels, channel, channel->received.sum));
    if (source && agreed < source->count)
        channel->base = &source->envelopes[agreed];
    if (!channel->base)
        return NULL;
    struct envelope *oldest;
    while ((oldest = inbox_find(channels->inbox, receive, false)) && oldest > channel->base)
        inbox_find(channels->inbox, receive, true);
    return oldest && envelope_series(channels, oldest) == envelope_series(channels, channel->base)
               ? inbox_find(channels->inbox, receive, take)
               : NULL;
}

/* A process that made a communicator and freed it within one gap has kept no count of it. */
static bool may_lack_counts(const struct trace *trace, uint32_t communicator)
{
    return strcmp(trace->communicators.items[communicator].name, "MPI_COMM_WORLD") != 0;
}

struct envelope *channels_find(struct channels *channels, const struct receive *receive, bool take, bool *is_lost)
{
    receives_omit_until(channels, &receive->post);
    *is_lost = false;
    struct channel *channel = channel_find(channels, receive->communicator, receive->peer, receive->tag);
    struct envelope *envelope = NULL;
    if (is_uncounted(channels, receive->communicator))
        return NULL;
    if (!channel) {
        envelope = inbox_find(channels->inbox, receive, take);
        *is_lost = !envelope && !may_lack_counts(channels->trace, receive->communicator);
        return envelope;
    }
    if (order_is_known(channels->trace, receive->post, &channel->unknown_until))
        envelope = channel_pair(channels, channel, receive, take);
    else
        channel->base = NULL;
    if (take)
        tally_add(&channel->received, 1, tag_hash(receive->tag));
    return envelope;
}

/* `tag` is that of all the messages by which the sides differ, or NONE. */
static void channel_close(struct channels *channels, const struct channel *channel, uint32_t tag,
                          struct unmatched *sends, struct unmatched *receives)
{
    uint64_t sent = channel->sent.count, received = channel->received.count;
    struct unmatched surplus = {MAX(sent, received) - MIN(sent, received), channel->peer, channels->rank,
                                tag == NONE ? channel->tag : tag};
    if (sent > received)
        *array_push(&channels->process->unreceived) = (struct unreceived){channel->peer, channel->communicator, tag};
    if (surplus.count && ((sent && received) || !may_lack_counts(channels->trace, channel->communicator)))
        unmatched_merge(sent > received ? sends : receives, surplus);
}

static void channel_try_tag(const struct channels *channels, const struct channel *channel, uint32_t tag,
                            uint32_t *tags)
{
    if (channel->sent.sum - channel->received.sum == (channel->sent.count - channel->received.count) * tag_hash(tag))
        tags[channel - channels->all.items] = tag;
}

void channels_close(struct channels *channels, struct unmatched *sends, struct unmatched *receives)
{
    receives_omit_until(channels, NULL);
    g_autofree uint32_t *tags =
        memset(g_new(uint32_t, channels->all.count + 1), 0xff, channels->all.count * sizeof *tags);
    array_each (notice, &channels->notices)
        channel_try_tag(channels,
                        channel_add(channels, notice->omission.communicator, notice->sender, notice->omission.tag),
                        notice->omission.tag, tags);
    array_each (source, &channels->inbox->sources) {
        for (struct envelope *envelope = source->envelopes; envelope < source->envelopes + source->count; envelope++) {
            const struct channel *channel = channel_find(channels, envelope->communicator, source->rank, envelope->tag);
            if (channel)
                channel_try_tag(channels, channel, envelope->tag, tags);
            else if (envelope->next != NONE && may_lack_counts(channels->trace, envelope->communicator))
                *array_push(&channels->process->unreceived) =
                    (struct unreceived){source->rank, envelope->communicator, envelope->tag};
            if (channel || may_lack_counts(channels->trace, envelope->communicator))
                envelope->next = NONE;
        }
    }
    array_each (channel, &channels->all)
        channel_close(channels, channel, tags[channel - channels->all.items], sends, receives);
    channels_clear(channels);
    g_free(channels);
}
