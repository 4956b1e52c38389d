#include "recorder/finisher/naming/symbols.h"

#include "recorder/finisher/naming/binary.h"
#include "recorder/finisher/naming/fortran.h"
#include "recorder/finisher/records.h"
#include "recorder/finisher/source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* libiberty would declare a basename of its own. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

struct symbols {
    struct definitions *definitions;
    GHashTable *modules; /* by their records, which are equal in all processes that loaded the same file */
    uint32_t loop_depth;
};

struct named_module {
    bool is_open;
    struct binary *binary; /* NULL if it cannot be trusted */
    GHashTable *calls;     /* the addresses from which recorded calls were made */
    GHashTable *frames;    /* by address */
};

static void named_module_free(void *data)
{
    struct named_module *module = data;
    if (module->binary)
        binary_close(module->binary);
    g_hash_table_unref(module->calls);
    g_hash_table_unref(module->frames);
    g_free(module);
}

struct symbols *symbols_new(struct definitions *definitions)
{
    struct symbols *symbols = g_new(struct symbols, 1);
    *symbols = (struct symbols){.definitions = definitions,
                                .modules = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                                 (GDestroyNotify)g_bytes_unref, named_module_free)};
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    g_hash_table_unref(symbols->modules);
    g_free(symbols);
}

static struct named_module *symbols_find_module(struct symbols *symbols, const struct journal_module *record)
{
    g_autoptr(GBytes) key = g_bytes_new(record, record ? record_size(&record->head) : 0);
    struct named_module *module = g_hash_table_lookup(symbols->modules, key);
    if (!module) {
        module = g_new0(struct named_module, 1);
        module->calls = g_hash_table_new(NULL, NULL);
        module->frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        g_hash_table_insert(symbols->modules, g_steal_pointer(&key), module);
    }
    return module;
}

void symbols_set_loop_depth(struct symbols *symbols, uint32_t depth)
{
    symbols->loop_depth = depth;
}

void symbols_note_call(struct symbols *symbols, const struct journal_module *record, uint64_t address)
{
    g_hash_table_add(symbols_find_module(symbols, record)->calls, GSIZE_TO_POINTER(address));
}

/* A compiler's clones and fragments of a function are that function, and a symbol's version is no part of its name. */
static char *symbol_strip(const char *symbol)
{
    static const char *const suffixes[] = {".cold",      ".constprop.", ".isra.",      ".part.",
                                           ".lto_priv.", ".llvm.",      ".localalias", "@"};
    char *stripped = g_strdup(symbol);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        char *suffix = strstr(stripped, suffixes[i]);
        if (suffix && suffix != stripped)
            *suffix = '\0';
    }
    return stripped;
}

static char *symbol_demangle(const char *symbol, const struct binary *binary, const struct source_frame *source)
{
    if (source->function_file ? fortran_marks_source(source->function_file) : binary_has_fortran(binary)) {
        char *name = fortran_demangle(symbol, source->symbol);
        if (strcmp(name, symbol) != 0)
            return name;
        g_free(name);
    }
    char *demangled = cplus_demangle(symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_GNU_V3);
    char *name = g_strdup(demangled ? demangled : symbol);
    free(demangled);
    return name;
}

static OTF2_RegionRef function_define(struct definitions *definitions, const struct binary *binary, const char *symbol,
                                      const char *anonymous, const struct source_frame *source)
{
    g_autofree char *stripped = symbol ? symbol_strip(symbol) : g_strdup(anonymous);
    g_autofree char *name = symbol ? symbol_demangle(stripped, binary, source) : g_strdup(anonymous);
    struct region_description description = {
        name, stripped, source->function_file, source->function_line, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING,
        NULL};
    return region_define(definitions, &description);
}

/* A C++ function's parameters would drown the rest. */
static char *function_label(const char *symbol, uint64_t offset)
{
    g_autofree char *stripped = symbol_strip(symbol);
    char *demangled = cplus_demangle(stripped, DMGL_GNU_V3);
    char *label = g_strdup_printf("%s+0x%" PRIx64, demangled ? demangled : stripped, offset);
    free(demangled);
    return label;
}

static const char *frame_label(const struct named_frame *named, const char *module_name,
                               const struct journal_frame *frame)
{
    g_autofree char *label = NULL;
    if (named->file)
        label = g_strdup_printf("%s:%u", basename(named->file), named->line);
    else if (named->symbol)
        label = function_label(named->symbol, frame->address - frame->function);
    else
        label = g_strdup_printf("%s+0x%" PRIx64, module_name, frame->address);
    return g_intern_string(label);
}

/* Whether two symbols are of one function of the source, or of bodies that GCC has outlined from it. */
static bool symbols_share_origin(const char *a, const char *b)
{
    size_t length = strcspn(a, ".");
    return b && strcspn(b, ".") == length && strncmp(a, b, length) == 0;
}

/*
 * GCC gives a call that starts a parallel region or a task the place of whatever code precedes it, even in another
 * inlined function. The body that the call passes has the directive's place, and is named after the right function.
 */
static void sources_correct_construct(GArray *sources, const struct binary *binary, uint64_t address)
{
    struct source_frame body = source_argument_find(binary_module(binary), address);
    if (!body.file || !body.symbol || !strstr(body.symbol, "._omp_fn."))
        return;
    for (guint count = sources->len; count > 0; count--) {
        const char *symbol = count == 1 ? binary_find_symbol(binary, address)
                                        : g_array_index(sources, struct source_frame, count - 1).symbol;
        if (symbols_share_origin(body.symbol, symbol)) {
            g_array_set_size(sources, count);
            break;
        }
    }
    struct source_frame *innermost = &g_array_index(sources, struct source_frame, sources->len - 1);
    innermost->file = body.file;
    innermost->line = body.line;
}

static GArray *frame_resolve(struct definitions *definitions, const struct binary *binary, const char *module_name,
                             const struct journal_frame *frame, bool calls_openmp)
{
    g_autoptr(GArray) sources = source_frames_find(binary ? binary_module(binary) : NULL, frame->address);
    if (binary && calls_openmp)
        sources_correct_construct(sources, binary, frame->address);
    g_autofree char *anonymous = g_strdup_printf("%s+0x%" PRIx64, module_name, frame->function);
    GArray *named = g_array_new(FALSE, FALSE, sizeof(struct named_frame));
    for (guint i = 0; i < sources->len; i++) {
        const struct source_frame *source = &g_array_index(sources, struct source_frame, i);
        /* For a function with internal linkage, only the symbol table has the qualified name. */
        const char *symbol = i == 0 && binary ? binary_find_symbol(binary, frame->address) : NULL;
        struct named_frame result = {.symbol = g_intern_string(symbol ? symbol : source->symbol),
                                     .file = source->line > 0 ? g_intern_string(source->file) : NULL,
                                     .line = source->line};
        result.region = function_define(definitions, binary, result.symbol, anonymous, source);
        result.label = frame_label(&result, module_name, frame);
        result.position = position_define(definitions, source->file, source->line);
        g_array_append_val(named, result);
    }
    return named;
}

const GArray *symbols_name_frame(struct symbols *symbols, const struct journal_module *record,
                                 const struct journal_frame *frame, bool calls_openmp)
{
    struct named_module *module = symbols_find_module(symbols, record);
    if (record && !module->is_open)
        module->binary = binary_open(record);
    module->is_open = true;
    GArray *named = g_hash_table_lookup(module->frames, GSIZE_TO_POINTER(frame->address));
    if (!named) {
        named = frame_resolve(symbols->definitions, module->binary, record ? basename(record->path) : "[unknown]",
                              frame, calls_openmp);
        g_hash_table_insert(module->frames, GSIZE_TO_POINTER(frame->address), named);
    }
    return named;
}
