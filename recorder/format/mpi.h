/* The journal's records of the arguments and results of MPI calls. */
#pragma once

#include "recorder/format/journal.h"

/* Handles are the MPI library's own, widened to 64 bits, except for these: */
enum { JOURNAL_COMM_NONE = 0, JOURNAL_COMM_WORLD = 1, JOURNAL_COMM_SELF = 2 };
enum { JOURNAL_ANY = -1, JOURNAL_NO_PEER = -2 };

enum journal_mode {
    JOURNAL_BLOCKING = 0,
    JOURNAL_IMMEDIATE = 1,
    JOURNAL_PERSISTENT = 2,
    JOURNAL_PROBE = 3,
    JOURNAL_MATCHED_PROBE = 4,
    JOURNAL_SPLIT = 5, /* a file access that a second call ends */
};

struct journal_send {
    struct journal_head head; /* detail: enum journal_mode */
    int32_t peer;
    int32_t tag;
    uint32_t unused;
    uint64_t comm;
    uint64_t bytes;
};

struct journal_receive {
    struct journal_head head; /* detail: enum journal_mode */
    int32_t peer;
    int32_t tag;
    uint32_t unused;
    uint64_t comm;
};

/*
 * JOURNAL_MESSAGE: a probed message to receive. JOURNAL_COMM_FREE: a communicator to free. JOURNAL_INITIALISE and
 * JOURNAL_FINALIZE: the communicator whose members must all begin or end. JOURNAL_RESOURCE: the window or file that the
 * call created.
 */
struct journal_object {
    struct journal_head head; /* detail of a message: enum journal_mode */
    uint32_t unused;
    uint64_t handle;
};

enum journal_request_use {
    JOURNAL_COMPLETE = 0,
    JOURNAL_START = 1,
    JOURNAL_FREE = 2,
    JOURNAL_CANCEL = 3,
    JOURNAL_INSPECT = 4,
};

/* A long array is split over several records. */
struct journal_requests {
    struct journal_head head; /* detail: enum journal_request_use */
    uint32_t stride;          /* bytes from one of the program's variables to the next */
    uint64_t variable;        /* the address of the first */
    uint64_t handles[];
};

struct journal_collective {
    struct journal_head head; /* detail: the operation */
    uint32_t root;
    uint64_t comm; /* JOURNAL_COMM_NONE: collective over the communicator that the call creates */
    uint64_t sent;
    uint64_t received;
};

/* Precedes the receive of a call whose one request also stands for the send before it. */
struct journal_exchange {
    struct journal_head head;
    uint32_t unused;
    uint64_t capacity; /* of the receive buffer, in bytes */
};

/* Precedes a collective that is not blocking, or that is among neighbours. */
struct journal_manner {
    struct journal_head head; /* detail: enum journal_mode */
    uint32_t among_neighbours;
};

/* The world ranks with which the JOURNAL_WINDOW that follows opens an epoch. A long list is split. */
struct journal_ranks {
    struct journal_head head;
    uint32_t count;
    int32_t ranks[];
};

enum journal_window_action {
    JOURNAL_WINDOW_CREATE = 0,
    JOURNAL_WINDOW_FREE = 1,
    JOURNAL_WINDOW_FENCE = 2,
    JOURNAL_WINDOW_POST = 3,
    JOURNAL_WINDOW_START = 4,
    JOURNAL_WINDOW_COMPLETE = 5,
    JOURNAL_WINDOW_WAIT = 6, /* or a test */
    JOURNAL_WINDOW_LOCK_EXCLUSIVE = 7,
    JOURNAL_WINDOW_LOCK_SHARED = 8,
    JOURNAL_WINDOW_UNLOCK = 9,
    JOURNAL_WINDOW_FLUSH = 10,
    JOURNAL_WINDOW_FLUSH_LOCAL = 11,
};

struct journal_window {
    struct journal_head head; /* detail: enum journal_window_action */
    int32_t target;           /* JOURNAL_ANY for all */
    uint64_t handle;          /* of the window, or of the communicator over which it is to be created */
};

enum journal_access_kind {
    JOURNAL_PUT = 0,
    JOURNAL_GET = 1,
    JOURNAL_ACCUMULATE = 2,
    JOURNAL_FETCH_AND_ACCUMULATE = 3,
    JOURNAL_COMPARE_AND_SWAP = 4,
};

/* A one-sided transfer. */
struct journal_access {
    struct journal_head head; /* detail: enum journal_access_kind */
    int32_t target;
    uint64_t window;
    uint64_t sent;
    uint64_t received;
};

enum journal_file_action {
    JOURNAL_FILE_READ = 0,
    JOURNAL_FILE_WRITE = 1,
    JOURNAL_FILE_END_SPLIT = 2,
    JOURNAL_FILE_CLOSE = 3,
    JOURNAL_FILE_MANAGE = 4, /* moves no data */
};

struct journal_file {
    struct journal_head head; /* detail: enum journal_file_action */
    uint16_t mode;            /* enum journal_mode */
    uint16_t collective;
    uint64_t handle;
    uint64_t bytes;
};

struct journal_file_open {
    struct journal_head head; /* detail: OTF2's access mode */
    uint16_t creation_flags;  /* OTF2's, as are the next */
    uint16_t status_flags;
    uint64_t comm;
    char name[];
};

enum journal_outcome { JOURNAL_DONE = 0, JOURNAL_CANCELLED = 1, JOURNAL_BROKEN = 2 };

/* A receive, a probe or a request has ended. For a send request only the index and the outcome mean anything. */
struct journal_status {
    struct journal_head head; /* detail: enum journal_outcome */
    uint32_t index;           /* among the call's requests */
    int32_t peer;
    int32_t tag;
    uint64_t bytes;
};

/*
 * The usual send, receive or status, in less room. A send or a receive is on the communicator of the thread's latest
 * JOURNAL_SEND, or JOURNAL_RECEIVE that is no probe. A status has the outcome JOURNAL_DONE.
 */
struct journal_compact {
    struct journal_head head; /* detail: enum journal_mode; of a status, the index */
    int32_t peer;
    int32_t tag;
    uint32_t bytes; /* 0 in a receive */
};

/* A probe's records may be taken back, so no later record can lean on them. */
static inline bool journal_mode_is_probe(enum journal_mode mode)
{
    return mode == JOURNAL_PROBE || mode == JOURNAL_MATCHED_PROBE;
}

/* The request or the message that the call created. */
struct journal_handle {
    struct journal_head head;
    uint32_t variable; /* the low half of the address at which the program got it */
    uint64_t handle;
};

struct journal_comm_new {
    struct journal_head head;
    uint32_t group;        /* 0 if the communicator reaches into another world */
    int32_t tag;           /* of MPI_Comm_create_group, else JOURNAL_ANY */
    uint32_t remote_group; /* 0 unless it is an inter-communicator */
    uint64_t parent;
    uint64_t handle;
};

/* Follows the JOURNAL_COMM_NEW of a communicator with a topology: this rank's in-neighbours. */
struct journal_sources {
    struct journal_head head;
    uint32_t group;
};
