/* Ways of using files that cost more than the bytes need. These metrics overlap each other, and so are roots. */
#include <stdlib.h>

#include <patan/pattern.h>

/* The first that has much of a routine's time names its finding, so those with the simplest remedies lead. */
enum { SMALL_REQUESTS, REPEATED_OPEN, REPEATED_SYNC, SINGLE_RANK, SHARED_READ, FILE_PER_RANK };

#define FILE_METRIC .unit = PATAN_SECONDS, .remedy = "io", .traits = PATAN_EXPLAINS_IO

static const patan_metric metrics[] = {
    [SMALL_REQUESTS] =
        {
            FILE_METRIC,
            .id = "io_small_requests",
            .name = "Many small file requests",
            .meaning =
                "Time in reads or writes of at most 16 KiB, where a thread makes 100 or more of them on one file.",
            .advice = "Collect the data in memory and read or write it in pieces of a megabyte or more. With MPI-IO, "
                      "set a file view and use one collective call.",
            .diagram = "thread  --[#][#][#][#][#][#][#][#]--\n",
        },
    [REPEATED_OPEN] =
        {
            FILE_METRIC,
            .id = "io_repeated_open",
            .name = "Opening a file in a loop",
            .meaning = "Time spent opening and closing a file that one thread opens 10 times or more.",
            .advice = "Open the file once and keep it open, or rewrite it less often.",
            .diagram = "thread  --[###][ write ][###]--[###][ write ][###]--\n",
        },
    [REPEATED_SYNC] =
        {
            FILE_METRIC,
            .id = "io_repeated_sync",
            .name = "Syncing a file in a loop",
            .meaning = "Time in fsync, fflush, MPI_File_sync and their kin, where a thread calls them 10 times or more "
                       "on one file.",
            .advice = "Flush or sync only where the data must survive a crash, such as at the end of a checkpoint.",
            .diagram = "thread  --[ write ][#####]--[ write ][#####]--\n",
        },
    [SINGLE_RANK] =
        {
            FILE_METRIC,
            .id = "io_single_rank",
            .name = "One rank does the I/O",
            .meaning = "Time in file calls at a call path that one rank alone uses, as far as the other ranks wait "
                       "for it on average.",
            .advice =
                "Let all ranks read or write their parts at once, with collective MPI-IO or parallel HDF5; or let "
                "a thread write while the others go on.",
            .diagram = "rank 0  --[########]--[ Barrier ]\n"
                       "rank 1  --[ Barrier             ]\n",
        },
    [SHARED_READ] =
        {
            FILE_METRIC,
            .id = "io_shared_read",
            .name = "Every rank reads the same file",
            .meaning = "Time spent opening, reading and closing a file that every rank reads by itself, without a "
                       "collective call.",
            .advice = "If all need the same data, read it on one rank and broadcast it. If each needs a part, use one "
                      "collective read.",
            .diagram = "rank 0  --[######]--   input\n"
                       "rank 1  --[######]--   input\n",
        },
    [FILE_PER_RANK] =
        {
            FILE_METRIC,
            .id = "io_file_per_rank",
            .name = "A file for each rank",
            .meaning = "Time in the calls on files that only one rank uses, where every rank writes such a file from "
                       "the same call path.",
            .advice = "Write less, or less often. On thousands of ranks so many files also overload the file system: "
                      "share one file, with collective MPI-IO or parallel HDF5.",
            .diagram = "rank 0  --[######]--   out.0\n"
                       "rank 1  --[######]--   out.1\n",
        },
};

enum { SMALL = 16 * 1024, MANY_REQUESTS = 100, MANY_REPEATS = 10, OPEN_PIECES = 64 };
#define SHORTEST_PIECE (10 * PATAN_MILLISECOND)

/*
 * Like calls that follow each other closely. Whether they are a pattern is known only at the end, and their time is
 * then reported at the first. A piece spans at most a hundredth of the time so far, which keeps the slices true.
 */
struct piece {
    patan_call call;
    uint32_t file;
    patan_io_operation operation;
    bool is_small, is_collective;
    bool is_private; /* No other rank uses its file. */
    uint64_t count;
    patan_time time;
};

struct state {
    struct piece *pieces;
    size_t count, capacity;
    size_t open[OPEN_PIECES]; /* By a hash: the piece that such calls may join. */
};

static struct piece *piece_add(struct state *state, const struct piece *piece)
{
    if (state->count == state->capacity) {
        state->capacity = 2 * state->capacity + 16;
        state->pieces = realloc(state->pieces, state->capacity * sizeof *piece);
        if (!state->pieces)
            abort();
    }
    state->pieces[state->count] = *piece;
    return &state->pieces[state->count++];
}

static void on_io(patan_context *context, const patan_io *io)
{
    struct state *state = context->state;
    const patan_call *call = io->call;
    bool is_small = io->operation <= PATAN_IO_WRITE && io->count && io->bytes / io->count <= SMALL;
    size_t *open = &state->open[(io->file * 31 + call->callpath * 2 + is_small) % OPEN_PIECES];
    struct piece *piece = *open < state->count ? &state->pieces[*open] : NULL;
    if (!piece || piece->file != io->file || piece->call.callpath != call->callpath ||
        piece->operation != io->operation || piece->is_small != is_small ||
        call->enter - piece->call.enter > SHORTEST_PIECE + call->enter / 100) {
        *open = state->count;
        piece = piece_add(
            state, &(struct piece){*call, io->file, io->operation, is_small, .is_collective = io->is_collective});
    }
    piece->count += io->count;
    piece->time += io->time;
}

static int compare(uint32_t a, uint32_t b, uint32_t then_a, uint32_t then_b)
{
    return a != b ? (a > b) - (a < b) : (then_a > then_b) - (then_a < then_b);
}

static int by_file(const void *first, const void *second)
{
    const struct piece *a = first, *b = second;
    return compare(a->file, b->file, a->call.rank, b->call.rank);
}

static int by_callpath(const void *first, const void *second)
{
    const struct piece *a = first, *b = second;
    return compare(a->call.callpath, b->call.callpath, a->call.rank, b->call.rank);
}

typedef void group_function(patan_context *, struct piece *first, struct piece *end);

/* Calls the function for the pieces of each file, or else of each call path, in the order of their ranks. */
static void each_group(patan_context *context, bool of_file, group_function *function)
{
    struct state *state = context->state;
    if (!state->count)
        return;
    qsort(state->pieces, state->count, sizeof *state->pieces, of_file ? by_file : by_callpath);
    for (struct piece *first = state->pieces, *end = first, *last = first + state->count; first < last; first = end) {
        while (end < last && (of_file ? end->file == first->file : end->call.callpath == first->call.callpath))
            end++;
        function(context, first, end);
    }
}

static void report(patan_context *context, unsigned metric, const struct piece *piece)
{
    if (piece->time > 0)
        patan_add(context, metric, &piece->call, piece->time);
}

/* ---- What one thread does to one file ---- */

static void find_repeats(patan_context *context, struct piece *first, struct piece *end)
{
    uint64_t small = 0, opens = 0, syncs = 0;
    for (const struct piece *piece = first; piece < end; piece++) {
        small += piece->is_small ? piece->count : 0;
        opens += piece->operation == PATAN_IO_OPEN && piece->file != PATAN_NONE ? piece->count : 0;
        syncs += piece->operation == PATAN_IO_SYNC ? piece->count : 0;
    }
    for (const struct piece *piece = first; piece < end; piece++) {
        if (piece->is_small && small >= MANY_REQUESTS)
            report(context, SMALL_REQUESTS, piece);
        if ((piece->operation == PATAN_IO_OPEN || piece->operation == PATAN_IO_CLOSE) && opens >= MANY_REPEATS)
            report(context, REPEATED_OPEN, piece);
        if (piece->operation == PATAN_IO_SYNC && syncs >= MANY_REPEATS)
            report(context, REPEATED_SYNC, piece);
    }
}

static void on_finish(patan_context *context)
{
    struct state *state = context->state;
    each_group(context, true, find_repeats);
    if (state->count)
        patan_share(context, state->pieces, state->count * sizeof *state->pieces);
    free(state->pieces);
}

/* ---- What all ranks do ---- */

static uint32_t rank_count(patan_context *context)
{
    return patan_location_at(context, context->location_count - 1)->rank + 1;
}

static void on_merge(patan_context *context, uint32_t location, const void *data, size_t size)
{
    (void)location;
    for (const struct piece *piece = data; size; piece++, size -= sizeof *piece)
        if (piece->file != PATAN_NONE && rank_count(context) > 1)
            piece_add(context->state, piece);
}

static bool reads_alone(const struct piece *piece)
{
    return piece->operation == PATAN_IO_READ && !piece->is_collective;
}

static bool writes_own_file(const struct piece *piece)
{
    return piece->operation == PATAN_IO_WRITE && piece->is_private;
}

static bool every_rank(patan_context *context, const struct piece *first, const struct piece *end,
                       bool (*does)(const struct piece *))
{
    uint32_t next = 0;
    for (const struct piece *piece = first; piece < end; piece++)
        next += piece->call.rank == next && does(piece);
    return next == rank_count(context);
}

static void find_shared_read(patan_context *context, struct piece *first, struct piece *end)
{
    bool is_shared = every_rank(context, first, end, reads_alone);
    for (struct piece *piece = first; piece < end; piece++) {
        piece->is_private = first->call.rank == end[-1].call.rank;
        if (is_shared &&
            (reads_alone(piece) || piece->operation == PATAN_IO_OPEN || piece->operation == PATAN_IO_CLOSE))
            report(context, SHARED_READ, piece);
    }
}

/* Only the writes of call paths at which every rank writes a file of its own stay marked as private. */
static void mark_files_per_rank(patan_context *context, struct piece *first, struct piece *end)
{
    bool is_per_rank = every_rank(context, first, end, writes_own_file);
    for (struct piece *piece = first; piece < end; piece++)
        piece->is_private &= is_per_rank;
}

static void report_file_per_rank(patan_context *context, struct piece *first, struct piece *end)
{
    bool is_per_rank = false;
    for (const struct piece *piece = first; piece < end; piece++)
        is_per_rank |= piece->is_private;
    for (const struct piece *piece = first; is_per_rank && piece < end; piece++)
        report(context, FILE_PER_RANK, piece);
}

static void on_conclude(patan_context *context)
{
    each_group(context, true, find_shared_read);
    each_group(context, false, mark_files_per_rank);
    each_group(context, true, report_file_per_rank);
    free(((struct state *)context->state)->pieces);
}

/* Whom a call holds up is known only once the waits have been traced to their causes. */
static void on_profile(patan_context *context, const patan_profile *profile)
{
    (void)profile;
    if (!patan_total(context, "io_calls") || rank_count(context) < 2)
        return;
    const int64_t *times[] = {patan_values(context, "file_io"), patan_values(context, "mpi_io_individual"),
                              patan_values(context, "mpi_mgmt_file")};
    const int64_t *waiting = patan_values(context, "delay_mpi");
    uint32_t rank = PATAN_NONE;
    for (uint32_t i = 0; i < context->location_count; i++) {
        if (!times[0][i] && !times[1][i] && !times[2][i])
            continue;
        if (rank != PATAN_NONE && rank != patan_location_at(context, i)->rank)
            return;
        rank = patan_location_at(context, i)->rank;
    }
    for (uint32_t i = 0; i < context->location_count; i++) {
        int64_t time = times[0][i] + times[1][i] + times[2][i], mean_wait = waiting[i] / (rank_count(context) - 1);
        if (time && mean_wait)
            patan_add_at(context, SINGLE_RANK, i, time < mean_wait ? time : mean_wait);
    }
}

PATAN_MODULE(metrics, .state_size = sizeof(struct state), .finish = on_finish, .profile = on_profile, .merge = on_merge,
             .conclude = on_conclude, .io = on_io);
