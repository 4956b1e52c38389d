/* The counters' growth goes to the path that gets the time up to the reading's event. */
#include "recorder/format/counters.h"
#include "recorder/inject/fold/adapter.h"

#include <string.h>
#include <sys/param.h>

struct counts {
    unsigned count;
    uint64_t latest[COUNTERS_MAX];
    uint64_t uncharged[COUNTERS_MAX];
};

static void reading_take(void *state, struct fold *fold, const struct journal_head *head)
{
    struct counts *counts = state;
    const struct journal_reading *reading = (const void *)head;
    if (head->kind != JOURNAL_READING)
        return;
    fold->reports_stays = true;
    counts->count = MIN(head->words - 1, COUNTERS_MAX);
    for (unsigned i = 0; i < counts->count; i++) {
        if (fold->phase == FOLD_SUMMING)
            counts->uncharged[i] += reading->values[i] - MIN(reading->values[i], counts->latest[i]);
        counts->latest[i] = reading->values[i];
    }
}

static void counts_charge(void *state, struct fold *fold, uint32_t path)
{
    struct counts *counts = state;
    for (unsigned first = 0; first < counts->count; first += JOURNAL_SUM_AMOUNTS) {
        uint64_t *amounts = fold_sum(fold, path, JOURNAL_READING, first, 0, 0);
        for (unsigned i = 0; i < JOURNAL_SUM_AMOUNTS; i++)
            amounts[i] += counts->uncharged[first + i];
    }
    memset(counts->uncharged, 0, counts->count * sizeof *counts->uncharged);
}

/* The reading up to which the sums go. */
static void reading_write(void *state, struct fold *fold)
{
    struct counts *counts = state;
    union {
        struct journal_reading reading;
        uint64_t words[1 + COUNTERS_MAX];
    } record = {.reading.head = {JOURNAL_READING, 0, 1 + counts->count}};
    for (unsigned i = 0; i < counts->count; i++) {
        record.words[1 + i] = counts->latest[i] -= MIN(counts->uncharged[i], counts->latest[i]);
        counts->uncharged[i] = 0;
    }
    if (counts->count > 0)
        fold_write(fold, &record.reading.head);
}

static const uint8_t kinds[UINT8_MAX + 1] = {
    [JOURNAL_READING] = FOLD_BEFORE, [JOURNAL_LAST_READING] = FOLD_TIMED | FOLD_KEPT};

const struct fold_adapter counter_fold_adapter = {.kinds = kinds,
                                                  .state_size = sizeof(struct counts),
                                                  .take = reading_take,
                                                  .stay_end = counts_charge,
                                                  .gap_resume = reading_write};
