#include "recorder/finisher/adapters/samples/objects.h"

#include "recorder/finisher/adapters/samples/heap_sites.h"
#include "recorder/finisher/adapters/samples/modules.h"

/* A stack pointer that is very far from its stack's end is on another stack. */
enum { STACK_ALIGNMENT = 4096 };
#define STACK_SIZE_MAX (UINT64_C(1) << 34)

/* As far down as the thread's samples have seen it, and from the thread's start to its last sample. */
struct stack {
    struct span span;
    uint64_t start_time, end_time;
};

struct data_objects {
    const struct process *process;
    GArray *blocks;      /* of struct journal_block: allocations and releases */
    GArray *stacks;      /* of struct stack */
    GPtrArray *nameless; /* the samples whose address is in no module */
    GHashTable *site_names;
    /* Of the file at hand. */
    GArray *spans;
    struct stack stack;
};

struct data_objects *data_objects_new(const struct process *process)
{
    struct data_objects *objects = g_new(struct data_objects, 1);
    *objects = (struct data_objects){.process = process,
                                     .blocks = g_array_new(FALSE, FALSE, sizeof(struct journal_block)),
                                     .stacks = g_array_new(FALSE, FALSE, sizeof(struct stack)),
                                     .nameless = g_ptr_array_new(),
                                     .site_names = g_hash_table_new(NULL, NULL),
                                     .spans = g_array_new(FALSE, FALSE, sizeof(struct journal_module_span))};
    return objects;
}

void data_objects_add_span(struct data_objects *objects, struct journal_module_span span)
{
    if (span.module)
        g_array_append_val(objects->spans, span);
    else
        g_array_set_size(objects->spans, 0);
}

void data_objects_add_block(struct data_objects *objects, struct journal_block block)
{
    if (block.head.kind == JOURNAL_STACK)
        objects->stack = (struct stack){.span.start = block.address, .start_time = block.time};
    else
        g_array_append_val(objects->blocks, block);
}

static const struct journal_module_span *span_find(const struct data_objects *objects, uint64_t address)
{
    for (guint i = objects->spans->len; i-- > 0;) {
        const struct journal_module_span *span = &g_array_index(objects->spans, struct journal_module_span, i);
        if (span->start <= address && address < span->end)
            return span;
    }
    return NULL;
}

static const struct data_module *span_open(const struct data_objects *objects, const struct journal_module_span *span)
{
    return data_module_open(objects->process->modules->pdata[span->module - 1]);
}

static void stack_extend(struct stack *stack, const struct journal_data_sample *record)
{
    uint64_t end = stack->span.start + stack->span.size;
    uint64_t start = (record->registers[JOURNAL_REGISTER_SP] - RED_ZONE_SIZE) / STACK_ALIGNMENT * STACK_ALIGNMENT;
    if (start < stack->span.start && end - start < STACK_SIZE_MAX)
        stack->span = (struct span){start, end - start};
    stack->end_time = record->moment.time;
}

void data_objects_add_sample(struct data_objects *objects, GArray *samples, const struct journal_data_sample *record,
                             const struct journal_frame *innermost)
{
    struct data_sample sample = {.time = record->moment.time};
    stack_extend(&objects->stack, record);
    /* The work of a runtime counts for the frame that asked for it, but its data is not the program's. */
    uint64_t interrupted = record->registers[JOURNAL_REGISTER_PC];
    const struct journal_module_span *code = span_find(objects, interrupted);
    if (code && innermost && innermost->module == code->module && innermost->address == interrupted - code->bias) {
        struct access_finder *finder = span_open(objects, code)->accesses;
        if (finder)
            sample.access = access_find(finder, record->registers, code->bias);
    }
    const struct journal_module_span *home =
        access_has_address(&sample.access) ? span_find(objects, sample.access.address) : NULL;
    if (home)
        sample.object =
            data_module_name_variable(span_open(objects, home), sample.access.address - home->bias, &sample.offset);
    g_array_append_val(samples, sample);
}

void data_objects_end_thread(struct data_objects *objects, struct data_sample *samples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (access_has_address(&samples[i].access) && !samples[i].object)
            g_ptr_array_add(objects->nameless, &samples[i]);
    /* The main thread's stack outlasts its samples. */
    if (objects->stacks->len == 0)
        objects->stack.end_time = UINT64_MAX;
    g_array_append_val(objects->stacks, objects->stack);
    objects->stack = (struct stack){0};
    g_array_set_size(objects->spans, 0);
}

/* Returns the time up to which all releases are known. */
static uint64_t releases_read(struct data_objects *objects, struct record_stream *releases)
{
    uint64_t latest = 0;
    for (const struct journal_head *head; (head = record_next(releases));) {
        if (head->kind != JOURNAL_RELEASE || record_size(head) < sizeof(struct journal_block))
            return latest;
        g_array_append_vals(objects->blocks, head, 1);
        latest = ((const struct journal_block *)head)->time;
    }
    return releases->damaged ? latest : UINT64_MAX;
}

static int numbers_compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int blocks_compare_times(const void *a, const void *b)
{
    return numbers_compare(((const struct journal_block *)a)->time, ((const struct journal_block *)b)->time);
}

static int samples_compare_times(const void *a, const void *b)
{
    return numbers_compare((*(struct data_sample *const *)a)->time, (*(struct data_sample *const *)b)->time);
}

/* Blocks that overlap are equal. */
static int blocks_compare_places(const void *a, const void *b)
{
    const struct journal_block *left = a, *right = b;
    return left->address < right->address ? -(right->address - left->address >= left->size)
                                          : left->address - right->address >= right->size;
}

static const struct journal_block *heap_find(GTree *heap, uint64_t address, uint64_t size)
{
    return g_tree_lookup(heap, &(struct journal_block){.address = address, .size = size});
}

/* A new block also ends those in its place that were freed unseen. */
static void heap_apply(GTree *heap, struct journal_block *block)
{
    for (const struct journal_block *old; (old = heap_find(heap, block->address, MAX(block->size, 1)));)
        g_tree_remove(heap, old);
    if (block->head.kind == JOURNAL_ALLOCATION && block->size > 0)
        g_tree_insert(heap, block, block);
}

static void sample_name_block(struct data_objects *objects, struct data_sample *sample,
                              const struct journal_block *block)
{
    void *key = GUINT_TO_POINTER(block->frame), *name;
    if (!g_hash_table_lookup_extended(objects->site_names, key, NULL, &name)) {
        name = (void *)heap_site_name(objects->process, block->frame);
        g_hash_table_insert(objects->site_names, key, name);
    }
    sample->object = name;
    sample->offset = sample->access.address - block->address;
}

static void sample_name_stack(const struct data_objects *objects, struct data_sample *sample)
{
    for (guint i = 0; i < objects->stacks->len && !sample->object; i++) {
        const struct stack *stack = &g_array_index(objects->stacks, struct stack, i);
        if (span_holds(stack->span, sample->access.address) && stack->start_time <= sample->time &&
            sample->time <= stack->end_time) {
            sample->object = "stack";
            sample->offset = sample->access.address - stack->span.start;
        }
    }
}

void data_objects_finish(struct data_objects *objects, struct record_stream *releases)
{
    uint64_t known_until = releases_read(objects, releases);
    g_array_sort(objects->blocks, blocks_compare_times);
    g_ptr_array_sort(objects->nameless, samples_compare_times);
    g_autoptr(GTree) heap = g_tree_new(blocks_compare_places);
    struct journal_block *blocks = (struct journal_block *)objects->blocks->data;
    for (guint i = 0, next = 0; i < objects->nameless->len; i++) {
        struct data_sample *sample = objects->nameless->pdata[i];
        for (; next < objects->blocks->len && blocks[next].time <= sample->time; next++)
            heap_apply(heap, &blocks[next]);
        const struct journal_block *block = heap_find(heap, sample->access.address, 1);
        if (block && sample->time <= known_until)
            sample_name_block(objects, sample, block);
        else
            sample_name_stack(objects, sample);
    }
    g_array_unref(objects->blocks);
    g_array_unref(objects->stacks);
    g_ptr_array_unref(objects->nameless);
    g_hash_table_unref(objects->site_names);
    g_array_unref(objects->spans);
    g_free(objects);
}
