/* What the trace says about the order of moments on different processes, whatever their clocks say. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/* A synchronisation point: none of its effects can happen before all of its causes. A message has one of each. */
struct sync_point {
    patan_time latest_cause, earliest_effect;
    uint32_t missing_causes;
    uint32_t first_blocked; /* For the logical clock: a list of the processes that wait for it. */
    uint32_t first_replica; /* Or NONE. */
    bool feeds_next;        /* Its causes are also the next sync point's, as in a scan. */
};

struct participant {
    patan_time time;
    patan_time shift; /* What the logical clock adds to it. */
    struct moment moment;
    uint32_t sync_point;
    bool is_effect;
};

typedef ARRAY(struct participant) participant_array;

/* The same sync point on another worker. */
struct replica {
    uint32_t worker, sync_point;
    uint32_t next; /* Or NONE. */
};

/* A worker has the sync points that its own processes are participants in. */
struct constraints {
    ARRAY(struct sync_point) sync_points;
    participant_array *participants; /* By process, in the order of their moments. */
    struct span processes;
    ARRAY(struct replica) replicas;
    struct post post;
};

/* Much cheaper than collecting the constraints, which a trace without violations is spared. */
bool constraints_are_violated(const struct trace *trace, struct exchange *exchange);

void constraints_collect(struct constraints *constraints, const struct trace *trace, const struct exchange *exchange);
void constraints_free(struct constraints *constraints);

/* Forgets the sync points' times and causes. */
void sync_points_reset(struct constraints *constraints);

/* Sets each sync point's times, with the shifts added, and counts its causes as missing. */
void sync_points_measure(struct constraints *constraints);

/* The effects that come before a cause, on all workers. Also measures the sync points. */
uint64_t constraints_count_violations(struct constraints *constraints);

/* Returns the first. In a chain each feeds the next. */
uint32_t sync_points_add(struct constraints *constraints, uint32_t count, bool chained);
void participant_add(struct constraints *constraints, const struct trace *trace, struct moment moment,
                     uint32_t sync_point, bool as_effect);

/* The sync points of one collective operation. */
struct collective_points {
    uint64_t key; /* Its communicator and its sequence number. */
    uint32_t first_sync_point, sync_point_count;
};

typedef ARRAY(struct collective_points) collective_points_array;

/* Asks for a cause that is another worker's. The requests of all messages are answered at once. */
void replicas_request(struct constraints *constraints, const struct exchange *exchange, uint32_t sync_point,
                      struct moment cause);
void replicas_link_messages(struct constraints *constraints, const struct trace *trace);
void replicas_link_collectives(struct constraints *constraints, const struct trace *trace,
                               const struct exchange *exchange, const collective_points_array *operations,
                               const struct id_map *operation_by_key);

struct update {
    patan_time time;
    uint32_t sync_point;
    enum { UPDATE_OF_CAUSE, UPDATE_OF_EFFECT, UPDATE_OF_RELEASE } kind;
};

/* It goes out with the next delivery of the post. */
void sync_point_tell_replicas(struct constraints *constraints, struct update update);

/* Enters a participant's time in its sync point. The replicas have it once the sync points have caught up. */
void sync_point_note(struct constraints *constraints, const struct participant *participant, patan_time time);
void sync_points_catch_up(struct constraints *constraints);

static inline bool participant_before_moment(const struct participant *participant, patan_time time,
                                             struct moment moment)
{
    return participant->time != time ? participant->time < time : moment_key(participant->moment) < moment_key(moment);
}
