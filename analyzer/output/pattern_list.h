#pragma once

#include "analyzer/catalog/catalog.h"

/* The tree of all metrics, with their meaning and advice. */
GString *pattern_list_render(const struct catalog *catalog);
