#include "analyzer/read/events/requests.h"

#include "analyzer/support/sort.h"

/* A handle is a record's index and, in its low bits, its kind. */
enum { KIND_BITS = 2, KIND_MASK = (1 << KIND_BITS) - 1 };

static struct moment handle_start(const struct records *records, uint32_t handle)
{
    uint32_t index = handle >> KIND_BITS;
    switch (handle & KIND_MASK) {
    case REQUEST_SEND:
        return records->sends.items[index].start;
    case REQUEST_RECEIVE:
        return records->receives.items[index].post;
    default:
        return records->collectives.items[index].start;
    }
}

static bool handle_complete(struct records *records, uint32_t handle, const struct completion *completion)
{
    uint32_t index = handle >> KIND_BITS;
    enum request_kind kind = handle & KIND_MASK;
    if (completion->kind == REQUEST_CANCELLED) {
        /* Any other operation is left out for the very reason that it never completes. */
        if (kind == REQUEST_SEND)
            records->sends.items[index].peer = NONE;
    } else if (completion->kind != kind) {
        return false;
    } else if (kind == REQUEST_SEND) {
        records->sends.items[index].done = completion->call;
    } else if (kind == REQUEST_RECEIVE) {
        struct receive *receive = &records->receives.items[index];
        struct moment post = receive->post;
        *receive = completion->receive;
        receive->post = post;
    } else {
        struct collective *collective = &records->collectives.items[index], started = *collective;
        *collective = completion->collective;
        collective->start = started.start;
        collective->begin = started.begin;
    }
    return true;
}

void requests_start(struct requests *requests, struct location *location, uint64_t request, enum request_kind kind,
                    uint32_t record)
{
    uint32_t earlier = id_map_put(&requests->handle_by_request, request, record << KIND_BITS | kind);
    if (earlier != NONE)
        *array_push(&requests->superseded) =
            (struct open_request){request, handle_start(&location->records, earlier), earlier};
}

struct receive *requests_take_receive(struct requests *requests, struct location *location, uint64_t request)
{
    if ((id_map_get(&requests->handle_by_request, request) & KIND_MASK) != REQUEST_RECEIVE)
        return NULL;
    return &location->records.receives.items[id_map_take(&requests->handle_by_request, request) >> KIND_BITS];
}

void requests_complete(struct requests *requests, struct location *location, const struct completion *completion)
{
    uint32_t handle = id_map_take(&requests->handle_by_request, completion->request);
    if (handle == NONE || !handle_complete(&location->records, handle, completion))
        *array_push(&requests->orphans) = *completion;
}

/* Leaving it out would pair all later operations wrongly, so it counts as started where it completed. */
static void orphan_keep(struct trace *trace, const struct completion *orphan, struct damage *damage)
{
    struct records *records = &trace->locations.items[orphan->call.location].records;
    if (orphan->kind == REQUEST_RECEIVE)
        *array_push(&records->receives) = orphan->receive;
    else if (orphan->kind == REQUEST_COLLECTIVE)
        *array_push(&records->collectives) = orphan->collective;
    damage[orphan->call.location].counts[DAMAGE_UNKNOWN_REQUEST]++;
}

void requests_join_threads(struct trace *trace, uint32_t process, struct requests *requests, struct damage *damage)
{
    ARRAY(struct open_request) open = {0};
    ARRAY(struct completion) orphans = {0};
    struct process threads = trace->processes.items[process];
    for (uint32_t i = threads.first_location; i < threads.first_location + threads.location_count; i++) {
        struct id_map *map = &requests[i].handle_by_request;
        array_move(&open, &requests[i].superseded);
        array_move(&orphans, &requests[i].orphans);
        for (size_t slot = 0; slot < map->capacity; slot++) {
            uint32_t handle = map->slots[slot].value;
            if (handle != NONE)
                *array_push(&open) = (struct open_request){
                    map->slots[slot].key, handle_start(&trace->locations.items[i].records, handle), handle};
        }
        id_map_free(map);
    }
    array_sort(&open, a->request != b->request ? a->request < b->request : moment_before(trace, a->start, b->start));
    array_sort(&orphans, a->request != b->request ? a->request < b->request : moment_before(trace, a->call, b->call));

    uint32_t *open_receives = &trace->processes.items[process].open_receives;
    array_each (request, &open)
        *open_receives += (request->handle & KIND_MASK) == REQUEST_RECEIVE;

    size_t next = 0;
    array_each (orphan, &orphans) {
        while (next < open.count && open.items[next].request < orphan->request)
            next++;
        const struct open_request *start = next < open.count ? &open.items[next] : NULL;
        if (start && start->request == orphan->request &&
            handle_complete(&trace->locations.items[start->start.location].records, start->handle, orphan))
            *open_receives -= (open.items[next++].handle & KIND_MASK) == REQUEST_RECEIVE;
        else
            orphan_keep(trace, orphan, damage);
    }
    array_free(&open);
    array_free(&orphans);
}
