/* Why threads had no core: a binding that crowds them, too many of them, a cgroup's limit, or someone else. */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

/* Any machine takes a core away now and then, so the bars are higher than for other findings. */
enum { SMALLEST_PERCENT = 5, SMALLEST_FOREIGN_PERCENT = 10 };
/* A few time slices are no other job. This is in units of the shortest run that is judged, a millisecond. */
enum { SHORTEST_FOREIGN = 50 };
/* A thread with less than this part of the busiest one's CPU time is in nobody's way. */
enum { NOTABLE_PART = 20 };

enum trouble { TROUBLE_SHARED, TROUBLE_TOO_MANY, TROUBLE_LIMIT, TROUBLE_FOREIGN, TROUBLE_COUNT };

typedef ARRAY(uint32_t) index_array;

struct examination {
    const struct findings_input *input;
    const struct working_phase *phase;
    const struct location *locations;
    patan_time shortest_foreign;
    int64_t *waits, *running; /* By location: for a core, and computing on one. */
};

/* What a host's busy threads make of its cores. */
struct occupancy {
    index_array busy;
    struct cpu_set used, unused; /* The second has the job's cores that they leave alone. */
    uint32_t used_cores, unused_cores;
};

/* The threads that may use some CPU of a binding. */
struct rivalry {
    const struct host *host;
    const struct binding *binding;
    index_array rivals;
    double wait;
    bool has_strangers; /* The rivals' CPU time cannot account for the waiting. */
};

struct sufferers {
    struct rivalry worst;
    index_array locations;
    double wait;
};

/* ---- Who is in whose way ---- */

static void busy_keep(index_array *threads, const struct examination *examination)
{
    patan_time most = 0;
    array_each (index, threads)
        most = MAX(most, examination->locations[*index].facts.cpu_time);
    size_t kept = 0;
    array_each (index, threads)
        if (examination->locations[*index].facts.cpu_time >= most / NOTABLE_PART)
            threads->items[kept++] = *index;
    threads->count = kept;
}

static index_array threads_on(const struct host *host, const struct cpu_set *cpus)
{
    index_array threads = {0};
    array_each (binding, &host->bindings)
        if (cpu_sets_overlap(binding->cpus, cpus))
            array_each (index, &binding->locations)
                *array_push(&threads) = *index;
    return threads;
}

static struct occupancy occupancy_of(index_array busy, const struct host *host, const struct examination *examination)
{
    struct occupancy occupancy = {.busy = busy};
    struct cpu_set cpus, job;
    array_each (index, &busy) {
        cpu_set_parse(&cpus, location_cpus(examination->input->trace, &examination->locations[*index]));
        cpu_set_join(&occupancy.used, &cpus);
    }
    cpu_set_parse(&job, host->limits->job_cpus ?: "");
    for (const char *cores = host->limits->cores ?: ""; g_ascii_isdigit(*cores); cores += *cores == ' ') {
        cores = cpu_set_parse(&cpus, cores);
        if (cpu_sets_overlap(&cpus, &occupancy.used)) {
            occupancy.used_cores++;
        } else if (!host->limits->job_cpus || cpu_sets_overlap(&cpus, &job)) {
            occupancy.unused_cores++;
            cpu_set_join(&occupancy.unused, &cpus);
        }
    }
    return occupancy;
}

static struct occupancy occupancy_find(const struct host *host, const struct examination *examination)
{
    index_array busy = threads_on(host, &host->cpus);
    busy_keep(&busy, examination);
    return occupancy_of(busy, host, examination);
}

/*
 * A thread waits for the run's own only while they hold all of its CPUs. So there must be more of them than CPUs, and
 * their CPU time bounds its waiting.
 */
static bool rivals_crowd(struct rivalry *rivalry, const struct examination *examination)
{
    const double few_strangers = 1.5, most_strangers = 10;
    const struct location *locations = examination->locations;
    uint32_t cpus = cpu_set_count(rivalry->binding->cpus), worst = rivalry->binding->locations.items[0];
    array_each (index, &rivalry->binding->locations)
        worst = examination->waits[*index] > examination->waits[worst] ? *index : worst;
    array_sort(&rivalry->rivals, locations[*a].facts.cpu_time > locations[*b].facts.cpu_time);
    double all = 0, surplus = 0;
    for (size_t i = 0; i < rivalry->rivals.count; i++) {
        all += (double)locations[rivalry->rivals.items[i]].facts.cpu_time;
        surplus += i < cpus ? 0 : (double)locations[rivalry->rivals.items[i]].facts.cpu_time;
    }
    double explained = (all - (double)locations[worst].facts.cpu_time) / cpus, wait = (double)examination->waits[worst];
    rivalry->has_strangers = wait > few_strangers * explained;
    if (rivalry->rivals.count <= cpus || surplus * NOTABLE_PART * cpus < all || wait > most_strangers * explained)
        return false;
    size_t count = rivalry->rivals.count;
    busy_keep(&rivalry->rivals, examination);
    rivalry->rivals.count = rivalry->rivals.count > cpus ? rivalry->rivals.count : count;
    return true;
}

static enum trouble trouble_find(struct rivalry *rivalry, const struct occupancy *occupancy,
                                 const struct examination *examination)
{
    const struct host *host = rivalry->host;
    uint32_t used = cpu_set_count(&occupancy->used);
    /* The CPU time is that of the whole run. */
    const struct trace *trace = examination->input->trace;
    patan_time duration = during_is_all(trace) ? examination->phase->duration : trace_duration(trace);
    if (host->cpu_limit && host->cpu_limit < (double)MIN(used, occupancy->busy.count) &&
        (double)host->cpu_time >= 0.7 * host->cpu_limit * (double)duration)
        return TROUBLE_LIMIT;
    if (!rivals_crowd(rivalry, examination))
        return TROUBLE_FOREIGN;
    bool is_confined = cpu_set_count(rivalry->binding->cpus) < used;
    return occupancy->unused_cores || (is_confined && occupancy->busy.count <= used) ? TROUBLE_SHARED
                                                                                     : TROUBLE_TOO_MANY;
}

static void host_examine(struct sufferers *troubles, const struct host *host, const struct examination *examination)
{
    struct occupancy occupancy = occupancy_find(host, examination);
    array_each (binding, &host->bindings) {
        struct rivalry rivalry = {.host = host, .binding = binding};
        array_each (index, &binding->locations)
            rivalry.wait += (double)examination->waits[*index];
        if (rivalry.wait * 100 < (double)examination->phase->duration * SMALLEST_GAIN_PERCENT)
            continue;
        rivalry.rivals = threads_on(host, binding->cpus);
        struct sufferers *sufferers = &troubles[trouble_find(&rivalry, &occupancy, examination)];
        sufferers->wait += rivalry.wait;
        array_each (index, &binding->locations)
            if ((double)examination->waits[*index] * NOTABLE_PART * (double)binding->locations.count >= rivalry.wait)
                *array_push(&sufferers->locations) = *index;
        if (rivalry.wait > sufferers->worst.wait) {
            array_free(&sufferers->worst.rivals);
            sufferers->worst = rivalry;
        } else {
            array_free(&rivalry.rivals);
        }
    }
    array_free(&occupancy.busy);
}

/* ---- What is said ---- */

static char *name_of_cpus(const struct cpu_set *cpus)
{
    g_autofree uint32_t *list = cpu_set_list(cpus);
    return text_ranges("CPU", list, cpu_set_count(cpus));
}

/* Those that the threads may use, as far as they run on the host. */
static char *name_of_cpus_on(const struct host *host, const index_array *threads, const struct examination *examination)
{
    index_array here = {0};
    array_each (index, threads)
        if (examination->locations[*index].info.node == host->name)
            *array_push(&here) = *index;
    struct occupancy occupancy = occupancy_of(here, host, examination);
    array_free(&here);
    return name_of_cpus(&occupancy.used);
}

/* The most of the threads that belong to one rank. */
static uint32_t threads_per_rank(const index_array *threads, const struct examination *examination)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, examination->input->trace->processes.count);
    uint32_t most = 0;
    array_each (index, threads) {
        uint32_t count = ++counts[examination->locations[*index].info.rank];
        most = MAX(most, count);
    }
    return most;
}

static char *name_of_threads(const index_array *threads, const struct examination *examination)
{
    bool has_workers = false;
    array_each (index, threads)
        has_workers |= examination->locations[*index].info.thread > 0;
    return name_of_locations(examination->input->trace, threads->items, threads->count, has_workers);
}

static char *binding_advice(const char *launcher, uint32_t threads)
{
    g_autofree char *mapping = threads > 1 ? g_strdup_printf("slot:PE=%u", threads) : g_strdup("core");
    g_autofree char *option =
        g_strcmp0(launcher, "openmpi") == 0 ? g_strdup_printf("mpirun --map-by %s --bind-to core", mapping)
        : g_strcmp0(launcher, "hydra") == 0 ? g_strdup_printf("mpiexec -bind-to core:%u", threads)
        : g_strcmp0(launcher, "intelmpi") == 0
            ? g_strdup_printf("mpiexec -genv I_MPI_PIN_DOMAIN=%s", threads > 1 ? "omp" : "core")
        : g_strcmp0(launcher, "slurm") == 0 ? g_strdup_printf("srun --cpus-per-task=%u --cpu-bind=cores", threads)
                                            : NULL;
    const char *openmp = threads > 1 ? " For OpenMP, set OMP_PLACES=cores and OMP_PROC_BIND=spread." : "";
    if (!option)
        return g_strdup_printf("Remove the taskset, numactl or other binding that confines them.%s", openmp);
    g_autofree char *cores = threads > 1 ? text_count(threads, "core") : g_strdup("a core");
    return g_strdup_printf("Give each rank %s of its own: %s. Remove any taskset or numactl that overrides this.%s%s",
                           cores, option, openmp,
                           threads > 1 && strcmp(launcher, "openmpi") == 0
                               ? " By default, Open MPI may bind a rank with all its threads to one core."
                               : "");
}

static char *too_many_advice(const char *launcher, uint32_t threads, uint32_t cpus)
{
    const char *option = g_strcmp0(launcher, "openmpi") == 0 ? " (mpirun -N)"
                         : g_strcmp0(launcher, "slurm") == 0 ? " (srun --ntasks-per-node)"
                         : launcher                          ? " (mpiexec -ppn)"
                                                             : "";
    return g_strdup_printf("Ask for more cores, or run at most %u %s on this node%s%s.", cpus,
                           threads > 1 ? (cpus > 1 ? "threads" : "thread") : (cpus > 1 ? "ranks" : "rank"),
                           threads > 1 ? " (OMP_NUM_THREADS, times the ranks)" : option,
                           threads > 1 ? "; libraries such as OpenBLAS start threads too" : "");
}

/* Says what is wrong with the worst case, and returns the advice. */
static char *trouble_describe(GString *text, enum trouble trouble, const struct sufferers *sufferers,
                              const struct occupancy *occupancy, const struct examination *examination)
{
    const struct rivalry *worst = &sufferers->worst;
    const struct host *host = worst->host;
    uint32_t threads = threads_per_rank(&occupancy->busy, examination), used = cpu_set_count(&occupancy->used);
    g_autofree char *cpus = name_of_cpus(worst->binding->cpus), *rivals = name_of_threads(&worst->rivals, examination);
    g_autofree char *unused = name_of_cpus(&occupancy->unused);
    g_autofree char *taken = name_of_cpus_on(host, &sufferers->locations, examination);
    switch (trouble) {
    case TROUBLE_SHARED:
        g_string_printf(text, "%s: %s share %s of %s",
                        cpu_set_count(worst->binding->cpus) > 1 ? "Shared cores" : "A shared core", rivals, cpus,
                        host->name);
        if (occupancy->unused_cores)
            g_string_append_printf(text, ", while the run leaves %s unused", unused);
        return binding_advice(host->limits->launcher, threads);
    case TROUBLE_TOO_MANY:
        g_string_printf(text, "More threads than cores: %s share %s of %s, and the run has no other core free there",
                        rivals, cpus, host->name);
        return too_many_advice(host->limits->launcher, threads, used);
    case TROUBLE_LIMIT:
        g_string_printf(text, "A CPU limit: the cgroup on %s allows the time of %g CPU%s, for %zu busy thread%s",
                        host->name, host->cpu_limit, host->cpu_limit == 1 ? "" : "s", occupancy->busy.count,
                        occupancy->busy.count == 1 ? "" : "s");
        return g_strdup("Raise the container's CPU limit (docker run --cpus, or limits.cpu in Kubernetes), or start "
                        "no more threads than it allows.");
    default:
        g_string_printf(text, "Something else ran on %s of %s: another job, or threads that were not recorded", taken,
                        host->name);
        return g_strdup_printf("Look with top while the job runs, and ask for whole nodes%s. If nothing else runs "
                               "there, bind each thread to a core of its own.",
                               g_strcmp0(host->limits->launcher, "slurm") == 0 ? " (sbatch --exclusive)" : "");
    }
}

/* At the call path that has most of the metric. */
static struct finding finding_for(uint32_t metric, const index_array *threads, const int64_t *times,
                                  const struct examination *examination)
{
    const struct findings_input *input = examination->input;
    struct finding finding = {FINDING_PLACEMENT, "placement", metric, OUTSIDE + 1, .worst.location = NONE};
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        int64_t time = examination->phase->is_outside[callpath] ? 0 : cube_sum(input->cube, metric, callpath);
        if (time && (!finding.callpaths.count || time > cube_sum(input->cube, metric, finding.callpath)))
            finding.callpath = callpath;
        /* Other findings at these call paths are not this one's. */
        if (time && metric == METRIC_CORE_WAIT)
            *array_push(&finding.callpaths) = callpath;
    }
    g_autofree bool *has_rank = g_new0(bool, input->trace->processes.count);
    array_each (index, threads) {
        has_rank[examination->locations[*index].info.rank] = true;
        finding.time += MIN(times[*index], INT64_MAX - finding.time);
    }
    for (uint32_t rank = 0; rank < input->trace->processes.count; rank++)
        if (has_rank[rank])
            *array_push(&finding.ranks) = rank;
    return finding;
}

static void trouble_propose(proposal_array *proposals, enum trouble trouble, const struct sufferers *sufferers,
                            bool is_alone, const struct examination *examination)
{
    struct occupancy occupancy = occupancy_find(sufferers->worst.host, examination);
    struct proposal proposal = {finding_for(METRIC_CORE_WAIT, &sufferers->locations, examination->waits, examination),
                                !is_alone,
                                .action = trouble == TROUBLE_LIMIT     ? "Lifting the limit"
                                          : trouble == TROUBLE_FOREIGN ? "Having the cores to itself"
                                                                       : "A core for each thread"};
    GString *text = g_string_new(NULL);
    g_autofree char *advice = trouble_describe(text, trouble, sufferers, &occupancy, examination);
    g_autofree char *who = name_of_threads(&sufferers->locations, examination),
                    *time = text_duration(proposal.finding.time);
    g_string_append_printf(text, ". In all, %s waited %s for a core (%.1f%% of the run).", who, time,
                           100 * working_phase_share(examination->phase, proposal.finding.time));
    if (trouble == TROUBLE_SHARED &&
        occupancy.busy.count > cpu_set_count(&occupancy.used) + cpu_set_count(&occupancy.unused))
        proposal.remark = g_strdup("That takes more cores than the job has on this node.");
    else if (trouble <= TROUBLE_TOO_MANY && sufferers->worst.has_strangers)
        proposal.remark = g_strdup("Part of that is lost to something else that ran there, such as another job.");
    proposal.finding.text = g_string_free(text, FALSE);
    proposal.finding.advice = g_intern_string(advice);
    changes_add(&proposal.finding.changes, g_strdup(ENOUGH_CORES));
    proposal_add(proposals, proposal, examination->input);
    array_free(&occupancy.busy);
}

/* The replay gives all threads a core, so it speaks for one trouble only if that has most of the waiting. */
static void troubles_propose(proposal_array *proposals, patan_time gain, const struct examination *examination)
{
    struct sufferers troubles[TROUBLE_COUNT] = {0};
    array_each (host, &examination->input->predictor->input.floor.placement.hosts)
        host_examine(troubles, host, examination);
    double all = 0;
    for (enum trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++)
        all += troubles[trouble].wait;
    for (enum trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++) {
        struct sufferers *sufferers = &troubles[trouble];
        if (sufferers->wait > all / 5 && (trouble != TROUBLE_FOREIGN || gain >= examination->shortest_foreign) &&
            time_reaches(examination->phase, gain,
                         trouble == TROUBLE_FOREIGN ? SMALLEST_FOREIGN_PERCENT : SMALLEST_PERCENT))
            trouble_propose(proposals, trouble, sufferers, sufferers->wait >= all * 4 / 5, examination);
        array_free(&sufferers->locations);
        array_free(&sufferers->worst.rivals);
    }
}

/* Threads on the hardware threads of one core do not wait, but slow each other down by an unknown amount. */
static void hardware_threads_propose(proposal_array *proposals, const struct examination *examination)
{
    array_each (host, &examination->input->predictor->input.floor.placement.hosts) {
        index_array busy = {0};
        double running = 0;
        array_each (binding, &host->bindings) {
            array_each (index, &binding->locations) {
                if (examination->running[*index] > examination->phase->duration / 2) {
                    *array_push(&busy) = *index;
                    running += (double)examination->running[*index];
                }
            }
        }
        struct occupancy occupancy = occupancy_of(busy, host, examination);
        uint32_t cores = MIN(busy.count, occupancy.used_cores + occupancy.unused_cores);
        bool is_found =
            occupancy.used_cores && cores > occupancy.used_cores && busy.count <= cpu_set_count(&occupancy.used);
        if (is_found) {
            struct finding finding = finding_for(METRIC_COMP, &busy, examination->running, examination);
            g_autofree char *who = name_of_threads(&busy, examination), *used = name_of_cpus(&occupancy.used);
            g_autofree char *count = text_count(occupancy.used_cores, "core"),
                            *unused = name_of_cpus(&occupancy.unused);
            g_autofree char *advice = binding_advice(host->limits->launcher, threads_per_rank(&busy, examination));
            finding.gain = (patan_time)(running / (double)busy.count * (1 - (double)occupancy.used_cores / cores));
            finding.text =
                g_strdup_printf("Shared cores: %s run on %s of %s, which are the hardware threads of only %s, "
                                "while the run leaves %s unused.",
                                who, used, host->name, count, unused);
            finding.advice = g_intern_string(advice);
            proposal_add(proposals, (struct proposal){finding, true, .action = "Spreading them out"},
                         examination->input);
        }
        array_free(&busy);
        if (is_found)
            return;
    }
}

void placement_examine(struct diagnosis *diagnosis, const struct findings_input *input)
{
    const struct working_phase *phase = &diagnosis->phase;
    size_t count = input->trace->locations.count;
    g_autofree int64_t *waits = g_new0(int64_t, count), *running = g_new0(int64_t, count),
                       *off = g_new0(int64_t, count);
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        if (!phase->is_outside[callpath]) {
            cube_add_row(input->cube, METRIC_CORE_WAIT, callpath, waits);
            cube_add_row(input->cube, METRIC_COMP, callpath, running);
            cube_add_row(input->cube, METRIC_OFF_CPU, callpath, off);
        }
    }
    for (size_t i = 0; i < count; i++)
        running[i] -= off[i];
    struct examination examination = {
        input, phase, input->trace->locations.items, SHORTEST_FOREIGN * diagnosis->shortest_run, waits, running};
    patan_time gain = gain_matters(phase, phase->totals[METRIC_CORE_WAIT])
                          ? trial_gain(input, trial_ask_for(input, ENOUGH_CORES))
                          : 0;
    proposal_array proposals = {0};
    if (gain_matters(phase, gain))
        troubles_propose(&proposals, gain, &examination);
    if (!proposals.count)
        hardware_threads_propose(&proposals, &examination);
    slow_node_propose(&proposals, diagnosis, input, running);
    proposals_settle(&proposals, diagnosis, input);
    diagnosis->cores_gain = gain_matters(phase, gain) ? MIN(gain, phase->duration) : 0;
}
