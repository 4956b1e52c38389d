/* A pool's thread with nothing to do spins on sched_yield before it sleeps. One call stands for a whole such spin. */
#include "recorder/inject/adapters/pthread/call.h"
#include "recorder/inject/loader/modules.h"
#include "recorder/inject/support/own_stack.h"

/* A thread that takes longer between two yields has done some work. */
enum { SPIN_GAPS_PER_MS = 200 };

/* The return of the last spin, which can be moved while it is the very end of the journal. */
static THREAD_LOCAL struct {
    const struct journal *journal;
    const char *cursor;
    uint64_t length, time;
    uintptr_t caller;
} last;

static bool spin_goes_on(const struct journal *journal, uintptr_t caller)
{
    return journal == last.journal && journal->cursor == last.cursor && journal->length == last.length &&
           caller == last.caller && clock_read(journal->clock) - last.time < journal->ticks_per_ms / SPIN_GAPS_PER_MS;
}

/* Others yield between polls or pieces of work, and a record for each would swamp the journal. */
EXPORTED int sched_yield(void)
{
    struct call call = THIS_CALL(WRAPPER);
    uintptr_t caller = frame_return_address(call.frame);
    struct journal *journal =
        thread_is_recorded() && module_has(module_at(caller), MODULE_IS_POOL) ? core_admit(call.frame) : NULL;
    if (journal && spin_goes_on(journal, caller))
        journal_retract(journal, sizeof(struct journal_moment) + journal_reading_size(journal));
    else if (journal)
        journal = call_is_wanted(call) ? call_enter(call) : NULL;
    int result = CALL_BLOCKING(journal, next_functions.sched_yield ? next_functions.sched_yield()
                                                                   : (int)syscall(SYS_sched_yield));
    if (journal) {
        call_return(journal);
        last = (__typeof__(last)){journal, journal->cursor, journal->length, clock_read(journal->clock), caller};
    }
    return result;
}
