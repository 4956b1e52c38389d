/* Patterns for the names of libraries and functions. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* A pattern has at most one asterisk. fnmatch depends on the locale, and may allocate. */
static inline bool name_matches(const char *name, const char *pattern)
{
    const char *star = strchr(pattern, '*');
    if (!star)
        return strcmp(name, pattern) == 0;
    size_t length = strlen(name), head = star - pattern, tail = strlen(star + 1);
    return length >= head + tail && memcmp(name, pattern, head) == 0 && strcmp(name + length - tail, star + 1) == 0;
}
