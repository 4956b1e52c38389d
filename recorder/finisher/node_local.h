/* Journals on each node's own disk. A link in the shared journal folder names their place, the same on all nodes. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Chooses a new folder under `parent`, and links to it. */
bool node_local_create(const char *journal, const char *parent, GError **error);

/* Returns the folder, which need not exist on this node, or NULL if the run had none. */
char *node_local_find(const char *journal);

/* Returns the name of a host whose journals are neither collected nor to be seen from here, or NULL. */
char *node_local_find_uncollected(const char *journal);

struct collection {
    unsigned moved;
    unsigned running; /* left alone */
};

/* Moves this node's journals into the shared folder. It can be interrupted, repeated, and run many times at once. */
bool node_local_collect(const char *journal, struct collection *collection, GError **error);
