#include "recorder/inject/arch/stacks.h"

#include <stddef.h>
#include <string.h>

/* A function may use so much below its stack pointer. The vector registers in a frame need this alignment. */
enum { RED_ZONE_SIZE = 128, FRAME_ALIGNMENT = 64 };

uintptr_t signal_frame_interrupted_sp(struct signal_frame frame)
{
    return frame.context->uc_mcontext.gregs[REG_RSP];
}

/* The handler's return address comes first. */
uintptr_t signal_frame_start(struct signal_frame frame)
{
    return (uintptr_t)frame.context - sizeof(uintptr_t);
}

struct signal_frame signal_frame_move(struct signal_frame frame, uintptr_t end, uintptr_t sp)
{
    uintptr_t shift = (sp - RED_ZONE_SIZE - end) & -(uintptr_t)FRAME_ALIGNMENT, start = signal_frame_start(frame);
    memcpy((void *)(start + shift), (const void *)start, end - start);
    struct signal_frame moved = {(siginfo_t *)((uintptr_t)frame.info + shift),
                                 (ucontext_t *)((uintptr_t)frame.context + shift)};
    if (moved.context->uc_mcontext.fpregs)
        moved.context->uc_mcontext.fpregs = (fpregset_t)((uintptr_t)frame.context->uc_mcontext.fpregs + shift);
    return moved;
}
