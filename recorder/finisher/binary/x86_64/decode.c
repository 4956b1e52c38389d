#include "recorder/finisher/binary/x86_64/decode.h"

struct x86_machine {
    struct machine machine;
    csh handle;
    cs_insn *decoded;
};

static const struct x86_machine *x86_of(const struct machine *machine)
{
    return (const struct x86_machine *)machine;
}

const cs_insn *x86_disassemble(struct machine *machine, uint64_t address)
{
    size_t size;
    const uint8_t *bytes = image_view(machine->image, address, &size);
    return bytes && cs_disasm_iter(x86_of(machine)->handle, &bytes, &size, &address, x86_of(machine)->decoded)
               ? x86_of(machine)->decoded
               : NULL;
}

uint64_t x86_relative_address(const cs_insn *decoded, const cs_x86_op *operand)
{
    bool is_relative = operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP;
    return is_relative ? decoded->address + decoded->size + operand->mem.disp : 0;
}

static enum flow flow_classify(const struct machine *machine, const cs_insn *decoded, uint64_t target)
{
    switch (decoded->id) {
    case X86_INS_CALL:
        return FLOW_CALL;
    case X86_INS_JMP:
        return target ? FLOW_JUMP : FLOW_COMPUTED_JUMP;
    case X86_INS_RET:
        return FLOW_RETURN;
    case X86_INS_LOOP:
    case X86_INS_LOOPE:
    case X86_INS_LOOPNE:
        return FLOW_BRANCH;
    case X86_INS_HLT:
    case X86_INS_INT3:
    case X86_INS_UD2:
        return FLOW_STOP;
    default:
        return cs_insn_group(x86_of(machine)->handle, decoded, X86_GRP_JUMP) ? FLOW_BRANCH : FLOW_NEXT;
    }
}

static bool comparison_tests_result(const cs_insn *decoded)
{
    const cs_x86_op *operands = decoded->detail->x86.operands;
    return operands[0].type == X86_OP_REG && (operands[0].reg == X86_REG_AL || operands[0].reg == X86_REG_EAX) &&
           (decoded->id == X86_INS_TEST || (operands[1].type == X86_OP_IMM && operands[1].imm == 0));
}

static enum work work_classify(const cs_insn *decoded)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    switch (decoded->id) {
    case X86_INS_NOP:
    case X86_INS_INT3:
    case X86_INS_ENDBR64:
        return WORK_NONE;
    case X86_INS_POP:
    case X86_INS_LEAVE:
        return WORK_EPILOGUE;
    case X86_INS_ADD:
        return x86->operands[0].type == X86_OP_REG && x86->operands[0].reg == X86_REG_RSP ? WORK_EPILOGUE : WORK_OTHER;
    case X86_INS_CMP:
    case X86_INS_TEST:
        return comparison_tests_result(decoded) ? WORK_RESULT_TEST : WORK_OTHER;
    case X86_INS_COMISD:
    case X86_INS_COMISS:
    case X86_INS_UCOMISD:
    case X86_INS_UCOMISS:
        return WORK_FLOAT_COMPARISON;
    default:
        for (const cs_x86_op *operand = x86->operands; operand < x86->operands + x86->op_count; operand++)
            if (operand->type == X86_OP_REG && operand->reg >= X86_REG_XMM0 && operand->reg <= X86_REG_XMM15)
                return WORK_VECTOR;
        return WORK_OTHER;
    }
}

static struct instruction instruction_measure(uint64_t address, const uint8_t *bytes, size_t size)
{
    size_t length = bytes ? x86_measure(bytes, size) : 0;
    if (length == 0)
        return (struct instruction){.span = {address, 1}, .flow = FLOW_STOP};
    struct instruction instruction = {.span = {address, length}};
    if (x86_is_vector_encoded(bytes, length))
        instruction.work = x86_is_vector_comparison(bytes, length) ? WORK_FLOAT_COMPARISON : WORK_VECTOR;
    return instruction;
}

static struct instruction x86_decode(struct machine *machine, uint64_t address)
{
    size_t size;
    const uint8_t *bytes = image_view(machine->image, address, &size);
    const cs_insn *decoded = bytes && !x86_is_vector_encoded(bytes, size) ? x86_disassemble(machine, address) : NULL;
    if (!decoded)
        return instruction_measure(address, bytes, size);

    const cs_x86_op *operand = &decoded->detail->x86.operands[0];
    uint64_t slot = x86_relative_address(decoded, operand);
    uint64_t target = operand->type == X86_OP_IMM ? (uint64_t)operand->imm : slot;
    struct instruction instruction = {.span = {address, decoded->size},
                                      .flow = flow_classify(machine, decoded, target),
                                      .work = work_classify(decoded)};
    if (instruction.flow == FLOW_CALL || instruction.flow == FLOW_BRANCH || instruction.flow == FLOW_JUMP) {
        instruction.target = target;
        instruction.through_slot = slot != 0;
    }
    return instruction;
}

static void x86_free(struct machine *machine)
{
    struct x86_machine *x86 = (struct x86_machine *)machine;
    cs_free(x86->decoded, 1);
    cs_close(&x86->handle);
    g_free(x86);
}

struct machine *x86_machine_new(const struct image *image)
{
    csh handle;
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &handle) != CS_ERR_OK)
        return NULL;
    cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
    struct x86_machine x86 = {{image, x86_decode, x86_read_jump_table, x86_free}, handle, cs_malloc(handle)};
    return g_memdup2(&x86, sizeof x86);
}
