#include "analyzer/findings/hotspots.h"

#include "analyzer/replay/sum_table.h"

enum { MOST_HOTSPOTS = 20 };

struct frame {
    uint32_t owner; /* The call path of the function whose time this is. */
    uint32_t loop;
    patan_time whole; /* With all loops and inlined functions. */
    patan_time time, loop_time;
    int64_t samples;
};

/* As for a finding: an inlined function is named if it has most of its caller's time, or that caller makes calls. */
static bool stands_alone(const struct trace *trace, const struct frame *frames, uint32_t callpath)
{
    const struct region *region = callpath_region(trace, callpath);
    uint32_t caller = callpath_function(trace, trace->tree.nodes.items[callpath].parent);
    if (region->role != ROLE_INLINED)
        return region->role != ROLE_LOOP;
    return !region->is_system && (frames[callpath].whole >= frames[caller].whole / 3 * 2 ||
                                  trace->tree.nodes.items[caller].grade == NODE_EXACT);
}

/* By call path. */
static struct frame *frames_measure(const struct findings_input *input, const struct working_phase *phase,
                                    const bool *is_named)
{
    const struct trace *trace = input->trace;
    const struct call_node *nodes = trace->tree.nodes.items;
    size_t count = trace->tree.nodes.count;
    struct frame *frames = g_new0(struct frame, count);
    for (uint32_t callpath = count; callpath-- > OUTSIDE + 1;) {
        struct frame *frame = &frames[callpath];
        frame->time = phase->computation[callpath] - working_phase_sum(phase, input, METRIC_OFF_CPU, callpath);
        frame->whole = sum_saturated(frame->whole, frame->time);
        frame->samples = cube_sum(input->cube, METRIC_SAMPLES, callpath);
        if (region_is_part_of_caller(callpath_region(trace, callpath)))
            frames[nodes[callpath].parent].whole = sum_saturated(frames[nodes[callpath].parent].whole, frame->whole);
    }
    for (uint32_t callpath = OUTSIDE + 1; callpath < count; callpath++)
        frames[callpath].owner = is_named[callpath] || stands_alone(trace, frames, callpath)
                                     ? callpath
                                     : frames[nodes[callpath].parent].owner;
    for (uint32_t callpath = count; callpath-- > OUTSIDE + 1;) {
        struct frame *frame = &frames[callpath], *parent = &frames[nodes[callpath].parent];
        if (frame->owner == callpath)
            continue;
        if (callpath_region(trace, callpath)->role == ROLE_LOOP) {
            frame->loop = callpath;
            frame->loop_time = frame->time;
        }
        if (frame->loop_time > parent->loop_time) {
            parent->loop = frame->loop;
            parent->loop_time = frame->loop_time;
        }
        parent->time = sum_saturated(parent->time, frame->time);
        parent->samples += frame->samples;
    }
    return frames;
}

/* A frame that is known only from unwinding has the time between its calls, whatever ran then. */
static bool time_is_its_own(const struct findings_input *input, const struct frame *frame)
{
    return input->cube->totals[METRIC_SAMPLES] ? frame->samples > 0
                                               : cube_sum(input->cube, METRIC_VISITS, frame->owner) &&
                                                     callpath_region(input->trace, frame->owner)->role != ROLE_PROGRAM;
}

hotspot_array hotspots_find(const struct findings_input *input, const struct working_phase *phase, const bool *is_named)
{
    hotspot_array hotspots = {0};
    g_autofree struct frame *frames = frames_measure(input, phase, is_named);
    struct id_map index_by_region = {0};
    for (uint32_t callpath = OUTSIDE + 1; callpath < input->cube->callpath_count; callpath++) {
        const struct frame *frame = &frames[frames[callpath].owner];
        if (frame->owner == OUTSIDE || frame->time <= 0 ||
            input->trace->tree.nodes.items[callpath].kind == METRIC_DEVICE_KERNELS || !time_is_its_own(input, frame))
            continue;
        struct hotspot *hotspot = array_find_or_add(&hotspots, &index_by_region,
                                                    input->trace->tree.nodes.items[frame->owner].region, .time = 0);
        *array_push(&hotspot->callpaths) = callpath;
        if (frame->owner != callpath)
            continue;
        if (frame->time > hotspot->callpath_time) {
            hotspot->callpath = callpath;
            hotspot->callpath_time = frame->time;
            hotspot->loop = frame->loop_time ? frame->loop : NONE;
            hotspot->loop_time = frame->loop_time;
        }
        hotspot->time = sum_saturated(hotspot->time, frame->time);
        hotspot->samples += frame->samples;
    }
    id_map_free(&index_by_region);
    array_sort(&hotspots, a->time > b->time);
    while (hotspots.count > MOST_HOTSPOTS) {
        array_free(&array_last(&hotspots)->callpaths);
        hotspots.count--;
    }
    return hotspots;
}

void hotspots_free(hotspot_array *hotspots)
{
    array_each (hotspot, hotspots)
        array_free(&hotspot->callpaths);
    array_free(hotspots);
}
