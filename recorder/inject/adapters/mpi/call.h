/* What every kind of call shares. */
#pragma once

#include "recorder/inject/adapters/mpi/library.h"
#include "recorder/inject/core/polls.h"

#include <otf2/OTF2_Definitions.h>
#include <otf2/OTF2_Events.h>

/* Between MPI_Init and the end of MPI_Finalize. At other times even a query would end the program. */
extern bool world_is_open;

void world_announce(void);
void world_open(void);
/* For a call that would be recorded if the world were open. Returns NULL. */
struct journal *world_note_closed(void);

#define HANDLE_ENCODE(handle) ((uint64_t)(uintptr_t)(handle))

static inline uint64_t comm_encode(MPI_Comm comm)
{
    if (comm == MPI_COMM_WORLD)
        return JOURNAL_COMM_WORLD;
    return comm == MPI_COMM_SELF ? JOURNAL_COMM_SELF : HANDLE_ENCODE(comm);
}

static inline int32_t peer_encode(int rank)
{
    if (rank == MPI_PROC_NULL)
        return JOURNAL_NO_PEER;
    return rank == MPI_ANY_SOURCE ? JOURNAL_ANY : rank;
}

/* Arguments are read before MPI has checked them. A query about a null handle would raise an error of its own. */
static inline bool comm_is_null(MPI_Comm comm)
{
    return !comm || comm == MPI_COMM_NULL;
}

static inline bool comm_is_inter(MPI_Comm comm)
{
    int inter = 0;
    mpi.Comm_test_inter(comm, &inter);
    return inter;
}

static inline void object_note(struct journal *journal, enum journal_kind kind, uint64_t handle)
{
    JOURNAL_APPEND(journal, journal_object, kind, 0, .handle = handle);
}

static inline uint64_t bytes_count(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && type && type != MPI_DATATYPE_NULL)
        mpi.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * size : 0;
}

static inline bool error_has_class(int error, int expected)
{
    int class = MPI_SUCCESS;
    return error != MPI_SUCCESS && mpi.Error_class(error, &class) == MPI_SUCCESS && class == expected;
}

/* A truncated message has been sent and consumed. To leave it out would mismatch all that follow it. */
static inline bool error_spares_message(int error)
{
    return error == MPI_SUCCESS || error_has_class(error, MPI_ERR_TRUNCATE);
}

/* For a call that is only timed. Its result need not be an error code that MPI can be asked about. */
static inline void call_return_plainly(struct journal *journal)
{
    uint64_t time = journal_now_returning(journal);
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_moment, JOURNAL_RETURN, 0, .time = time);
}

/* Journals the return. Returns whether the call took effect, so that its results can be read. */
static inline bool call_return(struct journal *journal, int error)
{
    uint64_t time = journal_now_returning(journal);
    journal_count(journal);
    bool effective = error == MPI_SUCCESS ||
                     (world_is_open && (error_spares_message(error) || error_has_class(error, MPI_ERR_IN_STATUS)));
    JOURNAL_APPEND(journal, journal_moment, JOURNAL_RETURN, effective ? 0 : JOURNAL_RETURN_FAILED, .time = time);
    return effective;
}
