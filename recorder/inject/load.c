/* The recorder's start and end in a process, and the coming and going of libraries. */
#include "recorder/format/launch.h"
#include "recorder/inject/adapters/annotations/caliper.h"
#include "recorder/inject/adapters/counters/counters.h"
#include "recorder/inject/adapters/functions/hooks.h"
#include "recorder/inject/adapters/gpu/use.h"
#include "recorder/inject/adapters/io/adapter.h"
#include "recorder/inject/adapters/io/real.h"
#include "recorder/inject/adapters/mpi/dispatch.h"
#include "recorder/inject/adapters/openmp/gomp/entry_points.h"
#include "recorder/inject/adapters/process/description.h"
#include "recorder/inject/adapters/process/memory_use.h"
#include "recorder/inject/adapters/pthread/call.h"
#include "recorder/inject/adapters/samples/sampler.h"
#include "recorder/inject/budget/tail.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/core/folder.h"
#include "recorder/inject/core/intercept.h"
#include "recorder/inject/core/node_buffers.h"
#include "recorder/inject/core/sites.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/core/thread_time.h"
#include "recorder/inject/loader/module_kinds.h"
#include "recorder/inject/loader/next.h"
#include "recorder/inject/python/interpreter.h"
#include "recorder/inject/support/helper.h"
#include "recorder/inject/support/own_stack.h"
#include "recorder/inject/support/program.h"
#include "recorder/inject/support/signal_stack.h"

#include <errno.h>
#include <stdlib.h>

#define LOAD_HOOK_SYMBOL "__gmon_start__"

static void load_hook(void);
EXPORTED void exported_load_hook(void) __asm__(LOAD_HOOK_SYMBOL);
EXPORTED const char *asan_default_options(void) __asm__("__asan_default_options");

/* ---- Libraries ---- */

static any_function load_hook_prelude(struct redirect *redirect, void *const *frame)
{
    (void)frame;
    load_hook();
    return redirect->real;
}

static bool load_hook_choose(struct redirect *redirect, void *unused)
{
    (void)unused;
    redirect->prelude = load_hook_prelude;
    return strcmp(redirect->name, LOAD_HOOK_SYMBOL) == 0;
}

static void module_inspect(struct module *module)
{
    /* A program that was built with -pg hides our hook. */
    if (!module_has(module, MODULE_IS_RECORDER) && module_defines(module, LOAD_HOOK_SYMBOL))
        library_intercept(module, "calls of libraries that were loaded later", load_hook_choose, NULL);
    /* Go's runtime makes its system calls itself. */
    if (module_defines(module, "_cgo_topofstack"))
        signal_stacks_share();
    interpreter_inspect(module);
    mpi_adapter_inspect(module);
    gomp_adapter_inspect(module);
    caliper_adapter_inspect(module);
    gpu_adapter_inspect(module);
}

static void modules_inspect_new(void)
{
    /* An adapter may load a library of its own. */
    static atomic_flag is_inspecting = ATOMIC_FLAG_INIT;
    if (!modules_update() || atomic_flag_test_and_set(&is_inspecting))
        return;
    for (struct module *module = NULL; (module = modules_next(module));)
        if (module->is_new)
            module_inspect(module);
    for (struct module *module = NULL; (module = modules_next(module));)
        module->is_new = false;
    atomic_flag_clear(&is_inspecting);
}

EXPORTED int dlclose(void *handle)
{
    int result = NEXT(dlclose)(handle), saved_errno = errno;
    if (core_is_wanted())
        modules_update();
    errno = saved_errno;
    return result;
}

/* ---- The process ---- */

static void process_attach(void)
{
    budget_start();
    description_journal();
    gpu_use_journal();
    memory_use_start();
}

static void thread_attach(struct journal *journal, uint32_t thread_number)
{
    sampler_attach(journal, thread_number);
    counters_attach(journal);
    memory_use_attach(journal);
}

static void thread_detach(void)
{
    counters_detach();
    sampler_detach();
}

static void threads_note_unrecorded(void *unused)
{
    (void)unused;
    process_note_unseen(JOURNAL_UNSEEN_THREADS, thread_times_unrecorded_ns(), "");
}

static void recorder_exit(int status, void *unused)
{
    (void)unused;
    if (process_recording && core_is_wanted()) {
        counters_journal_last();
        sampler_note_computing();
        mpi_adapter_end();
        own_stack_run(threads_note_unrecorded, NULL);
    }
    if (process_recording) {
        memory_use_end();
        process_end(status);
    }
    node_buffers_end();
}

static void recorder_leave_to_parent(void)
{
    int saved_errno = errno;
    uint64_t mask = signals_block();
    node_buffers_leave_to_parent();
    process_leave_to_parent();
    core_leave_to_parent();
    sampler_leave_to_parent();
    io_adapter_leave_to_parent();
    gpu_use_leave_to_parent();
    sites_forget();
    thread_times_reset();
    signals_restore(mask);
    errno = saved_errno;
}

/* ASan ends a program in which another library is preloaded ahead of its own. */
const char *asan_default_options(void)
{
    return ASAN_LINK_ORDER_OPTION;
}

static bool process_has_sanitizer(void)
{
    const struct module *module = modules_next(NULL);
    while (module && !module_is_sanitizer(module))
        module = modules_next(module);
    return module;
}

/* Runs in every launcher and shell too, where it only takes notes. The earliest exit handler is the last to run. */
static void recorder_load(void)
{
    next_functions_bind();
    real_functions_bind();
    modules_update();
    hooks_load();
    if (!folder_load())
        return;
    const char *preloaded = getenv("LD_PRELOAD");
    memory_is_trusted = process_is_emulated = preloaded && strstr(preloaded, "vgpreload_");
    warnings_load();
    helper_load();
    space_load();
    process_load(process_attach);
    thread_times_reset();
    on_exit(recorder_exit, NULL);
    pthread_atfork(NULL, NULL, recorder_leave_to_parent);
    bool is_subject = program_is_subject(module_program_path()) && process_start();

    /* A sanitizer would take our threads, stacks and signals for the program's faults. */
    if (process_has_sanitizer()) {
        if (is_subject)
            process_say_unseen("nothing was recorded of %s, which runs with a sanitizer. Build it without -fsanitize",
                               basename(module_program_path()));
        return;
    }
    core_load((struct thread_hooks){thread_attach, thread_detach, sampler_note_computing, counters_pause,
                                    counters_resume, counters_are_being_read});
    pthread_adapter_load();
    sampler_load();
    counters_load();
    io_adapter_load();
}

/*
 * Each module's start-up code calls this, if anyone defines it. That is after the loader has relocated the module and
 * all that came with it, and before their constructors. Wrapping dlopen would be too late for those, and would change
 * where it searches.
 */
static void load_hook(void)
{
    static bool is_loaded;
    /* A module that does not need the C library may be initialised before it. */
    if (!is_loaded && !environ)
        return;
    int saved_errno = errno;
    if (!is_loaded) {
        is_loaded = true;
        recorder_load();
    }
    if (core_is_wanted())
        modules_inspect_new();
    errno = saved_errno;
}

void exported_load_hook(void)
{
    load_hook();
}

static __attribute__((constructor)) void recorder_construct(void)
{
    load_hook();
}
