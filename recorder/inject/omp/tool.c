/* Registers the recorder with an OpenMP runtime that has OMPT. */
#include "recorder/inject/core/modules.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/omp/event.h"
#include "recorder/inject/omp/gomp/choice.h"
#include "recorder/inject/omp/gomp/defaults.h"

#include <dlfcn.h>
#include <errno.h>
#include <otf2/OTF2_Definitions.h>

enum { ID_THREAD_SHIFT = 40 };

const struct region omp_region = {"OpenMP construct", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_ARTIFICIAL};
ompt_get_task_info_t omp_task_info;

uint64_t omp_id_take(void)
{
    static _Atomic uint64_t thread_count;
    static _Thread_local uint64_t latest __attribute__((tls_model("initial-exec")));
    if (!latest)
        latest = thread_count++ << ID_THREAD_SHIFT;
    return ++latest;
}

void omp_note(enum journal_omp_kind kind, enum omp_construct construct)
{
    struct journal *journal = core_thread_journal();
    if (!journal)
        return;
    journal_reserve(journal, JOURNAL_APPEND_MAX);
    OMP_APPEND(journal, journal_moment, kind, construct, .site = 0);
}

static void runtime_journal(enum omp_runtime_choice choice)
{
    struct journal_omp_runtime record = {{JOURNAL_OMP_RUNTIME, choice, 0}};
    process_append(&record, sizeof record, tracerec_gomp_choice.reason);
}

static uintptr_t task_find_exit_frame(void)
{
    ompt_frame_t *frame = NULL;
    return omp_task_info(0, NULL, NULL, &frame, NULL, NULL) == 2 && frame ? (uintptr_t)frame->exit_frame.ptr : 0;
}

static int tool_initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    int saved_errno = errno;
    gomp_defaults_withdraw();
    ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    omp_task_info = (ompt_get_task_info_t)lookup("ompt_get_task_info");
    bool active = set_callback && omp_task_info && core_start();
    if (active) {
        module_declare_openmp((uintptr_t)lookup, task_find_exit_frame);
        runtime_journal(tracerec_gomp_choice.substituted ? OMP_RUNTIME_SUBSTITUTED : OMP_RUNTIME_OWN);
        constructs_register(set_callback);
        tasks_register(set_callback);
        locks_register(set_callback);
    }
    errno = saved_errno;
    return active;
}

static void tool_finalize(ompt_data_t *data)
{
    (void)data;
}

/* libomp calls this before it reads its environment, and tool_initialize afterwards. */
__attribute__((visibility("default"))) ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t tool = {.initialize = tool_initialize, .finalize = tool_finalize};
    if (!core_is_wanted()) {
        __typeof__(ompt_start_tool) *next = (__typeof__(next))dlsym(RTLD_NEXT, "ompt_start_tool");
        return next ? next(version, runtime) : NULL;
    }
    int saved_errno = errno;
    if (tracerec_gomp_choice.substituted)
        gomp_defaults_lend();
    errno = saved_errno;
    return &tool;
}

/* Only at the end is it certain whether the process has a journal. */
static __attribute__((destructor)) void tool_explain_absence(void)
{
    if (tracerec_gomp_choice.reason[0])
        runtime_journal(OMP_RUNTIME_KEPT);
}
