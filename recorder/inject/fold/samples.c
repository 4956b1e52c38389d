#include "recorder/inject/fold/core.h"

#include <errno.h>
#include <sys/param.h>

struct sum_entry {
    struct fold_key key;
    struct journal_sample_sum sum;
};

struct block_entry {
    struct fold_key key;
    struct journal_block block;
};

static void sum_merge(struct fold *fold, struct journal_sample_sum more)
{
    struct sample_fold *samples = &fold->samples;
    if (more.amount == 0)
        return;
    samples->first_time = samples->sums.count ? MIN(samples->first_time, more.first_time) : more.first_time;
    struct fold_key key = {more.head.detail, more.site, more.event_tag};
    struct sum_entry *entry = fold_table_get(fold, &samples->sums, key, sizeof *entry);
    if (entry->sum.amount) {
        more.amount += entry->sum.amount;
        more.first_time = MIN(more.first_time, entry->sum.first_time);
        more.last_time = MAX(more.last_time, entry->sum.last_time);
    }
    entry->sum = more;
}

static void stall_add(struct fold *fold, const struct journal_duration *stall, bool is_computing, double waiting_part)
{
    uint64_t waiting_ns = (uint64_t)((double)MIN(stall->nanoseconds, INT64_MAX) * waiting_part);
    struct journal_sample_sum sum = sample_sum_of(&stall->head);
    sum.head.detail = is_computing ? JOURNAL_SUM_CORE_WAIT : JOURNAL_SUM_CALL_WAIT;
    sum.amount = waiting_ns;
    sum_merge(fold, sum);
    sum.head.detail = JOURNAL_SUM_OTHER_STALLS;
    sum.amount = stall->nanoseconds - waiting_ns;
    sum.event_tag = 0;
    sum_merge(fold, sum);
}

/* When there are too many tags, the earliest stall of its kind gets it. The last place is for a kind that has none. */
static void sleep_hold(struct sample_fold *samples, const struct journal_duration *stall)
{
    uint32_t tag = sample_event_tag(&stall->head, sizeof *stall);
    for (unsigned i = 0; i < samples->sleep_count; i++) {
        struct journal_duration *held = &samples->sleeps[i].stall;
        if (held->head.detail == stall->head.detail &&
            (samples->sleeps[i].event_tag == tag || samples->sleep_count >= SLEEPS_MAX - 1)) {
            held->nanoseconds += stall->nanoseconds;
            held->time = stall->time;
            return;
        }
    }
    samples->sleeps[samples->sleep_count].stall = *stall;
    samples->sleeps[samples->sleep_count].stall.head.words = sizeof *samples->sleeps / JOURNAL_ALIGNMENT;
    samples->sleeps[samples->sleep_count++].event_tag = tag;
}

/* The stalls that were written before the gap get their share of the delay in a record of their own. */
static void delay_fold(struct fold *fold, struct journal_duration delay)
{
    struct sample_fold *samples = &fold->samples;
    double *written_ns = samples->written_sleep_ns, asleep_ns[2] = {written_ns[0], written_ns[1]}, parts[2];
    for (unsigned i = 0; i < samples->sleep_count; i++)
        asleep_ns[stall_is_between_calls(&samples->sleeps[i].stall.head)] +=
            (double)samples->sleeps[i].stall.nanoseconds;
    stall_delay_share(parts, (double)delay.nanoseconds, asleep_ns);
    for (unsigned i = 0; i < samples->sleep_count; i++) {
        bool is_computing = stall_is_between_calls(&samples->sleeps[i].stall.head);
        stall_add(fold, &samples->sleeps[i].stall, is_computing, parts[is_computing]);
    }
    samples->sleep_count = 0;
    if (written_ns[0] + written_ns[1] == 0)
        return;
    delay.head.words = sizeof delay / JOURNAL_ALIGNMENT;
    delay.time = samples->sums.count ? samples->first_time : delay.time;
    delay.nanoseconds = (uint64_t)(written_ns[0] * parts[0] + written_ns[1] * parts[1]);
    fold_write(fold, &delay.head);
    written_ns[0] = written_ns[1] = 0;
}

static void stall_fold(struct fold *fold, const struct journal_duration *stall)
{
    if (stall->head.detail == JOURNAL_STALL_DELAY)
        delay_fold(fold, *stall);
    else if (stall_has_sleep(&stall->head))
        sleep_hold(&fold->samples, stall);
    else
        stall_add(fold, stall, stall->time == fold->samples.off_cpu_time, 1);
}

static void stall_note_written(struct sample_fold *samples, const struct journal_duration *stall)
{
    if (stall->head.detail == JOURNAL_STALL_DELAY)
        samples->written_sleep_ns[0] = samples->written_sleep_ns[1] = 0;
    else if (stall_has_sleep(&stall->head))
        samples->written_sleep_ns[stall_is_between_calls(&stall->head)] += (double)stall->nanoseconds;
}

/* Only the last allocation and the last release at an address matter to later samples. */
static void block_fold(struct fold *fold, const struct journal_block *block)
{
    struct fold_key key = {block->head.kind, block->address, 0};
    struct block_entry *entry = fold_table_get(fold, &fold->samples.blocks, key, sizeof *entry);
    entry->block = *block;
    entry->block.head.words = sizeof *block / JOURNAL_ALIGNMENT;
}

void samples_end_gap(struct fold *fold)
{
    struct sample_fold *samples = &fold->samples;
    for (struct sum_entry *entry = NULL; (entry = fold_table_next(&samples->sums, entry));) {
        entry->sum.time = samples->first_time;
        fold_write(fold, &entry->sum.head);
    }
    for (const struct block_entry *entry = NULL; (entry = fold_table_next(&samples->blocks, entry));)
        fold_write(fold, &entry->block.head);
    for (unsigned i = 0; i < samples->sleep_count; i++) {
        fold_write(fold, &samples->sleeps[i].stall.head);
        stall_note_written(samples, &samples->sleeps[i].stall);
    }
    samples->sleep_count = 0;
    fold_table_clear(&samples->sums);
    fold_table_clear(&samples->blocks);
    fold->is_in_gap = false;
}

/* The least size of those that can be folded; else 0. */
static size_t kind_size(uint8_t kind)
{
    switch (kind) {
    case JOURNAL_SAMPLE:
        return sizeof(struct journal_moment);
    case JOURNAL_OFF_CPU:
    case JOURNAL_STALL:
        return sizeof(struct journal_duration);
    case JOURNAL_ALLOCATION:
    case JOURNAL_RELEASE:
        return sizeof(struct journal_block);
    case JOURNAL_SAMPLE_SUM:
        return sizeof(struct journal_sample_sum);
    default:
        return 0;
    }
}

static bool record_is_kept(struct fold *fold, const struct journal_moment *record)
{
    if (!kind_size(record->head.kind))
        return true;
    fold_advance(fold, record->time);
    if (fold->now >= fold->until)
        fold->is_kept_time = fold->client.keeps(fold->client.context, fold->now, &fold->until);
    return fold->is_kept_time && record->head.kind != JOURNAL_SAMPLE_SUM;
}

static void record_fold(struct fold *fold, const struct journal_head *head)
{
    const void *record = head;
    if (head->kind == JOURNAL_SAMPLE_SUM) {
        struct journal_sample_sum sum = *(const struct journal_sample_sum *)record;
        sum.head.words = sizeof sum / JOURNAL_ALIGNMENT;
        sum_merge(fold, sum);
    } else if (head->kind == JOURNAL_STALL) {
        stall_fold(fold, record);
    } else if (head->kind == JOURNAL_ALLOCATION || head->kind == JOURNAL_RELEASE) {
        block_fold(fold, record);
    } else {
        sum_merge(fold, sample_sum_of(head));
    }
}

void samples_fold(struct fold *fold, const char *at, const char *end)
{
    for (size_t size; at < end && !fold->error; at += size) {
        const struct journal_moment *record = (const void *)at;
        size = fold_record_size(&record->head);
        if (size == 0 || size > (size_t)(end - at) || size < kind_size(record->head.kind)) {
            fold->error = EINVAL;
            break;
        }
        bool is_kept = record_is_kept(fold, record);
        bool has_passed_edge = fold->samples.edge_time && fold->now >= fold->samples.edge_time;
        fold->samples.edge_time = fold->until ?: fold->samples.edge_time;
        /* It may reach back beyond the edge, where the finisher divides it. */
        is_kept |= has_passed_edge && record->head.kind == JOURNAL_OFF_CPU;
        /* A stretch without a sample divides the sums too, or they would say nothing of the course over time. */
        if (fold->is_in_gap && (is_kept || has_passed_edge))
            samples_end_gap(fold);
        if (record->head.kind == JOURNAL_OFF_CPU)
            fold->samples.off_cpu_time = record->time;
        if (is_kept) {
            if (record->head.kind == JOURNAL_STALL)
                stall_note_written(&fold->samples, (const void *)record);
            fold->copy_start = fold->copy_start ? fold->copy_start : at;
            fold->copy_end = at + size;
        } else {
            fold_write_copies(fold);
            fold->is_in_gap = true;
            record_fold(fold, &record->head);
        }
    }
    fold_write_copies(fold);
}
