/* The members of thread teams and contingents. OTF2 gives them as positions in one list for each paradigm. */
#pragma once

#include "recorder/finisher/definitions/definitions.h"

enum { THREAD_PARADIGMS = 3 };

struct thread_groups {
    struct id_table locations[THREAD_PARADIGMS];
    struct id_table groups; /* of uint64_t: the paradigm, then the members' positions */
};

void thread_groups_clear(struct thread_groups *groups);

/* Numbers the distinct groups from 0. */
uint32_t thread_groups_add(struct thread_groups *groups, OTF2_Paradigm paradigm, const OTF2_LocationRef *members,
                           uint32_t count);
/* Writes the paradigms and their lists, from the id `next` on, and then the groups. Returns the id of group 0. */
OTF2_GroupRef thread_groups_write(const struct thread_groups *groups, OTF2_GroupRef next,
                                  struct definitions *definitions, OTF2_GlobalDefWriter *writer);

void thread_groups_pack(const struct thread_groups *groups, uint32_t group, struct pack_buffer *buffer);
/* Adds the group of a share, and returns its number here. */
uint32_t thread_groups_unpack(struct thread_groups *groups, struct pack_buffer *buffer);
