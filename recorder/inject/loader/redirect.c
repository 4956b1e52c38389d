#include "recorder/inject/loader/redirect.h"

#include "recorder/inject/arch/code.h"
#include "recorder/inject/loader/next.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(sizeof(struct redirect) == REDIRECT_SIZE, "the stubs know the size");

struct redirect redirects[STUB_COUNT];
static struct redirect *redirects_end = redirects; /* of those that have ever been used */

static uintptr_t redirect_stub(const struct redirect *redirect)
{
    return (uintptr_t)redirect_stubs[redirect - redirects];
}

static bool redirect_is_used(const struct redirect *redirect)
{
    return redirect->library && redirect->library->serial == redirect->library_serial;
}

static const ElfW(Phdr) * module_find_segment(const struct module *module, uint32_t type, uintptr_t address)
{
    const struct dl_phdr_info *info = &module->info;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
        if (segment->p_type == type && address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

static int segment_protection(const ElfW(Phdr) * segment)
{
    return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static uintptr_t page_start(uintptr_t address)
{
    return address & -getauxval(AT_PAGESZ);
}

/* By a system call, for libraries that wrap mprotect have not been initialised. */
static int pages_protect(uintptr_t start, uintptr_t end, int protection)
{
    return syscall(SYS_mprotect, page_start(start), end - page_start(start), protection) == 0 ? 0 : errno;
}

static const struct redirect *redirect_find(const struct module *library, uintptr_t real, const char *name)
{
    for (const struct redirect *redirect = redirects; redirect < redirects_end; redirect++)
        if ((uintptr_t)redirect->real == real && redirect->library_serial == library->serial &&
            strcmp(redirect->name, name) == 0)
            return redirect;
    return NULL;
}

/* The part of a module that the loader makes read-only after relocating it, while we write to it. */
struct unprotected {
    uintptr_t start, end;
};

static int word_unprotect(const struct module *module, uintptr_t address, struct unprotected *pages)
{
    const ElfW(Phdr) *segment = module_find_segment(module, PT_GNU_RELRO, address);
    if (!segment || pages->start)
        return 0;
    uintptr_t start = module->info.dlpi_addr + segment->p_vaddr;
    *pages = (struct unprotected){page_start(start), page_start(start + segment->p_memsz)};
    return pages_protect(pages->start, pages->end, PROT_READ | PROT_WRITE);
}

/* Corrects the references that the loader has bound already. One that it binds lazily will find the stub. */
static int module_rebind(const struct module *module, const struct module *library)
{
    const struct symbols *symbols = &module->symbols;
    struct unprotected pages = {0};
    int error = 0;
    for (const struct relocations *table = symbols->relocations; table < symbols->relocations + 2; table++) {
        for (size_t i = 0; i < table->count && !error; i++) {
            const ElfW(Rela) *relocation = &table->items[i];
            if (!relocation_stores_address(ELF64_R_TYPE(relocation->r_info)))
                continue;
            uintptr_t address = symbols->bias + relocation->r_offset, value;
            memcpy(&value, (const void *)address, sizeof value);
            if (value < library->start || value >= library->end)
                continue;
            const char *name = symbols->names + symbols->items[ELF64_R_SYM(relocation->r_info)].st_name;
            const struct redirect *redirect = redirect_find(library, value, name);
            if (!redirect)
                continue;
            const ElfW(Phdr) *segment = module_find_segment(module, PT_LOAD, address);
            error = segment && segment->p_flags & PF_W ? word_unprotect(module, address, &pages) : EACCES;
            if (!error)
                memcpy((void *)address, &(uintptr_t){redirect_stub(redirect)}, sizeof value);
        }
    }
    if (pages.start)
        pages_protect(pages.start, pages.end, PROT_READ);
    return error;
}

/* The symbols must be writable. */
static int symbols_redirect(const struct module *library, size_t count, redirect_chooser *choose, void *data)
{
    const struct symbols *symbols = &library->symbols;
    struct redirect *unused = redirects;
    for (ElfW(Sym) *symbol = symbols->items; symbol < symbols->items + count; symbol++) {
        struct redirect redirect = {.real = (any_function)(symbols->bias + symbol->st_value),
                                    .name = symbols->names + symbol->st_name,
                                    .library = library,
                                    .library_serial = library->serial};
        if (!symbol_is_function(symbol) || !choose(&redirect, data))
            continue;
        while (unused < redirects_end && redirect_is_used(unused))
            unused++;
        if (unused == redirects + STUB_COUNT)
            return ENOMEM;
        redirects_end += unused == redirects_end;
        if (redirect.prelude)
            redirect.target = redirect_run_prelude;
        *unused = redirect;
        __atomic_store_n(&symbol->st_value, redirect_stub(unused) - symbols->bias, __ATOMIC_RELEASE);
    }
    return 0;
}

int library_redirect(const struct module *library, redirect_chooser *choose, void *data)
{
    size_t count = symbols_count(&library->symbols);
    uintptr_t start = (uintptr_t)library->symbols.items, end = (uintptr_t)(library->symbols.items + count);
    const ElfW(Phdr) *segment = module_find_segment(library, PT_LOAD, start);
    int error = segment ? pages_protect(start, end, segment_protection(segment) | PROT_WRITE) : EFAULT;
    if (error)
        return error;
    error = symbols_redirect(library, count, choose, data);
    pages_protect(start, end, segment_protection(segment));

    /* Only those that came with the library can have been bound to it. */
    for (const struct module *module = NULL; (module = modules_next(module));) {
        int failure = module->is_new ? module_rebind(module, library) : 0;
        error = error ? error : failure;
    }
    return error;
}

int pointer_redirect(any_function *pointer, any_function target)
{
    const struct module *module = module_at((uintptr_t)pointer);
    const ElfW(Phdr) *segment = module ? module_find_segment(module, PT_LOAD, (uintptr_t)pointer) : NULL;
    struct unprotected pages = {0};
    int error = segment && segment->p_flags & PF_W ? word_unprotect(module, (uintptr_t)pointer, &pages) : EACCES;
    if (!error)
        __atomic_store_n(pointer, target, __ATOMIC_RELEASE);
    if (pages.start)
        pages_protect(pages.start, pages.end, PROT_READ);
    return error;
}

/* Programs find a library's file by the address of one of its functions. */
EXPORTED int dladdr(const void *address, Dl_info *info)
{
    size_t index = ((uintptr_t)address - (uintptr_t)redirect_stubs) / STUB_SIZE;
    if (index >= STUB_COUNT || !redirect_is_used(&redirects[index]))
        return NEXT(dladdr)(address, info);
    int is_found = NEXT(dladdr)((const void *)redirects[index].real, info);
    info->dli_sname = redirects[index].name;
    info->dli_saddr = (void *)redirect_stubs[index];
    return is_found;
}
