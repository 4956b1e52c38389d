/*
 * Debug information does not describe loops, so they are inferred from two kinds of evidence.
 *
 * 1. The tests that end or repeat a loop. The first of their lines is the loop statement's, or that of an exit.
 * 2. A test that the vectoriser has made has no line, and seems to belong to the statement before it. Such a loop is
 *    known by its guard: a branch outside it, at the last line before its body, that skips it or leads to its
 *    remainder.
 */
#include "recorder/finisher/binary/origins.h"

#include <string.h>

/* How many lines a loop's guard may come before its body, and how many blocks from its header. */
enum { GUARD_LINES_MAX = 12, GUARD_BLOCKS_MAX = 256 };
/* How many instructions a call may come before the branch on its result. */
enum { CALL_DISTANCE_MAX = 6 };

struct analysis {
    const struct graph *graph;
    struct source_index *sources;
    struct source_place *origins;
    struct source_place entry; /* GCC starts the function of an OpenMP construct at its directive */
};

static struct source_place instruction_place(const struct analysis *analysis, const struct instruction *instruction)
{
    return source_place_find(analysis->sources, instruction->span.start);
}

/* Whether the block ends in a branch whose line is its own, and not left over from arithmetic before it. */
static bool block_has_own_test(const struct analysis *analysis, const struct block *block)
{
    struct source_place place = instruction_place(analysis, block->last);
    if (block->last->flow != FLOW_BRANCH || place.line == 0)
        return false;
    for (const struct instruction *before = block->last; before-- > block->first;) {
        struct source_place earlier = instruction_place(analysis, before);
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

static void places_add_tests(GArray *places, const struct analysis *analysis, const struct loop *loop)
{
    for (guint i = 0; i < loop->blocks->len; i++) {
        const struct block *block = loop->blocks->pdata[i];
        if (block_controls(block, loop) && block_has_own_test(analysis, block))
            places_add(places, instruction_place(analysis, block->last));
    }
}

/* The places of the arithmetic and the jumps, or of all instructions. The rest may have been moved in from anywhere. */
static void places_add_body(GArray *places, const struct analysis *analysis, const struct loop *loop, bool all)
{
    for (guint i = 0; i < loop->blocks->len; i++) {
        const struct block *block = loop->blocks->pdata[i];
        for (const struct instruction *instruction = block->first; instruction <= block->last; instruction++)
            if (all || instruction->work == WORK_VECTOR || instruction->flow != FLOW_NEXT)
                places_add(places, instruction_place(analysis, instruction));
    }
}

/* Returns whether they are the places of its tests, and not of its body. */
static bool places_add_evidence(GArray *places, const struct analysis *analysis, const struct loop *loop)
{
    places_add_tests(places, analysis, loop);
    if (places->len > 0)
        return true;
    places_add_body(places, analysis, loop, false);
    if (places->len == 0)
        places_add_body(places, analysis, loop, true);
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
static const struct source_scope *loop_find_scope(const struct analysis *analysis, const struct loop *loop)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct source_place));
    places_add_evidence(places, analysis, loop);
    const struct source_scope *scope = NULL;
    for (guint i = 0; i < places->len; i++) {
        const struct source_scope *next = g_array_index(places, struct source_place, i).scope;
        scope = i == 0 ? next : source_scopes_join(scope, next);
    }
    g_array_set_size(places, 0);
    if (source_scope_depth(scope) > 0)
        places_add_body(places, analysis, loop, true);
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
static bool block_is_version(const struct analysis *analysis, const struct block *block, struct source_place body)
{
    for (const struct instruction *instruction = block->first; instruction <= block->last; instruction++)
        if (instruction->work == WORK_VECTOR &&
            source_place_lift(instruction_place(analysis, instruction), body.scope).line == body.line)
            return true;
    return false;
}

/* The line after which the loop must start: that of the loop around it, or of its function. */
static int loop_find_floor(const struct analysis *analysis, const struct loop *loop, struct source_place place)
{
    const struct source_place *parent = loop->parent ? &analysis->origins[loop->parent->number] : NULL;
    bool is_own_file = place.scope && place.scope->function.function_file == place.file;
    int start = is_own_file ? place.scope->function.function_line : 0;
    bool is_in_function = parent && start > 0 && start <= parent->line && parent->line <= place.line;
    if (parent && parent->file == place.file && (parent->scope == place.scope || is_in_function))
        return parent->line;
    if (is_own_file)
        return start - 1;
    /* The function of an OpenMP construct has no declaration. */
    struct source_place entry = analysis->entry;
    return entry.scope == place.scope && entry.file == place.file ? entry.line - 1 : 0;
}

/*
 * The line of the loop's guard, or 0. The branches of the remainder, which follow
 * the loop, are the best sign: those before it may belong to an if statement.
 */
static int loop_find_guard(const struct analysis *analysis, const struct loop *loop, struct source_place body)
{
    guint header = loop->header - graph_block(analysis->graph, 0);
    guint end = MIN(header + GUARD_BLOCKS_MAX, analysis->graph->blocks->len);
    int nearest = 0, of_remainder = 0;
    int floor = MAX(loop_find_floor(analysis, loop, body), body.line - GUARD_LINES_MAX);
    for (guint i = header - MIN(header, GUARD_BLOCKS_MAX); i < end; i++) {
        const struct block *block = graph_block(analysis->graph, i);
        struct source_place place = source_place_lift(instruction_place(analysis, block->last), body.scope);
        if (loop_holds(loop, block) || place.scope != body.scope || place.file != body.file || place.line > body.line)
            continue;
        if (block->loop == loop->parent && block_has_own_test(analysis, block)) {
            nearest = MAX(nearest, place.line);
            if (i > header && place.line < body.line)
                of_remainder = MAX(of_remainder, place.line);
        } else if (block->loop && !loop_holds(block->loop, loop->header) && block_controls(block, block->loop) &&
                   place.line < body.line && !block_is_version(analysis, block, body)) {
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
        bool tests_result = block->last->work == WORK_RESULT_TEST;
        for (ptrdiff_t distance = 1; distance <= MIN(CALL_DISTANCE_MAX, block->last - block->first); distance++) {
            tests_result |= block->last[-distance].work == WORK_RESULT_TEST;
            if (block->last[-distance].flow == FLOW_CALL && tests_result && block_controls(block, loop))
                return true;
        }
    }
    return false;
}

/* Whether it is an outermost loop of the function that GCC makes of an OpenMP construct. */
static bool loop_may_be_shared(const struct analysis *analysis, const struct loop *loop)
{
    const struct source_scope *scope = analysis->origins[loop->number].scope;
    return !loop->parent && scope && scope->function.symbol && strstr(scope->function.symbol, "._omp_fn.") &&
           !loop_is_driven_by_call(loop);
}

/* Whether it is a second version of the directive's loop, within the first. Its test has the directive's line. */
static bool loop_repeats_shared(const struct analysis *analysis, const struct loop *loop)
{
    struct source_place place = analysis->origins[loop->number];
    return loop->parent && loop_may_be_shared(analysis, loop->parent) && place.file == analysis->entry.file &&
           place.line == analysis->entry.line;
}

static struct source_place loop_find_place(const struct analysis *analysis, const struct loop *loop,
                                           const struct source_scope *scope)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(struct source_place));
    bool has_tests = places_add_evidence(places, analysis, loop);
    struct source_place place = places_find_first(places, scope);
    int guard = place.file && !has_tests ? loop_find_guard(analysis, loop, place) : 0;
    if (guard)
        place.line = guard;
    return place;
}

/* Whether some version of an outermost loop at that line has its own line, before that of a loop within it. */
static bool line_starts_nest(const struct analysis *analysis, const GPtrArray *loops, int line)
{
    for (guint i = 0; i < loops->len; i++) {
        const struct loop *outer = ((const struct loop *)loops->pdata[i])->parent;
        if (outer && !outer->parent && analysis->origins[outer->number].line == line &&
            analysis->origins[i].line > line)
            return true;
    }
    return false;
}

/* GCC gives the loop of an OpenMP directive no line, so it seems to start where the loop within it does. */
static void shared_loop_separate(const struct analysis *analysis, const GPtrArray *loops, const struct loop *shared,
                                 const struct loop *inner)
{
    struct source_place *outer = &analysis->origins[shared->number], *own = &analysis->origins[inner->number];
    struct source_place start = source_place_lift(*own, outer->scope);
    if (start.file == outer->file && start.line <= outer->line && start.line - 1 > analysis->entry.line &&
        !line_starts_nest(analysis, loops, outer->line)) {
        outer->line = start.line - 1;
        *own = loop_find_place(analysis, inner, own->scope);
    }
}

struct source_place *origins_find(const struct graph *graph, const GPtrArray *loops, struct source_index *sources)
{
    struct analysis analysis = {graph, sources, g_new0(struct source_place, loops->len),
                                source_place_find(sources, graph->entry->first->span.start)};
    struct source_place *origins = analysis.origins;
    for (guint i = 0; i < loops->len; i++)
        origins[i].scope = loop_find_scope(&analysis, loops->pdata[i]);
    for (guint i = loops->len; i-- > 0;) {
        const struct loop *parent = ((const struct loop *)loops->pdata[i])->parent;
        if (parent)
            origins[parent->number].scope = source_scopes_join(origins[parent->number].scope, origins[i].scope);
    }
    for (guint i = 0; i < loops->len; i++) {
        const struct loop *loop = loops->pdata[i];
        origins[i] = loop_find_place(&analysis, loop, origins[i].scope);
        if (loop_may_be_shared(&analysis, loop) && origins[i].line == analysis.entry.line)
            origins[i].line++;
    }
    for (guint i = 0; i < loops->len; i++) {
        const struct loop *loop = loops->pdata[i];
        const struct loop *parent = loop->parent;
        if (parent && loop_may_be_shared(&analysis, parent)) {
            shared_loop_separate(&analysis, loops, parent, loop);
        } else if (parent && loop_repeats_shared(&analysis, parent)) {
            shared_loop_separate(&analysis, loops, parent->parent, loop);
            origins[parent->number] = origins[parent->parent->number];
        }
    }
    return origins;
}
