#include "recorder/finisher/filter/helper.h"

#include "recorder/common/report.h"
#include "recorder/finisher/filter/filter.h"
#include "recorder/finisher/symbols/cxx.h"
#include "recorder/finisher/symbols/fortran.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct file_search {
    GHashTable *files; /* by a function's address */
    Dwarf_Addr bias;
    const char *folder; /* in which the unit was compiled */
};

static int function_note_file(Dwarf_Die *function, void *data)
{
    const struct file_search *search = data;
    const char *file = dwarf_decl_file(function);
    Dwarf_Addr base, start, end;
    for (ptrdiff_t offset = 0; file && (offset = dwarf_ranges(function, offset, &base, &start, &end)) > 0;)
        g_hash_table_insert(search->files, GSIZE_TO_POINTER(start + search->bias),
                            g_canonicalize_filename(file, search->folder));
    return DWARF_CB_OK;
}

static void files_read(GHashTable *files, Dwfl_Module *module)
{
    struct file_search search = {.files = files};
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &search.bias));) {
        Dwarf_Attribute attribute;
        const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
        search.folder = folder && g_path_is_absolute(folder) ? folder : "/";
        dwarf_getfuncs(unit, function_note_file, &search, 0);
    }
}

/* Filters spell a C++ function with its parameters or without, and a Fortran procedure as its symbol or its source. */
static bool symbol_is_excluded(const struct filter *filter, const char *versioned, const char *file, bool has_fortran)
{
    g_autofree char *symbol = g_strndup(versioned, strcspn(versioned, "@"));
    g_autofree char *full = cxx_demangle(symbol);
    g_autofree char *bare = cxx_demangle_bare(symbol);
    g_autofree char *procedure = has_fortran && !full ? fortran_demangle(symbol, NULL) : NULL;
    const char *const names[] = {full ? full : symbol, full ? bare : procedure, NULL};
    return filter_excludes(filter, &(struct filter_subject){names, symbol, file});
}

static bool module_has_fortran(Dwfl_Module *module, int symbol_count)
{
    for (int i = 0; i < symbol_count; i++) {
        const char *name = dwfl_module_getsym_info(module, i, &(GElf_Sym){0}, &(GElf_Addr){0}, NULL, NULL, NULL);
        /* An external procedure is all the evidence that some files give. */
        if (name && (fortran_marks_symbol(name) || g_str_has_suffix(name, "_")))
            return true;
    }
    return false;
}

static int address_compare(const void *a, const void *b)
{
    return (*(const guint64 *)a > *(const guint64 *)b) - (*(const guint64 *)a < *(const guint64 *)b);
}

/* The rule is what holds for a function without a name. One alias that differs from it makes an exception. */
static GArray *module_apply_filter(Dwfl_Module *module, const struct filter *filter)
{
    g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (filter_has_file_rules(filter))
        files_read(files, module);
    guint64 rule = symbol_is_excluded(filter, "", NULL, false);
    GArray *words = g_array_new(FALSE, FALSE, sizeof(guint64));
    int count = dwfl_module_getsymtab(module);
    bool has_fortran = module_has_fortran(module, count);
    for (int i = 0; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &entry, &address, NULL, NULL, NULL);
        /* An imported function has a value where its stub serves as its address. */
        if (name && GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_value &&
            symbol_is_excluded(filter, name, g_hash_table_lookup(files, GSIZE_TO_POINTER(address)), has_fortran) !=
                rule)
            g_array_append_val(words, address);
    }
    g_array_sort(words, address_compare);
    return g_array_prepend_val(words, rule);
}

int filter_helper_main(const char *filter_path, const char *module_path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    g_autoptr(GError) error = NULL;
    g_autoptr(filter_rules) filter = filter_read(filter_path, NULL, &error);
    if (!filter) {
        report("warning: cannot use the filter %s: %s", filter_path, error->message);
        return EXIT_FAILURE;
    }
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_elf(session, module_path, module_path, -1, 0, true);
    g_autoptr(GArray) words =
        module && dwfl_report_end(session, NULL, NULL) == 0 ? module_apply_filter(module, filter) : NULL;
    dwfl_end(session);
    return words && fwrite(words->data, sizeof(guint64), words->len, stdout) == words->len && fflush(stdout) == 0
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}
