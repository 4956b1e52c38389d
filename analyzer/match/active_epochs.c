/*
 * Fences, and post, start, complete and wait. Each process walks its calls twice: first it mails notices of what it
 * did, then it looks up its partners'. The k-th post for an origin belongs to that origin's k-th start with this
 * target.
 */
#include "analyzer/match/match.h"
#include "analyzer/match/omissions.h"
#include "analyzer/support/sort.h"

/* A start looks for posts, and a wait for completes: the action just before its own. */
_Static_assert(RMA_START == RMA_POST + 1 && RMA_WAIT == RMA_COMPLETE + 1, "partners must be neighbours");

struct notice {
    uint32_t window, action, sequence, sender; /* The key, in this order. */
    struct moment call, last_transfer;
    patan_time entered, returned; /* Of those two. */
};

struct window_state {
    uint32_t fences;
    const struct rma_call *start; /* Of the open access epoch, or NULL. */
    struct id_map last_transfer_by_target;
    /* By action, for the calls that open an epoch. */
    bool is_omitted[RMA_START + 1]; /* The latest is. */
    patan_time unknown_until[RMA_START + 1];
};

struct walk {
    const struct trace *trace;
    uint32_t rank;
    struct outbox *outbox; /* Only in the first walk. */
    ARRAY(struct notice) notices;
    ARRAY(struct window_state) windows;
    struct id_map state_by_window;
    struct id_map counts[RMA_WAIT + 1]; /* By action: (window, partner) to how often it was done. */
    size_t cursor;                      /* Among the omissions. */
    bool has_gaps;
};

struct matching {
    struct trace *trace;
    struct exchange *exchange;
    bool has_gaps;
};

static bool notice_before(const struct notice *a, const struct notice *b)
{
    uint64_t kinds[] = {id_pair(a->window, a->action), id_pair(b->window, b->action)};
    return kinds[0] != kinds[1] ? kinds[0] < kinds[1]
                                : id_pair(a->sequence, a->sender) < id_pair(b->sequence, b->sender);
}

static struct rma_call *walk_calls(const struct walk *walk)
{
    return walk->trace->processes.items[walk->rank].records.rma_calls.items;
}

static void notice_mail(struct walk *walk, const struct rma_call *call, uint32_t sequence, uint32_t to,
                        uint32_t transfer)
{
    if (!walk->outbox)
        return;
    struct notice notice = {call->window,
                            call->action,
                            sequence,
                            walk->rank,
                            call->call,
                            {NONE, 0},
                            trace_time(walk->trace, call->call.location, call->call.position),
                            INT64_MIN};
    if (transfer != NONE) {
        notice.last_transfer = walk_calls(walk)[transfer].call;
        notice.returned = call_leave_time(walk->trace, notice.last_transfer);
    }
    *outbox_push(walk->outbox, walk->trace->processes.items[to].first_location, struct notice) = notice;
}

/* Folds the notices from a range of senders into the latest call and the latest transfer. False without any. */
static bool notices_fold(const struct walk *walk, struct notice key, uint32_t last_sender, struct notice *latest)
{
    size_t first = array_count_leading(notice, &walk->notices, notice_before(notice, &key));
    size_t start = first;
    key.sender = last_sender;
    for (; first < walk->notices.count && !notice_before(&key, &walk->notices.items[first]); first++) {
        const struct notice *notice = &walk->notices.items[first];
        if (notice->entered > latest->entered) {
            latest->entered = notice->entered;
            latest->call = notice->call;
        }
        if (notice->returned > latest->returned) {
            latest->returned = notice->returned;
            latest->last_transfer = notice->last_transfer;
        }
    }
    return first > start;
}

static const struct notice nothing = {
    .call.location = NONE, .last_transfer.location = NONE, .entered = INT64_MIN, .returned = INT64_MIN};

static void walk_fence(struct walk *walk, struct window_state *window, struct rma_call *fence)
{
    struct id_map *transfers = &window->last_transfer_by_target;
    /* If an access epoch seems open, the call that completed it lies in a gap. */
    window->start = NULL;
    if (walk->has_gaps && !order_is_known(walk->trace, fence->call, &window->unknown_until[RMA_FENCE])) {
        id_map_free(transfers);
        window->fences++;
        fence->in_epoch = false;
        return;
    }
    for (size_t slot = 0; slot < transfers->capacity; slot++)
        if (transfers->slots[slot].value != NONE)
            notice_mail(walk, fence, window->fences, transfers->slots[slot].key, transfers->slots[slot].value);
    id_map_free(transfers);
    struct notice latest = nothing;
    notices_fold(walk, (struct notice){.window = fence->window, .action = RMA_FENCE, .sequence = window->fences++},
                 NONE, &latest);
    fence->epoch = PATAN_FENCE_EPOCH;
    fence->last_transfer = latest.last_transfer;
}

static void walk_group_call(struct walk *walk, struct window_state *window, struct rma_call *call)
{
    /* Some recorders give no group to the call that closes an epoch. */
    uint32_t group = call->action == RMA_COMPLETE && window->start ? window->start->target : call->target;
    struct notice latest = nothing;
    enum rma_action opener = call->action == RMA_POST || call->action == RMA_WAIT ? RMA_POST : RMA_START;
    if (walk->has_gaps && call->action == opener)
        window->is_omitted[opener] = !order_is_known(walk->trace, call->call, &window->unknown_until[opener]);
    bool is_known = !window->is_omitted[opener], is_whole = is_known;
    for (size_t i = 0; group != NONE && i < walk->trace->groups.items[group].processes.count; i++) {
        uint32_t partner = walk->trace->groups.items[group].processes.items[i];
        uint32_t count = id_map_count(&walk->counts[call->action], id_pair(call->window, partner));
        /* A gap counts only the calls that open epochs. */
        if (walk->has_gaps)
            count = id_map_get(&walk->counts[opener], id_pair(call->window, partner));
        if (!is_known)
            continue;
        struct notice key = {.window = call->window, .action = call->action - 1, .sequence = count, .sender = partner};
        if (call->action == RMA_POST)
            notice_mail(walk, call, count, partner, NONE);
        else if (call->action == RMA_COMPLETE)
            notice_mail(walk, call, count, partner, id_map_take(&window->last_transfer_by_target, partner));
        else
            is_whole &= notices_fold(walk, key, partner, &latest);
    }
    if (walk->has_gaps &&
        (!is_whole || (call->action == RMA_COMPLETE && !(window->start && window->start->in_epoch)))) {
        latest = nothing;
        call->in_epoch = false;
    }
    call->epoch = call->action == RMA_WAIT ? PATAN_EXPOSURE_EPOCH : PATAN_ACCESS_EPOCH;
    call->awaited = call->action == RMA_COMPLETE && window->start ? window->start->awaited : latest.call;
    call->last_transfer = latest.last_transfer;
    if (call->action == RMA_START || call->action == RMA_COMPLETE)
        window->start = call->action == RMA_START ? call : NULL;
}

static struct window_state *window_find(struct walk *walk, uint32_t window)
{
    return array_find_or_add(&walk->windows, &walk->state_by_window, window,
                             .unknown_until = {[RMA_FENCE] = INT64_MIN, INT64_MIN, INT64_MIN});
}

static void walk_omit_until(struct walk *walk, struct moment until)
{
    const struct records *records = &walk->trace->processes.items[walk->rank].records;
    for (const struct omission *omission; (omission = omissions_next(walk->trace, records, &walk->cursor, &until));) {
        if (omission->kind != OMITTED_FENCES && omission->kind < OMITTED_POSTS)
            continue;
        enum rma_action action =
            omission->kind == OMITTED_FENCES ? RMA_FENCE : RMA_POST + (omission->kind - OMITTED_POSTS);
        struct window_state *window = window_find(walk, omission->communicator);
        order_note_omission(walk->trace, omission, &window->unknown_until[action]);
        window->is_omitted[action] = true;
        uint64_t key = id_pair(omission->communicator, omission->peer);
        if (action == RMA_FENCE)
            window->fences += omission->count;
        else
            id_map_put(&walk->counts[action], key,
                       MIN(id_map_get(&walk->counts[action], key) + (uint32_t)omission->count, NONE - 1));
        if (action != RMA_POST) {
            window->start = NULL;
            id_map_free(&window->last_transfer_by_target);
        }
    }
}

static void walk_run(struct walk *walk)
{
    array_each (call, &walk->trace->processes.items[walk->rank].records.rma_calls) {
        if (call->action >= RMA_LOCK || (call->in_epoch && call->epoch == PATAN_LOCK_EPOCH))
            continue;
        walk_omit_until(walk, call->call);
        struct window_state *window = window_find(walk, call->window);
        call->in_epoch =
            call->action != RMA_POST && (!rma_is_transfer(call) || (window->start && window->start->in_epoch));
        if (call->action == RMA_FENCE) {
            walk_fence(walk, window, call);
        } else if (rma_is_transfer(call)) {
            id_map_put(&window->last_transfer_by_target, call->target, call - walk_calls(walk));
            call->epoch = PATAN_ACCESS_EPOCH;
            call->awaited = window->start ? window->start->awaited : nothing.call;
        } else {
            walk_group_call(walk, window, call);
        }
    }
    array_each (window, &walk->windows)
        id_map_free(&window->last_transfer_by_target);
    for (size_t action = 0; action < G_N_ELEMENTS(walk->counts); action++)
        id_map_free(&walk->counts[action]);
    array_free(&walk->windows);
    array_free(&walk->notices);
    id_map_free(&walk->state_by_window);
}

static void mail_notices(uint32_t rank, void *context)
{
    struct matching *matching = context;
    struct outbox outbox = {.from = matching->trace->processes.items[rank].first_location};
    walk_run(&(struct walk){.trace = matching->trace, .rank = rank, .outbox = &outbox, .has_gaps = matching->has_gaps});
    exchange_hand_in(matching->exchange, &outbox);
}

static void read_notices(uint32_t rank, void *context)
{
    struct matching *matching = context;
    struct walk walk = {.trace = matching->trace, .rank = rank, .has_gaps = matching->has_gaps};
    exchange_collect_into(&walk.notices, matching->exchange, matching->trace->processes.items[rank].first_location);
    array_sort(&walk.notices, notice_before(a, b));
    walk_run(&walk);
}

void match_active_epochs(struct trace *trace, struct exchange *exchange)
{
    struct matching matching = {trace, exchange, gaps_last_end(trace, exchange) != INT64_MIN};
    exchange_each_process(exchange, mail_notices, &matching);
    exchange_each_process(exchange, read_notices, &matching);
}
