/* Forks, teams and joins. */
#include "recorder/finisher/adapters/openmp/state.h"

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

static const struct journal_omp_member *stream_find_member(struct record_stream stream)
{
    for (const struct journal_head *head; (head = record_next(&stream));)
        if (head->kind == JOURNAL_OMP_MEMBER)
            return omp_record_as(head, JOURNAL_OMP_MEMBER);
    return NULL;
}

void threads_order(struct converter *converter)
{
    g_autoptr(GArray) worker_starts = g_array_new(FALSE, FALSE, sizeof(struct worker_start));
    g_autoptr(GPtrArray) slots = g_ptr_array_new();
    for (uint32_t i = 1; i < converter->thread_count; i++) {
        const struct journal_omp_member *first = stream_find_member(record_stream_scan(converter->threads[i].stream));
        if (!first || first->number == 0)
            continue;
        struct worker_start worker_start = {first->fork, first->number, converter->threads[i]};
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

void forks_gather(GHashTable *forks, const struct journal_head *head, uint32_t thread)
{
    /* Far beyond any runtime's limit. */
    enum { TEAM_SIZE_MAX = 1 << 20 };
    const struct journal_omp_object *fork = omp_record_as(head, JOURNAL_OMP_FORK);
    const struct journal_omp_member *member = omp_record_as(head, JOURNAL_OMP_MEMBER);
    if (fork && fork->id)
        forks_add_member(forks, fork->id, 0, thread);
    else if (member && member->fork && member->number > 0 && member->number < TEAM_SIZE_MAX)
        forks_add_member(forks, member->fork, member->number, thread);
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

void omp_team_fork(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t time)
{
    struct fork *fork = g_hash_table_lookup(omp->process->forks, GSIZE_TO_POINTER(record->id));
    if (!fork)
        return;
    /* A recording may end before every member has begun. */
    for (guint number = fork->members->len; number-- > 0;)
        if (fork_member(fork, number) == ABSENT)
            g_array_remove_index(fork->members, number);
    fork->team = omp_team_define(omp->process->converter, (const uint32_t *)fork->members->data, fork->members->len);
    fork->origin = origin_find(omp, record->site);
    fork->region = omp_context_define(omp->process->regions, fork->origin.parent, OMP_PARALLEL, fork->origin.place);
    omp->latest_fork = record->id;

    struct location *location = &omp->thread->location;
    location_enter_frames(location, time, fork->origin.parent);
    OTF2_EvtWriter_ThreadFork(location->writer, NULL, location->time, OTF2_PARADIGM_OPENMP, fork->members->len);
}

void omp_team_begin(struct omp_thread *omp, const struct journal_omp_member *record, uint64_t time)
{
    bool is_master = record->number == 0;
    uint64_t id = is_master ? omp->latest_fork : record->fork;
    omp->latest_fork = 0;
    const struct fork *fork = g_hash_table_lookup(omp->process->forks, GSIZE_TO_POINTER(id));
    if (!fork || !fork->region)
        return;
    uint32_t number = MIN(record->number, fork->members->len - 1);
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
    OTF2_EvtWriter_ThreadTeamBegin(location->writer, NULL, location->time, fork->team);
    struct scope *scope = scope_enter(omp, OMP_PARALLEL, &fork->origin, fork->region, time);
    scope->membership = (struct membership){fork->team, number, fork->region};
    scope->task = (struct task_name){fork->team, number, 0};
    scope->id = is_master ? id : 0;
}

void omp_team_join(struct omp_thread *omp, uint64_t time)
{
    uint32_t index = omp->scopes->len - 1;
    while (scope_at(omp, index)->construct != OMP_PARALLEL)
        index--;
    void *id = GSIZE_TO_POINTER(scope_at(omp, index)->id);
    const struct fork *fork = g_hash_table_lookup(omp->process->forks, id);
    if (!fork)
        return;

    for (guint number = 1; number < fork->members->len; number++) {
        struct omp_thread *worker = &omp->process->threads[fork_member(fork, number)];
        scopes_catch_up(worker);
        if (worker != omp && worker->scopes->len > 1) {
            location_advance(&worker->thread->location, time);
            scopes_leave_to(worker, 1);
        }
    }
    location_advance(&omp->thread->location, time);
    scopes_leave_to(omp, index);
    g_hash_table_remove(omp->process->forks, id);
}
