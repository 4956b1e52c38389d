/* Policy for calls that make and free communicators. */
#pragma once

#include "recorder/inject/adapters/mpi/call.h"

/* `comm` is the encoded communicator over which the creation is collective. */
void comm_creation_note(struct journal *journal, uint64_t comm);
/* `parent` is encoded too. `model` has the members of `created`, which need not be usable yet. */
void comm_new_note(struct journal *journal, uint64_t parent, int tag, MPI_Comm created, MPI_Comm model);
void comm_free_note(struct journal *journal, const MPI_Comm *comm);
