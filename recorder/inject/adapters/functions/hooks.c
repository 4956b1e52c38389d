/* The two functions that instrumented code calls. */
#include "recorder/inject/adapters/functions/hooks.h"

#include "recorder/inject/adapters/counters/counters.h"
#include "recorder/inject/adapters/functions/filter_helper.h"
#include "recorder/inject/adapters/functions/paths.h"
#include "recorder/inject/arch/code.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/support/own_stack.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#define HOOK __attribute__((visibility("default")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

typedef void hook_function(void *address, void *call_site);

static _Thread_local struct {
    struct tracer *tracer;
    bool has_ended;
    /* Nothing is recorded within a hook, a signal handler or an allocator. Those in progress, and the outermost's
     * frame. */
    unsigned mute_count;
    void *const *mute_frame;
} self __attribute__((tls_model("initial-exec")));

/* The hooks that the program would have called, if a library of its own has them. */
static hook_function *next_enter, *next_exit;
static pthread_key_t tracer_key;

/* The C library's hooks are empty. */
static hook_function *hook_find_next(const char *name)
{
    void *hook = dlsym(RTLD_NEXT, name);
    return module_role(module_at((uintptr_t)hook)) == JOURNAL_MODULE_SYSTEM ? NULL : (hook_function *)hook;
}

static inline void mute_begin(void *const *frame)
{
    self.mute_frame = frame;
    self.mute_count = 1;
    atomic_signal_fence(memory_order_seq_cst);
}

static inline void mute_end(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    self.mute_count = 0;
}

static void tracer_close(void *data)
{
    struct tracer *tracer = data;
    self.has_ended = true;
    self.tracer = NULL;
    site_cache_close(&tracer->cache);
    memory_unmap(tracer, sizeof *tracer);
}

void hooks_load(void)
{
    next_exit = hook_find_next("__cyg_profile_func_exit");
    next_enter = hook_find_next("__cyg_profile_func_enter");
    filter_helper_load();
    throttle_load();
    pthread_key_create(&tracer_key, tracer_close);
}

static struct tracer *tracer_open(void)
{
    core_exclude_children();
    struct tracer *tracer = memory_map(sizeof *tracer);
    if (!tracer || !site_cache_open(&tracer->cache)) {
        memory_unmap(tracer, sizeof *tracer);
        process_stop("record instrumented functions within ulimit -v", ENOMEM);
        return NULL;
    }
    pthread_setspecific(tracer_key, tracer);
    return tracer;
}

/* The recorder calls these itself, at times while it holds its locks. */
static bool function_is_allocator(uintptr_t address)
{
    return address == (uintptr_t)malloc || address == (uintptr_t)calloc || address == (uintptr_t)realloc ||
           address == (uintptr_t)free;
}

struct lookup {
    uintptr_t address;
    struct function *function;
};

/* The wait for the filter to be applied to a new module must not pass for the program's own work. */
static void function_learn(void *data)
{
    struct lookup *lookup = data;
    if (!self.tracer && !(self.tracer = tracer_open()))
        return;
    struct journal *journal = core_thread_has_journal() ? core_thread_journal() : NULL;
    uint64_t start = journal ? journal_now(journal) : 0;
    counters_pause();
    lookup->function = function_table_learn(&self.tracer->functions, lookup->address);
    counters_resume();
    if (journal)
        self.tracer->learning_ticks += core_note_overhead(journal, start);
    if (!lookup->function)
        process_stop("tell so many instrumented functions apart", ENOMEM);
}

static __attribute__((noinline)) struct function *function_look_up(uintptr_t address, uintptr_t call_site)
{
    static struct function muting = {.state = FUNCTION_MUTING};
    if (function_is_allocator(address) || address_ends_handler(call_site) || own_stack_is_in_use())
        return &muting;
    struct lookup lookup = {address, NULL};
    if (core_start())
        own_stack_run(function_learn, &lookup);
    return lookup.function;
}

static inline struct function *function_find_current(uintptr_t address)
{
    struct function *function = LIKELY(self.tracer) ? function_table_find(&self.tracer->functions, address) : NULL;
    unsigned generation = atomic_load_explicit(&module_generation, memory_order_relaxed);
    return LIKELY(function && function->module_generation == generation) ? function : NULL;
}

static __attribute__((noinline)) void function_enter(struct function *function, uintptr_t address, uintptr_t call_site,
                                                     void *const *frame)
{
    /* A frame further out shows that a jump has ended the silence, unless a handler runs on a stack of its own. */
    if (!LIKELY(self.mute_count == 0) && (frame <= self.mute_frame || address_ends_handler(call_site))) {
        self.mute_count++;
        return;
    }
    mute_begin(frame);
    if (!LIKELY(function))
        function = self.has_ended || !core_is_wanted() ? NULL : function_look_up(address, call_site);

    bool is_muting = false;
    if (function && function->state == FUNCTION_RECORDED)
        is_muting = address_ends_handler(call_site) || !tracer_enter(self.tracer, function, frame);
    else if (function && function->state == FUNCTION_THROTTLED)
        function->skipped_count += function->open_count > 0;
    else if (function)
        is_muting = function->state == FUNCTION_MUTING;
    if (!is_muting)
        mute_end();
}

HOOK void __cyg_profile_func_enter(void *address, void *call_site)
{
    struct function *function = function_find_current((uintptr_t)address);
    if (!function || function->state == FUNCTION_RECORDED || function->open_count > 0 || self.mute_count > 0)
        function_enter(function, (uintptr_t)address, (uintptr_t)call_site, __builtin_frame_address(0));
    if (next_enter)
        next_enter(address, call_site);
}

HOOK void __cyg_profile_func_exit(void *address, void *call_site)
{
    if (!LIKELY(self.mute_count == 0)) {
        self.mute_count--;
    } else if (LIKELY(self.tracer)) {
        struct function *function = function_table_find(&self.tracer->functions, (uintptr_t)address);
        if (function &&
            (function->open_count > 0 || (self.tracer->excess_depth > 0 && function->state == FUNCTION_RECORDED))) {
            void *const *frame = __builtin_frame_address(0);
            mute_begin(frame);
            tracer_leave(self.tracer, function, frame);
            mute_end();
        }
    }
    if (next_exit)
        next_exit(address, call_site);
}
