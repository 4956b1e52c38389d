#include "recorder/launcher/diagnosis.h"

#include "recorder/finisher/report.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool elf_has_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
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

/* Returns what keeps a preloaded library from a program's MPI calls, or NULL. */
static const char *program_find_obstacle(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    struct stat status;
    const char *obstacle = NULL;
    if (elf_kind(elf) == ELF_K_ELF) {
        if (!elf_has_interpreter(elf))
            obstacle = "is statically linked, so no library can be preloaded into it. Link it dynamically.";
        else if (elf_defines(elf, "PMPI_Init"))
            obstacle = "has MPI linked into it. Link it with the shared MPI library.";
        else if (fstat(fd, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID))
            obstacle = "is set-user-ID or set-group-ID, so the loader ignores LD_PRELOAD. Run a plain copy.";
    }
    elf_end(elf);
    close(fd);
    return obstacle;
}

bool diagnosis_report(char **words)
{
    for (; *words; words++) {
        /* mpirun looks in the current folder too. */
        g_autofree char *found = g_find_program_in_path(*words);
        const char *path = found ? found : *words;
        const char *obstacle = g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) ? program_find_obstacle(path) : NULL;
        if (obstacle) {
            report("no MPI call was recorded: %s %s", *words, obstacle);
            return true;
        }
    }
    return false;
}
