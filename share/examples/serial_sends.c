/*
 * A pattern module that joins what different ranks know. A rank that hands out data in a loop of blocking sends reaches
 * the next collective operation last, and the others wait there. The sender knows its sends, only all members together
 * show how late it was, and `conclude` brings the two together.
 */
#include <patan/pattern.h>
#include <stdlib.h>
#include <string.h>

enum { SERIAL_SENDS };

static const patan_metric metrics[] = {
    [SERIAL_SENDS] =
        {
            .id = "serial_sends",
            .unit = PATAN_SECONDS,
            .name = "Serial sends",
            .meaning = "Waiting in a collective operation because its last member made its sends one after the other.",
            .advice = "Use MPI_Bcast or MPI_Scatter, or start all sends with MPI_Isend before waiting for any.",
        },
};

enum { SENDS, SKIP };

static const patan_option options[] = {
    [SENDS] = {"sends", PATAN_INTEGER, "3", "The fewest blocking sends between two collective operations that count."},
    [SKIP] = {"skip", PATAN_TEXT, "", "Ignore sends called from within a source file that has this in its path."},
    {0},
};

/* One half of what is known about a call of a collective operation. */
struct arrival {
    patan_call call, longest_send;
    int64_t sends, sending; /* From the sender: the number and the time of its sends since the previous operation. */
    int64_t waiters, lead;  /* From the members: how many wait for this call, and how long after all others it came. */
};

struct state {
    struct arrival next;    /* On a location. */
    struct arrival *halves; /* In the merge. */
    size_t count;
};

static patan_time length(const patan_call *call)
{
    return call->leave - call->enter;
}

static void on_send(patan_context *context, const patan_message *message)
{
    const char *skip = context->options[SKIP].text;
    for (const patan_callpath *path = patan_callpath_at(context, message->send->callpath); path; path = path->parent)
        if (*skip && strstr(path->file, skip))
            return;
    if (!message->send->may_block)
        return;
    struct arrival *next = &((struct state *)context->state)->next;
    next->sends++;
    next->sending += length(message->send);
    if (length(message->send) >= length(&next->longest_send))
        next->longest_send = *message->send;
}

static void on_collective(patan_context *context, const patan_collective *op)
{
    struct arrival *next = &((struct state *)context->state)->next;
    next->call = *op->call;
    if (next->sends && next->sends >= context->options[SENDS].integer)
        patan_share(context, next, sizeof *next);
    *next = (struct arrival){0};
}

static void on_members(patan_context *context, const patan_collective *const *members, uint32_t count)
{
    const patan_collective *last = members[0];
    for (uint32_t i = 1; i < count; i++)
        last = members[i]->begin > last->begin ? members[i] : last;
    struct arrival late = {.call = *last->call, .lead = INT64_MAX};
    for (uint32_t i = 0; i < count; i++) {
        if (members[i] == last)
            continue;
        late.lead = last->begin - members[i]->begin < late.lead ? last->begin - members[i]->begin : late.lead;
        late.waiters += members[i]->awaited_begin == last->begin && members[i]->end > last->begin;
    }
    if (late.lead && late.waiters)
        patan_share(context, &late, sizeof late);
}

static void on_merge(patan_context *context, uint32_t location, const void *data, size_t size)
{
    (void)location;
    struct state *all = context->state;
    struct arrival *halves = realloc(all->halves, (all->count + 1) * size);
    if (!halves)
        abort();
    all->halves = halves;
    halves[all->count++] = *(const struct arrival *)data;
}

static int compare_calls(const void *first, const void *second)
{
    const patan_call *a = &((const struct arrival *)first)->call, *b = &((const struct arrival *)second)->call;
    uint32_t left = a->location == b->location ? a->position : a->location;
    uint32_t right = a->location == b->location ? b->position : b->location;
    return (left > right) - (left < right);
}

/* If the sends overlapped, the longest would remain; and the operation could not begin before the last but one came. */
static void on_conclude(patan_context *context)
{
    struct state *all = context->state;
    if (all->count)
        qsort(all->halves, all->count, sizeof *all->halves, compare_calls);
    for (size_t i = 1; i < all->count; i++) {
        const struct arrival *a = &all->halves[i - 1], *b = &all->halves[i];
        const struct arrival *sender = a->sends ? a : b, *late = a->sends ? b : a;
        patan_time saved = sender->sending - length(&sender->longest_send);
        if (compare_calls(a, b) == 0 && sender->sends)
            patan_add(context, SERIAL_SENDS, &sender->longest_send,
                      late->waiters * (saved < late->lead ? saved : late->lead));
    }
    free(all->halves);
}

PATAN_MODULE(metrics, .state_size = sizeof(struct state), .collective = on_collective, .options = options,
             .send = on_send, .members = on_members, .merge = on_merge, .conclude = on_conclude);
