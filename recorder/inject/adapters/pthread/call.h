/* What all intercepted pthread functions share. Nothing here changes errno or is a cancellation point. */
#pragma once

#include "recorder/format/threads.h"
#include "recorder/inject/adapters/samples/gpu_waits.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/loader/next.h"

#include <otf2/OTF2_Definitions.h>

/* A call as its wrapper sees it. The frame is valid only until the wrapper returns or makes a tail call. */
struct call {
    const struct region *region;
    void *const *frame;
};

#define THIS_CALL(role)                                                                                  \
    __extension__({                                                                                      \
        static const struct region region_ = {__func__, OTF2_PARADIGM_PTHREAD, OTF2_REGION_ROLE_##role}; \
        (struct call){&region_, __builtin_frame_address(0)};                                             \
    })

/* False with --no-pthreads. */
extern bool calls_are_enabled;

void pthread_adapter_load(void);

/*
 * A thread has a journal if the program created it, or if it has made a recorded call of another kind. So the
 * runtimes' threads are never recorded, and a lock call never has to start anything, for which it might allocate.
 */
static inline bool thread_is_recorded(void)
{
    return calls_are_enabled && core_thread_has_journal();
}

/* No later call of this thread is recorded. */
void thread_fall_silent(void);

/* Goes by the direct caller, which is cheap. call_enter may still refuse. */
bool call_is_wanted(struct call call);
/* Returns NULL if the call is not recorded. */
struct journal *call_enter(struct call call);
void call_return(struct journal *journal);

/* Enters a wanted call that waits for an object. Unless this returns NULL, the caller must use waiters_remove. */
struct journal *call_enter_wait(struct call call, const void *object);
/* Enters a wanted call that may end a wait for an object, if there is such a wait. */
struct journal *call_enter_wake(struct call call, const void *object);

static inline void call_note(struct journal *journal, unsigned kind, uint64_t object)
{
    JOURNAL_APPEND(journal, journal_pthread, kind, 0, .time = journal_now_returning(journal), .object = object);
}

/* `journal` may be NULL. The object may have been destroyed by now, and only its address is used. */
static inline void call_return_object(struct journal *journal, const void *object)
{
    if (journal) {
        call_note(journal, JOURNAL_PTHREAD_OBJECT, (uintptr_t)object);
        call_return(journal);
    }
}

static inline void call_note_lock(struct journal *journal, unsigned kind, const void *lock, uint32_t flags,
                                  uint64_t time)
{
    JOURNAL_APPEND(journal, journal_lock, kind, OTF2_PARADIGM_PTHREAD, .flags = flags, .time = time,
                   .address = (uintptr_t)lock);
}
