/* The members of thread teams and contingents. OTF2 gives them as positions in one list for each paradigm. */
#pragma once

#include "recorder/finisher/definitions/definitions.h"

/* Numbers the distinct groups from 0. A key holds the paradigm and the members, and is the same in every share. */
uint32_t thread_groups_add(struct id_table *groups, OTF2_Paradigm paradigm, const OTF2_LocationRef *members,
                           uint32_t count);
/* Writes the paradigms and their lists, from the id `next` on, and then the groups. Returns the id of group 0. */
OTF2_GroupRef thread_groups_write(const struct id_table *groups, OTF2_GroupRef next, struct definitions *definitions,
                                  OTF2_GlobalDefWriter *writer);
