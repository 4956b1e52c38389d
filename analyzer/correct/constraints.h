/* What the trace says about the order of moments on different processes, whatever their clocks say. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/read/trace.h"

/* None of a meeting's effects can happen before all of its causes. A message is a meeting with one of each. */
struct meeting {
    patan_time latest_cause, earliest_effect;
    uint32_t missing_causes;
    uint32_t first_blocked; /* For the logical clock: a list of the processes that wait for it. */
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

struct constraints {
    ARRAY(struct meeting) meetings;
    party_array *parties; /* By process, in the order of their moments. */
    uint32_t process_count;
};

/* Much cheaper than collecting the constraints, which a trace without violations is spared. */
bool constraints_are_violated(const struct trace *trace, struct exchange *exchange);

void constraints_collect(struct constraints *constraints, const struct trace *trace);
void constraints_free(struct constraints *constraints);

/* Forgets the meetings' times, and counts their causes. */
void meetings_reset(struct constraints *constraints);

/* The effects that come before a cause, with the shifts added. Also sets each meeting's times. */
uint64_t constraints_count_violations(struct constraints *constraints);

static inline bool party_before_moment(const struct party *party, patan_time time, struct moment moment)
{
    return party->time != time
               ? party->time < time
               : id_pair(party->moment.location, party->moment.position) < id_pair(moment.location, moment.position);
}
