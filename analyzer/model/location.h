/* A thread, stream or sensor: its timeline, and all that refers to positions in it. */
#pragma once

#include "analyzer/model/call_tree.h"
#include "analyzer/model/device_records.h"
#include "analyzer/model/records.h"

/* Private memory is neither shared nor a file's. Allocated memory need not have been touched. */
enum memory_kind { MEMORY_RESIDENT, MEMORY_PRIVATE, MEMORY_ALLOCATED, MEMORY_KINDS };

/* Larger amounts are damage, and are cut so that sums cannot overflow. */
#define MOST_MEMORY (UINT64_C(1) << 53)

/* Of a whole process. Its time is as recorded: no correction or prediction moves it. */
struct memory_reading {
    patan_time time;
    int64_t bytes[MEMORY_KINDS];
};

/* A thread's part in one run of a parallel region. All but `team` and `enclosing` are positions, or NONE. */
struct membership {
    uint32_t team;      /* The archive's id; the k-th memberships of a team belong together. */
    uint32_t enclosing; /* The membership that it is nested in on this location, or NONE. */
    uint32_t begin, enter, leave, end;
    bool is_master;
    /* Gaps divide a thread's part into several memberships, and hide some. So a process with gaps says more. */
    uint64_t fork_id;   /* The same for all of a run; else UINT64_MAX. */
    uint32_t barriers;  /* That the thread had passed in the run before. */
    uint32_t size;      /* Of the team; else 0. */
    uint32_t run;       /* Numbers the runs of the process's teams; set by teams_attach, as is the fork. */
    struct moment fork; /* The master's begin. */
    uint32_t join;      /* The position of the master's end; NONE if a gap hides the join. */
};

/* At `position` the location switches to a task that began on another one. */
struct resumption {
    uint64_t task;
    uint32_t position;
};

/* How much a counter grew from its previous reading to one taken during the entry at `position`. */
struct counter_reading {
    uint64_t growth;
    uint32_t position, counter;
};

/* What is known of the memory that a sample's instruction touched. */
enum sample_data { DATA_NOT_RECORDED, DATA_UNKNOWN, DATA_NO_ACCESS, DATA_ACCESS, SAMPLE_DATA_COUNT };

struct access {
    patan_access seen;
    uint32_t object; /* One of the trace's names, or NONE. */
    uint32_t site;   /* Or NONE. */
    uint32_t place;  /* Among its process's. */
};

struct sample_charge {
    uint32_t sample, metric;
};

struct sample {
    uint32_t position;
    uint32_t node; /* Until the samples are pooled, the entry at that position holds it. */
    enum sample_data data;
    uint32_t access; /* For DATA_ACCESS, an index into the location's. */
    uint32_t count;  /* More than 1 where a budget has summed samples. */
    patan_time weight;
};

/* For so much of the stay at a position, the thread wanted a core and had none. */
struct core_wait {
    patan_time time;
    uint32_t position;
};

/* The positions of the entries at its two ends. */
struct pause {
    uint32_t first, end;
};

/*
 * A time of which only sums were recorded, by the positions of the entries at its two ends. Between them each call path
 * has stays as long as its own time, in no real order. The enters there only resume calls, and are no visits.
 */
struct gap {
    uint32_t first, end;
};

/* What the call path of the stay at `position` adds to a metric during its gap. */
struct gap_sum {
    uint64_t amount;
    uint32_t position, metric;
};

/* The position at which an iteration begins, or at which a gap does in which any number of them begin. */
struct iterations {
    uint64_t total; /* With the earlier ones. */
    uint32_t position;
};

/* A warning of the recorder's, or else the name of a function whose calls it stopped recording. */
struct remark {
    uint32_t text; /* One of the trace's names. */
    uint32_t rank;
    bool is_warning;
};

enum pending_kind { PENDING_SEND = 1, PENDING_RECEIVE, PENDING_COLLECTIVE };

/* An operation that a call which never returned, or the last of a run of polls, was waiting for. */
struct pending {
    enum pending_kind kind;
    uint32_t communicator;
    uint32_t peer, tag; /* NONE for a wildcard. */
    bool is_request;
};

/* How a location's events end. */
struct ending {
    uint32_t last_call; /* A position, or NONE. */
    bool in_call;       /* It is a runtime's, and never returned. */
    bool is_cut;        /* The events end within some call. */
    bool polling;       /* It was a poll that found nothing. */
    bool stopped;       /* The recording, not the program. */
    bool exited;
    int64_t exit_status;
    patan_time silence; /* For how long its process is known to have lived after these events. */
    patan_time stay;    /* For how long it had by then been in or after its last call. Both may be 0. */
};

/* What every worker knows of every location once the matching is over. */
struct location_facts {
    uint64_t events;
    uint32_t entries, frames;
    uint32_t last_callpath; /* That of the ending's last call. */
    struct stretch extent;
    patan_time paused;
    patan_time cpu_time;
    uint32_t cpus; /* See location_cpus. */
    patan_time initialised,
        finalising; /* The leave of MPI_Init or INT64_MAX; the enter of MPI_Finalize or INT64_MIN. */
    bool did_finalize, uses_mpi;
};

/* Measured and estimated together. Idle time is at OUTSIDE. */
struct waiting_sum {
    uint32_t metric, callpath;
    patan_time time;
    bool has_costs; /* Other waits of the metric stand for it in the delay costs. */
};

/* What is estimated for the time between two common stretches. */
struct gap_waiting {
    patan_time in_mpi, in_threads;
};

/* An entry of another worker's location, as a call. */
struct remote_call {
    patan_time enter, leave;
    uint32_t position, callpath;
};

struct location {
    patan_location info;
    const char *name;
    uint64_t archive_id;
    uint64_t declared_events; /* Some recorders declare a wrong number. */
    struct location_facts facts;
    patan_time computation, outside_mpi; /* In all; the profile sets them. */
    bool is_remote;                      /* Then it has only its facts, its ending, and the calls that were fetched. */
    ARRAY(struct remote_call) remote_calls; /* By position. */
    struct call_tree tree;
    struct timeline timeline;
    ARRAY(struct membership) memberships;
    ARRAY(struct resumption) resumptions;
    struct id_map start_by_task; /* The position at which an untied task entered its region. */
    uint32_t master;             /* For a worker, the location whose serial time leaves it idle; else NONE. */
    uint64_t thread_id;          /* Of a POSIX thread: its contingent and its number there. Otherwise 0. */
    struct moment creation;      /* Its location is NONE if that is not known. */
    ARRAY(struct counter_reading) readings;
    ARRAY(struct sample) samples;
    ARRAY(struct access) accesses;
    ARRAY(struct sample_charge) sample_charges;
    ARRAY(uint32_t) off_cpu; /* Positions; each stay ends with the next entry. */
    ARRAY(struct iterations) iterations;
    ARRAY(struct core_wait) core_waits; /* By position. */
    ARRAY(struct pause) pauses;
    ARRAY(struct gap) gaps;
    ARRAY(struct gap_sum) gap_sums;    /* By position. */
    ARRAY(uint32_t) unmeasured;        /* The positions of calls whose waiting is unknown because of another's gap. */
    ARRAY(struct waiting_sum) waiting; /* Only in a run with gaps. */
    ARRAY(struct gap_waiting) gap_waiting; /* Likewise; by the stretch that follows. */
    ARRAY(struct remark) remarks;
    ARRAY(struct memory_reading) memory;       /* On a process's first location. */
    ARRAY(struct device_operation) operations; /* Of a stream. */
    ARRAY(struct stream_link) stream_links;    /* Likewise; by operation. */
    ARRAY(struct device_call) device_calls;    /* Of a thread; by position. */
    ARRAY(struct device_wait) device_waits;    /* Likewise. */
    struct ending ending;
    ARRAY(struct pending) pending;
    struct records records; /* Its own while it is read; after matching, a view of its part of the process's. */
};

static inline bool location_is_stream(const struct location *location)
{
    return location->info.kind == PATAN_ACCELERATOR;
}
