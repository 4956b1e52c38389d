#include "recorder/finisher/adapters/pthread/variables.h"

#include "recorder/finisher/symbols/spelling.h"
#include "recorder/format/threads.h"

#include <inttypes.h>

static GMutex binaries_lock;
static GHashTable *binaries; /* by their records; each is opened once for all ranks, and stays open */

/* NULL also if different modules were loaded there in turn. */
static const struct journal_module_span *span_find(const struct process *process, uint64_t address)
{
    const struct journal_module_span *found = NULL;
    for (guint i = 0; i < process->adapter_records->len; i++) {
        const struct journal_module_span *span = process->adapter_records->pdata[i];
        if (span->head.kind != JOURNAL_MODULE_SPAN || record_size(&span->head) < sizeof *span ||
            span->module - 1 >= process->modules->len || address < span->start || address >= span->end)
            continue;
        const struct journal_module *module = process->modules->pdata[span->module - 1];
        const struct journal_module *earlier = found ? process->modules->pdata[found->module - 1] : NULL;
        if (earlier && (found->bias != span->bias || !g_str_equal(earlier->path, module->path)))
            return NULL;
        found = span;
    }
    return found;
}

static const struct binary *binary_find(const struct journal_module *module)
{
    if (!binaries)
        binaries = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GBytes) key = g_bytes_new(module, record_size(&module->head));
    void *binary;
    if (!g_hash_table_lookup_extended(binaries, key, NULL, &binary)) {
        binary = binary_open(module, true);
        g_hash_table_insert(binaries, g_steal_pointer(&key), binary);
    }
    return binary;
}

static char *symbol_present(const char *symbol, const struct binary *binary, uint64_t offset)
{
    g_autofree char *name = symbol_name_variable(symbol, binary);
    return offset ? g_strdup_printf("%s+%" PRIu64, name, offset) : g_steal_pointer(&name);
}

char *variable_name(const struct process *process, uint64_t address)
{
    const struct journal_module_span *span = span_find(process, address);
    if (!span)
        return NULL;
    g_mutex_lock(&binaries_lock);
    const struct binary *binary = binary_find(process->modules->pdata[span->module - 1]);
    GElf_Off offset = 0;
    GElf_Sym entry = {0};
    const char *symbol =
        binary ? dwfl_module_addrinfo(binary->module, address - span->bias, &offset, &entry, NULL, NULL, NULL) : NULL;
    char *name = symbol && offset < entry.st_size ? symbol_present(symbol, binary, offset) : NULL;
    g_mutex_unlock(&binaries_lock);
    return name;
}
