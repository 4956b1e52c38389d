#pragma once

#include "analyzer/findings/post_mortem/post_mortem.h"

/* Nothing, for a run that came to its end. */
void post_mortem_append_text(GString *out, const struct post_mortem *result, const struct trace *trace);
