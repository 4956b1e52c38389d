#pragma once

#include "analyzer/catalog/catalog.h"

/*
 * Loads a user's module into the catalog. A name without a slash is looked up, with and without ".so", in the current
 * folder, then in the folders of PATAN_PATTERN_PATH, then in the installation's own.
 */
bool module_load(struct catalog *catalog, const char *name, GError **error);
