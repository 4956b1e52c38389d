/* The rules of a filter file, in Score-P's syntax. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct filter filter_rules;

/* What a pattern may match. */
struct filter_subject {
    const char *const *names; /* the ways to spell it, demangled; NULL-terminated */
    const char *symbol;
    const char *file; /* NULL if it is not known */
};

/* Takes a file's bytes: UTF-8, or UTF-16 with a byte order mark. An error starts with "line N: ". */
struct filter *filter_parse(const char *bytes, size_t size, GError **error);
/* The same from a file or a pipe, of up to 16 MB. Unless `contents` is NULL, it gets the bytes. */
struct filter *filter_read(const char *path, GBytes **contents, GError **error);
void filter_free(struct filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(filter_rules, filter_free)

bool filter_has_file_rules(const struct filter *filter);
bool filter_excludes(const struct filter *filter, const struct filter_subject *subject);
/* For a region that has only a name. */
bool filter_excludes_name(const struct filter *filter, const char *name);
