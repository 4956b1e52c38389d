#include "recorder/finisher/symbols/program_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

static bool elf_has_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

/* A position-independent program has the type of a shared library, and only a flag tells it from one. */
static bool elf_is_program(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_DYNAMIC)
            continue;
        Elf_Data *entries = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_DYN);
        GElf_Dyn entry;
        for (int k = 0; gelf_getdyn(entries, k, &entry); k++)
            if (entry.d_tag == DT_FLAGS_1 && entry.d_un.d_val & DF_1_PIE)
                return true;
    }
    GElf_Ehdr header;
    return gelf_getehdr(elf, &header) && header.e_type == ET_EXEC;
}

static bool elf_defines(Elf *elf, const char *name)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
            if (symbol.st_shndx != SHN_UNDEF && g_strcmp0(elf_strptr(elf, header.sh_link, symbol.st_name), name) == 0)
                return true;
    }
    return false;
}

static unsigned program_examine(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return 0;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    unsigned traits = 0;
    if (elf_kind(elf) == ELF_K_ELF)
        traits |= (elf_is_program(elf) && !elf_has_interpreter(elf) ? PROGRAM_IS_STATIC : 0) |
                  (elf_defines(elf, "PMPI_Init") ? PROGRAM_HAS_MPI : 0);
    elf_end(elf);
    close(fd);
    return traits;
}

/* All ranks ask about the same file. */
unsigned program_traits(const char *path)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, path))
        g_hash_table_insert(known, g_strdup(path), GUINT_TO_POINTER(program_examine(path)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(known, path));
}
