#include "recorder/finisher/binary/code.h"

#include <string.h>

/* The first bounds the time for a function, and the second that for finding out whether a callee returns. */
enum { FUNCTION_SIZE_MAX = 2 << 20, SMALL_SIZE_MAX = 8 << 10 };
/* Beyond so many computed jumps in a function, their tables are not looked for. */
enum { TABLES_MAX = 512 };

struct code_reader code_reader_open(const struct binary *binary)
{
    struct image *image = image_new(binary);
    return (struct code_reader){image, machine_new(image), g_hash_table_new(NULL, NULL)};
}

static bool name_never_returns(const char *name)
{
    static const char *const patterns[] = {"abort",
                                           "exit",
                                           "_exit",
                                           "_Exit",
                                           "quick_exit",
                                           "pthread_exit",
                                           "thrd_exit",
                                           "err",
                                           "errx",
                                           "verr",
                                           "verrx",
                                           "longjmp",
                                           "_longjmp",
                                           "siglongjmp",
                                           "__longjmp_chk",
                                           "__assert*fail",
                                           "__stack_chk_fail",
                                           "__chk_fail",
                                           "__fortify_fail",
                                           "_Unwind_Resume",
                                           "__cxa_throw*",
                                           "__cxa_rethrow",
                                           "__cxa_bad_*",
                                           "__cxa_call_unexpected",
                                           "_ZSt9terminatev",
                                           "_ZSt*__throw_*",
                                           "_ZSt17rethrow_exception*",
                                           "_ZSt21__glibcxx_assert_fail*",
                                           "_gfortran_stop_*",
                                           "_gfortran_error_stop_*",
                                           "_gfortran_runtime_error*",
                                           "_gfortran_os_error*",
                                           "_gfortran_abort",
                                           "_gfortran_exit_*"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (g_pattern_match_simple(patterns[i], name))
            return true;
    return false;
}

static bool symbol_is_cold(struct symbol symbol)
{
    return symbol.name && strstr(symbol.name, ".cold");
}

static bool instruction_jumps_out(const struct instruction *instruction, struct span span)
{
    return (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH) && !instruction->through_slot &&
           !span_holds(span, instruction->target);
}

static void instructions_append(GArray *instructions, const struct code_reader *reader, struct span span)
{
    for (uint64_t address = span.start; span.size <= FUNCTION_SIZE_MAX && span_holds(span, address);) {
        struct instruction instruction = machine_decode(reader->machine, address);
        g_array_append_val(instructions, instruction);
        address += instruction.span.size;
    }
}

/* The slot that a stub of the procedure linkage table jumps through, or 0 if the address holds no such stub. */
static uint64_t stub_find_slot(const struct code_reader *reader, uint64_t address)
{
    struct instruction first = machine_decode(reader->machine, address);
    if (first.work == WORK_NONE)
        first = machine_decode(reader->machine, address + first.span.size);
    return first.flow == FLOW_JUMP && first.through_slot ? first.target : 0;
}

/* It may, if it has a return or a tail call. A jump to a part of its own is neither. */
static bool function_may_return(const struct code_reader *reader, struct symbol function)
{
    for (uint64_t address = function.span.start; span_holds(function.span, address);) {
        struct instruction instruction = machine_decode(reader->machine, address);
        if (instruction.flow == FLOW_RETURN || instruction.flow == FLOW_COMPUTED_JUMP ||
            (instruction.flow == FLOW_JUMP && instruction.through_slot))
            return true;
        if (instruction_jumps_out(&instruction, function.span)) {
            struct symbol other = image_find_function(reader->image, instruction.target);
            bool is_within = other.span.size && instruction.target != other.span.start;
            if (!symbol_is_cold(other) && (!is_within || other.name || stub_find_slot(reader, instruction.target)))
                return true;
        }
        address += instruction.span.size;
    }
    return false;
}

static bool callee_examine(const struct code_reader *reader, const struct instruction *call)
{
    uint64_t slot = call->through_slot ? call->target : stub_find_slot(reader, call->target);
    struct symbol import = slot ? image_find_import(reader->image, slot) : (struct symbol){0};
    uint64_t start = slot ? import.span.start : call->target;
    struct symbol callee = start ? image_find_function(reader->image, start) : import;
    if (callee.name && name_never_returns(callee.name))
        return false;
    return callee.span.start != start || callee.span.size == 0 || callee.span.size > SMALL_SIZE_MAX ||
           function_may_return(reader, callee);
}

static bool call_returns(const struct code_reader *reader, const struct instruction *call)
{
    void *returns;
    if (!g_hash_table_lookup_extended(reader->callees, GSIZE_TO_POINTER(call->target), NULL, &returns)) {
        returns = GINT_TO_POINTER(callee_examine(reader, call));
        g_hash_table_insert(reader->callees, GSIZE_TO_POINTER(call->target), returns);
    }
    return returns;
}

/*
 * A part that jumps back does so into the middle of its function, and only such a part can be in a loop with it. In a
 * stripped file the two are told apart by their order: the linker puts unlikely code first.
 */
struct symbol code_find_owner(const struct code_reader *reader, struct symbol part)
{
    if (part.name && !symbol_is_cold(part))
        return part;
    g_autoptr(GArray) instructions = g_array_new(FALSE, FALSE, sizeof(struct instruction));
    instructions_append(instructions, reader, part.span);
    for (guint i = 0; i < instructions->len; i++) {
        const struct instruction *jump = &g_array_index(instructions, struct instruction, i);
        if (!instruction_jumps_out(jump, part.span) || (!part.name && jump->target < part.span.start))
            continue;
        struct symbol other = image_find_function(reader->image, jump->target);
        if (other.span.size && jump->target != other.span.start && !stub_find_slot(reader, jump->target))
            return other;
    }
    return part;
}

GArray *code_list_jumps(GArray *instructions, struct machine *machine)
{
    GArray *jumps = g_array_new(FALSE, FALSE, sizeof(struct jump));
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0, tables = 0; i < instructions->len; i++) {
        const struct instruction *instruction = &g_array_index(instructions, struct instruction, i);
        g_array_set_size(targets, 0);
        if (instruction->flow == FLOW_COMPUTED_JUMP && tables++ < TABLES_MAX)
            machine->read_jump_table(machine, instructions, i, targets);
        else if ((instruction->flow == FLOW_JUMP || instruction->flow == FLOW_BRANCH) && !instruction->through_slot)
            g_array_append_val(targets, instruction->target);
        for (guint k = 0; k < targets->len; k++) {
            struct jump jump = {instruction->span.start, g_array_index(targets, uint64_t, k)};
            g_array_append_val(jumps, jump);
        }
    }
    return jumps;
}

GArray *code_read(const struct code_reader *reader, struct symbol function)
{
    GArray *instructions = g_array_new(FALSE, FALSE, sizeof(struct instruction));
    instructions_append(instructions, reader, function.span);

    g_autoptr(GHashTable) neighbours = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) jumps = code_list_jumps(instructions, reader->machine);
    for (guint i = 0; i < jumps->len; i++) {
        uint64_t target = g_array_index(jumps, struct jump, i).to;
        if (span_holds(function.span, target) || stub_find_slot(reader, target))
            continue;
        struct symbol other = image_find_function(reader->image, target);
        if (other.span.size && g_hash_table_add(neighbours, GSIZE_TO_POINTER(other.span.start)) &&
            code_find_owner(reader, other).span.start == function.span.start)
            instructions_append(instructions, reader, other.span);
    }
    spans_sort(instructions);

    for (guint i = 0; i < instructions->len; i++) {
        struct instruction *call = &g_array_index(instructions, struct instruction, i);
        if (call->flow == FLOW_CALL && call->target && !call_returns(reader, call))
            call->flow = FLOW_STOP;
    }
    return instructions;
}
