/* Who depends on whom in a collective operation. The causes of one synchronisation point come before its effects. */
#pragma once

#include "analyzer/model/trace.h"

struct collective_role {
    bool is_cause, is_effect;
    uint32_t feeds, needs; /* Among the operation's synchronisation points. */
    uint32_t point_count;  /* One for each member of a scan, and one for each side of an inter-communicator. */
};

static inline bool collective_is_all_to_all(const struct collective *op)
{
    return op->operation != PATAN_ONE_TO_ALL && op->operation != PATAN_ALL_TO_ONE && op->operation != PATAN_SCAN &&
           op->operation != PATAN_NEIGHBOURHOOD;
}

/* What MPI guarantees: a member that needs no data from another may leave before that one has come. */
struct collective_role collective_certain_role(const struct trace *trace, const struct collective *op);

/* Also what libraries do in practice, as far as the times agree: they synchronise to create a communicator, say. */
struct collective_role collective_likely_role(const struct trace *trace, const struct collective *op);
