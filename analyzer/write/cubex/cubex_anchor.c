/*
 * Cube's own parser takes less than XML allows: no <empty/> element but <attr/>, and no numeric character reference.
 * Other readers need a single root in the call tree and in the system tree.
 */
#include "analyzer/write/cubex/cubex_anchor.h"

#include <libxml/xmlwriter.h>
#include <string.h>

#include "analyzer/result/children.h"
#include "analyzer/support/sort.h"
#include "analyzer/support/text.h"
#include "config.h"

#define COMMON_ROOT "(all call paths)"

struct anchor {
    xmlTextWriterPtr writer;
    const struct result *result;
    bool has_failed;
};

/* XML has no way to write most control characters, nor U+FFFE and U+FFFF. */
static char *text_for_xml(const char *text)
{
    g_autofree char *printable = text_printable(text ? text : "");
    GString *out = g_string_new(printable);
    g_string_replace(out, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(out, "\xef\xbf\xbf", "\\uffff", 0);
    return g_string_free(out, FALSE);
}

static void open_element(struct anchor *anchor, const char *name)
{
    anchor->has_failed |= xmlTextWriterStartElement(anchor->writer, BAD_CAST name) < 0;
}

static void close_elements(struct anchor *anchor, uint32_t count)
{
    while (count--)
        anchor->has_failed |= xmlTextWriterFullEndElement(anchor->writer) < 0;
}

static void put_attribute(struct anchor *anchor, const char *name, const char *text)
{
    g_autofree char *clean = text_for_xml(text);
    anchor->has_failed |= xmlTextWriterWriteAttribute(anchor->writer, BAD_CAST name, BAD_CAST clean) < 0;
}

static void put_number_attribute(struct anchor *anchor, const char *name, long long number)
{
    anchor->has_failed |= xmlTextWriterWriteFormatAttribute(anchor->writer, BAD_CAST name, "%lld", number) < 0;
}

static void put_element(struct anchor *anchor, const char *name, const char *text)
{
    g_autofree char *clean = text_for_xml(text);
    open_element(anchor, name);
    anchor->has_failed |= xmlTextWriterWriteString(anchor->writer, BAD_CAST clean) < 0;
    close_elements(anchor, 1);
}

static void put_property(struct anchor *anchor, const char *key, const char *value)
{
    open_element(anchor, "attr");
    put_attribute(anchor, "key", key);
    put_attribute(anchor, "value", value);
    anchor->has_failed |= xmlTextWriterEndElement(anchor->writer) < 0;
}

/* "EXCLUSIVE" is about callees. Along the tree of metrics Cube's values are inclusive, as ours are. */
static void put_metrics(struct anchor *anchor, uint32_t *numbers)
{
    struct forest forest = forest_of_metrics(anchor->result);
    open_element(anchor, "metrics");
    for (uint32_t node = forest.first_root, count = 0, left; node != NONE; count++) {
        const struct result_metric *metric = &anchor->result->metrics.items[node];
        numbers[node] = count;
        open_element(anchor, "metric");
        put_number_attribute(anchor, "id", count);
        put_attribute(anchor, "type", "EXCLUSIVE");
        put_element(anchor, "disp_name", metric->name);
        put_element(anchor, "uniq_name", metric->id);
        put_element(anchor, "dtype", metric->is_time ? "DOUBLE" : "UINT64");
        put_element(anchor, "uom", metric->is_time ? "sec" : metric->unit);
        put_element(anchor, "url", NULL);
        put_element(anchor, "descr", metric->meaning);
        node = forest_next(&forest, node, &left);
        close_elements(anchor, left);
    }
    close_elements(anchor, 1);
    forest_free(&forest);
}

static void put_region(struct anchor *anchor, size_t id, const char *name, const char *file, json_int_t line)
{
    open_element(anchor, "region");
    put_number_attribute(anchor, "id", (long long)id);
    put_attribute(anchor, "mod", file);
    put_number_attribute(anchor, "begin", line ? line : -1);
    put_number_attribute(anchor, "end", -1);
    put_element(anchor, "name", name);
    put_element(anchor, "mangled_name", name);
    put_element(anchor, "url", NULL);
    put_element(anchor, "descr", NULL);
    close_elements(anchor, 1);
}

static void open_callpath(struct anchor *anchor, uint32_t id, const struct result_callpath *callpath)
{
    open_element(anchor, "cnode");
    put_number_attribute(anchor, "id", id);
    if (callpath->line)
        put_number_attribute(anchor, "line", callpath->line);
    if (callpath->file)
        put_attribute(anchor, "mod", callpath->file);
    put_number_attribute(anchor, "calleeId", callpath->region);
}

static void put_program(struct anchor *anchor, uint32_t *numbers)
{
    const json_t *regions = json_object_get(anchor->result->fields, "regions");
    struct forest forest = forest_of_callpaths(anchor->result);
    bool adds_root = forest.first_root == NONE || forest.nodes[forest.first_root].next_sibling != NONE;
    open_element(anchor, "program");
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *region = json_array_get(regions, i);
        put_region(anchor, i, json_string_value(json_object_get(region, "name")),
                   json_string_value(json_object_get(region, "file")),
                   json_integer_value(json_object_get(region, "line")));
    }
    if (adds_root) {
        put_region(anchor, json_array_size(regions), COMMON_ROOT, NULL, 0);
        open_callpath(anchor, 0, &(struct result_callpath){.region = (uint32_t)json_array_size(regions)});
    }
    for (uint32_t node = forest.first_root, count = adds_root, left; node != NONE; count++) {
        numbers[node] = count;
        open_callpath(anchor, count, &anchor->result->callpaths.items[node]);
        node = forest_next(&forest, node, &left);
        close_elements(anchor, left);
    }
    close_elements(anchor, adds_root + 1);
    forest_free(&forest);
}

static void open_system_node(struct anchor *anchor, uint32_t id, const char *name, const char *class)
{
    open_element(anchor, "systemtreenode");
    put_number_attribute(anchor, "Id", id);
    put_element(anchor, "name", name);
    put_element(anchor, "class", class);
}

/* A process or a location. Without a name of its own it is called by the noun and its rank. */
static void open_ranked(struct anchor *anchor, const char *element, uint32_t id, const char *name, const char *noun,
                        uint32_t rank, const char *type)
{
    g_autofree char *number = g_strdup_printf("%u", rank), *plain_name = g_strdup_printf("%s %u", noun, rank);
    open_element(anchor, element);
    put_number_attribute(anchor, "Id", id);
    put_element(anchor, "name", name && *name ? name : plain_name);
    put_element(anchor, "rank", number);
    put_element(anchor, "type", type);
}

struct placed_location {
    const struct result_location *location, *first_on_node;
};

static void put_system(struct anchor *anchor, uint32_t *numbers)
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

    open_element(anchor, "system");
    open_system_node(anchor, 0, "machine", "machine");
    for (uint32_t i = 0, nodes = 0, processes = 0; i < order.count; i++) {
        const struct result_location *location = order.items[i].location;
        bool starts_node = !i || order.items[i - 1].first_on_node != order.items[i].first_on_node;
        bool starts_process = starts_node || order.items[i - 1].location->rank != location->rank;
        close_elements(anchor, i ? starts_node + starts_process : 0);
        if (starts_node)
            open_system_node(anchor, ++nodes, location->node, "node");
        if (starts_process)
            open_ranked(anchor, "locationgroup", processes++, NULL, "MPI Rank", location->rank, "process");
        open_ranked(anchor, "location", i, location->name, "Thread", location->thread,
                    g_strcmp0(location->kind, "accelerator") == 0 ? "gpu"
                    : g_strcmp0(location->kind, "sensor") == 0    ? "metric"
                                                                  : "thread");
        close_elements(anchor, 1);
        numbers[location - anchor->result->locations.items] = i;
    }
    close_elements(anchor, order.count ? 3 : 1);
    put_element(anchor, "topologies", NULL);
    close_elements(anchor, 1);
    array_free(&order);
}

GBytes *cubex_anchor_render(const struct result *result, const struct cubex_numbers *numbers)
{
    xmlBufferPtr buffer = xmlBufferCreate();
    xmlBufferSetAllocationScheme(buffer, XML_BUFFER_ALLOC_DOUBLEIT);
    struct anchor anchor = {xmlNewTextWriterMemory(buffer, 0), result, false};
    /* An element to a line. Indenting would take space by the square of a recursion's depth. */
    xmlTextWriterSetIndent(anchor.writer, 1);
    xmlTextWriterSetIndentString(anchor.writer, BAD_CAST "");
    anchor.has_failed = xmlTextWriterStartDocument(anchor.writer, "1.0", "UTF-8", NULL) < 0;
    open_element(&anchor, "cube");
    put_attribute(&anchor, "version", "4.4");
    put_property(&anchor, "Creator", "patan " PRODUCT_VERSION);
    put_property(&anchor, "CUBE_CT_AGGR", "SUM");
    open_element(&anchor, "doc");
    put_element(&anchor, "mirrors", NULL);
    close_elements(&anchor, 1);
    put_metrics(&anchor, numbers->metrics);
    put_program(&anchor, numbers->callpaths);
    put_system(&anchor, numbers->locations);
    anchor.has_failed |= xmlTextWriterEndDocument(anchor.writer) < 0;
    xmlFreeTextWriter(anchor.writer);
    GBytes *text = anchor.has_failed ? NULL : g_bytes_new(xmlBufferContent(buffer), xmlBufferLength(buffer));
    xmlBufferFree(buffer);
    return text;
}
