#include "recorder/finisher/symbols/die.h"

#include <dwarf.h>
#include <glib.h>

const char *die_text(Dwarf_Die *die, int name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

Dwarf_Word die_number(Dwarf_Die *die, int name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? value : 0;
}

const char *unit_resolve_path(Dwarf_Die *unit, const char *file)
{
    const char *folder = die_text(unit, DW_AT_comp_dir);
    if (!file || !folder || !g_path_is_absolute(folder))
        return g_intern_string(file);
    g_autofree char *path = g_canonicalize_filename(file, folder);
    return g_intern_string(path);
}

/* An attribute that names a file does so in the table of its own unit, which need not be the DIE's. */
const char *die_file(Dwarf_Die *die, int name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return unit_resolve_path(&unit, dwarf_filesrc(files, index, NULL, NULL));
}
