/*
 * Cube's own parser takes less than XML allows: no <empty/> element but <attr/>, and no numeric character reference.
 * Other readers need a single root in the call tree and in the system tree.
 */
#include "analyzer/write/cubex/cubex_anchor.h"

#include "analyzer/result/children.h"
#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"
#include "config.h"

#define COMMON_ROOT "(all call paths)"

/* An element to a line. Indenting would take space by the square of a recursion's depth. */
struct anchor {
    GString *out;
    const struct result *result;
    GPtrArray *texts;
};

/* Lasts as long as the anchor. XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static const char *escaped(struct anchor *anchor, const char *text)
{
    g_autofree char *printable = text_printable(text ?: ""), *markup = g_markup_escape_text(printable, -1);
    GString *out = g_string_new(markup);
    g_string_replace(out, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(out, "\xef\xbf\xbf", "\\uffff", 0);
    g_string_replace(out, "&apos;", "'", 0);
    g_ptr_array_add(anchor->texts, out->str);
    return g_string_free(out, FALSE);
}

static void close_elements(struct anchor *anchor, const char *name, uint32_t count)
{
    while (count--)
        g_string_append_printf(anchor->out, "</%s>\n", name);
}

/* "EXCLUSIVE" is about callees. Along the tree of metrics Cube's values are inclusive, as ours are. */
static void put_metrics(struct anchor *anchor, uint32_t *numbers)
{
    struct forest forest = forest_of_metrics(anchor->result);
    for (uint32_t node = forest.first_root, count = 0, left; node != NONE; count++) {
        const struct result_metric *metric = &anchor->result->metrics.items[node];
        numbers[node] = count;
        g_string_append_printf(
            anchor->out,
            "<metric id=\"%u\" type=\"EXCLUSIVE\">\n<disp_name>%s%s</disp_name>\n<uniq_name>%s</uniq_name>\n"
            "<dtype>%s</dtype>\n<uom>%s</uom>\n<url></url>\n<descr>%s</descr>\n",
            count, escaped(anchor, metric->name), metric->is_estimated ? " (estimate)" : "",
            escaped(anchor, metric->id), metric->is_time ? "DOUBLE" : "UINT64",
            metric->is_time ? "sec" : escaped(anchor, metric->unit), escaped(anchor, metric->meaning));
        node = forest_next(&forest, node, &left);
        close_elements(anchor, "metric", left);
    }
    forest_free(&forest);
}

static void put_region(struct anchor *anchor, size_t id, const char *name, const char *file, json_int_t line)
{
    name = escaped(anchor, name);
    g_string_append_printf(anchor->out,
                           "<region id=\"%zu\" mod=\"%s\" begin=\"%lld\" end=\"-1\">\n<name>%s</name>\n"
                           "<mangled_name>%s</mangled_name>\n<url></url>\n<descr></descr>\n</region>\n",
                           id, escaped(anchor, file), line ?: -1, name, name);
}

static void open_callpath(struct anchor *anchor, uint32_t id, const struct result_callpath *callpath, bool has_callees)
{
    g_string_append_printf(anchor->out, "<cnode id=\"%u\"", id);
    if (callpath->line)
        g_string_append_printf(anchor->out, " line=\"%u\"", callpath->line);
    if (callpath->file)
        g_string_append_printf(anchor->out, " mod=\"%s\"", escaped(anchor, callpath->file));
    g_string_append_printf(anchor->out, " calleeId=\"%u\">%s", callpath->region, has_callees ? "\n" : "");
}

static void put_program(struct anchor *anchor, uint32_t *numbers)
{
    const json_t *regions = json_object_get(anchor->result->fields, "regions");
    struct forest forest = forest_of_callpaths(anchor->result);
    bool adds_root = forest.first_root == NONE || forest.nodes[forest.first_root].next_sibling != NONE;
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *region = json_array_get(regions, i);
        put_region(anchor, i, json_string_value(json_object_get(region, "name")),
                   json_string_value(json_object_get(region, "file")),
                   json_integer_value(json_object_get(region, "line")));
    }
    if (adds_root) {
        put_region(anchor, json_array_size(regions), COMMON_ROOT, NULL, 0);
        open_callpath(anchor, 0, &(struct result_callpath){.region = (uint32_t)json_array_size(regions)}, true);
    }
    for (uint32_t node = forest.first_root, count = adds_root, left; node != NONE; count++) {
        numbers[node] = count;
        open_callpath(anchor, count, &anchor->result->callpaths.items[node], forest.nodes[node].first_child != NONE);
        node = forest_next(&forest, node, &left);
        close_elements(anchor, "cnode", left);
    }
    close_elements(anchor, "cnode", adds_root);
    forest_free(&forest);
}

static void put_location(struct anchor *anchor, uint32_t id, const struct result_location *location)
{
    g_autofree char *plain_name = g_strdup_printf("Thread %u", location->thread);
    const char *type = g_str_equal(location->kind, "accelerator") ? "gpu"
                       : g_str_equal(location->kind, "sensor")    ? "metric"
                                                                  : "thread";
    g_string_append_printf(anchor->out,
                           "<location Id=\"%u\">\n<name>%s</name>\n<rank>%u</rank>\n<type>%s</type>\n</location>\n", id,
                           *location->name ? escaped(anchor, location->name) : plain_name, location->thread, type);
}

struct placed_location {
    const struct result_location *location, *first_on_node;
};

static void put_nodes(struct anchor *anchor, uint32_t *numbers)
{
    ARRAY(struct placed_location) order = {0};
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    array_each (location, &anchor->result->locations) {
        if (!g_hash_table_contains(firsts, location->node))
            g_hash_table_insert(firsts, (char *)location->node, location);
        *array_push(&order) = (struct placed_location){location, g_hash_table_lookup(firsts, location->node)};
    }
    array_sort(&order, a->first_on_node != b->first_on_node ? a->first_on_node < b->first_on_node
                                                            : a->location->rank < b->location->rank);

    for (uint32_t i = 0, nodes = 0, processes = 0; i < order.count; i++) {
        const struct result_location *location = order.items[i].location;
        bool starts_node = !i || order.items[i - 1].first_on_node != order.items[i].first_on_node;
        bool starts_process = starts_node || order.items[i - 1].location->rank != location->rank;
        close_elements(anchor, "locationgroup", i && starts_process);
        close_elements(anchor, "systemtreenode", i && starts_node);
        if (starts_node)
            g_string_append_printf(anchor->out, "<systemtreenode Id=\"%u\">\n<name>%s</name>\n<class>node</class>\n",
                                   ++nodes, escaped(anchor, location->node));
        if (starts_process)
            g_string_append_printf(
                anchor->out,
                "<locationgroup Id=\"%u\">\n<name>MPI Rank %u</name>\n<rank>%u</rank>\n<type>process</type>\n",
                processes++, location->rank, location->rank);
        put_location(anchor, i, location);
        numbers[location - anchor->result->locations.items] = i;
    }
    g_string_append(anchor->out, order.count ? "</locationgroup>\n</systemtreenode>\n" : "");
    array_free(&order);
}

GString *cubex_anchor_render(const struct result *result, const struct cubex_numbers *numbers)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    struct anchor anchor = {g_string_new(NULL), result, texts};
    g_string_append(anchor.out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\">\n"
                    "<attr key=\"Creator\" value=\"patan " PRODUCT_VERSION "\"/>\n"
                    "<attr key=\"CUBE_CT_AGGR\" value=\"SUM\"/>\n<doc>\n<mirrors></mirrors>\n</doc>\n<metrics>\n");
    put_metrics(&anchor, numbers->metrics);
    g_string_append(anchor.out, "</metrics>\n<program>\n");
    put_program(&anchor, numbers->callpaths);
    g_string_append(anchor.out,
                    "</program>\n<system>\n<systemtreenode Id=\"0\">\n<name>machine</name>\n<class>machine</class>\n");
    put_nodes(&anchor, numbers->locations);
    return g_string_append(anchor.out, "</systemtreenode>\n<topologies></topologies>\n</system>\n</cube>\n");
}
