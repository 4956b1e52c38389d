#include "recorder/finisher/requests.h"

/* Bounds the time for a program that copies thousands of equal handles out of the variables that received them. */
enum { VARIABLE_SEARCH_MAX = 64 };

static void queue_free(void *queue)
{
    for (GList *link; (link = g_queue_pop_head_link(queue));)
        g_free(link->data);
    g_queue_free(queue);
}

GHashTable *requests_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, queue_free);
}

static bool transfer_may_share_handle(const struct transfer *transfer)
{
    return transfer->kind != REQUEST_RECEIVE && !transfer->persistent;
}

void requests_add(GHashTable *requests, uint64_t handle, uint32_t variable, const struct transfer *transfer)
{
    /* An empty queue stays, as MPI will soon use its handle again. */
    GQueue *queue = g_hash_table_lookup(requests, GSIZE_TO_POINTER(handle));
    if (!queue) {
        queue = g_queue_new();
        g_hash_table_insert(requests, GSIZE_TO_POINTER(handle), queue);
    }
    /* If the handle cannot be shared, its earlier owner has ended unseen, in a call that failed. */
    while (queue->head && !(transfer_may_share_handle(transfer) &&
                            transfer_may_share_handle(&((struct request *)queue->head->data)->transfer)))
        g_free(g_queue_pop_head_link(queue)->data);

    struct request *request = g_new(struct request, 1);
    *request = (struct request){.link.data = request, .queue = queue, .variable = variable, .transfer = *transfer};
    g_queue_push_tail_link(queue, &request->link);
}

struct request *requests_take(GHashTable *requests, uint64_t handle, uint32_t variable)
{
    GQueue *queue = g_hash_table_lookup(requests, GSIZE_TO_POINTER(handle));
    if (!queue || !queue->head)
        return NULL;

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

void request_put_back(struct request *request)
{
    g_queue_push_head_link(request->queue, &request->link);
}
