#include "recorder/finisher/adapters/samples/heap_sites.h"

#include "recorder/finisher/adapters/samples/modules.h"
#include "recorder/finisher/symbols/spelling.h"

#include <inttypes.h>
#include <string.h>

static bool module_serves_program(const struct journal_module *module)
{
    return module->head.detail != JOURNAL_MODULE_APPLICATION ||
           g_regex_match_simple("^lib(stdc\\+\\+|c\\+\\+(abi)?|gfortran|gomp|i?omp5?)[.-]", basename(module->path),
                                G_REGEX_RAW, 0);
}

/* The C++ library's templates, `new`, and a program's wrappers such as xmalloc. */
static bool function_allocates_for_caller(const char *name, const char *file)
{
    return (file && strstr(file, "/c++/")) ||
           (name && g_regex_match_simple("^(std::|__gnu_cxx::)|operator new|([mc]alloc|realloc|memalign)$", name,
                                         G_REGEX_RAW | G_REGEX_CASELESS, 0));
}

/* NULL if the frame, with all that is inlined there, only allocates for its caller. */
static char *frame_name_site(const struct journal_module *record, const struct journal_frame *frame)
{
    const struct data_module *module = data_module_open(record);
    g_autoptr(GArray) sources = source_place_list_frames(source_place_find(module->sources, frame->address));
    for (guint i = sources->len; i-- > 0;) {
        const struct source_frame *source = &g_array_index(sources, struct source_frame, i);
        const char *symbol = i == 0 && module->binary ? binary_find_symbol(module->binary, frame->address) : NULL;
        symbol = symbol ? symbol : source->symbol;
        g_autofree char *name = symbol ? symbol_name_briefly(symbol, module->binary) : NULL;
        if (function_allocates_for_caller(name, source->file))
            continue;
        if (source->file && source->line > 0)
            return g_strdup_printf("heap at %s:%d", basename(source->file), source->line);
        return name ? g_strconcat("heap in ", name, NULL)
                    : g_strdup_printf("heap in %s+0x%" PRIx64, basename(record->path), frame->function);
    }
    return NULL;
}

const char *heap_site_name(const struct process *process, uint32_t frame_number)
{
    while (frame_number) {
        const struct journal_frame *frame = process->frames->pdata[frame_number - 1];
        const struct journal_module *module = frame->module ? process->modules->pdata[frame->module - 1] : NULL;
        g_autofree char *name = module && !module_serves_program(module) ? frame_name_site(module, frame) : NULL;
        if (name)
            return g_intern_string(name);
        frame_number = frame->caller;
    }
    return NULL;
}
