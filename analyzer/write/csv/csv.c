#include "analyzer/write/writers.h"

#include "analyzer/support/sort.h"
#include "analyzer/write/csv/csv_fields.h"

#define HEADER "metric,root_metric,unit,callpath_id,callpath,region,file,line,node,rank,thread,value,own_value,"

/* A row counts for its metric, and against the own value of that metric's parent. */
struct term {
    uint32_t metric;
    const struct result_row *row;
};

struct amount {
    uint32_t location;
    int64_t value, own;
};

struct table {
    FILE *file;
    const struct result *result;
    GString *record;
    char **location_fields;
    bool has_estimates;
    ARRAY(struct amount) amounts; /* Of one metric at one call path. */
};

static bool term_before(const struct term *a, const struct term *b)
{
    return a->metric != b->metric ? a->metric < b->metric : a->row->callpath < b->row->callpath;
}

static char **format_locations(const struct result *result)
{
    char **fields = g_new0(char *, result->locations.count + 1);
    array_each (location, &result->locations) {
        GString *out = g_string_new(NULL);
        csv_append_text(out, location->node);
        g_string_append_printf(out, "%u,%u,", location->rank, location->thread);
        fields[location - result->locations.items] = g_string_free(out, FALSE);
    }
    return fields;
}

static bool write_amounts(struct table *table, const struct result_metric *metric, uint32_t callpath, GError **error)
{
    const struct result_metric *root = metric;
    while (root->parent != NONE)
        root = &table->result->metrics.items[root->parent];
    g_autoptr(GString) start = g_string_new(NULL);
    csv_append_text(start, metric->id);
    csv_append_text(start, root->id);
    csv_append_text(start, metric->unit);
    g_string_append_printf(start, "%u,", callpath);
    csv_append_callpath(start, table->result->callpaths.items, callpath);

    array_sort(&table->amounts, a->location < b->location);
    for (size_t i = 0; i < table->amounts.count;) {
        struct amount sum = table->amounts.items[i++];
        for (; i < table->amounts.count && table->amounts.items[i].location == sum.location; i++) {
            sum.value += table->amounts.items[i].value;
            if (__builtin_add_overflow(sum.own, table->amounts.items[i].own, &sum.own))
                return fail(error, "the children of the metric %s add up to too large a number", metric->id);
        }
        g_string_append(g_string_append(table->record, start->str), table->location_fields[sum.location]);
        csv_append_value(table->record, metric, sum.value);
        csv_append_value(table->record, metric, sum.own);
        const struct result_location *location = &table->result->locations.items[sum.location];
        if (table->result->device_count && location->device == NONE)
            g_string_append(table->record, ",,");
        else if (table->result->device_count)
            g_string_append_printf(table->record, "%u,%u,", location->device, location->stream);
        if (table->has_estimates)
            csv_append_text(table->record, metric->is_estimated ? "yes" : "no");
        csv_write_record(table->file, table->record);
    }
    table->amounts.count = 0;
    return true;
}

bool csv_write(FILE *file, const struct result *result, GError **error)
{
    ARRAY(struct term) terms = {0};
    array_each (row, &result->rows) {
        *array_push(&terms) = (struct term){row->metric, row};
        if (result->metrics.items[row->metric].parent != NONE)
            *array_push(&terms) = (struct term){result->metrics.items[row->metric].parent, row};
    }
    array_sort(&terms, term_before(a, b));

    g_autoptr(GString) record = g_string_new(HEADER);
    g_auto(GStrv) location_fields = format_locations(result);
    struct table table = {.file = file, .result = result, .record = record, .location_fields = location_fields};
    table.has_estimates = json_object_get(result->fields, "estimates");
    if (result->device_count)
        g_string_append(record, "device,stream,");
    if (table.has_estimates)
        csv_append_text(record, "estimated");
    csv_write_record(file, record);
    bool ok = true;
    for (size_t i = 0; ok && i < terms.count; i++) {
        const struct term *term = &terms.items[i];
        bool is_child = term->metric != term->row->metric;
        for (const struct cell *cell = term->row->cells; cell < term->row->cells + term->row->count; cell++)
            *array_push(&table.amounts) =
                (struct amount){cell->location, is_child ? 0 : cell->value, is_child ? -cell->value : cell->value};
        if (i + 1 == terms.count || term_before(term, term + 1))
            ok = write_amounts(&table, &result->metrics.items[term->metric], term->row->callpath, error);
    }
    array_free(&table.amounts);
    array_free(&terms);
    return ok;
}
