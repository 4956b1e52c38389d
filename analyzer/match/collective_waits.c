#include "analyzer/match/collective_waits.h"

#include <glib.h>

/* Some of the members, with their verdicts. */
struct side {
    const struct arrival *const *arrivals;
    struct verdict *verdicts;
    uint32_t count;
};

static const struct arrival *later(const struct arrival *so_far, const struct arrival *next)
{
    return !so_far || next->begin > so_far->begin ? next : so_far;
}

static const struct arrival *side_last(struct side side, bool senders_only)
{
    const struct arrival *last = NULL;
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

static void await(struct verdict *verdict, const struct arrival *awaited)
{
    if (awaited) {
        verdict->awaited = awaited->start;
        verdict->awaited_begin = awaited->begin;
    }
}

static void judge_barrier(struct side waiters, struct side providers)
{
    const struct arrival *last = side_last(providers, false);
    for (uint32_t i = 0; i < waiters.count; i++)
        await(&waiters.verdicts[i], last);
}

/* If someone left before the last had entered, the operation did not synchronise, and only those who move data count.
 */
static void judge_all_to_all(struct side waiters, struct side providers)
{
    if (side_first_end(waiters) >= side_last(providers, false)->begin) {
        judge_barrier(waiters, providers);
        return;
    }
    const struct arrival *last = side_last(providers, true);
    for (uint32_t i = 0; last && i < waiters.count; i++) {
        const struct arrival *arrival = waiters.arrivals[i];
        if (arrival == last || (arrival->receives && arrival->begin < last->begin))
            await(&waiters.verdicts[i], last);
    }
}

static void judge_side(struct side waiters, struct side providers, const struct arrival *root)
{
    const struct arrival *last_sender = NULL;
    switch (waiters.arrivals[0]->operation) {
    case PATAN_ALL_TO_ALL:
        judge_all_to_all(waiters, providers);
        break;
    case PATAN_ONE_TO_ALL:
        for (uint32_t i = 0; i < waiters.count; i++)
            if (waiters.arrivals[i]->receives)
                await(&waiters.verdicts[i], root);
        break;
    case PATAN_ALL_TO_ONE:
        for (uint32_t i = 0; i < waiters.count; i++)
            if (waiters.arrivals[i] == root)
                await(&waiters.verdicts[i], side_last(providers, true));
        break;
    case PATAN_SCAN:
        for (uint32_t i = 0; i < waiters.count; i++) {
            if (waiters.arrivals[i]->sends)
                last_sender = later(last_sender, waiters.arrivals[i]);
            await(&waiters.verdicts[i], last_sender);
        }
        break;
    default:
        judge_barrier(waiters, providers);
    }

    patan_time first_end = INT64_MAX;
    for (uint32_t i = 0; i < waiters.count; i++)
        if (waiters.verdicts[i].awaited.location != NONE)
            first_end = MIN(first_end, waiters.arrivals[i]->end);
    for (uint32_t i = 0; i < waiters.count; i++)
        waiters.verdicts[i].first_end = first_end == INT64_MAX ? waiters.arrivals[i]->end : first_end;
}

static void judge_neighbourhood(const struct trace *trace, struct side all, const struct group *members)
{
    for (uint32_t i = 0; i < all.count; i++) {
        const struct arrival *last = NULL;
        if (all.arrivals[i]->sources != NONE) {
            array_each (source, &trace->groups.items[all.arrivals[i]->sources].processes) {
                uint32_t member = id_map_get(&members->member_by_process, *source);
                if (member != NONE)
                    last = later(last, all.arrivals[member]);
            }
        }
        await(&all.verdicts[i], last);
        all.verdicts[i].first_end = all.arrivals[i]->end;
    }
}

bool rendezvous_judge(const struct trace *trace, const struct arrival *const *arrivals, struct verdict *verdicts)
{
    const struct communicator *communicator = &trace->communicators.items[arrivals[0]->communicator];
    const struct group *members = &trace->groups.items[communicator->group];
    uint32_t count = members->processes.count, second_side = communicator->second_side;
    uint8_t operation = arrivals[0]->operation;
    bool rooted = operation == PATAN_ONE_TO_ALL || operation == PATAN_ALL_TO_ONE;
    uint32_t root = NONE;
    for (uint32_t i = 0; i < count; i++) {
        const struct arrival *arrival = arrivals[i];
        if (arrival->operation != operation ||
            (rooted && root != NONE && arrival->root != NONE && arrival->root != root))
            return false;
        root = MIN(root, arrival->root);
        verdicts[i] = (struct verdict){.awaited.location = NONE, .record = arrival->record};
    }

    const struct arrival *root_arrival = root < count ? arrivals[root] : NULL;
    struct side first = {arrivals, verdicts, second_side ?: count};
    struct side second = {arrivals + second_side, verdicts + second_side, count - second_side};
    if (operation == PATAN_NEIGHBOURHOOD) {
        judge_neighbourhood(trace, (struct side){arrivals, verdicts, count}, members);
        return true;
    }
    judge_side(first, second, root_arrival);
    if (second_side)
        judge_side(second, first, root_arrival);
    return true;
}
