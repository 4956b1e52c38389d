#include "recorder/inject/core/modules.h"

#include "recorder/inject/core/module_span.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/unwinder.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* Past this many, a module is journalled more than once, which does no harm. */
enum { KNOWN_MODULES_MAX = 256 };

atomic_uint module_generation;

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
    {"libc.so*", JOURNAL_MODULE_SYSTEM},           {"libpthread.so*", JOURNAL_MODULE_SYSTEM},
    {"ld-linux*", JOURNAL_MODULE_SYSTEM},          {"libmpi.so*", JOURNAL_MODULE_RUNTIME},
    {"libopen-pal.so*", JOURNAL_MODULE_RUNTIME},   {"libopen-rte.so*", JOURNAL_MODULE_RUNTIME},
    {"libmca_common_*", JOURNAL_MODULE_RUNTIME},   {"mca_*.so", JOURNAL_MODULE_RUNTIME},
    {"libmpi_cxx.so*", JOURNAL_MODULE_BINDING},    {"libmpi_mpifh.so*", JOURNAL_MODULE_BINDING},
    {"libmpi_usempi*", JOURNAL_MODULE_BINDING},    {"libtracerec.so", JOURNAL_MODULE_BINDING},
    {"libmpichfort.so*", JOURNAL_MODULE_BINDING},  {"libmpifort*", JOURNAL_MODULE_BINDING},
    {"libmpichcxx.so*", JOURNAL_MODULE_BINDING},   {"libmpicxx.so*", JOURNAL_MODULE_BINDING},
    {"MPI.*.so", JOURNAL_MODULE_BINDING}, /* mpi4py */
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

static enum journal_module_role module_role(const struct dl_phdr_info *module)
{
    if (module->dlpi_phdr == runtime_headers)
        return JOURNAL_MODULE_RUNTIME;
    if (module->dlpi_phdr == openmp_headers)
        return JOURNAL_MODULE_OPENMP;
    for (size_t i = 0; i < sizeof module_roles / sizeof *module_roles; i++)
        if (fnmatch(module_roles[i].pattern, basename(module->dlpi_name), 0) == 0)
            return module_roles[i].role;
    return JOURNAL_MODULE_APPLICATION;
}

void module_declare_runtime(uintptr_t address)
{
    struct module_search search = {.address = address};
    if (dl_iterate_phdr(module_search_visit, &search))
        runtime_headers = search.module.dlpi_phdr;
}

void module_declare_openmp(uintptr_t address, uintptr_t (*find_exit_frame)(void))
{
    struct module_search search = {.address = address};
    /* A runtime that is linked into the program cannot be told from it. */
    if (!dl_iterate_phdr(module_search_visit, &search) || !search.module.dlpi_name[0])
        return;
    openmp_headers = search.module.dlpi_phdr;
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

bool module_is_interpreter(uintptr_t address)
{
    struct module_search search = {.address = address};
    if (!dl_iterate_phdr(module_search_visit, &search))
        return false;
    const char *name = basename(search.module.dlpi_name[0] ? search.module.dlpi_name : module_program_path());
    return fnmatch("python[0-9]*", name, 0) == 0 || fnmatch("libpython[0-9]*", name, 0) == 0;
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

static uint32_t module_journal(const struct dl_phdr_info *module)
{
    struct journal_module record = {.head = {JOURNAL_MODULE, module_role(module), 0}};
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            notes_read_build_id((const char *)(module->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                                segment->p_align == 8 ? 8 : 4, &record);
    }

    static char absolute[PATH_MAX];
    const char *path = module->dlpi_name;
    if (!path[0]) {
        path = module_program_path();
        record.entry = getauxval(AT_ENTRY) - module->dlpi_addr;
    } else if (path[0] != '/' && realpath(path, absolute)) {
        path = absolute;
    }
    struct stat status;
    if (stat(path, &status) == 0) {
        record.file_size = status.st_size;
        record.modified_ns = (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    }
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
