#pragma once

#include "analyzer/read/definitions/definitions.h"

/* Fills the trace's processes in rank order, and their locations in the order of their definitions. */
void system_resolve(struct definitions *definitions);
