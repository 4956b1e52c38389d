#include "recorder/inject/python/frames.h"

#include "recorder/inject/python/code.h"
#include "recorder/inject/python/interpreter.h"
#include "recorder/inject/support/own_stack.h"
#include "recorder/inject/unwind/rules.h"

const uintptr_t python_path_word;

/* ---- The interpreter's list of frames ---- */

/* One call of the evaluator runs a group of Python calls. Before 3.12, nothing tells where its frame is. */
enum { ENTRY_UNPLACED = 1 };

struct python_call {
    uintptr_t code, position;
    uintptr_t entry; /* for the outermost of a group: an address in the evaluator's frame, or ENTRY_UNPLACED */
};

/*
 * From 3.15 on, the answer is a thread-local variable, for which the loader may allocate. So where a signal may have
 * interrupted the allocator, the last answer has to do.
 */
static inline uintptr_t frame_find_innermost(struct reader *reader, bool may_allocate)
{
    static THREAD_LOCAL uintptr_t state;
    /* The states of other threads are then freed while they run. */
    if (interpreter.is_finalizing())
        return 0;
    if (may_allocate || interpreter.version < 15)
        state = (uintptr_t)interpreter.find_thread_state();
    uintptr_t frame = state ? reader_take_word(reader, state + interpreter.layout.thread_frame) : 0;
    bool is_c_frame = frame && (interpreter.version == 11 || interpreter.version == 12);
    return is_c_frame ? reader_take_word(reader, frame + interpreter.layout.c_frame_frame) : frame;
}

/* From 3.12 on, the evaluator links a frame of its own into the list, which lies on the stack. */
static inline bool frame_is_entry(struct reader *reader, uintptr_t frame)
{
    enum { OWNED_BY_INTERPRETER = 3 };
    return interpreter.version >= 12 && frame &&
           reader_take(reader, frame + interpreter.layout.frame_entry, 1) >= OWNED_BY_INTERPRETER;
}

/* Moves `frame` on to the caller. Returns false after the last call. */
static inline __attribute__((always_inline)) bool call_read(struct reader *reader, uintptr_t *frame,
                                                            struct python_call *call)
{
    enum { REFERENCE_TAGS = 3, ADJACENT_ENTRIES_MAX = 8 };
    const struct python_layout *layout = &interpreter.layout;
    for (unsigned i = 0; frame_is_entry(reader, *frame); i++)
        *frame = i < ADJACENT_ENTRIES_MAX ? reader_take_word(reader, *frame + layout->frame_caller) : 0;
    if (!*frame)
        return false;
    uintptr_t caller = reader_take_word(reader, *frame + layout->frame_caller);
    call->code = reader_take_word(reader, *frame + layout->frame_code) & ~(uintptr_t)REFERENCE_TAGS;
    if (interpreter.version < 11) {
        call->position = reader_take(reader, *frame + layout->frame_position, sizeof(int32_t));
        call->entry = ENTRY_UNPLACED;
    } else {
        call->position = reader_take_word(reader, *frame + layout->frame_position);
        if (interpreter.version == 11)
            call->entry = reader_take(reader, *frame + layout->frame_entry, 1) ? ENTRY_UNPLACED : 0;
        else
            call->entry = frame_is_entry(reader, caller) ? caller : 0;
    }
    *frame = caller;
    return true;
}

/*
 * The recorded calls by which Python finds and loads a module count for the outermost import statement. Otherwise each
 * of the thousands of files that it tries would miss the cache. Returns the number of Python calls that this hides.
 */
static unsigned calls_count_importing(struct reader *reader, uintptr_t frame)
{
    struct python_call call;
    unsigned count = 0;
    for (unsigned i = 0; i < STACK_FRAMES_MAX && call_read(reader, &frame, &call); i++) {
        if (code_is_importer(reader, call.code))
            count = i + 1;
        else if (i == 0)
            break;
    }
    return count;
}

uintptr_t python_path_hash(void)
{
    uintptr_t frame = frame_find_innermost(NULL, true);
    unsigned hidden_count = calls_count_importing(NULL, frame);
    uint64_t hash = 0;
    struct python_call call;
    for (unsigned i = 0; i < STACK_FRAMES_MAX && call_read(NULL, &frame, &call); i++) {
        if (i < hidden_count)
            continue;
        uint64_t counter = atomic_load_explicit(code_counter(call.code), memory_order_relaxed);
        hash = hash_add(hash, hash_add(hash_add(0, call.code), call.position) ^ (counter << 1 | (call.entry != 0)));
    }
    return hash | 1;
}

/* ---- Merging that list with the stack ---- */

struct python_calls {
    struct reader reader;
    unsigned count, hidden_count, group_count;
    bool is_cut;
    bool lacks_evaluators; /* unless their nameless parts are counted, which is slow */
    unsigned next;         /* the first that has no place yet */
    struct python_call items[STACK_FRAMES_MAX];
};

static bool frame_is_interpreter(const struct stack_frame *frame)
{
    return module_has(frame->module, MODULE_IS_INTERPRETER);
}

static void calls_read(struct python_calls *calls, const struct stack *stack)
{
    unsigned interrupted = stack_find_interruption(stack, 0);
    bool may_allocate = stack->checks.suffice || (interrupted == 0 && frame_is_interpreter(stack->frames) &&
                                                  stack_find_interruption(stack, 1) == stack->frame_count);
    calls->reader = (struct reader){0};
    calls->count = calls->group_count = calls->next = 0;
    uintptr_t frame = frame_find_innermost(&calls->reader, may_allocate);
    calls->hidden_count = stack->checks.suffice ? calls_count_importing(&calls->reader, frame) : 0;
    while (calls->count < STACK_FRAMES_MAX && call_read(&calls->reader, &frame, &calls->items[calls->count]))
        calls->group_count += calls->items[calls->count++].entry != 0;
    calls->lacks_evaluators = calls->is_cut = calls->count == STACK_FRAMES_MAX;
}

/* The compiler moves its rare cases to a nameless part, which starts with the evaluator's frame already in place. */
static bool frame_is_evaluator(const struct python_calls *calls, const struct stack_frame *frame)
{
    struct frame_rule start, body;
    return frame->function == interpreter.evaluator ||
           (calls->lacks_evaluators && frame->module == interpreter.module &&
            rule_find(&start, frame->module, frame->function) &&
            rule_find(&body, frame->module, interpreter.evaluator + interpreter.evaluator_size / 2) &&
            start.pushed == body.pushed && start.recoveries.cfa.base == body.recoveries.cfa.base &&
            start.recoveries.cfa.offset == body.recoveries.cfa.offset);
}

static unsigned calls_find_group_end(const struct python_calls *calls)
{
    unsigned last = calls->next;
    while (last + 1 < calls->count && !calls->items[last].entry)
        last++;
    return last + 1;
}

static void stack_append(struct stack *stack, struct stack_frame frame)
{
    if (stack->frame_count < STACK_FRAMES_MAX)
        stack->frames[stack->frame_count++] = frame;
    else
        stack->end = STACK_TRUNCATED;
}

static void calls_place(struct python_calls *calls, unsigned end, struct stack *stack)
{
    struct reader *reader = &calls->reader;
    for (; calls->next < end; calls->next++) {
        const struct python_call *call = &calls->items[calls->next];
        if (calls->next >= calls->hidden_count && !code_is_importer(reader, call->code) &&
            !code_is_artificial(reader, call->code))
            stack_append(stack, (struct stack_frame){.address = code_find_line(reader, call->code, call->position),
                                                     .function = code_identify(reader, call->code),
                                                     .python_code = call->code});
    }
}

/* Those beyond a greenlet's start have no part in its list of frames. */
static unsigned evaluators_count(const struct python_calls *calls, const struct stack_frame *frames, unsigned count)
{
    unsigned evaluators = 0;
    for (unsigned i = 0; i < count && !module_has(frames[i].module, MODULE_IS_GREENLET); i++)
        evaluators += frame_is_evaluator(calls, &frames[i]);
    return evaluators;
}

/* Returns how many of the innermost evaluators have no Python frame, as they are just starting or ending. */
static unsigned evaluators_match(struct python_calls *calls, const struct stack_frame *frames, unsigned count,
                                 bool is_whole)
{
    if (interpreter.version >= 12)
        return 0;
    calls->lacks_evaluators = evaluators_count(calls, frames, count) < calls->group_count;
    unsigned evaluators = is_whole && !calls->is_cut ? evaluators_count(calls, frames, count) : 0;
    return evaluators > calls->group_count ? evaluators - calls->group_count : 0;
}

/* `frames` are the stack's own, which has been emptied. */
static void stack_merge(struct stack *stack, const struct stack_frame *frames, unsigned count,
                        struct python_calls *calls, bool is_whole)
{
    unsigned idle_count = evaluators_match(calls, frames, count, is_whole), run_start = 0;
    for (unsigned i = 0; i < count; i++) {
        const struct stack_frame *frame = &frames[i];
        if (!frame_is_interpreter(frame)) {
            stack_append(stack, *frame);
            run_start = stack->frame_count;
            continue;
        }
        if (calls->next < calls->count) {
            unsigned end = calls_find_group_end(calls);
            uintptr_t entry = calls->items[end - 1].entry;
            bool runs_group = entry > ENTRY_UNPLACED
                                  ? entry < frame->exit_slot && (i == 0 || entry > frame[-1].exit_slot)
                                  : frame_is_evaluator(calls, frame);
            if (runs_group && idle_count > 0)
                idle_count--;
            else if (runs_group)
                calls_place(calls, end, stack);
        }
        if (calls->is_cut && calls->next == calls->count) {
            stack->end = STACK_TRUNCATED;
            return;
        }
        /* Outside all Python functions, the outermost of adjacent frames of the interpreter stays. */
        if ((i + 1 == count || !frame_is_interpreter(frame + 1)) && stack->frame_count == run_start &&
            calls->next == calls->count)
            stack_append(stack, *frame);
    }
}

static __attribute__((noinline)) void stack_replace_interpreter(struct stack *stack, bool is_whole)
{
    struct python_calls calls;
    calls_read(&calls, stack);
    struct stack_frame frames[STACK_FRAMES_MAX + 1];
    unsigned count = stack->frame_count;
    enum stack_end end = stack->end;
    memcpy(frames, stack->frames, count * sizeof *frames);
    stack->frame_count = 0;
    stack_merge(stack, frames, count, &calls, is_whole);

    struct stack_checks *checks = &stack->checks;
    checks->suffice &= !calls.reader.failed && checks->count < STACK_CHECKS_MAX;
    if (checks->suffice)
        checks->items[checks->count++] = (struct stack_check){&python_path_word, python_path_hash()};
    if (calls.reader.failed) {
        memcpy(stack->frames, frames, count * sizeof *frames);
        stack->frame_count = count;
        stack->end = end;
    }
}

void stack_add_python(struct stack *stack, bool is_whole)
{
    for (unsigned i = 0; interpreter_is_known() && i < stack->frame_count; i++) {
        if (stack->frames[i].module == interpreter.module) {
            stack_replace_interpreter(stack, is_whole);
            return;
        }
    }
}
