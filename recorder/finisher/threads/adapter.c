#include "recorder/finisher/threads/adapter.h"

#include "recorder/finisher/thread.h"
#include "recorder/finisher/threads/locks.h"

struct process_state {
    struct locks *locks;
};

static void *world_open(const struct conversion *conversion, const struct rank *ranks, uint32_t rank_count)
{
    (void)ranks, (void)rank_count;
    return conversion->definitions;
}

static void *process_open(void *definitions, struct converter *converter)
{
    struct process_state *process = g_new(struct process_state, 1);
    *process = (struct process_state){locks_new(converter->rank->process, definitions)};
    return process;
}

static void process_close(void *state)
{
    struct process_state *process = state;
    locks_free(process->locks);
    g_free(process);
}

static void thread_take(void *state, struct thread *thread, const struct journal_head *head)
{
    struct process_state *process = state;
    location_advance(&thread->location, converter_time(thread->converter, record_tick(head)));
    locks_write(process->locks, &thread->location, (const struct journal_lock *)head);
}

static const uint16_t sizes[UINT8_MAX + 1] = {
    [JOURNAL_LOCK_ACQUIRE] = sizeof(struct journal_lock),
    [JOURNAL_LOCK_RELEASE] = sizeof(struct journal_lock),
};

const struct adapter threads_adapter = {.first_kind = JOURNAL_LOCK_ACQUIRE,
                                        .last_timed_kind = JOURNAL_LOCK_RELEASE,
                                        .last_kind = JOURNAL_LOCK_RELEASE,
                                        .sizes = sizes,
                                        .world_open = world_open,
                                        .process_open = process_open,
                                        .process_close = process_close,
                                        .thread_take = thread_take};
