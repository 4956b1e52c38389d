/* Registers the recorder with an OpenMP runtime that has OMPT. */
#include "recorder/inject/adapters/openmp/ompt/callbacks.h"
#include "recorder/inject/loader/next.h"
#include "recorder/inject/unwind/stack.h"

ompt_get_task_info_t omp_task_info;

static uintptr_t task_find_exit_frame(void)
{
    ompt_frame_t *frame = NULL;
    return omp_task_info(0, NULL, NULL, &frame, NULL, NULL) == 2 && frame ? (uintptr_t)frame->exit_frame.ptr : 0;
}

/* A runtime that is linked into the program cannot be told from it. */
static void runtime_declare(struct module *runtime)
{
    if (!runtime || module_has(runtime, MODULE_IS_PROGRAM))
        return;
    runtime->traits |= MODULE_IS_OPENMP;
    module_set_role(runtime, JOURNAL_MODULE_OPENMP);
    stack_set_ompt_runtime(runtime, task_find_exit_frame);
}

static int tool_initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    omp_task_info = (ompt_get_task_info_t)lookup("ompt_get_task_info");
    if (!set_callback || !omp_task_info || !core_start())
        return false;
    runtime_declare(module_at((uintptr_t)lookup));
    constructs_register(set_callback);
    tasks_register(set_callback);
    locks_register(set_callback);
    return true;
}

static void tool_finalize(ompt_data_t *data)
{
    (void)data;
}

EXPORTED ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t tool = {.initialize = tool_initialize, .finalize = tool_finalize};
    if (core_is_wanted())
        return &tool;
    __typeof__(ompt_start_tool) *next = (__typeof__(next))dlsym(RTLD_NEXT, "ompt_start_tool");
    return next ? next(version, runtime) : NULL;
}
