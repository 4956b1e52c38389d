#pragma once

#include <jansson.h>

#include "analyzer/postmortem/post_mortem.h"

json_t *post_mortem_json(const struct post_mortem *result, const struct trace *trace);
