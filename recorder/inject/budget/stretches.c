#include "recorder/inject/budget/stretches.h"

#include "recorder/inject/core/process.h"
#include "recorder/inject/support/lock.h"

#include <sys/param.h>

/* 65 us, and for ever. */
enum { LENGTH_BITS_MIN = 16, LENGTH_BITS_ALL = 63 };
enum { FIRST_SHRINK_BITS = 3 };
/* Of the room, what the stretches of the latter half of the run should take at least. */
#define USE_MIN (3.0 / 16)

/* Its ticks are fixed once, or each thinning would wear off an edge as the clocks drift. */
struct stretch {
    uint64_t start_ns;
    uint64_t start;
    double ticks_per_ns;
    unsigned length_bits;
};

struct moment {
    uint64_t ticks, ns;
};

static struct state {
    struct lock lock;
    uint64_t realtime_lead; /* over the monotonic clock, which cannot be set back */
    struct moment first, last;
    unsigned count_bits;
    unsigned period_bits;    /* k */
    atomic_uint length_bits; /* j, for those to come */
    double use;              /* since k last followed the time */
    bool have_thinned;
    unsigned count;
    struct stretch list[STRETCHES_MAX];
} state;

static struct moment moment_take(void)
{
    struct journal_anchor anchor = anchor_take(process_clock);
    return (struct moment){anchor.time, anchor.monotonic_ns + state.realtime_lead};
}

void stretches_reset(void)
{
    state = (struct state){.realtime_lead = clock_read_ns(CLOCK_REALTIME) - clock_read_ns(CLOCK_MONOTONIC),
                           .count_bits = STRETCH_COUNT_BITS,
                           .period_bits = LENGTH_BITS_MIN + 1,
                           .length_bits = LENGTH_BITS_ALL};
    state.first = state.last = moment_take();
}

static void period_double(void)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < state.count; i++)
        if (state.list[i].start_ns % (2ULL << state.period_bits) == 0)
            state.list[kept++] = state.list[i];
    state.count = kept;
    state.period_bits++;
}

static void period_follow(uint64_t elapsed_ns)
{
    if (elapsed_ns >> state.period_bits >> state.count_bits < 2)
        return;
    while (elapsed_ns >> state.period_bits >> state.count_bits >= 2)
        period_double();
    state.have_thinned = !stretches_cover_all();
    /* Or a busy start would leave a quiet run with next to nothing. */
    for (; state.use < USE_MIN && state.length_bits + 1 < state.period_bits; state.use *= 2)
        state.length_bits++;
    state.use = 0;
}

static void stretches_advance(void)
{
    struct moment now = moment_take(), last = state.last;
    period_follow(now.ns - state.first.ns);
    uint64_t period = 1ULL << state.period_bits;
    for (uint64_t ns = (last.ns / period + 1) * period; ns <= now.ns; ns += period) {
        double part = (double)(ns - last.ns) / (double)(now.ns - last.ns);
        state.list[state.count++] = (struct stretch){
            ns, last.ticks + (uint64_t)(part * (double)(now.ticks - last.ticks)),
            (double)(now.ticks - state.first.ticks) / (double)(now.ns - state.first.ns), state.length_bits};
    }
    state.last = now;
}

void stretches_list(struct stretches *stretches)
{
    lock_acquire(&state.lock);
    stretches_advance();
    if (stretches_cover_all()) {
        *stretches = (struct stretches){1, {{0, UINT64_MAX}}};
    } else {
        stretches->count = state.count;
        for (unsigned i = 0; i < state.count; i++) {
            const struct stretch *stretch = &state.list[i];
            stretches->list[i].start = stretch->start;
            stretches->list[i].end =
                stretch->start + (uint64_t)(stretch->ticks_per_ns * (double)(1ULL << stretch->length_bits));
        }
    }
    lock_release(&state.lock);
}

bool stretches_contain(const struct stretches *stretches, uint64_t time, uint64_t *until)
{
    for (unsigned i = 0; i < stretches->count; i++) {
        bool is_inside = time >= stretches->list[i].start;
        *until = is_inside ? stretches->list[i].end : stretches->list[i].start;
        if (time < *until)
            return is_inside;
    }
    *until = UINT64_MAX;
    return false;
}

bool stretches_cover_all(void)
{
    return state.length_bits == LENGTH_BITS_ALL;
}

void stretches_note_use(double part)
{
    lock_acquire(&state.lock);
    state.use += part;
    lock_release(&state.lock);
}

bool stretches_have_thinned(void)
{
    lock_acquire(&state.lock);
    bool have_thinned = state.have_thinned;
    state.have_thinned = false;
    lock_release(&state.lock);
    return have_thinned;
}

bool stretches_shrink(uint64_t record_bytes, uint64_t sum_bytes)
{
    lock_acquire(&state.lock);
    stretches_advance();
    /* The fewer they are, the more it takes to lose half of them. */
    bool sums_are_heavy = sum_bytes * 2 > record_bytes << (STRETCH_COUNT_BITS - state.count_bits);
    bool can_shorten = state.length_bits > LENGTH_BITS_MIN, can_drop = state.count_bits > 0;
    if (can_drop && (sums_are_heavy || !can_shorten)) {
        state.count_bits--;
        period_double();
    } else if (can_shorten) {
        state.length_bits =
            stretches_cover_all() ? MAX(state.period_bits - FIRST_SHRINK_BITS, LENGTH_BITS_MIN) : state.length_bits - 1;
        for (unsigned i = 0; i < state.count; i++)
            state.list[i].length_bits = MIN(state.list[i].length_bits, state.length_bits);
    }
    state.use = USE_MIN;
    lock_release(&state.lock);
    return can_shorten || can_drop;
}
