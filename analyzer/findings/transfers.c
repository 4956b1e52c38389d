/* MPI calls that take long although no pattern fits. Without these a run that is bound by its network would look
 * healthy. */
#include "analyzer/findings/diagnosis.h"
#include "analyzer/findings/names.h"
#include "analyzer/support/text.h"

/* Some time in MPI is the price of any parallel program, so the bar is higher than for a wait. */
#define SMALLEST_SHARE 0.05

static int64_t transfer_time(const struct findings_input *input, uint32_t callpath)
{
    int64_t time =
        cube_sum(input->cube, METRIC_MPI, callpath) - cube_sum(input->cube, METRIC_WAIT_DIRECTNESS, callpath);
    return time > 0 ? time - trait_sum(input, PATAN_NOT_TRANSFER, NONE, callpath) : 0;
}

static void transfer_add(struct diagnosis *diagnosis, const struct findings_input *input, uint32_t callpath,
                         int64_t time)
{
    uint32_t kind = input->trace->tree.nodes.items[callpath].kind;
    bool is_io = catalog_is_within(input->catalog, kind, METRIC_MPI_IO) || kind == METRIC_MPI_MGMT_FILE;
    struct finding finding = {FINDING_TRANSFER,      kind, callpath, time, time / diagnosis->phase.threads,
                              .worst.location = NONE};
    cell_array row = cube_row(input->cube, METRIC_MPI, callpath);
    finding_set_ranks(&finding, input->trace, &row);
    int64_t bytes = cube_sum(input->cube, METRIC_BYTES, callpath);
    g_autofree char *call = name_with_source(input->trace, callpath);
    g_autofree char *caller = name_of_caller(input->trace, callpath);
    g_autofree char *duration = text_duration(time);
    g_autofree char *ranks = text_ranks(finding.ranks.items, finding.ranks.count);
    g_autofree char *volume = text_count(bytes, "byte");
    finding.text = g_strdup_printf("%s in `%s` takes %.1f%% of the run (%s) on %s without waiting for a partner%s%s.",
                                   call, caller, 100 * working_phase_share(&diagnosis->phase, time), duration, ranks,
                                   bytes ? ", and moves " : "", bytes ? volume : "");
    finding.advice = is_io ? "Write less or less often, in large collective operations, and check the file's striping."
                           : "Check that each rank has a core of its own. Then call it less often, move less data, or "
                             "overlap the transfer with computation.";
    *array_push(&diagnosis->findings) = finding;
}

void transfers_find(struct diagnosis *diagnosis, const struct findings_input *input)
{
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        int64_t time = diagnosis->phase.is_outside[callpath] ? 0 : transfer_time(input, callpath);
        if (working_phase_share(&diagnosis->phase, time) >= SMALLEST_SHARE)
            transfer_add(diagnosis, input, callpath, time);
    }
}
