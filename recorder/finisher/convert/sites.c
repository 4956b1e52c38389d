#include "recorder/finisher/convert/sites.h"

#include <string.h>

#define TRUNCATION_NAME "[truncated]"

/* A call path up to and including some frame. */
struct path {
    struct site site;
    bool in_program;     /* past the frames that start a program or a thread */
    bool in_call;        /* within a recorded call, and not yet called back */
    bool in_openmp;      /* within the OpenMP runtime */
    bool drops_nameless; /* since its context ends in a Python function */
};

struct openmp_use {
    bool by_process;
    bool by_frame;
};

static const struct journal_module *frame_module(const struct process *process, const struct journal_frame *frame)
{
    return frame->module ? process->modules->pdata[frame->module - 1] : NULL;
}

static bool frame_is_start_up(const struct journal_frame *frame, const struct journal_module *module)
{
    return module && (module->head.detail == JOURNAL_MODULE_SYSTEM ||
                      (frame->caller == 0 && module->entry != 0 && frame->function == module->entry));
}

bool context_is_truncation(const struct context *context, struct definitions *definitions)
{
    return strcmp(region_name(definitions, context->region), TRUNCATION_NAME) == 0;
}

static const struct context *truncation_define(struct definitions *definitions)
{
    struct region_description region = {
        .name = TRUNCATION_NAME, .role = OTF2_REGION_ROLE_ARTIFICIAL, .paradigm = OTF2_PARADIGM_SAMPLING};
    return context_define(definitions, NULL, region_define(definitions, &region), OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
}

/* What GCC and Clang call the functions that they make of a construct's body. */
static bool symbol_is_outlined(const char *symbol)
{
    return symbol &&
           (strstr(symbol, "._omp_fn.") || strstr(symbol, ".omp_outlined") || strstr(symbol, ".omp_task_entry"));
}

static struct path path_enter_openmp(struct path path, const struct named_frame *frame)
{
    if (!path.in_openmp)
        path.site.entry = frame->symbol;
    path.in_openmp = true;
    return path;
}

static struct path path_add_function(struct path path, const struct named_frame *frame, bool has_openmp,
                                     struct definitions *definitions)
{
    /* The runtime calls only outlined functions, but one of them may have jumped on to a function that has a name. */
    bool is_outlined = (has_openmp && symbol_is_outlined(frame->symbol)) || (path.in_openmp && !frame->symbol);
    /* Where the runtime's frames are not the outermost, it has run the body as a plain call. */
    if (path.in_openmp && path.site.context)
        path.in_openmp = false;
    else if (is_outlined || path.in_openmp)
        path = (struct path){.in_program = true};
    if (!is_outlined)
        path.site.context = context_define(definitions, path.site.context, frame->region, frame->position);
    path.site.caller = *frame;
    return path;
}

/* nvcc links CUDA's runtime into the program, where its inner functions have such names. */
static bool context_is_inside_cudart(const struct context *context, struct definitions *definitions)
{
    return context && g_regex_match_simple("^(__cudart\\d+$|libcudart_static_|cudart::)",
                                           region_name(definitions, context->region), 0, 0);
}

static struct path path_add_gpu_call(struct path path, const char *name, struct definitions *definitions)
{
    const struct context *caller = path.site.context;
    while (context_is_inside_cudart(caller, definitions))
        caller = caller->parent;
    if (caller && caller != path.site.context && g_str_has_prefix(region_name(definitions, caller->region), "cuda")) {
        name = region_name(definitions, caller->region);
        caller = caller->parent;
    }
    struct region_description region = {.name = name,
                                        .role = OTF2_REGION_ROLE_FUNCTION,
                                        .paradigm = OTF2_PARADIGM_SAMPLING,
                                        .description = "GPU runtime"};
    path.site.context =
        context_define(definitions, caller, region_define(definitions, &region), OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
    return path;
}

static struct path path_extend(struct path path, const struct journal_frame *frame, const struct journal_module *module,
                               struct openmp_use use, struct resolver *resolver, struct definitions *definitions)
{
    if (frame->head.detail == JOURNAL_FRAME_TRUNCATED)
        return (struct path){.site.context = truncation_define(definitions), .in_program = true};
    if (frame->head.detail == JOURNAL_FRAME_BODY) {
        struct named_frame body = resolver_name_body(resolver, module, frame);
        if (body.file)
            path.site.caller = body;
        return path;
    }
    if (frame->head.detail == JOURNAL_FRAME_GPU_CALL) {
        g_autofree char *name = resolver_name_function(resolver, module, frame->address);
        return path_add_gpu_call(path, name, definitions);
    }
    if (!path.in_program && frame_is_start_up(frame, module)) {
        path.site.is_whole = true;
        return path;
    }
    path.in_program = true;

    enum journal_module_role role = module ? module->head.detail : JOURNAL_MODULE_APPLICATION;
    if (role == JOURNAL_MODULE_OPENMP)
        return path_enter_openmp(
            path, &g_array_index(resolver_name_frame(resolver, module, frame, false), struct named_frame, 0));
    if (role == JOURNAL_MODULE_WRAPPERS && !path.in_call) {
        path.in_call = true;
        path.site.nesting++;
        path.site.outer_depth = context_depth(path.site.context);
    }
    if (role != JOURNAL_MODULE_APPLICATION && (role != JOURNAL_MODULE_SYSTEM || path.in_call))
        return path;

    path.in_call = false;
    const GArray *named = resolver_name_frame_and_loops(resolver, module, frame, use.by_frame);
    /* Extensions are mostly stripped, and then the line of Python that called one says more than its addresses. */
    if (path.drops_nameless && !path.in_openmp && !g_array_index(named, struct named_frame, 0).symbol) {
        path.site.caller = g_array_index(named, struct named_frame, 0);
        return path;
    }
    path.drops_nameless = false;
    for (guint i = 0; i < named->len; i++)
        path = path_add_function(path, &g_array_index(named, struct named_frame, i), use.by_process, definitions);
    return path;
}

static char *python_module_name(const char *file)
{
    if (g_str_has_prefix(file, "<frozen "))
        return g_strconcat("<module ", file + strlen("<frozen "), NULL);
    g_autofree char *folder = g_path_get_dirname(file);
    return g_strdup_printf("<module %s>", basename(strcmp(basename(file), "__init__.py") == 0 ? folder : file));
}

static struct path path_add_python(struct path path, const struct journal_frame *frame, const struct process *process,
                                   struct definitions *definitions)
{
    const struct journal_python_function *function = process->python_functions->pdata[frame->function - 1];
    const char *file = g_intern_string(strchr(function->name, '\0') + 1);
    /* All modules have the one name <module>. */
    g_autofree char *name =
        strcmp(function->name, "<module>") == 0 ? python_module_name(file) : g_strdup(function->name);
    g_autofree char *label = g_strdup_printf("%s:%u", basename(file), (unsigned)frame->address);
    struct region_description region = {.name = name,
                                        .file = file,
                                        .line = function->first_line,
                                        .role = OTF2_REGION_ROLE_FUNCTION,
                                        .paradigm = OTF2_PARADIGM_SAMPLING};
    struct named_frame named = {.region = region_define(definitions, &region),
                                .position = position_define(definitions, file, frame->address),
                                .symbol = g_intern_string(name),
                                .file = frame->address ? file : NULL,
                                .line = frame->address,
                                .label = g_intern_string(label)};
    path.in_program = true;
    path.in_call = false;
    return path_add_function(path, &named, false, definitions);
}

/* By frame number. Returns NULL if no call path runs through the OpenMP runtime. */
static bool *frames_find_openmp_callers(const struct process *process)
{
    bool *callers = NULL;
    for (guint i = 0; i < process->frames->len; i++) {
        const struct journal_frame *frame = process->frames->pdata[i];
        const struct journal_module *module = frame_module(process, frame);
        if (frame->head.detail != JOURNAL_FRAME_BODY && (!module || module->head.detail != JOURNAL_MODULE_OPENMP))
            continue;
        callers = callers ? callers : g_new0(bool, process->frames->len + 1);
        callers[frame->caller] = true;
    }
    return callers;
}

static bool site_is_sample(const struct journal_site *record)
{
    return record->paradigm == OTF2_PARADIGM_SAMPLING;
}

void sites_note_calls(const struct process *process, struct resolver *resolver)
{
    g_autofree bool *noted = g_new0(bool, process->frames->len + 1);
    for (guint i = 0; i < process->sites->len; i++) {
        const struct journal_site *record = process->sites->pdata[i];
        for (uint32_t number = site_is_sample(record) ? 0 : record->caller; number && !noted[number];) {
            const struct journal_frame *frame = process->frames->pdata[number - 1];
            if (frame->head.detail != JOURNAL_FRAME_BODY && frame->head.detail != JOURNAL_FRAME_PYTHON)
                resolver_note_call(resolver, frame_module(process, frame), frame->address);
            noted[number] = true;
            number = frame->caller;
        }
    }
}

/* Another profiling tool's MPI_X, which has passed the call on, would look like a second call. */
static const struct context *context_drop_tool(const struct context *context, const char *function,
                                               struct definitions *definitions)
{
    for (; context; context = context->parent) {
        const char *name = region_name(definitions, context->region);
        if (strcmp(name + (name[0] == 'P'), function) != 0)
            break;
    }
    return context;
}

void sites_resolve(const struct process *process, struct resolver *resolver, struct definitions *definitions,
                   GArray *sites, GArray *frame_depths)
{
    g_autofree bool *openmp_callers = frames_find_openmp_callers(process);
    /* The pieces of instrumented paths are joined at their functions, so all of those must stay. */
    bool is_instrumented = false;
    for (guint i = 0; i < process->sites->len; i++)
        is_instrumented |= ((const struct journal_site *)process->sites->pdata[i])->paradigm == OTF2_PARADIGM_COMPILER;
    g_autofree struct path *paths = g_new0(struct path, process->frames->len + 1);
    for (guint i = 0; i < process->frames->len; i++) {
        const struct journal_frame *frame = process->frames->pdata[i];
        struct openmp_use use = {.by_process = openmp_callers, .by_frame = openmp_callers && openmp_callers[i + 1]};
        if (frame->head.detail == JOURNAL_FRAME_PYTHON) {
            paths[i + 1] = path_add_python(paths[frame->caller], frame, process, definitions);
            paths[i + 1].drops_nameless = !is_instrumented;
        } else {
            paths[i + 1] =
                path_extend(paths[frame->caller], frame, frame_module(process, frame), use, resolver, definitions);
        }
    }

    for (guint i = 0; i < process->sites->len; i++) {
        const struct journal_site *record = process->sites->pdata[i];
        struct region_description region = {.name = record->name, .role = record->role, .paradigm = record->paradigm};
        struct site site = paths[record->caller].site;
        site.is_sample = site_is_sample(record);
        if (record->paradigm == OTF2_PARADIGM_MPI)
            site.context = context_drop_tool(site.context, record->name, definitions);
        if (!site.is_sample)
            site.context = context_define(definitions, site.context, region_define(definitions, &region),
                                          OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
        g_array_append_val(sites, site);
    }
    for (guint i = 0; i <= process->frames->len; i++) {
        uint32_t depth = context_depth(paths[i].site.context);
        g_array_append_val(frame_depths, depth);
    }
}
