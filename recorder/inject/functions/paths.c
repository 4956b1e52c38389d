#include "recorder/inject/functions/paths.h"

#include "recorder/inject/core/sites.h"
#include "recorder/inject/counters/counters.h"

#include <errno.h>
#include <otf2/OTF2_Definitions.h>

const struct region function_region = {"[instrumented call]", OTF2_PARADIGM_COMPILER, OTF2_REGION_ROLE_ARTIFICIAL};

/* A frame of an unwound stack, and the witness that is its return address. */
struct exit {
    unsigned frame;
    unsigned witness;
};

bool address_ends_handler(uintptr_t return_address)
{
    /* mov $15, %rax; syscall. It is read only as far as it matches, for the code may end anywhere. */
    static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};
    size_t matched = 0;
    while (return_address && matched < sizeof sigreturn &&
           ((const uint8_t *)return_address)[matched] == sigreturn[matched])
        matched++;
    return matched == sizeof sigreturn;
}

static bool stack_is_in_handler(const struct stack *stack)
{
    /* The last frame may be the unwinder's wrong guess. */
    for (unsigned i = 0; !stack->witnessed && i + 1 < stack->frame_count; i++)
        if (address_ends_handler(stack->frames[i] + 1))
            return true;
    return false;
}

/* Finds the innermost frame whose return address lies at `slot` or further out. */
static bool stack_find_exit(const struct stack *stack, uintptr_t slot, struct exit *exit)
{
    *exit = (struct exit){0};
    for (; exit->witness < stack->witness_count && exit->frame + 1 < stack->frame_count; exit->witness++) {
        const struct stack_witness *witness = &stack->witnesses[exit->witness];
        if (witness->value != stack->frames[exit->frame + 1] + 1)
            continue;
        if ((uintptr_t)witness->slot >= slot)
            return true;
        exit->frame++;
    }
    return false;
}

static struct path path_describe(const struct stack *stack, void *const *frame)
{
    struct path path = {
        .hook = (uintptr_t)frame[1], .host = unwinder_find_function(stack->frames[0]), .slot = (uintptr_t)&frame[1]};
    struct exit exit;
    if (stack_find_exit(stack, 0, &exit)) {
        path.slot = (uintptr_t)stack->witnesses[exit.witness].slot;
        path.return_address = stack->witnesses[exit.witness].value;
    }
    return path;
}

/* Whether a new call of the function at `address` shows that an open one is over. */
static bool path_is_stale(const struct path *open, const struct path *new, uintptr_t address, const struct stack *stack)
{
    /* A frame may have taken the place of one like it. */
    if (open->slot == new->slot && (open->hook == new->hook || (new->host == address && open->host != address)))
        return true;
    /* What lies past the end of the unwound stack is taken to be there still. */
    struct exit exit;
    if (!stack_find_exit(stack, open->slot, &exit))
        return false;
    const struct stack_witness *witness = &stack->witnesses[exit.witness];
    return (uintptr_t)witness->slot != open->slot || witness->value != open->return_address;
}

static uint32_t tracer_count_live_calls(const struct tracer *tracer, const struct path *new, uintptr_t address)
{
    uint32_t count = tracer->depth;
    for (uint32_t i = count; i-- > 0;) {
        const struct path *open = &tracer->calls[i].path;
        if (path_is_stale(open, new, address, &tracer->stack))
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
    struct exit exit;
    if (!stack_find_exit(stack, slot, &exit))
        return false;
    for (unsigned i = 0; i <= exit.frame; i++) {
        enum journal_module_role role = module_role_at(stack->frames[i]);
        if (role != JOURNAL_MODULE_APPLICATION && role != JOURNAL_MODULE_SYSTEM)
            return false;
    }
    stack->frame_count = exit.frame + 1;
    stack->witness_count = exit.witness + 1;
    stack->truncated = false;
    return true;
}

static const struct path *path_keep(struct tracer *tracer, const struct path *path, void *const *frame)
{
    struct stack *stack = &tracer->stack;
    if (stack->witness_count + 2 <= STACK_WITNESSES_MAX) {
        stack->witnesses[stack->witness_count++] = (struct stack_witness){&tracer->outer_hook, tracer->outer_hook};
        stack->witnesses[stack->witness_count++] = (struct stack_witness){&tracer->outer_slot, tracer->outer_slot};
        site_cache_add(&tracer->cache, &function_region, frame, stack, tracer->path_count);
    }
    tracer->paths[tracer->path_count] = *path;
    return &tracer->paths[tracer->path_count++];
}

static uint32_t function_define(const struct function *function, struct stack *stack)
{
    stack->frames[0] = function->address;
    stack->frame_count = 1;
    stack->truncated = false;
    return site_define(&function_region, stack);
}

static void tracer_refresh(struct tracer *tracer)
{
    unsigned generation = module_generation;
    if (tracer->module_generation != generation)
        unwinder_forget();
    if (tracer->module_generation != generation || tracer->path_count == PATHS_MAX) {
        site_cache_clear(&tracer->cache);
        tracer->path_count = 0;
    }
    tracer->module_generation = generation;
}

static const struct path *path_define(struct tracer *tracer, struct function *function, struct path *path,
                                      uint32_t depth, void *const *frame)
{
    tracer_note_outer(tracer, depth);
    path->is_relative = depth > 0 && stack_cut(&tracer->stack, tracer->outer_slot);
    path->site = site_define(&function_region, &tracer->stack);
    const struct path *kept = path_keep(tracer, path, frame);
    if (!function->site)
        function->site = function_define(function, &tracer->stack);
    return kept;
}

const struct path *path_learn(struct tracer *tracer, struct journal *journal, struct function *function,
                              void *const *frame)
{
    int saved_errno = errno;
    uint64_t start = journal_now(journal);
    counters_pause();
    tracer_refresh(tracer);
    stack_unwind(&tracer->stack, frame);
    const struct path *kept = NULL;
    if (!stack_is_in_handler(&tracer->stack)) {
        struct path path = path_describe(&tracer->stack, frame);
        uint32_t depth = tracer_count_live_calls(tracer, &path, function->address);
        kept = path_define(tracer, function, &path, depth, frame);
        uint64_t end = journal_now_returning(journal);
        counters_resume();
        JOURNAL_APPEND(journal, journal_flush, JOURNAL_FLUSH, 0, .time = start, .end_time = end);
        tracer->learning_ticks += end - start;
        if (depth < tracer->depth)
            tracer_leave_to(tracer, journal, depth);
    } else {
        counters_resume();
    }
    errno = saved_errno;
    return kept;
}
