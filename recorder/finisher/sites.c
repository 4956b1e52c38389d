#include "recorder/finisher/sites.h"

/* A call path up to and including some frame. */
struct path {
    struct site site;
    bool in_program; /* past the frames that start a program or a thread */
    bool in_call;    /* within a recorded call, and not yet called back */
};

static bool frame_is_start_up(const struct journal_frame *frame, const struct journal_module *module)
{
    return module && (module->head.detail == JOURNAL_MODULE_SYSTEM ||
                      (frame->caller == 0 && module->entry != 0 && frame->function == module->entry));
}

static const struct context *truncation_define(struct definitions *definitions)
{
    struct region_description region = {
        .name = "[truncated]", .role = OTF2_REGION_ROLE_ARTIFICIAL, .paradigm = OTF2_PARADIGM_SAMPLING};
    return context_define(definitions, NULL, region_define(definitions, &region), OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
}

static struct path path_extend(struct path path, const struct journal_frame *frame, const struct journal_module *module,
                               struct symbols *symbols, struct definitions *definitions)
{
    if (frame->head.detail == JOURNAL_FRAME_TRUNCATED)
        return (struct path){.site.context = truncation_define(definitions), .in_program = true};
    if (!path.in_program && frame_is_start_up(frame, module))
        return path;
    path.in_program = true;

    enum journal_module_role role = module ? module->head.detail : JOURNAL_MODULE_APPLICATION;
    if (role == JOURNAL_MODULE_WRAPPERS && !path.in_call) {
        path.in_call = true;
        path.site.nesting++;
        path.site.outer_depth = context_depth(path.site.context);
    }
    if (role != JOURNAL_MODULE_APPLICATION && (role != JOURNAL_MODULE_SYSTEM || path.in_call))
        return path;

    path.in_call = false;
    const GArray *named = symbols_name_frame(symbols, module, frame);
    for (guint i = 0; i < named->len; i++) {
        struct named_frame step = g_array_index(named, struct named_frame, i);
        path.site.context = context_define(definitions, path.site.context, step.region, step.position);
    }
    return path;
}

GArray *sites_resolve(const struct process *process, struct symbols *symbols, struct definitions *definitions)
{
    struct path *paths = g_new0(struct path, process->frames->len + 1);
    for (guint i = 0; i < process->frames->len; i++) {
        const struct journal_frame *frame = process->frames->pdata[i];
        const struct journal_module *module = frame->module ? process->modules->pdata[frame->module - 1] : NULL;
        paths[i + 1] = path_extend(paths[frame->caller], frame, module, symbols, definitions);
    }

    GArray *sites = g_array_new(FALSE, FALSE, sizeof(struct site));
    for (guint i = 0; i < process->sites->len; i++) {
        const struct journal_site *record = process->sites->pdata[i];
        struct region_description region = {.name = record->name, .role = record->role, .paradigm = record->paradigm};
        struct site site = paths[record->caller].site;
        site.context = context_define(definitions, site.context, region_define(definitions, &region),
                                      OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
        g_array_append_val(sites, site);
    }
    g_free(paths);
    return sites;
}

static const struct context *context_graft(const struct context *context, uint32_t depth, const struct context *stock,
                                           struct definitions *definitions)
{
    if (context_depth(context) <= depth)
        return stock;
    return context_define(definitions, context_graft(context->parent, depth, stock, definitions), context->region,
                          context->position);
}

const struct context *site_nest(const struct site *site, const struct context *outer, struct definitions *definitions)
{
    return context_graft(site->context, site->outer_depth, outer, definitions);
}
