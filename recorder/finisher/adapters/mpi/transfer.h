/* An operation that may outlast the call that starts it, and the records of its start and its end. */
#pragma once

#include "recorder/finisher/convert/location.h"
#include "recorder/format/mpi.h"

/* A silent request leaves no records: its peer is MPI_PROC_NULL, or its communicator is unknown. */
enum request_kind { REQUEST_SILENT, REQUEST_SEND, REQUEST_RECEIVE, REQUEST_COLLECTIVE, REQUEST_RMA, REQUEST_IO };

struct transfer {
    enum request_kind kind;
    bool persistent;
    bool active;
    bool cancelling;
    bool exchanging;   /* the receive of an MPI_Isendrecv */
    uint64_t id;       /* of the present activation */
    uint64_t send_id;  /* of that exchange's send while it is active, or 0 */
    OTF2_CommRef comm; /* undefined in a file access that is not collective */
    int32_t peer;
    int32_t tag;
    int32_t send_peer; /* of an exchange, as is the next */
    int32_t send_tag;
    uint32_t resource; /* the window, the file, or the group of in-neighbours, which may be undefined */
    uint64_t bytes;
    struct journal_collective collective; /* all zeros if it is none */
};

/* What the transfers of one process share. */
struct transfers {
    uint64_t last_id;
    GHashTable *open_accesses; /* the ids of one-sided transfers that a request or an epoch has yet to complete */
    OTF2_AttributeList *attributes;
    GHashTable *collective_counts; /* by communicator, to number the synchronisation points; NULL without those */
};

/* Returns how many have been begun on the communicator, with these. */
uint32_t transfers_count_collectives(struct transfers *transfers, OTF2_CommRef comm, uint32_t count);

/* Makes a receive that of an MPI_Isendrecv. */
void transfer_make_exchange(struct transfer *transfer, const struct transfer *send, uint64_t capacity);
/* Gives the transfer its id. It writes the start of a message or a collective; the others' is the caller's to write. */
void transfer_start(struct transfer *transfer, struct transfers *transfers, struct location *location);
void transfer_complete(struct transfer *transfer, struct transfers *transfers, struct location *location,
                       const struct journal_status *status);
/* Ends a blocking collective. */
void transfer_write_collective_end(const struct transfer *transfer, struct transfers *transfers,
                                   struct location *location);
/* Says that the thread was waiting for this when its journal ended. */
void transfer_write_pending(const struct transfer *transfer, struct transfers *transfers, struct location *location);
