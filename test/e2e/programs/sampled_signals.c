/* Uses signals and stacks in ways that could clash with a sampler's. Each case computes, and aborts if disturbed. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define CASE static __attribute__((noinline)) void

enum { ROOMY_STACK = 64 * 1024, CASE_MS = 80 };

static volatile sig_atomic_t signal_count;
static volatile long sink;

/* Unlike the CPU clock, this does not cost a thread its time slice, and with it the kernel's tick. */
static long cpu_ms(void)
{
    static struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
}

#define FOR_A_WHILE for (long end = cpu_ms() + CASE_MS; cpu_ms() < end;)

CASE compute(void)
{
    FOR_A_WHILE
    for (int i = 0; i < 50000; i++)
        sink = sink + i;
}

static void count_profiling(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    assert(info->si_code == SI_KERNEL);
    signal_count = signal_count + 1;
}

static void count(int number)
{
    (void)number;
    signal_count = signal_count + 1;
}

static void handle_all(void (*handler)(int))
{
    for (int number = 1; number < NSIG; number++)
        signal(number, handler);
}

CASE own_profiler(void)
{
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = count_profiling, .sa_flags = SA_SIGINFO}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    compute();
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    assert(signal_count >= 2);
}

CASE catching_all(void)
{
    signal_count = 0;
    handle_all(count);
    compute();
    assert(signal_count == 0);
}

CASE resetting_all(void)
{
    handle_all(SIG_DFL);
    compute();
}

CASE awaiting_all(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    struct pollfd descriptor = {signalfd(-1, &all, 0), POLLIN, 0};
    compute();
    assert(poll(&descriptor, 1, 0) == 0 && sigtimedwait(&all, NULL, &(struct timespec){0}) < 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* No SA_RESTART resumes these, and a signal cuts a long read short. */
CASE system_calls(void)
{
    static char buffer[32 << 20];
    FILE *zeros = fopen("/dev/zero", "r");
    FOR_A_WHILE
    {
        assert(read(fileno(zeros), buffer, sizeof buffer) == sizeof buffer);
        for (int i = 0; i < 2; i++)
            assert(usleep(1) == 0 && poll(NULL, 0, 0) == 0);
    }
    fclose(zeros);
}

CASE in_handler(int number)
{
    (void)number;
    compute();
}

static void signal_stack_set(size_t size)
{
    static char memory[ROOMY_STACK];
    stack_t before;
    assert(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = size}, &before) == 0 && before.ss_flags == SS_DISABLE);
}

CASE own_signal_stack(void)
{
    signal_stack_set(ROOMY_STACK);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

CASE on_full_stack(void)
{
    compute();
}

/* A coroutine with less room than the kernel needs for a signal. */
CASE full_stack(void)
{
    enum { PAGE = 4096 };
    char *memory = mmap(NULL, (size_t)2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory, PAGE, PROT_NONE);
    static ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = memory + PAGE, .ss_size = 512};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, on_full_stack, 0);
    swapcontext(&caller, &coroutine);
}

void without_tables(long rounds);
void with_wrong_tables(long rounds);
#ifdef __x86_64__
#define COUNT_DOWN "1: dec %rdi; jnz 1b; ret"
#define COUNTER "%rdi"
#else
#define COUNT_DOWN "1: subs x0, x0, 1; b.ne 1b; ret"
#define COUNTER "x0"
#endif
__asm__(".pushsection .text\n"
        ".globl without_tables, with_wrong_tables\n"
        ".type without_tables, @function\n"
        "without_tables: " COUNT_DOWN "\n"
        ".size without_tables, . - without_tables\n"
        ".type with_wrong_tables, @function\n"
        "with_wrong_tables: .cfi_startproc; .cfi_def_cfa " COUNTER ", 8; " COUNT_DOWN "; .cfi_endproc\n"
        ".size with_wrong_tables, . - with_wrong_tables\n"
        ".popsection");

CASE assembly(void (*function)(long))
{
    FOR_A_WHILE
    function(1000000);
}

/* GCC describes such a frame by expressions. */
CASE realigned(int size)
{
    _Alignas(64) volatile char aligned[64];
    volatile char varying[size];
    aligned[0] = varying[0] = 1;
    compute();
    sink = aligned[0] + varying[0];
}

static void *wait_for_cancel(void *started)
{
    pthread_cleanup_push((void (*)(void *))pthread_barrier_wait, started);
    pthread_barrier_wait(started);
    pause();
    pthread_cleanup_pop(0);
    return NULL;
}

CASE after_cancelling(void)
{
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_barrier_t barrier;
        pthread_barrier_init(&barrier, NULL, 2);
        pthread_create(&thread, NULL, wait_for_cancel, &barrier);
        pthread_barrier_wait(&barrier);
        usleep(20000);
        pthread_cancel(thread);
        pthread_barrier_wait(&barrier);
        void *result;
        assert(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }
    compute();
}

CASE in_child(void)
{
    compute();
    _exit(0);
}

CASE forking(void)
{
    int status;
    if (fork() == 0)
        in_child();
    assert(wait(&status) > 0 && status == 0);
    compute();
}

int main(int argc, char **argv)
{
    if (strcmp(argv[argc - 1], "exec") == 0) {
        compute();
        execle("/bin/sh", "sh", "-c", "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; echo done", NULL, NULL);
    } else if (strcmp(argv[argc - 1], "cramped") == 0) {
        signal_stack_set(4096);
        compute();
    } else {
        own_profiler();
        catching_all();
        resetting_all();
        awaiting_all();
        system_calls();
        own_signal_stack();
        full_stack();
        assembly(without_tables);
        assembly(with_wrong_tables);
        realigned(argc);
        after_cancelling();
        forking();
    }
    puts("done");
    return 0;
}
