/* One-sided communication. */
#include "recorder/finisher/adapters/mpi/calls.h"

enum { SYNC_ALL = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY };

/* A window has one lock for each target. */
enum { LOCK_ID = 0 };

/* Counted, since MPI_Win_free keeps the window while another thread may already get its handle. */
struct window {
    OTF2_RmaWinRef id;
    OTF2_CommRef comm;
    OTF2_GroupRef exposure_group;
    OTF2_GroupRef access_group;
    GHashTable *targets; /* of struct target, by rank; only those with open transfers */
};

/* The transfers to one target that no call has yet completed there. */
struct target {
    GArray *ids;
    guint locally_complete; /* so many of the first */
};

static void target_free(void *data)
{
    struct target *target = data;
    g_array_unref(target->ids);
    g_free(target);
}

static void window_clear(void *window)
{
    g_hash_table_unref(((struct window *)window)->targets);
}

void window_release(void *window)
{
    g_rc_box_release_full(window, window_clear);
}

static uint32_t target_remote(int32_t target)
{
    return target == JOURNAL_ANY ? OTF2_UNDEFINED_UINT32 : (uint32_t)target;
}

void window_access(struct mpi_call *call, struct mpi_state *state, struct location *location,
                   const struct journal_access *access)
{
    static const OTF2_RmaAtomicType atomic_types[UINT8_MAX + 1] = {
        [JOURNAL_ACCUMULATE] = OTF2_RMA_ATOMIC_TYPE_ACCUMULATE,
        [JOURNAL_FETCH_AND_ACCUMULATE] = OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE,
        [JOURNAL_COMPARE_AND_SWAP] = OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP,
    };
    struct window *window = g_hash_table_lookup(state->windows, GSIZE_TO_POINTER(access->window));
    if (!window || access->target < 0)
        return;
    call->transfer = (struct transfer){.kind = REQUEST_RMA, .resource = window->id};
    transfer_start(&call->transfer, &state->transfers, location);
    uint64_t id = call->transfer.id;
    if (access->head.detail == JOURNAL_PUT)
        OTF2_EvtWriter_RmaPut(location->writer, NULL, location->time, window->id, access->target, access->sent, id);
    else if (access->head.detail == JOURNAL_GET)
        OTF2_EvtWriter_RmaGet(location->writer, NULL, location->time, window->id, access->target, access->received, id);
    else
        OTF2_EvtWriter_RmaAtomic(location->writer, NULL, location->time, window->id, access->target,
                                 atomic_types[access->head.detail], access->sent, access->received, id);

    struct target *target = g_hash_table_lookup(window->targets, GINT_TO_POINTER(access->target));
    if (!target) {
        target = g_new0(struct target, 1);
        target->ids = g_array_new(FALSE, FALSE, sizeof id);
        g_hash_table_insert(window->targets, GINT_TO_POINTER(access->target), target);
    }
    g_array_append_val(target->ids, id);
    g_hash_table_add(state->transfers.open_accesses, GSIZE_TO_POINTER(id));
}

struct completion {
    const struct window *window;
    enum journal_window_action action;
    struct transfers *transfers;
    struct location *location;
};

/* Returns whether the target is done with. Only in a passive epoch does the origin learn of the remote completion. */
static gboolean target_complete(void *rank, void *data, void *context)
{
    (void)rank;
    struct target *target = data;
    const struct completion *completion = context;
    struct location *location = completion->location;
    OTF2_RmaWinRef window = completion->window->id;
    for (; target->locally_complete < target->ids->len; target->locally_complete++) {
        uint64_t id = g_array_index(target->ids, uint64_t, target->locally_complete);
        if (g_hash_table_remove(completion->transfers->open_accesses, GSIZE_TO_POINTER(id)))
            OTF2_EvtWriter_RmaOpCompleteNonBlocking(location->writer, NULL, location->time, window, id);
    }
    if (completion->action == JOURNAL_WINDOW_UNLOCK || completion->action == JOURNAL_WINDOW_FLUSH)
        for (guint i = 0; i < target->ids->len; i++)
            OTF2_EvtWriter_RmaOpCompleteRemote(location->writer, NULL, location->time, window,
                                               g_array_index(target->ids, uint64_t, i));
    return completion->action != JOURNAL_WINDOW_FLUSH_LOCAL;
}

static void window_complete(struct window *window, struct mpi_state *state, struct location *location,
                            const struct journal_window *record)
{
    struct completion completion = {window, record->head.detail, &state->transfers, location};
    void *rank = GINT_TO_POINTER(record->target), *target = g_hash_table_lookup(window->targets, rank);
    if (record->target == JOURNAL_ANY)
        g_hash_table_foreach_remove(window->targets, target_complete, &completion);
    else if (target && target_complete(rank, target, &completion))
        g_hash_table_remove(window->targets, rank);
}

void window_take_ranks(struct mpi_call *call, const struct journal_ranks *ranks)
{
    if (!call->epoch_group)
        call->epoch_group = g_array_new(FALSE, FALSE, sizeof(struct journal_rank_run));
    size_t count = MIN(ranks->count, (record_size(&ranks->head) - sizeof *ranks) / sizeof *ranks->ranks);
    for (size_t i = 0; i < count; i++) {
        struct journal_rank_run run = {ranks->ranks[i], 0, 1};
        g_array_append_val(call->epoch_group, run);
    }
}

static OTF2_GroupRef epoch_open(const struct mpi_call *call, struct mpi_state *state, struct location *location,
                                const struct window *window)
{
    const GArray *runs = call->epoch_group;
    OTF2_GroupRef group =
        comms_define_group(state->comms.comms, runs ? (const void *)runs->data : NULL, runs ? runs->len : 0);
    OTF2_EvtWriter_RmaGroupSync(location->writer, NULL, location->time, OTF2_RMA_SYNC_LEVEL_PROCESS, window->id, group);
    return group;
}

static void window_collective_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                                    OTF2_CommRef comm)
{
    mpi_call_await_members(call, state, location, comm);
    if (call->ending == CALL_RETURNS)
        OTF2_EvtWriter_RmaCollectiveBegin(location->writer, NULL, location->time);
}

static void window_collective_end(const struct window *window, struct location *location, OTF2_CollectiveOp operation)
{
    OTF2_RmaSyncLevel level = operation == OTF2_COLLECTIVE_OP_BARRIER ? SYNC_ALL : OTF2_RMA_SYNC_LEVEL_PROCESS;
    OTF2_EvtWriter_RmaCollectiveEnd(location->writer, NULL, location->time, operation, level, window->id,
                                    OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

void window_call_begin(struct mpi_call *call, struct mpi_state *state, struct location *location,
                       const struct journal_window *record)
{
    enum journal_window_action action = record->head.detail;
    if (action == JOURNAL_WINDOW_CREATE) {
        call->subject = &record->head;
        call->comm = mpi_call_find_comm(call, state, record->handle);
        if (call->comm != OTF2_UNDEFINED_COMM && (call->first_result || call->stuck))
            window_collective_begin(call, state, location, call->comm);
        return;
    }
    struct window *window = g_hash_table_lookup(state->windows, GSIZE_TO_POINTER(record->handle));
    if (!window || record->target == JOURNAL_NO_PEER || call->fruitless || call->window)
        return;
    call->subject = &record->head;
    call->window = g_rc_box_acquire(window);

    if (action == JOURNAL_WINDOW_FREE || action == JOURNAL_WINDOW_FENCE)
        window_collective_begin(call, state, location, window->comm);
    else if (action == JOURNAL_WINDOW_POST)
        window->exposure_group = epoch_open(call, state, location, window);
    else if (action == JOURNAL_WINDOW_START)
        window->access_group = epoch_open(call, state, location, window);
    else if (action == JOURNAL_WINDOW_LOCK_EXCLUSIVE || action == JOURNAL_WINDOW_LOCK_SHARED)
        OTF2_EvtWriter_RmaRequestLock(location->writer, NULL, location->time, window->id, target_remote(record->target),
                                      LOCK_ID,
                                      action == JOURNAL_WINDOW_LOCK_SHARED ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE);
    if (action == JOURNAL_WINDOW_FREE)
        g_hash_table_remove(state->windows, GSIZE_TO_POINTER(record->handle));
}

struct window *window_add(struct mpi_state *state, struct location *location, OTF2_CommRef comm, uint64_t handle,
                          struct creation creation)
{
    if (comm == OTF2_UNDEFINED_COMM) {
        g_hash_table_remove(state->windows, GSIZE_TO_POINTER(handle));
        return NULL;
    }
    struct window *window = g_rc_box_new(struct window);
    *window = (struct window){resource_create(&state->resource_counts, RESOURCE_WINDOW, comm, creation, ""), comm,
                              OTF2_UNDEFINED_GROUP, OTF2_UNDEFINED_GROUP,
                              g_hash_table_new_full(NULL, NULL, NULL, target_free)};
    g_hash_table_insert(state->windows, GSIZE_TO_POINTER(handle), window);
    OTF2_EvtWriter_RmaWinCreate(location->writer, NULL, location->time, window->id);
    return window;
}

void window_create(struct mpi_call *call, struct mpi_state *state, struct location *location, uint64_t handle)
{
    const struct window *window =
        window_add(state, location, call->comm, handle, mpi_creation(state, location->time, handle));
    if (window)
        window_collective_end(window, location, OTF2_COLLECTIVE_OP_CREATE_HANDLE);
}

OTF2_RmaWinRef window_cross_gap(struct mpi_state *state, struct location *location,
                                const struct journal_gap_count *count)
{
    struct window *window = g_hash_table_lookup(state->windows, GSIZE_TO_POINTER(count->handle));
    if (!window)
        return OTF2_UNDEFINED_RMA_WIN;
    OTF2_RmaWinRef id = window->id;
    enum journal_count_kind kind = count->head.detail;
    if (kind == JOURNAL_COUNT_POSTS) {
        window->exposure_group = OTF2_UNDEFINED_GROUP;
    } else if (kind == JOURNAL_COUNT_STARTS) {
        window->access_group = OTF2_UNDEFINED_GROUP;
    } else if (kind == JOURNAL_COUNT_LOCK) {
        OTF2_EvtWriter_RmaRequestLock(location->writer, NULL, location->time, id, target_remote(count->peer), LOCK_ID,
                                      count->tag == JOURNAL_WINDOW_LOCK_SHARED ? OTF2_LOCK_SHARED
                                                                               : OTF2_LOCK_EXCLUSIVE);
    } else if (kind == JOURNAL_COUNT_UNLOCK) {
        window_complete(window, state, location,
                        &(struct journal_window){{.detail = JOURNAL_WINDOW_UNLOCK}, count->peer, 0});
        OTF2_EvtWriter_RmaReleaseLock(location->writer, NULL, location->time, id, target_remote(count->peer), LOCK_ID);
    } else if (kind == JOURNAL_COUNT_RELEASE) {
        OTF2_EvtWriter_RmaWinDestroy(location->writer, NULL, location->time, id);
        g_hash_table_remove(state->windows, GSIZE_TO_POINTER(count->handle));
    }
    return id;
}

static void window_return(struct window *window, struct mpi_state *state, struct location *location,
                          const struct journal_window *record)
{
    OTF2_EvtWriter *writer = location->writer;
    switch (record->head.detail) {
    case JOURNAL_WINDOW_FREE:
        window_complete(window, state, location, record);
        OTF2_EvtWriter_RmaWinDestroy(writer, NULL, location->time, window->id);
        window_collective_end(window, location, OTF2_COLLECTIVE_OP_DESTROY_HANDLE);
        break;
    case JOURNAL_WINDOW_FENCE:
        window_complete(window, state, location, record);
        window_collective_end(window, location, OTF2_COLLECTIVE_OP_BARRIER);
        break;
    case JOURNAL_WINDOW_COMPLETE:
        window_complete(window, state, location, record);
        OTF2_EvtWriter_RmaGroupSync(writer, NULL, location->time, SYNC_ALL, window->id, window->access_group);
        break;
    case JOURNAL_WINDOW_WAIT:
        OTF2_EvtWriter_RmaGroupSync(writer, NULL, location->time, SYNC_ALL, window->id, window->exposure_group);
        break;
    case JOURNAL_WINDOW_UNLOCK:
        window_complete(window, state, location, record);
        OTF2_EvtWriter_RmaReleaseLock(writer, NULL, location->time, window->id, target_remote(record->target), LOCK_ID);
        break;
    case JOURNAL_WINDOW_FLUSH:
    case JOURNAL_WINDOW_FLUSH_LOCAL:
        window_complete(window, state, location, record);
        OTF2_EvtWriter_RmaSync(writer, NULL, location->time, window->id, target_remote(record->target),
                               OTF2_RMA_SYNC_TYPE_MEMORY);
        break;
    default:
        break;
    }
}

void window_call_end(struct mpi_call *call, struct mpi_state *state, struct location *location)
{
    if (!call->window)
        return;
    if (call->ending == CALL_RETURNS)
        window_return(call->window, state, location, (const struct journal_window *)call->subject);
    window_release(call->window);
}
