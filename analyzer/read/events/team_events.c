/*
 * Forks, joins and teams. A worker cannot know the call path at which its team was forked, so it reads its part below a
 * placeholder, and teams_attach puts it in its place afterwards.
 */
#include "analyzer/read/events/call_stack.h"

#define IMPLICIT_TASK (UINT64_C(1) << 63)

static struct membership *innermost(const struct reader *reader)
{
    return &reader->location->memberships.items[array_last(&reader->teams)->membership];
}

uint32_t team_events_construct(const struct reader *reader)
{
    if (!reader->teams.count || innermost(reader)->enter == NONE)
        return reader->root;
    return reader->location->timeline.entries.items[innermost(reader)->enter].node;
}

uint64_t team_events_implicit_task(const struct reader *reader)
{
    return IMPLICIT_TASK |
           id_pair(reader->location->info.thread, reader->teams.count ? array_last(&reader->teams)->membership : NONE);
}

static uint32_t placeholder_find(struct reader *reader)
{
    return reader_child(reader, OUTSIDE, reader->definitions->placeholder_region, NONE);
}

void team_events_name_master(struct reader *reader, uint64_t thread)
{
    struct location *location = reader->location;
    const struct process *process = &reader->trace->processes.items[location->info.rank];
    if (thread >= process->location_count || thread == location->info.thread || reader->stack.count)
        return;
    location->master = process->first_location + thread;
    if (reader->is_in_gap)
        reader->root = placeholder_find(reader);
}

void on_ThreadFork(EVENT, G_GNUC_UNUSED OTF2_Paradigm model, G_GNUC_UNUSED uint32_t threads)
{
    struct reader *reader = reader_at(data, tick);
    reader->fork = reader_append(reader, ENTRY_SWITCH);
}

void on_ThreadTeamBegin(EVENT, OTF2_CommRef team)
{
    struct reader *reader = reader_at(data, tick);
    if (reader->teams.count == MAX_DEPTH) {
        reader->skipped_teams++;
        reader->damage->counts[DAMAGE_TOO_DEEP]++;
        return;
    }
    struct membership membership = {.team = team,
                                    .enclosing = reader->teams.count ? array_last(&reader->teams)->membership : NONE,
                                    .begin = reader->fork,
                                    .enter = NONE,
                                    .leave = NONE,
                                    .end = NONE,
                                    .is_master = reader->fork != NONE || reader->stack.count || reader->teams.count};
    uint64_t size = attribute_value(reader, attributes, ATTRIBUTE_TEAM_SIZE);
    uint64_t barriers = attribute_value(reader, attributes, ATTRIBUTE_BARRIERS);
    uint64_t context = attribute_value(reader, attributes, ATTRIBUTE_CONTEXT);
    membership.fork_id = attribute_value(reader, attributes, ATTRIBUTE_FORK);
    membership.barriers = barriers == NO_VALUE ? 0 : barriers;
    membership.size = size == NO_VALUE ? 0 : size;
    if (!membership.is_master)
        reader->node = reader->root = placeholder_find(reader);
    /* Without calling contexts, only this tells the frames that led to the fork. */
    if (!membership.is_master && context != NO_VALUE) {
        uint32_t construct = reader_context_node(reader, context);
        reader->node = reader->location->tree.nodes.items[construct].parent;
    }
    if (membership.begin == NONE)
        membership.begin = reader_append(reader, ENTRY_SWITCH);
    if (!membership.is_master) {
        struct entry *begin = &reader->location->timeline.entries.items[membership.begin];
        uint64_t since_fork = attribute_value(reader, attributes, ATTRIBUTE_SINCE_FORK);
        if (since_fork != NO_VALUE)
            begin->time -=
                (patan_time)MIN(since_fork, (uint64_t)MAX(0, begin->time - (membership.begin ? begin[-1].time : 0)));
        reader->burst = membership.begin;
        placement_events_worker_begins(reader, membership.begin);
    }
    reader->fork = NONE;
    *array_push(&reader->teams) = (struct team_frame){.membership = reader->location->memberships.count,
                                                      .barriers = membership.barriers,
                                                      .outer_task = reader->tasking.current};
    *array_push(&reader->location->memberships) = membership;
    reader->tasking.current = team_events_implicit_task(reader);
    task_events_note_resumed(reader);
}

/* The first region that a thread enters in a team is the construct. */
void team_events_entered(struct reader *reader)
{
    if (innermost(reader)->enter == NONE)
        innermost(reader)->enter = reader->burst;
}

void team_events_left(struct reader *reader, uint32_t enter)
{
    if (innermost(reader)->enter == enter)
        innermost(reader)->leave = reader->burst;
}

static void team_end(struct reader *reader)
{
    struct membership *membership = innermost(reader);
    struct team_frame team = reader->teams.items[--reader->teams.count];
    reader->tasking.current = team.outer_task;
    if (membership->is_master) {
        reader->joiner = team.membership;
    } else {
        for (; reader->stack.count; reader->damage->counts[DAMAGE_LEFT_OPEN]++)
            reader_leave(reader);
        reader->node = reader->root = OUTSIDE;
        reader->burst = reader_append(reader, ENTRY_SWITCH);
    }
    /* A master's end moves on to its join, if there is one. */
    membership->end = reader->location->timeline.entries.count - 1;
}

void on_ThreadTeamEnd(EVENT, G_GNUC_UNUSED OTF2_CommRef team)
{
    struct reader *reader = reader_at(data, tick);
    if (reader->skipped_teams)
        reader->skipped_teams--;
    else if (reader->teams.count)
        team_end(reader);
}

void on_ThreadJoin(EVENT, G_GNUC_UNUSED OTF2_Paradigm model)
{
    struct reader *reader = reader_at(data, tick);
    if (reader->joiner != NONE)
        reader->location->memberships.items[reader->joiner].end = reader_append(reader, ENTRY_SWITCH);
    reader->joiner = reader->fork = NONE;
}

void team_events_finish(struct reader *reader)
{
    while (reader->teams.count)
        team_end(reader);
    array_free(&reader->teams);
}
