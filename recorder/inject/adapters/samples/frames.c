#include "recorder/inject/adapters/samples/frames.h"

bool stack_keep_program(struct stack *stack)
{
    unsigned kept = 0;
    bool has_program = false, has_recorder = false;
    for (const struct stack_frame *frame = stack->frames; frame < stack->frames + stack->frame_count; frame++) {
        enum journal_module_role role = module_role(frame->module);
        bool is_recorder = module_has(frame->module, MODULE_IS_RECORDER);
        /* The recorder starts threads and OpenMP bodies. Anywhere else, its frame means that it has been called. */
        if (role == JOURNAL_MODULE_WRAPPERS || (is_recorder && !has_program) ||
            (has_recorder && !is_recorder && role != JOURNAL_MODULE_SYSTEM && role != JOURNAL_MODULE_OPENMP))
            return false;
        has_recorder |= is_recorder;
        /* The vDSO has no file in which its functions could be named. */
        if (module_has(frame->module, MODULE_IS_VDSO | MODULE_IS_HEAP_LIBRARY))
            continue;
        /* What the OpenMP runtime does for the program counts for the frame that asked for it. */
        if (module_has(frame->module, MODULE_IS_OPENMP) && !has_program) {
            kept = 0;
            continue;
        }
        has_program |= role != JOURNAL_MODULE_SYSTEM;
        stack->frames[kept++] = *frame;
    }
    stack->frame_count = kept;
    return true;
}
