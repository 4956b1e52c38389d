#include "recorder/inject/adapters/gpu/use.h"

#include "recorder/inject/core/intercept.h"
#include "recorder/inject/loader/name_pattern.h"
#include "recorder/inject/support/own_stack.h"

#include <sys/auxv.h>
#include <unistd.h>

const struct gpu_runtime *_Atomic gpu_runtime_in_use;

void gpu_use_journal(void)
{
    if (gpu_is_used())
        process_describe(JOURNAL_DESCRIBES_GPU_RUNTIME, gpu_runtime_in_use->name);
}

void gpu_use_leave_to_parent(void)
{
    gpu_runtime_in_use = NULL;
}

static void use_note(const struct gpu_runtime *runtime)
{
    const struct gpu_runtime *none = NULL;
    if (atomic_compare_exchange_strong(&gpu_runtime_in_use, &none, runtime) && process_recording)
        gpu_use_journal();
}

/* The outermost frame in any runtime, or NULL. */
static struct stack_frame *stack_find_gpu_call(struct stack *stack)
{
    for (unsigned i = stack->frame_count; i-- > 0;)
        if (module_has(stack->frames[i].module, MODULE_IS_GPU_RUNTIME))
            return &stack->frames[i];
    return NULL;
}

/* And not for MPI, or for the constructor of a library. */
static bool stack_works_for_program(const struct stack *stack)
{
    for (unsigned i = 0; i < stack->frame_count; i++) {
        const struct module *module = stack->frames[i].module;
        if (module_has(module, MODULE_COMMUNICATES) || (module && module->start == getauxval(AT_BASE)))
            return false;
    }
    return true;
}

/* NULL if the function is not exported, or is one that is redirected. */
static const char *frame_name(const struct stack_frame *frame)
{
    return symbols_name_function(&frame->module->symbols, frame->address);
}

/* ---- By a call ---- */

struct call {
    const struct redirect *redirect;
    void *const *frame;
};

/*
 * CUDA's runtime is usually linked into the program, and asks the driver for the addresses of all other functions. It
 * does so too if it is only to count the GPUs, so then it matters whether the node has any.
 */
static bool call_lacks_device(const char *function)
{
    return name_matches(function, "cuGetProcAddress*") && access("/dev/nvidiactl", F_OK) != 0 &&
           access("/dev/dxg", F_OK) != 0;
}

static void call_examine(void *data)
{
    const struct call *call = data;
    struct stack stack;
    stack_unwind_call(&stack, call->frame);
    const struct stack_frame *outer = stack_find_gpu_call(&stack);
    const char *outer_name = outer ? frame_name(outer) : NULL;
    if (stack_works_for_program(&stack) && !(outer_name && gpu_function_only_prepares(outer_name)) &&
        !call_lacks_device(call->redirect->name))
        use_note((outer ? outer->module : call->redirect->library)->gpu_runtime);
}

static any_function call_prelude(struct redirect *redirect, void *const *frame)
{
    if (!gpu_is_used() && !module_has(module_at(frame_return_address(frame)), MODULE_COMMUNICATES))
        own_stack_run(call_examine, &(struct call){redirect, frame});
    return gpu_is_used() ? redirect_set_target(redirect, redirect->real) : redirect->real;
}

static bool call_choose(struct redirect *redirect, void *unused)
{
    (void)unused;
    redirect->prelude = call_prelude;
    return gpu_function_shows_use(redirect->library->gpu_runtime, redirect->name);
}

void gpu_adapter_inspect(const struct module *module)
{
    if (module_has(module, MODULE_IS_GPU_RUNTIME) && !gpu_is_used())
        library_intercept(module, "warnings of GPUs that were not recorded", call_choose, NULL);
}

/* ---- By a sample ---- */

bool stack_cut_at_gpu_call(struct stack *stack)
{
    struct stack_frame *call = stack_find_gpu_call(stack);
    const char *name = call && !gpu_is_used() && stack_works_for_program(stack) ? frame_name(call) : NULL;
    if (name && !gpu_function_only_prepares(name))
        use_note(call->module->gpu_runtime);
    if (!call || !gpu_is_used())
        return false;
    call->address = call->function;
    call->is_gpu_call = true;
    stack->frame_count -= call - stack->frames;
    memmove(stack->frames, call, stack->frame_count * sizeof *call);
    return true;
}
