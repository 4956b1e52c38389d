/* One node on which every rank computes for longer, by about the same factor, than ranks elsewhere, which are alike. */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/support/text.h"

/* With fewer, uneven work could well follow the nodes by chance. */
enum { FEWEST_NODES = 3, FEWEST_RANKS = 2 };
#define LEAST_SLOWDOWN 1.15
#define MOST_SPREAD 1.1

struct range {
    double least, most, sum;
    uint32_t count;
};

static void range_add(struct range *range, double value)
{
    *range = (struct range){range->count ? MIN(range->least, value) : value, MAX(range->most, value),
                            range->sum + value, range->count + 1};
}

static double range_mean(const struct range *range)
{
    return range->sum / range->count;
}

/* The ranks elsewhere, and those on the node. Ranks with other numbers of threads are not alike. */
static bool ranks_compare(struct range ranges[2], const struct trace *trace, const char *node, const int64_t *times)
{
    ranges[0] = ranges[1] = (struct range){0};
    array_each (process, &trace->processes) {
        double time = 0;
        for (uint32_t i = 0; i < process->location_count; i++)
            time += (double)times[process->first_location + i];
        range_add(&ranges[trace->locations.items[process->first_location].info.node == node], time);
        if (process->location_count != trace->processes.items[0].location_count)
            return false;
    }
    return ranges[0].count && ranges[1].count >= FEWEST_RANKS;
}

/*
 * A slow processor slows all functions, whereas extra work is mostly in some. Returns the hottest, or NONE unless
 * at least two tell, and all of those are slower.
 */
static uint32_t functions_compare(const struct diagnosis *diagnosis, const struct findings_input *input,
                                  const char *node, double slowdown)
{
    enum { NOTABLE_PART = 10 };
    uint32_t count = 0, hottest = NONE;
    array_each (hotspot, &diagnosis->hotspots) {
        if (hotspot->time < diagnosis->phase.totals[METRIC_COMP] / NOTABLE_PART)
            continue;
        g_autofree int64_t *times = g_new0(int64_t, input->trace->locations.count);
        array_each (callpath, &hotspot->callpaths)
            cube_add_row(input->cube, METRIC_COMP, *callpath, times);
        struct range ranges[2];
        ranks_compare(ranges, input->trace, node, times);
        double factor = range_mean(&ranges[1]) / MAX(range_mean(&ranges[0]), 1);
        if (factor - 1 < (slowdown - 1) / 3 || factor - 1 > (slowdown - 1) * 3)
            return NONE;
        hottest = count++ ? hottest : hotspot->callpath;
    }
    return count < 2 ? NONE : hottest;
}

void slow_node_propose(proposal_array *proposals, const struct diagnosis *diagnosis, const struct findings_input *input,
                       const int64_t *running)
{
    const struct trace *trace = input->trace;
    if (input->predictor->input.floor.placement.hosts.count < FEWEST_NODES)
        return;
    uint32_t slowest = 0;
    for (uint32_t i = 0; i < trace->locations.count; i++)
        slowest = running[i] > running[slowest] ? i : slowest;
    const char *node = trace->locations.items[slowest].info.node;
    struct range ranges[2];
    if (!ranks_compare(ranges, trace, node, running) || ranges[0].most > MOST_SPREAD * ranges[0].least ||
        ranges[1].most > MOST_SPREAD * ranges[1].least || ranges[1].least <= LEAST_SLOWDOWN * range_mean(&ranges[0]))
        return;
    double slowdown = range_mean(&ranges[1]) / MAX(range_mean(&ranges[0]), 1);
    uint32_t callpath = functions_compare(diagnosis, input, node, slowdown);
    if (callpath == NONE)
        return;
    double excess = (range_mean(&ranges[1]) - range_mean(&ranges[0])) * ranges[1].count;
    struct finding finding = {FINDING_PLACEMENT,
                              "placement",
                              METRIC_COMP,
                              callpath,
                              (int64_t)MIN(excess, 0x1p62),
                              (patan_time)((double)running[slowest] * (1 - 1 / slowdown)),
                              .worst.location = NONE};
    array_each (process, &trace->processes)
        if (trace->locations.items[process->first_location].info.node == node)
            *array_push(&finding.ranks) = process - trace->processes.items;
    g_autofree char *ranks = text_ranks(finding.ranks.items, finding.ranks.count);
    finding.text =
        g_strdup_printf("A slow node: on %s, %s all compute %.0f%% longer than the ranks of the other nodes, "
                        "and each of the hottest functions is slower there.",
                        node, ranks, 100 * (slowdown - 1));
    g_autofree char *quoted = text_shell_word(node);
    g_autofree char *advice = g_strdup_printf(
        "Run without this node (under Slurm, --exclude=%s). If the same ranks are still slow, they have more work. "
        "Otherwise have its clock rate, cooling and memory checked.",
        quoted);
    finding.advice = g_intern_string(advice);
    proposal_add(proposals, (struct proposal){finding, true, .action = "A node like the others"}, input);
}
