#include "analyzer/findings/hotspots.h"

#include "analyzer/support/sort.h"

enum { MOST_HOTSPOTS = 20 };

/* By call path; a loop's or an inlined function's time and samples are its function's as well. */
static struct hotspot *frames_measure(const struct findings_input *input, const struct working_phase *phase)
{
    const struct trace *trace = input->trace;
    struct hotspot *frames = g_new0(struct hotspot, trace->tree.nodes.count);
    for (uint32_t callpath = trace->tree.nodes.count; callpath-- > OUTSIDE + 1;) {
        struct hotspot *frame = &frames[callpath], *parent = &frames[trace->tree.nodes.items[callpath].parent];
        enum region_role role = callpath_region(trace, callpath)->role;
        frame->time += working_phase_sum(phase, input, METRIC_COMP, callpath) -
                       working_phase_sum(phase, input, METRIC_OFF_CPU, callpath);
        frame->samples += cube_sum(input->cube, METRIC_SAMPLES, callpath);
        if (role != ROLE_LOOP && role != ROLE_INLINED)
            continue;
        if (role == ROLE_LOOP) {
            frame->loop = callpath;
            frame->loop_time = frame->time;
        }
        if (frame->loop_time > parent->loop_time) {
            parent->loop = frame->loop;
            parent->loop_time = frame->loop_time;
        }
        parent->time += frame->time;
        parent->samples += frame->samples;
        *frame = (struct hotspot){0};
    }
    return frames;
}

hotspot_array hotspots_find(const struct findings_input *input, const struct working_phase *phase)
{
    hotspot_array hotspots = {0};
    if (!input->cube->totals[METRIC_SAMPLES])
        return hotspots;
    g_autofree struct hotspot *frames = frames_measure(input, phase);
    struct id_map index_by_region = {0};
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        const struct hotspot *frame = &frames[callpath];
        uint32_t region = input->trace->tree.nodes.items[callpath].region;
        if (frame->time <= 0 || !frame->samples)
            continue;
        uint32_t index = id_map_number(&index_by_region, region);
        if (index == hotspots.count)
            *array_push(&hotspots) = (struct hotspot){0};
        struct hotspot *hotspot = &hotspots.items[index];
        if (frame->time > hotspot->callpath_time)
            *hotspot = (struct hotspot){callpath,         frame->loop_time ? frame->loop : NONE,
                                        hotspot->time,    frame->time,
                                        frame->loop_time, hotspot->samples};
        hotspot->time += frame->time;
        hotspot->samples += frame->samples;
    }
    id_map_free(&index_by_region);
    array_sort(&hotspots, a->time > b->time);
    hotspots.count = MIN(hotspots.count, MOST_HOTSPOTS);
    return hotspots;
}
