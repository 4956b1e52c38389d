#include "recorder/finisher/adapters/openmp/adapter.h"

#include "recorder/finisher/adapters/openmp/state.h"
#include "recorder/format/gaps.h"

static bool process_has_openmp(const struct process *process)
{
    for (guint i = 0; i < process->sites->len; i++)
        if (((const struct journal_site *)process->sites->pdata[i])->paradigm == OTF2_PARADIGM_OPENMP)
            return true;
    return false;
}

static void *process_open(void *definitions, struct converter *converter)
{
    if (!process_has_openmp(converter->rank->process))
        return NULL;
    threads_order(converter);
    struct omp_process *process = g_new(struct omp_process, 1);
    *process = (struct omp_process){.converter = converter,
                                    .threads = g_new0(struct omp_thread, converter->thread_count),
                                    .regions = omp_regions_new(definitions),
                                    .locks = locks_new(converter->rank->process, definitions),
                                    .fork_ranges = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                                    .forks = g_hash_table_new_full(NULL, NULL, NULL, fork_free),
                                    .chunks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                                    .tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                    .storage = g_hash_table_new(NULL, NULL),
                                    .holders = g_hash_table_new(NULL, NULL)};
    /* A fork must know its team, and a taskloop its tasks, before any of them has begun. */
    for (uint32_t i = 0; i < converter->thread_count; i++) {
        g_ptr_array_add(process->fork_ranges, fork_ranges_new());
        struct record_stream stream = record_stream_scan(converter->threads[i].stream);
        for (const struct journal_head *head; (head = record_next(&stream));) {
            forks_gather(process, head, i);
            chunks_gather(process->chunks, head);
            if (head->kind == JOURNAL_GAP_BEGIN && !process->fork_places)
                process->fork_places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        }
    }
    forks_prepare(process);
    return process;
}

static void process_close(void *state)
{
    struct omp_process *process = state;
    for (uint32_t i = 0; i < process->converter->thread_count; i++) {
        g_array_unref(process->threads[i].scopes);
        g_hash_table_unref(process->threads[i].nestings);
    }
    g_free(process->threads);
    omp_regions_free(process->regions);
    locks_free(process->locks);
    g_ptr_array_unref(process->fork_ranges);
    g_hash_table_unref(process->forks);
    g_hash_table_unref(process->chunks);
    g_hash_table_unref(process->tasks);
    g_hash_table_unref(process->storage);
    g_hash_table_unref(process->holders);
    g_clear_pointer(&process->fork_places, g_hash_table_unref);
    g_free(process);
}

static void *thread_open(void *state, struct thread *thread)
{
    struct omp_process *process = state;
    struct omp_thread *omp = &process->threads[thread->index];
    *omp = (struct omp_thread){.process = process, .thread = thread, .nestings = g_hash_table_new(NULL, NULL)};
    scopes_init(omp);
    return omp;
}

static void thread_take(void *state, struct thread *thread, const struct journal_head *head)
{
    struct omp_thread *omp = state;
    const void *record = head;
    if (head->kind > (omp->process->fork_places ? JOURNAL_OMP_HELD : JOURNAL_OMP_RELEASED) ||
        head->detail >= OMP_CONSTRUCT_COUNT)
        return;
    scopes_catch_up(omp);
    uint64_t time = converter_time(thread->converter, record_tick(head));
    switch (head->kind) {
    case JOURNAL_OMP_FORK:
        omp_team_fork(omp, record, time);
        break;
    case JOURNAL_OMP_MEMBER:
        omp_team_begin(omp, record, time);
        break;
    case JOURNAL_OMP_JOIN:
        omp_team_join(omp, time);
        break;
    case JOURNAL_OMP_BEGIN:
        construct_begin(omp, record, time);
        break;
    case JOURNAL_OMP_END:
        construct_end(omp, record, time);
        break;
    case JOURNAL_OMP_TASK:
        task_create(omp, record, time);
        break;
    case JOURNAL_OMP_SWITCH:
        task_switch(omp, record, time);
        break;
    case JOURNAL_OMP_ACQUIRED:
        mutex_acquire(omp, record, time);
        break;
    case JOURNAL_OMP_TEAM:
        omp->team_size = ((const struct journal_omp_team *)record)->size;
        omp->fork_site = ((const struct journal_omp_team *)record)->site;
        omp->fork_time = time;
        break;
    case JOURNAL_OMP_JOINED:
        omp_team_release(omp->process, ((const struct journal_omp_object *)record)->id, time);
        break;
    case JOURNAL_OMP_SCOPE:
        scope_resume(omp, record, time);
        break;
    case JOURNAL_OMP_HELD:
        mutex_resume(omp, record);
        break;
    default:
        mutex_release(omp, record, time);
        break;
    }
}

static void thread_end(void *state, struct thread *thread)
{
    struct omp_thread *omp = state;
    scopes_catch_up(omp);
    while (omp->scopes->len > 1) {
        thread_abandon(thread, scope_top(omp)->depth);
        OTF2_AttributeList_AddUint8(thread->location.attributes, ATTRIBUTE_UNFINISHED, 1);
        scope_leave(omp);
    }
}

bool omp_thread_is_waiting(const struct thread *thread)
{
    size_t row = 0;
    while (adapters[row] != &omp_adapter)
        row++;
    const struct omp_thread *omp = thread->adapter_states[row];
    if (!omp || scope_top(omp)->depth != thread->depth)
        return false;
    enum omp_construct construct = scope_top(omp)->construct;
    return (construct >= OMP_BARRIER && construct <= OMP_CLOSING_BARRIER) || construct == OMP_TASKWAIT ||
           construct == OMP_TASKGROUP || construct == OMP_TASKLOOP || construct == OMP_SET_LOCK ||
           construct == OMP_SET_NEST_LOCK;
}

static const uint16_t sizes[UINT8_MAX + 1] = {
    [JOURNAL_OMP_FORK] = sizeof(struct journal_omp_object),
    [JOURNAL_OMP_MEMBER] = sizeof(struct journal_omp_member),
    [JOURNAL_OMP_JOIN] = sizeof(struct journal_moment),
    [JOURNAL_OMP_BEGIN] = sizeof(struct journal_moment),
    [JOURNAL_OMP_END] = sizeof(struct journal_moment),
    [JOURNAL_OMP_TASK] = sizeof(struct journal_omp_object),
    [JOURNAL_OMP_SWITCH] = sizeof(struct journal_omp_switch),
    [JOURNAL_OMP_ACQUIRED] = sizeof(struct journal_omp_object),
    [JOURNAL_OMP_RELEASED] = sizeof(struct journal_omp_object),
    [JOURNAL_OMP_TEAM] = sizeof(struct journal_omp_team),
    [JOURNAL_OMP_JOINED] = sizeof(struct journal_omp_object),
    [JOURNAL_OMP_SCOPE] = sizeof(struct journal_omp_scope),
    [JOURNAL_OMP_HELD] = sizeof(struct journal_omp_object),
    [JOURNAL_OMP_DEPENDENCE] = sizeof(struct journal_omp_dependence),
    [JOURNAL_OMP_CHUNK] = sizeof(struct journal_omp_chunk),
};

const void *omp_record_as(const struct journal_head *head, enum journal_omp_kind kind)
{
    return head && head->kind == kind && record_size(head) >= sizes[kind] ? head : NULL;
}

const struct adapter omp_adapter = {.first_kind = JOURNAL_OMP_FORK,
                                    .last_timed_kind = JOURNAL_OMP_LAST_TIMED,
                                    .last_kind = JOURNAL_OMP_LAST,
                                    .sizes = sizes,

                                    .process_open = process_open,
                                    .process_close = process_close,
                                    .thread_open = thread_open,
                                    .thread_take = thread_take,
                                    .gap_begin = omp_gap_begin,
                                    .gap_enter = omp_gap_enter,
                                    .gap_survey = omp_gap_survey,
                                    .thread_end = thread_end};
