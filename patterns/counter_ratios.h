/* The quotients of hardware counters that mean something. Of those with one id, the first that a trace has counts. */
#pragma once

enum ratio_kind { RATIO_IPC, RATIO_MISS_RATE, RATIO_FLOPS };

static const struct counter_ratio {
    enum ratio_kind kind;
    const char *id, *name, *numerator, *denominator;
} counter_ratios[] = {
    {RATIO_IPC, "ipc", "Instructions per cycle", "PAPI_TOT_INS", "PAPI_TOT_CYC"},
    {RATIO_IPC, "ipc", "Instructions per cycle", "perf::INSTRUCTIONS", "perf::CYCLES"},
    {RATIO_MISS_RATE, "l1_miss_rate", "L1 miss rate", "PAPI_L1_DCM", "PAPI_L1_DCA"},
    {RATIO_MISS_RATE, "l1_miss_rate", "L1 miss rate", "PAPI_L1_DCM", "PAPI_LST_INS"},
    {RATIO_MISS_RATE, "l1_miss_rate", "L1 miss rate", "PAPI_L1_TCM", "PAPI_L1_TCA"},
    {RATIO_MISS_RATE, "l2_miss_rate", "L2 miss rate", "PAPI_L2_TCM", "PAPI_L2_TCA"},
    {RATIO_MISS_RATE, "l2_miss_rate", "L2 miss rate", "PAPI_L2_DCM", "PAPI_L2_DCA"},
    {RATIO_MISS_RATE, "l3_miss_rate", "Last-level miss rate", "PAPI_L3_TCM", "PAPI_L3_TCA"},
    {RATIO_MISS_RATE, "l3_miss_rate", "Last-level miss rate", "perf::CACHE-MISSES", "perf::CACHE-REFERENCES"},
    {RATIO_FLOPS, "flops", "FLOP/s per thread", "PAPI_FP_OPS", "comp"},
    {RATIO_FLOPS, "flops", "FLOP/s per thread", "PAPI_DP_OPS", "comp"},
    {RATIO_FLOPS, "flops", "FLOP/s per thread", "PAPI_SP_OPS", "comp"},
};

enum { COUNTER_RATIO_COUNT = sizeof counter_ratios / sizeof *counter_ratios };
