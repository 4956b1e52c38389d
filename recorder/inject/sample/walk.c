#include "recorder/inject/sample/walk.h"

#include "recorder/inject/core/modules.h"
#include "recorder/journal_samples.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

/* Frames that are left out do not count towards STACK_FRAMES_MAX, and wrong tables may lead in a circle. */
enum { STEPS_MAX = 2 * STACK_FRAMES_MAX };

#ifdef DLFO_STRUCT_HAS_EH_DBASE
bool walk_is_possible(void)
{
    return true;
}

static const struct link_map *loader_find(uintptr_t address, struct unwind_tables *tables)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return NULL;
    *tables = (struct unwind_tables){found.dlfo_eh_frame, found.dlfo_map_start, found.dlfo_map_end};
    return found.dlfo_link_map;
}
#else
bool walk_is_possible(void)
{
    return false;
}

static const struct link_map *loader_find(uintptr_t address, struct unwind_tables *tables)
{
    (void)address, (void)tables;
    return NULL;
}
#endif

void walk_forget(struct walk *walk)
{
    for (size_t i = 0; walk->module_count > 0 && i < sizeof walk->rules / sizeof *walk->rules; i++)
        walk->rules[i].address = 0;
    walk->module_count = 0;
}

/* As dl_iterate_phdr would describe it. A library's first page starts with its ELF header. */
static struct dl_phdr_info module_find_headers(const struct link_map *map, const struct unwind_tables *tables)
{
    struct dl_phdr_info info = {.dlpi_addr = map->l_addr, .dlpi_name = map->l_name};
    const ElfW(Ehdr) *header = (const void *)tables->module_start;
    if (!map->l_name[0]) {
        info.dlpi_phdr = (const ElfW(Phdr) *)getauxval(AT_PHDR);
        info.dlpi_phnum = getauxval(AT_PHNUM);
    } else if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
               header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) <= getauxval(AT_PAGESZ)) {
        info.dlpi_phdr = (const ElfW(Phdr) *)(tables->module_start + header->e_phoff);
        info.dlpi_phnum = header->e_phnum;
    }
    return info;
}

/* The loader reports only the segment at hand of a program that has gaps between them. */
static void tables_widen(struct unwind_tables *tables, const struct dl_phdr_info *info)
{
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const uint8_t *start = (const uint8_t *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
        const uint8_t *end = start + info->dlpi_phdr[i].p_memsz;
        if (info->dlpi_phdr[i].p_type == PT_LOAD && start <= tables->index && tables->index < end)
            *tables = (struct unwind_tables){tables->index, start, end};
    }
}

struct walk_module *walk_find_module(struct walk *walk, uintptr_t address)
{
    struct unwind_tables tables;
    const struct link_map *map = loader_find(address, &tables);
    if (!map)
        return NULL;
    for (struct walk_module *known = walk->modules; known < walk->modules + walk->module_count; known++)
        if (known->info.dlpi_name == map->l_name && known->info.dlpi_addr == map->l_addr &&
            known->tables.index == tables.index)
            return known;
    if (walk->module_count == WALK_MODULES_MAX)
        return NULL;

    struct walk_module *module = &walk->modules[walk->module_count++];
    *module = (struct walk_module){tables, module_find_headers(map, &tables), .is_recorder = map->l_ld == _DYNAMIC,
                                   .is_vdso = (uintptr_t)tables.module_start == getauxval(AT_SYSINFO_EHDR)};
    tables_widen(&module->tables, &module->info);
    module->role = module_role(&module->info);
    module->is_openmp = module->role == JOURNAL_MODULE_OPENMP || module_is_libomp(&module->info);
    module->is_interpreter = module_interprets(&module->info);
    module->is_heap_library = strcmp(basename(map->l_name), HEAP_LIBRARY_NAME) == 0;
    return module;
}

static const struct frame_rule *rule_find(struct walk *walk, const struct walk_module *module, uintptr_t address)
{
    struct walk_rule *slot = &walk->rules[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - WALK_RULE_BITS)];
    if (slot->address != address || slot->rule.tables != module->tables.index)
        slot->address = frame_rule_find(&slot->rule, &module->tables, address, &walk->scratch) ? address : 0;
    return slot->address ? &slot->rule : NULL;
}

/* What the frames so far have been. */
struct findings {
    bool program;
    bool recorder;
    bool awaits_allocator; /* only those of the recorder that note an allocation */
};

enum verdict { VERDICT_GO_ON, VERDICT_COMPLETE, VERDICT_REJECT };

static enum verdict frame_take(struct walk *walk, struct walk_frame frame, struct findings *seen)
{
    enum journal_module_role role = frame.module ? frame.module->role : JOURNAL_MODULE_APPLICATION;
    bool is_recorder = frame.module && frame.module->is_recorder;
    bool is_heap_library = frame.module && frame.module->is_heap_library;
    if (is_heap_library || seen->awaits_allocator) {
        seen->awaits_allocator &= !is_heap_library;
        return VERDICT_GO_ON;
    }
    /* The recorder starts the program's threads. Anywhere else, its frame means that it has been called. */
    if (role == JOURNAL_MODULE_WRAPPERS || (is_recorder && !seen->program) ||
        (seen->recorder && !is_recorder && role != JOURNAL_MODULE_SYSTEM))
        return VERDICT_REJECT;
    seen->recorder |= is_recorder;
    /* It has no file in which its functions could be named. */
    if (frame.module && frame.module->is_vdso)
        return VERDICT_GO_ON;
    /* What the OpenMP runtime does for the program counts for the frame that asked for it. */
    if (frame.module && frame.module->is_openmp && !seen->program) {
        walk->frame_count = 0;
        return VERDICT_GO_ON;
    }
    seen->program |= role != JOURNAL_MODULE_SYSTEM;
    walk->frames[walk->frame_count++] = frame;
    /* As in stack_unwind, the path ends where the runtime runs the current task. */
    return role == JOURNAL_MODULE_OPENMP ? VERDICT_COMPLETE : VERDICT_GO_ON;
}

static bool walk_from_machine(struct walk *walk, struct findings seen)
{
    struct machine *machine = &walk->machine;
    walk->frame_count = 0;
    walk->truncated = false;
    uintptr_t address = machine->registers[REGISTER_PC];
    for (unsigned steps = 0; steps < STEPS_MAX && walk->frame_count < STACK_FRAMES_MAX; steps++) {
        struct walk_module *module = walk_find_module(walk, address);
        const struct frame_rule *rule = module ? rule_find(walk, module, address) : NULL;
        /* Outside all modules, only the interrupted address is surely one of code. */
        if (!module && steps > 0)
            break;
        enum verdict verdict =
            frame_take(walk, (struct walk_frame){address, rule ? rule->function : address, module}, &seen);
        if (verdict != VERDICT_GO_ON)
            return verdict == VERDICT_COMPLETE;
        /* The loader's entry point has no tables. */
        if (!rule && module && module->role == JOURNAL_MODULE_SYSTEM)
            return true;
        if (!rule || !frame_rule_apply(rule, machine))
            break;
        if (machine->registers[REGISTER_PC] == 0)
            return true;
        address = machine->registers[REGISTER_PC] - !rule->is_signal_frame;
    }
    walk->truncated = true;
    return true;
}

bool walk_stack(struct walk *walk, const ucontext_t *context)
{
    machine_load(&walk->machine, context);
    return walk_from_machine(walk, (struct findings){0});
}

bool walk_allocation(struct walk *walk)
{
    machine_load_here(&walk->machine);
    /* No tail call, for this frame must stay. */
    volatile bool is_programs = walk_from_machine(walk, (struct findings){.awaits_allocator = true});
    return is_programs;
}
