#include "recorder/inject/arch/stacks.h"

#include <string.h>

enum { FRAME_ALIGNMENT = 16, EXTRA_RECORD = 0x45585401 };

/* The registers beyond the general ones are a series of records. Only the one called extra has an address. */
struct record {
    uint32_t magic, size;
    uintptr_t address;
};

uintptr_t signal_frame_interrupted_sp(struct signal_frame frame)
{
    return frame.context->uc_mcontext.sp;
}

uintptr_t signal_frame_start(struct signal_frame frame)
{
    return (uintptr_t)frame.info;
}

struct signal_frame signal_frame_move(struct signal_frame frame, uintptr_t end, uintptr_t sp)
{
    uintptr_t shift = (sp - end) & -(uintptr_t)FRAME_ALIGNMENT, start = signal_frame_start(frame);
    memcpy((void *)(start + shift), (const void *)start, end - start);
    struct signal_frame moved = {(siginfo_t *)((uintptr_t)frame.info + shift),
                                 (ucontext_t *)((uintptr_t)frame.context + shift)};
    /* Long vector registers do not fit the context, and follow it. */
    struct record *record = (struct record *)moved.context->uc_mcontext.__reserved;
    while (record->magic && record->magic != EXTRA_RECORD)
        record = (struct record *)((char *)record + record->size);
    if (record->magic)
        record->address += shift;
    return moved;
}
