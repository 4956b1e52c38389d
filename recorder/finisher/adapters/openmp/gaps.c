/* Constructs in a gap's tree of paths, and after the gap. */
#include "recorder/finisher/adapters/openmp/state.h"
#include "recorder/finisher/convert/gap.h"

static void *fork_place_key(uint64_t master, uint32_t site)
{
    return GSIZE_TO_POINTER(master << 32 | site);
}

void fork_place_note(struct omp_thread *omp, uint64_t master, uint32_t site, struct origin origin)
{
    GHashTable *places = omp->process->fork_places;
    if (!places)
        return;
    struct fork_place *place = g_hash_table_lookup(places, fork_place_key(master, site));
    bool is_ambiguous = place && (place->is_ambiguous || place->origin.parent != origin.parent);
    if (!place)
        g_hash_table_insert(places, fork_place_key(master, site), place = g_new(struct fork_place, 1));
    *place = (struct fork_place){origin, omp->is_worker ? omp->master : omp->thread->index, is_ambiguous};
}

struct fork_place fork_place_find(struct omp_thread *omp, uint64_t master, uint32_t site)
{
    const struct fork_place *place = g_hash_table_lookup(omp->process->fork_places, fork_place_key(master, site));
    omp->is_worker = true;
    if (!place)
        return (struct fork_place){origin_find(omp, site), 0, false};
    omp->master = place->master;
    return *place;
}

void master_write(struct omp_thread *omp)
{
    struct location *location = &omp->thread->location;
    OTF2_EvtWriter_ParameterUnsignedInt(location->writer, NULL, location->time, PARAMETER_MASTER, omp->master);
    omp->has_named_master = true;
}

static void scope_enter_at(struct omp_thread *omp, enum omp_construct construct, enum omp_part part,
                           struct origin origin, uint64_t time)
{
    struct omp_regions *regions = omp->process->regions;
    scope_enter(omp, construct, &origin,
                part == OMP_PART_FOLLOW_UP ? omp_follow_up_define(regions, origin.parent, construct, origin.place)
                                           : omp_context_define(regions, origin.parent, construct, origin.place),
                time);
}

/* Only now does it show that a barrier is explicit, and so no part of the worksharing construct that the thread is in.
 */
static struct origin origin_find_beside(struct omp_thread *omp, uint32_t site, const struct context **lead_in)
{
    struct thread *thread = omp->thread;
    struct scope work = *scope_top(omp);
    const struct context *before = thread_call(thread)->context->parent;
    uint32_t depth = thread->depth;
    thread->depth = work.depth - 1;
    g_array_set_size(omp->scopes, omp->scopes->len - 1);
    struct origin origin = origin_find(omp, site);
    *lead_in = burst_place(thread, origin_find(omp, 0).parent, before, origin.parent) ?: *lead_in;
    thread->depth = depth;
    g_array_append_val(omp->scopes, work);
    return origin;
}

/* Any but a parallel region or a task. */
static void construct_enter(struct omp_thread *omp, const struct journal_omp_scope *record, uint64_t time)
{
    enum omp_construct construct = barrier_classify(omp, (const struct journal_moment *)record);
    bool is_in_work = omp_construct_shares_work(scope_top(omp)->construct);
    const struct context *lead_in = origin_find(omp, 0).parent;
    struct origin origin = is_in_work && construct == OMP_BARRIER
                               ? origin_find_beside(omp, record->site, &lead_in)
                               : origin_find(omp, is_in_work && construct == OMP_IMPLICIT_BARRIER ? 0 : record->site);
    if (record->part == OMP_PART_LEAD_IN)
        scope_enter(omp, construct, &origin, lead_in, time);
    else
        scope_enter_at(omp, request_classify(construct, origin.entry), record->part, origin, time);
}

static bool scope_is_sound(const struct thread *thread, const struct journal_omp_scope *scope)
{
    enum omp_construct construct = scope->head.detail;
    if (scope->part == OMP_PART_FOLLOW_UP)
        return omp_construct_takes_lock(construct) && construct != OMP_ATOMIC;
    return construct < OMP_CONSTRUCT_COUNT && (scope->part != OMP_PART_LEAD_IN || thread->depth > 0);
}

void scope_resume(struct omp_thread *omp, const struct journal_omp_scope *record, uint64_t time)
{
    enum omp_construct construct = record->head.detail;
    if (record->part == OMP_PART_FORK || record->part == OMP_PART_LEAD_IN || !scope_is_sound(omp->thread, record))
        return;
    if (construct == OMP_PARALLEL)
        omp_team_resume(omp, record, time);
    else if (omp_construct_is_task(construct))
        task_start(omp, record->id, time);
    else if (omp_construct_is_barrier(construct))
        construct_begin(omp, (const struct journal_moment *)record, time);
    else
        construct_enter(omp, record, time);
}

static void region_enter(struct omp_thread *omp, const struct journal_omp_scope *key)
{
    struct fork_place place = key->part == OMP_PART_WORKER ? fork_place_find(omp, key->master, key->site)
                                                           : (struct fork_place){.origin = origin_find(omp, key->site)};
    if (key->part != OMP_PART_WORKER)
        fork_place_note(omp, key->master, key->site, place.origin);
    omp->is_ambiguous |= place.is_ambiguous;
    scope_enter_at(omp, OMP_PARALLEL, OMP_PART_WHOLE, place.origin, 0);
    scope_top(omp)->membership.region = thread_call(omp->thread)->context;
}

void omp_gap_enter(void *state, struct thread *thread, struct gap_path *path)
{
    struct omp_thread *omp = state;
    const struct journal_omp_scope *key = (const struct journal_omp_scope *)path->key;
    if (record_size(&key->head) < offsetof(struct journal_omp_scope, id) || !scope_is_sound(thread, key)) {
        record_stream_reject(&thread->stream);
        return;
    }
    scopes_catch_up(omp);
    if (key->part == OMP_PART_FORK) {
        path->kind = "omp_fork";
    } else if (key->head.detail == OMP_PARALLEL) {
        region_enter(omp, key);
    } else if (omp_construct_is_task(key->head.detail)) {
        struct origin origin = {origin_find(omp, key->site).place, .parent = scope_top(omp)->membership.region};
        scope_enter_at(omp, key->head.detail, OMP_PART_WHOLE, origin, 0);
    } else {
        construct_enter(omp, key, 0);
    }
}

void omp_gap_begin(void *state, struct thread *thread)
{
    (void)thread;
    scopes_catch_up(state);
    scopes_leave_to(state, 1);
    mutexes_forget(state);
}

void omp_gap_survey(void *state, struct thread *thread)
{
    struct omp_thread *omp = state;
    if (!omp->is_worker)
        return;
    /* Its master may have reached a region for the first time since the gap began. */
    gap_place_paths(thread);
    for (struct gap_path *path = thread->gap->paths; path < thread->gap->paths + thread->gap->path_count; path++) {
        if (!path->call.context)
            path->context = NULL;
    }
    master_write(omp);
    if (omp->is_ambiguous && !omp->process->has_warned)
        thread_write_warning(thread, "a parallel region was reached through several annotated regions or outer "
                                     "constructs. In gaps, its workers' time counts for only one of those call paths");
    omp->process->has_warned |= omp->is_ambiguous;
}
