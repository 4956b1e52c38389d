/* The threads of a recorded process, and the entry to a call. */
#include "recorder/inject/core/core.h"

#include "recorder/inject/core/modules.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/site_cache.h"
#include "recorder/inject/core/sites.h"
#include "recorder/inject/core/unwinder.h"
#include "recorder/inject/core/window.h"
#include "recorder/inject/counters/counters.h"
#include "recorder/inject/sample/sampler.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

struct thread {
    struct window window;
    unsigned module_generation; /* for which the cache holds */
    struct stack stack;         /* too large for the stacks that some programs give their threads */
    struct site_cache cache;
};

static _Thread_local struct thread *current_thread __attribute__((tls_model("initial-exec")));
static pthread_key_t thread_key;

static void thread_close(void *data)
{
    struct thread *thread = data;
    current_thread = NULL;
    sampler_detach();
    counters_detach();
    window_close(&thread->window);
    munmap(thread, sizeof *thread);
}

static __attribute__((noinline)) struct thread *thread_open(void)
{
    int saved_errno = errno;
    sampler_note_computing();
    counters_pause();
    struct thread *thread = mmap(NULL, sizeof *thread, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (thread == MAP_FAILED) {
        process_stop("allocate a thread's state", errno);
    } else if (window_open(&thread->window)) {
        current_thread = thread;
        pthread_setspecific(thread_key, thread);
        sampler_attach(&thread->window.journal, thread->window.thread_number);
        counters_attach(&thread->window.journal);
    } else {
        munmap(thread, sizeof *thread);
    }
    errno = saved_errno;
    return current_thread;
}

static __attribute__((noinline)) uint32_t thread_learn_site(struct thread *thread, const struct region *region,
                                                            void *const *frame)
{
    int saved_errno = errno;
    struct journal *journal = &thread->window.journal;
    journal_reserve(journal, JOURNAL_APPEND_MAX);
    uint64_t start = journal_now(journal);
    counters_pause();
    unsigned generation = module_generation;
    if (thread->module_generation != generation) {
        thread->module_generation = generation;
        site_cache_clear(&thread->cache);
        unwinder_forget();
    }

    uint32_t site = SITE_INTERNAL;
    if (module_is_runtime((uintptr_t)frame[1])) {
        stack_take_caller(&thread->stack, frame);
    } else {
        stack_unwind(&thread->stack, frame);
        site = site_define(region, &thread->stack);
        /* This took far longer than a call, and must not pass for the program's own work. */
        JOURNAL_APPEND(journal, journal_flush, JOURNAL_FLUSH, 0, .time = start,
                       .end_time = journal_now_returning(journal));
    }
    site_cache_add(&thread->cache, region, frame, &thread->stack, site);
    counters_resume();
    errno = saved_errno;
    return site;
}

static inline struct thread *thread_find(void)
{
    if (!atomic_load_explicit(&process_recording, memory_order_relaxed))
        return NULL;
    return current_thread ? current_thread : thread_open();
}

struct journal *core_thread_journal(void)
{
    struct thread *thread = thread_find();
    return thread ? &thread->window.journal : NULL;
}

static inline __attribute__((always_inline)) struct journal *call_locate(const struct region *region,
                                                                         void *const *frame, uint32_t *site)
{
    struct thread *thread = thread_find();
    if (!thread)
        return NULL;
    if (thread->module_generation != atomic_load_explicit(&module_generation, memory_order_relaxed) ||
        !site_cache_find(&thread->cache, region, frame, site))
        *site = thread_learn_site(thread, region, frame);
    if (*site == SITE_INTERNAL)
        return NULL;

    /* With room for all records of a usual call, the window moves between calls and not within one. */
    journal_reserve(&thread->window.journal, JOURNAL_APPEND_MAX);
    return &thread->window.journal;
}

struct journal *core_locate(const struct region *region, void *const *frame, uint32_t *site)
{
    return call_locate(region, frame, site);
}

static struct journal *core_enter(const struct region *region, void *const *frame)
{
    uint32_t site;
    struct journal *journal = call_locate(region, frame, &site);
    if (!journal)
        return NULL;
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_moment, JOURNAL_ENTER, 0, .site = site, .time = journal_now(journal));
    return journal;
}

bool core_thread_has_journal(void)
{
    return current_thread;
}

static void core_start_once(void)
{
    if (!process_start())
        return;
    counters_pause();
    int error = pthread_key_create(&thread_key, thread_close);
    if (error)
        process_stop("create a thread key", error);
    else if (!unwinder_load())
        process_stop("load " UNWINDER_LIBRARY, ELIBACC);
    counters_resume();
}

const struct core *core_start(void)
{
    static const struct core core = {.enter = core_enter,
                                     .world_announce = process_announce_world,
                                     .world_define = process_define_world,
                                     .group_define = process_define_group,
                                     .stop = process_stop};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, core_start_once);
    return process_recording ? &core : NULL;
}

bool core_is_wanted(void)
{
    return process_has_folder();
}
