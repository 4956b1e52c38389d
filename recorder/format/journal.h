/*
 * The journal: what the injected library writes and the finisher reads. See docs/internals/journal-format.md.
 *
 * This is a stored format. Never renumber a kind or move a field. Add a kind, or add fields at the end of a record
 * that has no trailing array: readers skip what they do not know. Roles, paradigms and collective operations are
 * stored as OTF2's numbers for them.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define JOURNAL_FOLDER_VARIABLE "TRACEREC_JOURNAL"
#define JOURNAL_PROCESS_SUFFIX ".process"
#define JOURNAL_THREAD_SUFFIX ".thread"
#define JOURNAL_SAMPLES_SUFFIX ".samples"
#define JOURNAL_PROCESS_MAGIC "TRECPROC"
#define JOURNAL_THREAD_MAGIC "TRECTHRD"

/* Without a budget, process files are written in the plain version. All others are packed. */
enum { JOURNAL_VERSION_PLAIN = 2, JOURNAL_VERSION_PACKED = 3, JOURNAL_VERSION = JOURNAL_VERSION_PACKED };
enum { JOURNAL_ALIGNMENT = 8 };

struct journal_file_header {
    char magic[8];
    uint32_t version;
    uint32_t size; /* of the whole header: the offset of the buffer */
};

/*
 * A file is the header, the buffer, and the contents of all earlier buffers. Its records are the `moved` bytes behind
 * the buffer, then the first `length - moved` bytes of the buffer, if that is more than 0. Each counter changes by one
 * store, after the data it announces, so the file is consistent whenever the process dies.
 *
 * In the packed version, blocks lie behind the buffer. `moved` counts the bytes that their records have unpacked.
 *
 * A process file of version 1 has only a journal_file_header, and its records follow directly.
 */
struct journal_thread_header {
    struct journal_file_header file;
    uint64_t buffer_size;
    uint64_t moved;
    uint64_t length;
};

/* Starts a block, which holds whole records and can be unpacked by itself. */
struct journal_block_header {
    uint32_t size;         /* of what follows; equal to the next if the records are not packed */
    uint32_t record_bytes; /* at most JOURNAL_BLOCK_MAX */
    uint64_t sum;          /* a checksum of what follows */
};

enum { JOURNAL_BLOCK_MAX = 1 << 20 };

enum journal_kind {
    /* In a process file. */
    JOURNAL_PROCESS = 1,
    JOURNAL_ANCHOR = 2,
    JOURNAL_WORLD = 3,
    JOURNAL_THREAD = 4,
    JOURNAL_MODULE = 5,
    JOURNAL_FRAME = 6,
    JOURNAL_SITE = 7,
    JOURNAL_GROUP = 8,
    JOURNAL_EXIT = 9,
    JOURNAL_STOP = 10,
    JOURNAL_UNSEEN = 13,
    JOURNAL_PYTHON_FUNCTION = 25,

    /* In a thread file: the records that have a time. */
    JOURNAL_ENTER = 32,
    JOURNAL_RETURN = 33,
    JOURNAL_FLUSH = 34,

    /* A call's arguments, after its JOURNAL_ENTER. */
    JOURNAL_SEND = 64,
    JOURNAL_RECEIVE = 65,
    JOURNAL_MESSAGE = 66,
    JOURNAL_REQUESTS = 67,
    JOURNAL_COLLECTIVE = 68,
    JOURNAL_COMM_FREE = 69,
    JOURNAL_MANNER = 70,
    JOURNAL_FINALIZE = 71,
    JOURNAL_RANKS = 72,
    JOURNAL_WINDOW = 73,
    JOURNAL_ACCESS = 74,
    JOURNAL_FILE = 75,
    JOURNAL_FILE_OPEN = 76,
    JOURNAL_EXCHANGE = 77,
    JOURNAL_COMPACT_SEND = 78,
    JOURNAL_COMPACT_RECEIVE = 79,
    JOURNAL_INITIALISE = 80,

    /* A call's results, after its JOURNAL_RETURN. */
    JOURNAL_STATUS = 96,
    JOURNAL_HANDLE = 97,
    JOURNAL_COMM_NEW = 98,
    JOURNAL_SOURCES = 99,
    JOURNAL_RESOURCE = 100,
    JOURNAL_POLLS = 101,
    JOURNAL_COMPACT_STATUS = 102,
};

/* Kinds that a reader does not know are classed by their range. */
enum { JOURNAL_FIRST_ARGUMENT = 64, JOURNAL_FIRST_RESULT = 96, JOURNAL_LAST_RESULT = 127 };

/* The further adapters' kinds, in either file, start at these. Each has a header in this folder. */
enum { JOURNAL_FIRST_OPENMP = 128, JOURNAL_FIRST_PTHREAD = 160, JOURNAL_FIRST_COUNTER = 192 };

/* Starts every record. */
struct journal_head {
    uint8_t kind;
    uint8_t detail; /* its meaning depends on the kind */
    uint16_t words; /* the record's size in units of JOURNAL_ALIGNMENT, with this head */
};

#define JOURNAL_RECORD_MAX ((size_t)UINT16_MAX * JOURNAL_ALIGNMENT)

static inline size_t journal_size_align(size_t size)
{
    return (size + JOURNAL_ALIGNMENT - 1) / JOURNAL_ALIGNMENT * JOURNAL_ALIGNMENT;
}

static inline struct journal_head journal_head_make(enum journal_kind kind, unsigned detail, size_t size)
{
    return (struct journal_head){kind, detail, journal_size_align(size) / JOURNAL_ALIGNMENT};
}

/* Process records. Modules, frames, sites and groups are each numbered from 1 in file order; 0 stands for none. */

enum journal_clock { JOURNAL_CLOCK_MONOTONIC = 0, JOURNAL_CLOCK_TSC = 1 };

struct journal_process {
    struct journal_head head; /* detail: enum journal_clock, the unit of every `time` of this process */
    uint32_t pid;
    uint64_t time;
    uint64_t birth; /* the kernel's start time of the process, which tells it from a later one with the same pid */
    char boot_id[40];
    char host[72];
    char program[];
};

/* Three clocks read at one moment. */
struct journal_anchor {
    struct journal_head head;
    uint32_t unused;
    uint64_t time;
    uint64_t monotonic_ns;
    uint64_t realtime_ns;
};

/* The last one counts: the first is the launcher's word, for a process that dies within MPI_Init. */
struct journal_world {
    struct journal_head head;
    uint32_t rank;
    uint32_t size;
    char job[];
};

struct journal_thread {
    struct journal_head head;
    uint32_t number; /* in the thread file's name; 0 is the main thread */
    uint64_t tid;
};

enum journal_module_role {
    JOURNAL_MODULE_APPLICATION = 0,
    JOURNAL_MODULE_SYSTEM = 1,  /* the C library and the loader, which start programs and threads */
    JOURNAL_MODULE_RUNTIME = 2, /* the MPI library: the MPI calls that it makes are not the application's */
    JOURNAL_MODULE_BINDING = 3, /* makes MPI calls on the application's behalf */
    JOURNAL_MODULE_WRAPPERS = 4,
    JOURNAL_MODULE_OPENMP = 5, /* calls the bodies of parallel regions and tasks */
};

struct journal_module {
    struct journal_head head; /* detail: enum journal_module_role */
    uint32_t build_id_size;
    uint8_t build_id[32];
    uint64_t file_size; /* with modified_ns, identifies a file that has no build id */
    uint64_t modified_ns;
    uint64_t entry; /* the program's entry point; 0 in a library */
    char path[];
};

enum {
    /* Stands for the outer frames of a stack that was too deep. */
    JOURNAL_FRAME_TRUNCATED = 1,
    /* The start of the function that its caller passes to the OpenMP runtime. It has the directive's line. */
    JOURNAL_FRAME_BODY = 2,
    /* It has no module. Its `function` is the number of a Python function, and its `address` the line, or 0. */
    JOURNAL_FRAME_PYTHON = 3,
    /* The start of a function of a GPU's runtime. It stands for all that this calls, and ends a sample's stack. */
    JOURNAL_FRAME_GPU_CALL = 4,
};

/* Addresses are those of the module's file, without its load bias. */
struct journal_frame {
    struct journal_head head; /* detail: 0 or a JOURNAL_FRAME_* */
    uint32_t caller;
    uint32_t module;
    uint32_t unused;
    uint64_t address;  /* within the call instruction */
    uint64_t function; /* where the unwind tables start the function */
};

/* These are numbered from 1 too. */
struct journal_python_function {
    struct journal_head head;
    uint32_t first_line;
    char name[]; /* and after its terminator, the file */
};

/* An intercepted function, reached by one call path. */
struct journal_site {
    struct journal_head head;
    uint32_t caller;
    uint8_t paradigm;
    uint8_t role;
    char name[];
};

struct journal_rank_run {
    int32_t first;
    int32_t stride;
    int32_t count;
};

/* Ranks of MPI_COMM_WORLD. Equal groups have equal runs. */
struct journal_group {
    struct journal_head head;
    uint32_t run_count;
    struct journal_rank_run runs[];
};

/* JOURNAL_EXIT, with the exit status; JOURNAL_STOP, with the errno that ended the recording. */
struct journal_end {
    struct journal_head head;
    int32_t code;
    uint64_t time;
};

enum journal_unseen_kind {
    JOURNAL_UNSEEN_SENTENCE = 0, /* the text says it all */
    JOURNAL_UNSEEN_FUNCTION =
        1,                      /* the text names an MPI function that the back end does not know, and has only timed */
    JOURNAL_UNSEEN_THREADS = 2, /* the amount is the nanoseconds of CPU time of threads that were not recorded */
    JOURNAL_UNSEEN_REMARK = 3,  /* a sentence that is no reason to keep a process that recorded nothing else */
};

/* Something that the trace lacks. */
struct journal_unseen {
    struct journal_head head; /* detail: enum journal_unseen_kind */
    uint32_t unused;
    uint64_t amount;
    char text[];
};

/* Thread records. */

enum { JOURNAL_RETURN_FAILED = 1 };

/* JOURNAL_ENTER and JOURNAL_RETURN. */
struct journal_moment {
    struct journal_head head; /* detail of a return: 0 or JOURNAL_RETURN_FAILED */
    uint32_t site;            /* of an enter */
    uint64_t time;
};

struct journal_flush {
    struct journal_head head;
    uint32_t unused;
    uint64_t time;
    uint64_t end_time;
};

enum { JOURNAL_POLLS_FIRST = 0, JOURNAL_POLLS_FURTHER = 1 };
enum { JOURNAL_POLL_SITES_MAX = 16 };

/*
 * The only result of a poll that found nothing. The call stands for all polls from its site in a run of such polls,
 * and this record is updated in place while the run lasts. The calls of a run follow each other directly.
 */
struct journal_polls {
    struct journal_head head; /* detail: whether the call is the first of its run */
    uint32_t count;
    uint64_t duration; /* the sum over the polls */
    uint64_t end_time; /* in the first call of a run: when the run's last poll returned */
};
