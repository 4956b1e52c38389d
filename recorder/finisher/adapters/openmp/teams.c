/* Forks, teams and joins. */
#include "recorder/finisher/adapters/openmp/state.h"
#include "recorder/finisher/convert/gap.h"

#include <stdlib.h>

#define ABSENT UINT32_MAX

/* One execution of a parallel region. */
struct fork {
    GArray *members; /* the indices of its threads, by their number in the team */
    /* The rest is set when the fork is converted. */
    OTF2_CommRef team;
    struct origin origin;
    const struct context *region;
};

/* A worker, by the first region that it works in. */
struct worker_start {
    uint64_t fork;
    uint32_t number;
    struct thread thread;
};

static int worker_start_compare(const void *a, const void *b)
{
    const struct worker_start *left = a, *right = b;
    if (left->fork != right->fork)
        return left->fork < right->fork ? -1 : 1;
    return (left->number > right->number) - (left->number < right->number);
}

/* Whether the record shows its thread in a team. A master's `fork` may not be valid. */
static bool member_read(const struct journal_head *head, uint64_t *fork, uint32_t *number)
{
    const struct journal_omp_member *member = omp_record_as(head, JOURNAL_OMP_MEMBER);
    const struct journal_omp_scope *resumed = omp_record_as(head, JOURNAL_OMP_SCOPE);
    if (!member && (!resumed || resumed->size == 0))
        return false;
    *fork = member ? member->fork : resumed->id;
    *number = member ? member->number : resumed->number;
    return true;
}

void threads_order(struct converter *converter)
{
    g_autoptr(GArray) worker_starts = g_array_new(FALSE, FALSE, sizeof(struct worker_start));
    g_autoptr(GPtrArray) slots = g_ptr_array_new();
    for (uint32_t i = 1; i < converter->thread_count; i++) {
        struct worker_start worker_start = {.thread = converter->threads[i]};
        struct record_stream stream = record_stream_scan(converter->threads[i].stream);
        for (const struct journal_head *head; (head = record_next(&stream));)
            if (member_read(head, &worker_start.fork, &worker_start.number))
                break;
        if (worker_start.number == 0)
            continue;
        g_array_append_val(worker_starts, worker_start);
        g_ptr_array_add(slots, &converter->threads[i]);
    }
    g_array_sort(worker_starts, worker_start_compare);
    for (guint i = 0; i < slots->len; i++) {
        struct thread *slot = slots->pdata[i];
        const struct thread *worker = &g_array_index(worker_starts, struct worker_start, i).thread;
        slot->journal = worker->journal;
        slot->file = worker->file;
        slot->stream = worker->stream;
    }
}

void fork_free(void *data)
{
    struct fork *fork = data;
    g_array_unref(fork->members);
    g_free(fork);
}

static void forks_add_member(GHashTable *forks, uint64_t id, uint32_t number, uint32_t thread)
{
    struct fork *fork = g_hash_table_lookup(forks, GSIZE_TO_POINTER(id));
    if (!fork) {
        fork = g_new0(struct fork, 1);
        fork->members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        g_hash_table_insert(forks, GSIZE_TO_POINTER(id), fork);
    }
    for (uint32_t absent = ABSENT; fork->members->len <= number;)
        g_array_append_val(fork->members, absent);
    g_array_index(fork->members, uint32_t, number) = thread;
}

/* A thread had this number in the teams of all these forks. Most threads need one, however long the run. */
struct fork_range {
    uint64_t first, last;
    uint32_t number;
};

static void ranges_add(GArray *ranges, uint64_t id, uint32_t number)
{
    struct fork_range *latest = ranges->len ? &g_array_index(ranges, struct fork_range, ranges->len - 1) : NULL;
    if (latest && latest->number == number && id > latest->last && id - latest->last == 1)
        latest->last = id;
    else
        g_array_append_vals(ranges, &(struct fork_range){id, id, number}, 1);
}

void forks_gather(struct omp_process *process, const struct journal_head *head, uint32_t thread)
{
    /* Far beyond any runtime's limit. */
    enum { TEAM_SIZE_MAX = 1 << 20 };
    const struct journal_omp_object *fork = omp_record_as(head, JOURNAL_OMP_FORK);
    uint64_t id;
    uint32_t number;
    if (fork && fork->id)
        ranges_add(process->fork_ranges->pdata[thread], fork->id, 0);
    else if (member_read(head, &id, &number) && id && (number > 0 || head->kind == JOURNAL_OMP_SCOPE) &&
             number < TEAM_SIZE_MAX)
        ranges_add(process->fork_ranges->pdata[thread], id, number);
}

/* Ranges that overlap are equal. */
static int range_compare(const void *a, const void *b)
{
    const struct fork_range *left = a, *right = b;
    return (left->first > right->last) - (left->last < right->first);
}

GArray *fork_ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct fork_range));
}

void forks_prepare(struct omp_process *process)
{
    for (guint thread = 0; thread < process->fork_ranges->len; thread++) {
        GArray *ranges = process->fork_ranges->pdata[thread];
        /* A gap may hide a fork from the members of its team. */
        for (guint i = 0; process->fork_places && i < ranges->len; i++) {
            const struct fork_range *range = &g_array_index(ranges, struct fork_range, i);
            for (uint64_t id = range->first; id - range->first <= range->last - range->first; id++)
                forks_add_member(process->forks, id, range->number, thread);
        }
        g_array_sort(ranges, range_compare);
    }
}

static struct fork *fork_find(struct omp_process *process, uint64_t id)
{
    for (guint thread = 0; !process->fork_places && thread < process->fork_ranges->len; thread++) {
        const GArray *ranges = process->fork_ranges->pdata[thread];
        const struct fork_range wanted = {id, id, 0};
        const struct fork_range *range =
            ranges->len ? bsearch(&wanted, ranges->data, ranges->len, sizeof wanted, range_compare) : NULL;
        if (range)
            forks_add_member(process->forks, id, range->number, thread);
    }
    return g_hash_table_lookup(process->forks, GSIZE_TO_POINTER(id));
}

OTF2_CommRef omp_team_define(const struct converter *converter, const uint32_t *threads, uint32_t count)
{
    g_autofree OTF2_LocationRef *members = g_new(OTF2_LocationRef, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = rank_location(converter->rank, threads[i]);
    const struct conversion *conversion = converter->conversion;
    return comms_define_threads(conversion->comms, OTF2_PARADIGM_OPENMP, string_define(conversion->definitions, ""),
                                OTF2_UNDEFINED_COMM, members, count);
}

static uint32_t fork_member(const struct fork *fork, uint32_t number)
{
    return number < fork->members->len ? g_array_index(fork->members, uint32_t, number) : ABSENT;
}

static void fork_define(struct omp_process *process, struct fork *fork, struct origin origin)
{
    /* A recording may end before every member has begun, and a gap may hide some. */
    for (guint number = fork->members->len; number-- > 0;)
        if (fork_member(fork, number) == ABSENT)
            g_array_remove_index(fork->members, number);
    fork->team = omp_team_define(process->converter, (const uint32_t *)fork->members->data, fork->members->len);
    fork->origin = origin;
    fork->region = omp_context_define(process->regions, origin.parent, OMP_PARALLEL, origin.place);
}

void omp_team_fork(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t time)
{
    struct fork *fork = fork_find(omp->process, record->id);
    if (!fork)
        return;
    fork_define(omp->process, fork, origin_find(omp, record->site));
    fork_place_note(omp, omp_id_thread(record->id), record->site, fork->origin);
    omp->latest_fork = record->id;

    struct location *location = &omp->thread->location;
    location_enter_frames(location, time, fork->origin.parent);
    OTF2_EvtWriter_ThreadFork(location->writer, NULL, location->time, OTF2_PARADIGM_OPENMP, fork->members->len);
}

/* Gaps break the rule that the k-th teams of all members belong together. */
static void team_describe(const struct omp_thread *omp, uint64_t id, uint32_t barriers)
{
    OTF2_AttributeList *attributes = omp->thread->location.attributes;
    OTF2_AttributeList_AddUint64(attributes, ATTRIBUTE_FORK, id);
    OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_TEAM_SIZE, omp->team_size);
    if (barriers > 0)
        OTF2_AttributeList_AddUint32(attributes, ATTRIBUTE_BARRIERS, barriers);
}

static void team_enter(struct omp_thread *omp, uint64_t id, uint32_t number, uint32_t barriers, uint64_t time)
{
    bool is_master = number == 0, has_gaps = omp->process->fork_places;
    omp->latest_fork = 0;
    struct fork *fork = g_hash_table_lookup(omp->process->forks, GSIZE_TO_POINTER(id));
    if (fork && has_gaps && !is_master) {
        struct fork_place place = fork_place_find(omp, omp_id_thread(id), omp->fork_site);
        if (!fork->region)
            fork_define(omp->process, fork, place.origin);
    }
    if (!fork || !fork->region)
        return;
    number = MIN(number, fork->members->len - 1);
    while (number > 0 && fork_member(fork, number) != omp->thread->index)
        number--;

    struct location *location = &omp->thread->location;
    if (!is_master) {
        scopes_leave_to(omp, 1);
        thread_abandon(omp->thread, 0);
        location_leave_frames(location);
        /* A worker never enters the frames that led to the fork. */
        location->context = location->enter_leave ? fork->origin.parent : NULL;
    }
    location_advance(location, time);
    /* A reader could not move the begin back to a fork that lies in a gap. */
    if (has_gaps && !is_master && !omp->thread->gap && omp->fork_time)
        OTF2_AttributeList_AddUint64(location->attributes, ATTRIBUTE_SINCE_FORK,
                                     location->time - MIN(omp->fork_time, location->time));
    if (has_gaps && !is_master && !omp->has_named_master)
        master_write(omp);
    if (has_gaps)
        team_describe(omp, id, barriers);
    if (has_gaps && !is_master)
        OTF2_AttributeList_AddCallingContextRef(location->attributes, ATTRIBUTE_CONTEXT,
                                                gap_context(omp->thread, fork->region)->id);
    OTF2_EvtWriter_ThreadTeamBegin(location->writer, location->attributes, location->time, fork->team);
    struct scope *scope = scope_enter(omp, OMP_PARALLEL, &fork->origin, fork->region, time);
    scope->membership = (struct membership){fork->team, number, fork->region};
    scope->task = (struct task_name){fork->team, number, 0};
    scope->id = id;
    scope->is_master = is_master;
}

void omp_team_begin(struct omp_thread *omp, const struct journal_omp_member *record, uint64_t time)
{
    team_enter(omp, record->number == 0 ? omp->latest_fork : record->fork, record->number, 0, time);
}

void omp_team_resume(struct omp_thread *omp, const struct journal_omp_scope *record, uint64_t time)
{
    if (record->number == 0)
        omp_team_fork(omp, &(struct journal_omp_object){.site = record->site, .id = record->id}, time);
    omp->team_size = record->size;
    omp->fork_site = record->site;
    team_enter(omp, record->id, record->number, record->barriers, time);
}

void omp_team_release(struct omp_process *process, uint64_t id, uint64_t time)
{
    const struct fork *fork = g_hash_table_lookup(process->forks, GSIZE_TO_POINTER(id));
    for (guint number = 0; fork && fork->region && number < fork->members->len; number++) {
        struct omp_thread *worker = &process->threads[fork_member(fork, number)];
        scopes_catch_up(worker);
        if (worker->scopes->len > 1 && scope_at(worker, 1)->id == id && !scope_at(worker, 1)->is_master &&
            !worker->thread->gap) {
            location_advance(&worker->thread->location, time);
            scopes_leave_to(worker, 1);
        }
    }
}

void omp_team_join(struct omp_thread *omp, uint64_t time)
{
    uint32_t index = omp->scopes->len - 1;
    while (scope_at(omp, index)->construct != OMP_PARALLEL)
        index--;
    if (!scope_at(omp, index)->is_master)
        return;
    uint64_t id = scope_at(omp, index)->id;
    omp_team_release(omp->process, id, time);
    location_advance(&omp->thread->location, time);
    scopes_leave_to(omp, index);
    /* A worker's gap may end at this very time, and resume the region for no time. */
    if (!omp->process->fork_places)
        g_hash_table_remove(omp->process->forks, GSIZE_TO_POINTER(id));
}
