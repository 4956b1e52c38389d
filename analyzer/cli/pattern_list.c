#include "analyzer/cli/pattern_list.h"

#include "analyzer/catalog/module_options.h"
#include "analyzer/support/text.h"

static void append_subtrees(GString *out, const struct catalog *catalog, uint32_t parent, unsigned depth)
{
    array_each (metric, &catalog->metrics) {
        if (metric->parent != parent)
            continue;
        const patan_metric *declared = &metric->declared;
        const char *origin = catalog->modules.items[metric->module].origin;
        g_autofree char *indent = g_strnfill(2 * MIN(depth, 20), ' ');
        g_autofree char *deeper = g_strconcat(indent, "      ", NULL);
        g_autofree char *heading = g_strdup_printf("%s: %s [%s]%s%s", declared->id, declared->name,
                                                   metric_unit_name(metric), origin ? ", from " : "", origin ?: "");
        g_autofree char *text = g_strjoin(" ", declared->meaning, declared->advice, NULL);
        text_append_wrapped(out, indent, heading, SCREEN_WIDTH);
        if (*text)
            text_append_wrapped(out, deeper, text, SCREEN_WIDTH);
        append_subtrees(out, catalog, metric - catalog->metrics.items, depth + 1);
    }
}

GString *pattern_list_render(const struct catalog *catalog)
{
    GString *out = g_string_new(NULL);
    append_subtrees(out, catalog, NONE, 0);
    array_each (module, &catalog->modules)
        module_options_describe(out, module, SCREEN_WIDTH);
    return out;
}
