#include "recorder/inject/core/runtimes.h"

#include "recorder/inject/core/modules.h"

#include <fnmatch.h>

/* Whatever these call works for them. */
static const char *const communication_libraries[] = {
    "libmpi.so*",    "libmpich.so*", "libopen-pal.so*", "libopen-rte.so*", "mca_*.so",  "libpmi*",
    "libuc[mpst].*", "libuct_*",     "libfabric.so*",   "libpsm*",         "libhcoll*", NULL,
};

/* These may call the program, or serve it as well as MPI. An allocator's locks are held when nothing may allocate. */
static const char *const service_libraries[] = {
    "libomp.so*",   "libomp-*",      "libiomp5.so*", "libgomp*",        "libevent*",    "libgfortran*", "libjemalloc*",
    "libtcmalloc*", "libtbbmalloc*", "libmimalloc*", "lib[alt]san.so*", "libgcc_s.so*", "libunwind*",   "libpapi.so*",
    "libpfm.so*",   "libtracerec*",  NULL,
};

enum { VERDICT_BITS = 10, GENERATION_MASK = 0x7f };

/* Each is a return address, above the low bits of a module generation, above the answer. */
static _Atomic uint64_t verdicts[1 << VERDICT_BITS];

static bool module_is_among(uintptr_t address, const char *const *patterns)
{
    const char *name = module_name_at(address);
    while (*patterns && fnmatch(*patterns, name, 0) != 0)
        patterns++;
    return *patterns;
}

bool runtime_is_caller(uintptr_t return_address)
{
    uint64_t key = return_address << 8 | (module_generation & GENERATION_MASK) << 1;
    _Atomic uint64_t *slot = &verdicts[return_address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - VERDICT_BITS)];
    uint64_t verdict = atomic_load_explicit(slot, memory_order_relaxed);
    if ((verdict & ~UINT64_C(1)) == key)
        return verdict & 1;

    enum journal_module_role role = module_role_at(return_address);
    bool is_runtime = (role != JOURNAL_MODULE_APPLICATION && role != JOURNAL_MODULE_SYSTEM) ||
                      module_is_among(return_address, communication_libraries) ||
                      module_is_among(return_address, service_libraries) || module_is_interpreter(return_address);
    atomic_store_explicit(slot, key | is_runtime, memory_order_relaxed);
    return is_runtime;
}

bool runtime_is_on_stack(const struct stack *stack)
{
    for (unsigned i = 0; i < stack->frame_count; i++)
        if (module_role_at(stack->frames[i]) == JOURNAL_MODULE_WRAPPERS ||
            module_is_among(stack->frames[i], communication_libraries))
            return true;
    return false;
}
