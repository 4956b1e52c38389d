/*
 * A sync point whose participants belong to several workers exists on each of them, and they tell each other what
 * happens.
 */
#include "analyzer/depend/constraints.h"

static void replica_add(struct constraints *constraints, uint32_t sync_point, uint32_t worker, uint32_t remote)
{
    uint32_t *first = &constraints->sync_points.items[sync_point].first_replica;
    *array_push(&constraints->replicas) = (struct replica){worker, remote, *first};
    *first = constraints->replicas.count - 1;
}

struct replica_request {
    struct moment cause;
    uint32_t sync_point;
};

struct replica_reply {
    uint32_t sync_point, remote;
};

void replicas_request(struct constraints *constraints, const struct exchange *exchange, uint32_t sync_point,
                      struct moment cause)
{
    *bytes_push(&constraints->post.out[exchange_owner(exchange, cause.location)], struct replica_request) =
        (struct replica_request){cause, sync_point};
}

void replicas_link_messages(struct constraints *constraints, const struct trace *trace)
{
    struct post *post = &constraints->post;
    post_deliver(post);
    post_each (const struct replica_request, replica_request, receiver, post) {
        uint32_t sync_point = sync_points_add(constraints, 1, false);
        participant_add(constraints, trace, replica_request->cause, sync_point, false);
        replica_add(constraints, sync_point, receiver, replica_request->sync_point);
        *bytes_push(&post->out[receiver], struct replica_reply) =
            (struct replica_reply){replica_request->sync_point, sync_point};
    }
    post_deliver(post);
    post_each (const struct replica_reply, replica_reply, sender, post)
        replica_add(constraints, replica_reply->sync_point, sender, replica_reply->remote);
}

void replicas_link_collectives(struct constraints *constraints, const struct trace *trace,
                               const struct exchange *exchange, const collective_points_array *operations,
                               const struct id_map *operation_by_key)
{
    struct post *post = &constraints->post;
    uint32_t workers = exchange->network->worker_count;
    g_autofree bool **is_member = g_new0(bool *, trace->groups.count); /* By group and worker. */
    array_each (collective_points, operations) {
        uint32_t group = trace->communicators.items[collective_points->key >> 32].group;
        if (!is_member[group]) {
            is_member[group] = g_new0(bool, workers);
            array_each (rank, &trace->groups.items[group].processes)
                is_member[group][exchange_owner(exchange, trace->processes.items[*rank].first_location)] = true;
        }
        for (uint32_t worker = 0; worker < workers; worker++)
            if (is_member[group][worker] && worker != exchange->network->worker)
                *bytes_push(&post->out[worker], struct collective_points) = *collective_points;
    }
    for (size_t group = 0; group < trace->groups.count; group++)
        g_free(is_member[group]);
    post_deliver(post);
    post_each (const struct collective_points, theirs, worker, post) {
        uint32_t own = id_map_get(operation_by_key, theirs->key);
        for (uint32_t i = 0; own != NONE && i < theirs->sync_point_count; i++)
            replica_add(constraints, operations->items[own].first_sync_point + i, worker, theirs->first_sync_point + i);
    }
}

void sync_point_tell_replicas(struct constraints *constraints, struct update update)
{
    for (uint32_t i = constraints->sync_points.items[update.sync_point].first_replica; i != NONE;
         i = constraints->replicas.items[i].next) {
        update.sync_point = constraints->replicas.items[i].sync_point;
        *bytes_push(&constraints->post.out[constraints->replicas.items[i].worker], struct update) = update;
    }
}

static void sync_point_take_note(struct sync_point *sync_point, const struct update *update)
{
    if (update->kind == UPDATE_OF_EFFECT) {
        sync_point->earliest_effect = MIN(sync_point->earliest_effect, update->time);
    } else {
        sync_point->latest_cause = MAX(sync_point->latest_cause, update->time);
        sync_point->missing_causes++;
    }
}

void sync_point_note(struct constraints *constraints, const struct participant *participant, patan_time time)
{
    struct update update = {time, participant->sync_point, participant->is_effect ? UPDATE_OF_EFFECT : UPDATE_OF_CAUSE};
    sync_point_take_note(&constraints->sync_points.items[participant->sync_point], &update);
    sync_point_tell_replicas(constraints, update);
}

void sync_points_catch_up(struct constraints *constraints)
{
    post_deliver(&constraints->post);
    post_each (const struct update, update, worker, &constraints->post)
        sync_point_take_note(&constraints->sync_points.items[update->sync_point], update);
}
