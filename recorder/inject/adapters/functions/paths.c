#include "recorder/inject/adapters/functions/paths.h"

#include "recorder/inject/adapters/counters/counters.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/core/process.h"
#include "recorder/inject/core/sites.h"
#include "recorder/inject/python/frames.h"
#include "recorder/inject/support/own_stack.h"

#include <otf2/OTF2_Definitions.h>
#include <string.h>

const struct region function_region = {"[instrumented call]", OTF2_PARADIGM_COMPILER, OTF2_REGION_ROLE_ARTIFICIAL};

/* The innermost frame whose return address lies at `slot` or further out, and leads to another frame; or NULL. */
static const struct stack_frame *stack_find_exit(const struct stack *stack, uintptr_t slot)
{
    for (unsigned i = 0; i + 1 < stack->frame_count; i++)
        if (stack->frames[i].exit_slot >= slot)
            return &stack->frames[i];
    return NULL;
}

static struct path path_describe(const struct stack *stack, void *const *frame)
{
    struct path path = {
        .hook = frame_return_address(frame), .host = stack->frames[0].function, .slot = (uintptr_t)&frame[1]};
    if (stack->frame_count > 1 && stack->frames[0].exit_slot) {
        path.slot = stack->frames[0].exit_slot;
        path.return_address = stack->frames[1].address + 1;
    }
    return path;
}

/* Whether a new call of the function at `address` shows that an open one is over. */
static bool path_is_stale(const struct path *open, const struct path *new, uintptr_t address, const struct stack *stack)
{
    /* A frame may have taken the place of one like it. */
    if (open->slot == new->slot && (open->hook == new->hook || (new->host == address && open->host != address)))
        return true;
    /* What lies past the end of a stack that was cut short is taken to be there still. */
    const struct stack_frame *exit = stack_find_exit(stack, open->slot);
    if (!exit)
        return stack->end == STACK_COMPLETE && open->return_address;
    return exit->exit_slot != open->slot || exit[1].address + 1 != open->return_address;
}

static uint32_t tracer_count_live_calls(const struct tracer *tracer, const struct path *new, uintptr_t address,
                                        const struct stack *stack)
{
    uint32_t count = tracer->depth;
    for (uint32_t i = count; i-- > 0;) {
        const struct path *open = &tracer->calls[i].path;
        if (path_is_stale(open, new, address, stack))
            count = i;
        else if (open->slot != new->slot)
            break;
    }
    return count;
}

/* Drops what lies beyond the frame with that slot, unless a runtime's frames, which the finisher must see, lie between.
 */
static bool stack_cut(struct stack *stack, uintptr_t slot)
{
    const struct stack_frame *exit = stack_find_exit(stack, slot);
    if (!exit)
        return false;
    for (const struct stack_frame *frame = stack->frames; frame <= exit; frame++) {
        enum journal_module_role role = module_role(frame->module);
        if (role != JOURNAL_MODULE_APPLICATION && role != JOURNAL_MODULE_SYSTEM)
            return false;
    }
    stack->frame_count = exit - stack->frames + 1;
    stack->checks.count = exit->check_count;
    stack->end = STACK_COMPLETE;
    return true;
}

/* The innermost open call decides where the path ends, so it is tested first. */
static const struct path *path_keep(struct tracer *tracer, const struct path *path, void *const *frame,
                                    struct stack_checks *checks)
{
    if (checks->count + 2 <= STACK_CHECKS_MAX) {
        memmove(checks->items + 2, checks->items, checks->count * sizeof *checks->items);
        checks->items[0] = (struct stack_check){&tracer->outer_hook, tracer->outer_hook};
        checks->items[1] = (struct stack_check){&tracer->outer_slot, tracer->outer_slot};
        checks->count += 2;
        site_cache_add(&tracer->cache, &function_region, frame, checks, tracer->path_count);
    }
    tracer->paths[tracer->path_count] = *path;
    return &tracer->paths[tracer->path_count++];
}

static void tracer_refresh(struct tracer *tracer)
{
    unsigned generation = module_generation;
    if (tracer->module_generation != generation || tracer->path_count == PATHS_MAX) {
        site_cache_clear(&tracer->cache);
        tracer->path_count = 0;
    }
    tracer->module_generation = generation;
}

struct learning {
    struct tracer *tracer;
    struct journal *journal;
    struct function *function;
    void *const *frame;
    const struct path *path;
};

static void path_define(struct learning *learning, struct path *path, uint32_t depth, struct stack *stack)
{
    struct tracer *tracer = learning->tracer;
    tracer_note_outer(tracer, depth);
    path->is_relative = depth > 0 && stack_cut(stack, tracer->outer_slot);
    stack_add_python(stack, !path->is_relative && stack->end == STACK_COMPLETE);
    path->site = site_define(&function_region, stack);
    learning->path = path_keep(tracer, path, learning->frame, &stack->checks);
    if (!learning->function->site) {
        stack_set_frame(stack, learning->function->address);
        learning->function->site = site_define(&function_region, stack);
    }
}

/* No switch of stacks is seen as it happens. */
static void tracer_check_stack(struct tracer *tracer, const struct stack *stack)
{
    if (stack->end != STACK_COMPLETE || stack->frame_count < 2)
        return;
    /* The loader calls constructors on the main thread's stack, but from another root. */
    enum { SAME_STACK_DISTANCE = 4096 };
    uintptr_t root = stack->frames[stack->frame_count - 2].exit_slot;
    if (tracer->root && root - tracer->root + SAME_STACK_DISTANCE > 2 * SAME_STACK_DISTANCE)
        PROCESS_SAY_UNSEEN_ONCE("instrumented functions ran on several stacks of one thread, as with fibers. A call "
                                "was ended when its thread was next seen on another stack, so its time is not exact");
    tracer->root = root;
}

static void learning_run(void *data)
{
    struct learning *learning = data;
    struct tracer *tracer = learning->tracer;
    struct journal *journal = learning->journal;
    uint64_t start = journal_now(journal);
    counters_pause();
    struct stack stack;
    stack_unwind_call(&stack, learning->frame);
    if (stack_find_interruption(&stack, 0) < stack.frame_count) {
        counters_resume();
        return;
    }
    tracer_refresh(tracer);
    tracer_check_stack(tracer, &stack);
    struct path path = path_describe(&stack, learning->frame);
    uint32_t depth = tracer_count_live_calls(tracer, &path, learning->function->address, &stack);
    path_define(learning, &path, depth, &stack);
    counters_resume();
    tracer->learning_ticks += core_note_overhead(journal, start);
    if (depth < tracer->depth)
        tracer_leave_to(tracer, journal, depth);
}

const struct path *path_learn(struct tracer *tracer, struct journal *journal, struct function *function,
                              void *const *frame)
{
    uint32_t index;
    if (tracer->module_generation == module_generation &&
        site_cache_find_python(&tracer->cache, &function_region, frame, &index))
        return &tracer->paths[index];
    struct learning learning = {tracer, journal, function, frame, NULL};
    own_stack_run(learning_run, &learning);
    return learning.path;
}
