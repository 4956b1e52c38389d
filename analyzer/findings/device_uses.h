/* What each device did in the working phase, and the kernels that it ran. */
#pragma once

#include "analyzer/findings/hotspots.h"

/* The three times add up to the phase's duration. */
struct device_use {
    const struct device *device;
    patan_time kernels, copies, idle; /* A copy counts only while no kernel runs. */
};

/* parallel = load_balance * communication * orchestration, as in the POP model for accelerators. */
struct device_efficiency {
    double parallel;      /* The mean share of the run in kernels. */
    double load_balance;  /* That, over the largest. */
    double communication; /* That, over the largest share in kernels and copies. */
    double orchestration; /* That. */
};

struct device_uses {
    ARRAY(struct device_use) devices; /* Those that ran anything. */
    struct device_efficiency efficiency;
    hotspot_array kernels; /* The costliest first. Their samples are their launches. */
};

void device_uses_measure(struct device_uses *uses, const struct findings_input *input,
                         const struct working_phase *phase);
void device_uses_free(struct device_uses *uses);

/* Of the time of all devices. */
static inline double device_uses_share(const struct device_uses *uses, const struct working_phase *phase, int64_t time)
{
    return (double)time / MAX((double)uses->devices.count * (double)phase->duration, 1);
}

static inline double kernel_share(const struct hotspot *kernel, const struct working_phase *phase)
{
    return (double)kernel->time / (double)MAX(phase->totals[METRIC_DEVICE_KERNELS], 1);
}

/* The most that a run gains if a device works during MPI: all of its work is hidden. */
patan_time device_uses_longest(const struct device_uses *uses);

/* Likewise, if a process's devices work at the same time: all but the busiest's is. */
patan_time device_uses_in_turn(const struct device_uses *uses);
