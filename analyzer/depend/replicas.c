/* A meeting whose parties belong to several workers exists on each of them, and they tell each other what happens. */
#include "analyzer/depend/constraints.h"

static void replica_add(struct constraints *constraints, uint32_t meeting, uint32_t worker, uint32_t remote)
{
    uint32_t *first = &constraints->meetings.items[meeting].first_replica;
    *array_push(&constraints->replicas) = (struct replica){worker, remote, *first};
    *first = constraints->replicas.count - 1;
}

struct invitation {
    struct moment cause;
    uint32_t meeting;
};

struct acceptance {
    uint32_t meeting, remote;
};

void replicas_invite(struct constraints *constraints, const struct exchange *exchange, uint32_t meeting,
                     struct moment cause)
{
    *bytes_push(&constraints->post.out[exchange_owner(exchange, cause.location)], struct invitation) =
        (struct invitation){cause, meeting};
}

void replicas_link_messages(struct constraints *constraints, const struct trace *trace)
{
    struct post *post = &constraints->post;
    post_deliver(post);
    post_each (const struct invitation, invitation, receiver, post) {
        uint32_t meeting = meetings_add(constraints, 1, false);
        party_add(constraints, trace, invitation->cause, meeting, false);
        replica_add(constraints, meeting, receiver, invitation->meeting);
        *bytes_push(&post->out[receiver], struct acceptance) = (struct acceptance){invitation->meeting, meeting};
    }
    post_deliver(post);
    post_each (const struct acceptance, acceptance, sender, post)
        replica_add(constraints, acceptance->meeting, sender, acceptance->remote);
}

void replicas_link_collectives(struct constraints *constraints, const struct trace *trace,
                               const struct exchange *exchange, const gathering_array *gatherings,
                               const struct id_map *gathering_by_key)
{
    struct post *post = &constraints->post;
    uint32_t workers = exchange->network->worker_count;
    g_autofree bool **is_member = g_new0(bool *, trace->groups.count); /* By group and worker. */
    array_each (gathering, gatherings) {
        uint32_t group = trace->communicators.items[gathering->key >> 32].group;
        if (!is_member[group]) {
            is_member[group] = g_new0(bool, workers);
            array_each (rank, &trace->groups.items[group].processes)
                is_member[group][exchange_owner(exchange, trace->processes.items[*rank].first_location)] = true;
        }
        for (uint32_t worker = 0; worker < workers; worker++)
            if (is_member[group][worker] && worker != exchange->network->worker)
                *bytes_push(&post->out[worker], struct gathering) = *gathering;
    }
    for (size_t group = 0; group < trace->groups.count; group++)
        g_free(is_member[group]);
    post_deliver(post);
    post_each (const struct gathering, theirs, worker, post) {
        uint32_t own = id_map_get(gathering_by_key, theirs->key);
        for (uint32_t i = 0; own != NONE && i < theirs->meeting_count; i++)
            replica_add(constraints, gatherings->items[own].first_meeting + i, worker, theirs->first_meeting + i);
    }
}

void meeting_tell_replicas(struct constraints *constraints, struct news news)
{
    for (uint32_t i = constraints->meetings.items[news.meeting].first_replica; i != NONE;
         i = constraints->replicas.items[i].next) {
        news.meeting = constraints->replicas.items[i].meeting;
        *bytes_push(&constraints->post.out[constraints->replicas.items[i].worker], struct news) = news;
    }
}

static void meeting_take_note(struct meeting *meeting, const struct news *news)
{
    if (news->kind == NEWS_OF_EFFECT) {
        meeting->earliest_effect = MIN(meeting->earliest_effect, news->time);
    } else {
        meeting->latest_cause = MAX(meeting->latest_cause, news->time);
        meeting->missing_causes++;
    }
}

void meeting_note(struct constraints *constraints, const struct party *party, patan_time time)
{
    struct news news = {time, party->meeting, party->is_effect ? NEWS_OF_EFFECT : NEWS_OF_CAUSE};
    meeting_take_note(&constraints->meetings.items[party->meeting], &news);
    meeting_tell_replicas(constraints, news);
}

void meetings_catch_up(struct constraints *constraints)
{
    post_deliver(&constraints->post);
    post_each (const struct news, news, worker, &constraints->post)
        meeting_take_note(&constraints->meetings.items[news->meeting], news);
}
