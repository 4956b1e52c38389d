#pragma once

#include <jansson.h>

#include "analyzer/findings/post_mortem/post_mortem.h"

json_t *post_mortem_json(const struct post_mortem *result, const struct trace *trace);
