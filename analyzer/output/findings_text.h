#pragma once

#include "analyzer/analysis.h"

void findings_append_text(GString *out, const struct analysis *analysis);
