/* How the library that intercepts the allocator reports to the recorder. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HEAP_HOOKS_SYMBOL "tracerec_heap_hooks"

/* Both are NULL until the recorder sets them, and preserve errno. */
struct heap_hooks {
    /* `place` is cheap to find, and mostly differs between call paths. */
    void (*_Atomic allocated)(uintptr_t address, size_t size, uintptr_t place);
    void (*_Atomic releasing)(uintptr_t address);
};
