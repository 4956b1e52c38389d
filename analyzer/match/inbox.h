/* The sends that have been mailed to one process. */
#pragma once

#include "analyzer/model/trace.h"

struct envelope {
    uint32_t communicator, tag;
    uint32_t event;
    struct moment start, done;
    uint32_t
        next; /* For the receiver: the packet's next later envelope with this communicator and tag. NONE once taken. */
};

/* What one source sent, the latest first, as a queue for each communicator and tag. */
struct source {
    uint32_t rank, count;
    struct envelope *envelopes;
    struct id_map head_by_channel; /* An exhausted queue's head is `count`. */
};

struct inbox {
    ARRAY(struct source) sources;
    struct id_map source_by_rank;
};

static inline struct source *inbox_source(const struct inbox *inbox, uint32_t rank)
{
    uint32_t index = id_map_get(&inbox->source_by_rank, rank);
    return index == NONE ? NULL : &inbox->sources.items[index];
}

/* The oldest send that fits the receive, or NULL. */
static inline struct envelope *inbox_find(struct inbox *inbox, const struct receive *receive, bool take)
{
    struct source *source = inbox_source(inbox, receive->peer);
    if (!source)
        return NULL;
    struct id_slot *head = id_map_find(&source->head_by_channel, id_pair(receive->communicator, receive->tag));
    if (head->value >= source->count)
        return NULL;
    struct envelope *envelope = &source->envelopes[head->value];
    if (take) {
        head->value = envelope->next;
        envelope->next = NONE;
    }
    return envelope;
}

/* The number of messages of which only one side is there, and one of them. */
struct unmatched {
    uint64_t count;
    uint32_t sender, receiver, tag;
};

static inline void unmatched_merge(struct unmatched *all, struct unmatched more)
{
    if (all->count)
        all->count += more.count;
    else
        *all = more;
}
