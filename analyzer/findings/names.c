#include "analyzer/findings/names.h"

#include <string.h>

#include "analyzer/support/text.h"

char *name_of_region(const struct region *region)
{
    return text_short_name(region->name);
}

char *name_of_callpath(const struct trace *trace, uint32_t callpath, size_t width)
{
    const struct call_node *nodes = trace->tree.nodes.items;
    GString *path = g_string_new(NULL);
    for (uint32_t node = callpath, shown = 0; node != OUTSIDE; node = nodes[node].parent, shown++) {
        const struct region *region = &trace->regions.items[nodes[node].region];
        if (shown && region->role == ROLE_PROGRAM)
            break;
        g_autofree char *name = region->role == ROLE_LOOP ? name_of_loop(trace, node) : name_of_region(region);
        bool fits = shown < 2 || path->len + strlen(name) + strlen("... >  > ") <= width;
        g_string_prepend(path, shown ? " > " : "");
        g_string_prepend(path, fits ? name : "...");
        if (!fits)
            break;
    }
    return g_string_free(path, FALSE);
}

char *name_of_source(const struct trace *trace, uint32_t callpath)
{
    const struct call_node *node = &trace->tree.nodes.items[callpath];
    const struct region *region = &trace->regions.items[node->region];
    struct site site = node->site == NONE ? (struct site){region->file, region->line} : trace->sites.items[node->site];
    if (!site.file || !site.line || region->role == ROLE_LOOP)
        return NULL;
    g_autofree char *file = g_path_get_basename(site.file);
    return g_strdup_printf("%s:%u", file, site.line);
}

char *name_of_place(const struct trace *trace, uint32_t callpath, size_t width)
{
    g_autofree char *source = name_of_source(trace, callpath);
    if (!source)
        return name_of_callpath(trace, callpath, width);
    g_autofree char *path = name_of_callpath(trace, callpath, width - MIN(strlen(source) + strlen(" ()"), width / 2));
    return g_strdup_printf("%s (%s)", path, source);
}

char *name_of_loop(const struct trace *trace, uint32_t callpath)
{
    const struct region *loop = callpath_region(trace, callpath);
    const char *offset = loop->file ? NULL : g_strrstr(loop->name, "+0x");
    return offset ? g_strconcat("loop at ", offset, NULL) : name_of_region(loop);
}

char *name_with_source(const struct trace *trace, uint32_t callpath)
{
    const struct region *region = callpath_region(trace, callpath);
    if (region->role == ROLE_LOOP || region->role == ROLE_OFF_CPU) {
        g_autofree char *function = name_of_caller(trace, callpath);
        g_autofree char *loop = name_of_loop(trace, callpath);
        return region->role == ROLE_LOOP
                   ? g_strdup_printf("`%s` (%s)", function, loop)
                   : g_strdup_printf("time %s in `%s`",
                                     region == &trace->regions.items[trace->sleep_region] ? "asleep" : "off the CPU",
                                     function);
    }
    g_autofree char *name = name_of_region(region);
    g_autofree char *source = name_of_source(trace, callpath);
    /* An OpenMP construct has its position in its name. */
    return source && !strchr(name, '@') ? g_strdup_printf("`%s` (%s)", name, source) : g_strdup_printf("`%s`", name);
}

char *name_of_caller(const struct trace *trace, uint32_t callpath)
{
    uint32_t innermost = callpath;
    for (bool is_found = false; callpath != OUTSIDE; callpath = trace->tree.nodes.items[callpath].parent) {
        const struct region *region = callpath_region(trace, callpath);
        innermost = is_found ? innermost : callpath;
        if (trace->tree.nodes.items[callpath].kind != METRIC_COMP || region->role == ROLE_LOOP ||
            region->role == ROLE_OFF_CPU)
            continue;
        if (!region->is_system && region->role != ROLE_PROGRAM)
            return name_of_region(region);
        is_found = true;
    }
    return name_of_region(callpath_region(trace, innermost));
}

char *name_of_locations(const struct trace *trace, const uint32_t *locations, size_t count, bool with_threads)
{
    g_autofree uint32_t *ranks = g_new(uint32_t, count);
    g_autofree uint32_t *threads = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++) {
        ranks[i] = trace->locations.items[locations[i]].info.rank;
        threads[i] = trace->locations.items[locations[i]].info.thread;
    }
    bool are_streams = count && trace->locations.items[locations[0]].info.device != NONE;
    with_threads = are_streams ? trace->processes.count == 1 : with_threads;
    for (size_t i = 0; are_streams && i < count; i++) {
        uint32_t device = trace->locations.items[locations[i]].info.device;
        threads[i] = device == NONE ? 0 : trace->devices.items[device].number;
        with_threads |= trace->processes.items[ranks[i]].device_count > 1;
    }
    g_autofree char *of_ranks = text_ranks(ranks, count);
    g_autofree char *of_threads = text_ranges(are_streams ? "device" : "thread", threads, count);
    if (!with_threads)
        return g_steal_pointer(&of_ranks);
    return trace->processes.count == 1 ? g_steal_pointer(&of_threads)
                                       : g_strdup_printf("%s of %s", of_threads, of_ranks);
}
