#pragma once

/*
 * Creates the journal folder on this node's own disk, unless it is there, and marks that in the shared one. Trouble
 * shows when the folder is used.
 */
void node_folder_create(const char *folder, const char *shared);
void node_folder_mark(const char *folder, const char *shared);
