/* Takes the arguments and results of MPI's calls. */
#include "recorder/finisher/adapters/mpi/compact.h"
#include "recorder/finisher/adapters/mpi/gaps.h"

extern const struct adapter mpi_adapter;

struct mpi_thread {
    struct mpi_state *process;
    struct location *location;
    struct compact_expander expander;
    GArray *calls; /* of struct mpi_call, by the thread's nesting */
};

static void *process_open(G_GNUC_UNUSED void *world, struct converter *converter)
{
    struct comms *comms = converter->conversion->comms;
    struct mpi_state *state = g_new(struct mpi_state, 1);
    *state = (struct mpi_state){.rank = converter->rank,
                                .sync_points = converter->conversion->sync_points,
                                .peer_groups = g_hash_table_new(NULL, NULL),
                                .file_names = g_hash_table_new(NULL, NULL),
                                .counted_until = g_hash_table_new(NULL, NULL),
                                .transfers = {0, g_hash_table_new(NULL, NULL), OTF2_AttributeList_New(),
                                              converter->conversion->sync_points ? g_hash_table_new(NULL, NULL) : NULL},
                                .requests = requests_new(),
                                .messages = requests_new(),
                                .sources = g_hash_table_new(NULL, NULL),
                                .windows = g_hash_table_new_full(NULL, NULL, NULL, window_release),
                                .files = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    comm_handles_init(&state->comms, comms);
    resource_counts_init(&state->resource_counts, comms_resources(comms));
    return state;
}

static void process_close(void *process)
{
    g_autofree struct mpi_state *state = process;
    comm_handles_clear(&state->comms);
    resource_counts_clear(&state->resource_counts);
    g_hash_table_unref(state->transfers.open_accesses);
    OTF2_AttributeList_Delete(state->transfers.attributes);
    g_clear_pointer(&state->transfers.collective_counts, g_hash_table_unref);
    g_hash_table_unref(state->peer_groups);
    g_hash_table_unref(state->file_names);
    g_hash_table_unref(state->counted_until);
    requests_free(state->requests);
    requests_free(state->messages);
    g_hash_table_unref(state->sources);
    g_hash_table_unref(state->windows);
    g_hash_table_unref(state->files);
}

static void *thread_open(void *process, struct thread *thread)
{
    struct mpi_thread mpi = {process, &thread->location, .calls = g_array_new(FALSE, FALSE, sizeof(struct mpi_call))};
    return g_memdup2(&mpi, sizeof mpi);
}

static struct mpi_call *call_find(const struct mpi_thread *mpi, const struct thread *thread)
{
    return &g_array_index(mpi->calls, struct mpi_call, thread->nesting - 1);
}

/* A call becomes MPI's with its first argument or result. One that has none needs nothing but its enter and leave. */
static void call_claim(struct mpi_thread *mpi, struct thread *thread, struct call *call)
{
    while (mpi->calls->len < thread->nesting)
        g_array_append_vals(mpi->calls, &(struct mpi_call){.taken = g_ptr_array_new()}, 1);
    bool fruitless = call->first_result && call->first_result->kind == JOURNAL_POLLS;
    struct mpi_call *own = call_find(mpi, thread);
    *own = (struct mpi_call){.taken = own->taken,
                             .ending = call->ending,
                             .fruitless = fruitless,
                             .stuck = call->is_stuck,
                             .first_result = fruitless ? NULL : call->first_result};
    call->owner = &mpi_adapter;
    call->owner_state = mpi;
}

static void gap_record_take(struct mpi_thread *mpi, struct thread *thread, const struct journal_head *head)
{
    if (!thread->gap)
        record_stream_reject(&thread->stream);
    else if (head->kind == JOURNAL_GAP_COUNT && head->detail == JOURNAL_COUNT_COMPACT_COMM)
        mpi->expander.comm = ((const struct journal_gap_count *)head)->handle;
    else
        gap_take(mpi->process, thread, head);
}

static void thread_take(void *state, struct thread *thread, const struct journal_head *head)
{
    struct mpi_thread *mpi = state;
    if (G_UNLIKELY(head->kind < JOURNAL_FIRST_ARGUMENT)) {
        gap_record_take(mpi, thread, head);
        return;
    }
    struct call *call = thread->depth > 0 && !thread_call(thread)->is_scope ? thread_call(thread) : NULL;
    if (call && !call->owner)
        call_claim(mpi, thread, call);
    bool is_result = head->kind >= JOURNAL_FIRST_RESULT;
    head = is_result ? result_expand(&mpi->expander, head) : argument_expand(&mpi->expander, head);
    if (call && is_result)
        mpi_call_take_result(call_find(mpi, thread), mpi->process, &thread->location, head);
    else if (call)
        mpi_call_take_argument(call_find(mpi, thread), mpi->process, &thread->location, head);
}

static void call_leave(void *state, struct thread *thread)
{
    struct mpi_thread *mpi = state;
    mpi_call_end(call_find(mpi, thread), mpi->process, &thread->location);
}

static void gap_survey(G_GNUC_UNUSED void *state, struct thread *thread)
{
    gap_sums_survey(thread->gap);
}

static void gap_sum(void *state, struct thread *thread, const struct gap_path *path, const struct journal_gap_sum *sum)
{
    gap_sum_write(((struct mpi_thread *)state)->process, thread, path, sum);
}

static void request_close(void *request, void *data)
{
    struct mpi_thread *mpi = data;
    request_end_unseen(mpi->process, mpi->location, &((struct request *)request)->transfer);
}

/* The calls that never returned still hold the requests that they wait for. */
static void thread_end(void *state, struct thread *thread)
{
    struct mpi_thread *mpi = state;
    if (thread->index == 0 && mpi->process->has_lost_ends) {
        requests_each(mpi->process->requests, request_close, mpi);
        requests_each(mpi->process->messages, request_close, mpi);
    }
}

static void thread_close(void *state, G_GNUC_UNUSED struct thread *thread)
{
    g_autofree struct mpi_thread *mpi = state;
    for (guint i = 0; i < mpi->calls->len; i++)
        g_ptr_array_unref(g_array_index(mpi->calls, struct mpi_call, i).taken);
    g_array_unref(mpi->calls);
}

const struct adapter mpi_adapter = {.first_kind = JOURNAL_FIRST_ARGUMENT,
                                    .last_kind = JOURNAL_LAST_RESULT,
                                    .first_gap_kind = JOURNAL_GAP_REQUEST,
                                    .last_timed_gap_kind = JOURNAL_GAP_COUNT,
                                    .last_gap_kind = JOURNAL_GAP_FILE_NAME,
                                    .sizes = record_sizes,
                                    .process_open = process_open,
                                    .process_close = process_close,
                                    .thread_open = thread_open,
                                    .thread_take = thread_take,
                                    .call_leave = call_leave,
                                    .gap_survey = gap_survey,
                                    .gap_sum = gap_sum,
                                    .thread_end = thread_end,
                                    .thread_close = thread_close};
