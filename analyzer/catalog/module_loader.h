#pragma once

#include "analyzer/catalog/catalog.h"

/*
 * Loads the module NAME or NAME:OPTIONS. A name without a slash is looked up, with and without ".so", in the current
 * folder, then in the folders of PATAN_PATTERN_PATH, then in the installation's own.
 */
bool module_load(struct catalog *catalog, const char *argument, GError **error);
