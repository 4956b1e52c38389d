/* Locks, barriers, conditions and joins: the calls in which a thread may wait for another, and what ends such waits. */
#include "analyzer/read/events/reader.h"

static struct sync *add_sync(struct reader *reader, patan_sync_kind kind, uint64_t object, uint32_t order)
{
    struct moment call = reader_call(reader);
    if (G_UNLIKELY(reader->is_in_gap) && reader->stack.count) {
        call.position = array_last(&reader->stack)->enter;
        array_last(&reader->stack)->referred_to = true;
    }
    struct sync *sync = array_push(&reader->location->records.syncs);
    *sync = (struct sync){.object = object,
                          .order = order,
                          .kind = kind,
                          .is_cut = reader->is_in_gap,
                          .call = call,
                          .end = reader_mark(reader),
                          .awaited.location = NONE};
    return sync;
}

static void add_signal(struct reader *reader, patan_sync_kind kind, uint64_t object, uint32_t order, uint32_t position)
{
    *array_push(&reader->location->records.signals) = (struct signal){object, order, kind, {reader->index, position}};
}

void on_ThreadAcquireLock(EVENT, OTF2_Paradigm model, uint32_t lock, uint32_t order)
{
    struct reader *reader = reader_at(data, tick);
    patan_sync_kind kind;
    switch (reader->location->tree.nodes.items[reader->node].kind) {
    case METRIC_OMP_CRITICAL:
        kind = PATAN_OMP_CRITICAL;
        break;
    case METRIC_OMP_LOCK_API:
        kind = PATAN_OMP_LOCK;
        break;
    case METRIC_OMP_ORDERED:
        kind = PATAN_OMP_ORDERED;
        break;
    case METRIC_PTHREAD_LOCK_API:
        kind = PATAN_PTHREAD_LOCK;
        break;
    default:
        return;
    }
    add_sync(reader, kind, id_pair(model, lock), order)->name =
        id_map_get(&reader->definitions->raw.strings.by_id, attribute_value(reader, attributes, ATTRIBUTE_LOCK_NAME));
}

void on_ThreadReleaseLock(EVENT, OTF2_Paradigm model, uint32_t lock, uint32_t order)
{
    struct reader *reader = reader_at(data, tick);
    /* An entry of its own, since a leave at the same moment would already be at the caller's node. */
    add_signal(reader, PATAN_OMP_LOCK, id_pair(model, lock), order, reader_append(reader, ENTRY_SWITCH));
}

void on_ThreadCreate(EVENT, OTF2_CommRef contingent, uint64_t sequence)
{
    struct reader *reader = reader_at(data, tick);
    add_signal(reader, PATAN_PTHREAD_JOIN, id_pair(contingent, sequence), ORDER_OF_CREATION, reader_mark(reader));
}

void on_ThreadBegin(EVENT, OTF2_CommRef contingent, uint64_t sequence)
{
    reader_at(data, tick)->location->thread_id = id_pair(contingent, sequence);
}

void on_ThreadEnd(EVENT, OTF2_CommRef contingent, uint64_t sequence)
{
    struct reader *reader = reader_at(data, tick);
    add_signal(reader, PATAN_PTHREAD_JOIN, id_pair(contingent, sequence), 0, reader_mark(reader));
}

void on_ThreadWait(EVENT, OTF2_CommRef contingent, uint64_t sequence)
{
    add_sync(reader_at(data, tick), PATAN_PTHREAD_JOIN, id_pair(contingent, sequence), 0);
}

static void end_pthread_call(struct reader *reader, enum region_role role, const attribute_array *attributes)
{
    uint64_t object = attribute_value(reader, attributes, ATTRIBUTE_OBJECT);
    if (object == NO_VALUE)
        return;
    if (role == ROLE_CONDITION_SIGNAL)
        add_signal(reader, PATAN_PTHREAD_CONDITION, object, 0, reader_call(reader).position);
    else
        add_sync(reader, role == ROLE_CONDITION_WAIT ? PATAN_PTHREAD_CONDITION : PATAN_PTHREAD_BARRIER, object, 0);
}

void sync_events_end_call(struct reader *reader, enum region_role role, const attribute_array *attributes)
{
    if (G_UNLIKELY(reader->is_in_gap) &&
        reader->location->timeline.entries.items[array_last(&reader->stack)->enter].time == reader->now)
        return;
    if (role == ROLE_TEAM_BARRIER && reader->teams.count) {
        struct team_frame *team = array_last(&reader->teams);
        bool is_explicit = reader->location->tree.nodes.items[reader->node].kind == METRIC_OMP_EBARRIER;
        add_sync(reader, is_explicit ? PATAN_OMP_BARRIER : PATAN_OMP_IMPLICIT_BARRIER, team->membership,
                 team->barriers++);
    } else if (role == ROLE_TASKWAIT || role == ROLE_TASKGROUP) {
        add_sync(reader, role == ROLE_TASKWAIT ? PATAN_OMP_TASKWAIT : PATAN_OMP_TASKGROUP, reader->tasking.current, 0)
            ->may_have_older_children = id_map_take(&reader->tasking.resumed, reader->tasking.current) != NONE;
    } else if (role == ROLE_CONDITION_WAIT || role == ROLE_CONDITION_SIGNAL || role == ROLE_THREAD_BARRIER) {
        end_pthread_call(reader, role, attributes);
    } else if (role == ROLE_SPIN) {
        add_signal(reader, PATAN_PTHREAD_CONDITION, SPIN_OBJECT, 0, reader_call(reader).position);
        add_sync(reader, PATAN_PTHREAD_CONDITION, SPIN_OBJECT, 0);
    }
}
