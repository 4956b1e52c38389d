#include "recorder/finisher/adapters/samples/sums.h"

#include "common/search.h"
#include "recorder/format/event_tags.h"

/* So much of a stay's time came after events with this tag. */
struct tagged_time {
    uint32_t event_tag, path;
    uint64_t ticks;
};

struct sample_sums sample_sums_new(void)
{
    return (struct sample_sums){g_array_new(FALSE, FALSE, sizeof(struct pending_sum)), 0,
                                g_array_new(FALSE, FALSE, sizeof(struct sum_part)), UINT64_MAX};
}

void sample_sums_free(struct sample_sums *sums)
{
    g_array_unref(sums->pending);
    g_array_unref(sums->parts);
}

static bool sum_is_off_cpu(const struct journal_sample_sum *sum)
{
    return sum->head.detail == JOURNAL_SUM_OFF_CPU || sum->head.detail == JOURNAL_SUM_CORE_WAIT;
}

void sample_sums_add(struct sample_sums *sums, struct journal_sample_sum sum)
{
    struct pending_sum pending = {sum, 0};
    g_array_insert_val(sums->pending, sum_is_off_cpu(&sum) ? sums->off_cpu_count++ : sums->pending->len, pending);
    sums->due = MIN(sums->due, sum.last_time);
}

static uint64_t pending_take(struct pending_sum *pending, uint64_t tick, uint64_t most)
{
    const struct journal_sample_sum *sum = &pending->sum;
    uint64_t grown = tick >= sum->last_time    ? sum->amount
                     : tick <= sum->first_time ? 0
                                               : (unsigned __int128)sum->amount * (tick - sum->first_time) /
                                                     (sum->last_time - sum->first_time);
    uint64_t amount = MIN(grown - MIN(grown, pending->taken), most);
    pending->taken = tick >= sum->last_time ? sum->amount : pending->taken + amount;
    return amount;
}

static void part_add(struct sample_sums *sums, const struct journal_sample_sum *sum, uint64_t amount, uint32_t path)
{
    struct sum_part part = {sum->head.detail, sum->site, amount, path};
    if (amount > 0)
        g_array_append_val(sums->parts, part);
}

static int parts_compare(const void *a, const void *b)
{
    const struct sum_part *left = a, *right = b;
    return (int)(left->path - right->path) ?: (int)(right->kind - left->kind) ?: (int)(right->site - left->site);
}

static void parts_join(struct sample_sums *sums)
{
    g_array_sort(sums->parts, parts_compare);
    struct sum_part *parts = (struct sum_part *)sums->parts->data;
    guint count = 0;
    for (guint i = 0; i < sums->parts->len; i++) {
        if (count > 0 && parts_compare(&parts[count - 1], &parts[i]) == 0)
            parts[count - 1].amount += parts[i].amount;
        else
            parts[count++] = parts[i];
    }
    g_array_set_size(sums->parts, count);
}

static void sums_drop_used(struct sample_sums *sums)
{
    struct pending_sum *all = (struct pending_sum *)sums->pending->data;
    guint count = sums->off_cpu_count = 0;
    sums->due = UINT64_MAX;
    for (guint i = 0; i < sums->pending->len; i++) {
        if (all[i].taken == all[i].sum.amount)
            continue;
        sums->due = MIN(sums->due, all[i].sum.last_time);
        sums->off_cpu_count += sum_is_off_cpu(&all[i].sum);
        all[count++] = all[i];
    }
    g_array_set_size(sums->pending, count);
}

/*
 * Like samples themselves, their sums go to the bursts in which a period ends. Time off the CPU needs room, and so goes
 * to all. What is left of a sum goes where its last record was.
 */
void sample_sums_take(struct sample_sums *sums, struct interval interval)
{
    g_array_set_size(sums->parts, 0);
    bool takes_all = interval.ends_period || interval.end_tick >= sums->due;
    for (guint i = 0; i < (takes_all ? sums->pending->len : sums->off_cpu_count); i++) {
        struct pending_sum *pending = &g_array_index(sums->pending, struct pending_sum, i);
        const struct journal_sample_sum *sum = &pending->sum;
        if (sum->last_time > interval.end_tick &&
            (sum->event_tag != interval.event_tag || interval.is_call != (sum->head.detail == JOURNAL_SUM_CALL_WAIT)))
            continue;
        bool needs_room = sum->head.detail == JOURNAL_SUM_OFF_CPU;
        uint64_t amount = pending_take(pending, interval.end_tick, needs_room ? interval.length_ns : UINT64_MAX);
        interval.length_ns -= needs_room ? amount : 0;
        part_add(sums, sum, amount, 0);
    }
    parts_join(sums);
    if (takes_all)
        sums_drop_used(sums);
}

/* ---- Gaps ---- */

static int times_compare(const void *a, const void *b)
{
    const struct tagged_time *left = a, *right = b;
    return (left->event_tag > right->event_tag) - (left->event_tag < right->event_tag);
}

/* In the order of their tags. The fold has left out those that follow from a call's site. */
static GArray *gap_list_times(const struct gap *gap)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(struct tagged_time));
    for (uint32_t number = 0; number < gap->path_count; number++) {
        const struct gap_path *path = &gap->paths[number], *call = path;
        struct tagged_time time = {0, number, path->ticks};
        for (guint i = 0; path->sums && i < path->sums->len; i++) {
            const struct journal_gap_sum *sum = &g_array_index(path->sums, struct journal_gap_sum, i);
            struct tagged_time part = {sum->key[0], number, MIN(sum->amounts[0], path->ticks)};
            if (sum->head.detail != JOURNAL_SAMPLE_SUM || part.ticks == 0)
                continue;
            g_array_append_val(times, part);
            time.ticks -= MIN(time.ticks, part.ticks);
        }
        if (path->type == JOURNAL_PATH_BURST && path->before != JOURNAL_PATH_EDGE)
            call = &gap->paths[path->before];
        time.event_tag = call->type == JOURNAL_PATH_CALL ? event_tag_after(0, &call->key->head) : 0;
        if (time.ticks > 0 && path->type != JOURNAL_PATH_FLUSH)
            g_array_append_val(times, time);
    }
    g_array_sort(times, times_compare);
    return times;
}

/*
 * 0 if the sum cannot belong to the stay, and otherwise more for a closer match. One tag may occur under several open
 * regions, which the sample's frames tell apart.
 */
static uint32_t stay_rate(const struct thread *thread, const struct tagged_time *time,
                          const struct journal_sample_sum *sum)
{
    const struct gap_path *path = &thread->gap->paths[time->path];
    bool is_in_call = path->call.context && !path->call.is_scope;
    if (is_in_call != (sum->head.detail == JOURNAL_SUM_CALL_WAIT))
        return 0;
    if (event_tag_is_of_call(sum->event_tag) && !event_tag_is_of_call(time->event_tag))
        return 1;
    const GArray *sites = thread->converter->rank->sites;
    if (!path->call.is_region || sum->site - 1 >= sites->len)
        return 2;
    uint32_t depth = context_depth(path->call.frames);
    const struct context *frames = g_array_index(sites, struct site, sum->site - 1).context;
    return contexts_shared_depth(frames, path->call.frames, true) == depth ? 2 + depth : 1;
}

/* Among the best of these stays, by their time. Returns false if there is none. */
static bool sum_share_out(struct sample_sums *sums, const struct thread *thread, const struct tagged_time *first,
                          const struct tagged_time *end, const struct journal_sample_sum *sum, uint64_t amount)
{
    uint32_t best = 0;
    uint64_t ticks = 0;
    for (const struct tagged_time *time = first; time < end; time++) {
        uint32_t rating = stay_rate(thread, time, sum);
        ticks = rating > best ? 0 : ticks;
        best = MAX(best, rating);
        ticks += rating == best ? time->ticks : 0;
    }
    if (best == 0 || ticks == 0)
        return false;
    /* Most sums have few samples, so the rounding must favour no stay. */
    unsigned __int128 due = ((sum->first_time * UINT64_C(0x9e3779b97f4a7c15)) >> 32) * (unsigned __int128)ticks >> 32;
    for (const struct tagged_time *time = first; time < end; time++) {
        if (stay_rate(thread, time, sum) != best)
            continue;
        due += (unsigned __int128)amount * time->ticks;
        part_add(sums, sum, due / ticks, time->path);
        due %= ticks;
    }
    return true;
}

/* A tag may be missing from the gap, as that of a poll which was merged with others. */
void sample_sums_take_for_gap(struct sample_sums *sums, const struct thread *thread)
{
    g_array_set_size(sums->parts, 0);
    g_autoptr(GArray) times = gap_list_times(thread->gap);
    const struct tagged_time *all = (const struct tagged_time *)times->data;
    for (guint i = 0; i < sums->pending->len && times->len > 0; i++) {
        struct pending_sum *pending = &g_array_index(sums->pending, struct pending_sum, i);
        const struct journal_sample_sum *sum = &pending->sum;
        guint first = count_leading(at, times->len, all[at].event_tag < sum->event_tag);
        guint end = count_leading(at, times->len, all[at].event_tag <= sum->event_tag);
        if (first == end && sum->last_time > thread->gap->end_tick)
            continue;
        uint64_t amount = pending_take(pending, thread->gap->end_tick, UINT64_MAX);
        if (amount > 0 && !sum_share_out(sums, thread, all + first, all + end, sum, amount))
            sum_share_out(sums, thread, all, all + times->len, sum, amount);
    }
    parts_join(sums);
    sums_drop_used(sums);
}
