/* A loaded module's dynamic symbols, read from memory. Unlike dlsym, this takes no lock and runs no constructor. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct relocations {
    const ElfW(Rela) * items;
    size_t count;
};

struct symbols {
    uintptr_t bias;
    ElfW(Sym) * items;
    const char *names;
    const ElfW(Half) * versions; /* this and the hash tables may be NULL */
    const uint32_t *gnu_hash;
    const uint32_t *old_hash;
    struct relocations relocations[2]; /* of the data, and of the PLT; without those that need no symbol */
};

struct symbols symbols_open(const struct dl_phdr_info *module);
size_t symbols_count(const struct symbols *symbols);
/* The default version of a symbol that the module defines, or NULL. */
const ElfW(Sym) * symbols_find(const struct symbols *symbols, const char *name);
/* The same symbol's address, or NULL. */
void *symbols_find_address(const struct symbols *symbols, const char *name);
/* Whether the module defines the symbol or refers to it. This searches the whole table. */
bool symbols_mention(const struct symbols *symbols, const char *name);
bool symbols_have_version(const struct symbols *symbols, const ElfW(Sym) * symbol);
/* The name of an exported function that holds the address, or NULL. */
const char *symbols_name_function(const struct symbols *symbols, uintptr_t address);

static inline bool symbol_is_function(const ElfW(Sym) * symbol)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}
