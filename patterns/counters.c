/* Computation that uses the processor markedly worse than the rest of the program does. */
#include <patan/pattern.h>

#include "counter_ratios.h"

static const patan_metric metrics[] = {
    [RATIO_IPC] =
        {
            .id = "comp_low_ipc",
            .unit = PATAN_SECONDS,
            .name = "Few instructions per cycle",
            .meaning =
                "Computation at call paths that complete less than half as many instructions per cycle as the rest "
                "of the program's computation.",
            .advice =
                "The processor stalls here: look for cache misses, long chains of dependent operations, and divisions.",
        },
    [RATIO_MISS_RATE] =
        {
            .id = "comp_cache_misses",
            .unit = PATAN_SECONDS,
            .name = "High cache miss rate",
            .meaning =
                "Computation at call paths where at least 1% of the accesses to a cache miss, and more than twice as "
                "many as in the rest of the program's computation.",
            .advice =
                "Walk arrays in memory order, block the loops so that data is reused, or store what is used together "
                "side by side.",
        },
};

enum { MARKEDLY = 2, FEWEST_EVENTS = 10000 };
#define LOWEST_MISS_RATE 0.01

static double sum_here(patan_context *context, const char *id)
{
    const int64_t *values = patan_values(context, id);
    double sum = 0;
    for (uint32_t i = 0; values && i < context->location_count; i++)
        sum += (double)values[i];
    return sum;
}

/* The comparison leaves the call path itself out, or one that dominates the run could never stand out. */
static bool is_worse(patan_context *context, const struct counter_ratio *ratio)
{
    double all_events = (double)patan_compute_total(context, ratio->numerator);
    if (!all_events)
        return false;
    double events = sum_here(context, ratio->numerator), base = sum_here(context, ratio->denominator);
    double other_base = (double)patan_compute_total(context, ratio->denominator) - base;
    if (base < FEWEST_EVENTS || other_base < FEWEST_EVENTS)
        return false;
    double here = events / base, elsewhere = (all_events - events) / other_base;
    return ratio->kind == RATIO_IPC ? MARKEDLY * here < elsewhere
                                    : here > MARKEDLY * elsewhere && here >= LOWEST_MISS_RATE;
}

static void on_profile(patan_context *context, const patan_profile *profile)
{
    (void)profile;
    if (!sum_here(context, "comp"))
        return;
    for (enum ratio_kind kind = RATIO_IPC; kind <= RATIO_MISS_RATE; kind++) {
        bool worse = false;
        for (size_t i = 0; i < COUNTER_RATIO_COUNT && !worse; i++)
            worse = counter_ratios[i].kind == kind && is_worse(context, &counter_ratios[i]);
        const int64_t *comp = patan_values(context, "comp");
        for (uint32_t location = 0; worse && location < context->location_count; location++)
            patan_add_at(context, kind, location, comp[location]);
    }
}

PATAN_MODULE(metrics, .profile = on_profile);
