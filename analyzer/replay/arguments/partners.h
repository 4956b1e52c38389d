/* Copies of other locations' records, for the modules that ask for them. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/*
 * Returns records by location, which the caller frees. With `sends`, their receives are those of the messages that the
 * location sent, in the order of sending. With `members`, a process's first location has as its collectives all parts
 * of the operations in which the process is member 0.
 */
struct records *partners_gather(struct trace *trace, bool sends, bool members, struct exchange *exchange);

/* The parts of the same operation as `own`, by member. NULL unless all are among the partners. */
const struct collective *partners_of_collective(const struct records *partners, const struct collective *own,
                                                uint32_t member_count);
