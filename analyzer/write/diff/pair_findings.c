#include "analyzer/write/diff/comparison.h"

static uint32_t shared_callpath(const struct compared_run *run, const json_t *finding)
{
    const json_t *callpath = json_object_get(finding, "callpath");
    return callpath ? run->shared_callpaths[json_integer_value(callpath)] : NONE;
}

static bool agree_in(const json_t *a, const json_t *b, const char *key)
{
    const json_t *left = json_object_get(a, key), *right = json_object_get(b, key);
    return left == right || json_equal(left, right);
}

static struct compared_finding *find_earlier(struct diff *diff, const json_t *finding, bool needs_metric)
{
    uint32_t callpath = shared_callpath(&diff->runs[AFTER], finding);
    array_each (earlier, &diff->findings)
        if (!earlier->findings[AFTER] && earlier->callpath == callpath &&
            agree_in(earlier->findings[BEFORE], finding, "kind") &&
            agree_in(earlier->findings[BEFORE], finding, "memory") &&
            (!needs_metric || agree_in(earlier->findings[BEFORE], finding, "metric")))
            return earlier;
    return NULL;
}

/* A finding stays if its kind and its place do: the waits that a cause shows up in may change while it remains. */
void diff_pair_findings(struct diff *diff)
{
    const json_t *before = json_object_get(diff->runs[BEFORE].result->fields, "findings");
    const json_t *after = json_object_get(diff->runs[AFTER].result->fields, "findings");
    diff->has_findings = before && after;
    if (!diff->has_findings)
        return;
    for (size_t i = 0; i < json_array_size(before); i++) {
        const json_t *finding = json_array_get(before, i);
        *array_push(&diff->findings) =
            (struct compared_finding){{finding, NULL}, shared_callpath(&diff->runs[BEFORE], finding)};
    }
    g_autoptr(GPtrArray) unpaired = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(after); i++) {
        json_t *finding = json_array_get(after, i);
        struct compared_finding *earlier = find_earlier(diff, finding, true);
        if (earlier)
            earlier->findings[AFTER] = finding;
        else
            g_ptr_array_add(unpaired, finding);
    }
    for (guint i = 0; i < unpaired->len; i++) {
        const json_t *finding = unpaired->pdata[i];
        bool is_symptom = g_strcmp0(json_string_value(json_object_get(finding, "kind")), "symptom") == 0;
        struct compared_finding *earlier = is_symptom ? NULL : find_earlier(diff, finding, false);
        if (earlier)
            earlier->findings[AFTER] = finding;
        else
            *array_push(&diff->findings) =
                (struct compared_finding){{NULL, finding}, shared_callpath(&diff->runs[AFTER], finding)};
    }
}
