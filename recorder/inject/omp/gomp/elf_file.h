/* The dynamic symbols of a file that the loader accepts, with their versions. It allocates nothing. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct elf_file {
    const char *mapping;
    size_t size;
    const char *strings;
    const ElfW(Sym) * symbols;
    size_t symbol_count;
    const ElfW(Versym) * versions; /* for each symbol. This and the next two may be NULL. */
    const ElfW(Verneed) * needed;
    const ElfW(Verdef) * defined;
};

/* The file may be closed even if this fails. */
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

const char *elf_file_symbol_name(const struct elf_file *file, size_t symbol);
/* The version in which the file wants a symbol from a library; NULL if it does not come from there. */
const char *elf_file_version_needed(const struct elf_file *file, size_t symbol, const char *library);
/* 0 unless the file defines the version. */
unsigned elf_file_version_number(const struct elf_file *file, const char *version);
bool elf_file_defines(const struct elf_file *file, const char *symbol, const char *version);
