/* Worksharing, barriers, and the other constructs that have a begin and an end. */
#include "recorder/finisher/adapters/openmp/state.h"
#include "recorder/format/counters.h"

const struct journal_head *omp_look_ahead(const struct omp_thread *omp, uint64_t *flushing)
{
    struct record_stream stream = omp->thread->stream;
    const struct journal_head *head;
    while ((head = record_next(&stream)) && (head->kind == JOURNAL_FLUSH || head->kind == JOURNAL_READING)) {
        const struct journal_flush *flush = (const struct journal_flush *)head;
        if (head->kind == JOURNAL_FLUSH && flushing)
            *flushing += flush->end_time - flush->time;
    }
    return head;
}

/* The runtime reports no end for a `single` that a GCC program executes, nor for a cancelled loop. */
static void work_leave(struct omp_thread *omp, uint64_t time)
{
    if (omp_construct_shares_work(scope_top(omp)->construct)) {
        location_advance(&omp->thread->location, time);
        scope_leave(omp);
    }
}

enum omp_construct barrier_classify(struct omp_thread *omp, const struct journal_moment *begin)
{
    if (begin->head.detail != OMP_SOME_BARRIER)
        return begin->head.detail;
    const struct site *site = converter_site(omp->thread->converter, begin->site);
    return site && omp_place_is_barrier(omp->process->regions, &site->caller) ? OMP_BARRIER : OMP_IMPLICIT_BARRIER;
}

static void scope_enter_plain(struct omp_thread *omp, enum omp_construct construct, uint32_t site, uint64_t time)
{
    struct origin origin = origin_find(omp, site);
    scope_enter(omp, construct, &origin,
                omp_context_define(omp->process->regions, origin.parent, construct, origin.place), time);
}

static void closing_barrier_begin(struct omp_thread *omp, uint64_t time)
{
    if (!scope_top(omp)->membership.region)
        return;
    location_advance(&omp->thread->location, time);
    while (scope_top(omp)->construct != OMP_PARALLEL)
        scope_leave(omp);
    scope_enter_plain(omp, OMP_CLOSING_BARRIER, 0, time);
}

void construct_begin(struct omp_thread *omp, const struct journal_moment *record, uint64_t time)
{
    enum omp_construct construct = barrier_classify(omp, record);
    if (construct == OMP_CLOSING_BARRIER) {
        closing_barrier_begin(omp, time);
    } else if (construct == OMP_IMPLICIT_BARRIER && omp_construct_shares_work(scope_top(omp)->construct)) {
        scope_enter_plain(omp, construct, 0, time);
    } else if (omp_construct_takes_lock(construct)) {
        struct origin origin = origin_find(omp, record->site);
        mutex_request(omp, construct, &origin, time);
    } else if (construct != OMP_PARALLEL && construct != OMP_TASK && construct != OMP_UNTIED_TASK) {
        if (omp_construct_shares_work(construct) || construct == OMP_BARRIER)
            work_leave(omp, time);
        scope_enter_plain(omp, construct, record->site, time);
        if (construct == OMP_FLUSH)
            scope_leave(omp);
    }
}

/* The runtime ends a worksharing construct before the barrier that belongs to it. */
static bool work_has_barrier(struct omp_thread *omp, const struct journal_moment *end, uint64_t time)
{
    uint64_t flushing = 0;
    const struct journal_moment *next = omp_record_as(omp_look_ahead(omp, &flushing), JOURNAL_OMP_BEGIN);
    if (!next || next->time < end->time || barrier_classify(omp, next) != OMP_IMPLICIT_BARRIER)
        return false;
    return next->head.detail == OMP_IMPLICIT_BARRIER ||
           converter_time(omp->thread->converter, next->time - flushing) < time + OMP_ADJACENT_US * UINT64_C(1000);
}

void construct_end(struct omp_thread *omp, const struct journal_moment *record, uint64_t time)
{
    enum omp_construct construct = record->head.detail;
    uint32_t index = omp->scopes->len - 1;
    for (; !omp_construct_is_ended_by(scope_at(omp, index)->construct, construct); index--)
        if (scope_at(omp, index)->construct == OMP_PARALLEL)
            return;
    if (construct == OMP_PARALLEL || (omp_construct_shares_work(construct) && work_has_barrier(omp, record, time)))
        return;
    location_advance(&omp->thread->location, time);
    scopes_leave_to(omp, index);
    if (omp_construct_is_barrier(construct))
        work_leave(omp, time);
}
