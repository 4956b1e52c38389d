/* POSIX and stdio calls are summed by call path, file and operation. */
#include "recorder/format/io.h"
#include "recorder/inject/fold/adapter.h"

#include <sys/param.h>

/* A call that copies has two records. */
struct file_call {
    struct journal_io records[2];
    unsigned count;
};

static void file_take(void *state, struct fold *fold, const struct journal_head *head)
{
    struct file_call *call = state;
    if (fold->phase == FOLD_SUMMING && fold->call.site && call->count < 2 &&
        fold_record_size(head) >= sizeof(struct journal_io))
        call->records[call->count++] = *(const struct journal_io *)head;
}

static void file_call_end(void *state, struct fold *fold)
{
    struct file_call *call = state;
    for (unsigned i = 0; i < call->count && fold->call.has_returned; i++) {
        const struct journal_io *record = &call->records[i];
        /* Small requests are a finding, so sizes of different powers of two stay apart. */
        uint64_t size = record->bytes / MAX(fold->call.visits, 1);
        uint64_t size_class = size > 1 ? 64 - __builtin_clzll(size - 1) : 0;
        uint64_t *amounts = fold_sum(fold, fold->call.path, JOURNAL_IO, record->head.detail, record->file,
                                     size_class << 1 | (record->is_stdio != 0));
        amounts[JOURNAL_IO_SUM_CALLS] += fold->call.visits;
        amounts[JOURNAL_IO_SUM_BYTES] += record->bytes;
        amounts[JOURNAL_IO_SUM_TICKS] += i == 0 ? fold->call.ticks : 0;
    }
    call->count = 0;
}

static const uint8_t kinds[UINT8_MAX + 1] = {[JOURNAL_IO] = FOLD_AFTER};

const struct fold_adapter file_fold_adapter = {
    .kinds = kinds, .state_size = sizeof(struct file_call), .take = file_take, .call_end = file_call_end};
