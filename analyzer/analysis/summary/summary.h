#pragma once

#include "analyzer/analysis/analysis.h"

enum { SCREEN_WIDTH = 100 };

/* One screen: what the trace holds, where the time went, and the top findings. */
GString *summary_render(const struct analysis *analysis);
