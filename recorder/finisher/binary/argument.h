/* What DWARF knows about the arguments of a call. */
#pragma once

#include "recorder/finisher/symbols/source.h"

/* The file and the line at which the function at an address begins. */
struct source_frame source_start_find(struct source_index *index, Dwarf_Addr function);

/*
 * The function whose address is the first argument of the call that ends after `address`, as far as the compiler has
 * noted that. Only its symbol, file and line are set, the latter two to its very beginning.
 */
struct source_frame source_argument_find(struct source_index *index, Dwfl_Module *module, Dwarf_Addr address);
