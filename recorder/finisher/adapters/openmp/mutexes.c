/* Lock routines, and the constructs that take a lock. */
#include "recorder/finisher/adapters/openmp/state.h"
#include "recorder/format/gaps.h"

#include <string.h>

/* Some versions of libomp report a test as an ordinary request. */
enum omp_construct request_classify(enum omp_construct construct, const char *entry)
{
    if (!entry || !strcasestr(entry, "_test_"))
        return construct;
    if (construct == OMP_SET_LOCK)
        return OMP_TEST_LOCK;
    return construct == OMP_SET_NEST_LOCK ? OMP_TEST_NEST_LOCK : construct;
}

/* Nothing is reported of a test that fails. A request that ends the journal was still waiting. */
static bool request_has_failed(const struct omp_thread *omp, enum omp_construct construct)
{
    const struct journal_head *next = omp_look_ahead(omp, NULL);
    if (!next || next->kind == JOURNAL_GAP_BEGIN)
        return construct == OMP_TEST_LOCK || construct == OMP_TEST_NEST_LOCK;
    return next->kind != JOURNAL_OMP_ACQUIRED && !(next->kind == JOURNAL_OMP_END && next->detail == OMP_SET_NEST_LOCK);
}

void mutex_request(struct omp_thread *omp, enum omp_construct construct, const struct origin *origin, uint64_t time)
{
    construct = request_classify(construct, origin->entry);
    scope_enter(omp, construct, origin,
                omp_context_define(omp->process->regions, origin->parent, construct, origin->place), time);
    if (omp_construct_is_routine(construct) && request_has_failed(omp, construct))
        scope_leave(omp);
}

static void lock_write(struct omp_thread *omp, uint8_t kind, uint64_t address)
{
    struct journal_lock record = {{kind, OTF2_PARADIGM_OPENMP, 0}, JOURNAL_LOCK_PAIRED, .address = address};
    locks_write(omp->process->locks, &omp->thread->location, &record);
}

/*
 * Only the outermost pair of a nestable lock is written. OMPT reports no other, but libgomp's wrappers do. Returns how
 * often the thread had set the lock. A task may have taken it to another thread, which shows unless there are gaps.
 */
static size_t lock_count(struct omp_thread *omp, uint64_t lock, int change)
{
    void *key = GSIZE_TO_POINTER(lock);
    bool may_hold = omp->process->fork_places || g_hash_table_lookup(omp->process->holders, key) == omp;
    size_t count = may_hold ? GPOINTER_TO_SIZE(g_hash_table_lookup(omp->nestings, key)) : 0;
    if (change > 0 || count > 1)
        g_hash_table_insert(omp->nestings, key, GSIZE_TO_POINTER(count + change));
    else
        g_hash_table_remove(omp->nestings, key);
    return count;
}

void mutex_acquire(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t time)
{
    struct omp_process *process = omp->process;
    struct scope scope = *scope_top(omp);
    if (!omp_construct_takes_lock(scope.construct))
        return;
    location_advance(&omp->thread->location, time);
    struct omp_thread *holder = g_hash_table_lookup(process->holders, GSIZE_TO_POINTER(record->id));
    if ((scope.construct == OMP_SET_NEST_LOCK || scope.construct == OMP_TEST_NEST_LOCK) &&
        lock_count(omp, record->id, 1) > 0) {
        scope_leave(omp);
        return;
    }
    if (holder && holder != omp) {
        holder->overtaken_lock = record->id;
        holder->overtaken_time = time;
    }
    bool is_new = g_hash_table_insert(process->holders, GSIZE_TO_POINTER(record->id), omp);

    const struct context *context = thread_call(omp->thread)->context;
    if (is_new && !omp_construct_is_routine(scope.construct))
        locks_name_as(process->locks, record->id,
                      region_name(process->converter->conversion->definitions, context->region));
    lock_write(omp, JOURNAL_LOCK_ACQUIRE, record->id);
    if (omp_construct_is_routine(scope.construct)) {
        scope_leave(omp);
    } else if (scope.construct != OMP_ATOMIC) {
        struct origin origin = origin_find(omp, 0);
        scope_enter(omp, scope.construct, &origin,
                    omp_follow_up_define(process->regions, context, scope.construct, scope.place), time);
    }
}

/* The runtime reports a release afterwards, when the next thread may have the lock already. */
static uint64_t release_time(struct omp_thread *omp, uint64_t lock, uint64_t reported)
{
    if (omp->overtaken_lock != lock) {
        g_hash_table_insert(omp->process->holders, GSIZE_TO_POINTER(lock), NULL);
        return reported;
    }
    omp->overtaken_lock = 0;
    return MIN(reported, omp->overtaken_time);
}

void mutex_release(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t time)
{
    enum omp_construct construct = record->head.detail;
    if (!omp_construct_takes_lock(construct) ||
        (omp_construct_is_routine(construct) && lock_count(omp, record->id, -1) > 1))
        return;
    time = release_time(omp, record->id, time);
    if (omp_construct_is_routine(construct)) {
        struct origin origin = origin_find(omp, record->site);
        scope_enter(omp, construct, &origin,
                    omp_follow_up_define(omp->process->regions, origin.parent, construct, origin.place), time);
    } else {
        location_advance(&omp->thread->location, time);
        if (construct != OMP_ATOMIC && scope_top(omp)->construct == construct)
            scope_leave(omp);
    }
    lock_write(omp, JOURNAL_LOCK_RELEASE, record->id);
    if (scope_top(omp)->construct == construct)
        scope_leave(omp);
}

static gboolean lock_is_free_of(void *lock, void *holder, void *omp)
{
    (void)lock;
    return !holder || holder == omp;
}

void mutexes_forget(struct omp_thread *omp)
{
    g_hash_table_foreach_remove(omp->process->holders, lock_is_free_of, omp);
    g_hash_table_remove_all(omp->nestings);
    omp->overtaken_lock = 0;
}

void mutex_resume(struct omp_thread *omp, const struct journal_omp_object *record)
{
    g_hash_table_insert(omp->nestings, GSIZE_TO_POINTER(record->id), GSIZE_TO_POINTER(record->site));
}
