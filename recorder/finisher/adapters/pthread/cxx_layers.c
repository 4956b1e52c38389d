#include "recorder/finisher/adapters/pthread/cxx_layers.h"

#include <string.h>

static bool frame_is_from_header(const struct context *frame, struct definitions *definitions)
{
    const char *file = region_file(definitions, frame->region);
    return file && strstr(file, "/c++/");
}

/* Without debug information, a function that runs the program's code may contain it, and so has to stay. */
static bool frame_wraps_call(const struct context *frame, struct definitions *definitions)
{
    const char *name = region_name(definitions, frame->region);
    return frame_is_from_header(frame, definitions) ||
           (g_regex_match_simple("^(std::|__gthread_|__glibcxx_|__libcpp_)", name, G_REGEX_RAW, 0) &&
            !g_regex_match_simple("_M_run|invoke", name, G_REGEX_RAW, 0));
}

static const struct context *call_lift(const struct context *call, struct definitions *definitions)
{
    const struct context *caller = call->parent;
    while (caller && caller->parent && frame_wraps_call(caller, definitions))
        caller = caller->parent;
    return context_define(definitions, caller, call->region, call->position);
}

/* The routine is local to the library, and has a name only where that is not stripped. */
static bool frame_starts_thread(const struct context *root, struct definitions *definitions)
{
    const char *name = region_name(definitions, root->region);
    return g_str_has_prefix(name, "libstdc++.so") || g_str_equal(name, "execute_native_thread_routine");
}

static const struct context *path_replace_start(const struct context *frame, struct definitions *definitions)
{
    if (!frame->parent) {
        struct region_description thread = {
            .name = "std::thread", .role = OTF2_REGION_ROLE_FUNCTION, .paradigm = OTF2_PARADIGM_SAMPLING};
        return context_define(definitions, NULL, region_define(definitions, &thread),
                              OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
    }
    const struct context *parent = path_replace_start(frame->parent, definitions);
    if (!parent->parent && frame_is_from_header(frame, definitions))
        return parent;
    return context_define(definitions, parent, frame->region, frame->position);
}

void sites_drop_cxx_layers(GArray *sites, const struct process *process, struct definitions *definitions)
{
    for (guint i = 0; i < sites->len; i++) {
        struct site *site = &g_array_index(sites, struct site, i);
        if (((const struct journal_site *)process->sites->pdata[i])->paradigm == OTF2_PARADIGM_PTHREAD)
            site->context = call_lift(site->context, definitions);
        if (!site->context || !frame_starts_thread(context_root(site->context), definitions))
            continue;
        uint32_t depth = site->context->depth;
        site->context = path_replace_start(site->context, definitions);
        uint32_t dropped = depth - site->context->depth;
        if (site->outer_depth > 0)
            site->outer_depth = site->outer_depth > dropped ? site->outer_depth - dropped : 1;
    }
}
