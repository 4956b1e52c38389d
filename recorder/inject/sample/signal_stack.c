#include "recorder/inject/sample/signal_stack.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

/* The program's handlers run here too if they ask for a signal stack. Pages that are not used cost nothing. */
enum { STACK_SIZE = 1024 * 1024, HANDLER_SIZE = 2048 };

/* What the kernel needs for the registers. One that does not say so has none beyond AVX-512's. */
enum { AUXILIARY_SIGNAL_FRAME_SIZE = 51, SIGNAL_FRAME_SIZE = 3584 };

static _Thread_local struct {
    stack_t stack;
    void (*on_cramped)(void);
} own __attribute__((tls_model("initial-exec")));

static stack_t stack_in_use(void)
{
    stack_t present = {.ss_flags = SS_DISABLE};
    syscall(SYS_sigaltstack, NULL, &present);
    return present;
}

/* A thread has one signal stack. Ours stands in while the program has none. */
static void stack_review(void)
{
    stack_t present = stack_in_use();
    if (present.ss_flags & SS_DISABLE)
        syscall(SYS_sigaltstack, &own.stack, NULL);
    else if (present.ss_size < MAX(getauxval(AUXILIARY_SIGNAL_FRAME_SIZE), SIGNAL_FRAME_SIZE) + HANDLER_SIZE)
        own.on_cramped();
}

void signal_stack_open(void (*on_cramped)(void))
{
    char *mapping = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return;
    mprotect(mapping, PAGE_SIZE, PROT_NONE);
    own.stack = (stack_t){.ss_sp = mapping, .ss_size = STACK_SIZE};
    own.on_cramped = on_cramped;
    stack_review();
}

void signal_stack_close(void)
{
    void *mapping = own.stack.ss_sp;
    own.stack.ss_sp = NULL;
    if (mapping &&
        (stack_in_use().ss_sp != mapping || syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0))
        munmap(mapping, STACK_SIZE);
}

__attribute__((visibility("default"))) int sigaltstack(const stack_t *ss, stack_t *oss)
{
    if (!own.stack.ss_sp)
        return (int)syscall(SYS_sigaltstack, ss, oss);
    /* No sample may come before the new stack has been judged. */
    uint64_t all = UINT64_MAX, mask;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    int result = (int)syscall(SYS_sigaltstack, ss, oss), saved_errno = errno;
    if (result == 0 && oss && oss->ss_sp == own.stack.ss_sp)
        *oss = (stack_t){.ss_flags = SS_DISABLE};
    stack_review();
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    errno = saved_errno;
    return result;
}
