/* The first stage: every location is read once, in parallel, into its timeline and its records. */
#pragma once

#include "analyzer/exchange/exchange.h"
#include "analyzer/model/trace.h"

struct read_options {
    bool index_all_calls; /* Makes every call's leave quick to find, and not only that of calls with records. */
    void (*progress)(const char *stage, uint32_t done, uint32_t total); /* Optional; called from any thread. */
};

/* Divides the processes among the workers. Fails on all of them or on none. */
struct trace *trace_read(const char *anchor, const struct read_options *options, struct exchange *exchange,
                         GPtrArray *warnings, GError **error);

/* The anchor file that the user means by an anchor's name, its folder or the folder of its event files. */
char *archive_find_anchor(const char *input, GError **error);

/* Fills the trace's throttled functions, and adds each distinct warning once. */
void remarks_gather(struct trace *trace, const struct network *network, GPtrArray *warnings);
