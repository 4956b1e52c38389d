#include "recorder/inject/core/modules.h"

#include "recorder/inject/core/module_span.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/unwinder.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Past this many, a module is journalled more than once, which does no harm. */
enum { KNOWN_MODULES_MAX = 256 };

atomic_uint module_generation;
atomic_uint module_declaration_count;

static struct {
    const void *headers;
    uint32_t number;
} known_modules[KNOWN_MODULES_MAX];
static unsigned known_count;
static const void *_Atomic runtime_headers;
static const void *_Atomic openmp_headers;

static const struct {
    const char *pattern;
    enum journal_module_role role;
} module_roles[] = {
    {"libc.so*", JOURNAL_MODULE_SYSTEM},
    {"libpthread.so*", JOURNAL_MODULE_SYSTEM},
    {"ld-linux*", JOURNAL_MODULE_SYSTEM},
    {"libmpi.so*", JOURNAL_MODULE_RUNTIME},
    {"libopen-pal.so*", JOURNAL_MODULE_RUNTIME},
    {"libopen-rte.so*", JOURNAL_MODULE_RUNTIME},
    {"libmca_common_*", JOURNAL_MODULE_RUNTIME},
    {"mca_*.so", JOURNAL_MODULE_RUNTIME},
    {"libmpi_cxx.so*", JOURNAL_MODULE_BINDING},
    {"libmpi_mpifh.so*", JOURNAL_MODULE_BINDING},
    {"libmpi_usempi*", JOURNAL_MODULE_BINDING},
    {"libtracerec.so", JOURNAL_MODULE_BINDING},
    {"libmpichfort.so*", JOURNAL_MODULE_BINDING},
    {"libmpifort*", JOURNAL_MODULE_BINDING},
    {"libmpichcxx.so*", JOURNAL_MODULE_BINDING},
    {"libmpicxx.so*", JOURNAL_MODULE_BINDING},
    {"MPI.*.so", JOURNAL_MODULE_BINDING}, /* mpi4py */
    {"libtracerec-heap.so", JOURNAL_MODULE_BINDING},
    {"libtracerec-*.so", JOURNAL_MODULE_WRAPPERS},
};

struct module_search {
    uintptr_t address;
    struct dl_phdr_info module;
};

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    static int (*_Atomic next_dlclose)(void *);
    if (!next_dlclose)
        next_dlclose = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    int result = next_dlclose(handle);
    module_generation++;
    return result;
}

const char *module_program_path(void)
{
    static char path[PATH_MAX];
    if (!path[0] && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return (const char *)getauxval(AT_EXECFN);
    return path;
}

static int module_search_visit(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct module_search *search = data;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->module = *module;
            return 1;
        }
    }
    return 0;
}

bool module_find(uintptr_t address, struct dl_phdr_info *module)
{
    struct module_search search = {.address = address};
    bool found = dl_iterate_phdr(module_search_visit, &search);
    *module = search.module;
    return found;
}

/* A pattern has at most one asterisk. fnmatch depends on the locale, and may allocate. */
static bool name_matches(const char *name, const char *pattern)
{
    const char *star = strchr(pattern, '*');
    if (!star)
        return strcmp(name, pattern) == 0;
    size_t length = strlen(name), head = star - pattern, tail = strlen(star + 1);
    return length >= head + tail && memcmp(name, pattern, head) == 0 && strcmp(name + length - tail, star + 1) == 0;
}

enum journal_module_role module_role(const struct dl_phdr_info *module)
{
    if (module->dlpi_phdr && module->dlpi_phdr == runtime_headers)
        return JOURNAL_MODULE_RUNTIME;
    if (module->dlpi_phdr && module->dlpi_phdr == openmp_headers)
        return JOURNAL_MODULE_OPENMP;
    for (size_t i = 0; i < sizeof module_roles / sizeof *module_roles; i++)
        if (name_matches(basename(module->dlpi_name), module_roles[i].pattern))
            return module_roles[i].role;
    return JOURNAL_MODULE_APPLICATION;
}

void module_declare_runtime(uintptr_t address)
{
    struct module_search search = {.address = address};
    if (dl_iterate_phdr(module_search_visit, &search))
        runtime_headers = search.module.dlpi_phdr;
    module_declaration_count++;
}

void module_declare_openmp(uintptr_t address, uintptr_t (*find_exit_frame)(void))
{
    struct module_search search = {.address = address};
    /* A runtime that is linked into the program cannot be told from it. */
    if (!dl_iterate_phdr(module_search_visit, &search) || !search.module.dlpi_name[0])
        return;
    openmp_headers = search.module.dlpi_phdr;
    module_declaration_count++;
    static struct stack_boundary boundary;
    boundary = (struct stack_boundary){.start = search.module.dlpi_addr, .find_exit_frame = find_exit_frame};
    for (int i = 0; i < search.module.dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &search.module.dlpi_phdr[i];
        if (segment->p_type == PT_LOAD)
            boundary.size = segment->p_vaddr + segment->p_memsz;
    }
    unwinder_set_boundary(&boundary);
}

enum journal_module_role module_role_at(uintptr_t address)
{
    struct module_search search = {.address = address};
    return dl_iterate_phdr(module_search_visit, &search) ? module_role(&search.module) : JOURNAL_MODULE_APPLICATION;
}

const char *module_name_at(uintptr_t address)
{
    struct module_search search = {.address = address};
    return dl_iterate_phdr(module_search_visit, &search) ? basename(search.module.dlpi_name) : "";
}

/* The two ways to call an imported function: `call rel32` to the PLT, and `call *rel32(%rip)` through the GOT. */
static bool call_names_callee(uintptr_t return_address)
{
    const uint8_t *end = (const uint8_t *)return_address;
    return end[-5] == 0xe8 || (end[-6] == 0xff && end[-5] == 0x15);
}

bool module_is_runtime(uintptr_t return_address)
{
    /* A runtime's tail call seems to come from the wrapper that called the runtime, and a callback's from the runtime.
     */
    enum journal_module_role role = module_role_at(return_address);
    return role == JOURNAL_MODULE_WRAPPERS || (role == JOURNAL_MODULE_RUNTIME && call_names_callee(return_address));
}

bool module_is_libomp(const struct dl_phdr_info *module)
{
    const char *name = basename(module->dlpi_name);
    return name_matches(name, "libomp.so*") || name_matches(name, "libiomp5.so*");
}

bool module_interprets(const struct dl_phdr_info *module)
{
    const char *name = basename(module->dlpi_name[0] ? module->dlpi_name : module_program_path());
    name += name_matches(name, "lib*") ? strlen("lib") : 0;
    return name_matches(name, "python*") && strspn(name + strlen("python"), "0123456789") > 0;
}

bool module_is_interpreter(uintptr_t address)
{
    struct module_search search = {.address = address};
    return dl_iterate_phdr(module_search_visit, &search) && module_interprets(&search.module);
}

static void notes_read_build_id(const char *notes, size_t size, size_t alignment, struct journal_module *record)
{
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + offset);
        size_t content = (offset + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        if (content + note->n_descsz > size)
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(note + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0 && note->n_descsz <= sizeof record->build_id) {
            record->build_id_size = note->n_descsz;
            memcpy(record->build_id, notes + content, note->n_descsz);
        }
        offset = (content + note->n_descsz + alignment - 1) & -alignment;
    }
}

void module_describe(const struct dl_phdr_info *module, const char *path, struct journal_module *record)
{
    *record = (struct journal_module){.head = {JOURNAL_MODULE, module_role(module), 0}};
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            notes_read_build_id((const char *)(module->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                                segment->p_align == 8 ? 8 : 4, record);
    }
    if (!module->dlpi_name[0])
        record->entry = getauxval(AT_ENTRY) - module->dlpi_addr;
    struct stat status;
    if (syscall(SYS_stat, path, &status) == 0) {
        record->file_size = status.st_size;
        record->modified_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    }
}

static uint32_t module_journal(const struct dl_phdr_info *module)
{
    static char absolute[PATH_MAX];
    const char *path = module->dlpi_name;
    if (!path[0])
        path = module_program_path();
    else if (path[0] != '/' && realpath(path, absolute))
        path = absolute;
    struct journal_module record;
    module_describe(module, path, &record);
    return process_append(&record, offsetof(struct journal_module, path), path);
}

uint32_t module_define(uintptr_t address, uintptr_t *bias)
{
    struct module_search search = {.address = address};
    bool found = dl_iterate_phdr(module_search_visit, &search);
    *bias = search.module.dlpi_addr;
    if (!found)
        return 0;
    for (unsigned i = 0; i < known_count; i++)
        if (known_modules[i].headers == search.module.dlpi_phdr)
            return known_modules[i].number;

    uint32_t number = module_journal(&search.module);
    module_span_journal(&search.module, number);
    if (known_count < KNOWN_MODULES_MAX) {
        known_modules[known_count].headers = search.module.dlpi_phdr;
        known_modules[known_count++].number = number;
    }
    return number;
}

void modules_forget(void)
{
    known_count = 0;
}
