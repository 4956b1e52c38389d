/*
 * Unifies communicators without any help from the run. MPI makes all members create them in the same order, so a
 * communicator is identified by its parent, its members, its tag, and how many like it the member has made before.
 */
#pragma once

#include "recorder/finisher/definitions/resources.h"
#include "recorder/format/mpi.h"

#include <stdbool.h>

enum { COMM_WORLD = 0, COMM_SELF = 1 };

/* Those of a whole world. Thread-safe. */
struct comms *comms_new(uint32_t world_size, bool has_mpi);
void comms_free(struct comms *comms);
/* A rank's main thread must be the location of the same number. */
void comms_write(const struct comms *comms, struct definitions *definitions, OTF2_GlobalDefWriter *writer);
void comms_pack(const struct comms *comms, struct pack_buffer *buffer);
/* Adds those of a share, after its definitions. */
void comms_unpack(struct comms *comms, struct pack_buffer *buffer, struct renumbering *renumbering);

/* An OpenMP team or a Pthread contingent. Equal ones become one. `parent` may be undefined. */
OTF2_CommRef comms_define_threads(struct comms *comms, OTF2_Paradigm paradigm, OTF2_StringRef name, OTF2_CommRef parent,
                                  const OTF2_LocationRef *members, uint32_t count);

uint32_t comms_world_size(const struct comms *comms);
bool comms_is_inter(struct comms *comms, OTF2_CommRef comm);
/* Of an intra-communicator among ranks. Unlike the id, it is the same in every share and on every conversion. */
uint64_t comms_digest(struct comms *comms, OTF2_CommRef comm);
/* The windows and files on these communicators. */
struct resources *comms_resources(const struct comms *comms);
/* A group of world ranks, which may be empty. OTF2_UNDEFINED_GROUP if it does not fit the world. */
OTF2_GroupRef comms_define_group(struct comms *comms, const struct journal_rank_run *runs, uint32_t run_count);

/* Those of one process, by handle. */
struct comm_handles {
    struct comms *comms;
    GHashTable *ids, *freed_ids;
    GHashTable *creation_counts;
};

void comm_handles_init(struct comm_handles *handles, struct comms *comms);
void comm_handles_clear(struct comm_handles *handles);

/* OTF2_UNDEFINED_COMM for a communicator that the archive does not describe. */
OTF2_CommRef comm_handles_find(const struct comm_handles *handles, uint64_t handle);
/* Or the one that had the handle last: requests may outlive their communicator. */
OTF2_CommRef comm_handles_find_latest(const struct comm_handles *handles, uint64_t handle);
/* `group` is NULL if the journal does not know the members. `remote_group` is NULL in an intra-communicator. */
OTF2_CommRef comm_handles_create(struct comm_handles *handles, const struct journal_comm_new *record,
                                 const struct journal_group *group, const struct journal_group *remote_group,
                                 struct creation creation);
/* Forgets the handle, unless another thread has already got it for a new communicator. */
void comm_handles_release(struct comm_handles *handles, uint64_t handle, OTF2_CommRef freed);
