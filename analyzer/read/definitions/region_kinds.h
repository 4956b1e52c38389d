#pragma once

#include <otf2/otf2.h>

#include "analyzer/model/trace.h"

#define BUFFER_FLUSH_NAME "TRACE BUFFER FLUSH"

/* Sets a named region's kind of time, its role and whether it may block. */
void region_classify(struct region *region, OTF2_Paradigm paradigm, OTF2_RegionRole role);
