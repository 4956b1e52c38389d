#pragma once

#include "analyzer/catalog/catalog.h"

/* The tree of all metrics, with their meaning and advice. */
GString *pattern_list_render(const struct catalog *catalog);

/* The same as a page of the manual, with the diagrams. */
GString *pattern_reference_render(const struct catalog *catalog);
