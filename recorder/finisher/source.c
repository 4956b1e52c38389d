#include "recorder/finisher/source.h"

#include <dwarf.h>
#include <stdbool.h>

static const char *die_text(Dwarf_Die *die, int name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word die_number(Dwarf_Die *die, int name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? value : 0;
}

static const char *unit_resolve_path(Dwarf_Die *unit, const char *file)
{
    const char *folder = die_text(unit, DW_AT_comp_dir);
    if (!file || !folder || !g_path_is_absolute(folder))
        return file;
    g_autofree char *path = g_canonicalize_filename(file, folder);
    return g_intern_string(path);
}

/* An attribute that names a file does so in the table of its own unit, which need not be the DIE's. */
static const char *die_file(Dwarf_Die *die, int name)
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

static void frames_add_function(GArray *frames, Dwarf_Die *function)
{
    if (frames->len > 0) {
        struct source_frame *caller = &g_array_index(frames, struct source_frame, frames->len - 1);
        caller->file = die_file(function, DW_AT_call_file);
        caller->line = die_number(function, DW_AT_call_line);
    }
    const char *linkage_name = die_text(function, DW_AT_linkage_name);
    struct source_frame frame = {.symbol = linkage_name ? linkage_name : die_text(function, DW_AT_name),
                                 .function_file = die_file(function, DW_AT_decl_file),
                                 .function_line = die_number(function, DW_AT_decl_line)};
    g_array_append_val(frames, frame);
}

/* A function's DIE may lie within another's that does not hold its code: a lambda's, or an OpenMP body's. */
static bool scope_search(Dwarf_Die *scope, Dwarf_Addr address, GArray *frames)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) && dwarf_haspc(&child, address) > 0) {
            frames_add_function(frames, &child);
            scope_search(&child, address, frames);
            return true;
        }
        if (dwarf_haschildren(&child) > 0 && scope_search(&child, address, frames))
            return true;
    }
    return false;
}

/* libdw's own look-up needs .debug_aranges, which Clang does not write. */
static Dwarf_Die *unit_find(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = NULL;
    do
        unit = dwfl_module_nextcu(module, unit, bias);
    while (unit && dwarf_haspc(unit, address - *bias) <= 0);
    return unit;
}

GArray *source_frames_find(Dwfl_Module *module, Dwarf_Addr address)
{
    GArray *frames = g_array_new(FALSE, TRUE, sizeof(struct source_frame));
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = module ? unit_find(module, address, &bias) : NULL;
    if (!unit || !scope_search(unit, address - bias, frames))
        g_array_set_size(frames, 1);

    struct source_frame *innermost = &g_array_index(frames, struct source_frame, frames->len - 1);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line && dwarf_lineno(line, &innermost->line) == 0)
        innermost->file = unit_resolve_path(unit, dwarf_linesrc(line, NULL, NULL));
    return frames;
}

/* The operation, if the attribute is an expression of just one. */
static const Dwarf_Op *die_operation(Dwarf_Die *die, int name)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations;
    size_t count;
    return dwarf_attr(die, name, &attribute) && dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1
               ? operations
               : NULL;
}

/* The first argument travels in rdi. Before DWARF 5, all this was an extension with other names. */
static Dwarf_Addr call_first_argument(Dwarf_Die *call)
{
    Dwarf_Die parameter;
    for (int end = dwarf_child(call, &parameter); !end; end = dwarf_siblingof(&parameter, &parameter)) {
        const Dwarf_Op *place = die_operation(&parameter, DW_AT_location);
        const Dwarf_Op *value = die_operation(
            &parameter, dwarf_tag(call) == DW_TAG_call_site ? DW_AT_call_value : DW_AT_GNU_call_site_value);
        if (place && place->atom == DW_OP_reg5 && value && value->atom == DW_OP_addr)
            return value->number;
    }
    return 0;
}

static Dwarf_Addr scope_find_argument(Dwarf_Die *scope, Dwarf_Addr return_address)
{
    Dwarf_Die child;
    Dwarf_Addr found = 0;
    for (int end = dwarf_child(scope, &child); !end && !found; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        Dwarf_Attribute attribute;
        Dwarf_Addr address;
        if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site)
            found = scope_find_argument(&child, return_address);
        else if (dwarf_formaddr(
                     dwarf_attr(&child, tag == DW_TAG_call_site ? DW_AT_call_return_pc : DW_AT_low_pc, &attribute),
                     &address) == 0 &&
                 address == return_address)
            found = call_first_argument(&child);
    }
    return found;
}

struct source_frame source_argument_find(Dwfl_Module *module, Dwarf_Addr address)
{
    struct source_frame frame = {0};
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_find(module, address, &bias);
    Dwarf_Addr function = unit ? scope_find_argument(unit, address + 1 - bias) : 0;
    Dwarf_Lines *lines;
    size_t count;
    if (!function || dwarf_getsrclines(unit, &lines, &count) != 0)
        return frame;
    /* Several lines may share the address, and the first is the function's own. */
    for (size_t i = 0; i < count && !frame.file; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr start;
        bool is_statement, is_end;
        if (dwarf_lineaddr(line, &start) == 0 && start == function && dwarf_lineendsequence(line, &is_end) == 0 &&
            !is_end && dwarf_linebeginstatement(line, &is_statement) == 0 && is_statement &&
            dwarf_lineno(line, &frame.line) == 0)
            frame.file = unit_resolve_path(unit, dwarf_linesrc(line, NULL, NULL));
    }
    frame.symbol = dwfl_module_addrname(module, function + bias);
    return frame;
}
