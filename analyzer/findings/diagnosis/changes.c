#include "analyzer/findings/diagnosis/changes.h"

#include "analyzer/replay/sum_table.h"

enum { MOST_NAMES = 4 };
/* A name may take in this part more than is meant, and is not worth adding for less than half as much. */
enum { TOLERATED_PART = 10 };

void changes_add(GStrv *changes, char *change)
{
    guint count = *changes ? g_strv_length(*changes) : 0;
    *changes = g_renew(char *, *changes, count + 2);
    (*changes)[count] = change;
    (*changes)[count + 1] = NULL;
}

void changes_append(GStrv *changes, const GStrv more)
{
    for (char **change = more; change && *change; change++)
        changes_add(changes, g_strdup(*change));
}

/* By call path: the computation and file access that a name of it would take in, either with its callees or without. */
struct reach {
    int64_t *meant, *other;
};

static struct reach reach_measure(const bool *is_meant, bool is_own, const struct working_phase *phase,
                                  const struct findings_input *input)
{
    const struct trace *trace = input->trace;
    size_t count = trace->tree.nodes.count;
    struct reach reach = {g_new0(int64_t, count), g_new0(int64_t, count)};
    for (uint32_t callpath = count; callpath-- > OUTSIDE + 1;) {
        int64_t *own = is_meant[callpath] ? &reach.meant[callpath] : &reach.other[callpath];
        *own = sum_saturated(*own, phase->computation[callpath]);
        if (kind_is_file(trace->tree.nodes.items[callpath].kind))
            reach.other[callpath] =
                sum_saturated(reach.other[callpath], working_phase_sum(phase, input, METRIC_EXECUTION, callpath));
        uint32_t parent = trace->tree.nodes.items[callpath].parent;
        if (is_own && !region_is_part_of_caller(callpath_region(trace, callpath)))
            continue;
        reach.meant[parent] = sum_saturated(reach.meant[parent], reach.meant[callpath]);
        reach.other[parent] = sum_saturated(reach.other[parent], reach.other[callpath]);
    }
    return reach;
}

/* The name that takes in most of what is meant, if that is at least `least`. */
static char *best_name(const bool *is_meant, int64_t least, const struct working_phase *phase,
                       const struct findings_input *input)
{
    struct reach reaches[] = {reach_measure(is_meant, false, phase, input),
                              reach_measure(is_meant, true, phase, input)};
    uint32_t best = NONE;
    bool best_is_own = false;
    for (int is_own = 0; is_own < 2; is_own++) {
        const struct reach *reach = &reaches[is_own];
        for (uint32_t callpath = OUTSIDE + 1; callpath < input->trace->tree.nodes.count; callpath++) {
            if (is_meant[callpath] && reach->meant[callpath] >= least &&
                reach->other[callpath] <= reach->meant[callpath] / TOLERATED_PART) {
                best = callpath;
                best_is_own = is_own;
                least = sum_saturated(reach->meant[callpath], 1);
            }
        }
    }
    char *name = NULL;
    if (best != NONE) {
        const struct reach *reach = &reaches[best_is_own];
        g_autofree char *path =
            selection_name(&input->predictor->input.selector, best, reach->other, reach->meant[best] / TOLERATED_PART);
        name = g_strconcat(path, best_is_own ? OWN_TIME : "", NULL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(reaches); i++) {
        g_free(reaches[i].meant);
        g_free(reaches[i].other);
    }
    return name;
}

GStrv changes_for_work(const char *prefix, const uint32_t *callpaths, size_t count, const struct working_phase *phase,
                       const struct findings_input *input)
{
    g_autofree bool *is_meant = g_new0(bool, input->trace->tree.nodes.count);
    int64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        is_meant[callpaths[i]] = true;
        total = sum_saturated(total, phase->computation[callpaths[i]]);
    }
    GStrv changes = NULL;
    for (int i = 0; i < MOST_NAMES; i++) {
        g_autofree char *name = best_name(is_meant, MAX(total / TOLERATED_PART / 2, 1), phase, input);
        g_autofree uint8_t *selection = name ? selection_find(&input->predictor->input.selector, name, NULL) : NULL;
        if (!selection)
            break;
        changes_add(&changes, g_strconcat(prefix, name, NULL));
        for (size_t callpath = 0; callpath < input->trace->tree.nodes.count; callpath++)
            is_meant[callpath] &= !selection[callpath];
    }
    return changes;
}

GStrv changes_for_call(const char *prefix, uint32_t callpath, const struct findings_input *input)
{
    size_t count = input->trace->tree.nodes.count;
    g_autofree int64_t *others = g_new0(int64_t, count);
    for (uint32_t other = OUTSIDE + 1; other < count; other++)
        if (other != callpath &&
            callpath_region(input->trace, other)->kind == callpath_region(input->trace, callpath)->kind)
            others[other] = cube_sum(input->cube, METRIC_MPI, other);
    g_autofree char *name = selection_name(&input->predictor->input.selector, callpath, others,
                                           cube_sum(input->cube, METRIC_MPI, callpath) / TOLERATED_PART);
    GStrv changes = NULL;
    changes_add(&changes, g_strconcat(prefix, name, NULL));
    return changes;
}
