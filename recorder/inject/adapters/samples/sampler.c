/* A thread's file of samples is written only with all signals blocked, by the handler or on the recorder's own stack.
 */
#include "recorder/inject/adapters/samples/sampler.h"

#include "recorder/format/launch.h"
#include "recorder/inject/adapters/counters/counters.h"
#include "recorder/inject/adapters/gpu/use.h"
#include "recorder/inject/adapters/process/memory_use.h"
#include "recorder/inject/adapters/samples/data.h"
#include "recorder/inject/adapters/samples/frames.h"
#include "recorder/inject/adapters/samples/heap_blocks.h"
#include "recorder/inject/adapters/samples/scheduling.h"
#include "recorder/inject/adapters/samples/timer.h"
#include "recorder/inject/core/callers.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/sites.h"
#include "recorder/inject/loader/glibc.h"
#include "recorder/inject/python/frames.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/support/own_stack.h"
#include "recorder/inject/support/signal_stack.h"

#include <errno.h>
#include <otf2/OTF2_Definitions.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

/* Less time off the CPU than this is an interrupt, or the gap between reading two clocks. */
enum { OFF_CPU_MIN_NS = 10000, WAIT_MIN_NS = 2 * OFF_CPU_MIN_NS, NO_TIMER = -1 };

/*
 * A check takes a system call, so events make one only every 50 us, and the interval doubles a few times while the
 * thread keeps its CPU.
 */
enum { CHECKS_PER_MS = 20, CHECK_DOUBLINGS_MAX = 3 };

static const struct region sample_region = {"", OTF2_PARADIGM_SAMPLING, OTF2_REGION_ROLE_UNKNOWN};

struct sampler {
    int timer;
    uint64_t idle_ns; /* the monotonic clock's lead over the thread's CPU clock, at the last check */
    long switch_count;
    unsigned check_doublings;
    uint64_t wait_start_ns;       /* within a call that a GPU's runtime may block in; otherwise 0 */
    const struct journal *events; /* NULL until the thread has a journal */
    struct scheduling scheduling;
    struct data_spans spans;
    struct journal_buffer file;
    struct block_quota quota;
};

static uint64_t period_ns;
static bool has_counters;
static bool keeps_data;
static THREAD_LOCAL struct sampler *own;

static bool thread_is_sampled(void)
{
    return own && process_recording && buffer_is_attached(&own->file);
}

static uint32_t thread_event_tag(void)
{
    return own->events ? own->events->event_tag : 0;
}

/* ---- Time off the CPU ---- */

static void duration_journal(uint8_t kind, uint64_t time, uint64_t nanoseconds, uint32_t sleep_site)
{
    struct journal_duration record = {
        .head.kind = kind, .sleep_site = sleep_site, .time = time, .nanoseconds = nanoseconds};
    samples_append_duration(&own->file, record, thread_event_tag());
}

/* Where a thread is known to have been. */
struct stay {
    uint32_t site; /* 0 if nothing is known */
    /* By the monotonic clock. 0 after a mere sample, which tells where a thread lost its core, but not where it slept.
     */
    uint64_t since_ns;
};

/* Returns the present tick. The system call comes first, since the thread may lose the CPU as it returns. */
static uint64_t off_cpu_measure_at(bool was_computing, struct stay stay)
{
    scheduling_read(&own->scheduling);
    uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    uint64_t now_ns = clock_read_ns(CLOCK_MONOTONIC), idle_ns = now_ns - cpu_ns, time = clock_read(process_clock);
    int64_t off_ns = own->idle_ns ? (int64_t)(idle_ns - own->idle_ns) : 0;
    own->idle_ns = idle_ns;
    bool is_placed = stay.site && (stay.since_ns || !own->scheduling.has_slept);
    int64_t placed_ns = is_placed ? MIN(off_ns, (int64_t)(now_ns - stay.since_ns)) : 0;
    if (was_computing && off_ns - placed_ns >= OFF_CPU_MIN_NS)
        duration_journal(JOURNAL_OFF_CPU, time, off_ns - placed_ns, 0);
    if (was_computing && placed_ns >= OFF_CPU_MIN_NS)
        duration_journal(JOURNAL_OFF_CPU, time, placed_ns, stay.site);
    scheduling_journal(&own->scheduling, &own->file, time, off_ns >= OFF_CPU_MIN_NS ? off_ns : 0, was_computing,
                       thread_event_tag());
    return time;
}

static uint64_t off_cpu_measure(bool was_computing)
{
    return off_cpu_measure_at(was_computing, (struct stay){0});
}

/*
 * Reading the CPU clock ends a time slice that is used up. On a shared core, a thread that read it all the time would
 * seldom run until the kernel's tick, and so seldom be sampled.
 */
static bool thread_was_switched(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    long earlier = own->switch_count;
    own->switch_count = usage.ru_nvcsw + usage.ru_nivcsw;
    bool was_switched = own->switch_count != earlier;
    own->check_doublings = was_switched ? 0 : MIN(own->check_doublings + 1, CHECK_DOUBLINGS_MAX);
    return was_switched;
}

struct check {
    bool was_computing;
    uint64_t time;
};

static void check_measure(void *data)
{
    struct check *check = data;
    check->time = off_cpu_measure(check->was_computing);
}

static uint64_t sampler_check(bool was_computing)
{
    /* Read first, so that no switch before it can go unnoticed. */
    struct check check = {was_computing, clock_read(process_clock)};
    if (thread_is_sampled() && thread_was_switched())
        own_stack_run(check_measure, &check);
    return check.time;
}

static uint64_t journal_check_cpu(struct journal *journal, bool was_computing)
{
    uint64_t time = sampler_check(was_computing);
    journal->check_due = time + ((uint64_t)journal->ticks_per_ms / CHECKS_PER_MS << (own ? own->check_doublings : 0));
    memory_use_check(time);
    return time;
}

uint64_t sampler_note_computing(void)
{
    return sampler_check(true);
}

struct sleep {
    void *const *frame;
    uint32_t site;
};

/* For a call that blocks. Returns 0 if it is not the program's, or not in a GPU's runtime although it has to be. */
static uint32_t blocking_site_define(void *const *frame, bool needs_gpu)
{
    struct stack stack;
    stack_unwind_call(&stack, frame);
    if (callers_interrupt_recorder(&stack))
        return 0;
    bool is_in_gpu = stack_cut_at_gpu_call(&stack);
    if ((needs_gpu && !is_in_gpu) || !stack_keep_program(&stack))
        return 0;
    if (is_in_gpu)
        stack_add_python(&stack, stack.end == STACK_COMPLETE);
    uint32_t site = site_define(&sample_region, &stack);
    return site == SITE_INTERNAL ? 0 : site;
}

static void sleep_begin(void *data)
{
    struct sleep *sleep = data;
    sleep->site = blocking_site_define(sleep->frame, false);
    if (sleep->site)
        off_cpu_measure(true);
}

uint32_t sampler_begin_sleep(void *const *frame)
{
    struct sleep sleep = {frame, 0};
    const struct module *caller = thread_is_sampled() ? module_at(frame_return_address(frame)) : NULL;
    int saved_errno = errno;
    if (caller && module_role(caller) == JOURNAL_MODULE_APPLICATION &&
        !module_has(caller, MODULE_COMMUNICATES | MODULE_IS_OPENMP) && !own_stack_is_in_use())
        own_stack_run(sleep_begin, &sleep);
    errno = saved_errno;
    return sleep.site;
}

static void sleep_end(void *site)
{
    /* All that is not measured yet lies in the sleep. */
    off_cpu_measure_at(true, (struct stay){*(uint32_t *)site, .since_ns = 1});
}

void sampler_end_sleep(uint32_t site)
{
    int saved_errno = errno;
    if (site && thread_is_sampled())
        own_stack_run(sleep_end, &site);
    errno = saved_errno;
}

uint64_t sampler_begin_wait(void)
{
    return thread_is_sampled() && !own_stack_is_in_use() ? own->wait_start_ns = clock_read_ns(CLOCK_MONOTONIC) : 0;
}

struct wait {
    void *const *frame;
    uint64_t start_ns;
};

static void wait_end(void *data)
{
    const struct wait *wait = data;
    uint32_t site = blocking_site_define(wait->frame, true);
    if (site)
        off_cpu_measure_at(true, (struct stay){site, wait->start_ns});
}

/* Most such calls return at once, so the stack is walked only afterwards. */
void sampler_end_wait(uint64_t start_ns, void *const *frame)
{
    if (!start_ns || !thread_is_sampled())
        return;
    if (clock_read_ns(CLOCK_MONOTONIC) - start_ns >= WAIT_MIN_NS && !counters_are_being_read())
        own_stack_run(wait_end, &(struct wait){frame, start_ns});
    own->wait_start_ns = 0;
}

/* ---- Samples ---- */

static void sample_take(void *context)
{
    struct stack stack;
    stack_unwind_context(&stack, context);
    bool is_in_gpu = stack_cut_at_gpu_call(&stack), has_registers = keeps_data && !is_in_gpu;
    if (!stack_keep_program(&stack))
        return;
    union {
        struct journal_data_sample sample;
        uint64_t words[sizeof(struct journal_data_sample) / JOURNAL_ALIGNMENT + 1];
    } record = {.sample.moment = {.head.kind = JOURNAL_SAMPLE}};
    struct journal_data_sample *sample = &record.sample;
    stack_add_python(&stack, stack.end == STACK_COMPLETE);
    sample->moment.site = site_define(&sample_region, &stack);
    bool is_placed = is_in_gpu && sample->moment.site != SITE_INTERNAL;
    sample->moment.time =
        off_cpu_measure_at(true, (struct stay){is_placed ? sample->moment.site : 0, own->wait_start_ns});
    if (has_registers) {
        data_take_registers(sample, context, &own->spans, &own->file);
        block_quota_refill(&own->quota, period_ns);
    }
    size_t size = has_registers ? sizeof *sample : sizeof sample->moment;
    record.words[size / JOURNAL_ALIGNMENT] = thread_event_tag();
    if (sample->moment.site != SITE_INTERNAL)
        samples_append(&own->file, &record, size + JOURNAL_ALIGNMENT);
}

static void timer_expire(ucontext_t *context)
{
    if (!thread_is_sampled() || counters_are_being_read())
        return;
    own_stack_run_blocked(sample_take, context);
    memory_use_check(clock_read(process_clock));
}

struct allocation {
    struct journal_block block;
    void *const *frame;
};

static void allocation_take(void *data)
{
    struct allocation *allocation = data;
    struct journal_block *block = &allocation->block;
    struct stack stack;
    stack_unwind_call(&stack, allocation->frame);
    if (!stack_keep_program(&stack) || !block_watch(block->address, block->size))
        return;
    block->frame = site_define(NULL, &stack);
    block->time = clock_read(process_clock);
    samples_append(&own->file, block, sizeof *block);
}

static void sampler_note_allocation(uintptr_t address, size_t size, uintptr_t place)
{
    if (!thread_is_sampled() || own_stack_is_in_use() || !block_is_wanted(&own->quota, size, place))
        return;
    struct allocation allocation = {{.head.kind = JOURNAL_ALLOCATION, .address = address, .size = size},
                                    __builtin_frame_address(0)};
    own_stack_run(allocation_take, &allocation);
}

/* ---- A thread's start and end ---- */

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
    if (own)
        buffer_stop(&own->file, error);
}

static void sampler_yield_stack(void)
{
    sampler_give_up(JOURNAL_STOP_AT_SIGNAL_STACK);
}

static int sampler_start_timer(void)
{
    if (process_is_emulated)
        return JOURNAL_STOP_AT_VALGRIND;
    if (!signal_stack_open(sampler_yield_stack))
        return JOURNAL_STOP_AT_SIGNAL_STACK;
    return timer_start(&own->timer, period_ns, timer_expire);
}

static void sampler_open(void *thread_number)
{
    struct sampler *sampler = memory_map(sizeof *sampler);
    struct journal_name name = {JOURNAL_SAMPLES_SUFFIX, true, .number = *(uint32_t *)thread_number};
    int error = sampler ? buffer_open(&sampler->file, name, BUFFER_SMALL) : ENOMEM;
    if (error) {
        memory_unmap(sampler, sizeof *sampler);
        process_stop_at_thread(error);
        return;
    }
    /* Or the handler's first store to each page would count as a fault of the program's. */
    if (has_counters) {
        memory_touch(sampler->file.mapping, sampler->file.mapping_size);
        sites_touch();
    }
    sampler->timer = NO_TIMER;
    own = sampler;
    duration_journal(JOURNAL_SAMPLE_PERIOD, clock_read(process_clock), period_ns, 0);
    scheduling_open(&own->scheduling);
    off_cpu_measure(false);
    if (keeps_data)
        data_journal_stack(&sampler->file);
    error = sampler_start_timer();
    if (error)
        sampler_give_up(error);
}

void sampler_attach(struct journal *journal, uint32_t thread_number)
{
    if (period_ns && !own)
        sampler_open(&thread_number);
    if (own) {
        own->events = journal;
        journal->check_cpu = journal_check_cpu;
        journal_check_cpu(journal, false);
    }
}

static void sampler_close(void (*close_file)(struct journal_buffer *))
{
    struct sampler *sampler = own;
    own = NULL;
    signal_stack_close();
    if (sampler)
        close_file(&sampler->file);
    memory_unmap(sampler, sizeof *sampler);
}

void sampler_leave_to_parent(void)
{
    sampler_close(buffer_close);
}

void sampler_detach(void)
{
    sampler_stop_timer();
    sampler_close(buffer_end);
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
    keeps_data = SAMPLES_HAVE_REGISTERS && threshold;
    if (keeps_data) {
        data_load();
        blocks_load(strtoull(threshold, NULL, 10), sampler_note_allocation);
    }
    if (process_recording && gettid() == getpid() && own_stack_open() == 0)
        own_stack_run(sampler_open, &(uint32_t){0});
}
