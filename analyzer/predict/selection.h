/* The call paths that a change's NAME stands for, and the other way round. */
#pragma once

#include "analyzer/model/trace.h"

#define ALL_CALLPATHS "*"
/* After a name: with its loops and what is inlined into it, but without the functions that it calls. */
#define OWN_TIME " (self)"

enum selected { NOT_SELECTED, SELECTED_AS_CALLEE, SELECTED_BY_NAME };

struct selector {
    const struct trace *trace;
    char **short_names; /* By region; each is made when it is first needed. */
};

struct selector selector_new(const struct trace *trace);
void selector_free(struct selector *selector);

/* An enum selected for each call path, to be freed. Fails, with the nearest names, if no call path has the name. */
uint8_t *selection_find(struct selector *selector, const char *name, GError **error);

/*
 * The shortest name for a call path with which the others that it takes in weigh no more than is tolerated, or else as
 * little as can be. `weights` are by call path.
 */
char *selection_name(struct selector *selector, uint32_t callpath, const int64_t *weights, int64_t tolerated);
