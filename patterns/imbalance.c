/* How far each location's computation at a call path is from the average. */
#include <patan/pattern.h>

enum { IMBALANCE, ABOVE, ABOVE_SINGLE, BELOW, BELOW_BYPASS, BELOW_SINGULARITY };

static const patan_metric metrics[] = {
    [IMBALANCE] =
        {
            .id = "imbalance",
            .unit = PATAN_SECONDS,
            .name = "Load imbalance",
            .meaning =
                "The distance of a location's computation at a call path from the mean: over all threads inside a "
                "parallel region, and over the master threads outside.",
        },
    [ABOVE] =
        {
            .id = "imbalance_above",
            .parent = "imbalance",
            .unit = PATAN_SECONDS,
            .name = "Overload",
            .meaning = "Computation above the mean.",
            .diagram = "rank 0  ---------------########\n"
                       "rank 1  -------        ^ mean\n",
        },
    [ABOVE_SINGLE] =
        {
            .id = "imbalance_above_single",
            .parent = "imbalance_above",
            .unit = PATAN_SECONDS,
            .name = "Serial work",
            .meaning = "Overload at a call path that only one location runs.",
        },
    [BELOW] =
        {
            .id = "imbalance_below",
            .parent = "imbalance",
            .unit = PATAN_SECONDS,
            .name = "Underload",
            .meaning = "What a location's computation falls short of the mean.",
        },
    [BELOW_BYPASS] =
        {
            .id = "imbalance_below_bypass",
            .parent = "imbalance_below",
            .unit = PATAN_SECONDS,
            .name = "Non-participation",
            .meaning = "Underload on locations that never run the call path.",
        },
    [BELOW_SINGULARITY] =
        {
            .id = "imbalance_below_singularity",
            .parent = "imbalance_below_bypass",
            .unit = PATAN_SECONDS,
            .name = "Left out of serial work",
            .meaning = "Non-participation at a call path that only one location runs.",
        },
};

static bool is_compared(patan_context *context, const patan_profile *profile, uint32_t index)
{
    const patan_location *location = patan_location_at(context, index);
    return location->kind == PATAN_THREAD && (profile->threaded || location->thread == 0);
}

static void on_profile(patan_context *context, const patan_profile *profile)
{
    const int64_t *comp = patan_values(context, "comp");
    int64_t sum = 0, compared = 0, runners = 0;
    for (uint32_t i = 0; i < context->location_count; i++) {
        if (is_compared(context, profile, i)) {
            sum += comp[i];
            compared++;
            runners += profile->ran[i];
        }
    }
    if (!sum || !compared)
        return;

    int64_t mean = (sum + compared / 2) / compared;
    for (uint32_t i = 0; i < context->location_count; i++) {
        if (!is_compared(context, profile, i))
            continue;
        if (comp[i] > mean)
            patan_add_at(context, runners == 1 ? ABOVE_SINGLE : ABOVE, i, comp[i] - mean);
        else if (profile->ran[i])
            patan_add_at(context, BELOW, i, mean - comp[i]);
        else
            patan_add_at(context, runners == 1 ? BELOW_SINGULARITY : BELOW_BYPASS, i, mean);
    }
}

PATAN_MODULE(metrics, .profile = on_profile);
