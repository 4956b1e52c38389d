/* Attributes of DWARF's entries. Those that an entry inherits from its abstract origin count too. */
#pragma once

#include <elfutils/libdw.h>

/* NULL, or 0, if there is none. */
const char *die_text(Dwarf_Die *die, int name);
Dwarf_Word die_number(Dwarf_Die *die, int name);
const char *die_file(Dwarf_Die *die, int name);

/* Makes a file of the unit absolute, if the unit says where it was compiled. The result is interned. */
const char *unit_resolve_path(Dwarf_Die *unit, const char *file);
