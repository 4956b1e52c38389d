#include "recorder/finisher/adapters/mpi/requests.h"

/* Bounds the time for a program that copies thousands of equal handles out of the variables that received them. */
enum { VARIABLE_SEARCH_MAX = 64 };

enum { RECENT_BITS = 8 };

struct request_queue {
    GQueue live;
    uint64_t handle;
    struct request *spare;
};

/* An empty queue stays, as MPI will soon use its handle again. */
struct requests {
    GHashTable *queues;
    struct request_queue *recent[1 << RECENT_BITS];
};

static void queue_free(void *data)
{
    struct request_queue *queue = data;
    for (GList *link; (link = g_queue_pop_head_link(&queue->live));)
        g_free(link->data);
    g_free(queue->spare);
    g_free(queue);
}

struct requests *requests_new(void)
{
    struct requests *requests = g_new0(struct requests, 1);
    requests->queues = g_hash_table_new_full(NULL, NULL, NULL, queue_free);
    return requests;
}

void requests_free(struct requests *requests)
{
    g_hash_table_unref(requests->queues);
    g_free(requests);
}

static struct request_queue *queue_find(struct requests *requests, uint64_t handle)
{
    struct request_queue **recent = &requests->recent[handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
    if (!*recent || (*recent)->handle != handle)
        *recent = g_hash_table_lookup(requests->queues, GSIZE_TO_POINTER(handle));
    return *recent;
}

static bool transfer_may_share_handle(const struct transfer *transfer)
{
    return transfer->kind != REQUEST_RECEIVE && !transfer->persistent;
}

void requests_add(struct requests *requests, uint64_t handle, uint32_t variable, const struct transfer *transfer)
{
    struct request_queue *owner = queue_find(requests, handle);
    if (!owner) {
        owner = g_new0(struct request_queue, 1);
        owner->handle = handle;
        g_hash_table_insert(requests->queues, GSIZE_TO_POINTER(handle), owner);
    }
    GQueue *queue = &owner->live;
    /* If the handle cannot be shared, its earlier owner has ended unseen, in a call that failed. */
    while (queue->head && !(transfer_may_share_handle(transfer) &&
                            transfer_may_share_handle(&((struct request *)queue->head->data)->transfer)))
        g_free(g_queue_pop_head_link(queue)->data);

    struct request *request = owner->spare ? g_steal_pointer(&owner->spare) : g_new(struct request, 1);
    request->link = (GList){.data = request};
    request->queue = owner;
    request->variable = variable;
    request->transfer = *transfer;
    g_queue_push_tail_link(queue, &request->link);
}

struct request *requests_take(struct requests *requests, uint64_t handle, uint32_t variable)
{
    struct request_queue *owner = queue_find(requests, handle);
    if (!owner || !owner->live.head)
        return NULL;

    GQueue *queue = &owner->live;
    struct request *request = queue->head->data;
    GList *link = queue->head;
    for (int i = 0; link && i < VARIABLE_SEARCH_MAX; i++, link = link->next) {
        if (((struct request *)link->data)->variable == variable) {
            request = link->data;
            break;
        }
    }
    g_queue_unlink(queue, &request->link);
    return request;
}

void requests_each(struct requests *requests, GFunc function, void *data)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, requests->queues);
    for (void *queue; g_hash_table_iter_next(&iterator, NULL, &queue);)
        g_queue_foreach(&((struct request_queue *)queue)->live, function, data);
}

void request_put_back(struct request *request)
{
    g_queue_push_head_link(&request->queue->live, &request->link);
}

void request_end(struct request *request)
{
    if (request->queue->spare)
        g_free(request);
    else
        request->queue->spare = request;
}
