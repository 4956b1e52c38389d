/* File access, summed by file, call path and location. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

/* The name under which the calls go for which the trace gives no file. */
#define NO_FILE "(no file named)"

struct file_sums {
    struct {
        int64_t time, bytes, calls;
    } by[PATAN_IO_OTHER + 1]; /* By patan_io_operation. */
};

struct file_use {
    uint32_t file; /* One of the trace's, or NONE. */
    uint32_t callpath, location;
    patan_time outside_phase; /* Its time before MPI_Init and after MPI_Finalize. */
    struct file_sums sums;
};

struct file_total {
    uint32_t file;
    struct span uses;
    ARRAY(uint32_t) ranks; /* Ascending. */
    struct file_sums sums;
};

/* Only the leader's has anything. */
struct file_uses {
    ARRAY(struct file_use) uses;    /* By file, location and call path. */
    ARRAY(struct file_total) files; /* The most time first. */
    struct file_sums all;
};

void file_uses_measure(struct file_uses *uses, const struct trace *trace, struct exchange *exchange);
void file_uses_free(struct file_uses *uses);

void file_sums_add(struct file_sums *sums, const struct file_sums *more);
patan_time file_sums_time(const struct file_sums *sums);
int64_t file_sums_calls(const struct file_sums *sums);

/* Bytes per second of all the time in the calls, and so for one thread; 0 without bytes or time. */
double file_sums_rate(const struct file_sums *sums);

/* "65.5 MB/s", or NULL for a rate of 0. */
char *file_sums_rate_text(const struct file_sums *sums);
