/* The first stage: every location is read once, in parallel, into its timeline and its records. */
#pragma once

#include "analyzer/read/trace.h"
#include "analyzer/support/failure.h"

struct read_options {
    unsigned threads;
    bool index_all_calls; /* Makes every call's leave quick to find, and not only that of calls with records. */
    void (*progress)(const char *stage, uint32_t done, uint32_t total); /* Optional; called from any thread. */
};

struct trace *trace_read(const char *anchor, const struct read_options *options, GPtrArray *warnings, GError **error);
