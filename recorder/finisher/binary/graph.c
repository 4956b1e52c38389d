#include "recorder/finisher/binary/graph.h"

#include "recorder/finisher/binary/code.h"

enum { EPILOGUE_DISTANCE_MAX = 3 };

/* The jumps to an instruction of the same function. Any other is a tail call. */
static GArray *jumps_list(GArray *instructions, struct machine *machine)
{
    GArray *jumps = code_list_jumps(instructions, machine);
    for (guint i = jumps->len; i-- > 0;) {
        uint64_t to = g_array_index(jumps, struct jump, i).to;
        const struct instruction *target = spans_find(instructions, to);
        if (!target || target->span.start != to)
            g_array_remove_index_fast(jumps, i);
    }
    return jumps;
}

static bool spans_adjoin(struct span first, struct span second)
{
    return first.start + first.size == second.start;
}

static void graph_cut_blocks(struct graph *graph, const GArray *jumps, uint64_t entry)
{
    g_autoptr(GHashTable) targets = g_hash_table_new(NULL, NULL);
    g_hash_table_add(targets, GSIZE_TO_POINTER(entry));
    for (guint i = 0; i < jumps->len; i++)
        g_hash_table_add(targets, GSIZE_TO_POINTER(g_array_index(jumps, struct jump, i).to));

    struct block *open = NULL;
    for (guint i = 0; i < graph->instructions->len; i++) {
        const struct instruction *instruction = &g_array_index(graph->instructions, struct instruction, i);
        if (!open || !spans_adjoin(open->span, instruction->span) ||
            g_hash_table_contains(targets, GSIZE_TO_POINTER(instruction->span.start))) {
            struct block block = {.span.start = instruction->span.start,
                                  .first = instruction,
                                  .successors = g_ptr_array_new(),
                                  .predecessors = g_ptr_array_new()};
            g_array_append_val(graph->blocks, block);
            open = graph_block(graph, graph->blocks->len - 1);
        }
        open->last = instruction;
        open->span.size += instruction->span.size;
        if (instruction->flow != FLOW_NEXT && instruction->flow != FLOW_CALL)
            open = NULL;
    }
}

static void block_reach(struct block *start)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_add(pending, start);
    while (pending->len > 0) {
        struct block *block = g_ptr_array_steal_index(pending, pending->len - 1);
        if (!block->is_reachable)
            g_ptr_array_extend(pending, block->successors, NULL, NULL);
        block->is_reachable = true;
    }
}

static bool block_is_padding(const struct block *block)
{
    for (const struct instruction *instruction = block->first; instruction <= block->last; instruction++)
        if (instruction->work != WORK_NONE)
            return false;
    return true;
}

/* Whether it ends in a computed jump with no known table, which is not a tail call either. */
static bool block_jumps_blindly(const struct block *block)
{
    if (block->last->flow != FLOW_COMPUTED_JUMP || block->successors->len > 0)
        return false;
    for (ptrdiff_t distance = 1; distance <= MIN(EPILOGUE_DISTANCE_MAX, block->last - block->first); distance++)
        if (block->last[-distance].work == WORK_EPILOGUE)
            return false;
    return true;
}

/* Code that nothing else leads to must be the target of such jumps. The first stands for all, to keep the edges few. */
static void graph_link_blind_jumps(struct graph *graph)
{
    struct block *hub = NULL;
    for (guint i = 0; i < graph->blocks->len && !hub; i++)
        if (graph_block(graph, i)->is_reachable && block_jumps_blindly(graph_block(graph, i)))
            hub = graph_block(graph, i);
    if (!hub)
        return;
    for (guint i = 0; i < graph->blocks->len; i++) {
        struct block *block = graph_block(graph, i);
        if (block != hub && block_jumps_blindly(block))
            g_ptr_array_add(block->successors, hub);
    }
    for (guint i = 0; i < graph->blocks->len; i++) {
        struct block *block = graph_block(graph, i);
        if (!block->is_reachable && !block_is_padding(block)) {
            g_ptr_array_add(hub->successors, block);
            block_reach(block);
        }
    }
}

static void graph_link_predecessors(struct graph *graph)
{
    for (guint i = 0; i < graph->blocks->len; i++) {
        struct block *block = graph_block(graph, i);
        for (guint k = block->successors->len; k-- > 0;) {
            struct block *successor = block->successors->pdata[k];
            if (successor->is_reachable == block->is_reachable)
                g_ptr_array_add(successor->predecessors, block);
            else
                g_ptr_array_remove_index_fast(block->successors, k);
        }
    }
}

void graph_build(struct graph *graph, GArray *instructions, uint64_t entry, struct machine *machine)
{
    *graph = (struct graph){instructions, g_array_new(FALSE, FALSE, sizeof(struct block)), NULL};
    g_autoptr(GArray) jumps = jumps_list(instructions, machine);
    graph_cut_blocks(graph, jumps, entry);

    for (guint i = 0; i < jumps->len; i++) {
        const struct jump *jump = &g_array_index(jumps, struct jump, i);
        struct block *from = spans_find(graph->blocks, jump->from);
        g_ptr_array_add(from->successors, spans_find(graph->blocks, jump->to));
    }
    for (guint i = 0; i + 1 < graph->blocks->len; i++) {
        struct block *block = graph_block(graph, i);
        enum flow flow = block->last->flow;
        if ((flow == FLOW_NEXT || flow == FLOW_CALL || flow == FLOW_BRANCH) &&
            spans_adjoin(block->span, block[1].span) && block[1].span.start != entry)
            g_ptr_array_add(block->successors, block + 1);
    }

    struct block *first = spans_find(graph->blocks, entry);
    graph->entry = first;
    if (first)
        block_reach(first);
    graph_link_blind_jumps(graph);
    graph_link_predecessors(graph);
}

void graph_clear(struct graph *graph)
{
    for (guint i = 0; i < graph->blocks->len; i++) {
        g_ptr_array_unref(graph_block(graph, i)->successors);
        g_ptr_array_unref(graph_block(graph, i)->predecessors);
    }
    g_array_unref(graph->blocks);
    g_array_unref(graph->instructions);
}
