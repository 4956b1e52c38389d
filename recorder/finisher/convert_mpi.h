/* From the arguments and results of MPI calls to OTF2's MPI records. */
#pragma once

#include "recorder/finisher/comms.h"
#include "recorder/finisher/location.h"
#include "recorder/finisher/process.h"
#include "recorder/finisher/requests.h"

/* What MPI knew in one process, shared by its threads. */
struct mpi_state {
    const struct process *process;
    struct comm_handles comms;
    GHashTable *requests;
    GHashTable *messages; /* matched by a probe, and not yet received */
    uint64_t last_request_id;
    uint64_t unknown_comm_count;  /* operations left out for their communicator */
    uint64_t freed_receive_count; /* receives whose completion nobody saw */
};

/* A call's end decides what is written at its start, so it is looked up in advance. */
enum call_ending { CALL_FAILS, CALL_RETURNS, CALL_IS_CUT_OFF };

struct mpi_call {
    GPtrArray *taken; /* of struct request or NULL, by index; kept from call to call */
    enum call_ending ending;
    const struct journal_head *first_result; /* NULL if it has none */
    enum journal_request_use use;
    bool receives;
    enum journal_mode mode;   /* of the receive, or else of the send */
    struct transfer transfer; /* likewise */
    const struct journal_collective *collective;
    OTF2_CommRef comm; /* of the collective, or the one to free */
    uint64_t freed_handle;
};

void mpi_state_init(struct mpi_state *state, const struct process *process, struct comms *comms);
void mpi_state_clear(struct mpi_state *state);

/* Records are written at the location's time: the enter's for arguments, the return's for results. */
void mpi_call_begin(struct mpi_call *call, enum call_ending ending, const struct journal_head *first_result);
void mpi_call_take_argument(struct mpi_call *call, struct mpi_state *state, struct location *location,
                            const struct journal_head *head);
void mpi_call_take_result(struct mpi_call *call, struct mpi_state *state, struct location *location,
                          const struct journal_head *head);
void mpi_call_end(struct mpi_call *call, struct mpi_state *state, struct location *location);
