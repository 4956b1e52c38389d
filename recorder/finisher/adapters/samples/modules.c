#include "recorder/finisher/adapters/samples/modules.h"

#include "recorder/finisher/journal/records.h"
#include "recorder/finisher/symbols/spelling.h"

struct variable {
    struct symbol symbol;
    const char *name; /* NULL until it is needed */
};

static GHashTable *modules; /* by their records */

static GArray *variables_list(const struct binary *binary)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(struct variable));
    for (int i = dwfl_module_getsymtab(binary->module); i-- > 0;) {
        GElf_Sym entry;
        GElf_Addr address;
        GElf_Word section;
        const char *name = dwfl_module_getsym_info(binary->module, i, &entry, &address, &section, NULL, NULL);
        if (name && *name && GELF_ST_TYPE(entry.st_info) == STT_OBJECT && entry.st_size > 0 && section != SHN_UNDEF) {
            struct variable variable = {.symbol = {{address, entry.st_size}, name}};
            g_array_append_val(variables, variable);
        }
    }
    spans_sort(variables);
    return variables;
}

const struct data_module *data_module_open(const struct journal_module *record)
{
    if (!modules)
        modules = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GBytes) key = g_bytes_new(record, record_size(&record->head));
    struct data_module *module = g_hash_table_lookup(modules, key);
    if (module)
        return module;

    module = g_new0(struct data_module, 1);
    module->binary = binary_open(record, false);
    module->sources = source_index_new(module->binary ? module->binary->module : NULL);
    if (module->binary) {
        module->accesses = access_finder_new(module->binary);
        module->variables = variables_list(module->binary);
    }
    g_hash_table_insert(modules, g_steal_pointer(&key), module);
    return module;
}

const char *data_module_name_variable(const struct data_module *module, uint64_t address, uint64_t *offset)
{
    struct variable *variable = module->binary ? spans_find(module->variables, address) : NULL;
    if (!variable)
        return NULL;
    if (!variable->name) {
        g_autofree char *name = symbol_name_variable(variable->symbol.name, module->binary);
        variable->name = g_intern_string(name);
    }
    *offset = address - variable->symbol.span.start;
    return variable->name;
}
