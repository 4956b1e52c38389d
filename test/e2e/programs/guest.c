/* Programs that need their descriptors, stacks, signals and locks for themselves. The argument names the scenario. */
#include "cpu_time.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SCENARIO static __attribute__((noinline)) void
#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static atomic_bool is_over;

static void compute(long milliseconds)
{
    FOR_CPU_SECONDS (1e-3 * (double)milliseconds)
        for (volatile int i = 0; i < 10000; i++)
            continue;
}

/* Each is a recorded call that never waits. Some thousand fill a window. */
static void *events_make(void *count)
{
    pthread_barrier_t alone;
    pthread_barrier_init(&alone, NULL, 1);
    for (long i = 0; i < (long)count; i++)
        pthread_barrier_wait(&alone);
    is_over = true;
    return NULL;
}

static pthread_t thread_start(void *(*routine)(void *), long argument, size_t stack_size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (stack_size)
        pthread_attr_setstacksize(&attributes, stack_size);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, &attributes, routine, (void *)argument) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

/* ---- Descriptors ---- */

SCENARIO closes_descriptors(void)
{
    pthread_t other = thread_start(events_make, 300000, 0);
    while (!is_over) {
        closefrom(3);
        int fd = open("result", O_WRONLY | O_CREAT | O_TRUNC, 0644);
        struct stat status;
        REQUIRE(fd == 3 && write(fd, "result\n", 7) == 7 && fstat(fd, &status) == 0 && status.st_size == 7);
    }
    pthread_join(other, NULL);
}

SCENARIO uses_all_descriptors(void)
{
    int count = 0;
    while (open("/dev/null", O_RDONLY) >= 0)
        count++;
    pthread_join(thread_start(events_make, 30000, 0), NULL);
    events_make((void *)30000);
    printf("%d\n", count);
}

/* ---- Memory and stacks ---- */

static void *barrier_await(void *unused)
{
    pthread_barrier_wait(&barrier);
    return unused;
}

SCENARIO many_threads(void)
{
    enum { COUNT = 200 };
    pthread_t threads[COUNT];
    pthread_barrier_init(&barrier, NULL, COUNT);
    for (int i = 0; i < COUNT; i++)
        threads[i] = thread_start(barrier_await, 0, 0);
    for (int i = 0; i < COUNT; i++)
        pthread_join(threads[i], NULL);
}

static void *stack_fill(void *unused)
{
    volatile char used[9000];
    for (size_t i = sizeof used; i-- > 0;)
        used[i] = 1;
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    events_make((void *)30000);
    compute(50);
    return used[0] ? unused : NULL;
}

SCENARIO small_stack(void)
{
    pthread_mutex_lock(&mutex);
    pthread_t thread = thread_start(stack_fill, 0, 16384);
    usleep(50000);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}

/* ---- The loader's lock ---- */

static int module_count(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)module, (void)size;
    pthread_mutex_lock(&mutex);
    ++*(int *)count;
    pthread_mutex_unlock(&mutex);
    return 0;
}

static void *modules_list(void *unused)
{
    dl_iterate_phdr(module_count, &(int){0});
    return unused;
}

SCENARIO holds_loader_lock(void)
{
    pthread_mutex_lock(&mutex);
    pthread_t thread = thread_start(modules_list, 0, 0);
    compute(100);
    pthread_join(thread_start(events_make, 1, 0), NULL);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}

/* ---- Signals ---- */

static char *volatile handler_frame;
static sigset_t handler_mask;
static stack_t handler_stack;
static sigjmp_buf recovery;

static void handler_look_around(int number, siginfo_t *info, void *context)
{
    volatile char large[2 << 20];
    for (size_t i = sizeof large; i >= 4096; i -= 4096)
        large[i - 1] = 1;
    REQUIRE(info->si_signo == number && context && large[4095]);
    handler_frame = __builtin_dwarf_cfa();
    sigprocmask(SIG_BLOCK, NULL, &handler_mask);
    sigaltstack(NULL, &handler_stack);
    compute(200);
}

static void handler_install(int number, void (*handler)(int, siginfo_t *, void *))
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_ONSTACK | SA_SIGINFO}, present;
    sigaddset(&action.sa_mask, SIGUSR2);
    REQUIRE(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &present) == 0);
    REQUIRE(present.sa_sigaction == handler && (present.sa_flags & action.sa_flags) == action.sa_flags);
    REQUIRE(sigismember(&present.sa_mask, SIGUSR2) && !sigismember(&present.sa_mask, SIGTERM));
}

SCENARIO handler_without_signal_stack(void)
{
    handler_install(SIGUSR1, handler_look_around);
    volatile double kept = 1.5;
    REQUIRE(raise(SIGUSR1) == 0 && kept == 1.5);
    char *here = __builtin_frame_address(0);
    REQUIRE(handler_frame < here && here - handler_frame < 65536 && handler_stack.ss_flags == SS_DISABLE);
    REQUIRE(sigismember(&handler_mask, SIGUSR1) && sigismember(&handler_mask, SIGUSR2));
    REQUIRE(!sigismember(&handler_mask, SIGTERM));
    REQUIRE((void *)signal(SIGUSR1, SIG_DFL) == (void *)handler_look_around);
}

SCENARIO handler_on_signal_stack(void)
{
    enum { SIZE = 4 << 20 };
    char *stack = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t old;
    REQUIRE(sigaltstack(&(stack_t){stack, 0, SIZE}, &old) == 0 && old.ss_flags == SS_DISABLE);
    REQUIRE(sigaltstack(&(stack_t){stack, 0, 1}, NULL) != 0);
    /* No signal of its own comes, so it may leave the stack unusable. */
    compute(50);
    mprotect(stack, SIZE, PROT_READ | PROT_WRITE);
    handler_install(SIGUSR1, handler_look_around);
    REQUIRE(raise(SIGUSR1) == 0 && handler_frame > stack && handler_frame < stack + SIZE);
    REQUIRE(handler_stack.ss_flags == SS_ONSTACK && handler_stack.ss_sp == stack);
}

static void handler_recover(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    siglongjmp(recovery, 1);
}

static int stack_overflow(int depth)
{
    volatile char frame[1000] = {1};
    return depth < 0 ? 0 : stack_overflow(depth + 1) + frame[0];
}

SCENARIO overflow_survive(void)
{
    for (volatile int i = 0; i < 3; i++)
        if (!sigsetjmp(recovery, true))
            REQUIRE(stack_overflow(0) < 0);
}

/* The signal stack lies above the jump's target, which _FORTIFY_SOURCE allows only if it is a signal stack. */
SCENARIO recovers_from_overflow(void)
{
    char stack[65536];
    REQUIRE(sigaltstack(&(stack_t){stack, 0, sizeof stack}, NULL) == 0);
    handler_install(SIGSEGV, handler_recover);
    overflow_survive();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}

int main(int argc, char **argv)
{
#define ROW(name)   \
    {               \
#name, name \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {ROW(closes_descriptors),
                     ROW(uses_all_descriptors),
                     ROW(many_threads),
                     ROW(small_stack),
                     ROW(holds_loader_lock),
                     ROW(handler_without_signal_stack),
                     ROW(handler_on_signal_stack),
                     ROW(recovers_from_overflow)};
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            puts("ok");
        }
    }
    return 0;
}
