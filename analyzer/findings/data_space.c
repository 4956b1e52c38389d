#include "analyzer/findings/data_space.h"

#include <inttypes.h>

#include "analyzer/replay/severities.h"

enum { MOST_NAMED = 4 };

/* For an address outside every variable and tracked block. */
#define UNNAMED "(other memory)"

typedef __typeof__(((struct data_space *)NULL)->touches) touch_array;

static bool touch_before(const struct touch *a, const struct touch *b)
{
    const uint64_t left[] = {id_pair(a->metric, a->object), id_pair(a->callpath, a->location),
                             id_pair(a->data, a->site), a->offset};
    const uint64_t right[] = {id_pair(b->metric, b->object), id_pair(b->callpath, b->location),
                              id_pair(b->data, b->site), b->offset};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(left) && left[i] == right[i])
        i++;
    return left[i] < right[i];
}

static void touches_unite(touch_array *touches)
{
    array_sort(touches, touch_before(a, b));
    size_t kept = 0;
    array_each (touch, touches) {
        struct touch *last = kept ? &touches->items[kept - 1] : NULL;
        if (!last || touch_before(last, touch)) {
            touches->items[kept++] = *touch;
            continue;
        }
        last->time = sum_saturated(last->time, touch->time);
        last->samples += touch->samples;
        last->writes += touch->writes;
    }
    touches->count = kept;
}

static void touch_add(touch_array *touches, const struct trace *trace, uint32_t index, const struct sample *sample,
                      uint32_t metric)
{
    const struct location *location = &trace->locations.items[index];
    const struct access *access = sample_access(location, sample);
    uint32_t callpath = location->tree.nodes.items[sample->node].callpath;
    if (sample->data == DATA_NOT_RECORDED || trace->tree.nodes.items[callpath].is_excluded ||
        !during_holds(trace, trace_time(trace, index, sample->position)))
        return;
    bool is_detailed = access && metric != NONE;
    *array_push(touches) = (struct touch){index,
                                          callpath,
                                          access ? access->object : NONE,
                                          metric,
                                          is_detailed ? access->site : NONE,
                                          sample->data,
                                          is_detailed ? access->seen.offset : 0,
                                          sample->weight,
                                          1,
                                          access && access->seen.writes};
}

struct measuring {
    const struct trace *trace;
    struct exchange *exchange;
};

static void measure_location(uint32_t index, void *context)
{
    const struct measuring *measuring = context;
    const struct location *location = &measuring->trace->locations.items[index];
    touch_array touches = {0};
    array_each (sample, &location->samples)
        touch_add(&touches, measuring->trace, index, sample, NONE);
    array_each (charge, &location->sample_charges)
        touch_add(&touches, measuring->trace, index, &location->samples.items[charge->sample], charge->metric);
    touches_unite(&touches);
    struct outbox outbox = {.from = index};
    array_each (touch, &touches)
        *outbox_push(&outbox, COLLECTOR, struct touch) = *touch;
    array_free(&touches);
    exchange_hand_in(measuring->exchange, &outbox);
}

/* Equal names have equal pointers. */
static const char *object_name(const struct trace *trace, const struct touch *touch)
{
    static const char unnamed[] = UNNAMED;
    return touch->object == NONE ? unnamed : trace->names.items[touch->object];
}

void data_space_measure(struct data_space *space, const struct trace *trace, struct exchange *exchange)
{
    *space = (struct data_space){0};
    exchange_each_location(exchange, measure_location, &(struct measuring){trace, exchange});
    exchange_collect_into(&space->touches, exchange, COLLECTOR);
    struct id_map index_by_name = {0};
    array_each (touch, &space->touches) {
        space->samples[touch->data] += touch->metric == NONE ? touch->samples : 0;
        if (touch->metric != NONE || touch->data != DATA_ACCESS)
            continue;
        uint32_t index = id_map_number(&index_by_name, (uintptr_t)object_name(trace, touch));
        if (index == space->objects.count)
            *array_push(&space->objects) = (struct data_object){.name = object_name(trace, touch)};
        struct data_object *object = &space->objects.items[index];
        *object = (struct data_object){object->name, sum_saturated(object->time, touch->time),
                                       object->samples + touch->samples, object->writes + touch->writes};
    }
    array_sort(&space->objects, a->time > b->time);
    array_each (object, &space->objects)
        id_map_put(&index_by_name, (uintptr_t)object->name, object - space->objects.items);
    array_each (touch, &space->touches)
        touch->object =
            touch->data == DATA_ACCESS ? id_map_get(&index_by_name, (uintptr_t)object_name(trace, touch)) : NONE;
    id_map_free(&index_by_name);
    touches_unite(&space->touches);
}

void data_space_free(struct data_space *space)
{
    array_free(&space->touches);
    array_free(&space->objects);
}

static void append_touch(GString *text, const struct trace *trace, const struct touch *touch, bool has_offset)
{
    g_string_append_printf(text, "thread %u %s", trace->locations.items[touch->location].info.thread,
                           touch->writes ? "writes" : "reads");
    if (has_offset)
        g_string_append_printf(text, " at offset %" PRIu64, touch->offset);
    if (touch->site != NONE) {
        g_autofree char *file = g_path_get_basename(trace->sites.items[touch->site].file);
        g_string_append_printf(text, " (%s:%u)", file, trace->sites.items[touch->site].line);
    }
}

/* The other side of a conflict may be in any call path, so all of the object's on the worst rank are named. */
void data_space_describe(GString *text, const struct data_space *space, const struct trace *trace, uint32_t metric,
                         uint32_t callpath)
{
    const struct touch *worst = NULL;
    array_each (touch, &space->touches)
        if (touch->metric == metric && touch->callpath == callpath && touch->object != NONE &&
            (!worst || touch->time > worst->time))
            worst = touch;
    if (!worst)
        return;
    uint32_t rank = trace->locations.items[worst->location].info.rank;
    touch_array involved = {0};
    struct id_map named = {0};
    array_each (touch, &space->touches)
        if (touch->metric == metric && touch->object == worst->object &&
            trace->locations.items[touch->location].info.rank == rank)
            *array_push(&involved) = *touch;
    array_sort(&involved, a->time > b->time);
    const char *name = space->objects.items[worst->object].name;
    g_string_append_printf(text, " The data is `%s`", name);
    if (trace->processes.count > 1)
        g_string_append_printf(text, " on rank %u", rank);
    array_each (one, &involved) {
        if (id_map_put(&named, one->location, 0) == NONE && named.count <= MOST_NAMED)
            append_touch(g_string_append(text, named.count > 1 ? ", " : ": "), trace, one, strcmp(name, UNNAMED) != 0);
    }
    if (named.count > MOST_NAMED)
        g_string_append_printf(text, ", and %zu more threads", named.count - MOST_NAMED);
    g_string_append_c(text, '.');
    id_map_free(&named);
    array_free(&involved);
}
