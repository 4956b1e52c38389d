#include "recorder/inject/adapters/io/call.h"

#include "recorder/inject/core/callers.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/support/own_stack.h"

#include <errno.h>
#include <string.h>

/* A call that moves this much takes long enough to be worth its records. */
enum { FOLDED_BYTES_LIMIT = 64 * 1024 };

static void thread_note_unrecorded(void *data)
{
    static atomic_flag is_noted = ATOMIC_FLAG_INIT;
    const struct io_call *call = data;
    struct stack stack;
    stack_unwind_call(&stack, call->frame);
    if (!callers_are_internal(call->region, &stack) && !atomic_flag_test_and_set(&is_noted))
        process_note_unseen(
            JOURNAL_UNSEEN_REMARK, 0,
            "some file access is missing: it came from threads that were not recorded, such as Python's");
}

/* A file access gives a journal only to the main thread. Any other would become a location that is mostly idle. */
static bool thread_is_recorded(struct io_call *call, bool moves_data)
{
    static THREAD_LOCAL bool has_moved_data;
    if (core_thread_has_journal())
        return true;
    if (has_moved_data)
        return false;
    if (thread_is_main())
        return true;
    if (moves_data) {
        has_moved_data = true;
        own_stack_run(thread_note_unrecorded, call);
    }
    return false;
}

static void record_append(struct io_call *call, enum journal_io_operation operation, int descriptor, uint32_t file)
{
    struct journal *journal = call->journal;
    call->record = (struct journal_io *)journal->cursor;
    JOURNAL_APPEND(journal, journal_io, (unsigned)JOURNAL_IO, operation, .file = file, .descriptor = descriptor,
                   .is_stdio = call->is_stdio);
    call->poll.call_length = journal->length;
}

void io_enter(struct io_call *call, enum journal_io_operation operation, int descriptor, uint32_t file)
{
    if (!thread_is_recorded(call, operation <= JOURNAL_IO_WRITE))
        return;
    call->journal = core_functions.enter(call->region, call->frame);
    if (call->journal) {
        call->poll = poll_begin(call->journal);
        record_append(call, operation, descriptor, file);
    }
}

static void call_return(struct journal *journal)
{
    uint64_t time = journal_now_returning(journal);
    journal_count(journal);
    JOURNAL_APPEND(journal, journal_moment, JOURNAL_RETURN, 0, .time = time);
}

/* Another tool's wrapper may have made calls within this one, which then stand in its place. */
static bool call_is_whole(const struct io_call *call)
{
    return call->journal && poll_is_whole(call->journal, &call->poll);
}

static bool call_is_copy(const struct io_call *call)
{
    return (char *)call->record !=
           call->poll.start + journal_reading_size(call->journal) + sizeof(struct journal_moment);
}

ssize_t io_return(struct io_call *call, ssize_t result)
{
    if (!call_is_whole(call))
        return result;
    struct journal_io *record = call->record;
    record->bytes = result > 0 ? result : 0;
    if (call_is_copy(call)) {
        record[-1].bytes = record->bytes;
        call_return(call->journal);
    } else if (record->bytes >= FOLDED_BYTES_LIMIT || record->head.detail == JOURNAL_IO_SYNC ||
               record->head.detail == JOURNAL_IO_CLOSE) {
        call_return(call->journal);
    } else {
        call->poll.object = (uint64_t)record->file << 32 | (uint32_t)record->descriptor;
        call->poll.amount = &record->bytes;
        poll_return_fruitless(call->journal, &call->poll);
    }
    return result;
}

void io_enter_copy(struct io_call *call, int from, int to)
{
    uint32_t source = descriptor_file(from), target = descriptor_file(to);
    if (source)
        io_enter(call, JOURNAL_IO_READ, from, source);
    if (target && call->journal)
        record_append(call, JOURNAL_IO_WRITE, to, target);
    else if (target)
        io_enter(call, JOURNAL_IO_WRITE, to, target);
}

void io_enter_close(struct io_call *call, int descriptor)
{
    uint32_t file = descriptor_known_file(descriptor);
    descriptor_forget(descriptor);
    if (file && process_owns_descriptors())
        io_enter(call, JOURNAL_IO_CLOSE, descriptor, file);
}

/* A bad address is for the real function to refuse. */
static bool path_is_readable(const char *path)
{
    int saved_errno = errno;
    bool is_readable = path && address_is_readable((uintptr_t)path);
    errno = saved_errno;
    return is_readable;
}

void io_enter_path(struct io_call *call, const char *path)
{
    if (!descriptors_are_watched())
        return;
    /* A path such as /proc/self/fd/3 leads to any file. */
    call->has_ignored_path = path_is_readable(path) && path_is_ignored(path) && !strstr(path, "/fd/");
    if (!call->has_ignored_path && process_owns_descriptors())
        io_enter(call, JOURNAL_IO_OTHER, -1, 0);
}

int io_return_open(struct io_call *call, int descriptor, int flags)
{
    if (descriptor < 0)
        return (int)io_return(call, descriptor);
    if (call->has_ignored_path) {
        descriptor_ignore(descriptor);
        return descriptor;
    }
    if (!call_is_whole(call))
        return descriptor_forget(descriptor);
    uint32_t file = descriptor_admit(descriptor, flags);
    if (!file) {
        journal_retract(call->journal, call->journal->length - call->poll.start_length);
        return descriptor;
    }
    call->record->head.detail = JOURNAL_IO_OPEN;
    call->record->descriptor = descriptor;
    call->record->file = file;
    call_return(call->journal);
    return descriptor;
}
