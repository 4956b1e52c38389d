/* What is to be converted, and how. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum { LOOP_DEPTH_DEFAULT = 3, LOOP_DEPTH_MAX = 100 };

struct archive_options {
    unsigned loop_depth;         /* how many of a function's nested loops become nodes; 0 for none */
    const struct filter *filter; /* the run's, or NULL */
    const char *command;         /* the run's, or NULL */
    gboolean is_snapshot;
    gboolean enter_leave;
    char **symbol_path; /* further folders with binaries and debug files; NULL-terminated, or NULL */
};

/* What adapters count as left out of the archive. */
enum loss { LOSS_UNFOLDED, LOSS_UNKNOWN_COMM, LOSS_FREED_RECEIVE, LOSS_UNKNOWN_END, LOSS_UNKNOWN_START, LOSS_KINDS };

/* The noun is singular, and the rest fits its plural too. */
extern const struct loss_phrase {
    const char *noun, *rest;
} loss_phrases[LOSS_KINDS];

/* Every `count`th rank, from rank `index` on. */
struct share {
    uint32_t index;
    uint32_t count;
};
