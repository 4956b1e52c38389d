#pragma once

#include "analyzer/read/definitions/definitions.h"

/* Fills the trace's groups and MPI communicators. One with a member that does not exist is left out. */
void communicators_resolve(struct definitions *definitions);
