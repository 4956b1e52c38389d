#include "recorder/inject/core/sites.h"

#include "recorder/inject/core/callers.h"
#include "recorder/inject/core/modules.h"
#include "recorder/inject/core/process.h"

#include <pthread.h>
#include <string.h>

/* When the table fills, it starts afresh. Nodes are then journalled again, and the finisher merges them. */
enum { NODE_BITS = 15, NODE_SLOTS = 1 << NODE_BITS, NODES_MAX = NODE_SLOTS / 4 * 3 };

/* Neither code nor a region lies at this address. */
enum { TRUNCATION_KEY = 1 };

/* A frame, keyed by its address, or a site, keyed by its region's. */
struct node {
    uintptr_t key;
    uint32_t caller;
    uint32_t number; /* 0 in a free slot */
    bool in_interpreter;
};

static pthread_mutex_t tree_lock = PTHREAD_MUTEX_INITIALIZER;
static struct node nodes[NODE_SLOTS];
static unsigned node_count;
static unsigned tree_generation;

static struct node *node_find(uint32_t caller, uintptr_t key)
{
    size_t slot = (key + ((uint64_t)caller << 32)) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - NODE_BITS);
    while (nodes[slot].number && (nodes[slot].key != key || nodes[slot].caller != caller))
        slot = (slot + 1) % NODE_SLOTS;
    if (!nodes[slot].number) {
        nodes[slot] = (struct node){.key = key, .caller = caller};
        node_count++;
    }
    return &nodes[slot];
}

/* The outermost of adjacent frames in an interpreter stands for them all. */
static struct node frame_define(struct node caller, uintptr_t address)
{
    struct node *node = node_find(caller.number, address);
    if (node->number)
        return *node;

    node->in_interpreter = module_is_interpreter(address);
    if (node->in_interpreter && caller.in_interpreter) {
        node->number = caller.number;
    } else {
        uintptr_t bias;
        struct journal_frame record = {.head.kind = JOURNAL_FRAME, .caller = caller.number};
        record.module = module_define(address, &bias);
        record.address = address - bias;
        record.function = unwinder_find_function(address) - bias;
        node->number = process_append(&record, sizeof record, NULL);
    }
    return *node;
}

static uint32_t truncation_define(void)
{
    struct node *node = node_find(0, TRUNCATION_KEY);
    if (!node->number) {
        struct journal_frame record = {.head = {JOURNAL_FRAME, JOURNAL_FRAME_TRUNCATED, 0}};
        node->number = process_append(&record, sizeof record, NULL);
    }
    return node->number;
}

static void tree_refresh(void)
{
    unsigned generation = module_generation;
    if (node_count > 0 && (generation != tree_generation || node_count > NODES_MAX)) {
        memset(nodes, 0, sizeof nodes);
        node_count = 0;
        modules_forget();
    }
    tree_generation = generation;
}

uint32_t site_define(const struct region *region, const struct stack *stack)
{
    if (callers_are_internal(region, stack))
        return SITE_INTERNAL;

    pthread_mutex_lock(&tree_lock);
    tree_refresh();
    struct node caller = {.number = stack->truncated ? truncation_define() : 0};
    for (unsigned i = stack->frame_count; i-- > 0;)
        caller = frame_define(caller, stack->frames[i]);

    struct node *node = node_find(caller.number, (uintptr_t)region);
    if (!node->number) {
        struct journal_site record = {
            .head.kind = JOURNAL_SITE, .caller = caller.number, .paradigm = region->paradigm, .role = region->role};
        node->number = process_append(&record, offsetof(struct journal_site, name), region->name);
    }
    uint32_t site = node->number;
    pthread_mutex_unlock(&tree_lock);
    return site;
}
