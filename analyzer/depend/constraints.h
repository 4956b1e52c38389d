/* What the trace says about the order of moments on different processes, whatever their clocks say. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/* None of a meeting's effects can happen before all of its causes. A message is a meeting with one of each. */
struct meeting {
    patan_time latest_cause, earliest_effect;
    uint32_t missing_causes;
    uint32_t first_blocked; /* For the logical clock: a list of the processes that wait for it. */
    uint32_t first_replica; /* Or NONE. */
    bool feeds_next;        /* Its causes are also the next meeting's, as in a scan. */
};

struct party {
    patan_time time;
    patan_time shift; /* What the logical clock adds to it. */
    struct moment moment;
    uint32_t meeting;
    bool is_effect;
};

typedef ARRAY(struct party) party_array;

/* The same meeting on another worker. */
struct replica {
    uint32_t worker, meeting;
    uint32_t next; /* Or NONE. */
};

/* A worker has the meetings that its own processes are parties to. */
struct constraints {
    ARRAY(struct meeting) meetings;
    party_array *parties; /* By process, in the order of their moments. */
    struct span processes;
    ARRAY(struct replica) replicas;
    struct post post;
};

/* Much cheaper than collecting the constraints, which a trace without violations is spared. */
bool constraints_are_violated(const struct trace *trace, struct exchange *exchange);

void constraints_collect(struct constraints *constraints, const struct trace *trace, const struct exchange *exchange);
void constraints_free(struct constraints *constraints);

/* Forgets the meetings' times and causes. */
void meetings_reset(struct constraints *constraints);

/* Sets each meeting's times, with the shifts added, and counts its causes as missing. */
void meetings_measure(struct constraints *constraints);

/* The effects that come before a cause, on all workers. Also measures the meetings. */
uint64_t constraints_count_violations(struct constraints *constraints);

/* Returns the first. In a chain each feeds the next. */
uint32_t meetings_add(struct constraints *constraints, uint32_t count, bool chained);
void party_add(struct constraints *constraints, const struct trace *trace, struct moment moment, uint32_t meeting,
               bool as_effect);

/* The meetings of one collective operation. */
struct gathering {
    uint64_t key; /* Its communicator and its sequence number. */
    uint32_t first_meeting, meeting_count;
};

typedef ARRAY(struct gathering) gathering_array;

/* Asks for a cause that is another worker's. The invitations of all messages are answered at once. */
void replicas_invite(struct constraints *constraints, const struct exchange *exchange, uint32_t meeting,
                     struct moment cause);
void replicas_link_messages(struct constraints *constraints, const struct trace *trace);
void replicas_link_collectives(struct constraints *constraints, const struct trace *trace,
                               const struct exchange *exchange, const gathering_array *gatherings,
                               const struct id_map *gathering_by_key);

struct news {
    patan_time time;
    uint32_t meeting;
    enum { NEWS_OF_CAUSE, NEWS_OF_EFFECT, NEWS_OF_RELEASE } kind;
};

/* It goes out with the next delivery of the post. */
void meeting_tell_replicas(struct constraints *constraints, struct news news);

/* Enters a party's time in its meeting. The replicas have it once the meetings have caught up. */
void meeting_note(struct constraints *constraints, const struct party *party, patan_time time);
void meetings_catch_up(struct constraints *constraints);

static inline bool party_before_moment(const struct party *party, patan_time time, struct moment moment)
{
    return party->time != time
               ? party->time < time
               : id_pair(party->moment.location, party->moment.position) < id_pair(moment.location, moment.position);
}
