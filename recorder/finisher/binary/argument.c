#include "recorder/finisher/binary/argument.h"

#include "recorder/finisher/symbols/die.h"

#include <dwarf.h>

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

/* The register of the first argument: x0 or rdi. */
static uint8_t call_first_register(Dwarf_Die *call)
{
    GElf_Ehdr header;
    bool is_aarch64 =
        gelf_getehdr(dwarf_getelf(dwarf_cu_getdwarf(call->cu)), &header) && header.e_machine == EM_AARCH64;
    return is_aarch64 ? DW_OP_reg0 : DW_OP_reg5;
}

/* Before DWARF 5, all this was an extension with other names. */
static Dwarf_Addr call_first_argument(Dwarf_Die *call)
{
    Dwarf_Die parameter;
    for (int end = dwarf_child(call, &parameter); !end; end = dwarf_siblingof(&parameter, &parameter)) {
        const Dwarf_Op *place = die_operation(&parameter, DW_AT_location);
        const Dwarf_Op *value = die_operation(
            &parameter, dwarf_tag(call) == DW_TAG_call_site ? DW_AT_call_value : DW_AT_GNU_call_site_value);
        if (place && place->atom == call_first_register(call) && value && value->atom == DW_OP_addr)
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

struct source_frame source_start_find(struct source_index *index, Dwarf_Addr function)
{
    struct source_frame frame = {0};
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = source_unit_find(index, function, &bias);
    Dwarf_Lines *lines;
    size_t count;
    if (!unit || dwarf_getsrclines(unit, &lines, &count) != 0)
        return frame;
    /* Several lines may share the address, and the first is the function's own. */
    for (size_t i = 0; i < count && !frame.file; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr start;
        bool is_statement, is_end;
        if (dwarf_lineaddr(line, &start) == 0 && start + bias == function &&
            dwarf_lineendsequence(line, &is_end) == 0 && !is_end &&
            dwarf_linebeginstatement(line, &is_statement) == 0 && is_statement && dwarf_lineno(line, &frame.line) == 0)
            frame.file = unit_resolve_path(unit, dwarf_linesrc(line, NULL, NULL));
    }
    return frame;
}

struct source_frame source_argument_find(struct source_index *index, Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = source_unit_find(index, address, &bias);
    Dwarf_Addr function = unit ? scope_find_argument(unit, address + 1 - bias) : 0;
    if (!function)
        return (struct source_frame){0};
    struct source_frame frame = source_start_find(index, function + bias);
    frame.symbol = dwfl_module_addrname(module, function + bias);
    return frame;
}
