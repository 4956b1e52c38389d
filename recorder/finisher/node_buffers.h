/* Saves the buffers that a process has left in a node's memory. recorder/format/node_buffers.h has the files. */
#pragma once

#include "recorder/finisher/node_local.h"

/* Saves those of this node's ended processes whose journals are in `folder`, and counts them. */
bool node_buffers_collect(const char *folder, struct collection *collection, GError **error);

/* Returns at once, and leaves a process that waits for the end of the one whose files start with `path_stem`. */
int node_buffers_helper_main(const char *path_stem);
