/* Converts the records of format/threads.h: locks in any paradigm, and POSIX threads. */
#include "recorder/finisher/adapters/pthread/cxx_layers.h"
#include "recorder/finisher/adapters/pthread/locks.h"
#include "recorder/finisher/convert/thread.h"

struct process_state {
    struct converter *converter;
    struct locks *locks;
    OTF2_CommRef contingent; /* undefined until it is needed */
};

static void *world_open(const struct conversion *conversion, const struct rank *ranks, uint32_t rank_count)
{
    for (const struct rank *rank = ranks; rank < ranks + rank_count; rank++)
        if (rank->process)
            sites_drop_cxx_layers(rank->sites, rank->process, conversion->definitions);
    return conversion->definitions;
}

static void *process_open(void *definitions, struct converter *converter)
{
    struct process_state *process = g_new(struct process_state, 1);
    *process = (struct process_state){converter, locks_new(converter->rank->process, definitions), OTF2_UNDEFINED_COMM};
    return process;
}

static void process_close(void *state)
{
    struct process_state *process = state;
    locks_free(process->locks);
    g_free(process);
}

/* Any thread of a process may create and join, so they all form one contingent. */
static OTF2_CommRef process_contingent(struct process_state *process)
{
    const struct converter *converter = process->converter;
    if (process->contingent == OTF2_UNDEFINED_COMM) {
        g_autofree OTF2_LocationRef *members = g_new(OTF2_LocationRef, converter->thread_count);
        for (uint32_t i = 0; i < converter->thread_count; i++)
            members[i] = rank_location(converter->rank, i);
        process->contingent = comms_define_threads(converter->conversion->comms, OTF2_PARADIGM_PTHREAD,
                                                   string_define(converter->conversion->definitions, "Pthreads"),
                                                   OTF2_UNDEFINED_COMM, members, converter->thread_count);
    }
    return process->contingent;
}

static void routine_enter(struct process_state *process, struct thread *thread, const struct journal_pthread *begin)
{
    const struct site *site = converter_site(thread->converter, begin->site);
    if (!site || thread->depth > 0 || thread->routine) {
        record_stream_reject(&thread->stream);
        return;
    }
    struct location *location = &thread->location;
    OTF2_EvtWriter_ThreadBegin(location->writer, NULL, location->time, process_contingent(process), begin->object);
    thread->routine = context_define(thread->converter->conversion->definitions, NULL,
                                     context_root(site->context)->region, OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
    location_enter(location, location->time, thread->routine);
}

static void routine_leave(struct process_state *process, struct thread *thread, uint64_t number)
{
    if (!thread->routine)
        return;
    struct location *location = &thread->location;
    thread_abandon(thread, 0);
    location_leave(location, g_steal_pointer(&thread->routine));
    OTF2_EvtWriter_ThreadEnd(location->writer, NULL, location->time, process_contingent(process), number);
}

static void thread_take(void *state, struct thread *thread, const struct journal_head *head)
{
    struct process_state *process = state;
    struct location *location = &thread->location;
    const struct journal_pthread *record = (const struct journal_pthread *)head;
    location_advance(location, converter_time(thread->converter, record->time));
    switch (head->kind) {
    case JOURNAL_PTHREAD_CREATE:
        OTF2_EvtWriter_ThreadCreate(location->writer, NULL, location->time, process_contingent(process),
                                    record->object);
        break;
    case JOURNAL_PTHREAD_BEGIN:
        routine_enter(process, thread, record);
        break;
    case JOURNAL_PTHREAD_END:
        routine_leave(process, thread, record->object);
        break;
    case JOURNAL_PTHREAD_JOIN:
        OTF2_EvtWriter_ThreadWait(location->writer, NULL, location->time, process_contingent(process), record->object);
        break;
    case JOURNAL_PTHREAD_OBJECT:
        if (thread->depth > 0 && !OTF2_AttributeList_TestAttributeByID(location->attributes, ATTRIBUTE_OBJECT))
            OTF2_AttributeList_AddUint64(location->attributes, ATTRIBUTE_OBJECT, record->object);
        break;
    default:
        locks_write(process->locks, location, (const struct journal_lock *)head);
    }
}

/* A thread that is still there when the program exits ends with it. It is no fault if it is waiting then. */
static void thread_end(void *state, struct thread *thread)
{
    const struct process *process = thread->converter->rank->process;
    struct definitions *definitions = thread->converter->conversion->definitions;
    if (thread->routine && process->exit && !process->stop && !thread->stream.damaged) {
        location_advance(&thread->location, converter_time(thread->converter, process->exit->time));
        if (thread->depth > 0 &&
            g_regex_match_simple("^(pthread|futex|sem|sched)_",
                                 region_name(definitions, thread_call(thread)->context->region), G_REGEX_RAW, 0))
            thread_leave(thread);
    }
    routine_leave(state, thread, OTF2_UNDEFINED_UINT64);
}

static const uint16_t sizes[UINT8_MAX + 1] = {
    [JOURNAL_LOCK_ACQUIRE] = sizeof(struct journal_lock),      [JOURNAL_LOCK_RELEASE] = sizeof(struct journal_lock),
    [JOURNAL_PTHREAD_CREATE] = sizeof(struct journal_pthread), [JOURNAL_PTHREAD_BEGIN] = sizeof(struct journal_pthread),
    [JOURNAL_PTHREAD_END] = sizeof(struct journal_pthread),    [JOURNAL_PTHREAD_JOIN] = sizeof(struct journal_pthread),
    [JOURNAL_PTHREAD_OBJECT] = sizeof(struct journal_pthread),
};

const struct adapter pthread_adapter = {.first_kind = JOURNAL_LOCK_ACQUIRE,
                                        .last_timed_kind = JOURNAL_PTHREAD_OBJECT,
                                        .last_kind = JOURNAL_PTHREAD_OBJECT,
                                        .sizes = sizes,
                                        .world_open = world_open,
                                        .process_open = process_open,
                                        .process_close = process_close,
                                        .thread_take = thread_take,
                                        .thread_end = thread_end};
