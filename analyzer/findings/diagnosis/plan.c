/* Gains do not add up, so the first few fixes are replayed together. */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"

enum { MOST_STEPS = 3, MOST_CONSIDERED = 4 };

/* `chosen` has a bit for each of the findings. */
static uint32_t fixes_ask(const struct finding *const *findings, unsigned chosen, const struct findings_input *input)
{
    g_auto(GStrv) changes = NULL;
    for (unsigned i = 0; chosen >> i; i++)
        if (chosen >> i & 1)
            changes_append(&changes, findings[i]->changes);
    return trial_ask(input, changes);
}

void plan_make(struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct finding *findings[MOST_CONSIDERED];
    unsigned count = 0;
    array_each (finding, &diagnosis->findings)
        if (finding->changes && count < MOST_CONSIDERED)
            findings[count++] = finding;
    /* All that could follow the first, so that one replay does. */
    for (unsigned chosen = 1; chosen < 1U << count; chosen += 2)
        if (__builtin_popcount(chosen) <= MOST_STEPS)
            fixes_ask(findings, chosen, input);
    patan_time so_far = 0;
    for (unsigned i = 0, chosen = 0; i < count && diagnosis->plan.count < MOST_STEPS; i++) {
        patan_time gain =
            MIN(trial_gain(input, fixes_ask(findings, chosen | 1U << i, input)), diagnosis->phase.duration);
        /* A fix that the earlier ones have made needless is passed over. */
        if (!gain_matters(&diagnosis->phase, 2 * (gain - so_far)))
            continue;
        chosen |= 1U << i;
        so_far = gain;
        *array_push(&diagnosis->plan) =
            (struct plan_step){findings[i] - diagnosis->findings.items, diagnosis->phase.duration - gain};
    }
}
