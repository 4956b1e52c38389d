/* These cost no time in the recorded run, so they have no gain. They decide whether a larger or longer one fits. */
#include <string.h>

#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/support/text.h"

enum { EXCESS_FACTOR = 2, EXCESS_MIN_BYTES = 100 * 1000 * 1000 };

/* The format demands a metric and a call path, so it has those that stand for the whole run. */
static struct finding finding_new(const char *trouble, const char *advice)
{
    return (struct finding){.kind = FINDING_MEMORY,
                            .remedy = "memory",
                            .memory = trouble,
                            .metric = METRIC_TIME,
                            .callpath = OUTSIDE + 1,
                            .advice = advice,
                            .worst.location = NONE};
}

static void shortage_find(struct diagnosis *diagnosis, const struct trace *trace)
{
    struct finding finding =
        finding_new("limit", "Raise the limit (Slurm's --mem or --mem-per-cpu, or ulimit), or spread the job over more "
                             "nodes with fewer ranks on each.");
    array_each (process, &trace->processes) {
        if (process->memory_shortage && !finding.text)
            finding.text = g_strdup_printf("The run may have ended for lack of memory: %s.", process->memory_shortage);
        if (process->memory_shortage)
            *array_push(&finding.ranks) = process - trace->processes.items;
    }
    if (finding.text)
        *array_push(&diagnosis->findings) = finding;
}

static double growth_per_minute(const struct memory_growth *growth)
{
    return (double)(growth->to - growth->from) * 60 * PATAN_SECOND / (double)(growth->when.until - growth->when.from);
}

static void growth_find(struct diagnosis *diagnosis, const struct memory_use *use)
{
    struct finding finding = finding_new(
        "growth", "Look for what each step allocates and never frees, such as buffers, or MPI requests, "
                  "datatypes and communicators. A heap profiler (heaptrack, Valgrind's massif) names the line.");
    const struct process_memory *worst = NULL;
    array_each (process, &use->processes) {
        if (!process->growth.to)
            continue;
        *array_push(&finding.ranks) = process->rank;
        if (!worst || growth_per_minute(&process->growth) > growth_per_minute(&worst->growth))
            worst = process;
    }
    if (!worst)
        return;
    const struct memory_growth *growth = &worst->growth;
    g_autofree char *ranks = text_ranks(finding.ranks.items, finding.ranks.count);
    g_autofree char *fastest =
        finding.ranks.count > 1 ? g_strdup_printf(", fastest on rank %u", worst->rank) : g_strdup("");
    g_autofree char *from = text_bytes((double)growth->from), *to = text_bytes((double)growth->to);
    g_autofree char *duration = text_duration(growth->when.until - growth->when.from);
    g_autofree char *rate = text_bytes(growth_per_minute(growth));
    finding.text = g_strdup_printf("Memory grows steadily on %s%s: from %s to %s in %s, or %s a minute. At that rate a "
                                   "long enough run will run out of it.",
                                   ranks, fastest, from, to, duration, rate);
    *array_push(&diagnosis->findings) = finding;
}

/* Each rank's program, up to the first argument; NULL if it is not known. */
static const char **programs_list(const struct trace *trace)
{
    const char **programs = g_new0(const char *, trace->processes.count);
    array_each (fact, &trace->run.facts)
        if (fact->kind == RUN_PROGRAM)
            programs[fact->rank] = fact->text;
    return programs;
}

static bool programs_differ(const char *a, const char *b)
{
    return a && b && (strcspn(a, " ") != strcspn(b, " ") || strncmp(a, b, strcspn(a, " ")) != 0);
}

/*
 * Only private memory counts, since a node's shared window or a mapped file is charged to whoever touches it. A rank
 * that grows has a finding already, and one whose recording stopped has an unknown peak.
 */
static void imbalance_find(struct diagnosis *diagnosis, const struct trace *trace, const struct memory_use *use)
{
    ARRAY(const struct process_memory *) sorted = {0};
    array_each (process, &use->processes)
        if (!process_location(trace, process->rank, 0)->ending.stopped)
            *array_push(&sorted) = process;
    array_sort(&sorted, (*a)->peak_private < (*b)->peak_private);
    const struct process_memory *median = sorted.count ? sorted.items[(sorted.count - 1) / 2] : NULL, *worst = NULL;
    struct finding finding = finding_new(
        "imbalance", "Look for data that one rank reads, gathers or keeps for all, and distribute it. Until then, give "
                     "its node fewer ranks.");
    g_autofree const char **programs = programs_list(trace);
    array_each (item, &sorted) {
        const struct process_memory *process = *item;
        if (process->peak_private / EXCESS_FACTOR >= median->peak_private &&
            process->peak_private - median->peak_private >= EXCESS_MIN_BYTES && !process->growth.to &&
            !programs_differ(programs[process->rank], programs[median->rank])) {
            *array_push(&finding.ranks) = process->rank;
            worst = process;
        }
    }
    array_free(&sorted);
    if (!worst)
        return;
    array_sort(&finding.ranks, *a < *b);
    g_autofree char *ranks = text_ranks(finding.ranks.items, finding.ranks.count);
    g_autofree char *most = text_bytes((double)worst->peak_private), *usual = text_bytes((double)median->peak_private);
    finding.text = g_strdup_printf("Memory is uneven: %s held up to %s of private memory, and a typical rank %s. That "
                                   "limits the size of problem that fits.",
                                   ranks, most, usual);
    *array_push(&diagnosis->findings) = finding;
}

void memory_findings_add(struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct trace *trace = input->trace;
    if (trace->tree.nodes.count <= OUTSIDE + 1)
        return;
    shortage_find(diagnosis, trace);
    /* Memory is not known by region, and is judged over the whole run. */
    if (diagnosis->is_too_short || trace_is_restricted(trace) || !during_is_all(trace))
        return;
    growth_find(diagnosis, input->memory);
    /* Processes without MPI need not be alike. */
    if (trace->world != NONE)
        imbalance_find(diagnosis, trace, input->memory);
}
