/*
 * Jump tables. Position-independent code adds an entry of 4 bytes to the table's address; other code, and a computed
 * goto, load an address of 8 bytes.
 *
 *     cmp $7,%eax; ja default; lea table(%rip),%rdx; movslq (%rdx,%rax,4),%rax; add %rdx,%rax; jmp *%rax
 *     cmp $7,%eax; ja default; jmp *table(,%rax,8)
 */
#include "recorder/finisher/binary/x86_64/decode.h"

/* How many instructions may lie between a jump and the use of its table, its bound, and the load of its address. */
enum { USE_DISTANCE_MAX = 8, BOUND_DISTANCE_MAX = 16, LOAD_DISTANCE_MAX = 2048 };
enum { ENTRIES_MAX = 4096, ENTRIES_TRIED = 4, LOAD_SIZE = 7 };

struct table {
    uint64_t address;
    x86_reg base; /* the register that holds the address, until that is known */
    bool is_relative;
};

static const struct instruction *instruction_at(GArray *instructions, guint index)
{
    return &g_array_index(instructions, struct instruction, index);
}

static bool table_take_use(struct table *table, const cs_insn *decoded)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    const cs_x86_op *source = &x86->operands[x86->op_count == 2];
    if (source->type == X86_OP_MEM && source->mem.scale == sizeof(uint64_t) &&
        (decoded->id == X86_INS_JMP || decoded->id == X86_INS_MOV))
        *table = (struct table){.address = source->mem.base ? 0 : source->mem.disp, .base = source->mem.base};
    else if (source->type == X86_OP_MEM && source->mem.scale == sizeof(int32_t) && decoded->id == X86_INS_MOVSXD)
        *table = (struct table){.base = source->mem.base, .is_relative = true};
    else if (decoded->id == X86_INS_ADD && source->type == X86_OP_REG && !table->base)
        *table = (struct table){.base = source->reg, .is_relative = true}; /* all that -O0 shows */
    else
        return false;
    return decoded->id != X86_INS_ADD;
}

static struct table table_find_use(struct machine *machine, GArray *instructions, guint jump)
{
    struct table table = {0};
    for (guint distance = 0; distance <= MIN(jump, USE_DISTANCE_MAX); distance++) {
        const struct instruction *instruction = instruction_at(instructions, jump - distance);
        if (distance > 0 && instruction->flow != FLOW_NEXT)
            break;
        const cs_insn *decoded = x86_disassemble(machine, instruction->span.start);
        if (decoded && table_take_use(&table, decoded))
            break;
    }
    return table;
}

static uint64_t table_read(const struct table *table, const struct image *image, uint64_t index)
{
    uint64_t target = 0;
    int32_t offset;
    if (!table->is_relative)
        image_read_pointer(image, table->address + index * sizeof target, &target);
    else if (image_read(image, table->address + index * sizeof offset, &offset, sizeof offset))
        target = table->address + offset;
    return target;
}

static bool instructions_have(GArray *instructions, uint64_t address)
{
    const struct instruction *instruction = spans_find(instructions, address);
    return instruction && instruction->span.start == address;
}

/* Some entries may lead to a part of the function that has not been read yet. */
static bool table_fits(const struct table *table, const struct image *image, GArray *instructions)
{
    for (uint64_t i = 0; table->address && i < ENTRIES_TRIED; i++)
        if (instructions_have(instructions, table_read(table, image, i)))
            return true;
    return false;
}

/* The load may have been moved out of loops, and so to anywhere. The nearest before the jump that fits is taken. */
static void table_find_address(struct table *table, struct machine *machine, GArray *instructions, guint jump)
{
    for (guint distance = 1; distance < MIN(instructions->len, LOAD_DISTANCE_MAX); distance++) {
        const struct instruction *instruction =
            instruction_at(instructions, (jump + instructions->len - distance) % instructions->len);
        const cs_insn *decoded =
            instruction->span.size == LOAD_SIZE ? x86_disassemble(machine, instruction->span.start) : NULL;
        if (!decoded || decoded->id != X86_INS_LEA || decoded->detail->x86.operands[0].reg != table->base)
            continue;
        table->address = x86_relative_address(decoded, &decoded->detail->x86.operands[1]);
        if (table_fits(table, machine->image, instructions))
            return;
    }
    table->address = 0;
}

/* From the check of the index. Without one, the table ends at the first entry that leads nowhere. */
static uint64_t table_count_entries(struct machine *machine, GArray *instructions, guint jump)
{
    bool is_checked = false;
    for (guint distance = 1; distance <= MIN(jump, BOUND_DISTANCE_MAX); distance++) {
        const struct instruction *instruction = instruction_at(instructions, jump - distance);
        const cs_insn *decoded = x86_disassemble(machine, instruction->span.start);
        if (!decoded)
            continue;
        const cs_x86_op *limit = &decoded->detail->x86.operands[1];
        if (decoded->id == X86_INS_CMP && is_checked)
            return limit->type == X86_OP_IMM ? (uint64_t)CLAMP(limit->imm, 0, ENTRIES_MAX) + 1 : ENTRIES_MAX;
        if (instruction->flow != FLOW_NEXT && (is_checked || decoded->id != X86_INS_JA))
            break;
        is_checked |= decoded->id == X86_INS_JA;
    }
    return ENTRIES_MAX;
}

void x86_read_jump_table(struct machine *machine, GArray *instructions, guint jump, GArray *targets)
{
    struct table table = table_find_use(machine, instructions, jump);
    if (table.base)
        table_find_address(&table, machine, instructions, jump);
    if (!table.address)
        return;
    uint64_t count = table_count_entries(machine, instructions, jump);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t target = table_read(&table, machine->image, i);
        if (count == ENTRIES_MAX && !instructions_have(instructions, target))
            return;
        g_array_append_val(targets, target);
    }
}
