/*
 * Every task has a call stack of its own, which starts at the parallel region: where a task happens to run is the
 * scheduler's choice, and recursion would otherwise give every depth its own call paths.
 */
#include "analyzer/read/events/call_stack.h"

#define TASK EVENT, OTF2_CommRef team, uint32_t creator, uint32_t generation

static uint64_t task_id(const struct reader *reader, OTF2_CommRef team, uint32_t creator, uint32_t generation)
{
    enum { CREATOR_BITS = 12 };
    return generation ? id_pair((team << CREATOR_BITS ^ creator) & INT32_MAX, generation)
                      : team_events_implicit_task(reader);
}

void on_ThreadTaskCreate(TASK)
{
    struct reader *reader = reader_at(data, tick);
    struct moment now = {reader->index, reader_mark(reader)};
    *array_push(&reader->location->records.tasks) =
        (struct task){task_id(reader, team, creator, generation), reader->tasking.current, now};
}

void on_ThreadTaskComplete(TASK)
{
    struct reader *reader = reader_at(data, tick);
    struct moment now = {reader->index, reader_mark(reader)};
    *array_push(&reader->location->records.signals) = (struct signal){
        .object = task_id(reader, team, creator, generation), .kind = PATAN_OMP_TASKWAIT, .moment = now};
    reader->tasking.is_complete = !reader->stack.count && !reader->is_in_gap && generation &&
                                  task_id(reader, team, creator, generation) == reader->tasking.current;
}

/* Leaves the reader with an empty stack, which may be a used one. */
static void task_suspend(struct reader *reader)
{
    struct tasking *tasking = &reader->tasking;
    if (!tasking->unused.count) {
        *array_push(&tasking->unused) = tasking->suspended.count;
        *array_push(&tasking->suspended) = (struct suspended_task){0};
    }
    uint32_t slot = tasking->unused.items[--tasking->unused.count];
    frame_array spare = tasking->suspended.items[slot].stack;
    tasking->suspended.items[slot] =
        (struct suspended_task){reader->stack, reader->node, reader->location->timeline.entries.count};
    id_map_put(&tasking->suspended_by_task, tasking->current, slot);
    reader->stack = spare;
}

/* Expects an empty stack. Returns the position at which the task was suspended. */
static uint32_t task_resume(struct reader *reader, uint32_t slot)
{
    struct suspended_task *task = &reader->tasking.suspended.items[slot];
    frame_array spare = reader->stack;
    reader->stack = task->stack;
    task->stack = spare;
    *array_push(&reader->tasking.unused) = slot;
    return task->switched_away;
}

void task_events_note_resumed(struct reader *reader)
{
    if (G_UNLIKELY(reader->is_in_gap))
        id_map_put(&reader->tasking.resumed, reader->tasking.current, 0);
}

static void task_switch(struct reader *reader, uint64_t next)
{
    struct location *location = reader->location;
    struct tasking *tasking = &reader->tasking;
    tasking->is_complete = false;
    if (next == tasking->current)
        return;
    location->timeline.has_tasks = true;
    bool finished = !reader->stack.count && tasking->current != team_events_implicit_task(reader);
    uint32_t slot = id_map_take(&tasking->suspended_by_task, next);
    uint32_t placeholder = reader->definitions->placeholder_region;
    uint32_t node = slot != NONE ? tasking->suspended.items[slot].node
                                 : reader_child(reader, team_events_construct(reader), placeholder, NONE);
    if (finished && slot != NONE)
        reader_relabel_burst(reader, node);
    else if (!finished)
        task_suspend(reader);

    reader->node = node;
    reader->burst = reader_append(reader, ENTRY_SWITCH);
    tasking->current = next;
    tasking->is_unknown = slot == NONE;
    task_events_note_resumed(reader);
    if (slot == NONE && !reader->is_in_gap)
        *array_push(&location->records.task_starts) =
            (struct task){.id = next, .created = {reader->index, reader->burst}};
    if (slot != NONE)
        id_map_put(&location->timeline.distant_leaves, task_resume(reader, slot), reader->burst);
    else
        *array_push(&reader->stack) = (struct frame){.node = node,
                                                     .region = placeholder,
                                                     .context = OTF2_UNDEFINED_CALLING_CONTEXT,
                                                     .enter = reader->burst,
                                                     .completed = NONE};
    if (reader->stack.count && reader->stack.items[0].region == placeholder)
        *array_push(&location->resumptions) = (struct resumption){next, reader->burst};
}

void on_ThreadTaskSwitch(TASK)
{
    struct reader *reader = reader_at(data, tick);
    task_switch(reader, task_id(reader, team, creator, generation));
}

void task_events_return(struct reader *reader)
{
    reader->tasking.is_complete = false;
    if (id_map_get(&reader->tasking.suspended_by_task, team_events_implicit_task(reader)) != NONE)
        task_switch(reader, team_events_implicit_task(reader));
}

void task_events_begin(struct reader *reader, uint32_t region)
{
    struct location *location = reader->location;
    reader->tasking.is_unknown = false;
    if (reader_region(reader, region)->role != ROLE_TASK || reader->stack.count != 1)
        return;
    reader->stack.count = 0;
    location->resumptions.count--;
    if (reader->is_in_gap)
        array_last(&location->timeline.entries)->node = team_events_construct(reader);
    reader_relabel_burst(reader, team_events_construct(reader));
    if (reader_region(reader, region)->untied)
        id_map_put(&location->start_by_task, reader->tasking.current, location->timeline.entries.count);
}

/* A trace that ends within a task must still close the calls of the thread's own. */
void task_events_finish(struct reader *reader)
{
    struct tasking *tasking = &reader->tasking;
    uint32_t slot = id_map_take(&tasking->suspended_by_task, team_events_implicit_task(reader));
    if (slot != NONE) {
        for (; reader->stack.count; reader->damage->counts[DAMAGE_LEFT_OPEN]++)
            reader_leave(reader);
        reader->node = tasking->suspended.items[slot].node;
        reader->burst = reader_append(reader, ENTRY_SWITCH);
        id_map_put(&reader->location->timeline.distant_leaves, task_resume(reader, slot), reader->burst);
    }
    array_each (task, &tasking->suspended)
        array_free(&task->stack);
    array_free(&tasking->suspended);
    array_free(&tasking->unused);
    id_map_free(&tasking->suspended_by_task);
    id_map_free(&tasking->resumed);
}
