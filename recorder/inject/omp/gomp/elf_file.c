#include "recorder/inject/omp/gomp/elf_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* The remaining bit says that the version is not the symbol's default. */
enum { VERSION_NUMBER_MASK = 0x7fff };

/* The entries of the version tables are chained by offsets. */
static const void *entry_follow(const void *entry, size_t offset)
{
    return offset ? (const char *)entry + offset : NULL;
}

static bool elf_file_holds(const struct elf_file *file, size_t offset, size_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

static bool elf_file_find_tables(struct elf_file *file)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)file->mapping;
    if (file->size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        !elf_file_holds(file, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))))
        return false;
    const ElfW(Shdr) *sections = (const ElfW(Shdr) *)(file->mapping + header->e_shoff);
    for (const ElfW(Shdr) *section = sections; section < sections + header->e_shnum; section++) {
        if (!elf_file_holds(file, section->sh_offset, section->sh_size))
            continue;
        const void *contents = file->mapping + section->sh_offset;
        if (section->sh_type == SHT_DYNSYM && section->sh_link < header->e_shnum) {
            file->symbols = contents;
            file->symbol_count = section->sh_size / sizeof *file->symbols;
            file->strings = file->mapping + sections[section->sh_link].sh_offset;
        } else if (section->sh_type == SHT_GNU_versym) {
            file->versions = contents;
        } else if (section->sh_type == SHT_GNU_verneed) {
            file->needed = contents;
        } else if (section->sh_type == SHT_GNU_verdef) {
            file->defined = contents;
        }
    }
    return file->symbols;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){0};
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat status;
    void *mapping = fstat(fd, &status) == 0 ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
    close(fd);
    if (mapping == MAP_FAILED)
        return false;
    *file = (struct elf_file){.mapping = mapping, .size = status.st_size};
    if (!elf_file_find_tables(file))
        elf_file_close(file);
    return file->mapping;
}

void elf_file_close(struct elf_file *file)
{
    if (file->mapping)
        munmap((void *)file->mapping, file->size);
    *file = (struct elf_file){0};
}

const char *elf_file_symbol_name(const struct elf_file *file, size_t symbol)
{
    return file->strings + file->symbols[symbol].st_name;
}

const char *elf_file_version_needed(const struct elf_file *file, size_t symbol, const char *library)
{
    if (!file->versions || file->symbols[symbol].st_shndx != SHN_UNDEF)
        return NULL;
    for (const ElfW(Verneed) *need = file->needed; need; need = entry_follow(need, need->vn_next)) {
        if (strcmp(file->strings + need->vn_file, library) != 0)
            continue;
        for (const ElfW(Vernaux) *version = entry_follow(need, need->vn_aux); version;
             version = entry_follow(version, version->vna_next))
            if (version->vna_other == (file->versions[symbol] & VERSION_NUMBER_MASK))
                return file->strings + version->vna_name;
    }
    return NULL;
}

unsigned elf_file_version_number(const struct elf_file *file, const char *version)
{
    for (const ElfW(Verdef) *entry = file->defined; entry; entry = entry_follow(entry, entry->vd_next)) {
        const ElfW(Verdaux) *name = entry_follow(entry, entry->vd_aux);
        if (name && strcmp(file->strings + name->vda_name, version) == 0)
            return entry->vd_ndx;
    }
    return 0;
}

bool elf_file_defines(const struct elf_file *file, const char *symbol, const char *version)
{
    unsigned number = file->versions ? elf_file_version_number(file, version) : 0;
    for (size_t i = 0; number && i < file->symbol_count; i++)
        if ((file->versions[i] & VERSION_NUMBER_MASK) == number && file->symbols[i].st_shndx != SHN_UNDEF &&
            strcmp(elf_file_symbol_name(file, i), symbol) == 0)
            return true;
    return false;
}
