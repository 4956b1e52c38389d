/* Calls that make a rank wait although its work could go on: blocking sends, and barriers. */
#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/findings/diagnosis/searches.h"
#include "analyzer/findings/diagnosis/waits.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

enum { MOST_CALLS = 5 };

struct call_time {
    uint32_t callpath;
    int64_t time;
};

typedef ARRAY(struct call_time) call_time_array;

/* The costliest of those in which all ranks together spend enough time to matter. */
static call_time_array calls_find(bool (*is_wanted)(const struct region *), const struct working_phase *phase,
                                  const struct findings_input *input)
{
    call_time_array calls = {0};
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        int64_t time =
            is_wanted(callpath_region(input->trace, callpath)) ? cube_sum(input->cube, METRIC_MPI, callpath) : 0;
        if (gain_matters(phase, time))
            *array_push(&calls) = (struct call_time){callpath, time};
    }
    array_sort(&calls, a->time > b->time);
    calls.count = MIN(calls.count, MOST_CALLS);
    return calls;
}

/* `opening` comes before "`MPI_Send` in `halo` holds up ...", and a chain has a `reason` after it. A call that has the
 * name of an earlier one joins that. */
static void call_propose(proposal_array *proposals, struct proposal proposal, struct call_time call, const char *prefix,
                         const char *opening, const char *reason, const struct working_phase *phase,
                         const struct findings_input *input)
{
    struct finding *finding = &proposal.finding;
    g_auto(GStrv) changes = changes_for_call(prefix, call.callpath, input);
    array_each (earlier, proposals) {
        if (strcmp(earlier->finding.changes[0], changes[0]) != 0)
            continue;
        *array_push(&earlier->finding.callpaths) = call.callpath;
        g_free(earlier->remark);
        earlier->remark =
            g_strdup_printf("That is for its calls from %zu lines together.", earlier->finding.callpaths.count);
        return;
    }
    finding->kind = FINDING_STRUCTURE;
    finding->metric = input->trace->tree.nodes.items[call.callpath].kind;
    finding->callpath = *array_push(&finding->callpaths) = call.callpath;
    finding->time = call.time;
    finding->changes = g_steal_pointer(&changes);
    finding->worst = longest_wait(input->blame, NONE, call.callpath);
    cell_array row = cube_row(input->cube, METRIC_MPI, call.callpath);
    finding_set_ranks(finding, input->trace, &row);
    g_autofree char *name = name_with_source(input->trace, call.callpath),
                    *caller = name_of_caller(input->trace, call.callpath);
    g_autofree char *ranks = text_ranks(finding->ranks.items, finding->ranks.count);
    proposal.subject = g_strdup_printf("%s in `%s`", name, caller);
    finding->text = g_strdup_printf("%s: %s holds up %s (%.1f%% of the run)%s.", opening, proposal.subject, ranks,
                                    100 * working_phase_share(phase, call.time), reason);
    proposal.statement_length = strlen(finding->text);
    /* Each link of a chain is a transfer, whose costs may lie on either side. */
    ARRAY(uint32_t) links = {0};
    for (uint32_t other = OUTSIDE + 1; other < input->cube->callpath_count; other++)
        if (other == call.callpath || (*reason && input->trace->tree.nodes.items[other].kind == METRIC_MPI_POINT2POINT))
            *array_push(&links) = other;
    proposal.explains = delay_costs_sum(input, links.items, links.count);
    array_free(&links);
    proposal_add(proposals, proposal, input);
}

bool send_forms_chain(const struct findings_input *input, uint32_t callpath)
{
    int64_t waiting = cube_sum(input->cube, METRIC_WAIT_DIRECTNESS, callpath), caused = 0;
    for (uint32_t other = OUTSIDE + 1; waiting && other < input->cube->callpath_count; other++)
        if (region_is_blocking_send(callpath_region(input->trace, other)))
            caused += MIN(cube_sum(input->cube, METRIC_DELAY_P2P, other), waiting - caused);
    return waiting > cube_sum(input->cube, METRIC_MPI, callpath) / 4 && caused > waiting / 2;
}

proposal_array blocking_sends_propose(const struct diagnosis *diagnosis, const struct findings_input *input)
{
    proposal_array proposals = {0};
    call_time_array calls = calls_find(region_is_blocking_send, &diagnosis->phase, input);
    struct proposal proposal = {
        {.remedy = "nonblocking",
         .advice = "Start these sends with MPI_Isend, and complete them only when their buffers are needed again. "
                   "For an exchange with a neighbour, MPI_Sendrecv does too."},
        .action = "Making it non-blocking",
        .joint_action = "Making them all non-blocking"};
    array_each (call, &calls) {
        bool is_chain = send_forms_chain(input, call->callpath);
        call_propose(
            &proposals, proposal, *call, "nonblocking=", is_chain ? "A chain of blocking sends" : "A blocking send",
            is_chain ? ", mostly until the receiver has finished a send of its own" : "", &diagnosis->phase, input);
    }
    array_free(&calls);
    return proposals;
}

static bool region_is_blocking_barrier(const struct region *region)
{
    return region->kind == METRIC_MPI_SYNC_COLLECTIVE && region->may_block;
}

/* Messages keep their order by themselves. Windows, files and ready sends may rely on a barrier. */
static bool barriers_may_be_needed(const struct findings_input *input)
{
    const int64_t *totals = input->cube->totals;
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++)
        if (kind_is_mpi(callpath_region(input->trace, callpath)->kind) &&
            strcasestr(callpath_region(input->trace, callpath)->name, "rsend"))
            return true;
    array_each (file, &input->files->files)
        if (file->file != NONE && file->ranks.count > 1 && file->sums.by[PATAN_IO_WRITE].calls)
            return true;
    return totals[METRIC_MPI_MGMT_WIN] || totals[METRIC_MPI_RMA_SYNCHRONIZATION] ||
           totals[METRIC_MPI_RMA_COMMUNICATION] || totals[METRIC_MPI_MGMT_FILE] || totals[METRIC_MPI_IO];
}

proposal_array barriers_propose(const struct diagnosis *diagnosis, const struct findings_input *input)
{
    proposal_array proposals = {0};
    if (barriers_may_be_needed(input))
        return proposals;
    call_time_array calls = calls_find(region_is_blocking_barrier, &diagnosis->phase, input);
    struct proposal proposal = {
        {.remedy = "remove",
         .advice = "Remove the barrier, unless it orders what the trace does not show: access to files or shared "
                   "memory, or rounds of wildcard receives."},
        .action = "Removing it",
        .joint_action = "Removing them together"};
    array_each (call, &calls)
        call_propose(&proposals, proposal, *call, "remove=", "A barrier that no message needs", "", &diagnosis->phase,
                     input);
    array_free(&calls);
    return proposals;
}
