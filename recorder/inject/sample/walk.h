/* Unwinds an interrupted thread from within the signal handler: no lock, no allocation, and little stack. */
#pragma once

#include "recorder/inject/core/unwinder.h"
#include "recorder/inject/sample/cfi.h"
#include "recorder/journal_format.h"

#include <link.h>

enum { WALK_MODULES_MAX = 256, WALK_RULE_BITS = 9 };

struct walk_module {
    struct unwind_tables tables;
    struct dl_phdr_info info;
    enum journal_module_role role;
    bool is_openmp;
    bool is_interpreter;
    bool is_recorder;
    bool is_vdso;
    bool is_heap_library;
    bool has_span;   /* its place in memory has been journalled */
    uint32_t number; /* in the file of samples; 0 until it is journalled */
};

struct walk_frame {
    uintptr_t address;
    uintptr_t function;
    struct walk_module *module; /* NULL for generated code */
};

struct walk_rule {
    uintptr_t address;
    struct frame_rule rule;
};

/* One thread's. All zeros is a walk that knows nothing yet. */
struct walk {
    /* The result, from the innermost frame outwards. */
    unsigned frame_count;
    bool truncated;
    struct walk_frame frames[STACK_FRAMES_MAX];

    struct machine machine;
    struct cfi_scratch scratch;
    unsigned module_count;
    struct walk_module modules[WALK_MODULES_MAX];
    struct walk_rule rules[1 << WALK_RULE_BITS];
};

/* False if the C library cannot tell a signal handler where the modules are. */
bool walk_is_possible(void);
/* Drops what is known about modules. */
void walk_forget(struct walk *walk);
/* NULL if the address is in none, or if too many are known. */
struct walk_module *walk_find_module(struct walk *walk, uintptr_t address);
/* Returns false if the thread is in the recorder or in an intercepted call. */
bool walk_stack(struct walk *walk, const ucontext_t *context);
/* The same for the calling thread, from the caller of the allocator that has called the recorder. */
bool walk_allocation(struct walk *walk);
