/*
 * What a gap keeps of MPI: sums by call path, counts for the matching, and the requests, communicators, windows and
 * files that outlive it or that it ends. All but the sums and the names have a time, and come in its order.
 */
#pragma once

#include "recorder/format/mpi.h"

enum {
    JOURNAL_GAP_REQUEST = 48,
    JOURNAL_GAP_USE = 49,
    JOURNAL_GAP_OBJECT = 50,
    JOURNAL_GAP_COUNT = 51,
    JOURNAL_GAP_FILE_NAME = 52,
};

enum journal_request_kind {
    JOURNAL_REQUEST_SILENT = 0,
    JOURNAL_REQUEST_SEND = 1,
    JOURNAL_REQUEST_RECEIVE = 2,
    JOURNAL_REQUEST_EXCHANGE = 3, /* the receive of an MPI_Isendrecv, whose bytes are its capacity */
    JOURNAL_REQUEST_COLLECTIVE = 4,
    JOURNAL_REQUEST_FILE = 5,
};

/* A request, or the message of a matched probe, that was made in the gap and outlives it. No count includes it. */
struct journal_gap_request {
    struct journal_head head; /* detail: enum journal_request_kind */
    uint32_t variable;
    uint64_t time;
    uint64_t handle;
    uint64_t object; /* its communicator or file */
    uint64_t sent, received;
    int32_t peer; /* or the root */
    int32_t tag;
    uint8_t mode;      /* immediate, persistent, matched probe, or split with the file as its handle */
    uint8_t operation; /* OTF2's collective one, or enum journal_io_operation */
    uint8_t is_among_neighbours;
    uint8_t is_collective; /* of a file access */
    uint32_t unused;
};

/* These go on from enum journal_request_use. */
enum journal_gap_use_kind {
    JOURNAL_USE_RECEIVE_MESSAGE = 5, /* MPI_Mrecv */
    JOURNAL_USE_POST_MESSAGE = 6,    /* MPI_Imrecv: `bytes` is the new request, and `variable` is its */
    JOURNAL_USE_REPLACE = 7, /* it ended on another thread or in a call that failed, as its handle is used anew */
    JOURNAL_USE_REPLACE_MESSAGE = 8,
};

static inline bool journal_use_is_of_message(uint8_t use)
{
    return use == JOURNAL_USE_RECEIVE_MESSAGE || use == JOURNAL_USE_POST_MESSAGE || use == JOURNAL_USE_REPLACE_MESSAGE;
}

/* What the gap did with a request or message from outside it. A start of a persistent request that outlives it, too. */
struct journal_gap_use {
    struct journal_head head; /* detail: one of the two enums */
    uint32_t variable;
    uint64_t time;
    uint64_t handle;
    uint64_t bytes; /* these four are the status */
    int32_t peer, tag;
    uint32_t outcome;
    uint32_t path; /* if the request is another thread's, so that no sum includes this: the gap's path; else 0 */
};

enum journal_object_kind { JOURNAL_OBJECT_COMM = 0, JOURNAL_OBJECT_WINDOW = 1, JOURNAL_OBJECT_FILE = 2 };

/* One that was made in the gap, and outlives it or is the ancestor of something that does. */
struct journal_gap_object {
    struct journal_head head; /* detail: enum journal_object_kind */
    uint32_t index;           /* among the creations that an earlier count of the gap stands for */
    uint64_t time;
    uint64_t handle;
    uint64_t parent;
    uint64_t name;                /* of a file: see journal_file_name_hash */
    uint32_t group, remote_group; /* these three are as in a journal_comm_new */
    int32_t tag;
    uint32_t sources; /* as in a journal_sources, or 0 */
};

enum journal_count_kind {
    /* On a communicator. See common/channel_sum.h. The peer is JOURNAL_ANY for receives whose senders are unknown. */
    JOURNAL_COUNT_SENDS = 0,
    JOURNAL_COUNT_RECEIVES = 1,
    JOURNAL_COUNT_COLLECTIVES = 2,
    JOURNAL_COUNT_ARRIVALS = 3,  /* collective operations on windows and files that the gap both made and freed */
    JOURNAL_COUNT_CREATIONS = 4, /* of communicators like `peer`, `tag` and `sum`: their group, tag and remote group */
    JOURNAL_COUNT_WINDOWS = 5,
    JOURNAL_COUNT_FILES = 6,
    /* On a window. The peer of a post or start is a world rank. A lock or unlock reaches out of the gap. */
    JOURNAL_COUNT_WINDOW_COLLECTIVES = 7,
    JOURNAL_COUNT_FENCES = 8,
    JOURNAL_COUNT_POSTS = 9,
    JOURNAL_COUNT_STARTS = 10,
    JOURNAL_COUNT_LOCK = 11, /* its tag is the enum journal_window_action */
    JOURNAL_COUNT_UNLOCK = 12,
    JOURNAL_COUNT_FILE_COLLECTIVES = 13,
    JOURNAL_COUNT_RELEASE = 14, /* the object is freed; its tag is the enum journal_object_kind */
    /* Without an object. */
    JOURNAL_COUNT_COMPACT_COMM = 15, /* the handle is the one on which compact records lean from here on */
    JOURNAL_COUNT_LOST_ENDS = 16,    /* of other threads' requests */
    JOURNAL_COUNT_LOST_STARTS = 17,  /* likewise */
    JOURNAL_COUNT_LOST_BYTES = 18,   /* operations that are in a count, but in no sum */
};

struct journal_gap_count {
    struct journal_head head; /* detail: enum journal_count_kind */
    int32_t peer;
    uint64_t time, until; /* of the first and the last */
    uint64_t handle;
    uint64_t count;
    uint64_t sum;
    int32_t tag;
    uint32_t unused;
};

/* Of a file that is opened in the gap. */
struct journal_gap_file_name {
    struct journal_head head;
    uint32_t unused;
    char name[];
};

/* Never 0, which stands for a name that is not known. */
static inline uint64_t journal_file_name_hash(const char *name, size_t most)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < most && name[i]; i++)
        hash = (hash ^ (unsigned char)name[i]) * UINT64_C(0x100000001b3);
    return hash | 1;
}

/*
 * The tags of the sums of kind JOURNAL_GAP_COUNT. The amounts are the operations, the bytes sent and the bytes
 * received. The first key is a communicator, or with JOURNAL_SUM_OF_GROUP a group; of a file, it is the name.
 */
enum journal_mpi_sum {
    JOURNAL_SUM_SENDS = 0,       /* the second key is peer << 8 | whether they have bytes */
    JOURNAL_SUM_RECEIVES = 1,    /* peer << 8 | the number of bits in their size */
    JOURNAL_SUM_COLLECTIVES = 2, /* OTF2's operation << 8 | among neighbours << 2 | sends << 1 | receives */
    JOURNAL_SUM_ACCESSES = 3,    /* enum journal_access_kind << 8 */
    JOURNAL_SUM_FILE = 4, /* enum journal_io_operation << 8 | the bits in their size; the amounts are as in io.h */
    JOURNAL_SUM_OF_GROUP = 128,
};

/* What a Wait or Test completed, as the variant of its call. */
enum journal_completed {
    JOURNAL_COMPLETED_MESSAGES = 0,
    JOURNAL_COMPLETED_BARRIER = 1,
    JOURNAL_COMPLETED_CREATION = 2,
    JOURNAL_COMPLETED_COLLECTIVE = 3,
    JOURNAL_COMPLETED_FILE_COLLECTIVE = 4,
    JOURNAL_COMPLETED_FILE = 5,
};
