#include "recorder/finisher/symbols/binary.h"

#include "recorder/common/report.h"
#include "recorder/finisher/symbols/fortran.h"
#include "recorder/finisher/symbols/search.h"
#include "recorder/finisher/symbols/zstd_sections.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Among aliases, the last is the one that is found: the name with the fewest leading underscores. */
static int symbol_compare(const void *a, const void *b)
{
    const struct symbol *left = a, *right = b;
    if (left->span.start != right->span.start)
        return left->span.start < right->span.start ? -1 : 1;
    int underscores = (int)strspn(right->name, "_") - (int)strspn(left->name, "_");
    return underscores ? underscores : strcmp(right->name, left->name);
}

/* libdw goes on without what it has no memory for, and the archive would lack names or lines for good. */
static void memory_check(const char *path)
{
    if (errno != ENOMEM)
        return;
    report("cannot read the names in %s: %s", path, g_strerror(errno));
    _exit(EXIT_FAILURE);
}

static const char *binary_path(const struct binary *binary)
{
    return dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
}

static void binary_read_symbols(struct binary *binary)
{
    errno = 0;
    int count = dwfl_module_getsymtab(binary->module);
    memory_check(binary_path(binary));
    for (int i = 0; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(binary->module, i, &entry, &start, NULL, NULL, NULL);
        if (name && fortran_marks_symbol(name))
            binary->has_fortran = true;
        if (name && *name && GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF && entry.st_size) {
            struct symbol symbol = {{start, entry.st_size}, name};
            g_array_append_val(binary->symbols, symbol);
        }
    }
    g_array_sort(binary->symbols, symbol_compare);
}

static bool binary_matches(const struct binary *binary, const struct journal_module *record, const struct stat *status)
{
    if (record->build_id_size == 0)
        return record->file_size == (uint64_t)status->st_size &&
               record->modified_ns == (uint64_t)status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec;

    const unsigned char *id;
    GElf_Addr address;
    return dwfl_module_build_id(binary->module, &id, &address) == (int)record->build_id_size &&
           memcmp(id, record->build_id, record->build_id_size) == 0;
}

/* Returns NULL, or what is wrong with the file. */
static const char *binary_load(struct binary *binary, const char *path, const struct journal_module *record)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    struct stat status;
    if (stat(path, &status) != 0)
        return g_strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";

    int fd = zstd_sections_expand(open(path, O_RDONLY | O_CLOEXEC), path);
    if (fd < 0)
        return g_strerror(errno);
    binary->session = dwfl_begin(&callbacks);
    binary->module = dwfl_report_elf(binary->session, path, path, fd, 0, true);
    if (!binary->module)
        close(fd);
    if (!binary->module || dwfl_report_end(binary->session, NULL, NULL) != 0)
        return dwfl_errmsg(-1);
    return binary_matches(binary, record, &status) ? NULL : "it has changed since the run";
}

static struct binary *binary_open_at(const char *path, const struct journal_module *record, const char **trouble)
{
    struct binary *binary = g_new0(struct binary, 1);
    binary->symbols = g_array_new(FALSE, FALSE, sizeof(struct symbol));
    errno = 0;
    *trouble = binary_load(binary, path, record);
    if (*trouble) {
        memory_check(path);
        binary_close(binary);
        return NULL;
    }
    binary_read_symbols(binary);
    return binary;
}

static bool binary_has_dwarf(const struct binary *binary)
{
    Dwarf_Addr bias;
    if (!binary)
        return false;
    errno = 0;
    bool has_dwarf = dwfl_module_getdwarf(binary->module, &bias);
    memory_check(binary_path(binary));
    return has_dwarf;
}

/* Of two files of one build, either of which may be NULL, keeps the one that was stripped less. */
static struct binary *binary_keep_better(struct binary *first, struct binary *second)
{
    if (!first || !second)
        return first ? first : second;
    bool second_is_better = binary_has_dwarf(second) || second->symbols->len > first->symbols->len;
    struct binary *better = second_is_better ? second : first, *worse = second_is_better ? first : second;
    if (binary_code(better) || better->stripped || !binary_code(worse))
        binary_close(worse);
    else
        better->stripped = worse;
    return better;
}

struct binary *binary_open(const struct journal_module *record, bool warns)
{
    const char *trouble, *ignored;
    struct binary *binary = binary_open_at(record->path, record, &trouble);
    /* elfutils has found a debug file and cannot read it. Opened by itself, its sections get expanded. */
    const char *debug_file = NULL;
    if (binary && !binary_has_dwarf(binary))
        dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);
    if (debug_file)
        binary = binary_keep_better(binary, binary_open_at(debug_file, record, &ignored));
    g_autoptr(GPtrArray) candidates = symbol_path_list_candidates(record);
    for (guint i = 0; i < candidates->len && !binary_has_dwarf(binary); i++)
        binary = binary_keep_better(binary, binary_open_at(candidates->pdata[i], record, &ignored));
    if (!binary && warns)
        report("warning: cannot take names from %s: %s. Its functions appear as module+offset. %s", record->path,
               trouble,
               candidates->len > 0 ? "No folder of --symbol-path has the build that ran."
                                   : "Next time, name a folder with a copy of it in --symbol-path.");
    return binary;
}

void binary_close(struct binary *binary)
{
    g_clear_pointer(&binary->stripped, binary_close);
    dwfl_end(binary->session);
    g_array_unref(binary->symbols);
    g_free(binary);
}

Elf *binary_code(const struct binary *binary)
{
    GElf_Addr bias;
    GElf_Shdr header;
    Elf *elf = dwfl_module_getelf(binary->module, &bias);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOBITS && (header.sh_flags & SHF_EXECINSTR))
            return binary->stripped ? binary_code(binary->stripped) : NULL;
    return elf;
}

const struct symbol *binary_find_function(const struct binary *binary, uint64_t address)
{
    return spans_find(binary->symbols, address);
}

const char *binary_find_symbol(const struct binary *binary, uint64_t address)
{
    const struct symbol *symbol = binary_find_function(binary, address);
    return symbol ? symbol->name : NULL;
}
