/* How much of the disk this process's journals may take. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a file may take on the disk beyond its size. */
enum { DISK_BLOCK = 4096 };

/* Reads the limit for the whole job, and the process's budget. */
void space_load(void);
/* A forked child has a budget of its own. */
void space_leave_to_parent(void);
/* UINT64_MAX for none. */
uint64_t space_budget(void);
uint64_t space_used(void);
/* Ranks cannot ask each other what they have used, so each gets an equal share of the limit. */
void space_divide(uint32_t rank_count);

/* Whether so much more would leave too little of the share for further threads. */
bool space_is_scarce(size_t size);
/* Returns 0, ENOSPC, JOURNAL_STOP_AT_MAX_SIZE or JOURNAL_STOP_AT_BUDGET. */
int space_claim(size_t size);
/* Counts bytes that have been written, and warns if the journals grow fast. */
void space_review_growth(size_t size);
/* After a file has shrunk. */
void space_return(size_t size);
