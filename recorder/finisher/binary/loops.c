#include "recorder/finisher/binary/loops.h"

#include "recorder/finisher/binary/code.h"
#include "recorder/finisher/binary/origins.h"

struct nested_loop {
    struct source_loop source;
    const struct nested_loop *parent;
    bool holds_call;
};

struct stretch {
    struct span span;
    const struct nested_loop *loop; /* the innermost */
};

/* What is kept of a function's analysis. */
struct function {
    struct nested_loop *loops;
    GArray *stretches; /* by address; only those within loops */
};

struct loop_finder {
    struct code_reader reader;
    struct source_index *sources;
    GHashTable *calls;
    GHashTable *functions; /* by start */
    GHashTable *parts;     /* the same, by the start of any of their parts */
};

static void function_free(void *data)
{
    struct function *function = data;
    g_free(function->loops);
    g_array_unref(function->stretches);
    g_free(function);
}

struct loop_finder *loop_finder_new(const struct binary *binary, struct source_index *sources, GHashTable *calls)
{
    struct loop_finder *finder = g_new(struct loop_finder, 1);
    *finder = (struct loop_finder){.reader = code_reader_open(binary),
                                   .sources = sources,
                                   .calls = calls,
                                   .functions = g_hash_table_new_full(NULL, NULL, NULL, function_free),
                                   .parts = g_hash_table_new(NULL, NULL)};
    return finder;
}

void loop_finder_free(struct loop_finder *finder)
{
    g_hash_table_unref(finder->parts);
    g_hash_table_unref(finder->functions);
    g_hash_table_unref(finder->reader.callees);
    g_clear_pointer(&finder->reader.machine, machine_free);
    image_free(finder->reader.image);
    g_free(finder);
}

static bool loops_are_one(const struct source_loop *a, const struct source_loop *b)
{
    return a->place.file
               ? a->place.scope == b->place.scope && a->place.file == b->place.file && a->place.line == b->place.line
               : a->header == b->header;
}

/* A frame's address is the last byte of its call. */
static bool block_holds_call(const struct block *block, GHashTable *calls)
{
    for (const struct instruction *instruction = block->first; instruction <= block->last; instruction++)
        if (g_hash_table_contains(calls, GSIZE_TO_POINTER(instruction->span.start + instruction->span.size - 1)))
            return true;
    return false;
}

/* Marks the loop and those around it, with their other versions, which may lack the call or never have made it. */
static void loops_mark_call(struct nested_loop *loops, guint count, const struct nested_loop *innermost)
{
    for (const struct nested_loop *loop = innermost; loop; loop = loop->parent) {
        if (loop->holds_call)
            continue;
        for (guint i = 0; i < count; i++)
            loops[i].holds_call |= loops_are_one(&loops[i].source, &loop->source);
    }
}

static struct function *function_analyse(const struct loop_finder *finder, struct symbol symbol)
{
    struct graph graph;
    graph_build(&graph, code_read(&finder->reader, symbol), symbol.span.start, finder->reader.machine);
    g_autoptr(GPtrArray) loops = nest_find(&graph);
    g_autofree struct source_place *origins = origins_find(&graph, loops, finder->sources);

    struct function *function = g_new(struct function, 1);
    *function =
        (struct function){g_new(struct nested_loop, loops->len), g_array_new(FALSE, FALSE, sizeof(struct stretch))};
    for (guint i = 0; i < loops->len; i++) {
        const struct loop *loop = loops->pdata[i];
        function->loops[i] =
            (struct nested_loop){.source = {origins[i], loop->header->span.start},
                                 .parent = loop->parent ? &function->loops[loop->parent->number] : NULL};
    }
    for (guint i = 0; i < graph.blocks->len; i++) {
        const struct block *block = graph_block(&graph, i);
        if (!block->loop)
            continue;
        struct stretch stretch = {block->span, &function->loops[block->loop->number]};
        g_array_append_val(function->stretches, stretch);
        if (block_holds_call(block, finder->calls))
            loops_mark_call(function->loops, loops->len, stretch.loop);
    }
    graph_clear(&graph);
    return function;
}

static const struct function *function_find(struct loop_finder *finder, uint64_t address)
{
    struct symbol part = image_find_function(finder->reader.image, address);
    if (part.span.size == 0 || !finder->reader.machine)
        return NULL;
    struct function *function = g_hash_table_lookup(finder->parts, GSIZE_TO_POINTER(part.span.start));
    if (function)
        return function;

    struct symbol owner = code_find_owner(&finder->reader, part);
    function = g_hash_table_lookup(finder->functions, GSIZE_TO_POINTER(owner.span.start));
    if (!function) {
        function = function_analyse(finder, owner);
        g_hash_table_insert(finder->functions, GSIZE_TO_POINTER(owner.span.start), function);
    }
    g_hash_table_insert(finder->parts, GSIZE_TO_POINTER(part.span.start), function);
    return function;
}

/* One source loop may have become several within each other. */
static void loops_append(GArray *loops, const struct nested_loop *loop, uint32_t depth)
{
    if (!loop)
        return;
    loops_append(loops, loop->parent, depth);
    uint32_t level = 0;
    for (guint i = 0; i < loops->len; i++) {
        const struct source_loop *outer = &g_array_index(loops, struct source_loop, i);
        if (loops_are_one(outer, &loop->source))
            return;
        level += outer->place.scope == loop->source.place.scope;
    }
    if (level < depth && !loop->holds_call)
        g_array_append_val(loops, loop->source);
}

void loops_find(struct loop_finder *finder, uint64_t address, uint32_t depth, GArray *loops)
{
    const struct function *function = function_find(finder, address);
    const struct stretch *stretch = function ? spans_find(function->stretches, address) : NULL;
    if (stretch)
        loops_append(loops, stretch->loop, depth);
}
