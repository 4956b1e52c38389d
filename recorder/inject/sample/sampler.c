#include "recorder/inject/sample/sampler.h"

#include "recorder/inject/core/modules.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/heap/blocks.h"
#include "recorder/inject/sample/data.h"
#include "recorder/inject/sample/signal_stack.h"
#include "recorder/inject/sample/timer.h"
#include "recorder/journal_launch.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

/* Less time off the CPU than this is an interrupt, or the gap between reading two clocks. */
enum { OFF_CPU_MIN_NS = 10000, NO_TIMER = -1 };

/*
 * A check takes a system call, so events make one only every 50 us, and the interval doubles a few times while the
 * thread keeps its CPU. The TSC is taken to tick at 2.5 GHz.
 */
enum { CHECK_DOUBLINGS_MAX = 3 };
static const uint64_t check_intervals[] = {[JOURNAL_CLOCK_MONOTONIC] = 50000, [JOURNAL_CLOCK_TSC] = 125000};

struct sampler {
    atomic_bool is_busy; /* set while the thread itself writes to the file, which the handler must then leave alone */
    int timer;
    uint64_t idle_ns; /* the monotonic clock's lead over the thread's CPU clock, at the last check */
    long switch_count;
    unsigned check_doublings;
    unsigned generation;
    struct sample_file file;
    struct walk walk;
    struct block_quota quota;
    struct paths paths;
};

static uint64_t period_ns;
static bool has_counters;
static bool keeps_data;
static _Thread_local struct sampler *own __attribute__((tls_model("initial-exec")));

static void duration_journal(struct sampler *sampler, uint8_t kind, uint64_t time, uint64_t nanoseconds)
{
    struct journal_duration record = {.head.kind = kind, .time = time, .nanoseconds = nanoseconds};
    sample_file_append(&sampler->file, &record, sizeof record);
}

/* Returns the present tick. The system call comes first, since the thread may lose the CPU as it returns. */
static uint64_t off_cpu_measure(struct sampler *sampler, bool was_computing)
{
    uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t idle_ns = clock_read_ns(CLOCK_MONOTONIC) - cpu_ns, time = clock_read(process_clock);
    int64_t off_ns = (int64_t)(idle_ns - sampler->idle_ns);
    sampler->idle_ns = idle_ns;
    if (was_computing && off_ns >= OFF_CPU_MIN_NS)
        duration_journal(sampler, JOURNAL_OFF_CPU, time, off_ns);
    return time;
}

static struct sampler *sampler_claim(void)
{
    struct sampler *sampler = own;
    if (!sampler || !process_recording || sampler->file.has_stopped ||
        atomic_load_explicit(&sampler->is_busy, memory_order_relaxed))
        return NULL;
    atomic_store_explicit(&sampler->is_busy, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    return sampler;
}

static void sampler_release(struct sampler *sampler)
{
    atomic_store_explicit(&sampler->is_busy, false, memory_order_release);
}

/*
 * Reading the CPU clock ends a time slice that is used up. On a shared core, a thread that read it all the time would
 * seldom run until the kernel's tick, and so seldom be sampled.
 */
static bool thread_was_switched(struct sampler *sampler)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    long earlier = sampler->switch_count;
    sampler->switch_count = usage.ru_nvcsw + usage.ru_nivcsw;
    bool was_switched = sampler->switch_count != earlier;
    sampler->check_doublings = was_switched ? 0 : MIN(sampler->check_doublings + 1, CHECK_DOUBLINGS_MAX);
    return was_switched;
}

static uint64_t sampler_check(bool was_computing)
{
    struct sampler *sampler = sampler_claim();
    if (!sampler)
        return clock_read(process_clock);
    int saved_errno = errno;
    /* Read first, so that no switch before it can go unnoticed. */
    uint64_t time = clock_read(process_clock);
    if (thread_was_switched(sampler))
        time = off_cpu_measure(sampler, was_computing);
    errno = saved_errno;
    sampler_release(sampler);
    return time;
}

static uint64_t journal_check_cpu(struct journal *journal, bool was_computing)
{
    uint64_t time = sampler_check(was_computing);
    journal->check_due = time + (check_intervals[journal->clock] << (own ? own->check_doublings : 0));
    return time;
}

static void sampler_review_modules(struct sampler *sampler)
{
    unsigned generation = module_generation + module_declaration_count;
    if (sampler->generation != generation || sampler->walk.module_count == WALK_MODULES_MAX) {
        sampler->generation = generation;
        walk_forget(&sampler->walk);
        paths_forget(&sampler->paths);
        if (keeps_data)
            data_forget_modules(&sampler->file);
    }
}

static void sampler_take(const ucontext_t *context)
{
    struct sampler *sampler = sampler_claim();
    if (!sampler)
        return;
    sampler_review_modules(sampler);
    if (walk_stack(&sampler->walk, context)) {
        struct journal_data_sample sample = {
            .moment = {.head.kind = JOURNAL_SAMPLE, .time = off_cpu_measure(sampler, true)}};
        sample.moment.site = path_define(&sampler->paths, &sampler->walk, &sampler->file);
        if (keeps_data) {
            data_take_registers(&sample, context, &sampler->walk, &sampler->paths, &sampler->file);
            block_quota_refill(&sampler->quota, period_ns);
        }
        sample_file_append(&sampler->file, &sample, keeps_data ? sizeof sample : sizeof sample.moment);
    }
    sampler_release(sampler);
}

static void sampler_note_allocation(uintptr_t address, size_t size, uintptr_t place)
{
    struct sampler *sampler = own && block_is_wanted(&own->quota, size, place) ? sampler_claim() : NULL;
    if (!sampler)
        return;
    int saved_errno = errno;
    sampler_review_modules(sampler);
    if (walk_allocation(&sampler->walk) && block_watch(address, size)) {
        struct journal_block block = {{.kind = JOURNAL_ALLOCATION},
                                      path_define(&sampler->paths, &sampler->walk, &sampler->file),
                                      clock_read(process_clock),
                                      address,
                                      size};
        sample_file_append(&sampler->file, &block, sizeof block);
    }
    errno = saved_errno;
    sampler_release(sampler);
}

static void sampler_stop_timer(void)
{
    if (own && own->timer != NO_TIMER) {
        timer_stop(own->timer);
        own->timer = NO_TIMER;
    }
}

/* The finisher tells the user, so that a job's ranks do not all say the same. */
static void sampler_give_up(int error)
{
    sampler_stop_timer();
    struct sampler *sampler = sampler_claim();
    if (!sampler)
        return;
    sample_file_stop(&sampler->file, error);
    sampler_release(sampler);
}

static void sampler_yield_stack(void)
{
    sampler_give_up(JOURNAL_STOP_AT_SIGNAL_STACK);
}

static void sampler_open(uint32_t thread_number)
{
    struct sampler *sampler = mmap(NULL, sizeof *sampler, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int error = sampler == MAP_FAILED ? errno : sample_file_open(&sampler->file, thread_number);
    if (error) {
        if (sampler != MAP_FAILED)
            munmap(sampler, sizeof *sampler);
        process_stop("create a thread's journal", error);
        return;
    }
    sampler->timer = NO_TIMER;
    /* Or the handler's first store to each page would count as a fault of the program's. */
    if (has_counters) {
        memset(&sampler->walk, 0, sizeof sampler->walk);
        memset(&sampler->paths, 0, sizeof sampler->paths);
        memset(sampler->file.header + 1, 0, sampler->file.header->window_size);
    }
    duration_journal(sampler, JOURNAL_SAMPLE_PERIOD, off_cpu_measure(sampler, false), period_ns);
    if (keeps_data)
        data_journal_stack(&sampler->file);
    own = sampler;
    signal_stack_open(sampler_yield_stack);
    error = walk_is_possible() ? timers_prepare(sampler_take) : JOURNAL_STOP_AT_OLD_LIBC;
    if (error == 0 && !sampler->file.has_stopped)
        error = timer_start(&sampler->timer, period_ns);
    if (error)
        sampler_give_up(error);
}

void sampler_note_computing(void)
{
    sampler_check(true);
}

void sampler_attach(struct journal *journal, uint32_t thread_number)
{
    if (period_ns && !own)
        sampler_open(thread_number);
    if (own) {
        journal->check_cpu = journal_check_cpu;
        journal_check_cpu(journal, false);
    }
}

/* In a forked child the timer is gone, and its number may come to be one of the program's. */
static void sampler_forget(void)
{
    struct sampler *sampler = own;
    if (!sampler)
        return;
    own = NULL;
    atomic_signal_fence(memory_order_seq_cst);
    signal_stack_close();
    sample_file_close(&sampler->file);
    munmap(sampler, sizeof *sampler);
}

void sampler_detach(void)
{
    sampler_stop_timer();
    sampler_forget();
}

static void sampler_exit(int status, void *unused)
{
    (void)status, (void)unused;
    sampler_check(true);
}

void sampler_load(void)
{
    const char *setting = getenv(SAMPLE_VARIABLE);
    uint64_t frequency = setting ? strtoull(setting, NULL, 10) : 0;
    if (frequency == 0)
        return;
    /* CPU-time timers expire only at the kernel's tick, which is the resolution of the coarse clock. */
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    period_ns = MAX(1000000000 / frequency, (uint64_t)tick.tv_nsec);
    has_counters = getenv(COUNTERS_VARIABLE);
    const char *threshold = getenv(DATA_VARIABLE);
    keeps_data = threshold;
    if (keeps_data)
        blocks_load(strtoull(threshold, NULL, 10), sampler_note_allocation);
    /* It caches its answer, which the handler must find ready. */
    module_program_path();
    on_exit(sampler_exit, NULL);
    pthread_atfork(NULL, NULL, sampler_forget);
    if (process_recording && gettid() == getpid())
        sampler_open(0);
}
