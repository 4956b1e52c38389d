/* The second stage: every record learns its other side. What stays unmatched is counted and left out. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/detection.h"
#include "analyzer/model/trace.h"

struct message_counts {
    uint64_t matched, unmatched_sends, unmatched_receives;
};

struct message_counts match_messages(struct trace *trace, struct exchange *exchange, GPtrArray *warnings);

/* May be repeated after the clocks have moved, and then needs no warnings. */
void match_collectives(struct trace *trace, struct exchange *exchange, GPtrArray *warnings);

/* Finds what each call on a window had to wait for. */
void match_epochs(struct trace *trace, struct exchange *exchange);

/* Its halves, for calls in the order of time. The first finds the lock epochs, and leaves the other calls. */
void match_passive_epochs(struct trace *trace, struct exchange *exchange);
void match_active_epochs(struct trace *trace, struct exchange *exchange);

/* Finds what ended each thread's wait for a lock, a barrier, tasks or another thread. */
void match_syncs(struct trace *trace, struct exchange *exchange);

/* Finds the kernels and copies that each call, and each other one, had to wait for. It needs the recorded times. */
void match_device_waits(struct trace *trace, struct exchange *exchange, GPtrArray *warnings);

/* Gives each location the view of its records, in the order in which the replay meets them. */
void records_order_for_replay(struct trace *trace, struct exchange *exchange);

/* After that, and once the clocks are right. */
void facts_share(struct trace *trace, struct exchange *exchange);

/* Fetches the other workers' calls that the records refer to, as far as they are not here yet. */
void remote_calls_fetch(struct trace *trace, struct exchange *exchange);

/* The same for copies of other locations' receives and collectives, which are by location. */
void remote_partners_fetch(struct trace *trace, const struct records *partners, struct exchange *exchange);

/* The same for the causes of the waits, which are by location. */
void remote_causes_fetch(struct trace *trace, const detection_array *waits, struct exchange *exchange);
