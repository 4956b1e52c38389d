/* Where else a module's file, or its separate debug file, may lie. */
#pragma once

#include "recorder/format/journal.h"

#include <glib.h>
#include <stdbool.h>

/* Adds a folder for all later searches of this process. Returns false if it is no folder. */
bool symbol_path_add(const char *folder);
/* The paths to try, in order. They need not exist, and may hold another build. */
GPtrArray *symbol_path_list_candidates(const struct journal_module *record);
