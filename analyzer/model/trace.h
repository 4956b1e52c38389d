/* A trace in memory: its definitions with dense indices, and each location's timeline and records. */
#pragma once

#include <glib.h>

#include "analyzer/exchange/network.h"
#include "analyzer/model/location.h"
#include "analyzer/model/region.h"
#include "analyzer/model/run.h"
#include "analyzer/support/sort.h"

struct site {
    const char *file;
    uint32_t line;
};

struct group {
    ARRAY(uint32_t) processes;
    struct id_map member_by_process;
};

struct communicator {
    const char *name;
    uint32_t group; /* NONE for a self-communicator. */
    /* An inter-communicator's group holds both sides, and the second starts at this member. Otherwise 0. */
    uint32_t second_side;
    uint32_t base; /* Itself; or, if it stands for a window or a file, the communicator that this was made on. */
};

/* A message that was sent to a process and never received. */
struct unreceived {
    uint32_t sender, communicator;
    uint32_t tag; /* NONE if a gap hides it. */
};

/* The collective operations that a process has begun on a communicator and on its windows and files. */
struct arrivals {
    uint32_t communicator, count;
    bool last_is_open;
    struct moment last;
};

/* Where a process might run, as the recorder's properties spell it. Each is NULL if it is not known. */
struct process_limits {
    const char *cores, *numa_domains; /* Of its node. */
    const char *job_cpus, *cpu_limit, *launcher;
};

/* A process's index is its rank in MPI_COMM_WORLD; processes outside MPI follow. Its locations are consecutive. */
struct process {
    uint32_t first_location, location_count;
    uint32_t thread_count; /* The others are streams and sensors. */
    uint32_t first_device, device_count;
    struct records records;          /* Of all its threads, since MPI matches by process. */
    uint32_t open_receives;          /* Posted and never completed. */
    ARRAY(struct access *) accesses; /* Of all its threads, by cache line and time. */
    struct process_limits limits;
    ARRAY(struct unreceived) unreceived;
    ARRAY(struct arrivals) arrivals; /* Only for a post-mortem. */
    uint64_t peak_memory;            /* Resident bytes; 0 if it is not known. */
    const char *memory_shortage;     /* How near it was to a limit when it failed, or NULL. */
};

struct counter {
    const char *name, *meaning;
    uint32_t metric; /* In the catalog, or NONE. */
};

/* See stretches.h. */
struct common_stretch {
    struct stretch kept, widened;
};

struct trace {
    GStringChunk *strings;
    ARRAY(const char *) names; /* The archive's strings, by an index that is the same on all workers. */
    ARRAY(struct region) regions;
    ARRAY(struct site) sites;
    ARRAY(const char *) files; /* Their names, each once. */
    ARRAY(struct counter) counters;
    ARRAY(struct group) groups;
    ARRAY(struct communicator) communicators;
    uint32_t world; /* The communicator of all ranks, or NONE without MPI. */
    ARRAY(struct process) processes;
    ARRAY(struct location) locations;
    ARRAY(struct device) devices; /* By process. */
    struct call_tree tree;
    patan_callpath *callpaths; /* The tree as modules see it, once one has asked. */
    uint32_t off_cpu_region, sleep_region, off_cpu_in_gpu_region;
    patan_time sample_period; /* 0 if it is not known. */
    ARRAY(const char *) throttled;
    struct run_description run;
    ARRAY(struct common_stretch) stretches; /* None, unless gaps hide something. */
    double kept_part;                       /* Then, of the working phase: that in which no location is in a gap. */
    struct stretch during;                  /* See during.h. */
};

void trace_free(struct trace *trace);

/* Builds trace->tree from the locations' trees, the same whatever the order in which they were read. */
void trace_unify_call_trees(struct trace *trace, const struct network *network);

/* Excludes the call paths outside every region of that name. Fails if there is none. */
bool trace_restrict(struct trace *trace, const char *name, GError **error);

static inline const struct region *callpath_region(const struct trace *trace, uint32_t callpath)
{
    return &trace->regions.items[trace->tree.nodes.items[callpath].region];
}

/* The call path itself, or for a loop its function. */
static inline uint32_t callpath_function(const struct trace *trace, uint32_t callpath)
{
    while (callpath_region(trace, callpath)->role == ROLE_LOOP)
        callpath = trace->tree.nodes.items[callpath].parent;
    return callpath;
}

static inline bool callpath_is_system(const struct trace *trace, uint32_t callpath)
{
    return callpath_region(trace, callpath_function(trace, callpath))->is_system;
}

/* From the first event to the last. */
struct stretch trace_extent(const struct trace *trace);

static inline patan_time trace_duration(const struct trace *trace)
{
    struct stretch run = trace_extent(trace);
    return run.until - run.from;
}

/* For how long a run that was cut off is known to have gone on after the last event of all. */
static inline patan_time trace_silence(const struct trace *trace)
{
    patan_time end = trace_extent(trace).until, silence = 0;
    array_each (location, &trace->locations)
        if (location->ending.silence)
            silence = MAX(silence, location->facts.extent.until - end + location->ending.silence);
    return silence;
}

/* Then its events say little of how it spent its time. */
static inline bool trace_mostly_hung(const struct trace *trace)
{
    return trace_silence(trace) > trace_duration(trace);
}

/* From the first leave of MPI_Init to the last enter of MPI_Finalize; without them, from the first event or to the
 * last. Only as far as it counts. */
struct stretch working_phase_bounds(const struct trace *trace);

static inline uint64_t location_iteration_count(const struct location *location)
{
    return location->iterations.count ? array_last(&location->iterations)->total : 0;
}

static inline bool location_is_active_thread(const struct location *location)
{
    return location->info.kind == PATAN_THREAD && location->facts.entries;
}

static inline bool node_is_off_cpu(const struct trace *trace, const struct call_tree *tree, uint32_t node)
{
    const struct pool *pool =
        tree->nodes.items[node].pool == NONE ? NULL : &tree->pools.items[tree->nodes.items[node].pool];
    return pool && pool->share_count &&
           trace->regions.items[tree->nodes.items[tree->shares.items[pool->first_share].node].region].role ==
               ROLE_OFF_CPU;
}

/* The part of some time at a node that is work. Samples may give part of a pool's to a GPU's runtime. */
static inline patan_time node_work(const struct call_tree *tree, uint32_t node, patan_time time)
{
    const struct pool *pool =
        tree->nodes.items[node].pool == NONE ? NULL : &tree->pools.items[tree->nodes.items[node].pool];
    if (pool && pool->samples_in_gpu)
        return time - (patan_time)((__int128)time * pool->samples_in_gpu / pool->samples);
    return kind_is_work(tree->nodes.items[node].kind) ? time : 0;
}

static inline struct stretch gap_times(const struct location *location, const struct gap *gap)
{
    const struct entry *entries = location->timeline.entries.items;
    return (struct stretch){entries[gap->first].time, entries[gap->end].time};
}

/* The gap that holds the stay at a position, or NULL. */
static inline const struct gap *location_gap_at(const struct location *location, uint32_t position)
{
    size_t i = array_count_leading(gap, &location->gaps, gap->end <= position);
    return i < location->gaps.count && location->gaps.items[i].first <= position ? &location->gaps.items[i] : NULL;
}

/* For a moment on one of this worker's locations. */
static inline const struct gap *moment_gap(const struct trace *trace, struct moment moment)
{
    return location_gap_at(&trace->locations.items[moment.location], moment.position);
}

typedef ARRAY(struct stretch) stretch_array;

void gaps_gather(stretch_array *gaps, const struct location *location);
/* Sorts them, and joins those that overlap or are less than `distance` apart. */
void gaps_unite(stretch_array *gaps, patan_time distance);

/* As in "0-3,8". NULL if they are not known. */
static inline const char *location_cpus(const struct trace *trace, const struct location *location)
{
    return location->facts.cpus ? trace->names.items[location->facts.cpus - 1] : NULL;
}

/* A correction of the clocks may have shortened the stay. */
static inline patan_time core_wait_time(const struct location *location, const struct core_wait *wait)
{
    const struct entry *entry = &location->timeline.entries.items[wait->position];
    return wait->position + 1 < location->timeline.entries.count ? MIN(wait->time, entry[1].time - entry->time) : 0;
}

static inline uint32_t communicator_size(const struct trace *trace, uint32_t communicator)
{
    uint32_t group = trace->communicators.items[communicator].group;
    return group == NONE ? 1 : trace->groups.items[group].processes.count;
}

static inline struct location *process_location(const struct trace *trace, uint32_t process, uint32_t thread)
{
    return &trace->locations.items[trace->processes.items[process].first_location + thread];
}

/* The first that is not before the position, or NULL. */
const struct remote_call *location_remote_call(const struct location *location, uint32_t position);

/* A moment on another worker's location must have been fetched. */
static inline patan_time trace_time(const struct trace *trace, uint32_t index, uint32_t position)
{
    const struct location *location = &trace->locations.items[index];
    return G_UNLIKELY(location->is_remote) ? location_remote_call(location, position)->enter
                                           : location->timeline.entries.items[position].time;
}

static inline patan_time moment_time(const struct trace *trace, struct moment moment)
{
    return trace_time(trace, moment.location, moment.position);
}

static inline struct moment call_leave(const struct trace *trace, struct moment call)
{
    return (struct moment){call.location,
                           timeline_leave(&trace->locations.items[call.location].timeline, call.position)};
}

static inline patan_time call_leave_time(const struct trace *trace, struct moment call)
{
    return moment_time(trace, call_leave(trace, call));
}

static inline struct access *sample_access(const struct location *location, const struct sample *sample)
{
    return sample->data == DATA_ACCESS ? &location->accesses.items[sample->access] : NULL;
}

static inline uint32_t location_callpath(const struct location *location, uint32_t position)
{
    return location->tree.nodes.items[location->timeline.entries.items[position].node].callpath;
}

static inline uint32_t moment_callpath(const struct trace *trace, struct moment moment)
{
    const struct location *location = &trace->locations.items[moment.location];
    return G_UNLIKELY(location->is_remote) ? location_remote_call(location, moment.position)->callpath
                                           : location_callpath(location, moment.position);
}

/* A total order that agrees with time. */
static inline bool moment_before(const struct trace *trace, struct moment a, struct moment b)
{
    if (a.location == b.location)
        return a.position < b.position;
    patan_time first = trace_time(trace, a.location, a.position), second = trace_time(trace, b.location, b.position);
    return first < second || (first == second && a.location < b.location);
}

void trace_describe_remote_call(const struct trace *trace, struct moment moment, patan_call *call);

/* The call as a pattern sees it. */
static inline __attribute__((always_inline)) void trace_describe_call(const struct trace *trace, struct moment moment,
                                                                      patan_call *call)
{
    const struct location *location = &trace->locations.items[moment.location];
    if (G_UNLIKELY(location->is_remote)) {
        trace_describe_remote_call(trace, moment, call);
        return;
    }
    const struct entry *entries = location->timeline.entries.items;
    const struct call_node *node = &location->tree.nodes.items[entries[moment.position].node];
    const struct region *region = callpath_region(trace, node->callpath);
    *call = (patan_call){.size = sizeof *call,
                         .location = moment.location,
                         .rank = location->info.rank,
                         .callpath = node->callpath - 1,
                         .position = moment.position,
                         .may_block = region->may_block,
                         .name = region->name,
                         .enter = entries[moment.position].time,
                         .leave = entries[timeline_leave(&location->timeline, moment.position)].time};
}

/* Without buffer flushes. A Wait that also completes messages has none, since its time is theirs. */
patan_time file_access_time(const struct location *location, const struct file_access *access);

uint64_t trace_event_count(const struct trace *trace);

/* They are the largest records, and of no more use once they are summed. */
void trace_drop_departures(struct trace *trace);
void trace_drop_receives(struct trace *trace);
