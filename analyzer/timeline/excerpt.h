/* What the timeline is drawn from, and the part of it that lies in a stretch of time on one location. */
#pragma once

#include "analyzer/blame/blame.h"
#include "analyzer/result/detail_item.h"

#define ARRIVAL_MAX_BYTES ((UINT64_C(1) << 40) - 1)

/* All that is kept of a message once its receive is freed. */
struct arrival {
    uint32_t leave; /* The position at which the call that completed the receive returned. */
    uint32_t send;  /* The position of the sender's call. */
    uint64_t sender : 24, bytes : 40;
};

typedef ARRAY(struct arrival) arrival_array;

struct timeline_source {
    const struct trace *trace;
    const struct blame *blame;
    const arrival_array *arrivals; /* By location, each by ascending leave. */
    struct stretch span;           /* The part of the run that counts. */
};

/* The indices from `first` to before `end`. */
struct range {
    size_t first, end;
};

/* What overlaps a stretch, as indices into a location's arrays. An arrival has to be complete within it. */
struct excerpt {
    struct range entries, waits, arrivals, critical, operations;
};

struct excerpt timeline_excerpt(const struct timeline_source *source, uint32_t location, struct stretch stretch);

/* Takes the first part that lies in none of the location's gaps from `rest`. It is empty only if there is none. */
struct stretch stretch_take_kept(struct stretch *rest, const struct location *location);

/* Of a kind of time (enum base_metric). */
static inline enum share share_of_kind(uint32_t kind)
{
    if (kind == METRIC_DEVICE_RUNTIME)
        return SHARE_DEVICE_RUNTIME;
    if (kind_is_on_device(kind))
        return kind == METRIC_DEVICE_KERNELS ? SHARE_KERNELS : SHARE_COPIES;
    if (kind >= METRIC_OMP_TIME && kind < METRIC_OVERHEAD)
        return SHARE_THREADS;
    return kind_is_mpi(kind) ? SHARE_MPI : kind == METRIC_OVERHEAD ? SHARE_OVERHEAD : SHARE_COMPUTATION;
}

static inline enum share location_share(const struct location *location, size_t position)
{
    return share_of_kind(location->tree.nodes.items[location->timeline.entries.items[position].node].kind);
}

/* Whether an entry after the first changes what the timeline shows, which a mark within a call does not. */
static inline bool entry_is_step(const struct location *location, size_t position)
{
    return location_callpath(location, position) != location_callpath(location, position - 1) ||
           location_share(location, position) != location_share(location, position - 1);
}

static inline struct stretch stretch_within(struct stretch stretch, struct stretch bounds)
{
    return (struct stretch){MAX(stretch.from, bounds.from), MIN(stretch.until, bounds.until)};
}

/* Sorts them and joins those that touch. Returns how many are left. */
size_t stretches_unite(struct stretch *stretches, size_t count);
