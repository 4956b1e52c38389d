#include "analyzer/analysis/fields/analysis_result.h"

#include "analyzer/result/json_values.h"

/* The rest of the objects have their totals only, so that the field stays small for any number of threads. */
enum { MOST_OBJECTS = 200, MOST_CELLS = 100000 };

static void add_cell(json_t *object, const struct touch *touch)
{
    json_t *rows = json_object_get(object, "callpaths"), *row = json_array_get(rows, json_array_size(rows) - 1);
    if (!row || json_integer_value(json_object_get(row, "callpath")) != touch->callpath - 1) {
        row = json_pack("{so s[] s[]}", "callpath", json_callpath(touch->callpath), "locations", "values");
        json_array_append_new(rows, row);
    }
    json_array_append_new(json_object_get(row, "locations"), json_integer(touch->location));
    json_array_append_new(json_object_get(row, "values"), json_seconds(touch->time));
}

/* The touches are sorted by metric, object, call path and location. */
static void add_touches(json_t *objects, const struct analysis *analysis)
{
    const struct data_space *space = &analysis->data_space;
    size_t cells = 0;
    for (size_t first = 0, end = 0; first < space->touches.count; first = end) {
        const struct touch *touch = &space->touches.items[first];
        patan_time time = 0;
        for (; end < space->touches.count && space->touches.items[end].metric == touch->metric &&
               space->touches.items[end].object == touch->object;
             end++)
            time = sum_saturated(time, space->touches.items[end].time);
        json_t *object = json_array_get(objects, touch->object);
        if (object && touch->metric != NONE)
            json_array_append_new(json_object_get(object, "patterns"),
                                  json_pack("{ss so}", "metric",
                                            analysis->catalog->metrics.items[touch->metric].declared.id, "time",
                                            json_seconds(time)));
        else if (object && (cells += end - first) <= MOST_CELLS)
            for (; touch < space->touches.items + end; touch++)
                add_cell(object, touch);
    }
}

json_t *data_json(const struct analysis *analysis)
{
    const struct data_space *space = &analysis->data_space;
    if (!data_space_samples(space))
        return NULL;
    json_t *objects = json_array();
    for (size_t i = 0; i < MIN(space->objects.count, MOST_OBJECTS); i++) {
        const struct data_object *object = &space->objects.items[i];
        json_array_append_new(objects, json_pack("{ss so sI sI s[] s[]}", "name", object->name, "time",
                                                 json_seconds(object->time), "samples", (json_int_t)object->samples,
                                                 "writes", (json_int_t)object->writes, "patterns", "callpaths"));
    }
    add_touches(objects, analysis);
    return json_pack("{sI sI sI so}", "samples", (json_int_t)data_space_samples(space), "resolved",
                     (json_int_t)space->samples[DATA_ACCESS], "without_access",
                     (json_int_t)space->samples[DATA_NO_ACCESS], "objects", objects);
}
