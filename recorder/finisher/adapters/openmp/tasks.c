/* Explicit tasks. An untied one leaves its region when it is put aside, and enters it again wherever it goes on. */
#include "recorder/finisher/adapters/openmp/state.h"

struct task {
    struct task_name name;
    enum omp_construct construct;
    const struct named_frame *place;
};

static const char *dependence_name(uint8_t type)
{
    static const char *const names[] = {[OMP_DEPEND_IN] = "in",
                                        [OMP_DEPEND_OUT] = "out",
                                        [OMP_DEPEND_INOUT] = "inout",
                                        [OMP_DEPEND_MUTEXINOUTSET] = "mutexinoutset",
                                        [OMP_DEPEND_INOUTSET] = "inoutset"};
    return type < G_N_ELEMENTS(names) && names[type] ? names[type] : "other";
}

static uint32_t storage_number(GHashTable *storage, uint64_t address)
{
    void *number = g_hash_table_lookup(storage, GSIZE_TO_POINTER(address));
    if (!number) {
        number = GUINT_TO_POINTER(g_hash_table_size(storage) + 1);
        g_hash_table_insert(storage, GSIZE_TO_POINTER(address), number);
    }
    return GPOINTER_TO_UINT(number);
}

static void dependences_describe(struct omp_thread *omp)
{
    /* Keeps the string within one of OTF2's definition chunks. */
    enum { TEXT_LENGTH_MAX = 64 * 1024 };
    if (!omp_record_as(omp_look_ahead(omp, NULL), JOURNAL_OMP_DEPENDENCE))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    struct record_stream stream = omp->thread->stream;
    for (const struct journal_head *head;
         (head = record_next(&stream)) && (head->kind == JOURNAL_FLUSH || !record_tick(head));) {
        const struct journal_omp_dependence *dependence = omp_record_as(head, JOURNAL_OMP_DEPENDENCE);
        if (dependence && text->len < TEXT_LENGTH_MAX)
            g_string_append_printf(text, "%s%s:%u", text->len ? " " : "", dependence_name(head->detail),
                                   storage_number(omp->process->storage, dependence->address));
    }
    OTF2_AttributeList_AddStringRef(omp->thread->location.attributes, ATTRIBUTE_DEPENDENCES,
                                    string_define(omp->process->converter->conversion->definitions, text->str));
}

/* Outside parallel regions, a thread is a team by itself. */
static void thread_form_own_team(struct omp_thread *omp)
{
    OTF2_CommRef team = omp_team_define(omp->process->converter, &omp->thread->index, 1);
    for (guint i = 0; i < omp->scopes->len; i++)
        scope_at(omp, i)->membership.team = scope_at(omp, i)->task.team = team;
}

void chunks_gather(GHashTable *chunks, const struct journal_head *head)
{
    const struct journal_omp_chunk *chunk = omp_record_as(head, JOURNAL_OMP_CHUNK);
    if (!chunk)
        return;
    GArray *ids = g_hash_table_lookup(chunks, GSIZE_TO_POINTER(chunk->loop));
    if (!ids) {
        ids = g_array_new(FALSE, FALSE, sizeof chunk->id);
        g_hash_table_insert(chunks, GSIZE_TO_POINTER(chunk->loop), ids);
    }
    g_array_append_vals(ids, &chunk->id, 1);
}

static struct task *task_define(struct omp_thread *omp, enum omp_construct construct, uint32_t number, uint64_t id)
{
    if (scope_top(omp)->membership.team == OTF2_UNDEFINED_COMM)
        thread_form_own_team(omp);
    const struct scope *top = scope_top(omp);
    const struct site *site = converter_site(omp->thread->converter, number);
    struct task *task = g_new(struct task, 1);
    *task = (struct task){{top->membership.team, top->membership.number, ++omp->generation},
                          construct == OMP_UNTIED_TASK ? OMP_UNTIED_TASK : OMP_TASK,
                          site && site->caller.label ? &site->caller : top->place};
    g_hash_table_insert(omp->process->tasks, GSIZE_TO_POINTER(id), task);
    return task;
}

static void task_add(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t id, uint64_t time)
{
    const struct task *task = task_define(omp, record->head.detail, record->site, id);
    struct location *location = &omp->thread->location;
    location_advance(location, time);
    dependences_describe(omp);
    OTF2_EvtWriter_ThreadTaskCreate(location->writer, location->attributes, location->time, task->name.team,
                                    task->name.creator, task->name.generation);
}

void task_create(struct omp_thread *omp, const struct journal_omp_object *record, uint64_t time)
{
    if (record->head.detail != OMP_TASKLOOP) {
        task_add(omp, record, record->id, time);
        return;
    }
    const GArray *ids = g_hash_table_lookup(omp->process->chunks, GSIZE_TO_POINTER(record->id));
    for (guint i = 0; ids && i < ids->len; i++)
        task_add(omp, record, g_array_index(ids, uint64_t, i), time);
}

/* The number of scopes up to and including a task's, or 0 if the thread is not running it in its present team. */
static uint32_t scopes_count_to_task(const struct omp_thread *omp, uint64_t id)
{
    for (uint32_t count = omp->scopes->len;; count--) {
        const struct scope *scope = scope_at(omp, count - 1);
        if (scope->construct == OMP_PARALLEL)
            return id ? 0 : count;
        if (id && scope->id == id)
            return count;
    }
}

/* Leaves the tasks on top of one, but not the constructs that it is in. Returns false if it is not running. */
static bool task_uncover(struct omp_thread *omp, uint64_t id)
{
    uint32_t count = scopes_count_to_task(omp, id);
    if (count == 0)
        return false;
    while (count < omp->scopes->len && !scope_is_task(scope_at(omp, count)))
        count++;
    scopes_leave_to(omp, count);
    return true;
}

/* A task that was created in a gap is named as if this thread had created it. */
void task_start(struct omp_thread *omp, uint64_t id, uint64_t time)
{
    const struct task *task = g_hash_table_lookup(omp->process->tasks, GSIZE_TO_POINTER(id));
    if (!task && id && omp->process->fork_places)
        task = task_define(omp, omp_task_construct(id), omp_task_site(id), id);
    if (!task)
        return;
    if (scope_top(omp)->membership.team == OTF2_UNDEFINED_COMM)
        thread_form_own_team(omp);
    struct location *location = &omp->thread->location;
    OTF2_EvtWriter_ThreadTaskSwitch(location->writer, NULL, location->time, task->name.team, task->name.creator,
                                    task->name.generation);
    const struct context *suspended = location->context;
    struct origin origin = {.place = task->place, .parent = scope_top(omp)->membership.region};
    location->context = origin.parent;
    struct scope *scope =
        scope_enter(omp, task->construct, &origin,
                    omp_context_define(omp->process->regions, origin.parent, task->construct, task->place), time);
    scope->task = task->name;
    scope->id = id;
    scope->resumes = suspended;
}

/* The last part of an untied task may run on another thread than the one that reports its completion. */
static void task_complete(struct omp_thread *omp, uint64_t id)
{
    const struct task *task = g_hash_table_lookup(omp->process->tasks, GSIZE_TO_POINTER(id));
    if (!task)
        return;
    struct location *location = &omp->thread->location;
    uint32_t count = scopes_count_to_task(omp, id);
    if (count > 0) {
        scopes_leave_to(omp, count);
        scope_complete_task(omp);
    } else {
        OTF2_EvtWriter_ThreadTaskComplete(location->writer, NULL, location->time, task->name.team, task->name.creator,
                                          task->name.generation);
    }
    g_hash_table_remove(omp->process->tasks, GSIZE_TO_POINTER(id));
}

/*
 * The runtime does not always report the end of an untied task's part, which then shows only when a task beneath it
 * acts. Only an untied task gives way to one that is running already.
 */
void task_switch(struct omp_thread *omp, const struct journal_omp_switch *record, uint64_t time)
{
    location_advance(&omp->thread->location, time);
    if (record->head.detail) {
        task_complete(omp, record->prior);
        return;
    }
    if (scope_top(omp)->construct == OMP_UNTIED_TASK) {
        if (task_uncover(omp, record->next))
            return;
        task_uncover(omp, record->prior);
    }
    task_start(omp, record->next, time);
}
