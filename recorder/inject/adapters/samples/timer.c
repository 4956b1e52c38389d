/*
 * The signal is the one that glibc keeps for cancelling threads. Its sigaction refuses that number, and its sigfillset
 * and sigprocmask leave it out, so no handler, mask, sigwait or signalfd of the program's gets in the way. glibc's own
 * handler ignores what a timer has sent, and gets everything else from ours.
 */
#include "recorder/inject/adapters/samples/timer.h"

#include "recorder/inject/loader/glibc.h"
#include "recorder/inject/loader/next.h"
#include "recorder/inject/support/signal_stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { TIMER_SIGNAL = __SIGRTMIN, KERNEL_SA_RESTORER = 0x04000000, SECOND_NS = 1000000000 };

struct kernel_action {
    signal_handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static void (*_Atomic expiry_handler)(ucontext_t *context);
static signal_handler *_Atomic library_handler;

static void signal_handle(int number, siginfo_t *info, void *context)
{
    if (info->si_code == SI_TIMER)
        expiry_handler(context);
    else if (library_handler)
        signal_deliver(number, (struct signal_frame){info, context}, library_handler, 0);
}

static int signal_claim(void)
{
    struct kernel_action present,
        ours = {signal_handle, SA_SIGINFO | SA_RESTART | SA_ONSTACK | KERNEL_SA_RESTORER, signal_return, UINT64_MAX};
    if (syscall(SYS_rt_sigaction, TIMER_SIGNAL, NULL, &present, sizeof present.mask) != 0)
        return errno;
    if (present.handler == signal_handle)
        return 0;
    if (present.flags & SA_SIGINFO)
        library_handler = present.handler;
    return syscall(SYS_rt_sigaction, TIMER_SIGNAL, &ours, NULL, sizeof ours.mask) == 0 ? 0 : errno;
}

/* glibc installs its handler only when it first needs it. */
EXPORTED int pthread_cancel(pthread_t th)
{
    int result = NEXT(pthread_cancel)(th), saved_errno = errno;
    if (expiry_handler)
        signal_claim();
    errno = saved_errno;
    return result;
}

int timer_start(int *timer, uint64_t period_ns, void (*on_expiry)(ucontext_t *context))
{
    expiry_handler = on_expiry;
    int error = signal_claim();
    if (error)
        return error;
    struct sigevent event = {.sigev_signo = TIMER_SIGNAL, .sigev_notify = SIGEV_THREAD_ID, ._sigev_un._tid = gettid()};
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, timer) != 0)
        return errno;
    struct timespec period = {(time_t)(period_ns / SECOND_NS), (long)(period_ns % SECOND_NS)};
    return syscall(SYS_timer_settime, *timer, 0, &(struct itimerspec){period, period}, NULL) == 0 ? 0 : errno;
}

void timer_stop(int timer)
{
    syscall(SYS_timer_delete, timer);
}
