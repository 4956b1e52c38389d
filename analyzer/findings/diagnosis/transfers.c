/* MPI calls that take long without waiting for a partner: the network, and MPI's own management. */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/names.h"
#include "analyzer/replay/sum_table.h"
#include "analyzer/support/text.h"

/* Some time in MPI is the price of any parallel program, so the bar is higher than for a wait. */
enum { SMALLEST_PERCENT = 5, MOST_CALLS_NAMED = 3 };
/* On common networks, a message of this size takes about as long to start as to move. */
enum { LATENCY_BOUND_BYTES = 16 * 1024 };
/* No network needs as long for a small message. */
#define IMPLAUSIBLE_LATENCY (200 * PATAN_MICROSECOND)

static int64_t time_without_waiting(const struct findings_input *input, uint32_t callpath)
{
    return cube_sum(input->cube, METRIC_MPI, callpath) - cube_sum(input->cube, METRIC_WAIT_DIRECTNESS, callpath) -
           (input->estimates->unmeasured ? input->estimates->unmeasured[callpath] : 0);
}

/* What no pattern explains either. */
static int64_t transfer_time(const struct findings_input *input, uint32_t callpath)
{
    int64_t time = time_without_waiting(input, callpath);
    return time > 0 ? MAX(time - trait_sum(input, PATAN_NOT_TRANSFER, NONE, callpath), 0) : 0;
}

/* ---- The network ---- */

/* An MPI function, wherever it is called. */
struct function_sum {
    uint32_t callpath; /* The costliest. */
    uint32_t places;
    double time, callpath_time, operations, bytes; /* A collective operation's bytes are those for one partner. */
};

typedef ARRAY(struct function_sum) function_sum_array;

/* The costliest first. */
static function_sum_array functions_sum(const struct findings_input *input, struct finding *finding)
{
    function_sum_array functions = {0};
    struct id_map index_by_name = {0};
    g_autofree double *collective_bytes = g_new0(double, input->cube->callpath_count);
    array_each (statistic, input->statistics)
        if (statistic->kind == STATISTIC_PARTNER_BYTES)
            collective_bytes[statistic->callpath] += (double)statistic->value;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        int64_t time =
            kind_is_transfer(input->trace->tree.nodes.items[callpath].kind) ? transfer_time(input, callpath) : 0;
        if (!time)
            continue;
        struct function_sum *function = array_find_or_add(
            &functions, &index_by_name, (uintptr_t)callpath_region(input->trace, callpath)->name, .places = 0);
#define SUM(metric) (double)cube_sum(input->cube, metric, callpath)
        function->callpath = (double)time > function->callpath_time ? callpath : function->callpath;
        function->callpath_time = MAX(function->callpath_time, (double)time);
        function->places++;
        function->time += (double)time;
        function->operations += SUM(METRIC_COMMS) + SUM(METRIC_SYNCS);
        function->bytes += SUM(METRIC_BYTES_P2P) + SUM(METRIC_BYTES_RMA) + collective_bytes[callpath];
        finding->time = sum_saturated(finding->time, time);
        *array_push(&finding->callpaths) = callpath;
    }
    id_map_free(&index_by_name);
    array_sort(&functions, a->time > b->time);
    return functions;
}

/* A call that only completes sends has no messages of its own, and is taken to have the run's usual ones. */
static double function_message_size(const struct function_sum *function, const struct working_phase *phase)
{
    return function->operations
               ? function->bytes / function->operations
               : (double)phase->totals[METRIC_BYTES_P2P] / (double)MAX(phase->totals[METRIC_COMMS_P2P], 1);
}

static void function_describe(GString *text, const struct function_sum *function, const struct working_phase *phase,
                              const struct findings_input *input)
{
    g_autofree char *name = name_of_region(callpath_region(input->trace, function->callpath));
    g_autofree char *caller = name_of_caller(input->trace, function->callpath);
    g_autofree char *size = text_count((uint64_t)MIN(function_message_size(function, phase) + 0.5, 0x1p62), "byte");
    g_string_append_printf(text, "%.1f%% in `%s`",
                           100 * working_phase_share(phase, (int64_t)MIN(function->time, 0x1p62)), name);
    if (strcmp(name, caller) != 0)
        g_string_append_printf(text, "%s from `%s`", function->places > 1 ? ", mostly" : "", caller);
    if (function->bytes)
        g_string_append_printf(text, " (%s %s)", size,
                               input->trace->tree.nodes.items[function->callpath].kind == METRIC_MPI_COLLECTIVE
                                   ? "for each partner"
                                   : "a message");
}

static void network_describe(struct finding *finding, const function_sum_array *functions,
                             const struct working_phase *phase, const struct findings_input *input)
{
    double small_time = 0, small_operations = 0;
    array_each (function, functions) {
        bool is_small = function_message_size(function, phase) < LATENCY_BOUND_BYTES;
        small_time += is_small ? function->time : 0;
        small_operations += is_small ? function->operations : 0;
    }
    bool is_latency = small_time > (double)finding->time / 2;
    bool is_implausible = is_latency && small_time > MAX(small_operations, 1) * IMPLAUSIBLE_LATENCY;
    g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Bound by %s: transfers take %.1f%% of the run on %s, without waiting for a partner: ",
                    is_latency ? "latency" : "bandwidth", 100 * working_phase_share(phase, finding->time), ranks);
    for (size_t i = 0;
         i < MIN(functions->count, MOST_CALLS_NAMED) && functions->items[i].time >= functions->items[0].time / 10;
         i++) {
        g_string_append(text, i ? "; " : "");
        function_describe(text, &functions->items[i], phase, input);
    }
    finding->text = g_string_free(g_string_append_c(text, '.'), FALSE);
    finding->advice =
        is_implausible
            ? "These small messages take far longer than a network needs. Check that each rank has a core of "
              "its own, and that MPI uses the fast network."
        : is_latency
            ? "Communicate less often: combine messages and reductions, or exchange wider halos every few steps."
            : "Move less data, place ranks that exchange most on one node, or compute while the data is under way.";
}

/* Sends in a chain make each transfer count many times, and then the network is not what to change. */
static bool chain_accounts_for(patan_time gain, const struct diagnosis *diagnosis, const struct findings_input *input)
{
    array_each (finding, &diagnosis->findings)
        if (region_is_blocking_send(callpath_region(input->trace, finding->callpath)) &&
            send_forms_chain(input, finding->callpath))
            gain -= 2 * finding->gain;
    return gain <= 0;
}

proposal_array network_propose(const struct diagnosis *diagnosis, const struct findings_input *input,
                               patan_time ideal_gain)
{
    const struct working_phase *phase = &diagnosis->phase;
    proposal_array proposals = {0};
    if (!time_reaches(phase, ideal_gain, SMALLEST_PERCENT) || chain_accounts_for(ideal_gain, diagnosis, input))
        return proposals;
    struct finding finding = {FINDING_TRANSFER, "network", METRIC_MPI, .worst.location = NONE};
    function_sum_array functions = functions_sum(input, &finding);
    int64_t with_patterns = 0;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++)
        if (kind_is_transfer(input->trace->tree.nodes.items[callpath].kind))
            with_patterns = sum_saturated(with_patterns, MAX(time_without_waiting(input, callpath), 0));
    /* Otherwise the patterns' own findings say more. */
    if (finding.time > with_patterns / 2) {
        finding.callpath = functions.items[0].callpath;
        finding.metric = input->trace->tree.nodes.items[finding.callpath].kind;
        cell_array row = cube_rows_sum(input->cube, METRIC_MPI, finding.callpaths.items, finding.callpaths.count,
                                       input->trace->locations.count);
        finding_set_ranks(&finding, input->trace, &row);
        array_free(&row);
        network_describe(&finding, &functions, phase, input);
        changes_add(&finding.changes, g_strdup(IDEAL_NETWORK));
        proposal_add(
            &proposals,
            (struct proposal){finding, .action = "A network that took no time",
                              .explains = delay_costs_sum(input, finding.callpaths.items, finding.callpaths.count)},
            input);
    } else {
        finding_free(&finding);
    }
    array_free(&functions);
    return proposals;
}

/* ---- Other calls ---- */

static void slow_call_propose(proposal_array *proposals, uint32_t callpath, int64_t time,
                              const struct working_phase *phase, const struct findings_input *input)
{
    uint32_t kind = input->trace->tree.nodes.items[callpath].kind;
    struct finding finding = {FINDING_TRANSFER, "fewer_calls", kind, callpath, time, .worst.location = NONE};
    cell_array row = cube_row(input->cube, METRIC_MPI, callpath);
    finding_set_ranks(&finding, input->trace, &row);
    g_autofree char *call = name_with_source(input->trace, callpath), *caller = name_of_caller(input->trace, callpath);
    g_autofree char *duration = text_duration(time), *ranks = text_ranks(finding.ranks.items, finding.ranks.count);
    finding.text = g_strdup_printf("%s in `%s` takes %.1f%% of the run (%s) on %s without waiting for a partner.", call,
                                   caller, 100 * working_phase_share(phase, time), duration, ranks);
    finding.advice = "Call it less often: make communicators, windows and datatypes once, and keep them.";
    changes_add(&finding.changes, change_for_scaling(callpath, 0));
    proposal_add(proposals,
                 (struct proposal){finding, true, "Making it faster", .explains = delay_costs_sum(input, &callpath, 1)},
                 input);
}

void slow_calls_propose(proposal_array *proposals, const struct diagnosis *diagnosis,
                        const struct findings_input *input)
{
    const struct working_phase *phase = &diagnosis->phase;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        uint32_t kind = input->trace->tree.nodes.items[callpath].kind;
        int64_t time =
            kind_is_mpi(kind) && !kind_is_transfer(kind) && !kind_is_file(kind) && !phase->is_outside[callpath]
                ? transfer_time(input, callpath)
                : 0;
        /* A call on one rank alone may hold up all. */
        if (time &&
            time_reaches(phase,
                         MAX(time / phase->threads, MIN(time, cube_sum(input->cube, METRIC_CRITICAL_PATH, callpath))),
                         SMALLEST_PERCENT))
            slow_call_propose(proposals, callpath, time, phase, input);
    }
}
