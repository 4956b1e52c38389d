/* Moving from one stack to another. */
#pragma once

#include <signal.h>
#include <stdint.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* Calls a function on the stack that ends at `top`. Unwinders find their way back. */
void stack_call(void (*function)(void *), void *argument, void *top);

/* What a handler gets from the kernel. */
struct signal_frame {
    siginfo_t *info;
    ucontext_t *context;
};

uintptr_t signal_frame_interrupted_sp(struct signal_frame frame);
/* The lowest address that the frame takes. */
uintptr_t signal_frame_start(struct signal_frame frame);
/* Copies a frame that ends at `end` to where the kernel would have put it beneath the stack pointer `sp`. */
struct signal_frame signal_frame_move(struct signal_frame frame, uintptr_t end, uintptr_t sp);
/* Sets the signal mask, and starts a handler on a frame as the kernel does. The handler returns through the frame. */
_Noreturn void signal_frame_enter(int number, struct signal_frame frame, signal_handler *handler, uint64_t mask);

/* Ends a handler that was installed without the C library. */
void signal_return(void);
