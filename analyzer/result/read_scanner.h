/* Walks JSON text in place, so that the long lists of a cube never become trees. Jansson reads all the rest. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "analyzer/support/failure.h"

/* A copy of a scanner is a bookmark. Every function first passes over white space. */
struct scanner {
    const char *start, *at, *end;
    GError **error;
};

/* Fails, naming the line that the scanner has reached. */
bool scan_fail(const struct scanner *scanner, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The next character, or EOF. */
static inline int scan_peek(struct scanner *scanner)
{
    while (scanner->at < scanner->end && g_ascii_isspace(*scanner->at))
        scanner->at++;
    return scanner->at < scanner->end ? (unsigned char)*scanner->at : EOF;
}

/* Each callback reads one value. */
typedef bool scan_member(struct scanner *scanner, const char *key, void *context);
typedef bool scan_item(struct scanner *scanner, void *context);
bool scan_object(struct scanner *scanner, scan_member *member, void *context);
bool scan_list(struct scanner *scanner, scan_item *item, void *context);

/* Passes over a list without checking what is in it. */
bool scan_skip_list(struct scanner *scanner);

/* Any value, as a new reference; NULL on failure. */
json_t *scan_value(struct scanner *scanner);

/* A number that is not negative, times 10^decimals. Without decimals it must be whole; with them it is rounded. */
bool scan_amount(struct scanner *scanner, int decimals, int64_t *amount);
