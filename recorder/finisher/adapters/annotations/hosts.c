/*
 * A region is a part of the innermost function that is on the stack from its begin to its end. That drops the
 * program's own wrappers, whatever their names, and puts a region that outlives a function into that function's caller.
 */
#include "recorder/finisher/adapters/annotations/state.h"

#include <string.h>

struct real_frame {
    const struct journal_frame *record;
    uint32_t depth_within; /* how many of the path's frames lie further in */
};

/* Outermost first. Depths count from the inner end, as layers at the root of a thread may have been dropped since. */
static GArray *site_list_frames(const struct rank *rank, uint32_t site)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct real_frame));
    uint32_t number = ((const struct journal_site *)rank->process->sites->pdata[site - 1])->caller;
    uint32_t depth = g_array_index(rank->frame_depths, uint32_t, number);
    while (number) {
        struct real_frame frame = {rank->process->frames->pdata[number - 1],
                                   depth - MIN(depth, g_array_index(rank->frame_depths, uint32_t, number))};
        g_array_prepend_val(frames, frame);
        number = frame.record->caller;
    }
    return frames;
}

static const struct real_frame *frame_at(const GArray *frames, guint index)
{
    return &g_array_index(frames, struct real_frame, index);
}

static bool frames_have_same_function(const GArray *a, const GArray *b, guint index)
{
    return index < MIN(a->len, b->len) && frame_at(a, index)->record->function == frame_at(b, index)->record->function;
}

/*
 * The host's depth in the begin's path. Addresses find the real frame in which the two stacks part, since lines may
 * be unknown or the same. Lines then choose among the functions that are inlined there.
 */
static uint32_t host_depth(const struct converter *converter, uint32_t begin_site, uint32_t end_site)
{
    const struct context *begin_path = converter_site(converter, begin_site)->context->parent;
    const struct context *end_path = converter_site(converter, end_site)->context->parent;
    g_autoptr(GArray) begin = site_list_frames(converter->rank, begin_site);
    g_autoptr(GArray) end = site_list_frames(converter->rank, end_site);
    guint parting = 0;
    while (frames_have_same_function(begin, end, parting) &&
           frame_at(begin, parting)->record->address == frame_at(end, parting)->record->address)
        parting++;
    uint32_t full_depth = context_depth(begin_path);
    if (parting == begin->len)
        return full_depth;

    uint32_t shared = contexts_shared_depth(begin_path, end_path, false);
    /* One call has led to two functions: the host has made a tail call, and is missing from the end's stack. */
    bool has_jumped = parting > 0 && !frames_have_same_function(begin, end, parting);
    if (has_jumped || contexts_shared_depth(begin_path, end_path, true) > shared)
        shared++;
    return MIN(shared, full_depth - MIN(full_depth, frame_at(begin, parting)->depth_within));
}

/* The ways to annotate are no part of the program. */
static bool frame_is_annotation_layer(const struct context *frame, struct definitions *definitions)
{
    static const char *const prefixes[] = {
        "tracerec_", "tracerec::", "cali_", "cali::", "caliper_mod::", "nvtx", "Kokkos::", NULL};
    const char *name = region_name(definitions, frame->region);
    name += g_str_has_prefix(name, "void ") ? strlen("void ") : 0;
    for (const char *const *prefix = prefixes; *prefix; prefix++)
        if (g_str_has_prefix(name, *prefix))
            return true;
    return false;
}

struct host host_find(struct annotated_process *process, uint32_t begin_site, uint32_t end_site)
{
    const struct converter *converter = process->converter;
    const struct site *site = converter_site(converter, begin_site);
    void *key = GSIZE_TO_POINTER((uint64_t)begin_site << 32 | end_site), *known;
    if (g_hash_table_lookup_extended(process->hosts, key, NULL, &known))
        return (struct host){known, site->outer_depth};

    const struct context *frames = site->context->parent;
    if (converter_site(converter, end_site))
        frames = context_ancestor(frames, host_depth(converter, begin_site, end_site));
    while (frames && frame_is_annotation_layer(frames, process->definitions))
        frames = frames->parent;
    g_hash_table_insert(process->hosts, key, (void *)frames);
    return (struct host){frames, site->outer_depth};
}
