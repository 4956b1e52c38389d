#include "recorder/inject/core/window.h"

#include "recorder/inject/core/process.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/counters/counters.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* Large enough for a parallel file system's writes, and small enough to stay in a core's cache. */
enum { HEADER_SIZE = 4096, WINDOW_SIZE = 512 * 1024, MAPPING_SIZE = HEADER_SIZE + WINDOW_SIZE };

/* Calls in progress still append. What the window holds must stay as it is, for it is the end of the journal. */
static void window_detach(struct window *window)
{
    window->journal.header = &window->detached_header;
    window->journal.cursor = window->detached_records;
    window->journal.end = window->detached_records + sizeof window->detached_records;
}

/* Copying one window out again and again is cheaper than mapping fresh pages, each of which would fault. */
static void window_move(struct journal *journal)
{
    struct window *window = (struct window *)journal;
    struct journal_thread_header *header = journal->header;
    if (!process_recording) {
        window_detach(window);
        return;
    }

    int saved_errno = errno;
    uint64_t start = journal_now(journal);
    counters_pause();
    char *records = window->mapping + HEADER_SIZE;
    int error = space_claim(&window->file, journal->cursor - records);
    if (error == 0)
        error = file_write(&window->file, records, journal->cursor - records, MAPPING_SIZE + header->moved);
    if (error) {
        process_stop("write its journal", error);
        window_detach(window);
    } else {
        header->moved = journal->length;
        atomic_signal_fence(memory_order_seq_cst);
        journal->cursor = records;
        process_anchor_clock();
        JOURNAL_APPEND(journal, journal_flush, JOURNAL_FLUSH, 0, .time = start,
                       .end_time = journal_now_returning(journal));
    }
    counters_resume();
    errno = saved_errno;
}

static int window_map(struct window *window)
{
    int error = space_claim_window(&window->file, MAPPING_SIZE);
    return error ? error : file_map(&window->file, MAPPING_SIZE, (void **)&window->mapping);
}

bool window_open(struct window *window)
{
    struct journal_thread thread = {.head.kind = JOURNAL_THREAD, .tid = gettid()};
    int error = process_create_thread_file(&window->file, &thread.number);
    if (error == 0 && (error = window_map(window)) != 0)
        file_close(&window->file);
    if (error) {
        process_stop("create a thread's journal", error);
        return false;
    }

    struct journal_thread_header *header = (struct journal_thread_header *)window->mapping;
    *header = (struct journal_thread_header){.file = {JOURNAL_THREAD_MAGIC, JOURNAL_VERSION, HEADER_SIZE},
                                             .window_size = WINDOW_SIZE};
    window->journal = (struct journal){.cursor = window->mapping + HEADER_SIZE,
                                       .end = window->mapping + MAPPING_SIZE,
                                       .header = header,
                                       .clock = process_clock,
                                       .check_due = UINT64_MAX,
                                       .move = window_move};
    window->thread_number = thread.number;
    process_append(&thread, sizeof thread, NULL);
    return true;
}

void window_close(struct window *window)
{
    munmap(window->mapping, MAPPING_SIZE);
    file_close(&window->file);
}
