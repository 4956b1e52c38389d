/* From the arguments and results of MPI calls to OTF2's MPI records. */
#pragma once

#include "recorder/finisher/adapters/mpi/requests.h"
#include "recorder/finisher/convert/thread.h"
#include "recorder/finisher/definitions/comms.h"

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
    GHashTable *sync_point_counts;   /* by communicator */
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

void collective_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                      const struct journal_collective *collective);
void collective_end(const struct mpi_call *call, struct mpi_state *state, struct location *location);
void collective_take_comm(struct mpi_call *call, struct mpi_state *state, const struct journal_comm_new *created);
void collective_take_sources(const struct mpi_call *call, struct mpi_state *state,
                             const struct journal_sources *sources);

void window_release(void *window);
void window_take_ranks(struct mpi_call *call, const struct journal_ranks *ranks);
void window_call_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                       const struct journal_window *record);
void window_create(struct mpi_call *call, struct mpi_state *state, struct location *location, uint64_t handle);
void window_call_end(struct mpi_call *call, struct mpi_state *state, struct location *location);
void window_access(struct mpi_call *call, struct mpi_state *state, struct location *location,
                   const struct journal_access *access);

void file_open_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                     const struct journal_file_open *record);
void file_create(const struct mpi_call *call, struct mpi_state *state, struct location *location, uint64_t handle);
void file_call_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                     const struct journal_file *record);
