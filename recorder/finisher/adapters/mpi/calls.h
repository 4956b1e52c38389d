/* From the arguments and results of MPI calls to OTF2's MPI records. */
#pragma once

#include "recorder/finisher/adapters/mpi/requests.h"
#include "recorder/finisher/convert/thread.h"
#include "recorder/finisher/definitions/comms.h"
#include "recorder/format/mpi_gaps.h"

/* What MPI knew in one process, shared by its threads. */
struct mpi_state {
    struct rank *rank;
    struct comm_handles comms;
    struct resource_counts resource_counts;
    struct transfers transfers;
    struct requests *requests;
    struct requests *messages;       /* matched by a probe, and not yet received */
    GHashTable *sources;             /* the group of in-neighbours, by communicator */
    GHashTable *windows;             /* by handle */
    GHashTable *files;               /* by handle */
    struct sync_points *sync_points; /* NULL if there is one host */
    GHashTable *peer_groups;         /* the number of the group that holds the peers, by communicator */
    GHashTable *file_names;          /* by their hash */
    /* What gaps have left unknown. Times are in nanoseconds. */
    GHashTable *counted_until;  /* by handle: the time of the last operation in a count */
    uint64_t collectives_until; /* the same for all collective operations */
    bool has_lost_ends;         /* a request that seems active may have ended */
};

struct mpi_call {
    GPtrArray *taken; /* of struct request or NULL, by index; kept from call to call */
    enum call_ending ending;
    bool fruitless;                          /* a poll that found nothing */
    bool stuck;                              /* the thread got no further, so what the call waited for is written */
    const struct journal_head *first_result; /* NULL if it has none */
    enum journal_request_use use;
    enum journal_mode mode;
    bool among_neighbours;
    struct transfer transfer;           /* the call's own operation; of an exchange, the receive */
    const struct journal_head *subject; /* the argument that is needed again at the call's end */
    uint64_t begin_time;                /* of a blocking collective */
    struct window *window;
    GArray *epoch_group; /* of struct journal_rank_run, or NULL */
    OTF2_CommRef comm;   /* the one that it frees or has created */
};

/* Records are written at the location's time: the enter's for arguments, the return's for results. */
void mpi_call_take_argument(struct mpi_call *call, struct mpi_state *state, struct location *location,
                            const struct journal_head *head);
void mpi_call_take_result(struct mpi_call *call, struct mpi_state *state, struct location *location,
                          const struct journal_head *head);
void mpi_call_end(struct mpi_call *call, struct mpi_state *state, struct location *location);

/* The rest is shared by the files that convert each kind of call. */

/* Counts a communicator that the archive does not describe. */
OTF2_CommRef mpi_call_find_comm(const struct mpi_call *call, struct mpi_state *state, uint64_t handle);
/* For a collective call that leaves no MpiCollectiveEnd. */
void mpi_call_await_members(const struct mpi_call *call, struct mpi_state *state, struct location *location,
                            OTF2_CommRef comm);

/* NULL if there is none with that number. */
const struct journal_group *mpi_group(const struct mpi_state *state, uint32_t number);
/* Of a communicator, window or file that gets this handle. */
struct creation mpi_creation(const struct mpi_state *state, uint64_t time, uint64_t handle);

/* `requests` is the state's requests or messages. */
void request_add(struct mpi_state *state, struct location *location, struct requests *requests, uint64_t handle,
                 uint32_t variable, const struct transfer *transfer);
/* For a receive that must be over, if a gap may have lost its end: it counts with what it was posted for. */
void request_end_unseen(struct mpi_state *state, struct location *location, struct transfer *transfer);
/* MPI_Request_free. */
void request_discard(struct request *request, struct mpi_state *state, struct location *location);

OTF2_CommRef comm_create(struct mpi_state *state, const struct journal_comm_new *created, struct creation creation);
/* 0 for the predefined and the unknown ones. */
uint32_t comm_peers_group(const struct mpi_state *state, OTF2_CommRef comm);
void collective_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                      const struct journal_collective *collective);
void collective_end(const struct mpi_call *call, struct mpi_state *state, struct location *location);
void collective_take_comm(struct mpi_call *call, struct mpi_state *state, struct location *location,
                          const struct journal_comm_new *created);
void collective_take_sources(const struct mpi_call *call, struct mpi_state *state,
                             const struct journal_sources *sources);

void window_release(void *window);
void window_take_ranks(struct mpi_call *call, const struct journal_ranks *ranks);
void window_call_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                       const struct journal_window *record);
/* NULL if the communicator is undefined. */
struct window *window_add(struct mpi_state *state, struct location *location, OTF2_CommRef comm, uint64_t handle,
                          struct creation creation);
/* Follows a gap's count on a window, and writes its lock, unlock or release. Returns the window, which may be
 * undefined. */
OTF2_RmaWinRef window_cross_gap(struct mpi_state *state, struct location *location,
                                const struct journal_gap_count *count);
void window_create(struct mpi_call *call, struct mpi_state *state, struct location *location, uint64_t handle);
void window_call_end(struct mpi_call *call, struct mpi_state *state, struct location *location);
void window_access(struct mpi_call *call, struct mpi_state *state, struct location *location,
                   const struct journal_access *access);

/* A name that is NULL is ignored, and one that is not known is NULL. */
void file_name_add(struct mpi_state *state, const char *name);
const char *file_name_find(const struct mpi_state *state, uint64_t hash);
/* A handle of this rank alone, for a gap's sums. These three return OTF2_UNDEFINED_IO_HANDLE for an unknown file. */
OTF2_IoHandleRef file_name_define(struct mpi_state *state, uint64_t hash);
OTF2_IoHandleRef file_add(struct mpi_state *state, OTF2_CommRef comm, uint64_t handle, const char *name,
                          struct creation creation);
OTF2_IoHandleRef file_find(const struct mpi_state *state, uint64_t handle);
void file_open_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                     const struct journal_file_open *record);
void file_create(const struct mpi_call *call, struct mpi_state *state, struct location *location, uint64_t handle);
void file_call_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                     const struct journal_file *record);
