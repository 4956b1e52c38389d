/* Names for the places at which heap blocks were allocated. */
#pragma once

#include "recorder/finisher/journal/process.h"

/* As in "heap at mesh.c:42", interned, from an allocation's innermost frame. NULL if no frame is the program's. */
const char *heap_site_name(const struct process *process, uint32_t frame_number);
