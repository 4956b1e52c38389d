/* The threads of a recorded process, and the entry to a call. */
#include "recorder/inject/core/core.h"

#include "recorder/inject/core/buffer.h"
#include "recorder/inject/core/callers.h"
#include "recorder/inject/core/file.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/site_cache.h"
#include "recorder/inject/core/sites.h"
#include "recorder/inject/core/thread_time.h"
#include "recorder/inject/loader/glibc.h"
#include "recorder/inject/python/frames.h"
#include "recorder/inject/python/interpreter.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/support/own_stack.h"

#include <errno.h>
#include <otf2/OTF2_Definitions.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

struct thread {
    struct site_cache cache;
    unsigned module_generation; /* for which the cache holds */
    bool is_main;
    uint64_t opening_time; /* when the journal's opening began; 0 once an event has come after it */
    void (*at_end)(struct journal *journal);
    struct thread_time time;
    struct journal_buffer buffer;
};

static THREAD_LOCAL struct thread *current_thread;
static struct thread_hooks hooks;
static pthread_key_t thread_key;
static bool is_wanted;
static atomic_bool excludes_children;
static atomic_uint worker_count;
static atomic_bool main_is_taken;

/* ---- Threads ---- */

uint64_t core_note_overhead(struct journal *journal, uint64_t start)
{
    uint64_t end = journal_now_returning(journal);
    JOURNAL_APPEND(journal, journal_flush, JOURNAL_FLUSH, 0, .time = start, .end_time = end);
    return end - start;
}

static void buffer_flush(void *data)
{
    struct journal_buffer *buffer = data;
    if (!process_recording || !buffer_is_attached(buffer)) {
        buffer_detach(buffer);
        return;
    }
    uint64_t start = journal_now(&buffer->journal);
    hooks.pause();
    int error = buffer_move(buffer);
    if (error) {
        process_stop("write its journal", error);
        buffer_detach(buffer);
    } else {
        process_renew_anchor();
        core_note_overhead(&buffer->journal, start);
    }
    hooks.resume();
}

static void journal_move(struct journal *journal)
{
    own_stack_run(buffer_flush, journal);
}

static void thread_free(struct thread *thread)
{
    buffer_end(&thread->buffer);
    site_cache_close(&thread->cache);
    memory_unmap(thread, sizeof *thread);
}

static void thread_close(void *data)
{
    struct thread *thread = data;
    uint64_t mask = signals_block();
    if (thread->at_end && process_recording)
        thread->at_end(&thread->buffer.journal);
    hooks.detach();
    current_thread = NULL;
    if (!thread->is_main)
        thread_time_close(&thread->time);
    thread_free(thread);
    own_stack_close();
    signals_restore(mask);
}

static int thread_open_journal(struct thread *thread)
{
    struct journal_thread record = {.head.kind = JOURNAL_THREAD, .tid = gettid()};
    thread->is_main = record.tid == (uint64_t)getpid();
    record.number = thread->is_main && !atomic_exchange(&main_is_taken, true) ? 0 : ++worker_count;
    if (!thread->is_main)
        descriptors_expect_threads();
    int error =
        buffer_open(&thread->buffer, (struct journal_name){JOURNAL_THREAD_SUFFIX, true, .number = record.number},
                    memory_is_scarce() ? BUFFER_SMALL : BUFFER_LARGE);
    if (error)
        return error;
    thread->buffer.journal.move = journal_move;
    process_append(&record, sizeof record, NULL);
    return 0;
}

static void thread_create(void *unused)
{
    (void)unused;
    /* A signal handler may have come first. */
    if (current_thread)
        return;
    uint64_t start = hooks.note_computing();
    hooks.pause();
    struct thread *thread = own_stack_extent().ss_size ? memory_map(sizeof *thread) : NULL;
    int error = thread && site_cache_open(&thread->cache) ? thread_open_journal(thread) : ENOMEM;
    if (error) {
        process_stop_at_thread(error);
        if (thread)
            thread_free(thread);
        return;
    }
    thread->opening_time = start;
    thread->module_generation = module_generation;
    if (!thread->is_main)
        thread_time_open(&thread->time);
    current_thread = thread;
    pthread_setspecific(thread_key, thread);
    hooks.attach(&thread->buffer.journal, thread->buffer.name.number);
}

static __attribute__((noinline)) struct thread *thread_open(void)
{
    int saved_errno = errno;
    own_stack_open();
    own_stack_run(thread_create, NULL);
    errno = saved_errno;
    return current_thread;
}

static inline struct thread *thread_find(void)
{
    if (!atomic_load_explicit(&process_recording, memory_order_relaxed))
        return NULL;
    return current_thread || !is_wanted ? current_thread : thread_open();
}

bool core_thread_has_journal(void)
{
    return current_thread;
}

struct journal *core_thread_journal(void)
{
    struct thread *thread = thread_find();
    return thread ? &thread->buffer.journal : NULL;
}

void core_at_thread_end(void (*function)(struct journal *journal))
{
    current_thread->at_end = function;
}

uint64_t core_begin_time(struct journal *journal)
{
    if (journal->length > 0)
        current_thread->opening_time = 0;
    return current_thread->opening_time ? current_thread->opening_time : journal_now(journal);
}

void core_note_begun(struct journal *journal)
{
    if (current_thread->opening_time)
        core_note_overhead(journal, current_thread->opening_time);
}

/* ---- Calls ---- */

struct call {
    const struct region *region; /* NULL if no site is needed */
    uintptr_t body;
    void *const *frame;
    uint32_t site;
};

static inline const void *call_subject(const struct call *call)
{
    return call->body ? (const void *)call->body : call->region;
}

static uint32_t call_define_site(const struct call *call, struct stack *stack)
{
    if (!call->region)
        return UINT32_MAX;
    if (callers_are_internal(call->region, stack))
        return SITE_INTERNAL;
    stack_add_python(stack, stack->end == STACK_COMPLETE);
    if (call->body) {
        memmove(stack->frames + 1, stack->frames, stack->frame_count++ * sizeof *stack->frames);
        stack->frames[0] = stack_frame_at(call->body);
        stack->frames[0].is_body = true;
    }
    return site_define(call->region, stack);
}

/* Nothing may be changed before it is known that no signal has interrupted the recorder. */
static void call_learn_site(void *data)
{
    struct call *call = data;
    struct thread *thread = current_thread;
    struct journal *journal = &thread->buffer.journal;
    call->site = SITE_INTERNAL;
    /* A journal that is opened for MPI_Init belongs to the start-up, which no analysis counts. */
    bool is_mpi = call->region && call->region->paradigm == OTF2_PARADIGM_MPI;
    uint64_t start = is_mpi && thread->is_main ? journal_now(journal) : core_begin_time(journal);
    bool is_measuring = hooks.is_measuring();
    hooks.pause();

    struct stack stack;
    bool is_internal = caller_is_mpi(frame_return_address(call->frame));
    if (is_internal)
        stack_set_frame(&stack, frame_return_address(call->frame) - 1);
    else
        stack_unwind_call(&stack, call->frame);
    if (is_measuring || callers_interrupt_recorder(&stack)) {
        if (is_mpi)
            PROCESS_SAY_UNSEEN_ONCE("a signal handler interrupted the recorder, and its MPI calls were not recorded, "
                                    "starting with %s",
                                    call->region->name);
        hooks.resume();
        return;
    }

    unsigned generation = module_generation;
    if (thread->module_generation != generation)
        site_cache_clear(&thread->cache);
    thread->module_generation = generation;
    if (!is_internal)
        call->site = call_define_site(call, &stack);
    site_cache_add(&thread->cache, call_subject(call), call->frame, &stack.checks, call->site);
    hooks.resume();
    /* This took far longer than a call, and must not pass for the program's own work. MPI's files are its own. */
    if (!is_internal && (call->site != SITE_INTERNAL || !region_accesses_files(call->region)))
        core_note_overhead(journal, start);
    else
        thread->opening_time = 0; /* Or all time until the next event would pass for the opening. */
}

static __attribute__((noinline)) uint32_t thread_learn_site(const struct region *region, uintptr_t body,
                                                            void *const *frame)
{
    struct call call = {region, body, frame, 0};
    const struct thread *thread = current_thread;
    if (!interpreter_is_known() || thread->module_generation != module_generation ||
        !site_cache_find_python(&thread->cache, call_subject(&call), call.frame, &call.site))
        own_stack_run(call_learn_site, &call);
    return call.site;
}

static inline __attribute__((always_inline)) struct journal *call_locate(struct call call, uint32_t *site)
{
    struct thread *thread = thread_find();
    if (!thread)
        return NULL;
    if (thread->module_generation != atomic_load_explicit(&module_generation, memory_order_relaxed) ||
        !site_cache_find(&thread->cache, call_subject(&call), call.frame, site))
        *site = thread_learn_site(call.region, call.body, call.frame);
    if (*site == SITE_INTERNAL)
        return NULL;

    /* With room for all records of a usual call, the buffer moves between calls and not within one. */
    journal_reserve(&thread->buffer.journal, JOURNAL_APPEND_MAX);
    return &thread->buffer.journal;
}

struct journal *core_locate(const struct region *region, void *const *frame, uint32_t *site)
{
    return call_locate((struct call){.region = region, .frame = frame}, site);
}

struct journal *core_locate_body(const struct region *region, uintptr_t body, void *const *frame, uint32_t *site)
{
    return call_locate((struct call){region, body, frame, 0}, site);
}

struct journal *core_admit(void *const *frame)
{
    uint32_t site;
    return call_locate((struct call){.frame = frame}, &site);
}

static struct journal *core_enter(const struct region *region, void *const *frame)
{
    uint32_t site;
    struct journal *journal = call_locate((struct call){.region = region, .frame = frame}, &site);
    if (!journal)
        return NULL;
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_moment, JOURNAL_ENTER, 0, .site = site, .time = journal_now(journal));
    return journal;
}

/* ---- The process ---- */

const struct core core_functions = {.enter = core_enter,
                                    .world_announce = process_announce_world,
                                    .world_define = process_define_world,
                                    .group_define = process_define_group,
                                    .describe = process_describe,
                                    .stop = process_stop,
                                    .note_unseen = process_note_unseen};

void core_load(struct thread_hooks thread_hooks)
{
    hooks = thread_hooks;
    is_wanted = pthread_key_create(&thread_key, thread_close) == 0;
}

bool core_is_wanted(void)
{
    return is_wanted;
}

bool core_start(void)
{
    return is_wanted && process_start();
}

void core_exclude_children(void)
{
    excludes_children = true;
}

/* A wrapper that is in progress still holds the thread's journal, so that stays, and takes its records nowhere. */
void core_leave_to_parent(void)
{
    if (current_thread) {
        buffer_detach(&current_thread->buffer);
        pthread_setspecific(thread_key, NULL);
    }
    current_thread = NULL;
    is_wanted &= !excludes_children;
    worker_count = 0;
    main_is_taken = false;
}
