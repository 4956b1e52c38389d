#include "analyzer/match/collective_waits.h"

#include <glib.h>

#include "analyzer/support/sort.h"

/* Some of the members, and what each has to wait for. */
struct side {
    const struct member_call *const *arrivals;
    struct collective_wait *waits;
    uint32_t count;
};

static const struct member_call *later(const struct member_call *so_far, const struct member_call *next)
{
    return !so_far || next->begin > so_far->begin ? next : so_far;
}

static const struct member_call *side_last(struct side side, bool senders_only)
{
    const struct member_call *last = NULL;
    for (uint32_t i = 0; i < side.count; i++)
        if (side.arrivals[i]->sends || !senders_only)
            last = later(last, side.arrivals[i]);
    return last;
}

static patan_time side_first_end(struct side side)
{
    patan_time first = INT64_MAX;
    for (uint32_t i = 0; i < side.count; i++)
        first = MIN(first, side.arrivals[i]->end);
    return first;
}

static void await(struct collective_wait *collective_wait, const struct member_call *awaited)
{
    if (awaited) {
        collective_wait->awaited = awaited->start;
        collective_wait->awaited_begin = awaited->begin;
    }
}

static void resolve_barrier(struct side waiters, struct side providers)
{
    const struct member_call *last = side_last(providers, false);
    for (uint32_t i = 0; i < waiters.count; i++)
        await(&waiters.waits[i], last);
}

/* If someone left before the last had entered, the operation did not synchronise, and only those who move data count.
 */
static void resolve_all_to_all(struct side waiters, struct side providers)
{
    if (side_first_end(waiters) >= side_last(providers, false)->begin) {
        resolve_barrier(waiters, providers);
        return;
    }
    const struct member_call *last = side_last(providers, true);
    for (uint32_t i = 0; last && i < waiters.count; i++) {
        const struct member_call *arrival = waiters.arrivals[i];
        if (arrival == last || (arrival->receives && arrival->begin < last->begin))
            await(&waiters.waits[i], last);
    }
}

static void resolve_side(struct side waiters, struct side providers, const struct member_call *root)
{
    const struct member_call *last_sender = NULL;
    switch (waiters.arrivals[0]->operation) {
    case PATAN_ALL_TO_ALL:
        resolve_all_to_all(waiters, providers);
        break;
    case PATAN_ONE_TO_ALL:
        for (uint32_t i = 0; i < waiters.count; i++)
            if (waiters.arrivals[i]->receives)
                await(&waiters.waits[i], root);
        break;
    case PATAN_ALL_TO_ONE:
        for (uint32_t i = 0; i < waiters.count; i++)
            if (waiters.arrivals[i] == root)
                await(&waiters.waits[i], side_last(providers, true));
        break;
    case PATAN_SCAN:
        for (uint32_t i = 0; i < waiters.count; i++) {
            if (waiters.arrivals[i]->sends)
                last_sender = later(last_sender, waiters.arrivals[i]);
            await(&waiters.waits[i], last_sender);
        }
        break;
    default:
        resolve_barrier(waiters, providers);
    }

    patan_time first_end = INT64_MAX;
    for (uint32_t i = 0; i < waiters.count; i++)
        if (waiters.waits[i].awaited.location != NONE)
            first_end = MIN(first_end, waiters.arrivals[i]->end);
    for (uint32_t i = 0; i < waiters.count; i++)
        waiters.waits[i].first_end = first_end == INT64_MAX ? waiters.arrivals[i]->end : first_end;
}

/* Keeps the latest of the members that began while this one was in the operation, unless `awaited` covers that time. */
static void note_arrival(struct collective_wait *wait, const struct member_call *own, const struct member_call *other)
{
    bool is_covered =
        wait->awaited.location != NONE && other->begin <= wait->awaited_begin && wait->awaited_begin <= own->end;
    patan_time latest = wait->last_arrived.location == NONE ? own->begin : wait->last_arrived_begin;
    if (other->begin > latest && other->begin < own->end && !is_covered) {
        wait->last_arrived = other->start;
        wait->last_arrived_begin = other->begin;
    }
}

/* A member without data is left out of the transfers, so it is chance if it arrives during one. */
static bool may_hold_up_others(const struct member_call *arrival, const struct member_call *root)
{
    switch (arrival->operation) {
    case PATAN_ONE_TO_ALL:
        return arrival->receives || arrival == root;
    case PATAN_ALL_TO_ONE:
        return arrival->sends || arrival == root;
    case PATAN_ALL_TO_ALL:
    case PATAN_SCAN:
    case PATAN_NEIGHBOURHOOD:
        return arrival->sends || arrival->receives;
    default:
        return true;
    }
}

typedef ARRAY(const struct member_call *) arrival_array;

/* Of those that may hold up others. Where several begin together the lowest comes last, and so wins as in later(). */
static arrival_array side_sort_by_begin(struct side side, const struct member_call *root)
{
    arrival_array sorted = {0};
    array_reserve(&sorted, side.count);
    for (uint32_t i = side.count; i-- > 0;)
        if (may_hold_up_others(side.arrivals[i], root))
            *array_push(&sorted) = side.arrivals[i];
    array_sort(&sorted, (*a)->begin < (*b)->begin);
    return sorted;
}

/*
 * In a large communicator somebody arrives during nearly every call. Nobody can hold up the last member, so its call
 * shows what the operation itself takes, and only a member that stays much longer for no known reason was held up.
 */
static bool seems_held_up(const struct collective_wait *wait, const struct member_call *own,
                          const struct member_call *last, const struct member_call *root)
{
    if (!last->is_blocking || (own == root && own->operation == PATAN_ONE_TO_ALL))
        return true;
    patan_time explained = own->begin;
    if (wait->awaited.location != NONE && wait->awaited_begin < own->end)
        explained = MAX(explained, wait->awaited_begin);
    if (wait->root_start.location != NONE && wait->root_begin < own->end)
        explained = MAX(explained, wait->root_begin);
    return (own->end - explained) / 2 > last->end - last->begin;
}

/* The trace does not show along which tree the data went, so any member may have had to pass it on. */
static void resolve_last_arrivals(struct side all, const struct member_call *root)
{
    const struct member_call *last = NULL;
    for (uint32_t i = 0; i < all.count; i++)
        if (may_hold_up_others(all.arrivals[i], root))
            last = later(last, all.arrivals[i]);
    arrival_array by_begin = {0};
    for (uint32_t i = 0; last && i < all.count; i++) {
        const struct member_call *own = all.arrivals[i];
        if (!seems_held_up(&all.waits[i], own, last, root))
            continue;
        if (last->begin < own->end) {
            note_arrival(&all.waits[i], own, last);
            continue;
        }
        if (!by_begin.count)
            by_begin = side_sort_by_begin(all, root);
        size_t begun = array_count_leading(other, &by_begin, (*other)->begin < own->end);
        if (begun)
            note_arrival(&all.waits[i], own, by_begin.items[begun - 1]);
    }
    array_free(&by_begin);
}

/* Nothing is passed on between neighbours, so only those to which a member sends can hold it up besides its sources. */
static void resolve_destinations(const struct trace *trace, struct side all, const struct group *members)
{
    for (uint32_t i = 0; i < all.count; i++) {
        if (all.arrivals[i]->sources == NONE || !may_hold_up_others(all.arrivals[i], NULL))
            continue;
        array_each (source, &trace->groups.items[all.arrivals[i]->sources].processes) {
            uint32_t member = id_map_get(&members->member_by_process, *source);
            if (member != NONE)
                note_arrival(&all.waits[member], all.arrivals[member], all.arrivals[i]);
        }
    }
}

static void resolve_neighbourhood(const struct trace *trace, struct side all, const struct group *members)
{
    for (uint32_t i = 0; i < all.count; i++) {
        const struct member_call *last = NULL;
        if (all.arrivals[i]->sources != NONE) {
            array_each (source, &trace->groups.items[all.arrivals[i]->sources].processes) {
                uint32_t member = id_map_get(&members->member_by_process, *source);
                if (member != NONE)
                    last = later(last, all.arrivals[member]);
            }
        }
        await(&all.waits[i], last);
        all.waits[i].first_end = all.arrivals[i]->end;
    }
}

bool collective_waits_find(const struct trace *trace, const struct member_call *const *arrivals,
                           struct collective_wait *waits)
{
    const struct communicator *communicator = &trace->communicators.items[arrivals[0]->communicator];
    const struct group *members = &trace->groups.items[communicator->group];
    uint32_t count = members->processes.count, second_side = communicator->second_side;
    uint8_t operation = arrivals[0]->operation;
    bool rooted = operation == PATAN_ONE_TO_ALL || operation == PATAN_ALL_TO_ONE;
    uint32_t root = NONE;
    for (uint32_t i = 0; i < count; i++) {
        const struct member_call *arrival = arrivals[i];
        if (arrival->operation != operation ||
            (rooted && root != NONE && arrival->root != NONE && arrival->root != root))
            return false;
        root = MIN(root, arrival->root);
        waits[i] = (struct collective_wait){.awaited.location = NONE,
                                            .last_arrived.location = NONE,
                                            .root_start.location = NONE,
                                            .record = arrival->record};
    }

    const struct member_call *root_arrival = root < count ? arrivals[root] : NULL;
    for (uint32_t i = 0; rooted && root_arrival && i < count; i++) {
        waits[i].root_start = root_arrival->start;
        waits[i].root_begin = root_arrival->begin;
    }
    struct side all = {arrivals, waits, count};
    struct side first = {arrivals, waits, second_side ?: count};
    struct side second = {arrivals + second_side, waits + second_side, count - second_side};
    if (operation == PATAN_NEIGHBOURHOOD) {
        resolve_neighbourhood(trace, all, members);
        resolve_destinations(trace, all, members);
        return true;
    }
    resolve_side(first, second, root_arrival);
    if (second_side)
        resolve_side(second, first, root_arrival);
    resolve_last_arrivals(all, root_arrival);
    return true;
}
