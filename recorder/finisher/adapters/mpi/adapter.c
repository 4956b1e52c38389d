/* Takes the arguments and results of MPI's calls. */
#include "recorder/finisher/adapters/mpi/calls.h"
#include "recorder/finisher/adapters/mpi/compact.h"

extern const struct adapter mpi_adapter;

struct mpi_thread {
    struct mpi_state *process;
    struct compact_expander expander;
    GArray *calls; /* of struct mpi_call, by the thread's nesting */
};

static void *process_open(G_GNUC_UNUSED void *world, struct converter *converter)
{
    struct comms *comms = converter->conversion->comms;
    struct mpi_state *state = g_new(struct mpi_state, 1);
    *state = (struct mpi_state){.rank = converter->rank,

                                .sync_points = converter->conversion->sync_points,
                                .sync_point_counts = g_hash_table_new(NULL, NULL),
                                .transfers = {0, g_hash_table_new(NULL, NULL), OTF2_AttributeList_New()},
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
    g_hash_table_unref(state->sync_point_counts);
    requests_free(state->requests);
    requests_free(state->messages);
    g_hash_table_unref(state->sources);
    g_hash_table_unref(state->windows);
    g_hash_table_unref(state->files);
}

static void *thread_open(void *process, G_GNUC_UNUSED struct thread *thread)
{
    struct mpi_thread mpi = {process, .calls = g_array_new(FALSE, FALSE, sizeof(struct mpi_call))};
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

static void thread_take(void *state, struct thread *thread, const struct journal_head *head)
{
    struct mpi_thread *mpi = state;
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

static void thread_close(void *state, G_GNUC_UNUSED struct thread *thread)
{
    g_autofree struct mpi_thread *mpi = state;
    for (guint i = 0; i < mpi->calls->len; i++)
        g_ptr_array_unref(g_array_index(mpi->calls, struct mpi_call, i).taken);
    g_array_unref(mpi->calls);
}

const struct adapter mpi_adapter = {.first_kind = JOURNAL_FIRST_ARGUMENT,
                                    .last_kind = JOURNAL_LAST_RESULT,
                                    .sizes = record_sizes,
                                    .process_open = process_open,
                                    .process_close = process_close,
                                    .thread_open = thread_open,
                                    .thread_take = thread_take,
                                    .call_leave = call_leave,
                                    .thread_close = thread_close};
