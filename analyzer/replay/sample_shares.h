#pragma once

#include "analyzer/replay/sum_table.h"

/* Moves what a table by the tree's nodes has at its pools to the sampled call paths, without changing any total. */
void shares_divide(struct sum_table *table, const struct call_tree *tree, const struct trace *trace);
