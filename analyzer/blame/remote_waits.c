/*
 * A wait whose cause is on another worker is sent to that worker: with its work in the interval, it becomes part of a
 * proxy for its location, which has only such waits. Whatever the cause's side does with a waiter then works alike.
 */
#include "analyzer/blame/work.h"
#include "analyzer/support/sort.h"

/* In a packet each is followed by its recorded_wait if it has one, its new pools with their portions, and its work. */
struct packed_wait {
    struct detection wait;
    uint32_t index, callpath;
    uint32_t new_pools, items;
};

/* Here a node is a call path. */
struct packed_pool {
    uint32_t frame, samples, portions, padding;
};

static bool has_remote_cause(const struct graph *graph, const struct detection *wait)
{
    return wait->cause.location != NONE && !exchange_owns(graph->exchange, wait->cause.location);
}

static uint32_t cause_worker(const struct graph *graph, const struct detection *wait)
{
    return exchange_owner(graph->exchange, wait->cause.location);
}

static void pool_pack(struct outbox *outbox, uint32_t address, const struct call_tree *tree, const struct pool *pool)
{
    *outbox_push(outbox, address, struct packed_pool) =
        (struct packed_pool){tree->nodes.items[pool->node].callpath, pool->samples, pool->share_count, 0};
    for (uint32_t i = 0; i < pool->share_count; i++) {
        const struct portion *portion = &tree->shares.items[pool->first_share + i];
        *outbox_push(outbox, address, struct portion) =
            (struct portion){tree->nodes.items[portion->node].callpath, portion->samples};
    }
}

static void remote_waits_send(uint32_t index, void *context)
{
    const struct graph *graph = context;
    const struct location *location = &graph->trace->locations.items[index];
    const struct vertex *vertex = &graph->vertices[index];
    struct outbox outbox = {.from = index};
    struct work work = work_new(graph);
    struct id_map remote_pools = {0}; /* (worker, pool) to its index there. */
    g_autofree uint32_t *pool_counts = g_new0(uint32_t, graph->exchange->network->worker_count);
    array_each (wait, &vertex->waits) {
        if (!has_remote_cause(graph, wait))
            continue;
        uint32_t worker = cause_worker(graph, wait), address = graph->exchange->first_addresses[worker], new_pools = 0;
        work_measure(&work, graph, index, vertex->explanations.items[wait - vertex->waits.items].interval);
        array_each (pool, &work.pools)
            new_pools += id_map_get(&remote_pools, id_pair(worker, *pool)) == NONE;
        *outbox_push(&outbox, address, struct packed_wait) =
            (struct packed_wait){*wait, wait - vertex->waits.items, location_callpath(location, wait->position),
                                 new_pools, work.callpaths.count + work.pools.count};
        if (vertex->recorded.count)
            *outbox_push(&outbox, address, struct recorded_wait) = vertex->recorded.items[wait - vertex->waits.items];
        array_each (pool, &work.pools) {
            if (id_map_get(&remote_pools, id_pair(worker, *pool)) == NONE) {
                id_map_put(&remote_pools, id_pair(worker, *pool), pool_counts[worker]++);
                pool_pack(&outbox, address, &location->tree, &location->tree.pools.items[*pool]);
            }
        }
        array_each (callpath, &work.callpaths)
            *outbox_push(&outbox, address, struct work_item) =
                (struct work_item){work.times[*callpath], *callpath, false};
        array_each (pool, &work.pools)
            *outbox_push(&outbox, address, struct work_item) =
                (struct work_item){work.pool_times[*pool], id_map_get(&remote_pools, id_pair(worker, *pool)), true};
    }
    id_map_free(&remote_pools);
    work_free(&work);
    exchange_hand_in(graph->exchange, &outbox);
}

static uint32_t node_add(struct call_tree *tree, uint32_t callpath)
{
    *array_push(&tree->nodes) = (struct call_node){.callpath = callpath};
    return tree->nodes.count - 1;
}

#define TAKE(type, cursor) ((const type *)(((cursor) += sizeof(type)) - sizeof(type)))

static const char *pool_unpack(struct call_tree *tree, const char *cursor)
{
    const struct packed_pool *pool = TAKE(struct packed_pool, cursor);
    *array_push(&tree->pools) =
        (struct pool){node_add(tree, pool->frame), pool->samples, tree->shares.count, .share_count = pool->portions};
    for (uint32_t i = 0; i < pool->portions; i++) {
        const struct portion *portion = TAKE(struct portion, cursor);
        *array_push(&tree->shares) = (struct portion){node_add(tree, portion->node), portion->samples};
    }
    return cursor;
}

static void proxy_unpack(struct graph *graph, const struct packet *packet)
{
    struct vertex *vertex = &graph->vertices[packet->from];
    for (const char *cursor = packet->bytes.items; cursor < packet->bytes.items + packet->bytes.count;) {
        const struct packed_wait *packed = TAKE(struct packed_wait, cursor);
        if (graph->trace != graph->recorded)
            *array_push(&vertex->recorded) = *TAKE(struct recorded_wait, cursor);
        for (uint32_t i = 0; i < packed->new_pools; i++)
            cursor = pool_unpack(&vertex->remote_tree, cursor);
        *array_push(&vertex->waits) = packed->wait;
        *array_push(&vertex->explanations) = (struct explanation){0};
        *array_push(&vertex->remote_waits) =
            (struct remote_wait){packed->index, packed->callpath, vertex->work_items.count, packed->items};
        for (uint32_t i = 0; i < packed->items; i++)
            *array_push(&vertex->work_items) = *TAKE(struct work_item, cursor);
    }
    vertex_open_inheritance(graph, vertex);
    graph->most_pools = MAX(graph->most_pools, vertex->remote_tree.pools.count);
}

static void links_redirect(uint32_t index, void *context)
{
    const struct graph *graph = context;
    array_each (link, &graph->vertices[index].links)
        if (!exchange_owns(graph->exchange, link->waiter))
            link->wait = array_count_leading(remote_wait, &graph->vertices[link->waiter].remote_waits,
                                             remote_wait->index < link->wait);
}

void remote_waits_receive(struct graph *graph)
{
    struct exchange *exchange = graph->exchange;
    if (exchange->network->worker_count == 1)
        return;
    exchange_each_location(exchange, remote_waits_send, graph);
    packet_array packets = exchange_collect(exchange, exchange->locations.first);
    array_each (packet, &packets) {
        proxy_unpack(graph, packet);
        array_free(&packet->bytes);
    }
    packets_free(&packets);
    exchange_each_location(exchange, links_redirect, graph);
}

struct resolution {
    uint32_t waiter, wait;
    patan_time direct, total;
};

void remote_waits_reply(struct graph *graph)
{
    struct post post = post_new(graph->exchange->network);
    for (uint32_t waiter = 0; waiter < graph->trace->locations.count; waiter++) {
        const struct vertex *vertex = &graph->vertices[waiter];
        for (size_t i = 0; i < vertex->remote_waits.count; i++)
            *bytes_push(&post.out[exchange_owner(graph->exchange, waiter)], struct resolution) =
                (struct resolution){waiter, vertex->remote_waits.items[i].index, vertex->explanations.items[i].direct,
                                    vertex->explanations.items[i].total};
    }
    post_deliver(&post);
    post_each (const struct resolution, resolution, worker, &post) {
        struct explanation *explanation = &graph->vertices[resolution->waiter].explanations.items[resolution->wait];
        explanation->direct = resolution->direct;
        explanation->total = resolution->total;
    }
    post_free(&post);
}
