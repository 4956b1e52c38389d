/* Copies the journals of a job that is still running. It only reads them, and takes no lock. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* In a journal folder that holds such copies. */
#define SNAPSHOT_FILE_NAME "snapshot"

/* Both are journal folders, and `target` is empty. */
bool snapshot_copy(const char *journal, const char *target, GError **error);
