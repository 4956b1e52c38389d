/*
 * A pattern module that joins what different ranks know. When a rank hands out data in a loop of blocking sends, the
 * receiver that is served last starts its work late, and all others wait for it in the next collective operation. The
 * sender knows the order of its sends, the operation's members know their waiting, and `conclude` joins the two.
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
            .meaning = "Waiting in a collective operation for a rank that came last in a row of blocking sends.",
            .advice = "Use MPI_Bcast or MPI_Scatter, or start all sends with MPI_Isend before waiting for any.",
        },
};

enum { SENDS, SKIP };

static const patan_option options[] = {
    [SENDS] = {"sends", PATAN_INTEGER, "3", "The fewest blocking sends between two collective operations that count."},
    [SKIP] = {"skip", PATAN_TEXT, "", "Ignore sends called from within a source file that has this in its path."},
    {0},
};

/* One half of what is known about the last call to arrive in a collective operation. */
struct half {
    patan_call last, send;
    patan_time queued;        /* From a sender: how long `send` kept its receiver waiting behind the earlier ones. */
    int64_t waiters, waiting; /* From the members: how many waited for `last`, and how long in all. */
};

struct state {
    struct half latest; /* On a location: its sends since the previous collective operation. */
    uint32_t receiver;
    int64_t sends, sending;
    struct half *halves; /* In the merge. */
    size_t count;
};

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void on_send(patan_context *context, const patan_message *message)
{
    const char *skip = context->options[SKIP].text;
    for (const patan_callpath *path = patan_callpath_at(context, message->send->callpath); path; path = path->parent)
        if (*skip && strstr(path->file, skip))
            return;
    if (!message->send->may_block || !message->receive->may_block)
        return;
    struct state *own = context->state;
    own->latest.send = *message->send;
    own->latest.queued = least(own->sending, message->send->enter - message->receive->enter);
    own->receiver = message->receive->location;
    own->sends++;
    own->sending += message->send->leave - message->send->enter;
}

/* The sender is done when its last receiver is, so either of them may come last. */
static void on_collective(patan_context *context, const patan_collective *op)
{
    struct state *own = context->state;
    if (op->awaited && own->sends >= context->options[SENDS].integer && own->latest.queued > 0 &&
        (op->awaited->location == own->receiver || op->awaited->location == context->location)) {
        own->latest.last = *op->awaited;
        patan_share(context, &own->latest, sizeof own->latest);
    }
    *own = (struct state){0};
}

static void on_members(patan_context *context, const patan_collective *const *members, uint32_t count)
{
    const patan_collective *last = members[0];
    for (uint32_t i = 1; i < count; i++)
        last = members[i]->begin > last->begin ? members[i] : last;
    struct half half = {.last = *last->start};
    for (uint32_t i = 0; i < count; i++) {
        patan_time waiting = least(last->begin, members[i]->end) - members[i]->begin;
        if (waiting > 0 && members[i]->awaited_begin == last->begin) {
            half.waiters++;
            half.waiting += waiting;
        }
    }
    if (half.waiters)
        patan_share(context, &half, sizeof half);
}

static void on_merge(patan_context *context, uint32_t location, const void *data, size_t size)
{
    (void)location;
    struct state *all = context->state;
    all->halves = realloc(all->halves, (all->count + 1) * size);
    if (!all->halves)
        abort();
    all->halves[all->count++] = *(const struct half *)data;
}

/* By call. Of one call's halves the members' comes last, right after that of the sender with the longest queue. */
static int compare_halves(const void *first, const void *second)
{
    const struct half *a = first, *b = second;
    int64_t order = (int64_t)a->last.location - b->last.location;
    order = order ? order : (int64_t)a->last.position - b->last.position;
    order = order ? order : a->waiters - b->waiters;
    order = order ? order : a->queued - b->queued;
    return (order > 0) - (order < 0);
}

static void on_conclude(patan_context *context)
{
    struct state *all = context->state;
    if (all->count)
        qsort(all->halves, all->count, sizeof *all->halves, compare_halves);
    for (size_t i = 1; i < all->count; i++) {
        const struct half *sender = &all->halves[i - 1], *members = &all->halves[i];
        if (sender->queued && sender->last.location == members->last.location &&
            sender->last.position == members->last.position)
            patan_add(context, SERIAL_SENDS, &sender->send, least(members->waiting, members->waiters * sender->queued));
    }
    free(all->halves);
}

PATAN_MODULE(metrics, .state_size = sizeof(struct state), .collective = on_collective, .options = options,
             .send = on_send, .members = on_members, .merge = on_merge, .conclude = on_conclude);
