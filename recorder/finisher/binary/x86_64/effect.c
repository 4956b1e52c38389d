/*
 * Capstone finds the operands. What it says about their use is often wrong: it takes many vector stores for loads. So
 * the use follows from the operand's place and the instruction's name, and a name that is not listed is unknown.
 */
#include "recorder/finisher/binary/x86_64/decode.h"
#include "recorder/finisher/binary/x86_64/registers.h"

#include <string.h>

enum { EVEX = 0x62, EVEX_MASK_BITS = 7, MODRM_SHORT_DISPLACEMENT = 1, WIDTH_MAX = 64, STACK_SLOT = 8 };

enum family { FAMILY_OPAQUE, FAMILY_READS, FAMILY_STORES, FAMILY_UPDATES, FAMILY_SCALAR, FAMILY_COUNT };

static const char *const family_patterns[FAMILY_COUNT] = {
    /* Their accesses are implicit, several, partial, or no accesses of data. */
    [FAMILY_OPAQUE] = ("gather|scatter|maskmov|compress|expand|^(prefetch|cl(flush|wb|zero)|f?x(save|rstor)|xlat|"
                       "(push|pop)f|enter|leave|l?call|i?ret|sys|int|monitor|mwait|x(begin|end|abort)|wr[fg]sbase)"),
    /* These three say what is done to the first operand. */
    [FAMILY_READS] = "^(cmp|test|bt|push|jmp|i?div|i?mul|fi?(ld|add|subr?|mul|divr?|comp?)|fldcw|v?ldmxcsr)$",
    [FAMILY_STORES] = "^([vk]?mov|vpmov|set|fi?st|fnst[cs]w|v?stmxcsr|v?p?extr|vcvtps2ph)",
    [FAMILY_UPDATES] = "^(ad[dc]|sub|sbb|and|x?or|inc|dec|neg|not|s[ah][lr]d?|r[oc][lr]|xadd|xchg|cmpxchg.*|bt[crs])$",
    /* Some of these are given the width of the whole register. */
    [FAMILY_SCALAR] = "^(?!v?cvt|v?p).*s[sd]$",
};

static const char *decoded_name(const cs_insn *decoded)
{
    const char *space = strrchr(decoded->mnemonic, ' ');
    return space ? space + 1 : decoded->mnemonic;
}

static bool decoded_is(const cs_insn *decoded, enum family family)
{
    static GRegex *families[FAMILY_COUNT];
    if (!families[family])
        families[family] = g_regex_new(family_patterns[family], G_REGEX_RAW, 0, NULL);
    return g_regex_match(families[family], decoded_name(decoded), 0, NULL);
}

static uint32_t registers_find_written(const cs_insn *decoded)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    uint32_t written = g_str_has_prefix(decoded_name(decoded), "cmpxchg") ? 1U << RAX : 0;
    if (decoded->id == X86_INS_CMPXCHG8B || decoded->id == X86_INS_CMPXCHG16B)
        written |= 1U << RDX;
    if (decoded->id == X86_INS_LOOP || decoded->id == X86_INS_LOOPE || decoded->id == X86_INS_LOOPNE ||
        strstr(decoded_name(decoded), "stri"))
        written |= 1U << RCX;
    for (unsigned i = 0; i < decoded->detail->regs_write_count; i++)
        written |= x86_register_bit(decoded->detail->regs_write[i]);

    bool writes_two = decoded->id == X86_INS_XCHG || decoded->id == X86_INS_XADD || decoded->id == X86_INS_MULX;
    bool writes_none = decoded_is(decoded, FAMILY_READS) && (decoded->id != X86_INS_IMUL || x86->op_count == 1);
    for (unsigned i = 0; i < MIN(x86->op_count, writes_two ? 2U : !writes_none); i++)
        if (x86->operands[i].type == X86_OP_REG)
            written |= x86_register_bit(x86->operands[i].reg);
    return written;
}

static void effect_set_step(struct effect *effect, uint8_t number, int64_t step)
{
    effect->stepped = number;
    effect->step = step;
    effect->overwritten &= ~(1U << number);
}

static uint8_t operand_find_use(const cs_insn *decoded, const cs_x86_op *operand)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    /* A bit's number in a register may lead far beyond the operand. */
    if (g_str_has_prefix(decoded_name(decoded), "bt") && x86->operands[1].type == X86_OP_REG)
        return ACCESS_UNKNOWN;
    if (decoded->id == X86_INS_XCHG || x86->prefix[0] == X86_PREFIX_LOCK)
        return ACCESS_READ | ACCESS_WRITE | ACCESS_ATOMIC;
    if (operand != x86->operands || decoded_is(decoded, FAMILY_READS))
        return ACCESS_READ;
    if (decoded_is(decoded, FAMILY_UPDATES))
        return ACCESS_READ | ACCESS_WRITE;
    return decoded_is(decoded, FAMILY_STORES) ? ACCESS_WRITE : ACCESS_UNKNOWN;
}

/* A mask leaves it open which bytes are touched. A short displacement counts in widths, which Capstone may miss. */
static bool evex_is_certain(const uint8_t *bytes, const struct effect *effect)
{
    const uint8_t *modrm = bytes + 5;
    if (bytes[3] & EVEX_MASK_BITS)
        return false;
    bool has_sib = (*modrm & 7) == 4;
    return *modrm >> 6 != MODRM_SHORT_DISPLACEMENT ||
           effect->displacement == (int8_t)modrm[1 + has_sib] * effect->width;
}

static void effect_set_operand(struct effect *effect, const cs_insn *decoded, const cs_x86_op *operand)
{
    const x86_op_mem *memory = &operand->mem;
    bool is_relative = memory->base == X86_REG_RIP;
    effect->kind = operand_find_use(decoded, operand);
    effect->width = operand->size;
    if (decoded_is(decoded, FAMILY_SCALAR))
        effect->width = g_str_has_suffix(decoded->mnemonic, "d") ? sizeof(double) : sizeof(float);
    effect->segment = memory->segment == X86_REG_FS ? JOURNAL_REGISTER_THREAD : REGISTER_ZERO;
    effect->base = is_relative ? REGISTER_BIAS : x86_register_number(memory->base);
    effect->index = x86_register_number(memory->index);
    effect->scale = memory->scale;
    effect->displacement = memory->disp + (is_relative ? decoded->address + decoded->size : 0);

    const uint8_t *bytes = decoded->bytes + (decoded->bytes[0] == X86_PREFIX_FS);
    if (effect->base == REGISTER_OTHER || effect->index == REGISTER_OTHER || memory->segment == X86_REG_GS ||
        effect->width == 0 || effect->width > WIDTH_MAX || (*bytes == EVEX && !evex_is_certain(bytes, effect)))
        *effect = (struct effect){0};
}

static bool opcode_is_string(const cs_x86 *x86)
{
    uint8_t opcode = x86->opcode[0];
    return (opcode >= 0xa4 && opcode <= 0xa7) || (opcode >= 0xaa && opcode <= 0xaf) ||
           (opcode >= 0x6c && opcode <= 0x6f);
}

/* A copy counts as its store. Once it has ended, its registers point past the data. */
static struct effect string_describe(struct effect effect, const cs_insn *decoded)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    const char *name = decoded_name(decoded);
    if (x86->prefix[0] != X86_PREFIX_REP || x86->prefix[3] ||
        !(g_str_has_prefix(name, "movs") || g_str_has_prefix(name, "stos")))
        return (struct effect){0};
    effect.kind = ACCESS_WRITE;
    effect.width = x86->operands[0].size;
    effect.base = RDI;
    effect.repeats = true;
    effect.counter = RCX;
    effect.overwritten = 1U << RCX | 1U << RSI | 1U << RDI;
    return effect;
}

static struct effect stack_describe(struct effect effect, const cs_insn *decoded)
{
    const cs_x86 *x86 = &decoded->detail->x86;
    const cs_x86_op *operand = x86->operands;
    if (operand->type == X86_OP_MEM || x86->prefix[2] || (operand->type == X86_OP_REG && operand->reg == X86_REG_RSP))
        return (struct effect){0};
    bool pushes = decoded->id == X86_INS_PUSH;
    effect.kind = pushes ? ACCESS_WRITE : ACCESS_READ;
    effect.width = STACK_SLOT;
    effect.base = RSP;
    effect.displacement = pushes ? -STACK_SLOT : 0;
    effect_set_step(&effect, RSP, pushes ? -STACK_SLOT : STACK_SLOT);
    return effect;
}

struct effect effect_decode(struct machine *machine, const struct instruction *instruction)
{
    const cs_insn *decoded = x86_disassemble(machine, instruction->span.start);
    if (!decoded || decoded->size != instruction->span.size || decoded_is(decoded, FAMILY_OPAQUE))
        return (struct effect){0};
    const cs_x86 *x86 = &decoded->detail->x86;
    struct effect effect = {.kind = ACCESS_NONE,
                            .segment = REGISTER_ZERO,
                            .base = REGISTER_ZERO,
                            .index = REGISTER_ZERO,
                            .overwritten = registers_find_written(decoded)};
    if (opcode_is_string(x86))
        return string_describe(effect, decoded);
    if (decoded->id == X86_INS_PUSH || decoded->id == X86_INS_POP)
        return stack_describe(effect, decoded);

    effect.formula = x86_find_formula(decoded);
    int64_t step = x86_find_step(decoded);
    if (step && x86->operands[0].type == X86_OP_REG && x86_register_number(x86->operands[0].reg) < GENERAL_COUNT)
        effect_set_step(&effect, x86_register_number(x86->operands[0].reg), step);
    for (const cs_x86_op *operand = x86->operands; operand < x86->operands + x86->op_count; operand++)
        if (operand->type == X86_OP_MEM && decoded->id != X86_INS_LEA && decoded->id != X86_INS_NOP)
            effect_set_operand(&effect, decoded, operand);
    return effect;
}
