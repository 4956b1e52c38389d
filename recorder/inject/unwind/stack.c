#include "recorder/inject/unwind/stack.h"

#include "recorder/inject/arch/code.h"
#include "recorder/inject/unwind/rules.h"

static const struct module *_Atomic ompt_runtime;
static uintptr_t (*ompt_find_exit_frame)(void);

void stack_set_ompt_runtime(const struct module *runtime, uintptr_t (*find_exit_frame)(void))
{
    ompt_find_exit_frame = find_exit_frame;
    ompt_runtime = runtime;
}

/* Returns false if there is no rule. */
static bool frame_describe(struct stack_frame *frame, struct frame_rule *rule, uintptr_t address)
{
    *frame = (struct stack_frame){.address = address, .function = address, .module = module_at(address)};
    bool has_rule = frame->module && rule_find(rule, frame->module, address);
    if (has_rule)
        frame->function = rule->function;
    return has_rule;
}

struct stack_frame stack_frame_at(uintptr_t address)
{
    struct stack_frame frame;
    struct frame_rule rule;
    frame_describe(&frame, &rule, address);
    return frame;
}

static void stack_clear(struct stack *stack)
{
    stack->frame_count = 0;
    stack->end = STACK_COMPLETE;
    stack->checks.count = 0;
    stack->checks.suffice = true;
}

void stack_set_frame(struct stack *stack, uintptr_t address)
{
    stack_clear(stack);
    stack->frames[stack->frame_count++] = stack_frame_at(address);
}

/* libgomp runs a region or a task through a function of the recorder. It also calls bodies that we do not wrap. */
static bool frame_runs_task(const struct stack_frame *frame, bool has_program)
{
    return has_program && module_role(frame->module) == JOURNAL_MODULE_OPENMP &&
           (frame->module == ompt_runtime || module_has(frame[-1].module, MODULE_IS_RECORDER));
}

static bool cursor_read_return_address(struct cursor *cursor, uintptr_t *address)
{
    if (!cursor_read_register(cursor, REGISTER_RETURN, address))
        return false;
    *address = return_address_strip(*address);
    return true;
}

/* On aarch64 a handler returns to code of the kernel's, whose unwind tables are missing or incomplete. */
static bool cursor_leave_handler(struct cursor *cursor, uintptr_t *address)
{
    uintptr_t sp;
    if (*address % sizeof(uint32_t) != 0 || !address_is_readable(*address) || !address_ends_handler(*address) ||
        !cursor_read_register(cursor, REGISTER_SP, &sp))
        return false;
    const ucontext_t *context = signal_context_at(sp);
    if (!address_is_readable((uintptr_t)context) || !address_is_readable((uintptr_t)context + PAGE_BYTES))
        return false;
    *address = registers_load(cursor->registers, context);
    cursor->saved = 0;
    return true;
}

/* `exit_frame` is 0 unless OMPT has given one. */
static enum stack_end stack_unwind(struct stack *stack, struct cursor *cursor, uintptr_t address, bool is_interrupted,
                                   uintptr_t exit_frame)
{
    for (bool has_program = false; stack->frame_count < STACK_FRAMES_MAX;) {
        struct stack_frame *frame = &stack->frames[stack->frame_count];
        struct frame_rule rule;
        bool has_rule = frame_describe(frame, &rule, address - !is_interrupted);
        frame->is_interrupted = is_interrupted;
        if (HAS_LINK_REGISTER && !is_interrupted && (!has_rule || module_has(frame->module, MODULE_IS_VDSO)) &&
            cursor_leave_handler(cursor, &address)) {
            is_interrupted = true;
            stack->checks.suffice = false;
            continue;
        }
        /* Outside all modules, only the first address is surely one of code. */
        if (!frame->module && stack->frame_count > 0)
            break;
        stack->frame_count++;
        if (frame_runs_task(frame, has_program))
            return STACK_AT_OPENMP;
        enum journal_module_role role = module_role(frame->module);
        has_program |= role != JOURNAL_MODULE_SYSTEM && !module_has(frame->module, MODULE_IS_OPENMP | MODULE_IS_VDSO);
        if (!has_rule && is_interrupted && frame->module && address_is_in_plt(address) &&
            cursor_read_return_address(cursor, &address)) {
            is_interrupted = false;
            continue;
        }
        /* The loader's entry point and that of a context from makecontext have no tables. */
        if (!has_rule)
            return role == JOURNAL_MODULE_SYSTEM ? STACK_COMPLETE : STACK_TRUNCATED;

        uintptr_t bottom, top;
        if (!cursor_read_register(cursor, REGISTER_SP, &bottom) || !frame_rule_apply(&rule, cursor, is_interrupted))
            break;
        bool has_saved_return = cursor->saved & 1U << REGISTER_RETURN;
        if (!cursor_read_return_address(cursor, &address) || !cursor_read_register(cursor, REGISTER_SP, &top))
            break;
        frame->exit_slot = has_saved_return ? top - sizeof(uintptr_t) : 0;
        frame->check_count = stack->checks.count;
        if (address == 0)
            return STACK_COMPLETE;
        /* A body that the program calls itself has a stale exit frame, where its next call to the runtime lies. */
        if (frame->module == ompt_runtime && exit_frame >= bottom && exit_frame < top &&
            module_at(address) == ompt_runtime)
            return STACK_AT_OPENMP;
        is_interrupted = rule.is_signal_frame;
        /* A handler must be looked at each time, as it may have interrupted the recorder. */
        stack->checks.suffice &= !is_interrupted;
    }
    return STACK_TRUNCATED;
}

/* Steps through the recorder's own frames, for the sake of the registers that they have saved. */
static bool cursor_reach_caller(struct cursor *cursor, uintptr_t address, void *const *frame)
{
    enum { OWN_FRAMES_MAX = 32 };
    for (unsigned i = 0; i < OWN_FRAMES_MAX; i++) {
        struct stack_frame own;
        struct frame_rule rule;
        if (!frame_describe(&own, &rule, address - 1) || !frame_rule_apply(&rule, cursor, false))
            break;
        if (cursor->registers[REGISTER_RETURN] == (uintptr_t)&frame[1])
            return true;
        if (!cursor_read_return_address(cursor, &address))
            break;
    }
    return false;
}

void stack_unwind_call(struct stack *stack, void *const *frame)
{
    struct cursor cursor = {0};
    uintptr_t here = registers_load_here(cursor.registers);
    cursor.readable_page = cursor.registers[REGISTER_SP] / PAGE_BYTES;
    if (!cursor_reach_caller(&cursor, here, frame)) {
        stack_set_frame(stack, frame_return_address(frame) - 1);
        stack->end = STACK_TRUNCATED;
        return;
    }

    /* Of the saved registers, only the frame pointer has a place that every later call shares. */
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        cursor_read_register(&cursor, i, &cursor.registers[i]);
    cursor.registers[REGISTER_FRAME_POINTER] = (uintptr_t)frame;
    cursor.saved = 1U << REGISTER_FRAME_POINTER;
    cursor.unproven = ~(1U << REGISTER_FRAME_POINTER | 1U << REGISTER_SP | 1U << REGISTER_RETURN);
    cursor.checks = &stack->checks;
    stack_clear(stack);
    stack->end =
        stack_unwind(stack, &cursor, frame_return_address(frame), false, ompt_runtime ? ompt_find_exit_frame() : 0);
}

void stack_unwind_context(struct stack *stack, const ucontext_t *context)
{
    struct cursor cursor = {.readable_page = UINTPTR_MAX};
    uintptr_t address = registers_load(cursor.registers, context);
    stack_clear(stack);
    stack->checks.suffice = false;
    stack->end = stack_unwind(stack, &cursor, address, true, 0);
}

unsigned stack_find_interruption(const struct stack *stack, unsigned from)
{
    while (from < stack->frame_count && !stack->frames[from].is_interrupted)
        from++;
    return from;
}
