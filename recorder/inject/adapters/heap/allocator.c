/* Passes each call on to the allocator that the program would have used. `new` and `allocate` call these functions. */
#include "recorder/inject/adapters/heap/allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED struct heap_hooks tracerec_heap_hooks;

/* dlsym may allocate, and copes if that fails. */
static __attribute__((noinline)) void *function_find_next(const char *name)
{
    static _Thread_local volatile bool is_searching __attribute__((tls_model("initial-exec")));
    if (is_searching)
        return NULL;
    is_searching = true;
    void *function = dlsym(RTLD_NEXT, name);
    is_searching = false;
    return function;
}

/* Declares `next`, the function that this one hides. */
#define NEXT_FIND(name)                     \
    static __typeof__(name) *_Atomic found; \
    __typeof__(name) *next = found;         \
    if (!next)                              \
    found = next = (__typeof__(name) *)function_find_next(#name)

/* The return address alone would be the same for every `new`, so the depth of the stack is mixed in. */
static inline __attribute__((always_inline)) void *block_report(void *block, size_t size)
{
    __typeof__(*tracerec_heap_hooks.allocated) *allocated = tracerec_heap_hooks.allocated;
    if (allocated && block)
        allocated((uintptr_t)block, size,
                  (uintptr_t)__builtin_return_address(0) ^ (uintptr_t)__builtin_frame_address(0) << 24);
    return block;
}

static void block_report_release(void *block)
{
    __typeof__(*tracerec_heap_hooks.releasing) *releasing = tracerec_heap_hooks.releasing;
    if (releasing && block)
        releasing((uintptr_t)block);
}

EXPORTED void *malloc(size_t size)
{
    NEXT_FIND(malloc);
    return next ? block_report(next(size), size) : NULL;
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    NEXT_FIND(calloc);
    return next ? block_report(next(nmemb, size), nmemb * size) : NULL;
}

/* The old block must end before another thread can be given its address. If the call fails, it stays nameless. */
EXPORTED void *realloc(void *ptr, size_t size)
{
    NEXT_FIND(realloc);
    block_report_release(ptr);
    return next ? block_report(next(ptr, size), size) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    NEXT_FIND(aligned_alloc);
    return next ? block_report(next(alignment, size), size) : NULL;
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    NEXT_FIND(memalign);
    return next ? block_report(next(alignment, size), size) : NULL;
}

EXPORTED void *valloc(size_t size)
{
    NEXT_FIND(valloc);
    return next ? block_report(next(size), size) : NULL;
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    NEXT_FIND(posix_memalign);
    int error = next ? next(memptr, alignment, size) : ENOMEM;
    if (error == 0)
        block_report(*memptr, size);
    return error;
}

EXPORTED void free(void *ptr)
{
    NEXT_FIND(free);
    block_report_release(ptr);
    if (next)
        next(ptr);
}
