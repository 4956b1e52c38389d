/* anchor.xml, the part of a .cubex that defines its three trees. */
#pragma once

#include "analyzer/result/result.h"

/* Readers count the nodes of each tree depth first, so the data follow that order. By the result's indices. */
struct cubex_numbers {
    uint32_t *metrics, *callpaths, *locations;
};

/* Fills the numbers, whose arrays the caller provides. */
GString *cubex_anchor_render(const struct result *result, const struct cubex_numbers *numbers);
