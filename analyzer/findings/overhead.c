#include "analyzer/findings/overhead.h"

#include "analyzer/support/failure.h"
#include "analyzer/support/text.h"

/* Less than this is what any recording takes to start, and distorts no run that is worth analysing. */
enum { WARNING_PERCENT = 5, WARNING_TIME_MIN = 10 * PATAN_MILLISECOND };

int64_t overhead_sum(const struct findings_input *input, uint32_t metric)
{
    int64_t sum = 0;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++)
        if (callpath_is_overhead(input->trace, callpath))
            sum = sum_saturated(sum, cube_sum(input->cube, metric, callpath));
    return sum;
}

/* One thread's overhead is enough to hold up all others, so it is held against the run's duration. */
void overhead_warn(const struct findings_input *input, const struct working_phase *phase, GPtrArray *warnings)
{
    size_t count = input->trace->locations.count;
    g_autofree int64_t *times = g_new0(int64_t, count);
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++)
        if (callpath_is_overhead(input->trace, callpath))
            cube_add_row(input->cube, METRIC_OVERHEAD, callpath, times);
    patan_time longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = MAX(longest, times[i]);
    if (longest < WARNING_TIME_MIN || longest <= phase->duration / 100 * WARNING_PERCENT)
        return;
    g_autofree char *time = text_duration(longest), *duration = text_duration(phase->duration);
    warn(
        warnings,
        "the recording's own overhead was %s on one thread, in a run of %s, and distorts the waiting. Record a longer "
        "run, in which new call paths weigh less; or fewer events (tracerec --filter, --no-pthreads); or onto a faster "
        "disk (--journal-dir)",
        time, duration);
}
