/*
 * Debug information does not describe loops, so they are inferred from three witnesses.
 *
 * 1. The tests that end or repeat a loop. The first of their lines is the loop statement's, or that of an exit.
 * 2. A test that the vectoriser has made has no line, and seems to belong to the statement before it. Such a loop is
 *    known by its guard: a branch outside it, at the last line before its body, that skips it or leads to its
 * remainder.
 * 3. The source text, if it is at hand, says which loop statement holds that line.
 */
#include "recorder/finisher/binary/origins.h"

/* How many lines a loop's guard may come before its body, and how many blocks from its header. */
enum { GUARD_LINES_MAX = 12, GUARD_BLOCKS_MAX = 256 };
/* How many instructions a call may come before the branch on its result. */
enum { CALL_DISTANCE_MAX = 6 };

struct witnesses {
    const struct graph *graph;
    struct source_index *sources;
    struct statement_index *statements;
    struct source_place *origins;
};

static struct source_place instruction_place(const struct witnesses *witnesses, const struct instruction *instruction)
{
    return source_place_find(witnesses->sources, instruction->span.start);
}

/* Whether the block ends in a branch whose line is its own, and not left over from arithmetic before it. */
static bool block_has_own_test(const struct witnesses *witnesses, const struct block *block)
{
    struct source_place place = instruction_place(witnesses, block->last);
    if (block->last->flow != FLOW_BRANCH || place.line == 0)
        return false;
    for (const struct instruction *before = block->last; before-- > block->first;) {
        struct source_place earlier = instruction_place(witnesses, before);
        if (earlier.line != place.line || earlier.file != place.file || before->work == WORK_FLOAT_COMPARISON)
            return true;
        if (before->work == WORK_VECTOR)
            return false;
    }
    return true;
}

static bool block_controls(const struct block *block, const struct loop *loop)
{
    for (guint i = 0; i < block->successors->len; i++)
        if (block->successors->pdata[i] == loop->header || !loop_holds(loop, block->successors->pdata[i]))
            return true;
    return false;
}

static void places_add(GArray *places, struct source_place place)
{
    if (place.file && place.line > 0)
        g_array_append_val(places, place);
}

static void places_add_tests(GArray *places, const struct witnesses *witnesses, const struct loop *loop)
{
    for (guint i = 0; i < loop->blocks->len; i++) {
        const struct block *block = loop->blocks->pdata[i];
        if (block_controls(block, loop) && block_has_own_test(witnesses, block))
            places_add(places, instruction_place(witnesses, block->last));
    }
}

/* The places of the arithmetic and the jumps, or of all instructions. The rest may have been moved in from anywhere. */
static void places_add_body(GArray *places, const struct witnesses *witnesses, const struct loop *loop, bool all)
{
    for (guint i = 0; i < loop->blocks->len; i++) {
        const struct block *block = loop->blocks->pdata[i];
        for (const struct instruction *instruction = block->first; instruction <= block->last; instruction++)
            if (all || instruction->work == WORK_VECTOR || instruction->flow != FLOW_NEXT)
                places_add(places, instruction_place(witnesses, instruction));
    }
}

/* Returns whether they are the places of its tests, and not of its body. */
static bool places_add_evidence(GArray *places, const struct witnesses *witnesses, const struct loop *loop)
{
    places_add_tests(places, witnesses, loop);
    if (places->len > 0)
        return true;
    places_add_body(places, witnesses, loop, false);
    if (places->len == 0)
        places_add_body(places, witnesses, loop, true);
    return false;
}

static guint places_count_within(const GArray *places, const struct source_scope *scope)
{
    guint count = 0;
    for (guint i = 0; i < places->len; i++)
        count += source_scope_holds(scope, g_array_index(places, struct source_place, i).scope);
    return count;
}

/* A test may lie in an inlined function that is only called by the loop; then most of the loop lies outside that. */
static const struct source_scope *loop_find_scope(const struct witnesses *witnesses, const struct loop *loop)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct source_place));
    places_add_evidence(places, witnesses, loop);
    const struct source_scope *scope = NULL;
    for (guint i = 0; i < places->len; i++) {
        const struct source_scope *next = g_array_index(places, struct source_place, i).scope;
        scope = i == 0 ? next : source_scopes_join(scope, next);
    }
    g_array_set_size(places, 0);
    if (source_scope_depth(scope) > 0)
        places_add_body(places, witnesses, loop, true);
    while (source_scope_depth(scope) > 0 && 2 * places_count_within(places, scope) < places->len)
        scope = scope->call.scope;
    return scope;
}

/* Lines of an included file rank after those of the function's own. */
static struct source_place places_find_first(const GArray *places, const struct source_scope *scope)
{
    const char *own_file = scope ? scope->function.function_file : NULL;
    struct source_place first = {0};
    for (guint i = 0; i < places->len; i++) {
        struct source_place place = source_place_lift(g_array_index(places, struct source_place, i), scope);
        if (place.line > 0 &&
            (!first.file || (place.file == first.file ? place.line < first.line : place.file == own_file)))
            first = place;
    }
    first.scope = scope;
    return first;
}

/* Whether the block of another loop has code of this loop's body too, and so is of another version of it. */
static bool block_is_version(const struct witnesses *witnesses, const struct block *block, struct source_place body)
{
    for (const struct instruction *instruction = block->first; instruction <= block->last; instruction++)
        if (instruction->work == WORK_VECTOR &&
            source_place_lift(instruction_place(witnesses, instruction), body.scope).line == body.line)
            return true;
    return false;
}

/*
 * The line of the loop's guard, which comes after the line `floor`, or 0. The branches of the remainder, which follow
 * the loop, are the best sign: those before it may belong to an if statement.
 */
static int loop_find_guard(const struct witnesses *witnesses, const struct loop *loop, struct source_place body,
                           int floor)
{
    guint header = loop->header - graph_block(witnesses->graph, 0);
    guint end = MIN(header + GUARD_BLOCKS_MAX, witnesses->graph->blocks->len);
    int nearest = 0, of_remainder = 0;
    floor = MAX(floor, body.line - GUARD_LINES_MAX);
    for (guint i = header - MIN(header, GUARD_BLOCKS_MAX); i < end; i++) {
        const struct block *block = graph_block(witnesses->graph, i);
        struct source_place place = source_place_lift(instruction_place(witnesses, block->last), body.scope);
        if (loop_holds(loop, block) || place.scope != body.scope || place.file != body.file || place.line > body.line)
            continue;
        if (block->loop == loop->parent && block_has_own_test(witnesses, block)) {
            nearest = MAX(nearest, place.line);
            if (i > header && place.line < body.line)
                of_remainder = MAX(of_remainder, place.line);
        } else if (block->loop && !loop_holds(block->loop, loop->header) && block_controls(block, block->loop) &&
                   place.line < body.line && !block_is_version(witnesses, block, body)) {
            floor = MAX(floor, place.line);
        }
    }
    return of_remainder > floor ? of_remainder : nearest > floor ? nearest : 0;
}

/* Whether a call decides if it goes on, as for the loop that fetches the chunks of an OpenMP loop. */
static bool loop_is_driven_by_call(const struct loop *loop)
{
    for (guint i = 0; i < loop->blocks->len; i++) {
        const struct block *block = loop->blocks->pdata[i];
        bool tests_result = false;
        for (ptrdiff_t distance = 1; distance <= MIN(CALL_DISTANCE_MAX, block->last - block->first); distance++) {
            tests_result |= block->last[-distance].work == WORK_RESULT_TEST;
            if (block->last[-distance].flow == FLOW_CALL && tests_result && block_controls(block, loop))
                return true;
        }
    }
    return false;
}

/* The line after which the loop must start: that of the loop around it, or of its function. */
static int loop_find_floor(const struct witnesses *witnesses, const struct loop *loop, struct source_place place)
{
    const struct source_place *parent = loop->parent ? &witnesses->origins[loop->parent->number] : NULL;
    bool is_own_file = place.scope && place.scope->function.function_file == place.file;
    int start = is_own_file ? place.scope->function.function_line : 0;
    bool is_in_function = parent && start > 0 && start <= parent->line && parent->line <= place.line;
    if (parent && parent->file == place.file && (parent->scope == place.scope || is_in_function))
        return parent->line;
    if (is_own_file)
        return start - 1;
    /* GCC gives the body of an OpenMP construct no declaration, but starts it at the directive. */
    struct source_place entry = instruction_place(witnesses, witnesses->graph->entry->first);
    return entry.scope == place.scope && entry.file == place.file ? entry.line - 1 : 0;
}

/*
 * GCC gives the loop of an OpenMP directive no line, so that it seems to belong to its body, or to a function inlined
 * there. But the outermost loop within a directive must be it. Returns no file if this is not such a loop.
 */
static struct source_place loop_find_directed(const struct witnesses *witnesses, const struct loop *loop,
                                              struct source_place place)
{
    uint32_t least_depth = loop->parent ? source_scope_depth(witnesses->origins[loop->parent->number].scope) : 0;
    bool is_chunk = loop->parent && loop_is_driven_by_call(loop->parent);
    struct source_place found = {0};
    for (; place.scope && place.file && place.scope->depth >= least_depth; place = place.scope->call) {
        int floor = loop_find_floor(witnesses, loop, place) - is_chunk;
        const struct statement *statement =
            statement_find_directed(witnesses->statements, place.file, place.line, floor);
        /* Clang inlines the body into a wrapper, at the directive's line. */
        if (statement && (place.file != found.file || statement->line != found.line))
            found = (struct source_place){place.scope, place.file, statement->line};
    }
    return found;
}

static struct source_place loop_find_place(const struct witnesses *witnesses, const struct loop *loop,
                                           const struct source_scope *scope)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct source_place));
    bool has_tests = places_add_evidence(places, witnesses, loop);
    struct source_place place = places_find_first(places, scope);
    if (!place.file)
        return place;

    struct source_place directed = loop_find_directed(witnesses, loop, place);
    if (directed.file)
        return directed;

    int floor = loop_find_floor(witnesses, loop, place);
    int guard = has_tests ? 0 : loop_find_guard(witnesses, loop, place, floor);
    const struct statement *statement = guard ? statement_find(witnesses->statements, place.file, guard) : NULL;
    if (!statement || guard > statement->line || statement->last_line < place.line)
        statement = statement_find(witnesses->statements, place.file, place.line);

    /* What lies directly in the body of the loop around it is an array assignment, a macro or a goto. */
    if (statement && (statement->line > floor || place.line <= statement->line))
        place.line = statement->line;
    else if (!statement && guard)
        place.line = guard;
    return place;
}

struct source_place *origins_find(const struct graph *graph, const GPtrArray *loops, struct source_index *sources,
                                  struct statement_index *statements)
{
    struct witnesses witnesses = {graph, sources, statements, g_new0(struct source_place, loops->len)};
    struct source_place *origins = witnesses.origins;
    for (guint i = 0; i < loops->len; i++)
        origins[i].scope = loop_find_scope(&witnesses, loops->pdata[i]);
    for (guint i = loops->len; i-- > 0;) {
        const struct loop *parent = ((const struct loop *)loops->pdata[i])->parent;
        if (parent)
            origins[parent->number].scope = source_scopes_join(origins[parent->number].scope, origins[i].scope);
    }
    for (guint i = 0; i < loops->len; i++)
        origins[i] = loop_find_place(&witnesses, loops->pdata[i], origins[i].scope);
    return origins;
}
