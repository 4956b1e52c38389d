#include "recorder/inject/core/sites.h"

#include "recorder/inject/core/callers.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/space.h"
#include "recorder/inject/fold/fold.h"
#include "recorder/inject/loader/module_record.h"
#include "recorder/inject/python/code.h"
#include "recorder/inject/python/interpreter.h"
#include "recorder/inject/support/lock.h"
#include "recorder/inject/support/memory.h"
#include "recorder/inject/unwind/rules.h"

#include <limits.h>
#include <otf2/OTF2_Definitions.h>
#include <string.h>

/*
 * The table starts small, as each page that is touched costs a fault. When it fills, it starts afresh with more slots.
 * Nodes are then journalled again, and the finisher merges them.
 */
enum { NODE_BITS_MIN = 14, NODE_BITS_MAX = 18, NODE_BITS_STEP = 2 };

/* A site's key is its region's address. A frame's has one of these bits above its module's serial and its offset. */
#define KEY_FRAME (UINT64_C(1) << 62)
#define KEY_BODY (UINT64_C(1) << 63) /* also for a GPU's call: both stand for a whole function */
/* A Python frame's is a hash with both bits. So is that of its function, which has a node of its own at the root. */
#define KEY_PYTHON (KEY_FRAME | KEY_BODY)
enum { KEY_TRUNCATION = 1, KEY_GENERATED_CODE = 2, KEY_OFFSET_BITS = 36 };

struct node {
    uint64_t key;
    uint32_t caller;
    _Atomic uint32_t number; /* 0 in a free slot; stored last */
};

/* All threads take their samples at the kernel's tick, so a path that is known must need no lock. */
static struct lock tree_lock;
static atomic_uint tree_version; /* odd while the table is being emptied */
static struct node nodes[1 << NODE_BITS_MAX];
static atomic_uint node_bits = NODE_BITS_MIN;
static unsigned node_count;

/* Samples find new places for as long as a program runs. Those are never dropped, so they get a part of a budget. */
enum { SAMPLE_BUDGET_DIVISOR = 4 };
static uint64_t sampled_node_count;

/* A bit for each site that lies within a recorded call. Sites that share a bit are all taken to. */
enum { NESTED_BYTES = 1 << 17 };
static atomic_uchar nested_sites[NESTED_BYTES];
static bool has_nested_sites;

bool fold_site_is_nested(uint32_t site)
{
    return nested_sites[site / CHAR_BIT % NESTED_BYTES] >> site % CHAR_BIT & 1;
}

/* As the finisher has it. */
static void site_note_nesting(uint32_t site, const struct region *region, const struct stack *stack)
{
    bool is_nested = stack->end == STACK_TRUNCATED && region_accesses_files(region);
    for (unsigned i = 0; i < stack->frame_count; i++)
        is_nested |= module_role(stack->frames[i].module) == JOURNAL_MODULE_WRAPPERS;
    if (is_nested) {
        nested_sites[site / CHAR_BIT % NESTED_BYTES] |= 1 << site % CHAR_BIT;
        has_nested_sites = true;
    }
}

/* The node, or else the free slot for it. */
static struct node *node_find(uint32_t caller, uint64_t key, uint32_t *number)
{
    unsigned bits = atomic_load_explicit(&node_bits, memory_order_relaxed);
    size_t slot = (key ^ (uint64_t)caller << 32) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
    while ((*number = atomic_load_explicit(&nodes[slot].number, memory_order_acquire)) &&
           (nodes[slot].key != key || nodes[slot].caller != caller))
        slot = (slot + 1) & ((1U << bits) - 1);
    return &nodes[slot];
}

static uint32_t node_add(struct node *node, uint32_t caller, uint64_t key, uint32_t number)
{
    node->key = key;
    node->caller = caller;
    atomic_store_explicit(&node->number, number, memory_order_release);
    node_count++;
    return number;
}

static void tree_clear(unsigned bits)
{
    tree_version++;
    /* Whoever sees a node change must see the odd version too. */
    atomic_thread_fence(memory_order_release);
    memset(nodes, 0, sizeof *nodes << node_bits);
    node_bits = bits;
    node_count = 0;
    tree_version++;
}

static struct journal_module_span module_journal(struct module *module)
{
    struct journal_module_span span = {.head.kind = JOURNAL_MODULE_SPAN,
                                       .module = module->number,
                                       .bias = module->info.dlpi_addr,
                                       .start = module->start,
                                       .end = module->end};
    if (!span.module) {
        struct journal_module record;
        module_describe(module, &record);
        span.module = module->number = process_append(&record, sizeof record, module->info.dlpi_name);
        process_append(&span, sizeof span, NULL);
    }
    return span;
}

/* Generated code has no known functions, so it all counts as one. NULL stands for the frames that were not found. */
static uint64_t frame_key(const struct stack_frame *frame)
{
    if (frame && frame->python_code)
        return KEY_PYTHON | hash_add(frame->function, frame->address + 1);
    if (!frame || !frame->module)
        return frame ? KEY_GENERATED_CODE : KEY_TRUNCATION;
    return (frame->is_body || frame->is_gpu_call ? KEY_BODY : KEY_FRAME) ^
           (uint64_t)frame->module->serial << KEY_OFFSET_BITS ^ (frame->address - frame->module->start);
}

static __attribute__((noinline)) uint32_t python_function_journal(uintptr_t code)
{
    struct code_description description;
    code_describe(code, &description);
    union {
        struct journal_python_function record;
        char room[sizeof(struct journal_python_function) + sizeof description.name];
    } function = {.record = {.head.kind = JOURNAL_PYTHON_FUNCTION, .first_line = description.first_line}};
    size_t name_size = strlen(description.name) + 1;
    memcpy(function.room + sizeof function.record, description.name, name_size);
    return process_append(&function, sizeof function.record + name_size, description.file);
}

static uint32_t python_frame_journal(uint32_t caller, const struct stack_frame *frame)
{
    uint32_t function;
    struct node *node = node_find(0, KEY_PYTHON | frame->function, &function);
    if (!function)
        function = node_add(node, 0, KEY_PYTHON | frame->function, python_function_journal(frame->python_code));
    struct journal_frame record = {.head = {JOURNAL_FRAME, JOURNAL_FRAME_PYTHON, 0},
                                   .caller = caller,
                                   .address = frame->address,
                                   .function = function};
    return process_append(&record, sizeof record, NULL);
}

static uint32_t frame_journal(uint32_t caller, const struct stack_frame *frame)
{
    if (frame && frame->python_code)
        return python_frame_journal(caller, frame);
    if (frame && module_has(frame->module, MODULE_IS_INTERPRETER) && !interpreter.serial)
        PROCESS_SAY_UNSEEN_ONCE("Python functions are not named, and the interpreter appears as one function. tracerec "
                                "can read the usual builds of CPython 3.9 to 3.15, and %s is not one of them",
                                basename(frame->module->info.dlpi_name));
    struct journal_frame record = {.head = {JOURNAL_FRAME, frame ? 0 : JOURNAL_FRAME_TRUNCATED, 0}, .caller = caller};
    if (frame && frame->is_body)
        record.head.detail = JOURNAL_FRAME_BODY;
    if (frame && frame->is_gpu_call)
        record.head.detail = JOURNAL_FRAME_GPU_CALL;
    if (frame && frame->module) {
        record.module = module_journal(frame->module).module;
        record.address = frame->address - frame->module->info.dlpi_addr;
        record.function = frame->function - frame->module->info.dlpi_addr;
    }
    return process_append(&record, sizeof record, NULL);
}

/* How far a stack's frames have been followed in the tree. */
struct descent {
    uint32_t caller;
    unsigned remaining; /* the number of frames, and one for the truncation */
};

/* Returns false if the frame is not known and may not be added. */
static bool descent_step(struct descent *descent, const struct stack_frame *frame, bool may_add)
{
    uint32_t number;
    uint64_t key = frame_key(frame);
    node_find(descent->caller, key, &number);
    if (!number && may_add) {
        /* That may add a node, so the free slot is found after it. */
        uint32_t journalled = frame_journal(descent->caller, frame);
        number = node_add(node_find(descent->caller, key, &number), descent->caller, key, journalled);
    }
    if (number)
        descent->caller = number;
    return number;
}

/* The outermost of adjacent frames in an interpreter stands for them all. */
static bool frame_is_folded(const struct stack *stack, unsigned index)
{
    return index + 1 < stack->frame_count && module_has(stack->frames[index].module, MODULE_IS_INTERPRETER) &&
           module_has(stack->frames[index + 1].module, MODULE_IS_INTERPRETER);
}

/* Returns 0 if a node is missing, and can then be resumed. `region` may be NULL. */
static uint32_t descent_finish(struct descent *descent, const struct region *region, const struct stack *stack,
                               bool may_add)
{
    for (; descent->remaining > 0; descent->remaining--) {
        unsigned i = descent->remaining - 1;
        if (!frame_is_folded(stack, i) &&
            !descent_step(descent, i < stack->frame_count ? &stack->frames[i] : NULL, may_add))
            return 0;
    }
    if (!region)
        return descent->caller;

    uint32_t site;
    struct node *node = node_find(descent->caller, (uintptr_t)region, &site);
    if (site || !may_add)
        return site;
    struct journal_site record = {
        .head.kind = JOURNAL_SITE, .caller = descent->caller, .paradigm = region->paradigm, .role = region->role};
    site = process_append(&record, offsetof(struct journal_site, name), region->name);
    site_note_nesting(site, region, stack);
    return node_add(node, descent->caller, (uintptr_t)region, site);
}

/* Without room for further frames, a sample counts for the innermost one that is known. */
static uint32_t sample_site_add(struct descent *descent, const struct region *region, const struct stack *stack)
{
    if (sampled_node_count > space_budget() / SAMPLE_BUDGET_DIVISOR / sizeof(struct journal_frame)) {
        descent_finish(descent, NULL, stack, false);
        descent->remaining = 0;
        PROCESS_SAY_UNSEEN_ONCE("the call paths of the samples outgrew their part of --budget, so a later sample in a "
                                "new place counts for its caller");
    }
    unsigned earlier_count = node_count;
    uint32_t site = descent_finish(descent, region, stack, true);
    sampled_node_count += node_count - earlier_count;
    return site;
}

uint32_t site_define(const struct region *region, const struct stack *stack)
{
    const struct descent root = {0, stack->frame_count + (stack->end == STACK_TRUNCATED)};
    struct descent descent = root;
    unsigned version = tree_version;
    uint32_t number = version % 2 == 0 ? descent_finish(&descent, region, stack, false) : 0;
    atomic_thread_fence(memory_order_acquire);
    if (number && version == tree_version)
        return number;

    lock_acquire(&tree_lock);
    if (node_count > (1U << node_bits) / 4 * 3)
        tree_clear(node_bits < NODE_BITS_MAX ? node_bits + NODE_BITS_STEP : NODE_BITS_MAX);
    if (version != tree_version)
        descent = root;
    number = region && region->paradigm == OTF2_PARADIGM_SAMPLING ? sample_site_add(&descent, region, stack)
                                                                  : descent_finish(&descent, region, stack, true);
    lock_release(&tree_lock);
    return number;
}

struct journal_module_span module_define(struct module *module)
{
    lock_acquire(&tree_lock);
    struct journal_module_span span = module_journal(module);
    lock_release(&tree_lock);
    return span;
}

void sites_touch(void)
{
    size_t size;
    void *rules = rules_locate(&size);
    memory_touch(rules, size);
    memory_touch(nodes, sizeof *nodes << node_bits);
}

void sites_forget(void)
{
    tree_lock = (struct lock){0};
    tree_version = 0;
    sampled_node_count = 0;
    if (node_count > 0)
        tree_clear(node_bits);
    if (has_nested_sites)
        memset(nested_sites, 0, sizeof nested_sites);
    for (struct module *module = NULL; (module = modules_next(module));)
        module->number = 0;
}
