/* The words of a filter file. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct filter_words {
    const char *rest;
    unsigned line; /* of the latest word */
};

/* Skips spaces and comments. A word keeps its backslashes, which mean the same in a wildcard pattern. */
bool filter_words_next(struct filter_words *words, GString *word);
