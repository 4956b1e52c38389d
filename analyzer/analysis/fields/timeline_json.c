/* The timeline and the messages as cube.json has them; docs/reference/cube-format.md describes the fields. */
#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/result/json_values.h"

/* Most numbers in these lists are small. Each of those is made once, as a number takes four times a reference's room.
 */
enum { LEAST_SHARED = -64, SHARED_COUNT = 2048 };

struct numbers {
    json_t *shared[SHARED_COUNT];
};

static void number_append(json_t *list, struct numbers *numbers, json_int_t value)
{
    if (value < LEAST_SHARED || value >= LEAST_SHARED + SHARED_COUNT) {
        json_array_append_new(list, json_integer(value));
        return;
    }
    json_t **number = &numbers->shared[value - LEAST_SHARED];
    if (*number)
        json_array_append(list, *number);
    else
        json_array_append_new(list, *number = json_integer(value));
}

/* A table whose rows all name their columns in the same order. */
struct table {
    json_t *object;
    struct numbers *numbers;
    json_t *columns[10];
    size_t next;
};

static void column_append(struct table *table, const char *name, json_int_t value)
{
    json_t **column = &table->columns[table->next++];
    if (!*column)
        json_object_set_new(table->object, name, *column = json_array());
    number_append(*column, table->numbers, value);
}

static struct table *row_begin(struct table *table)
{
    table->next = 0;
    return table;
}

/* In a column, -1 stands for no call path. */
static json_int_t callpath_index(uint32_t node)
{
    return (json_int_t)node - 1;
}

/* A digit for each bin, without the zeros at the end. */
static json_t *shares_json(const struct outline_bin *bins, uint32_t count, enum share share)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxy";
    g_autofree char *text = g_malloc(count + 1);
    size_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        text[i] = digits[MIN(bins[i].shares[share], WHOLE_BIN)];
        length = bins[i].shares[share] ? i + 1 : length;
    }
    return json_stringn(text, length);
}

/* A call path for each bin; one that repeats is followed by the negated number of its bins. */
static json_t *busiest_json(const struct outline_bin *bins, uint32_t count, struct numbers *numbers)
{
    json_t *list = json_array();
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && bins[end].callpath == bins[first].callpath)
            end++;
        number_append(list, numbers, callpath_index(bins[first].callpath));
        if (end - first > 1)
            number_append(list, numbers, -(json_int_t)(end - first));
    }
    return list;
}

static json_t *outline_json(const struct outline *outline, size_t location_count, bool has_devices)
{
    struct numbers numbers = {0};
    json_t *object = json_pack("{si s[]}", "bins", outline->bin_count, "callpaths");
    for (enum share share = 0; share < SHARE_COUNT; share++)
        if (has_devices || !share_is_of_devices(share))
            json_object_set_new(object, share_names[share], json_array());
    for (size_t i = 0; outline->bin_count && i < location_count; i++) {
        const struct outline_bin *bins = &outline->bins.items[i * outline->bin_count];
        json_array_append_new(json_object_get(object, "callpaths"), busiest_json(bins, outline->bin_count, &numbers));
        for (enum share share = 0; share < SHARE_COUNT; share++)
            if (has_devices || !share_is_of_devices(share))
                json_array_append_new(json_object_get(object, share_names[share]),
                                      shares_json(bins, outline->bin_count, share));
    }
    return object;
}

static json_t *load_json(const struct detail_load *load)
{
    json_t *parts = json_array();
    array_each (part, &load->parts)
        json_array_append_new(parts, json_integer(*part));
    return json_pack("{sI so}", "room", (json_int_t)load->room, "parts", parts);
}

static json_t *window_json(const struct time_window *window)
{
    static const char *const reasons[] = {[WINDOW_RUN] = "run",
                                          [WINDOW_REQUESTED] = "requested",
                                          [WINDOW_FINDING] = "finding",
                                          [WINDOW_SAMPLE] = "sample"};
    json_t *locations = json_array();
    for (const struct range *range = window->locations; range < window->locations + 2; range++)
        if (range->first < range->end)
            json_array_append_new(locations, json_pack("[ii]", (int)range->first, (int)range->end - 1));
    bool is_narrowed = window->stretch.from > window->core.from || window->stretch.until < window->core.until;
    return json_pack("{ss so* sI sI sb so}", "reason", reasons[window->reason], "finding", json_index(window->finding),
                     "from", (json_int_t)window->stretch.from, "until", (json_int_t)window->stretch.until, "narrowed",
                     is_narrowed, "locations", locations);
}

/* The tables of all stretches are joined, and a stretch says how many rows of each are its own. */
struct detail_tables {
    struct table tables[ITEM_OPERATION + 1];
    patan_time previous[ITEM_OPERATION + 1]; /* A row's time counts from that of the row before it. */
    enum item_kind last;                     /* Only a run with devices has a table of operations. */
};

static const char *const table_names[] = {
    [ITEM_STRETCH] = "stretches", [ITEM_STEP] = "steps",        [ITEM_WAIT] = "waits",
    [ITEM_MESSAGE] = "messages",  [ITEM_CRITICAL] = "critical", [ITEM_OPERATION] = "operations"};

static void append_stretch(struct detail_tables *detail, const struct detail_item *stretch,
                           const struct detail_item *end)
{
    struct table *table = row_begin(&detail->tables[ITEM_STRETCH]);
    json_int_t counts[ITEM_OPERATION + 1] = {0};
    for (const struct detail_item *item = stretch + 1; item < end && item->kind != ITEM_STRETCH; item++)
        counts[item->kind]++;
    column_append(table, "location", stretch->location);
    column_append(table, "from", stretch->from);
    column_append(table, "until", stretch->until);
    for (enum item_kind kind = ITEM_STEP; kind <= detail->last; kind++) {
        column_append(table, table_names[kind], counts[kind]);
        detail->previous[kind] = stretch->from;
    }
}

static void append_row(struct detail_tables *detail, const struct detail_item *item)
{
    struct table *table = row_begin(&detail->tables[item->kind]);
    patan_time time = item->kind == ITEM_MESSAGE ? item->until : item->from;
    column_append(table, "after", time - detail->previous[item->kind]);
    detail->previous[item->kind] = time;
    if (item->kind != ITEM_CRITICAL)
        column_append(table, "callpath", (int32_t)item->callpath);
    if (item->kind == ITEM_WAIT || item->kind == ITEM_CRITICAL || item->kind == ITEM_OPERATION)
        column_append(table, "duration", item->until - item->from);
    if (item->kind == ITEM_STEP) {
        column_append(table, "kind", item->share);
    } else if (item->kind == ITEM_WAIT) {
        column_append(table, "metric", item->metric);
        column_append(table, "cause", (int32_t)item->peer);
        column_append(table, "cause_callpath", (int32_t)item->peer_callpath);
    } else if (item->kind == ITEM_MESSAGE) {
        column_append(table, "duration", item->until - item->peer_time);
        column_append(table, "sender", item->peer);
        column_append(table, "send_callpath", (int32_t)item->peer_callpath);
        column_append(table, "bytes", (json_int_t)item->bytes);
    } else if (item->kind == ITEM_OPERATION) {
        column_append(table, "launcher", (int32_t)item->peer);
        column_append(table, "since_launch", item->from - item->peer_time);
        column_append(table, "queued", item->queued);
        column_append(table, "bytes", (json_int_t)item->bytes);
    }
}

static json_t *detail_json(const item_array *details, bool has_devices)
{
    json_t *object = json_object();
    struct detail_tables detail = {.last = has_devices ? ITEM_OPERATION : ITEM_CRITICAL};
    struct numbers numbers = {0};
    for (enum item_kind kind = 0; kind <= detail.last; kind++) {
        detail.tables[kind] = (struct table){.object = json_object(), .numbers = &numbers};
        json_object_set_new(object, table_names[kind], detail.tables[kind].object);
    }
    array_each (item, details) {
        if (item->kind == ITEM_STRETCH)
            append_stretch(&detail, item, details->items + details->count);
        else
            append_row(&detail, item);
    }
    return object;
}

json_t *timeline_json(const struct analysis *analysis)
{
    const struct activity *activity = &analysis->activity;
    const struct trace *trace = analysis->trace;
    if (!activity->outline.bin_count)
        return NULL;
    json_t *windows = json_array(), *kinds = json_array();
    array_each (window, &activity->windows)
        json_array_append_new(windows, window_json(window));
    /* Released readers know only the first four kinds. */
    json_auto_t *device_kinds = json_array();
    bool has_devices = trace->devices.count;
    for (size_t i = OUTSIDE + 1; i < trace->tree.nodes.count; i++) {
        enum share share = share_of_kind(trace->tree.nodes.items[i].kind);
        has_devices |= share_is_of_devices(share);
        json_array_append_new(kinds, json_integer(share_is_of_devices(share) ? SHARE_COMPUTATION : share));
        json_array_append_new(device_kinds, json_integer(share));
    }
    return json_pack(
        "{sI sI so sO* so so so so}", "from", (json_int_t)activity->outline.span.from, "until",
        (json_int_t)activity->outline.span.until, "kinds", kinds, "device_kinds", has_devices ? device_kinds : NULL,
        "outline", outline_json(&activity->outline, trace->locations.count, has_devices), "load",
        load_json(&activity->load), "windows", windows, "detail", detail_json(&activity->details, has_devices));
}

json_t *messages_json(const struct analysis *analysis)
{
    const struct traffic *traffic = &analysis->activity.traffic;
    if (!traffic->flows.count)
        return NULL;
    json_t *bounds = json_array();
    struct numbers numbers = {0};
    struct table table = {.object = json_object(), .numbers = &numbers};
    array_each (bound, &traffic->bounds)
        json_array_append_new(bounds, json_integer(*bound));
    array_each (flow, &traffic->flows) {
        struct table *flows = row_begin(&table);
        column_append(flows, "sender", flow->key.sender);
        column_append(flows, "receiver", flow->key.receiver);
        column_append(flows, "period", flow->key.slice / traffic->grain.slices);
        column_append(flows, "send_callpath", callpath_index(flow->key.send_call));
        column_append(flows, "callpath", callpath_index(flow->key.receive_call));
        column_append(flows, "size", flow->key.size);
        column_append(flows, "messages", flow->messages);
        column_append(flows, "bytes", flow->bytes);
        column_append(flows, "waiting", flow->waiting);
    }
    return json_pack("{si si sb so so}", "ranks", (int)analysis->trace->processes.count, "block", traffic->grain.ranks,
                     "by_name", traffic->grain.by_name, "bounds", bounds, "flows", table.object);
}
