/* The folding of POSIX threads' records. Their calls are summed like any other, and nothing outlasts one. */
#include "recorder/format/threads.h"
#include "recorder/inject/fold/adapter.h"

static const uint8_t kinds[UINT8_MAX + 1] = {
    [JOURNAL_LOCK_ACQUIRE] = FOLD_AFTER,
    [JOURNAL_LOCK_RELEASE] = FOLD_AFTER,
    [JOURNAL_PTHREAD_CREATE] = FOLD_AFTER,
    [JOURNAL_PTHREAD_JOIN] = FOLD_AFTER,
    [JOURNAL_PTHREAD_OBJECT] = FOLD_AFTER,
    [JOURNAL_PTHREAD_BEGIN] = FOLD_TIMED | FOLD_KEPT,
    [JOURNAL_PTHREAD_END] = FOLD_TIMED | FOLD_KEPT,
};

const struct fold_adapter pthread_fold_adapter = {.kinds = kinds};
