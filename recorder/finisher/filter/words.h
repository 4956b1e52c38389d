/* From a filter file's bytes to its words. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct filter_words {
    const char *rest;
    unsigned line; /* of the latest word */
};

/* Returns a string without the byte order mark, which the caller frees, or NULL. */
char *filter_text_decode(const char *bytes, size_t size, GError **error);

/* Skips spaces and comments. A word keeps its backslashes, which mean the same in a wildcard pattern. */
bool filter_words_next(struct filter_words *words, GString *word);
