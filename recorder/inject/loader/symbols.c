#include "recorder/inject/loader/symbols.h"

#include <string.h>
#include <sys/param.h>

enum { VERSION_IS_HIDDEN = 0x8000 };

struct gnu_hash {
    uint32_t bucket_count, first_symbol;
    const uint32_t *buckets;
    const uint32_t *chain; /* from the first symbol on: its hash, whose lowest bit marks a bucket's last */
};

static struct gnu_hash gnu_hash_open(const uint32_t *table)
{
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    return (struct gnu_hash){table[0], table[1], buckets, buckets + table[0]};
}

static const ElfW(Dyn) * module_find_dynamic(const struct dl_phdr_info *module)
{
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            return (const ElfW(Dyn) *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
    return NULL;
}

struct symbols symbols_open(const struct dl_phdr_info *module)
{
    struct symbols symbols = {.bias = module->dlpi_addr};
    size_t relative_count = 0;
    for (const ElfW(Dyn) *entry = module_find_dynamic(module); entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader adds the bias in place, unless the section is read-only. */
        uintptr_t value = entry->d_un.d_val;
        void *address = (void *)(value < symbols.bias ? value + symbols.bias : value);
        if (entry->d_tag == DT_SYMTAB)
            symbols.items = address;
        else if (entry->d_tag == DT_STRTAB)
            symbols.names = address;
        else if (entry->d_tag == DT_VERSYM)
            symbols.versions = address;
        else if (entry->d_tag == DT_GNU_HASH)
            symbols.gnu_hash = address;
        else if (entry->d_tag == DT_HASH)
            symbols.old_hash = address;
        else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
            symbols.relocations[entry->d_tag == DT_JMPREL].items = address;
        else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
            symbols.relocations[entry->d_tag == DT_PLTRELSZ].count = value / sizeof(ElfW(Rela));
        else if (entry->d_tag == DT_RELACOUNT)
            relative_count = value;
    }
    struct relocations *data = &symbols.relocations[0];
    if (data->items && relative_count <= data->count)
        *data = (struct relocations){data->items + relative_count, data->count - relative_count};
    return symbols;
}

size_t symbols_count(const struct symbols *symbols)
{
    if (!symbols->gnu_hash)
        return symbols->old_hash ? symbols->old_hash[1] : 0;
    struct gnu_hash hash = gnu_hash_open(symbols->gnu_hash);
    uint32_t last = 0;
    for (uint32_t i = 0; i < hash.bucket_count; i++)
        last = MAX(last, hash.buckets[i]);
    if (last == 0)
        return 0;
    while (!(hash.chain[last - hash.first_symbol] & 1))
        last++;
    return last + 1;
}

static bool symbol_defines(const struct symbols *symbols, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &symbols->items[index];
    return symbol->st_shndx != SHN_UNDEF && !(symbols->versions && symbols->versions[index] & VERSION_IS_HIDDEN) &&
           strcmp(symbols->names + symbol->st_name, name) == 0;
}

static uint32_t gnu_hash_find(const struct symbols *symbols, const char *name)
{
    struct gnu_hash table = gnu_hash_open(symbols->gnu_hash);
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    for (uint32_t index = table.bucket_count ? table.buckets[hash % table.bucket_count] : 0; index > 0; index++) {
        uint32_t link = table.chain[index - table.first_symbol];
        if ((link ^ hash) <= 1 && symbol_defines(symbols, index, name))
            return index;
        if (link & 1)
            break;
    }
    return 0;
}

static uint32_t old_hash_find(const struct symbols *symbols, const char *name)
{
    uint32_t bucket_count = symbols->old_hash[0], hash = 0;
    const uint32_t *buckets = symbols->old_hash + 2, *chain = buckets + bucket_count;
    for (const char *c = name; *c; c++) {
        hash = (hash << 4) + (unsigned char)*c;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    while (index > 0 && !symbol_defines(symbols, index, name))
        index = chain[index];
    return index;
}

const ElfW(Sym) * symbols_find(const struct symbols *symbols, const char *name)
{
    uint32_t index = symbols->gnu_hash ? gnu_hash_find(symbols, name) : 0;
    if (!symbols->gnu_hash && symbols->old_hash)
        index = old_hash_find(symbols, name);
    return index > 0 ? &symbols->items[index] : NULL;
}

void *symbols_find_address(const struct symbols *symbols, const char *name)
{
    const ElfW(Sym) *symbol = symbols_find(symbols, name);
    return symbol ? (void *)(symbols->bias + symbol->st_value) : NULL;
}

bool symbols_mention(const struct symbols *symbols, const char *name)
{
    for (size_t i = 0, count = symbols_count(symbols); i < count; i++)
        if (strcmp(symbols->names + symbols->items[i].st_name, name) == 0)
            return true;
    return false;
}

bool symbols_have_version(const struct symbols *symbols, const ElfW(Sym) * symbol)
{
    return symbols->versions && symbols->versions[symbol - symbols->items] > VER_NDX_GLOBAL;
}

const char *symbols_name_function(const struct symbols *symbols, uintptr_t address)
{
    for (size_t i = symbols_count(symbols); i-- > 0;) {
        const ElfW(Sym) *symbol = &symbols->items[i];
        if (symbol_is_function(symbol) && address - symbols->bias - symbol->st_value < symbol->st_size)
            return symbols->names + symbol->st_name;
    }
    return NULL;
}
