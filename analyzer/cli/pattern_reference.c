#include "analyzer/catalog/module_options.h"
#include "analyzer/cli/pattern_list.h"
#include "analyzer/support/text.h"

enum { PAGE_WIDTH = 120 };

/* Counts of instances and delay costs exist for every wait state, and are named in its entry. */
static bool is_derived(const struct catalog *catalog, uint32_t index)
{
    const struct metric *metric = &catalog->metrics.items[index];
    return index >= BASE_METRIC_COUNT && (metric->module == 0 || catalog_is_within(catalog, index, METRIC_WAITS));
}

static void append_pattern(GString *out, const struct catalog *catalog, const struct metric *metric)
{
    const patan_metric *declared = &metric->declared;
    g_string_append_printf(out, "\n### %s\n\n`%s` [%s]", declared->name, declared->id, metric_unit_name(metric));
    if (declared->parent)
        g_string_append_printf(out, ", part of `%s`", catalog->metrics.items[metric->parent].declared.id);
    if (metric->delay != NONE)
        g_string_append_printf(out, "; causes in `%s`",
                               catalog->metrics.items[catalog->delays.items[metric->delay].aggregate].declared.id);
    text_append_wrapped(g_string_append(out, "\n\n"), "", declared->meaning, PAGE_WIDTH);
    if (declared->diagram)
        g_string_append_printf(out, "\n```\n%s```\n", declared->diagram);
    if (declared->advice) {
        g_autofree char *remedy = g_strconcat("**Remedy.** ", declared->advice, NULL);
        text_append_wrapped(g_string_append_c(out, '\n'), "", remedy, PAGE_WIDTH);
    }
}

GString *pattern_reference_render(const struct catalog *catalog)
{
    GString *out = g_string_new(
        "# Pattern reference\n\n"
        "This page is the output of `patan --list-patterns --markdown`. In the diagrams time runs to the right,\n"
        "and `#` marks what is counted. [Metrics](metrics.md) has the exact definitions.\n\n## Patterns\n");
    for (uint32_t index = 0; index < catalog->metrics.count; index++)
        if (!is_derived(catalog, index) &&
            (index >= BASE_METRIC_COUNT || catalog->metrics.items[index].declared.advice))
            append_pattern(out, catalog, &catalog->metrics.items[index]);
    g_string_append(out, "\n## The engine's own metrics\n\n| id | part of | unit | meaning |\n|---|---|---|---|\n");
    for (uint32_t index = 0; index < BASE_METRIC_COUNT; index++) {
        const struct metric *metric = &catalog->metrics.items[index];
        g_string_append_printf(out, "| `%s` | %s | %s | %s |\n", metric->declared.id, metric->declared.parent ?: "",
                               metric_unit_name(metric), metric->declared.meaning);
    }
    array_each (module, &catalog->modules)
        module_options_describe(out, module, PAGE_WIDTH);
    return out;
}
