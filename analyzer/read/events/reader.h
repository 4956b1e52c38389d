/* The state of reading one location, and the operations on its call stack that all kinds of event share. */
#pragma once

#include "analyzer/read/definitions/definitions.h"
#include "analyzer/read/events/damage.h"
#include "analyzer/read/events/requests.h"
#include "analyzer/read/otf2/event_file.h"

enum { MAX_DEPTH = 10000, MAX_CALL_PATHS = 1 << 22 };

/* A call that has been entered and not yet left. */
struct frame {
    uint32_t node;
    uint32_t region;
    OTF2_CallingContextRef context; /* If it was entered as one. */
    uint32_t enter;                 /* Its position. */
    uint32_t collective_begin;      /* The position of its collective operation's begin; its own until then. */
    uint32_t completed;             /* For Wait and Test: the kind of time of what it completed so far, or NONE. */
    bool tested;                    /* It found a request incomplete. */
    bool referred_to;               /* By a record, so its leave has to be found later. */
};

typedef ARRAY(struct frame) frame_array;

/* What a thread has to remember of a team that it is in. */
struct team_frame {
    uint32_t membership;
    uint32_t barriers;
    uint64_t outer_task;
};

struct suspended_task {
    frame_array stack;
    uint32_t node;
    uint32_t switched_away; /* A position. */
};

struct tasking {
    uint64_t current;
    ARRAY(struct suspended_task) suspended;
    ARRAY(uint32_t) unused; /* Indices into suspended. */
    struct id_map suspended_by_task;
    struct id_map
        resumed;      /* The tasks that went on after the last gap, and have not waited for their children since. */
    bool is_unknown;  /* The current task was just switched to, and either begins now or comes from another thread. */
    bool is_complete; /* It has ended, and no switch has followed yet. */
};

/* What is known of the present gap, or else of the last one. All but the node are positions. */
struct gap_reading {
    uint32_t stay;              /* The one that is being read. */
    uint32_t burst, burst_node; /* The reader's when the gap began. */
    uint32_t last;              /* The stay with which the burst after the gap began, or NONE. */
    uint32_t last_burst;        /* The reader's burst when the gap ended. */
    uint32_t earlier;           /* `last` of the gap before, if that is the same burst as `burst`; else NONE. */
    uint32_t after;             /* The node of the call after the stay's computation, or OUTSIDE. */
    uint32_t before_last;       /* Likewise before the last burst. */
    bool is_one_burst;
};

struct device_reading {
    struct device_call open;          /* What has been said so far of a call that has not returned. */
    uint32_t last_launch, last_other; /* The positions of the last calls that got a record for their action. */
};

struct reader {
    const struct definitions *definitions;
    const struct trace *trace;
    struct location *location;
    uint32_t index; /* The location's. */
    struct damage *damage;
    struct requests *requests;
    bool index_all_calls;

    OTF2_TimeStamp tick; /* The last event's, which most events share. */
    patan_time now;
    patan_time flush_begin, flush_end; /* Of a buffer flush that is not in the timeline yet; else INT64_MAX. */
    patan_time core_waits_end;         /* No later record of waiting for a core reaches back beyond it. */
    uint32_t stopped_at;               /* The position at which the recording was last switched off. */
    frame_array stack;                 /* The current task's. */
    uint64_t skipped_depth;            /* Open calls beyond MAX_DEPTH. */
    uint32_t node;                     /* Where the location is now. */
    uint32_t root;                     /* What calling contexts hang from. */
    uint32_t burst;                    /* The position of the last enter or leave. */
    struct id_map node_by_context;
    uint32_t summed_samples; /* Those beyond one for each record. */
    uint32_t completions;
    struct id_map access_by_request; /* File operations under way: twice the index, plus 1 if it is blocking. */
    patan_time last_seen;            /* When its process was last known to live, or 0. */
    uint32_t pending_call;           /* The position of the call that the ending's pending operations belong to. */
    uint32_t unfinished_leave;
    uint32_t unfinished; /* That of the last call that never returned, or NONE. */
    ARRAY(struct team_frame) teams;
    uint64_t skipped_teams; /* Open ones beyond MAX_DEPTH. */
    uint32_t fork;          /* The position of a fork whose team has not begun yet, or NONE. */
    uint32_t joiner;        /* The membership that the next join ends, or NONE. */
    struct tasking tasking;
    bool is_in_gap;
    struct gap_reading gap;
    struct device_reading device;
    struct id_map metric_by_name;
    uint64_t *counter_values; /* The last reading of each counter. */
};

void reader_insert_flush(struct reader *reader, patan_time next_event);

/* Every event starts with this. */
static inline __attribute__((always_inline)) struct reader *reader_at(void *data, OTF2_TimeStamp tick)
{
    struct reader *reader = data;
    if (tick == reader->tick)
        return reader;
    reader->tick = tick;
    patan_time time = definitions_time(reader->definitions, tick);
    if (G_UNLIKELY(time > reader->flush_begin))
        reader_insert_flush(reader, time);
    if (G_LIKELY(time >= reader->now))
        reader->now = time;
    else
        reader->damage->counts[DAMAGE_TIME_REVERSED]++;
    return reader;
}

static inline uint32_t reader_append(struct reader *reader, enum entry_kind kind)
{
    struct timeline *timeline = &reader->location->timeline;
    *array_push(&timeline->entries) = (struct entry){reader->now, reader->node, kind};
    return timeline->entries.count - 1;
}

/* The position of the present moment. */
static inline uint32_t reader_mark(struct reader *reader)
{
    const struct timeline *timeline = &reader->location->timeline;
    if (timeline->entries.count && array_last(&timeline->entries)->time == reader->now)
        return timeline->entries.count - 1;
    return reader_append(reader, ENTRY_MARK);
}

static inline const struct region *reader_region(const struct reader *reader, uint32_t region)
{
    return &reader->trace->regions.items[region >= PROGRAM_REGION ? reader->definitions->unknown_region : region];
}

static inline uint32_t reader_child(struct reader *reader, uint32_t parent, uint32_t region, uint32_t site)
{
    return call_tree_child(&reader->location->tree, parent, region, site, reader_region(reader, region)->kind);
}

/* NONE until the context is resolved. */
static inline uint32_t reader_find_context(const struct reader *reader, OTF2_CallingContextRef id)
{
    return id_map_get(&reader->node_by_context, id_pair(reader->root, id));
}

uint32_t reader_resolve_context(struct reader *reader, OTF2_CallingContextRef id);

static inline uint32_t reader_context_node(struct reader *reader, OTF2_CallingContextRef id)
{
    uint32_t node = reader_find_context(reader, id);
    return G_LIKELY(node != NONE) ? node : reader_resolve_context(reader, id);
}

/* Says that the location has been at `node` since the last enter or leave. */
void reader_relabel_burst(struct reader *reader, uint32_t node);

/* The time since the last enter or leave belongs to the frames that the place then and `node` share. */
void reader_share_burst(struct reader *reader, uint32_t node);

struct moment reader_invent_call(struct reader *reader);

/* The call that holds the present event. In a gap, that is its stay. */
static inline struct moment reader_call(struct reader *reader)
{
    if (G_UNLIKELY(reader->is_in_gap))
        return (struct moment){reader->index, reader->gap.stay};
    if (G_UNLIKELY(!reader->stack.count))
        return reader_invent_call(reader);
    struct frame *frame = array_last(&reader->stack);
    frame->referred_to = true;
    return (struct moment){reader->index, frame->enter};
}

static inline void reader_add_poll(struct reader *reader, uint64_t count)
{
    struct moment call = reader_call(reader);
    *array_push(&reader->location->records.polls) = (struct poll){call, count};
}

/* Notes what the present call completed. One that completes a message stays point-to-point whatever else it does. */
static inline void reader_note_completed(struct reader *reader, enum base_metric kind)
{
    if (reader->stack.count && (array_last(&reader->stack)->completed == NONE || kind == METRIC_MPI_POINT2POINT))
        array_last(&reader->stack)->completed = kind;
}

/* Ends the timeline, and frees the reader's own memory. */
void reader_finish(struct reader *reader);

/* The handler of each record is on_ and its name, and has the reader as its data. */
#define DECLARE_HANDLER(number, name, FIELDS) void on_##name(EVENT FIELDS(FIELD_PARAMETER));
EVENT_RECORDS(DECLARE_HANDLER)
void on_BufferFlush(EVENT, OTF2_TimeStamp end);
void on_Metric(EVENT, OTF2_MetricRef metric, uint8_t count, const uint64_t *values);
void on_ProgramBegin(EVENT, OTF2_StringRef path);

/* A stream's, in place of those for Enter and Leave. */
void on_stream_Enter(EVENT, OTF2_RegionRef id);
void on_stream_Leave(EVENT, OTF2_RegionRef id);

uint32_t region_events_find(struct reader *reader, OTF2_RegionRef id);
/* Counts an enter that is, so that its leave is skipped too. */
bool region_events_too_deep(struct reader *reader);
void region_events_leave(struct reader *reader, uint32_t region, const attribute_array *attributes);

/* Of the innermost open call. */
void device_events_note_attributes(struct reader *reader, const attribute_array *attributes);
void device_events_note_id(struct reader *reader, uint64_t id);
/* For any put or get. */
void device_events_copy_begins(struct reader *reader, enum rma_action action, uint64_t bytes);
void device_events_finish(struct reader *reader);

/* The thread did not run for so long, up to now. */
void placement_events_core_wait(struct reader *reader, uint64_t nanoseconds);
void placement_events_worker_begins(struct reader *reader, uint32_t position);
/* `sleeper` is a calling context, or NO_VALUE. */
void sample_events_off_cpu(struct reader *reader, uint64_t nanoseconds, uint64_t sleeper);

void gap_events_begin(struct reader *reader);
void gap_events_stay(struct reader *reader, const attribute_array *attributes);
void gap_events_sum(struct reader *reader, uint64_t amount, const attribute_array *attributes);
void gap_events_resume(struct reader *reader);
void gap_events_end(struct reader *reader);
void omission_events_count(struct reader *reader, uint64_t count, const attribute_array *attributes);
void omission_events_traffic(struct reader *reader, uint64_t count, const attribute_array *attributes);

/* The thread of that number leads the teams in which this one works. */
void team_events_name_master(struct reader *reader, uint64_t thread);
void team_events_entered(struct reader *reader);
void team_events_left(struct reader *reader, uint32_t enter);
void team_events_finish(struct reader *reader);
/* The node of the innermost parallel region, or else the root. */
uint32_t team_events_construct(const struct reader *reader);
/* A thread's own task in the innermost team. */
uint64_t team_events_implicit_task(const struct reader *reader);

/* Before the enter of a task's region, whose context or parent is then settled. */
void task_events_begin(struct reader *reader, uint32_t region);
/* Before an enter or leave after a task's end. Some recorders leave out the switch back to the thread's own task. */
void task_events_return(struct reader *reader);
/* Does nothing outside gaps. */
void task_events_note_resumed(struct reader *reader);
void task_events_finish(struct reader *reader);

/* What is known only when a call is left. */
/* Returns whether the call really returned. */
bool ending_events_end_call(struct reader *reader, const attribute_array *attributes);
void ending_events_finish(struct reader *reader);
void device_events_end_call(struct reader *reader, const attribute_array *attributes);
void file_events_stay(struct reader *reader, uint64_t visits);
void file_events_sum(struct reader *reader, uint64_t bytes, const attribute_array *attributes);
void file_events_end_call(struct reader *reader, const attribute_array *attributes);
void message_events_end_probe(struct reader *reader, const attribute_array *attributes);
void sync_events_end_call(struct reader *reader, enum region_role role, const attribute_array *attributes);

/* An operation that begins with the present call and ends with it. Its communicator is NONE unless this process is a
 * member. */
struct collective collective_of_call(struct reader *reader, patan_operation operation, uint32_t communicator);

patan_operation operation_of(OTF2_CollectiveOp operation);

/* Adds the operation of collective_of_call. */
void reader_add_collective(struct reader *reader, patan_operation operation, uint32_t communicator);

#define NO_VALUE UINT64_MAX

/* The value of an attribute that is a number or a reference, or NO_VALUE. Cut to 32 bits, that is NONE. */
static inline uint64_t attribute_value(const struct reader *reader, const attribute_array *attributes,
                                       enum known_attribute which)
{
    array_each (attribute, attributes)
        if (attribute->id == reader->definitions->attributes[which] && attribute->id != OTF2_UNDEFINED_ATTRIBUTE)
            return attribute->value;
    return NO_VALUE;
}

/* The index of the communicator that the attributes name, or NONE. */
uint32_t attribute_communicator(const struct reader *reader, const attribute_array *attributes);

/* The process that a rank in a communicator means here, which is in the remote group of an inter-communicator. */
static inline uint32_t reader_peer(const struct reader *reader, uint32_t index, uint32_t rank)
{
    if (index == NONE)
        return NONE;
    const struct communicator *communicator = &reader->trace->communicators.items[index];
    uint32_t self = reader->location->info.rank;
    if (communicator->group == NONE)
        return rank == 0 ? self : NONE;
    const struct group *group = &reader->trace->groups.items[communicator->group];
    uint32_t first = 0, end = group->processes.count;
    if (communicator->second_side) {
        if (id_map_get(&group->member_by_process, self) < communicator->second_side)
            first = communicator->second_side;
        else
            end = communicator->second_side;
    }
    return rank < end - first ? group->processes.items[first + rank] : NONE;
}
