/*
 * The program and its shared objects. The table is updated by the thread that loads or unloads one. Reading it takes no
 * lock, neither the loader's nor ours, and is safe in a signal handler.
 */
#pragma once

#include "recorder/format/journal.h"
#include "recorder/inject/loader/gpu_runtimes.h"
#include "recorder/inject/loader/symbols.h"

#include <stdatomic.h>

/* Further modules stay unknown, like generated code. */
enum { MODULES_MAX = 4096 };

enum module_trait {
    MODULE_IS_PROGRAM = 1,
    MODULE_IS_RECORDER = 2,
    MODULE_IS_HEAP_LIBRARY = 4,
    MODULE_IS_VDSO = 8,
    MODULE_IS_INTERPRETER = 16,  /* Python's, whose functions say nothing about the script */
    MODULE_IS_OPENMP = 32,       /* unlike the role, this holds whether or not the runtime is recorded */
    MODULE_COMMUNICATES = 64,    /* whatever it calls works for MPI */
    MODULE_SERVES = 128,         /* a runtime or an allocator, whose own threads and locks are not the program's */
    MODULE_IS_GPU_RUNTIME = 256, /* a library of one; whatever it calls works for it */
    MODULE_IS_POOL = 4096,       /* a library of worker threads, which yield only while they have nothing to do */
    MODULE_IS_GREENLET = 8192,   /* it starts a new list of Python frames on top of the old stack */
};

struct module {
    _Atomic uintptr_t end; /* 0 while the element is not in use */
    uintptr_t start;
    _Atomic uint32_t serial;  /* tells it from all others that have had this element or these addresses; never 0 */
    uint32_t number;          /* in the journal; 0 until it is journalled */
    uint64_t identity;        /* equal if the same file is loaded at the same place again */
    struct dl_phdr_info info; /* with an absolute path, if the module has a file */
    char *resolved_path;
    const uint8_t *unwind_index; /* the section .eh_frame_hdr, or NULL */
    struct symbols symbols;
    enum journal_module_role role;
    unsigned traits;
    const struct gpu_runtime *gpu_runtime; /* NULL without that trait */
    bool is_new;                           /* no adapter has seen it yet */
    bool is_listed;
};

/* Grows when a module is unloaded, after which an address may belong to other code. */
extern atomic_uint module_generation;

/* Asks the loader, which takes its lock. Returns whether any module is new. */
bool modules_update(void);
/* The first module for NULL; NULL after the last. */
struct module *modules_next(const struct module *module);
/* NULL if the address is in none. */
struct module *module_at(uintptr_t address);
/* Below MODULES_MAX. */
unsigned module_index(const struct module *module);
const char *module_program_path(void);

static inline enum journal_module_role module_role(const struct module *module)
{
    return module ? module->role : JOURNAL_MODULE_APPLICATION;
}

static inline bool module_has(const struct module *module, unsigned traits)
{
    return module && module->traits & traits;
}

static inline bool module_defines(const struct module *module, const char *symbol)
{
    return symbols_find(&module->symbols, symbol);
}

/* For an adapter that knows better than the file's name. */
static inline void module_set_role(struct module *module, enum journal_module_role role)
{
    module->role = role;
    module->number = 0;
}
