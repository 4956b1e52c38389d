/* Computation that uses the processor markedly worse than the rest of the program does. */
#include <patan/pattern.h>
#include <string.h>

enum { LOW_IPC, CACHE_MISSES };

static const patan_metric metrics[] = {
    [LOW_IPC] =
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
    [CACHE_MISSES] =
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

static const patan_ratio ratios[] = {
    {"ipc", "Instructions per cycle", "PAPI_TOT_INS", "PAPI_TOT_CYC"},
    {"ipc", "Instructions per cycle", "perf::INSTRUCTIONS", "perf::CYCLES"},
    {"l1_miss_rate", "L1 miss rate", "PAPI_L1_DCM", "PAPI_L1_DCA"},
    {"l1_miss_rate", "L1 miss rate", "PAPI_L1_DCM", "PAPI_LST_INS"},
    {"l1_miss_rate", "L1 miss rate", "PAPI_L1_TCM", "PAPI_L1_TCA"},
    {"l2_miss_rate", "L2 miss rate", "PAPI_L2_TCM", "PAPI_L2_TCA"},
    {"l2_miss_rate", "L2 miss rate", "PAPI_L2_DCM", "PAPI_L2_DCA"},
    {"l3_miss_rate", "Last-level miss rate", "PAPI_L3_TCM", "PAPI_L3_TCA"},
    {"l3_miss_rate", "Last-level miss rate", "perf::CACHE-MISSES", "perf::CACHE-REFERENCES"},
    {"flops", "FLOP/s per thread", "PAPI_FP_OPS", "comp"},
    {"flops", "FLOP/s per thread", "PAPI_DP_OPS", "comp"},
    {"flops", "FLOP/s per thread", "PAPI_SP_OPS", "comp"},
    {0},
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
static bool is_worse(patan_context *context, unsigned metric, const patan_ratio *ratio)
{
    double all_events = (double)patan_compute_total(context, ratio->numerator);
    if (!all_events || !strstr(ratio->id, metric == LOW_IPC ? "ipc" : "miss_rate"))
        return false;
    double events = sum_here(context, ratio->numerator), base = sum_here(context, ratio->denominator);
    double other_base = (double)patan_compute_total(context, ratio->denominator) - base;
    if (base < FEWEST_EVENTS || other_base < FEWEST_EVENTS)
        return false;
    double here = events / base, elsewhere = (all_events - events) / other_base;
    return metric == LOW_IPC ? MARKEDLY * here < elsewhere : here > MARKEDLY * elsewhere && here >= LOWEST_MISS_RATE;
}

static void on_profile(patan_context *context, const patan_profile *profile)
{
    (void)profile;
    if (!sum_here(context, "comp"))
        return;
    for (unsigned metric = LOW_IPC; metric <= CACHE_MISSES; metric++) {
        bool worse = false;
        for (const patan_ratio *ratio = ratios; ratio->id && !worse; ratio++)
            worse = is_worse(context, metric, ratio);
        const int64_t *comp = patan_values(context, "comp");
        for (uint32_t location = 0; worse && location < context->location_count; location++)
            patan_add_at(context, metric, location, comp[location]);
    }
}

PATAN_MODULE(metrics, .profile = on_profile, .ratios = ratios);
