/* The files of an archive NAME.otf2: where they go, and what happens to those that are in the way. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define ANCHOR_SUFFIX ".otf2"
#define JOURNAL_FOLDER_SUFFIX ".journal"

/* Each function takes the `stem`, which is the anchor's path without its suffix. */

/* Fails if the anchor's name does not have the form NAME.otf2. */
char *output_stem(const char *anchor, GError **error);

char *output_journal(const char *stem);

/*
 * Moves an earlier archive and its journals aside, then creates the journal folder and claims it. `journal_dir` is
 * NULL, or where each node is to keep its journals.
 */
bool output_prepare(const char *stem, const char *journal_dir, GError **error);
/* Marks the journal folder as in use until this process ends. Several may share it. */
bool output_claim(const char *stem, bool is_shared, GError **error);

struct output_size {
    uint64_t total;
    uint64_t events;
};

/* Moves the archive of the same name from `staging` into place, its anchor last, and gives its size. */
bool output_publish(const char *stem, const char *staging, struct output_size *size, GError **error);

/* Keeps any "..", since that may follow a link. */
char *path_make_absolute(const char *path);

/* Removes a folder of ours with all that it holds. */
void folder_remove(const char *path);
