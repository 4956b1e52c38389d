/*
 * A loop is a strongly connected component, and the loops within it are those that remain without its header. A
 * component with one entry is a natural loop, since that entry dominates it. One with several, which jump threading and
 * goto leave behind, has no such block and would escape a search by dominators; here it is a loop all the same.
 */
#include "recorder/finisher/binary/nest.h"

/* Each level takes one pass over the graph. */
enum { LEVELS_MAX = 48 };

/* The state of Tarjan's algorithm for a block. */
struct visit {
    guint order, lowest; /* from 1 */
    guint next_edge;
    bool is_stacked;
};

struct search {
    struct graph *graph;
    GPtrArray *loops;
    struct visit *visits;
    guint visit_count;
    GPtrArray *stack; /* the blocks whose component is still open */
    GPtrArray *path;  /* in place of recursion, which a large function would overflow */
};

static void loop_free(void *data)
{
    struct loop *loop = data;
    g_ptr_array_unref(loop->blocks);
    g_free(loop);
}

static struct visit *search_visit(const struct search *search, const struct block *block)
{
    return &search->visits[block - graph_block(search->graph, 0)];
}

static guint block_count_returns(const struct block *block)
{
    guint count = 0;
    for (guint i = 0; i < block->predecessors->len; i++)
        count += ((const struct block *)block->predecessors->pdata[i])->loop == block->loop;
    return count;
}

/* Of several entries, one with many edges from within is likely the header of an inner loop, which must survive. */
static const struct block *component_choose_header(const struct graph *graph, struct block **blocks, guint count)
{
    const struct block *header = blocks[0];
    guint fewest = G_MAXUINT;
    for (guint i = 0; i < count; i++) {
        guint returns = block_count_returns(blocks[i]);
        if ((returns < blocks[i]->predecessors->len || blocks[i] == graph->entry) && returns < fewest) {
            header = blocks[i];
            fewest = returns;
        }
    }
    return header;
}

static bool block_is_header(const struct block *block)
{
    return block->loop && block->loop->header == block;
}

static void search_close_component(struct search *search, struct block *root)
{
    guint first = search->stack->len;
    do
        search_visit(search, search->stack->pdata[--first])->is_stacked = false;
    while (search->stack->pdata[first] != root);

    struct block **blocks = (struct block **)search->stack->pdata + first;
    guint count = search->stack->len - first;
    if (count > 1 || (!block_is_header(root) && g_ptr_array_find(root->successors, root, NULL))) {
        struct loop *loop = g_new(struct loop, 1);
        *loop = (struct loop){.parent = root->loop, .number = search->loops->len, .blocks = g_ptr_array_new()};
        g_ptr_array_add(search->loops, loop);
        for (guint i = 0; i < count; i++)
            blocks[i]->loop = loop;
        loop->header = component_choose_header(search->graph, blocks, count);
    }
    g_ptr_array_set_size(search->stack, (gint)first);
}

static void search_enter(struct search *search, struct block *block)
{
    search->visit_count++;
    *search_visit(search, block) = (struct visit){search->visit_count, search->visit_count, 0, true};
    g_ptr_array_add(search->stack, block);
    g_ptr_array_add(search->path, block);
}

/* Follows only the edges within one loop, and none to its header. */
static void search_from(struct search *search, struct block *start)
{
    search_enter(search, start);
    while (search->path->len > 0) {
        struct block *block = search->path->pdata[search->path->len - 1];
        struct visit *visit = search_visit(search, block);
        if (visit->next_edge == block->successors->len) {
            g_ptr_array_remove_index(search->path, search->path->len - 1);
            if (visit->lowest == visit->order)
                search_close_component(search, block);
            continue;
        }
        struct block *successor = block->successors->pdata[visit->next_edge];
        const struct visit *reached = search_visit(search, successor);
        bool is_followed = successor->loop == block->loop && !block_is_header(successor);
        if (is_followed && !reached->order) {
            search_enter(search, successor);
            continue;
        }
        if (is_followed && reached->is_stacked)
            visit->lowest = MIN(visit->lowest, reached->lowest);
        visit->next_edge++;
    }
}

/* Searches the loops that are numbered from `first`, or else the function. Returns whether it has found more. */
static bool search_level(struct search *search, guint first)
{
    guint known = search->loops->len;
    g_autofree struct visit *visits = g_new0(struct visit, search->graph->blocks->len);
    search->visits = visits;
    for (guint i = 0; i < search->graph->blocks->len; i++) {
        struct block *block = graph_block(search->graph, i);
        if (!visits[i].order && (block->loop ? block->loop->number >= first : known == 0))
            search_from(search, block);
    }
    search->visits = NULL;
    return search->loops->len > known;
}

GPtrArray *nest_find(struct graph *graph)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    struct search search = {
        .graph = graph, .loops = g_ptr_array_new_with_free_func(loop_free), .stack = stack, .path = path};
    for (guint level = 0, first = 0; level < LEVELS_MAX; level++) {
        guint known = search.loops->len;
        if (!search_level(&search, first))
            break;
        first = known;
    }
    for (guint i = 0; i < graph->blocks->len; i++)
        if (graph_block(graph, i)->loop)
            g_ptr_array_add(graph_block(graph, i)->loop->blocks, graph_block(graph, i));
    return search.loops;
}
