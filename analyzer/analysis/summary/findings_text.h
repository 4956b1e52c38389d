#pragma once

#include "analyzer/analysis/analysis.h"

void findings_append_text(GString *out, const struct analysis *analysis);
