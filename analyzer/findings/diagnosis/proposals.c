#include "analyzer/findings/diagnosis/proposals.h"

#include "analyzer/findings/diagnosis/changes.h"
#include "analyzer/replay/sum_table.h"
#include "analyzer/support/text.h"

int64_t *delay_costs_sum(const struct findings_input *input, const uint32_t *callpaths, size_t count)
{
    int64_t *costs = g_new0(int64_t, input->catalog->delays.count);
    for (size_t delay = 0; delay < input->catalog->delays.count; delay++)
        for (size_t i = 0; i < count; i++)
            costs[delay] = sum_saturated(
                costs[delay], cube_sum(input->cube, input->catalog->delays.items[delay].aggregate, callpaths[i]));
    return costs;
}

void proposal_add(proposal_array *proposals, struct proposal proposal, const struct findings_input *input)
{
    proposal.trial = proposal.finding.changes ? trial_ask(input, proposal.finding.changes) : NONE;
    *array_push(proposals) = proposal;
}

void proposal_free(struct proposal *proposal)
{
    finding_free(&proposal->finding);
    g_free(proposal->remark);
    g_free(proposal->explains);
    g_free(proposal->subject);
}

/* ---- Causes that hide each other ---- */

/* Of all proposals but those whose bits are set. */
static GStrv changes_of_all(const proposal_array *proposals, uint32_t left_out)
{
    GStrv changes = NULL;
    for (size_t i = 0; i < proposals->count; i++)
        if (!(left_out >> i & 1))
            changes_append(&changes, proposals->items[i].finding.changes);
    return changes;
}

static uint32_t ask_all(const proposal_array *proposals, uint32_t left_out, const struct findings_input *input)
{
    g_auto(GStrv) changes = changes_of_all(proposals, left_out);
    return trial_ask(input, changes);
}

void proposals_ask_together(proposal_array *proposals, const struct findings_input *input)
{
    g_assert(proposals->count < 32);
    if (proposals->count < 2)
        return;
    ask_all(proposals, 0, input);
    for (size_t i = 0; i < proposals->count; i++)
        proposals->items[i].trial_of_others = ask_all(proposals, 1U << i, input);
}

static char *remark_on_members(const proposal_array *members, patan_time together, const struct working_phase *phase,
                               const struct findings_input *input)
{
    const struct proposal *best = members->items;
    g_assert(best);
    bool all_harm = true;
    array_each (member, members) {
        best = trial_gain(input, member->trial) > trial_gain(input, best->trial) ? member : best;
        all_harm &= gain_matters(phase, -trial_gain(input, member->trial));
    }
    const char *each = members->count == 2 ? "Either" : "Any one";
    g_autofree char *gain = text_duration(MAX(trial_gain(input, best->trial), 0));
    if (trial_gain(input, best->trial) > together / 10)
        return g_strdup_printf("The best single fix, of %s, saves %s.", best->subject, gain);
    return g_strdup_printf("%s alone %s.", each, all_harm ? "makes the run longer" : "gains next to nothing");
}

/* The first member leads: the others' places are in the text only. */
static struct proposal members_join(proposal_array *members, patan_time together, const struct working_phase *phase,
                                    const struct findings_input *input)
{
    g_assert(members->items);
    struct proposal joint = {members->items[0].finding, .action = members->items[0].joint_action,
                             .remark = remark_on_members(members, together, phase, input),
                             .explains = g_new0(int64_t, input->catalog->delays.count)};
    struct finding *finding = &joint.finding;
    *finding = (struct finding){finding->kind,
                                finding->remedy,
                                finding->metric,
                                finding->callpath,
                                .changes = changes_of_all(members, 0),
                                .advice = finding->advice,
                                .worst = finding->worst};
    GString *text = g_string_new(NULL);
    g_autofree bool *has_rank = g_new0(bool, input->trace->processes.count);
    array_each (member, members)
        g_string_append_printf(text, "%s%s",
                               !text->len                      ? ""
                               : member == array_last(members) ? " and "
                                                               : ", ",
                               member->subject);
    text->str[0] = g_ascii_toupper(text->str[0]);
    g_string_append(text, " hide each other.");
    array_each (member, members) {
        g_string_append_printf(text, " %.*s", (int)member->statement_length, member->finding.text);
        if (strcmp(member->joint_action, joint.action) != 0)
            joint.action = "Fixing them together";
        if (member->finding.kind == FINDING_CAUSE && strcmp(member->finding.remedy, finding->remedy) != 0)
            finding->remedy = "balance";
        if (member->finding.metric == finding->metric)
            finding->time = sum_saturated(finding->time, member->finding.time);
        array_each (rank, &member->finding.ranks)
            has_rank[*rank] = true;
        array_each (callpath, &member->finding.callpaths)
            *array_push(&finding->callpaths) = *callpath;
        for (size_t delay = 0; delay < input->catalog->delays.count; delay++)
            joint.explains[delay] = sum_saturated(joint.explains[delay], member->explains[delay]);
        proposal_free(member);
    }
    for (uint32_t rank = 0; rank < input->trace->processes.count; rank++)
        if (has_rank[rank])
            *array_push(&finding->ranks) = rank;
    finding->text = g_string_free(text, FALSE);
    return joint;
}

/* One is hidden if it gains clearly more as the last of all fixes than as the first. */
void proposals_join_hidden(proposal_array *proposals, const struct working_phase *phase,
                           const struct findings_input *input)
{
    if (proposals->count < 2)
        return;
    patan_time all = trial_gain(input, ask_all(proposals, 0, input)), separately = 0;
    uint32_t hidden = 0;
    for (size_t i = 0; i < proposals->count; i++) {
        patan_time first = trial_gain(input, proposals->items[i].trial);
        patan_time last = all - trial_gain(input, proposals->items[i].trial_of_others);
        if (gain_matters(phase, last - first) && gain_matters(phase, 2 * last)) {
            hidden |= 1U << i;
            separately += MAX(first, 0);
        }
    }
    if (__builtin_popcount(hidden) < 2)
        return;
    patan_time together = trial_gain(input, ask_all(proposals, ~hidden, input));
    if (!gain_matters(phase, together - separately) || together - separately < together / 5)
        return;
    proposal_array members = {0}, others = {0};
    for (size_t i = 0; i < proposals->count; i++)
        *(hidden >> i & 1 ? array_push(&members) : array_push(&others)) = proposals->items[i];
    array_free(proposals);
    *proposals = others;
    proposal_add(proposals, members_join(&members, together, phase, input), input);
    array_free(&members);
}

/* ---- The verdict ---- */

static char *gain_text(const struct finding *finding, const struct trace *trace)
{
    g_autofree char *gain = text_duration(finding->gain), *uncertainty = text_duration(finding->uncertainty);
    return !trace_is_estimated(trace) ? g_steal_pointer(&gain)
           : finding->uncertainty     ? g_strdup_printf("%s (estimate, +-%s)", gain, uncertainty)
                                      : g_strdup_printf("%s (estimate)", gain);
}

static void proposal_accept(struct proposal *proposal, struct prediction replayed, struct diagnosis *diagnosis,
                            const struct findings_input *input)
{
    struct finding *finding = &proposal->finding;
    g_autofree char *gain = gain_text(finding, input->trace), *duration = text_duration(diagnosis->phase.duration);
    g_autofree char *text = finding->text;
    /* Work that ranks do in turn has the delay costs of all their waiting, and yet balancing it would end little. */
    double cured = finding->kind == FINDING_CAUSE
                       ? (double)finding->gain * diagnosis->phase.threads / (double)MAX(finding->time, 1)
                       : 1;
    if (cured < 0.25 && proposal->statement_length)
        text[proposal->statement_length] = '\0';
    finding->text = g_strdup_printf(
        "%s %s would save %s %s of %s%s%s.%s%s", text, proposal->action, proposal->is_bound ? "at most" : "about", gain,
        duration, replayed.lacks_cores ? ", " ALL_THAT_CORES_ALLOW : "",
        replayed.keeps_order ? ", " IF_ORDER_IS_KEPT : "", proposal->remark ? " " : "", proposal->remark ?: "");
    if (proposal->is_bound)
        g_clear_pointer(&finding->changes, g_strfreev);
    for (size_t delay = 0; proposal->explains && delay < input->catalog->delays.count; delay++)
        diagnosis->explained[delay] = sum_saturated(
            diagnosis->explained[delay], cured < 0.25 ? proposal->explains[delay] / 4 : proposal->explains[delay]);
    *array_push(&diagnosis->findings) = *finding;
    *finding = (struct finding){0};
}

static uint32_t ask_with_cores(const struct proposal *proposal, const struct findings_input *input)
{
    g_auto(GStrv) changes = g_strdupv(proposal->finding.changes);
    changes_add(&changes, g_strdup(ENOUGH_CORES));
    return trial_ask(input, changes);
}

/* A thread without a core looks like uneven work, a slow network or file access. None of that is left once it has one.
 */
static bool comes_from_lack_of_cores(const struct proposal *proposal, const struct diagnosis *diagnosis,
                                     const struct findings_input *input)
{
    /* A bound is generous already. */
    const int least_part = proposal->is_bound ? 3 : 10;
    const struct finding *finding = &proposal->finding;
    if (!diagnosis->cores_gain || finding->kind == FINDING_HOTSPOT)
        return false;
    if (!finding->changes)
        return finding->kind == FINDING_GRAIN && strcmp(finding->remedy, "placement") == 0 &&
               diagnosis->cores_gain >= finding->gain / 2;
    patan_time left = trial_gain(input, ask_with_cores(proposal, input)) - diagnosis->cores_gain;
    struct working_phase mended = {.duration = diagnosis->phase.duration - diagnosis->cores_gain};
    /* What is left of a file call is the file's own time, however long the thread also waited in it. */
    bool is_file = kind_is_file(input->trace->tree.nodes.items[finding->callpath].kind);
    return finding->gain - left <= 2 * diagnosis->cores_gain &&
           ((!is_file && left < finding->gain / least_part) || !gain_matters(&mended, left));
}

void proposals_settle(proposal_array *proposals, struct diagnosis *diagnosis, const struct findings_input *input)
{
    array_each (proposal, proposals)
        if (diagnosis->cores_gain && proposal->finding.changes)
            ask_with_cores(proposal, input);
    array_each (proposal, proposals) {
        struct prediction replayed = {0};
        if (proposal->trial != NONE)
            replayed = predictor_answer(input->predictor, proposal->trial);
        proposal->finding.gain =
            MIN(MAX(proposal->finding.gain, replayed.gain), proposal->most_gain ?: diagnosis->phase.duration);
        proposal->finding.uncertainty = proposal->finding.gain == replayed.gain ? replayed.uncertainty : 0;
        if (gain_matters(&diagnosis->phase, proposal->finding.gain) &&
            !comes_from_lack_of_cores(proposal, diagnosis, input))
            proposal_accept(proposal, proposal->is_bound ? (struct prediction){0} : replayed, diagnosis, input);
        proposal_free(proposal);
    }
    array_free(proposals);
}
