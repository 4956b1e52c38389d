/* When CUDA is recorded: from the driver's start until the process exits, or until the program wants CUPTI itself. */
#include "recorder/inject/adapters/cuda/adapter.h"

#include "recorder/format/cuda.h"
#include "recorder/inject/adapters/cuda/recording.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/core/intercept.h"
#include "recorder/inject/loader/next.h"
#include "recorder/inject/support/lock.h"
#include "recorder/inject/support/own_stack.h"

#include <stdlib.h>
#include <string.h>

#define NOT_RECORDED "CUDA was not recorded, so the time that the program waited for its GPU counts as its own work: "

static struct lock state_lock;
static _Atomic pid_t recording_pid; /* a forked child must not touch its parent's CUPTI */
static bool program_uses_cupti;

static void state_journal(enum journal_cuda_kind kind)
{
    struct journal_moment moment = {.head.kind = kind, .time = clock_read(process_clock)};
    process_append(&moment, sizeof moment, NULL);
}

static void recording_end(void *unused)
{
    (void)unused;
    lock_acquire(&state_lock);
    if (recording_pid) {
        cuda_recording_stop();
        state_journal(JOURNAL_CUDA_END);
    }
    recording_pid = 0;
    lock_release(&state_lock);
}

/* CUPTI's start and end take far longer than a call, and must not pass for the program's own work. */
static void run_as_overhead(void (*function)(void *))
{
    struct journal *journal = core_thread_journal();
    uint64_t start = journal ? journal_now(journal) : 0;
    own_stack_run_large(function, NULL);
    if (journal)
        core_note_overhead(journal, start);
}

static void process_exit(void)
{
    if (recording_pid == getpid())
        run_as_overhead(recording_end);
}

static void recording_begin(void *unused)
{
    (void)unused;
    lock_acquire(&state_lock);
    const char *failure = getenv(NO_CUDA_VARIABLE) ? "tracerec was run with --no-cuda"
                          : program_uses_cupti     ? "the program uses CUPTI itself, which serves one user at a time"
                                                   : cuda_recording_start();
    if (failure) {
        process_say_unseen(NOT_RECORDED "%s", failure);
    } else {
        state_journal(JOURNAL_CUDA_BEGIN);
        recording_pid = getpid();
        /* Later than the handlers with which CUDA and CUPTI shut down, so that it runs before them. */
        atexit(process_exit);
    }
    lock_release(&state_lock);
}

EXPORTED void tracerec_cuda_start(void)
{
    if (core_start())
        run_as_overhead(recording_begin);
}

/* ---- Other users of CUPTI ---- */

static any_function cupti_prelude(struct redirect *redirect, void *const *frame)
{
    if (own_stack_is_in_use() || module_at(frame_return_address(frame)) == redirect->library)
        return redirect->real;
    program_uses_cupti = true;
    if (recording_pid == getpid()) {
        run_as_overhead(recording_end);
        PROCESS_SAY_UNSEEN_ONCE("CUDA was recorded only until the program started a profiler of its own, as CUPTI "
                                "serves one user at a time. Later waiting for the GPU counts as the program's work");
    }
    return redirect->real;
}

static bool cupti_choose(struct redirect *redirect, void *unused)
{
    static const char *const beginnings[] = {"cuptiSubscribe", "cuptiActivityRegister", "cuptiActivityEnable",
                                             "cuptiActivitySetAttribute", "cuptiFinalize"};
    (void)unused;
    redirect->prelude = cupti_prelude;
    for (size_t i = 0; i < sizeof beginnings / sizeof *beginnings; i++)
        if (strncmp(redirect->name, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    return false;
}

void cuda_adapter_inspect(struct module *module)
{
    if (!module_has(module, MODULE_IS_CUDA))
        return;
    if (module_defines(module, "cuptiSubscribe"))
        library_intercept(module, "the program's own CUPTI records", cupti_choose, NULL);
    const char *tool = getenv(CUDA_INJECTION_VARIABLE);
    if (module_defines(module, "cuInit") && process_recording &&
        (!tool || strcmp(basename(tool), CUDA_INJECTION_LIBRARY) != 0))
        process_say_unseen(NOT_RECORDED CUDA_INJECTION_VARIABLE " %s", tool ? "names another tool" : "was unset");
}
