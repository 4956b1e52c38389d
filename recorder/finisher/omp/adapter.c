#include "recorder/finisher/omp/adapter.h"

#include "recorder/finisher/omp/state.h"
#include "recorder/finisher/report.h"

static const struct journal_omp_runtime *process_find_runtime(const struct process *process)
{
    const struct journal_omp_runtime *found = NULL;
    for (guint i = 0; process && i < process->adapter_records->len; i++) {
        const struct journal_omp_runtime *record = process->adapter_records->pdata[i];
        if (record->head.kind == JOURNAL_OMP_RUNTIME && record_text(&record->head, record->reason) &&
            (!found || found->head.detail == OMP_RUNTIME_KEPT))
            found = record;
    }
    return found;
}

static void *world_open(const struct conversion *conversion, const struct rank *ranks, uint32_t rank_count)
{
    const struct journal_omp_runtime *choices[UINT8_MAX + 1] = {0};
    for (uint32_t i = rank_count; i-- > 0;) {
        const struct journal_omp_runtime *runtime = process_find_runtime(ranks[i].process);
        if (runtime)
            choices[runtime->head.detail] = runtime;
    }
    if (choices[OMP_RUNTIME_SUBSTITUTED])
        report("OpenMP ran on LLVM's libomp, as GCC's libgomp cannot be recorded. --keep-libgomp prevents that.");
    if (choices[OMP_RUNTIME_KEPT])
        report("warning: OpenMP ran on GCC's libgomp and is not recorded: %s.", choices[OMP_RUNTIME_KEPT]->reason);
    return conversion->definitions;
}

static void *process_open(void *definitions, struct converter *converter)
{
    const struct journal_omp_runtime *runtime = process_find_runtime(converter->rank->process);
    if (!runtime || runtime->head.detail == OMP_RUNTIME_KEPT)
        return NULL;
    threads_order(converter);
    struct omp_process *process = g_new(struct omp_process, 1);
    *process = (struct omp_process){.converter = converter,
                                    .threads = g_new0(struct omp_thread, converter->thread_count),
                                    .regions = omp_regions_new(definitions),
                                    .locks = locks_new(converter->rank->process, definitions),
                                    .forks = forks_gather(converter),
                                    .tasks = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                    .storage = g_hash_table_new(NULL, NULL),
                                    .holders = g_hash_table_new(NULL, NULL)};
    return process;
}

static void process_close(void *state)
{
    struct omp_process *process = state;
    for (uint32_t i = 0; i < process->converter->thread_count; i++)
        g_array_unref(process->threads[i].scopes);
    g_free(process->threads);
    omp_regions_free(process->regions);
    locks_free(process->locks);
    g_hash_table_unref(process->forks);
    g_hash_table_unref(process->tasks);
    g_hash_table_unref(process->storage);
    g_hash_table_unref(process->holders);
    g_free(process);
}

static void *thread_open(void *state, struct thread *thread)
{
    struct omp_process *process = state;
    struct omp_thread *omp = &process->threads[thread->index];
    *omp = (struct omp_thread){.process = process, .thread = thread};
    scopes_init(omp);
    return omp;
}

static void thread_take(void *state, struct thread *thread, const struct journal_head *head)
{
    struct omp_thread *omp = state;
    const void *record = head;
    if (head->kind > JOURNAL_OMP_RELEASED || head->detail >= OMP_CONSTRUCT_COUNT)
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
           construct == OMP_TASKGROUP || construct == OMP_SET_LOCK || construct == OMP_SET_NEST_LOCK;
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
    [JOURNAL_OMP_DEPENDENCE] = sizeof(struct journal_omp_dependence),
};

const void *omp_record_as(const struct journal_head *head, enum journal_omp_kind kind)
{
    return head && head->kind == kind && record_size(head) >= sizes[kind] ? head : NULL;
}

const struct adapter omp_adapter = {.first_kind = JOURNAL_OMP_FORK,
                                    .last_timed_kind = JOURNAL_OMP_LAST_TIMED,
                                    .last_kind = JOURNAL_OMP_LAST,
                                    .sizes = sizes,
                                    .world_open = world_open,
                                    .process_open = process_open,
                                    .process_close = process_close,
                                    .thread_open = thread_open,
                                    .thread_take = thread_take,
                                    .thread_end = thread_end};
