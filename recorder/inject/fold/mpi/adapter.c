/* Takes the arguments and results of MPI's calls. A call takes effect with its results, or at its end. */
#include "recorder/inject/fold/mpi/state.h"

#include <string.h>

/* For one gap. Further files are counted without their names. */
enum { NAME_BYTES_MAX = 16 * 1024 };

static const uint8_t kinds[UINT8_MAX + 1] = {
    [JOURNAL_GAP_REQUEST... JOURNAL_GAP_FILE_NAME] = FOLD_AFTER,
    [JOURNAL_SEND... JOURNAL_MANNER] = FOLD_AFTER,
    [JOURNAL_RANKS... JOURNAL_COMPACT_RECEIVE] = FOLD_AFTER,
    [JOURNAL_STATUS... JOURNAL_RESOURCE] = FOLD_AFTER,
    [JOURNAL_COMPACT_STATUS] = FOLD_AFTER,
    /* They bound the phase that the findings are about. */
    [JOURNAL_INITIALISE] = FOLD_AFTER | FOLD_KEPT,
    [JOURNAL_FINALIZE] = FOLD_AFTER | FOLD_KEPT,
};

/* Returns the name's hash. The finisher has the names of the files that are opened in stretches. */
static uint64_t name_take(struct mpi_fold *mpi, const struct journal_head *head, const char *name)
{
    size_t length = strnlen(name, fold_record_size(head) - (name - (const char *)head));
    struct fold_key key = {journal_file_name_hash(name, length), 0, 0};
    if (!mpi_in_gap(mpi) || mpi->names.size > NAME_BYTES_MAX || fold_table_find(&mpi->known_names, key))
        return key.a;
    size_t size = journal_size_align(sizeof(struct journal_gap_file_name) + length + 1);
    struct journal_gap_file_name *record = fold_grow(mpi->fold, &mpi->names, size);
    if (record) {
        memset(record, 0, size);
        record->head = journal_head_make((enum journal_kind)JOURNAL_GAP_FILE_NAME, 0, size);
        memcpy(record->name, name, length);
        fold_table_add(mpi->fold, &mpi->known_names, key, sizeof key);
    }
    return key.a;
}

/* ---- Arguments ---- */

static void handles_add(struct mpi_fold *mpi, const void *items, size_t size)
{
    void *room = fold_grow(mpi->fold, &mpi->handles, size);
    if (room)
        memcpy(room, items, size);
}

static void call_take_send(struct mpi_call *call, const struct journal_head *head, uint64_t comm, uint64_t bytes)
{
    const struct journal_compact *send = (const struct journal_compact *)head;
    call->kind = JOURNAL_SEND;
    call->mode = head->detail;
    call->has_send = send->peer != JOURNAL_NO_PEER;
    call->send_peer = send->peer;
    call->send_tag = send->tag;
    call->handle = comm;
    call->sent = bytes;
}

static void call_take_receive(struct mpi_call *call, const struct journal_head *head, uint64_t comm)
{
    const struct journal_compact *receive = (const struct journal_compact *)head;
    call->kind = JOURNAL_RECEIVE;
    call->mode = head->detail;
    call->peer = receive->peer;
    call->tag = receive->tag;
    call->handle = comm;
}

static void call_take_subject(struct mpi_call *call, const struct journal_head *head, uint64_t handle, int32_t peer)
{
    call->kind = head->kind;
    call->detail = head->detail;
    call->handle = handle;
    call->peer = peer;
}

static void compact_comm_set(struct mpi_fold *mpi, uint64_t comm)
{
    mpi->compact_comm = comm;
    mpi->has_new_compact_comm = mpi_in_gap(mpi);
}

static void argument_take(struct mpi_fold *mpi, struct mpi_call *call, const struct journal_head *head)
{
    const union {
        struct journal_compact compact;
        struct journal_send send;
        struct journal_receive receive;
        struct journal_object object;
        struct journal_collective collective;
        struct journal_exchange exchange;
        struct journal_manner manner;
        struct journal_window window;
        struct journal_access access;
        struct journal_file file;
    } *record = (const void *)head;
    const struct journal_requests *requests = (const void *)head;
    const struct journal_ranks *ranks = (const void *)head;
    const struct journal_file_open *open = (const void *)head;
    switch (head->kind) {
    case JOURNAL_COMPACT_SEND:
        call_take_send(call, head, mpi->compact_comm, record->compact.bytes);
        break;
    case JOURNAL_COMPACT_RECEIVE:
        call_take_receive(call, head, mpi->compact_comm);
        break;
    case JOURNAL_SEND:
        call_take_send(call, head, record->send.comm, record->send.bytes);
        compact_comm_set(mpi, record->send.comm);
        break;
    case JOURNAL_RECEIVE:
        call_take_receive(call, head, record->receive.comm);
        if (!journal_mode_is_probe(head->detail))
            compact_comm_set(mpi, record->receive.comm);
        break;
    case JOURNAL_REQUESTS:
        if (!call->kind) {
            call_take_subject(call, head, requests->variable, 0);
            call->stride = requests->stride;
        }
        handles_add(mpi, requests->handles, fold_record_size(head) - sizeof *requests);
        break;
    case JOURNAL_MESSAGE:
    case JOURNAL_COMM_FREE:
        call_take_subject(call, head, record->object.handle, 0);
        break;
    case JOURNAL_COLLECTIVE:
        call_take_subject(call, head, record->collective.comm, (int32_t)record->collective.root);
        call->sent = record->collective.sent;
        call->received = record->collective.received;
        break;
    case JOURNAL_EXCHANGE:
        call->is_exchange = true;
        call->received = record->exchange.capacity;
        break;
    case JOURNAL_MANNER:
        call->mode = head->detail;
        call->is_flagged = record->manner.among_neighbours;
        break;
    case JOURNAL_RANKS:
        handles_add(mpi, ranks->ranks,
                    MIN(ranks->count * sizeof *ranks->ranks, fold_record_size(head) - sizeof *ranks));
        break;
    case JOURNAL_WINDOW:
        call_take_subject(call, head, record->window.handle, record->window.target);
        break;
    case JOURNAL_ACCESS:
        call_take_subject(call, head, record->access.window, record->access.target);
        call->sent = record->access.sent;
        call->received = record->access.received;
        break;
    case JOURNAL_FILE:
        call_take_subject(call, head, record->file.handle, 0);
        call->mode = record->file.mode;
        call->is_flagged = record->file.collective;
        call->sent = record->file.bytes;
        break;
    case JOURNAL_FILE_OPEN:
        call_take_subject(call, head, open->comm, 0);
        call->sent = name_take(mpi, head, open->name);
        break;
    default:
        break;
    }
}

/* ---- The fold's hooks ---- */

/* An error handler or an attribute's callback may make calls within a call. */
static inline struct mpi_call *call_find(struct mpi_fold *mpi)
{
    size_t nesting = mpi->fold->outer_calls.size + 1;
    if (mpi->call.nesting == nesting)
        return &mpi->call;
    struct mpi_call *outer = mpi->call.nesting ? fold_grow(mpi->fold, &mpi->outer_calls, sizeof *outer) : NULL;
    if (outer)
        *outer = mpi->call;
    mpi->call = (struct mpi_call){.nesting = nesting, .first_handle = mpi->handles.size, .time = mpi->fold->now};
    return &mpi->call;
}

static void record_merge(struct mpi_fold *mpi, const struct journal_head *head)
{
    const void *record = head;
    if (head->kind == JOURNAL_GAP_REQUEST) {
        struct item *request = item_new(mpi);
        request->request = *(const struct journal_gap_request *)record;
        request_add(mpi, request);
    } else if (head->kind == JOURNAL_GAP_USE) {
        struct journal_gap_use use = *(const struct journal_gap_use *)record;
        use.path = use.path - 1 < mpi->fold->merged.size / sizeof(uint32_t) - 1
                       ? ((const uint32_t *)mpi->fold->merged.bytes)[use.path]
                       : 0;
        request_use(mpi, &use);
    } else if (head->kind == JOURNAL_GAP_OBJECT) {
        object_merge(mpi, record);
    } else if (head->kind == JOURNAL_GAP_COUNT) {
        count_merge(mpi, record);
    } else {
        name_take(mpi, head, ((const struct journal_gap_file_name *)record)->name);
    }
}

static void take(void *state, struct fold *fold, const struct journal_head *head)
{
    struct mpi_fold *mpi = state;
    if (__builtin_expect(!mpi->fold, 0)) {
        mpi->fold = fold;
        mpi->list.previous = mpi->list.next = &mpi->list;
    }
    if (fold->error)
        return;
    if (head->kind >= JOURNAL_FIRST_ARGUMENT) {
        struct mpi_call *call = call_find(mpi);
        if (head->kind < JOURNAL_FIRST_RESULT)
            argument_take(mpi, call, head);
        else
            result_take(mpi, call, head);
    } else if (mpi_in_gap(mpi)) {
        record_merge(mpi, head);
    }
}

static void call_end(void *state, struct fold *fold)
{
    struct mpi_fold *mpi = state;
    if (fold->error || mpi->call.nesting != fold->outer_calls.size + 1)
        return;
    if (fold->call.has_returned)
        call_finish(mpi, &mpi->call);
    mpi->handles.size = mpi->call.first_handle;
    mpi->call.nesting = 0;
    mpi->has_completed = false;
    if (mpi->outer_calls.size > 0) {
        mpi->outer_calls.size -= sizeof mpi->call;
        memcpy(&mpi->call, mpi->outer_calls.bytes + mpi->outer_calls.size, sizeof mpi->call);
    }
}

static void gap_write(void *state, struct fold *fold)
{
    struct mpi_fold *mpi = state;
    if (!mpi->fold || fold->error)
        return;
    for (size_t at = 0; at < mpi->names.size; at += fold_record_size((const void *)(mpi->names.bytes + at)))
        fold_write(fold, (const void *)(mpi->names.bytes + at));
    mpi->names.size = 0;
    fold_table_clear(&mpi->known_names);
    items_write(mpi);
    struct journal_gap_count compact = {
        journal_head_make((enum journal_kind)JOURNAL_GAP_COUNT, JOURNAL_COUNT_COMPACT_COMM, sizeof compact),
        .time = fold->gap_time, .handle = mpi->compact_comm};
    if (mpi->has_new_compact_comm)
        fold_write(fold, &compact.head);
    mpi->has_new_compact_comm = false;
}

static void state_close(void *state)
{
    struct mpi_fold *mpi = state;
    items_close(mpi);
    fold_array_free(&mpi->outer_calls);
    fold_array_free(&mpi->handles);
    fold_table_free(&mpi->queues);
    fold_table_free(&mpi->objects);
    fold_table_free(&mpi->counts);
    fold_table_free(&mpi->known_names);
    fold_array_free(&mpi->names);
}

const struct fold_adapter mpi_fold_adapter = {.kinds = kinds,
                                              .state_size = sizeof(struct mpi_fold),
                                              .take = take,
                                              .call_end = call_end,
                                              .gap_write = gap_write,
                                              .close = state_close};
