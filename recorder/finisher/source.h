/* What DWARF knows about an address. */
#pragma once

#include <elfutils/libdwfl.h>
#include <glib.h>

/* The texts live as long as the module, or for ever. Any of them may be NULL. */
struct source_frame {
    const char *symbol; /* mangled */
    const char *function_file;
    int function_line;
    const char *file; /* where execution is, within the function */
    int line;
};

/* Returns the struct source_frame of the function at an address, then of those inlined there. Never empty. */
GArray *source_frames_find(Dwfl_Module *module, Dwarf_Addr address);

/*
 * The function whose address is the first argument of the call that ends after `address`, as far as the compiler has
 * noted that. Only its symbol, file and line are set, the latter two to its very beginning.
 */
struct source_frame source_argument_find(Dwfl_Module *module, Dwarf_Addr address);
