/*
 * Requests, and the messages of matched probes. An operation is counted on its channel when it ends in the gap in which
 * it began. Otherwise its start and its end are written, and the finisher joins them. As there, a handle leads to a
 * queue, because MPI hands out one handle for all operations that are complete from the start.
 */
#include "recorder/inject/fold/mpi/state.h"

#include <otf2/OTF2_Events.h>
#include <string.h>

/* In a gap, a longer queue takes its oldest as ended: they may be requests that another thread ends. */
enum { QUEUE_MAX = 32 };

struct queue {
    struct fold_key key;
    struct item *first, *last;
    uint32_t length;
    uint32_t ended_early;
};

static struct queue *queue_look_up(struct mpi_fold *mpi, uint64_t handle, bool is_message)
{
    const void *slots = mpi->queues.slots;
    struct queue *queue =
        fold_table_get(mpi->fold, &mpi->queues, (struct fold_key){handle, is_message, 0}, sizeof *queue);
    if (slots != mpi->queues.slots)
        memset(mpi->recent_queues, 0, sizeof mpi->recent_queues);
    return queue;
}

static inline struct queue *queue_get(struct mpi_fold *mpi, uint64_t handle, bool is_message)
{
    struct queue **recent = &mpi->recent_queues[(handle * UINT64_C(0x9e3779b97f4a7c15) >> 40) % RECENT_QUEUES];
    if (*recent && (*recent)->key.a == handle && (*recent)->key.b == is_message)
        return *recent;
    struct queue *queue = queue_look_up(mpi, handle, is_message);
    return *recent = queue;
}

/* Prefers the request that was stored in `variable`, then the oldest. Returns the one before it, or NULL. */
static struct item *queue_seek(const struct queue *queue, uint32_t variable)
{
    struct item *before = NULL, *request = queue->first;
    for (int i = 0; request && i < QUEUE_MAX; i++, before = request, request = request->sibling)
        if (request->request.variable == variable)
            return before;
    return NULL;
}

static void queue_remove(struct queue *queue, struct item *before)
{
    struct item **link = before ? &before->sibling : &queue->first;
    *link = (*link)->sibling;
    queue->last = *link ? queue->last : before;
    queue->length--;
}

static bool request_is_persistent(const struct item *request)
{
    return request->request.mode == JOURNAL_PERSISTENT;
}

static bool request_receives(const struct item *request)
{
    uint8_t kind = request->moment.head.detail;
    return kind == JOURNAL_REQUEST_RECEIVE || kind == JOURNAL_REQUEST_EXCHANGE;
}

static bool request_may_share_handle(const struct item *request)
{
    return !request_receives(request) && !request_is_persistent(request);
}

/* Whether its present operation began in this gap. */
static bool request_is_local(const struct item *request)
{
    return request_is_persistent(request) ? request->start != NULL : request->next != NULL;
}

static struct item *use_list(struct mpi_fold *mpi, const struct journal_gap_use *use)
{
    if (!mpi_in_gap(mpi))
        return NULL;
    struct item *item = item_new(mpi);
    item->use = *use;
    item->use.head = journal_head_make((enum journal_kind)JOURNAL_GAP_USE, use->head.detail, sizeof *use);
    item->use.path = 0;
    item_list(mpi, item);
    return item;
}

static inline void request_free(struct mpi_fold *mpi, struct item *request)
{
    if (request->start)
        item_free(mpi, request->start);
    struct item *object = request->object;
    item_free(mpi, request);
    if (object)
        object_unreference(mpi, object);
}

void request_uncount(struct mpi_fold *mpi, const struct item *request)
{
    const struct journal_gap_request *record = &request->request;
    if (record->head.detail == JOURNAL_REQUEST_SEND)
        count_message(mpi, request->object, JOURNAL_COUNT_SENDS, record->peer, record->tag, -1, record->time);
}

/* A send has been counted at its start. */
static void request_count(struct mpi_fold *mpi, const struct item *request, int32_t peer, int32_t tag, uint64_t time)
{
    const struct journal_gap_request *record = &request->request;
    if (request_receives(request))
        count_message(mpi, request->object, JOURNAL_COUNT_RECEIVES, tag == JOURNAL_ANY ? JOURNAL_ANY : peer, tag, 1,
                      time);
    else if (record->head.detail == JOURNAL_REQUEST_COLLECTIVE)
        count_add(mpi, request->object, JOURNAL_COUNT_COLLECTIVES, 0, time);
    else if (record->head.detail == JOURNAL_REQUEST_FILE && record->is_collective)
        count_add(mpi, request->object, JOURNAL_COUNT_FILE_COLLECTIVES, 0, time);
}

/* A call that completes a message is point-to-point, whatever else it does. */
static void call_note_completed(struct mpi_fold *mpi, enum journal_completed completed)
{
    if (!mpi->has_completed || completed == JOURNAL_COMPLETED_MESSAGES)
        mpi->fold->call.variant = completed;
    mpi->has_completed = true;
}

static void request_sum_end(struct mpi_fold *mpi, const struct item *request, const struct journal_gap_use *use)
{
    const struct journal_gap_request *record = &request->request;
    uint8_t kind = record->head.detail;
    if (kind == JOURNAL_REQUEST_EXCHANGE)
        sum_message(mpi, request->object, true, record->peer, record->received);
    else if (kind == JOURNAL_REQUEST_RECEIVE && use->outcome == JOURNAL_DONE)
        sum_message(mpi, request->object, true, use->peer, use->bytes);
    if (kind == JOURNAL_REQUEST_COLLECTIVE) {
        sum_collective(mpi, request->object, record->operation, record->is_among_neighbours, record->sent,
                       record->received);
        call_note_completed(mpi, record->operation == OTF2_COLLECTIVE_OP_BARRIER ? JOURNAL_COMPLETED_BARRIER
                                 : record->operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE
                                     ? JOURNAL_COMPLETED_CREATION
                                     : JOURNAL_COMPLETED_COLLECTIVE);
    } else if (kind == JOURNAL_REQUEST_FILE) {
        if (!mpi->has_completed && record->mode != JOURNAL_SPLIT)
            mpi->fold->call.variant =
                record->is_collective ? JOURNAL_COMPLETED_FILE_COLLECTIVE : JOURNAL_COMPLETED_FILE;
        sum_file(mpi, request->object->made.name, record->operation, 0, 0);
        mpi->has_completed = true;
    } else if (kind != JOURNAL_REQUEST_SILENT) {
        call_note_completed(mpi, JOURNAL_COMPLETED_MESSAGES);
    }
}

/* Ends its present operation with the use's status. */
static void request_complete(struct mpi_fold *mpi, struct item *request, const struct journal_gap_use *use)
{
    const struct journal_gap_request *record = &request->request;
    bool is_exchange = record->head.detail == JOURNAL_REQUEST_EXCHANGE;
    if (mpi->fold->phase == FOLD_SUMMING && use->outcome != JOURNAL_BROKEN)
        request_sum_end(mpi, request, use);
    if (!request_is_local(request))
        use_list(mpi, use);
    else if (request_receives(request) ? use->outcome == JOURNAL_DONE || is_exchange
                                       : use->outcome != JOURNAL_CANCELLED)
        request_count(mpi, request, is_exchange ? record->peer : use->peer, is_exchange ? record->tag : use->tag,
                      use->time);
    else
        request_uncount(mpi, request);
    if (request->start)
        item_free(mpi, request->start);
    request->start = NULL;
    request->is_over = true;
}

/* Counts an operation of this gap without its status. */
static void request_count_unseen(struct mpi_fold *mpi, const struct item *request, uint64_t time)
{
    request_count(mpi, request, request->request.peer, request->request.tag, time);
    if (request_receives(request) || request->moment.head.detail == JOURNAL_REQUEST_COLLECTIVE)
        count_add(mpi, NULL, JOURNAL_COUNT_LOST_BYTES, 0, time);
}

/* It has ended where this thread could not see it. While there is room it stays listed, for the thread that could. */
static void request_replace(struct mpi_fold *mpi, struct item *request, uint64_t time)
{
    const struct journal_gap_request *record = &request->request;
    bool is_local = request_is_local(request);
    bool stays =
        is_local && !request_is_persistent(request) && record->head.detail > JOURNAL_REQUEST_SEND && foreign_fits(mpi);
    uint8_t use = record->mode == JOURNAL_MATCHED_PROBE ? JOURNAL_USE_REPLACE_MESSAGE : JOURNAL_USE_REPLACE;
    if (is_local && !stays)
        request_count_unseen(mpi, request, time);
    if (stays || !request->next)
        use_list(mpi, &(struct journal_gap_use){{.detail = use}, record->variable, time, .handle = record->handle});
    if (stays)
        request->is_known = false;
    else
        request_free(mpi, request);
}

/* MPI_Request_free. */
static void request_discard(struct mpi_fold *mpi, struct item *request, const struct journal_gap_use *use)
{
    if (request_is_local(request) && !(request->is_cancelling && request_receives(request)))
        request_count_unseen(mpi, request, use->time);
    if (!request->next)
        use_list(mpi, use);
    request_free(mpi, request);
}

static inline void request_sum_start(struct mpi_fold *mpi, const struct item *request, uint64_t time)
{
    const struct journal_gap_request *record = &request->request;
    if (record->head.detail == JOURNAL_REQUEST_SEND && mpi_in_gap(mpi))
        message_add(mpi, request->object, false, record->peer, record->tag, record->sent, time);
}

static inline __attribute__((always_inline)) void request_enqueue(struct mpi_fold *mpi, struct item *request)
{
    const struct journal_gap_request *record = &request->request;
    struct queue *queue = queue_get(mpi, record->handle, record->mode == JOURNAL_MATCHED_PROBE);
    for (struct item *oldest; (oldest = queue->first) && !mpi->fold->error;) {
        bool is_shared = request_may_share_handle(request) && request_may_share_handle(oldest);
        if (is_shared && (queue->length < QUEUE_MAX || !mpi_in_gap(mpi)))
            break;
        queue->ended_early += is_shared;
        queue_remove(queue, NULL);
        request_replace(mpi, oldest, record->time);
    }
    request->sibling = NULL;
    *(queue->first ? &queue->last->sibling : &queue->first) = request;
    queue->last = request;
    queue->length++;
}

void request_add(struct mpi_fold *mpi, struct item *request)
{
    const struct journal_gap_request *record = &request->request;
    uint8_t kind = record->head.detail;
    if (kind != JOURNAL_REQUEST_SILENT) {
        request->object =
            object_find(mpi, kind == JOURNAL_REQUEST_FILE ? JOURNAL_OBJECT_FILE : JOURNAL_OBJECT_COMM, record->object);
        request->object->references++;
    }
    request->is_known = true;
    request->is_over = request_is_persistent(request);
    request_enqueue(mpi, request);
    item_list(mpi, request);
    if (!request->is_over)
        request_sum_start(mpi, request, record->time);
}

static void request_start(struct mpi_fold *mpi, struct item *request, const struct journal_gap_use *use)
{
    if (request->start) {
        request_count_unseen(mpi, request, use->time);
        item_free(mpi, request->start);
    }
    request->is_cancelling = false;
    request->is_over = false;
    request->start = use_list(mpi, use);
    if (request->start)
        request->start->object = request;
    request_sum_start(mpi, request, use->time);
}

/* MPI_Imrecv. */
static void message_post(struct mpi_fold *mpi, struct item *message, const struct journal_gap_use *use)
{
    bool is_local = request_is_local(message);
    item_unlist(message);
    message->request.mode = JOURNAL_IMMEDIATE;
    message->request.handle = use->bytes;
    message->request.variable = use->variable;
    message->request.time = use->time;
    request_enqueue(mpi, message);
    if (is_local)
        item_list(mpi, message);
    else
        use_list(mpi, use);
}

static void foreign_use(struct mpi_fold *mpi, struct queue *queue, const struct journal_gap_use *use)
{
    uint8_t kind = use->head.detail;
    if (queue->ended_early > 0 && (kind == JOURNAL_COMPLETE || kind == JOURNAL_FREE)) {
        queue->ended_early--;
        return;
    }
    /* A null request has an empty status. */
    if (!mpi_in_gap(mpi) || (kind == JOURNAL_COMPLETE && use->peer < 0 && use->outcome == JOURNAL_DONE))
        return;
    uint32_t path = mpi->fold->phase == FOLD_SUMMING ? mpi->fold->call.path : use->path;
    path_add(mpi->fold, path, 0, 0);
    if (foreign_fits(mpi))
        use_list(mpi, use)->use.path = path;
    else
        count_add(mpi, NULL, kind == JOURNAL_START ? JOURNAL_COUNT_LOST_STARTS : JOURNAL_COUNT_LOST_ENDS, 0, use->time);
}

bool request_complete_quickly(struct mpi_fold *mpi, uint64_t handle, uint32_t variable,
                              const struct journal_compact *status)
{
    struct queue *queue = queue_get(mpi, handle, false);
    struct item *request = queue->first;
    if (!request || !request->next || request->request.variable != variable || request_is_persistent(request))
        return false;
    if (request->moment.head.detail == JOURNAL_REQUEST_RECEIVE)
        message_add(mpi, request->object, true, status->peer, status->tag, status->bytes, mpi->call.time);
    else if (request->moment.head.detail != JOURNAL_REQUEST_SEND)
        return false;
    call_note_completed(mpi, JOURNAL_COMPLETED_MESSAGES);
    queue_remove(queue, NULL);
    request_free(mpi, request);
    return true;
}

void request_use(struct mpi_fold *mpi, const struct journal_gap_use *use)
{
    uint8_t kind = use->head.detail;
    struct queue *queue = queue_get(mpi, use->handle, journal_use_is_of_message(kind));
    if (!queue->first || use->path) {
        foreign_use(mpi, queue, use);
        return;
    }
    struct item *before = queue_seek(queue, use->variable), *request = before ? before->sibling : queue->first;
    bool ends = !request_is_persistent(request);
    if (kind == JOURNAL_START) {
        if (!ends)
            request_start(mpi, request, use);
        return;
    }
    if (kind == JOURNAL_CANCEL) {
        request->is_cancelling = true;
        if (!request_is_local(request))
            use_list(mpi, use);
        return;
    }
    if (kind == JOURNAL_COMPLETE || kind == JOURNAL_USE_RECEIVE_MESSAGE) {
        if (!request->is_over)
            request_complete(mpi, request, use);
        if (!ends)
            return;
    }
    queue_remove(queue, before);
    if (kind == JOURNAL_USE_POST_MESSAGE) {
        message_post(mpi, request, use);
    } else if (kind == JOURNAL_USE_REPLACE || kind == JOURNAL_USE_REPLACE_MESSAGE) {
        request_replace(mpi, request, use->time);
    } else if (kind == JOURNAL_FREE) {
        request_discard(mpi, request, use);
    } else {
        request_free(mpi, request);
    }
}
