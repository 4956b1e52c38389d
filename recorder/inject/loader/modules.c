#include "recorder/inject/loader/modules.h"

#include "recorder/inject/loader/module_kinds.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <unistd.h>

enum { HINT_BITS = 10, HINT_SPAN_BITS = 16 };

atomic_uint module_generation;

static struct module modules[MODULES_MAX];
static atomic_uint module_count; /* of the elements that have ever been used */
/* By address: the index at which a module was last found. */
static _Atomic uint16_t hints[1 << HINT_BITS];

const char *module_program_path(void)
{
    static char path[PATH_MAX];
    if (!path[0] && readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return (const char *)getauxval(AT_EXECFN);
    return path;
}

struct module *modules_next(const struct module *module)
{
    for (unsigned i = module ? module_index(module) + 1 : 0; i < module_count; i++)
        if (modules[i].end)
            return &modules[i];
    return NULL;
}

unsigned module_index(const struct module *module)
{
    return module - modules;
}

static bool module_holds(const struct module *module, uintptr_t address)
{
    return address < module->end && address >= module->start;
}

struct module *module_at(uintptr_t address)
{
    _Atomic uint16_t *hint = &hints[(address >> HINT_SPAN_BITS) % (1 << HINT_BITS)];
    struct module *module = &modules[atomic_load_explicit(hint, memory_order_relaxed)];
    if (module_holds(module, address))
        return module;
    for (unsigned i = 0, count = module_count; i < count; i++) {
        if (module_holds(&modules[i], address)) {
            atomic_store_explicit(hint, i, memory_order_relaxed);
            return &modules[i];
        }
    }
    return NULL;
}

static uint64_t module_identify(const struct dl_phdr_info *info)
{
    uint64_t identity = (uintptr_t)info->dlpi_phdr;
    for (const char *c = info->dlpi_name; *c; c++)
        identity = identity * UINT64_C(0x100000001b3) + (unsigned char)*c;
    return identity;
}

/* A relative path is resolved now, as the program may change its folder. */
static void module_find_path(struct module *module)
{
    const char *path = module->info.dlpi_name;
    free(module->resolved_path);
    module->resolved_path =
        path[0] && path[0] != '/' && !module_has(module, MODULE_IS_VDSO) ? realpath(path, NULL) : NULL;
    if (module->resolved_path)
        module->info.dlpi_name = module->resolved_path;
}

static void module_add(const struct dl_phdr_info *info, uint64_t identity)
{
    static uint32_t serial;
    struct module *module = modules;
    while (module < modules + MODULES_MAX && module->end)
        module++;
    if (module == modules + MODULES_MAX)
        return;
    *module = (struct module){.start = UINTPTR_MAX,
                              .identity = identity,
                              .info = {.dlpi_addr = info->dlpi_addr,
                                       .dlpi_name = info->dlpi_name,
                                       .dlpi_phdr = info->dlpi_phdr,
                                       .dlpi_phnum = info->dlpi_phnum},
                              .resolved_path = module->resolved_path,
                              .symbols = symbols_open(info),
                              .is_new = true,
                              .is_listed = true};
    uintptr_t end = 0;
    /* The kernel leaves the gap before the loader's data free, and libraries come to lie in it: 2 MB in RHEL 8. */
    bool is_loader = info->dlpi_addr && info->dlpi_addr == getauxval(AT_BASE);
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->unwind_index = (const uint8_t *)start;
        if (segment->p_type == PT_LOAD && !(is_loader && segment->p_flags & PF_W)) {
            module->start = MIN(module->start, start);
            end = MAX(end, start + segment->p_memsz);
        }
    }
    if (!info->dlpi_name[0]) {
        module->traits = MODULE_IS_PROGRAM;
        module->info.dlpi_name = module_program_path();
    }
    module_classify(module);
    module_find_path(module);
    module->serial = ++serial;
    module->end = end;
    module_count = MAX(module_count, module_index(module) + 1);
}

struct listing {
    bool may_add;
    struct module *latest;
};

/* The table is mostly in the loader's order, so the search starts at the latest find. */
static int module_list(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct listing *listing = data;
    uint64_t identity = module_identify(info);
    struct module *module = modules_next(listing->latest);
    if (!module || module->identity != identity)
        module = modules_next(NULL);
    while (module && module->identity != identity)
        module = modules_next(module);
    listing->latest = module;
    if (module)
        module->is_listed = true;
    else if (listing->may_add)
        module_add(info, identity);
    return 0;
}

static void modules_drop_unloaded(void)
{
    for (struct module *module = NULL; (module = modules_next(module));)
        module->is_listed = false;
    dl_iterate_phdr(module_list, &(struct listing){.may_add = false});
    for (struct module *module = NULL; (module = modules_next(module));) {
        if (!module->is_listed) {
            module->end = 0;
            module->serial = 0;
            module_generation++;
        }
    }
}

/* The loader's lock is recursive. Held around the whole update, it also keeps two of them apart. */
static int modules_update_locked(struct dl_phdr_info *first, size_t size, void *data)
{
    (void)size;
    static unsigned long long load_count, unload_count;
    if (first->dlpi_subs != unload_count)
        modules_drop_unloaded();
    if (first->dlpi_adds != load_count)
        dl_iterate_phdr(module_list, &(struct listing){.may_add = true});
    load_count = first->dlpi_adds;
    unload_count = first->dlpi_subs;
    for (const struct module *module = NULL; (module = modules_next(module));)
        *(bool *)data |= module->is_new;
    return 1;
}

bool modules_update(void)
{
    bool has_new = false;
    dl_iterate_phdr(modules_update_locked, &has_new);
    return has_new;
}
