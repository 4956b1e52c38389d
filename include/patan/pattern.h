/*
 * The interface between patan and its pattern modules.
 *
 * A module declares metrics and callbacks with PATAN_MODULE. patan replays each location (a thread or a stream) in time
 * order and hands the callbacks its messages and collective operations, with the other side attached. A callback says
 * what it saw with patan_wait, patan_charge or patan_add. Build and use a module with
 *
 *     cc -shared -fPIC $(pkg-config --cflags patan) mine.c -o mine.so
 *     patan trace.otf2 -p mine.so
 *
 * Locations are replayed at the same time on several threads, so a module keeps what it needs in context->state and
 * not in global variables. A pointer that patan passes is valid until the callback returns; names stay valid for good.
 *
 * Structs grow only at their end, so a compiled module works with later releases. Earlier ones refuse it.
 */
#ifndef PATAN_PATTERN_H
#define PATAN_PATTERN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PATAN_ABI 1

/* Nanoseconds: a duration, or a moment counted from the start of the trace. */
typedef int64_t patan_time;

#define PATAN_MICROSECOND INT64_C(1000)
#define PATAN_MILLISECOND INT64_C(1000000)
#define PATAN_SECOND INT64_C(1000000000)

#define PATAN_NONE UINT32_MAX

/* ---- What a module declares ---- */

typedef enum patan_unit {
    PATAN_WAITING, /* Time spent waiting for another location; reported with patan_wait. The default. */
    PATAN_SECONDS, /* Any other time; reported with patan_charge, or with patan_add outside the tree of "time". */
    PATAN_COUNT,   /* Reported with patan_add. */
    PATAN_BYTES    /* Reported with patan_add. */
} patan_unit;

/* How the findings and the tables treat a metric. They may be combined with |. */
enum patan_trait {
    /* Time that gets no finding of its own where the findings on its causes account for most of it. */
    PATAN_REPORTED_BY_CAUSE = 1 << 0,
    /* Waiting for a message's `send`, or of a sender for its `post`. The table of messages charges it to that one. */
    PATAN_AWAITS_SEND = 1 << 1,
    PATAN_AWAITS_POST = 1 << 2,
    /* PATAN_SECONDS in MPI calls that this metric explains, so that they are not reported as a slow transfer too. */
    PATAN_NOT_TRANSFER = 1 << 3,
    /* It counts even within MPI_Init and MPI_Finalize, which the findings otherwise leave out. */
    PATAN_IN_WORKING_PHASE = 1 << 4,
    /* Its finding names the rank that gets the most messages from the call path. */
    PATAN_NAMES_RECEIVER = 1 << 5,
    /* PATAN_SECONDS in file calls. It gives its name and advice to the finding on those calls, which names the file. */
    PATAN_EXPLAINS_IO = 1 << 6,
    /* PATAN_SECONDS of a thread's in which a device idles. What overlapping it gains is limited by the device's work.
     */
    PATAN_LEAVES_DEVICE_IDLE = 1 << 7
};

/* The reporting functions name a metric by its index in the module's array. */
typedef struct patan_metric {
    const char *id;      /* Letters, digits and _; unique among all modules. */
    const char *parent;  /* The id of the metric that this one is a part of, or NULL for a new root. */
    patan_unit unit;     /* Must measure the same as the parent's. */
    const char *name;    /* A few words, as a heading. */
    const char *meaning; /* What is measured. */
    const char *advice;  /* What to change. A metric of time that has advice can appear among the findings. */
    const char *diagram; /* A few lines of plain text that show the timeline; optional. */
    const char *delay;   /* For waiting: the K of the metrics delay_K that hold its root causes; by default its id. */
    uint64_t traits;     /* Of enum patan_trait. */
    /* One word for findings[].remedy in cube.json, such as "locking"; by default it follows from the parent. */
    const char *remedy;
} patan_metric;

/* A quotient of two counters or metrics over the computation, which the summary gives if the trace has both. */
typedef struct patan_ratio {
    const char *id; /* Of several with one id, the first that can be formed counts. */
    const char *name;
    const char *numerator, *denominator; /* Ids of metrics. A time counts in seconds. */
} patan_ratio;

typedef enum patan_option_type { PATAN_INTEGER, PATAN_REAL, PATAN_DURATION, PATAN_TEXT } patan_option_type;

/* The user sets it with -p mine.so:NAME=VALUE,NAME=VALUE. A duration has a unit: 20us, 1.5s. */
typedef struct patan_option {
    const char *name; /* Letters, digits and _. */
    patan_option_type type;
    const char *default_value; /* As the user would write it. */
    const char *meaning;
} patan_option;

/* ---- What a module is given ---- */

/* An option's value, in the member that its type names. */
typedef union patan_value {
    int64_t integer;
    double real;
    patan_time duration;
    const char *text;
} patan_value;

/* PATAN_USER is any code of the program and its libraries that is none of the others. Later releases may add some. */
typedef enum patan_paradigm {
    PATAN_USER,
    PATAN_MPI,
    PATAN_OPENMP,
    PATAN_PTHREADS,
    PATAN_DEVICE,
    PATAN_RECORDER,
    PATAN_FILES /* POSIX and stdio calls. MPI-IO is PATAN_MPI. */
} patan_paradigm;

/* A function, loop or construct as it is reached from one caller. It stays valid for the whole analysis. */
typedef struct patan_callpath {
    uint32_t size;
    uint32_t index;                      /* As in patan_call. */
    const struct patan_callpath *parent; /* The caller; NULL for a root. */
    const char *name;
    patan_paradigm paradigm;
    uint32_t line, region_line;     /* 0 if the trace does not say. */
    const char *file, *region_file; /* Where the parent calls it, and where it is defined; "" likewise. */
} patan_callpath;

typedef enum patan_location_kind { PATAN_THREAD, PATAN_ACCELERATOR, PATAN_SENSOR } patan_location_kind;

typedef struct patan_location {
    uint32_t size;
    uint32_t rank;   /* In MPI_COMM_WORLD. */
    uint32_t thread; /* 0 is the master thread. */
    patan_location_kind kind;
    const char *node;
    uint32_t
        device; /* A stream's: equal numbers, all below location_count, mean one device of one rank. Else PATAN_NONE. */
} patan_location;

/* One visit of a region on one location. */
typedef struct patan_call {
    uint32_t size;
    uint32_t location; /* An index for patan_location_at. */
    uint32_t rank;     /* In MPI_COMM_WORLD. */
    uint32_t callpath; /* An index for patan_callpath_at, as in the cube; PATAN_NONE outside all regions. */
    uint32_t position; /* Grows along the location's timeline, and so identifies the call on its location. */
    bool may_block;    /* False for calls that return without a partner: MPI_Test, MPI_Iprobe, MPI_Bsend, ... */
    const char *name;
    patan_time enter, leave;
} patan_call;

/* A matched message. For a blocking call, send_done == send and post == receive, as pointers. */
typedef struct patan_message {
    uint32_t size;
    uint32_t communicator; /* Equal numbers mean the same communicator. */
    uint32_t tag;
    uint64_t bytes;
    patan_time sent_at;          /* Within send. */
    const patan_call *send;      /* MPI_Send, MPI_Isend, MPI_Start, ... */
    const patan_call *send_done; /* The call that completed the send; send itself if the trace has none. */
    const patan_call *post;      /* MPI_Recv, MPI_Irecv, MPI_Mprobe, ... */
    const patan_call *receive;   /* The call that completed the receive. */
} patan_message;

typedef enum patan_operation {
    PATAN_BARRIER,
    PATAN_ALL_TO_ALL, /* Allreduce, Allgather, Alltoall, Reduce_scatter and their variants. */
    PATAN_ONE_TO_ALL, /* Bcast, Scatter, Scatterv. */
    PATAN_ALL_TO_ONE, /* Reduce, Gather, Gatherv. */
    PATAN_SCAN,       /* Scan, Exscan. */
    PATAN_INIT,
    PATAN_FINALIZE,
    PATAN_CREATE, /* Of a communicator. */
    PATAN_DESTROY,
    PATAN_NEIGHBOURHOOD,
    PATAN_WINDOW_CREATE,
    PATAN_WINDOW_FREE,
    PATAN_FENCE,
    PATAN_FILE_MANAGE, /* Open and close. */
    PATAN_FILE_TRANSFER
    /* Later releases may add operations. */
} patan_operation;

/* One member's part in a collective operation that has at least two members. */
typedef struct patan_collective {
    uint32_t size;
    patan_operation operation;
    uint32_t communicator; /* Each window and each file has a number of its own. */
    uint32_t member_count;
    uint32_t member; /* The rank in the communicator. */
    uint32_t root;   /* Likewise, or PATAN_NONE. */
    uint64_t bytes_sent, bytes_received;
    const patan_call *call;    /* The member's call that completed it. */
    patan_time begin, end;     /* Within call. */
    const patan_call *awaited; /* The last to begin of those whom this member needs, which may be itself; or NULL. */
    patan_time awaited_begin;
    patan_time first_end;    /* When the first of those who take part was done. */
    const patan_call *start; /* The call that started it: `call` itself, unless the operation is non-blocking. */
    /*
     * The starting call of the last member to begin while this one was in the operation, which may have held it up
     * although it does not need that member's data. NULL if there is none, if `awaited` accounts for that time, or if
     * the member took hardly longer than one that nobody held up.
     */
    const patan_call *last_arrived;
    patan_time last_arrived_begin;
    const patan_call *root_start; /* The root's starting call; NULL in an operation without a root. */
    patan_time root_begin;
} patan_collective;

typedef enum patan_epoch {
    PATAN_FENCE_EPOCH,    /* The fence that closes it. */
    PATAN_ACCESS_EPOCH,   /* Win_start, a transfer or Win_complete. Awaits the last target's Win_post. */
    PATAN_EXPOSURE_EPOCH, /* Win_wait, or the Win_test that ends it. Awaits the last origin's Win_complete. */
    PATAN_LOCK_EPOCH      /* Lock, a transfer, flush or unlock. Awaits the release of the previous conflicting lock. */
} patan_epoch;

/* A call in an epoch of one-sided communication. Each of the last three members may be NULL. */
typedef struct patan_rma {
    uint32_t size;
    patan_epoch epoch;
    uint32_t window;
    bool is_transfer;
    const patan_call *call; /* On the location being replayed. */
    const patan_call *awaited;
    const patan_call *last_transfer; /* In a fence or exposure epoch: the last to return of those aimed at this rank. */
    const patan_call *progress; /* In a lock epoch: with this call a target, outside MPI until then, entered MPI. */
} patan_rma;

typedef enum patan_sync_kind {
    PATAN_OMP_BARRIER,          /* Awaits the team's last thread to enter. */
    PATAN_OMP_IMPLICIT_BARRIER, /* Likewise. */
    PATAN_OMP_CRITICAL,         /* Awaits the previous holder's release, as do the next two. */
    PATAN_OMP_LOCK,
    PATAN_OMP_ORDERED,
    PATAN_OMP_TASKWAIT,  /* Awaits the last child task that another thread completed. */
    PATAN_OMP_TASKGROUP, /* Likewise, with their descendants. */
    PATAN_PTHREAD_LOCK,  /* A mutex or a read-write lock. */
    PATAN_PTHREAD_CONDITION,
    PATAN_PTHREAD_BARRIER,
    PATAN_PTHREAD_JOIN
    /* Later releases may add kinds. */
} patan_sync_kind;

/* A call in which a thread depends on another thread of its process: a barrier, a lock, a wait for tasks, a join. */
typedef struct patan_sync {
    uint32_t size;
    patan_sync_kind kind;
    uint64_t object;        /* Tells a process's locks, conditions and pthread barriers apart. */
    const patan_call *call; /* On the location being replayed. */
    patan_time end;         /* When it got the lock; otherwise the call's leave. */
    /* What let it go on, or NULL. A release or a task's end is a call of no length. */
    const patan_call *awaited;
} patan_sync;

typedef enum patan_io_operation {
    PATAN_IO_READ,
    PATAN_IO_WRITE,
    PATAN_IO_OPEN,
    PATAN_IO_CLOSE,
    PATAN_IO_SYNC, /* fsync, fflush, MPI_File_sync, ... */
    PATAN_IO_OTHER /* seek, stat, unlink, ... Later releases may add operations. */
} patan_io_operation;

/* What a POSIX, stdio or MPI-IO call on the location being replayed did to one file. */
typedef struct patan_io {
    uint32_t size;
    patan_io_operation operation;
    uint32_t file;      /* Equal numbers mean the same name, on all ranks. PATAN_NONE if the trace does not say. */
    bool is_collective; /* All ranks of an MPI file call it together. */
    const char *name;   /* The file's; "" for PATAN_NONE. */
    uint64_t count;     /* The calls that it stands for: many for a folded run, and 0 where a Wait completes one. */
    uint64_t bytes;     /* Of all of them. */
    patan_time time;    /* Likewise. Of several files in one call, the first has all the time. */
    const patan_call *call;
} patan_io;

typedef enum patan_device_state {
    PATAN_DEVICE_RUNS,  /* On a stream: `call` is the operation. */
    PATAN_THREAD_WAITS, /* On a thread: within `call`, the operation is the next to end of those that it waits for. */
    /*
     * On the thread that launches the device's next operation, or for an OpenMP worker on its master: the device runs
     * nothing. `call` is one stay in a call path, from one enter or leave to the next. There is an operation only while
     * the thread waits for one, which may be another device's.
     */
    PATAN_DEVICE_IDLES
    /* Later releases may add states. */
} patan_device_state;

/* PATAN_COPY is one whose direction the trace does not give. */
typedef enum patan_device_operation {
    PATAN_KERNEL,
    PATAN_COPY_TO_DEVICE,
    PATAN_COPY_FROM_DEVICE,
    PATAN_COPY
} patan_device_operation;

/* A stretch of time in the life of a GPU or another device. */
typedef struct patan_device {
    uint32_t size;
    patan_device_state state;
    uint32_t device; /* As in patan_location. */
    patan_device_operation kind;
    patan_time from, until;
    const patan_call *call;      /* On the location being replayed. */
    const patan_call *operation; /* A kernel or copy, on its stream; or NULL. The other members describe it. */
    const patan_call *launch;    /* NULL if the trace has none. */
    uint64_t bytes;
    patan_time kernel_time; /* For PATAN_DEVICE_RUNS: the part in which any stream of the device ran a kernel. */
    patan_time idle_since;  /* For PATAN_DEVICE_IDLES: when its last operation ended; INT64_MIN before the first. */
} patan_device;

#define PATAN_CACHE_LINE 64

/* What the instruction at a sample did to memory. Only tracerec --data records this. */
typedef struct patan_access {
    uint32_t size;
    uint32_t location;
    patan_time time;
    uint64_t address;
    uint32_t width; /* In bytes. */
    bool reads, writes, is_atomic;
    const char *object; /* A variable's name, "heap at mesh.c:42" or "stack"; NULL if it is none of these. */
    uint64_t offset;    /* Within the object. */
} patan_access;

/* A sample of the computation on the location being replayed. */
typedef struct patan_sample {
    uint32_t size;
    uint32_t index;    /* Among the location's samples. */
    uint32_t callpath; /* Down to the sampled function or loop. */
    const char *name;  /* Of that. */
    patan_time time;
    patan_time weight;          /* The part of the call path's computation that it stands for. */
    const patan_access *access; /* NULL if there was none, or none that is known. */
} patan_sample;

/* One call path of the finished cube. */
typedef struct patan_profile {
    uint32_t size;
    uint32_t callpath;
    const char *name;
    bool threaded;   /* It lies in a parallel region, or a thread other than a master computes in it. */
    const bool *ran; /* By location: whether it was ever in this call path. */
    uint32_t slice;  /* PATAN_NONE for the whole run; else the values are those of one time slice. */
} patan_profile;

typedef struct patan_context patan_context;

/* Reached through the functions below, so that a module links against nothing. */
typedef struct patan_engine {
    uint32_t size;
    void (*wait)(patan_context *, unsigned, const patan_call *, patan_time, patan_time, const patan_call *);
    void (*charge)(patan_context *, unsigned, const patan_call *, patan_time, patan_time);
    void (*add)(patan_context *, unsigned, const patan_call *, int64_t);
    const int64_t *(*values)(patan_context *, const char *);
    int64_t (*total)(patan_context *, const char *);
    void (*add_at)(patan_context *, unsigned, uint32_t, int64_t);
    const patan_location *(*location_at)(patan_context *, uint32_t);
    int64_t (*compute_total)(patan_context *, const char *);
    void (*charge_sample)(patan_context *, unsigned, const patan_sample *);
    const patan_access *(*access_on_line)(patan_context *, const patan_sample *, int);
    const patan_callpath *(*callpath_at)(patan_context *, uint32_t);
    void (*share)(patan_context *, const void *, size_t);
} patan_engine;

struct patan_context {
    uint32_t size;
    uint32_t location; /* The one being replayed; PATAN_NONE in merge, conclude and profile. */
    uint32_t location_count;
    void *state; /* state_size bytes of this module's own for this location, zero at first; NULL in profile. */
    const patan_engine *engine;
    const patan_value *options; /* In the order of the module's. */
};

/* Every callback is optional. On a location they come in the order in which their calls were entered. */
typedef struct patan_module {
    uint32_t size;
    uint32_t abi;
    uint32_t metric_size;
    uint32_t metric_count;
    const patan_metric *metrics;
    size_t state_size;
    /* Every visit of a region, before whatever happened in it. */
    void (*visit)(patan_context *, const patan_call *);
    /* Every message, once, on the location that receives it. */
    void (*message)(patan_context *, const patan_message *);
    /* Every probe that found a message. The message follows again when it is received. */
    void (*probe)(patan_context *, const patan_call *probe, const patan_message *);
    /* Every collective operation, once for each member. */
    void (*collective)(patan_context *, const patan_collective *);
    /* Every call that is part of a one-sided epoch. */
    void (*rma)(patan_context *, const patan_rma *);
    /* Every call of MPI_Test or its kin that found nothing. It may stand for `count` of them, with their summed time.
     */
    void (*poll)(patan_context *, const patan_call *, uint64_t count);
    /* Every synchronisation among threads, once for each thread that may have waited. */
    void (*sync)(patan_context *, const patan_sync *);
    /* After the location's last event. */
    void (*finish)(patan_context *);
    /*
     * Every call path, after all locations have been replayed. If it adds anything it is called again for each time
     * slice, and what it adds then only decides how the whole run's amounts are divided among the slices.
     */
    void (*profile)(patan_context *, const patan_profile *);
    /* Every sample, in the order of time, after the location's calls and before `finish`. */
    void (*sample)(patan_context *, const patan_sample *);
    /* As `sample`, for those with an access only. It spares patan weighing the samples of traces without any. */
    void (*access)(patan_context *, const patan_sample *);
    const patan_ratio *ratios;   /* Optional; the last has no id. */
    const patan_option *options; /* Optional; the last has no name. */
    /* Every message, once, on the location that sends it. */
    void (*send)(patan_context *, const patan_message *);
    /* Every collective operation, once, on the location of its member 0, with all members' parts in their order. */
    void (*members)(patan_context *, const patan_collective *const *members, uint32_t count);
    /*
     * After all locations have finished: every piece that they gave to patan_share, by location and then in the order
     * in which it was given, and after that `conclude`. The two have one further state of their own, zero at first.
     */
    void (*merge)(patan_context *, uint32_t location, const void *data, size_t size);
    void (*conclude)(patan_context *);
    /* Every call that accesses files, once for each file. */
    void (*io)(patan_context *, const patan_io *);
    /* After the location's calls: each of its states with devices, and those of one kind and device in time order. */
    void (*device)(patan_context *, const patan_device *);
} patan_module;

/* ---- Reporting, in any callback but `profile` ----
 *
 * `call` is any call that a callback was given, or a copy of it kept from an earlier one; it may be a partner's.
 */

/*
 * `call` waited from `from` to `until`, for `cause`.
 *
 * Report what you see and leave the bookkeeping to patan: it cuts the interval to the call's own time, ignores an empty
 * one, counts overlapping reports once, keeps a metric within its parent, and gives an instant that two siblings claim
 * to the one that was declared first.
 */
static inline void patan_wait(patan_context *context, unsigned metric, const patan_call *call, patan_time from,
                              patan_time until, const patan_call *cause)
{
    if (from < until)
        context->engine->wait(context, metric, call, from, until, cause);
}

/* As patan_wait, for time that is nobody else's fault. */
static inline void patan_charge(patan_context *context, unsigned metric, const patan_call *call, patan_time from,
                                patan_time until)
{
    if (from < until)
        context->engine->charge(context, metric, call, from, until);
}

/* Adds a count, bytes or nanoseconds to the metric, and to those of its ancestors that this module declares. */
static inline void patan_add(patan_context *context, unsigned metric, const patan_call *call, int64_t amount)
{
    context->engine->add(context, metric, call, amount);
}

/*
 * Charges the sample's weight to a metric of unit PATAN_SECONDS, whose parent is "comp" or a metric charged in this
 * way. A sample counts once, and for the first of the siblings that claim it. A finding names the data that such
 * samples touch.
 */
static inline void patan_charge_sample(patan_context *context, unsigned metric, const patan_sample *sample)
{
    context->engine->charge_sample(context, metric, sample);
}

/*
 * The sampled accesses of all threads of the process to the sample's cache line, in the order of time: step 1 gives the
 * next, and step -1 the one before. NULL past either end, and for a sample without an access.
 */
static inline const patan_access *patan_access_on_line(patan_context *context, const patan_sample *sample, int step)
{
    return context->engine->access_on_line(context, sample, step);
}

/*
 * Copies the data for the merge callback. That may run in another process, where pointers, names too, mean nothing;
 * a copied patan_call can still be reported on, and patan_callpath_at gives its name.
 */
static inline void patan_share(patan_context *context, const void *data, size_t size)
{
    context->engine->share(context, data, size);
}

/* ---- Reading and reporting, in the profile callback ---- */

/* Any metric's values at this call path, by location, times in nanoseconds; NULL if no metric has that id. */
static inline const int64_t *patan_values(patan_context *context, const char *metric_id)
{
    return context->engine->values(context, metric_id);
}

/* What the replay gave a metric, summed over all call paths and locations; 0 if no metric has that id. */
static inline int64_t patan_total(patan_context *context, const char *metric_id)
{
    return context->engine->total(context, metric_id);
}

/* As patan_total, over the call paths that compute. A counter's total then leaves out what ran in MPI and OpenMP. */
static inline int64_t patan_compute_total(patan_context *context, const char *metric_id)
{
    return context->engine->compute_total(context, metric_id);
}

/* As patan_add, at this call path. */
static inline void patan_add_at(patan_context *context, unsigned metric, uint32_t location, int64_t amount)
{
    context->engine->add_at(context, metric, location, amount);
}

/* ---- Anywhere ---- */

/* NULL unless location < context->location_count. */
static inline const patan_location *patan_location_at(patan_context *context, uint32_t location)
{
    return context->engine->location_at(context, location);
}

/* NULL for PATAN_NONE. */
static inline const patan_callpath *patan_callpath_at(patan_context *context, uint32_t callpath)
{
    return context->engine->callpath_at(context, callpath);
}

/* It grows with any part of this interface. patan refuses a module in which it is larger than in its own header. */
#define PATAN_INTERFACE_SIZE                                                                                           \
    (sizeof(patan_metric) + sizeof(patan_ratio) + sizeof(patan_option) + sizeof(patan_value) +                         \
     sizeof(patan_callpath) + sizeof(patan_location) + sizeof(patan_call) + sizeof(patan_message) +                    \
     sizeof(patan_collective) + sizeof(patan_rma) + sizeof(patan_sync) + sizeof(patan_access) + sizeof(patan_sample) + \
     sizeof(patan_profile) + sizeof(patan_engine) + sizeof(patan_context) + sizeof(patan_module) + sizeof(patan_io) +  \
     sizeof(patan_device))

/* A program that links several modules gives each its own symbol. */
#ifndef PATAN_MODULE_SYMBOL
#define PATAN_MODULE_SYMBOL patan_module_descriptor
#endif

/* PATAN_MODULE(metrics, .message = on_message); where metrics is an array of patan_metric. */
#define PATAN_MODULE(metric_array, ...)                                                                    \
    extern __attribute__((visibility("default"), weak)) const size_t patan_interface_size;                 \
    const size_t patan_interface_size = PATAN_INTERFACE_SIZE;                                              \
    extern __attribute__((visibility("default"))) const patan_module PATAN_MODULE_SYMBOL;                  \
    const patan_module PATAN_MODULE_SYMBOL = {.size = sizeof(patan_module),                                \
                                              .abi = PATAN_ABI,                                            \
                                              .metric_size = sizeof(patan_metric),                         \
                                              .metric_count = sizeof(metric_array) / sizeof(patan_metric), \
                                              .metrics = (metric_array),                                   \
                                              __VA_ARGS__}

#ifdef __cplusplus
}
#endif

#endif
