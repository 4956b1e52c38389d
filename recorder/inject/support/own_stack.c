#include "recorder/inject/support/own_stack.h"

#include "recorder/inject/arch/stacks.h"
#include "recorder/inject/support/memory.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The first holds a signal's frame, an unwound stack and the writing of a file. Unused pages cost nothing. */
enum { ROOM = 76 * 1024, LARGE_ROOM = 1020 * 1024 };

bool process_is_emulated;

static THREAD_LOCAL struct {
    char *base;
    bool is_in_use;
} own;

uint64_t signals_block(void)
{
    uint64_t all = UINT64_MAX, mask = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask, sizeof mask);
    return mask;
}

void signals_restore(uint64_t mask)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

/* The lowest page is a guard. */
static size_t stack_size(size_t room)
{
    size_t page = getpagesize();
    return roundup(room, page) + page;
}

static char *stack_map(size_t size)
{
    char *base = memory_map(size);
    if (base)
        syscall(SYS_mprotect, base, (size_t)getpagesize(), PROT_NONE);
    return base;
}

int own_stack_open(void)
{
    if (!own.base)
        own.base = stack_map(stack_size(ROOM));
    return own.base ? 0 : ENOMEM;
}

void own_stack_close(void)
{
    memory_unmap(own.base, stack_size(ROOM));
    own.base = NULL;
}

stack_t own_stack_extent(void)
{
    return (stack_t){.ss_sp = own.base, .ss_size = own.base ? stack_size(ROOM) : 0};
}

bool own_stack_is_in_use(void)
{
    return own.is_in_use;
}

/* Without memory, what is left to do is to say so, and that takes little stack. */
static void temporary_stack_run(void (*function)(void *), void *argument, size_t size)
{
    char *base = process_is_emulated ? NULL : stack_map(size);
    if (base)
        stack_call(function, argument, base + size);
    else
        function(argument);
    memory_unmap(base, size);
}

void own_stack_run_blocked(void (*function)(void *), void *argument)
{
    int saved_errno = errno;
    bool was_in_use = own.is_in_use;
    own.is_in_use = true;
    if (was_in_use || process_is_emulated ||
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)own.base < stack_size(ROOM))
        function(argument);
    else if (own.base)
        stack_call(function, argument, own.base + stack_size(ROOM));
    else
        temporary_stack_run(function, argument, stack_size(ROOM));
    own.is_in_use = was_in_use;
    errno = saved_errno;
}

void own_stack_run(void (*function)(void *), void *argument)
{
    if (own.is_in_use) {
        own_stack_run_blocked(function, argument);
        return;
    }
    uint64_t mask = signals_block();
    own_stack_run_blocked(function, argument);
    signals_restore(mask);
}

void own_stack_run_large(void (*function)(void *), void *argument)
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    uint64_t mask = signals_block();
    bool was_in_use = own.is_in_use;
    own.is_in_use = true;
    temporary_stack_run(function, argument, stack_size(LARGE_ROOM));
    own.is_in_use = was_in_use;
    signals_restore(mask);
    errno = saved_errno;
    pthread_setcancelstate(cancel_state, NULL);
}
