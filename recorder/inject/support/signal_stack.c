#include "recorder/inject/support/signal_stack.h"

#include "recorder/inject/loader/next.h"
#include "recorder/inject/support/own_stack.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>

static THREAD_LOCAL struct {
    void (*on_loss)(void); /* set while the kernel has our stack */
    stack_t program;
} own;

/* The program's actions with SA_ONSTACK, for which the kernel has `action_forward`. */
static struct action {
    signal_handler *_Atomic handler;
    _Atomic uint64_t mask;
    atomic_int flags;
} actions[NSIG];
static atomic_bool forwards_actions;
static atomic_bool shares_stacks;

static bool stack_holds(stack_t stack, uintptr_t sp)
{
    return sp - 1 - (uintptr_t)stack.ss_sp < stack.ss_size;
}

/* ---- Handlers ---- */

void signal_deliver(int number, struct signal_frame frame, signal_handler *handler, uint64_t blocked)
{
    stack_t ours = own_stack_extent();
    uintptr_t sp = signal_frame_interrupted_sp(frame);
    if (!shares_stacks && stack_holds(ours, signal_frame_start(frame)) && !stack_holds(ours, sp)) {
        if (own.program.ss_size > 0 && !stack_holds(own.program, sp))
            sp = (uintptr_t)own.program.ss_sp + own.program.ss_size;
        frame = signal_frame_move(frame, (uintptr_t)ours.ss_sp + ours.ss_size, sp);
    }
    uint64_t mask;
    memcpy(&mask, &frame.context->uc_sigmask, sizeof mask);
    signal_frame_enter(number, frame, handler, mask | blocked);
}

static void action_forward(int number, siginfo_t *info, void *context)
{
    const struct action *action = &actions[number];
    uint64_t itself = action->flags & SA_NODEFER ? 0 : UINT64_C(1) << (number - 1);
    signal_deliver(number, (struct signal_frame){info, context}, action->handler, action->mask | itself);
}

static bool action_needs_forwarding(const struct sigaction *action)
{
    return action->sa_flags & SA_ONSTACK && action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN &&
           action->sa_sigaction != action_forward;
}

EXPORTED int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
    if (!forwards_actions || sig <= 0 || sig >= NSIG)
        return NEXT(sigaction)(sig, act, oact);
    struct action *noted = &actions[sig];
    signal_handler *old_handler = noted->handler;
    uint64_t old_mask = noted->mask, mask;
    int old_flags = noted->flags;

    struct sigaction forwarding;
    if (act && action_needs_forwarding(act)) {
        memcpy(&mask, &act->sa_mask, sizeof mask);
        noted->mask = mask;
        noted->flags = act->sa_flags;
        noted->handler = act->sa_sigaction;
        forwarding = (struct sigaction){.sa_sigaction = action_forward, .sa_flags = act->sa_flags | SA_SIGINFO};
        memset(&forwarding.sa_mask, 0xff, sizeof forwarding.sa_mask);
        act = &forwarding;
    }
    int result = NEXT(sigaction)(sig, act, oact);
    if (result == 0 && oact && oact->sa_sigaction == action_forward) {
        oact->sa_sigaction = old_handler;
        oact->sa_flags = (oact->sa_flags & ~SA_SIGINFO) | (old_flags & SA_SIGINFO);
        memcpy(&oact->sa_mask, &old_mask, sizeof old_mask);
    }
    return result;
}

static sighandler_t handler_reveal(int number, sighandler_t handler)
{
    return (void *)handler == (void *)action_forward ? (sighandler_t)(void *)actions[number].handler : handler;
}

EXPORTED sighandler_t signal(int sig, sighandler_t handler)
{
    return handler_reveal(sig, NEXT(signal)(sig, handler));
}

/* What `signal` becomes in strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int sig, sighandler_t handler)
{
    return handler_reveal(sig, NEXT(__sysv_signal)(sig, handler));
}

/* Until a thread is sampled, the program's actions are left alone. */
static void actions_forward_all(void)
{
    if (atomic_exchange(&forwards_actions, true))
        return;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action_needs_forwarding(&action))
            sigaction(number, &action, NULL);
    }
}

/* ---- Stacks ---- */

/* Notes the stack that the kernel has as the program's, and puts ours in its place. Only a plain one can be stood in
 * for. */
static bool stack_take_over(void)
{
    stack_t ours = own_stack_extent();
    return syscall(SYS_sigaltstack, NULL, &own.program) == 0 && (own.program.ss_flags & ~SS_DISABLE) == 0 &&
           syscall(SYS_sigaltstack, &ours, NULL) == 0;
}

bool signal_stack_open(void (*on_loss)(void))
{
    if (own.on_loss)
        return true;
    actions_forward_all();
    if (!stack_take_over())
        return false;
    own.on_loss = on_loss;
    return true;
}

static bool stack_is_ours(void)
{
    stack_t present;
    return own.on_loss && syscall(SYS_sigaltstack, NULL, &present) == 0 && present.ss_sp == own_stack_extent().ss_sp;
}

void signal_stack_close(void)
{
    if (stack_is_ours())
        syscall(SYS_sigaltstack, &own.program, NULL);
    own.on_loss = NULL;
}

void signal_stacks_share(void)
{
    shares_stacks = true;
}

/* The kernel has the program's stack for a moment, so that it gives the answers and the errors. */
EXPORTED int sigaltstack(const stack_t *ss, stack_t *oss)
{
    if (!stack_is_ours() || stack_holds(own_stack_extent(), (uintptr_t)__builtin_frame_address(0)))
        return NEXT(sigaltstack)(ss, oss);
    if (stack_holds(own.program, (uintptr_t)__builtin_frame_address(0))) {
        if (ss)
            errno = EPERM;
        else if (oss)
            *oss = (stack_t){own.program.ss_sp, SS_ONSTACK, own.program.ss_size};
        return ss ? -1 : 0;
    }
    uint64_t mask = signals_block();
    syscall(SYS_sigaltstack, &own.program, NULL);
    int result = NEXT(sigaltstack)(ss, oss), saved_errno = errno;
    if (!stack_take_over()) {
        own.on_loss();
        own.on_loss = NULL;
    }
    signals_restore(mask);
    errno = saved_errno;
    return result;
}

/* glibc refuses a jump down the stack unless the kernel says that it leaves the signal stack. */
EXPORTED void __longjmp_chk(struct __jmp_buf_tag *target, int value)
{
    _Noreturn void jump_unchecked(struct __jmp_buf_tag *, int) __asm__("siglongjmp");
    if (own.on_loss && stack_holds(own.program, (uintptr_t)__builtin_frame_address(0)))
        jump_unchecked(target, value);
    NEXT(__longjmp_chk)(target, value);
    __builtin_unreachable();
}
