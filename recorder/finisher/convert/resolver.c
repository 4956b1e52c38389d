#include "recorder/finisher/convert/resolver.h"

#include "recorder/finisher/binary/argument.h"
#include "recorder/finisher/binary/loops.h"
#include "recorder/finisher/journal/records.h"
#include "recorder/finisher/symbols/spelling.h"

#include <inttypes.h>
#include <string.h>

struct resolver {
    struct definitions *definitions;
    GHashTable *modules; /* by their records, which are equal in all processes that loaded the same file */
    uint32_t loop_depth;
};

struct named_module {
    const char *name;
    bool is_system;
    GHashTable *calls;  /* the addresses from which recorded calls were made */
    GHashTable *frames; /* by address */
    GHashTable *frames_with_loops;
    GHashTable *bodies;
    /* These are opened when they are first needed. */
    struct source_index *sources;
    struct binary *binary; /* stays NULL if it cannot be trusted */
    struct loop_finder *loops;
};

static void named_module_free(void *data)
{
    struct named_module *module = data;
    g_clear_pointer(&module->loops, loop_finder_free);
    g_clear_pointer(&module->sources, source_index_free);
    g_clear_pointer(&module->binary, binary_close);
    g_hash_table_unref(module->calls);
    g_hash_table_unref(module->frames);
    g_hash_table_unref(module->frames_with_loops);
    g_hash_table_unref(module->bodies);
    g_free(module);
}

struct resolver *resolver_new(struct definitions *definitions, uint32_t loop_depth)
{
    struct resolver *resolver = g_new(struct resolver, 1);
    *resolver = (struct resolver){.definitions = definitions,
                                  .loop_depth = loop_depth,
                                  .modules = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                                   (GDestroyNotify)g_bytes_unref, named_module_free)};
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    g_hash_table_unref(resolver->modules);
    g_free(resolver);
}

static struct named_module *resolver_find_module(struct resolver *resolver, const struct journal_module *record)
{
    g_autoptr(GBytes) key = g_bytes_new(record, record ? record_size(&record->head) : 0);
    struct named_module *module = g_hash_table_lookup(resolver->modules, key);
    if (!module) {
        module = g_new0(struct named_module, 1);
        module->name = g_intern_string(record ? basename(record->path) : "[unknown]");
        module->frames_with_loops = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        module->bodies = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        module->calls = g_hash_table_new(NULL, NULL);
        module->frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        g_hash_table_insert(resolver->modules, g_steal_pointer(&key), module);
    }
    return module;
}

/* The C library and the languages' runtimes. */
static bool module_is_system(const char *name)
{
    return g_regex_match_simple(
        "^(lib(c|m|mvec|pthread|rt|dl|gcc_s|stdc\\+\\+|c\\+\\+(abi)?|gfortran)|ld-linux[-\\w]*|linux-vdso)"
        "(-[\\d.]+)?\\.so|^\\[vdso]",
        name, 0, 0);
}

static struct named_module *resolver_open_module(struct resolver *resolver, const struct journal_module *record)
{
    struct named_module *module = resolver_find_module(resolver, record);
    if (!module->sources) {
        module->binary = record ? binary_open(record, true) : NULL;
        module->is_system = module_is_system(module->name);
        module->sources = source_index_new(module->binary ? module->binary->module : NULL);
    }
    return module;
}

void resolver_list_nameless(struct resolver *resolver, const GPtrArray *modules, GPtrArray *sentences)
{
    for (guint i = 0; i < modules->len; i++) {
        const struct named_module *module = resolver_find_module(resolver, modules->pdata[i]);
        if (module->sources && !module->binary)
            g_ptr_array_add(sentences, g_strdup_printf("the functions of %s have no names, as that file was unreadable "
                                                       "or had changed when the archive was written",
                                                       module->name));
    }
}

void resolver_note_call(struct resolver *resolver, const struct journal_module *record, uint64_t address)
{
    g_hash_table_add(resolver_find_module(resolver, record)->calls, GSIZE_TO_POINTER(address));
}

static OTF2_RegionRef function_define(struct definitions *definitions, const struct named_module *module,
                                      const char *symbol, const char *anonymous, const struct source_frame *source,
                                      bool is_inlined)
{
    static const char *const descriptions[2][2] = {{NULL, "system"}, {"inlined", "inlined, system"}};
    g_autofree char *stripped = symbol ? symbol_strip(symbol) : g_strdup(anonymous);
    g_autofree char *name = symbol ? symbol_demangle(stripped, module->binary, source) : g_strdup(anonymous);
    struct region_description description = {name,
                                             stripped,
                                             source->function_file,
                                             source->function_line,
                                             OTF2_REGION_ROLE_FUNCTION,
                                             OTF2_PARADIGM_SAMPLING,
                                             descriptions[is_inlined][module->is_system]};
    return region_define(definitions, &description);
}

static const char *frame_label(const struct named_frame *named, const char *module_name,
                               const struct journal_frame *frame)
{
    g_autofree char *label = NULL;
    if (named->file)
        label = g_strdup_printf("%s:%u", basename(named->file), named->line);
    else if (named->symbol)
        label = symbol_label(named->symbol, frame->address - frame->function);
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
static void sources_correct_construct(GArray *sources, const struct named_module *module, uint64_t address)
{
    struct source_frame body = source_argument_find(module->sources, module->binary->module, address);
    if (!body.file || !body.symbol || !strstr(body.symbol, "._omp_fn."))
        return;
    for (guint count = sources->len; count > 0; count--) {
        const char *symbol = count == 1 ? binary_find_symbol(module->binary, address)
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

static GArray *frame_resolve(struct definitions *definitions, const struct named_module *module,
                             const struct journal_frame *frame, struct source_place place, bool calls_openmp)
{
    const struct binary *binary = module->binary;
    g_autoptr(GArray) sources = source_place_list_frames(place);
    if (binary && calls_openmp)
        sources_correct_construct(sources, module, frame->address);
    g_autofree char *anonymous = g_strdup_printf("%s+0x%" PRIx64, module->name, frame->function);
    GArray *named = g_array_new(FALSE, FALSE, sizeof(struct named_frame));
    for (guint i = 0; i < sources->len; i++) {
        const struct source_frame *source = &g_array_index(sources, struct source_frame, i);
        /* For a function with internal linkage, only the symbol table has the qualified name. */
        const char *symbol = i == 0 && binary ? binary_find_symbol(binary, frame->address) : NULL;
        struct named_frame result = {.symbol = g_intern_string(symbol ? symbol : source->symbol),
                                     .file = source->line > 0 ? g_intern_string(source->file) : NULL,
                                     .line = source->line};
        result.region = function_define(definitions, module, result.symbol, anonymous, source, i > 0);
        result.label = frame_label(&result, module->name, frame);
        result.position = position_define(definitions, source->file, source->line);
        g_array_append_val(named, result);
    }
    return named;
}

const GArray *resolver_name_frame(struct resolver *resolver, const struct journal_module *record,
                                  const struct journal_frame *frame, bool calls_openmp)
{
    struct named_module *module = resolver_open_module(resolver, record);
    GArray *named = g_hash_table_lookup(module->frames, GSIZE_TO_POINTER(frame->address));
    if (!named) {
        named = frame_resolve(resolver->definitions, module, frame, source_place_find(module->sources, frame->address),
                              calls_openmp);
        g_hash_table_insert(module->frames, GSIZE_TO_POINTER(frame->address), named);
    }
    return named;
}

char *resolver_name_function(struct resolver *resolver, const struct journal_module *record, uint64_t address)
{
    const struct named_module *module = resolver_open_module(resolver, record);
    const char *symbol = module->binary ? binary_find_symbol(module->binary, address) : NULL;
    return symbol ? symbol_name_briefly(symbol, NULL) : g_strdup(module->name);
}

struct named_frame resolver_name_body(struct resolver *resolver, const struct journal_module *record,
                                      const struct journal_frame *frame)
{
    struct named_module *module = resolver_open_module(resolver, record);
    struct named_frame *named = g_hash_table_lookup(module->bodies, GSIZE_TO_POINTER(frame->address));
    if (!named) {
        struct source_frame start = source_start_find(module->sources, frame->address);
        named = g_new(struct named_frame, 1);
        *named = (struct named_frame){.file = g_intern_string(start.file), .line = start.line};
        named->label = frame_label(named, module->name, frame);
        g_hash_table_insert(module->bodies, GSIZE_TO_POINTER(frame->address), named);
    }
    return *named;
}

static struct named_frame loop_name(struct definitions *definitions, const struct named_module *module,
                                    const struct source_loop *loop)
{
    const struct symbol *function = binary_find_function(module->binary, loop->header);
    struct named_frame named = {.symbol = function ? g_intern_string(function->name) : NULL,
                                .file = loop->place.file,
                                .line = loop->place.line};
    struct journal_frame header = {.address = loop->header, .function = function ? function->span.start : 0};
    named.label = frame_label(&named, module->name, &header);
    g_autofree char *name = g_strconcat("loop at ", named.label, NULL);
    struct region_description region = {.name = name,
                                        .file = named.file,
                                        .line = named.line,
                                        .role = OTF2_REGION_ROLE_LOOP,
                                        .paradigm = OTF2_PARADIGM_SAMPLING};
    named.region = region_define(definitions, &region);
    named.symbol = NULL;
    return named;
}

/* Each loop goes beneath the function, inlined or not, whose source has it, and takes over that frame's position. */
static GArray *frame_resolve_in_loops(struct definitions *definitions, const struct named_module *module,
                                      const struct journal_frame *frame, const GArray *loops)
{
    /* An instruction that was moved into an inlined function's loop counts as the loop's own. */
    struct source_place innermost = g_array_index(loops, struct source_loop, loops->len - 1).place;
    struct source_place place = source_place_find(module->sources, frame->address);
    GArray *named = frame_resolve(definitions, module, frame,
                                  source_scope_holds(innermost.scope, place.scope) ? place : innermost, false);
    for (guint i = 0; i < loops->len; i++) {
        const struct source_loop *loop = &g_array_index(loops, struct source_loop, i);
        guint index = source_scope_depth(loop->place.scope) + i;
        struct named_frame *outer = &g_array_index(named, struct named_frame, index);
        struct named_frame inner = loop_name(definitions, module, loop);
        inner.position = outer->position;
        outer->position = position_define(definitions, inner.file, inner.line);
        g_array_insert_val(named, index + 1, inner);
    }
    return named;
}

const GArray *resolver_name_frame_and_loops(struct resolver *resolver, const struct journal_module *record,
                                            const struct journal_frame *frame, bool calls_openmp)
{
    struct named_module *module = resolver_open_module(resolver, record);
    void *key = GSIZE_TO_POINTER(frame->address);
    GArray *named = g_hash_table_lookup(module->frames_with_loops, key);
    if (named)
        return named;

    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(struct source_loop));
    if (resolver->loop_depth > 0 && module->binary && !g_hash_table_contains(module->calls, key)) {
        if (!module->loops)
            module->loops = loop_finder_new(module->binary, module->sources, module->calls);
        loops_find(module->loops, frame->address, resolver->loop_depth, loops);
    }
    named = loops->len > 0 ? frame_resolve_in_loops(resolver->definitions, module, frame, loops)
                           : g_array_ref((GArray *)resolver_name_frame(resolver, record, frame, calls_openmp));
    g_hash_table_insert(module->frames_with_loops, key, named);
    return named;
}
