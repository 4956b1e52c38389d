/* Gives compact records their full form, which is all that the rest of the conversion knows. */
#pragma once

#include "recorder/format/mpi.h"

/* One thread's. All zeros is its start. */
struct compact_expander {
    uint64_t comm;
    union {
        struct journal_send send;
        struct journal_receive receive;
        struct journal_status status;
    };
};

/* It must see every argument, in order. What it returns in a compact record's place lasts until the next call. */
static inline const struct journal_head *argument_expand(struct compact_expander *expander,
                                                         const struct journal_head *head)
{
    const struct journal_compact *compact = (const struct journal_compact *)head;
    if (head->kind == JOURNAL_COMPACT_SEND) {
        expander->send = (struct journal_send){journal_head_make(JOURNAL_SEND, head->detail, sizeof expander->send),
                                               .peer = compact->peer, .tag = compact->tag, .comm = expander->comm,
                                               .bytes = compact->bytes};
        return &expander->send.head;
    }
    if (head->kind == JOURNAL_COMPACT_RECEIVE) {
        expander->receive =
            (struct journal_receive){journal_head_make(JOURNAL_RECEIVE, head->detail, sizeof expander->receive),
                                     .peer = compact->peer, .tag = compact->tag, .comm = expander->comm};
        return &expander->receive.head;
    }
    if (head->kind == JOURNAL_SEND)
        expander->comm = ((const struct journal_send *)head)->comm;
    else if (head->kind == JOURNAL_RECEIVE && !journal_mode_is_probe(head->detail))
        expander->comm = ((const struct journal_receive *)head)->comm;
    return head;
}

static inline const struct journal_head *result_expand(struct compact_expander *expander,
                                                       const struct journal_head *head)
{
    if (head->kind != JOURNAL_COMPACT_STATUS)
        return head;
    const struct journal_compact *compact = (const struct journal_compact *)head;
    expander->status = (struct journal_status){journal_head_make(JOURNAL_STATUS, JOURNAL_DONE, sizeof expander->status),
                                               .index = head->detail, .peer = compact->peer, .tag = compact->tag,
                                               .bytes = compact->bytes};
    return &expander->status.head;
}
