/*
 * Pairs messages across gaps. A channel is a sender, a receiver, a communicator and a class of tags. Each side adds up
 * the hashes of its tags, those in gaps too. If the sum before a receive is the sum before some send, nothing is under
 * way between the two, and the messages from there on pair as usual, until either side comes to a gap.
 */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/match/inbox.h"

/* By a sender whose sends are sorted. Those whose order is not known get an `event` of NONE, and must not be mailed. */
void channels_mail_omissions(const struct trace *trace, uint32_t rank, struct exchange *exchange);

/* A receiver's. The first takes what was mailed, and the second is called when the envelopes have come too. */
struct channels *channels_collect(struct trace *trace, uint32_t rank, struct exchange *exchange);
void channels_open(struct channels *channels, struct inbox *inbox);

/*
 * Like inbox_find, for receives and probes in the order of their posts. `is_lost` is set if there is no send and no gap
 * can hold it.
 */
struct envelope *channels_find(struct channels *channels, const struct receive *receive, bool take, bool *is_lost);

/* Takes all envelopes of the channels with gaps, and notes by how much their two sides differ. Frees the channels. */
void channels_close(struct channels *channels, struct unmatched *sends, struct unmatched *receives);
