/* The general registers, and the arithmetic on them with which addresses are made. */
#include "recorder/finisher/binary/x86_64/registers.h"

#define LETTERED(x)                                                                      \
    {                                                                                    \
        X86_REG_R##x##X, X86_REG_E##x##X, X86_REG_##x##X, X86_REG_##x##L, X86_REG_##x##H \
    }
#define POINTER(x)                                              \
    {                                                           \
        X86_REG_R##x, X86_REG_E##x, X86_REG_##x, X86_REG_##x##L \
    }
#define NUMBERED(n)                                                     \
    {                                                                   \
        X86_REG_R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B \
    }

/* By DWARF's numbers: the whole register, then its parts. */
static const x86_reg register_names[GENERAL_COUNT][5] = {
    LETTERED(A), LETTERED(D), LETTERED(C),  LETTERED(B),  POINTER(SI),  POINTER(DI),  POINTER(BP),  POINTER(SP),
    NUMBERED(8), NUMBERED(9), NUMBERED(10), NUMBERED(11), NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15)};

uint8_t x86_register_number(x86_reg name)
{
    for (unsigned number = 0; number < GENERAL_COUNT; number++)
        if (register_names[number][0] == name)
            return number;
    return name == X86_REG_INVALID || name == X86_REG_RIZ ? REGISTER_ZERO : REGISTER_OTHER;
}

uint32_t x86_register_bit(x86_reg name)
{
    for (unsigned number = 0; number < GENERAL_COUNT && name != X86_REG_INVALID; number++)
        for (size_t part = 0; part < G_N_ELEMENTS(*register_names); part++)
            if (register_names[number][part] == name)
                return 1U << number;
    return 0;
}

int64_t x86_find_step(const cs_insn *decoded)
{
    const cs_x86_op *target = &decoded->detail->x86.operands[0], *source = target + 1;
    switch (decoded->id) {
    case X86_INS_INC:
        return 1;
    case X86_INS_DEC:
        return -1;
    case X86_INS_ADD:
        return source->type == X86_OP_IMM ? source->imm : 0;
    case X86_INS_SUB:
        return source->type == X86_OP_IMM ? -source->imm : 0;
    case X86_INS_LEA:
        return source->mem.base == target->reg && source->mem.index == X86_REG_INVALID ? source->mem.disp : 0;
    default:
        return 0;
    }
}

/* Of an operand that is a general register of 32 or 64 bits; otherwise REGISTER_OTHER. */
static uint8_t operand_number(const cs_x86_op *operand)
{
    uint32_t bit =
        operand->type == X86_OP_REG && operand->size >= sizeof(uint32_t) ? x86_register_bit(operand->reg) : 0;
    return bit ? g_bit_nth_lsf(bit, -1) : REGISTER_OTHER;
}

static enum operation operation_find(const cs_insn *decoded)
{
    switch (decoded->id) {
    case X86_INS_ADD:
    case X86_INS_LEA:
    case X86_INS_MOV:
        return OPERATION_ADD;
    case X86_INS_SUB:
        return OPERATION_SUBTRACT;
    case X86_INS_IMUL:
        return OPERATION_MULTIPLY;
    case X86_INS_AND:
        return OPERATION_AND;
    case X86_INS_XOR:
        return OPERATION_XOR;
    case X86_INS_SHL:
        return OPERATION_SHIFT_LEFT;
    case X86_INS_SHR:
        return OPERATION_SHIFT_RIGHT;
    case X86_INS_MOVSXD:
        return OPERATION_EXTEND_SIGN;
    default:
        return OPERATION_UNKNOWN;
    }
}

struct formula x86_find_formula(const cs_insn *decoded)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    if (decoded->id == X86_INS_CDQE)
        return (struct formula){OPERATION_EXTEND_SIGN, RAX, REGISTER_ZERO, RAX, .scale = 1, .bits = 64};
    if (x86->op_count < 2)
        return (struct formula){0};
    const cs_x86_op *last = &x86->operands[x86->op_count - 1];
    bool copies = decoded->id == X86_INS_MOV || decoded->id == X86_INS_MOVSXD;
    struct formula formula = {operation_find(decoded),
                              operand_number(x86->operands),
                              copies ? REGISTER_ZERO : operand_number(last - 1),
                              operand_number(last),
                              .scale = 1,
                              .bits = 8 * x86->operands[0].size};
    if (decoded->id == X86_INS_LEA) {
        bool is_relative = last->mem.base == X86_REG_RIP;
        formula.left = is_relative ? REGISTER_BIAS : x86_register_number(last->mem.base);
        formula.right = x86_register_number(last->mem.index);
        formula.scale = last->mem.scale;
        formula.constant = last->mem.disp + (is_relative ? decoded->address + decoded->size : 0);
    } else if (last->type == X86_OP_IMM) {
        formula.right = REGISTER_ZERO;
        formula.constant = last->imm;
    }
    bool is_known =
        formula.target != REGISTER_OTHER && formula.left != REGISTER_OTHER && formula.right != REGISTER_OTHER;
    return is_known ? formula : (struct formula){0};
}
