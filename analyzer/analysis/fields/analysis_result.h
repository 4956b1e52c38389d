#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/result/result.h"

/* The result points into the analysis, which has to outlive it. */
void result_from_analysis(struct result *result, const struct analysis *analysis);
