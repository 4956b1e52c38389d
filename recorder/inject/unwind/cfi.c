#include "recorder/inject/unwind/cfi.h"

#include "common/search.h"
#include "recorder/inject/unwind/bytes.h"
#include "recorder/inject/unwind/expression.h"

enum { REMEMBERED_MAX = 8 };

/* What the functions of one compilation unit share: DWARF's CIE. */
struct common {
    uint64_t code_factor;
    int64_t data_factor;
    uint8_t pointer_encoding;
    bool has_augmentation;
    bool is_signal_frame;
    struct bytes instructions;
};

struct interpreter {
    const struct common *common;
    struct frame_rule *rule;
    struct recoveries initial;
    struct recoveries remembered[REMEMBERED_MAX];
    unsigned remembered_count;
    uintptr_t location;
    struct recovery ignored; /* stands for the vector registers */
};

/* The entry of the last function that starts at or before the address. Linkers write one form of index. */
static const uint8_t *index_search(const uint8_t *index, uintptr_t address)
{
    const struct {
        uint8_t version, start_encoding, count_encoding, row_encoding;
        int32_t start;
        uint32_t count;
        struct {
            int32_t function, entry;
        } rows[];
    } *header = (const void *)index;
    if (!header || header->version != 1 || header->start_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
        header->count_encoding != DW_EH_PE_udata4 || header->row_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return NULL;
    size_t low = count_leading(i, header->count, (uintptr_t)index + header->rows[i].function <= address);
    return low > 0 ? index + header->rows[low - 1].entry : NULL;
}

static struct bytes entry_open(const struct unwind_tables *tables, const uint8_t *entry)
{
    struct bytes rest = {entry, tables->module_end, entry < tables->module_start || entry > tables->module_end};
    return bytes_split(&rest, bytes_unsigned(&rest, 4));
}

static bool common_read(struct common *common, struct bytes entry)
{
    uint64_t id = bytes_unsigned(&entry, 4), version = bytes_unsigned(&entry, 1);
    const uint8_t *letter = entry.cursor;
    while (bytes_unsigned(&entry, 1) != 0)
        continue;
    *common = (struct common){.code_factor = bytes_uleb(&entry)};
    common->data_factor = bytes_sleb(&entry);
    if (bytes_uleb(&entry) != REGISTER_RETURN || id != 0 || (version != 1 && version != 3))
        return false;

    common->has_augmentation = *letter == 'z';
    struct bytes data = bytes_split(&entry, common->has_augmentation ? bytes_uleb(&entry) : 0);
    for (letter += common->has_augmentation; *letter; letter++) {
        if (*letter == 'R')
            common->pointer_encoding = bytes_unsigned(&data, 1);
        else if (*letter == 'P')
            bytes_pointer(&data, bytes_unsigned(&data, 1));
        else if (*letter == 'L')
            bytes_unsigned(&data, 1);
        else if (*letter == 'S')
            common->is_signal_frame = true;
        else if (*letter != 'B' && *letter != 'G') /* aarch64's second key, and its tagged stacks */
            return false;
    }
    common->instructions = entry;
    return !data.failed;
}

static struct recovery *recovery_of(struct interpreter *interpreter, uint64_t number)
{
    return number < REGISTER_COUNT ? &interpreter->rule->recoveries.registers[number] : &interpreter->ignored;
}

static struct recovery recovery_initial(const struct interpreter *interpreter, uint64_t number)
{
    return number < REGISTER_COUNT ? interpreter->initial.registers[number] : interpreter->ignored;
}

static struct recovery recovery_from_register(uint64_t base, int64_t offset)
{
    return (struct recovery){base < REGISTER_COUNT ? RECOVERY_REGISTER : RECOVERY_UNDEFINED, base, (int32_t)offset};
}

static struct recovery recovery_from_block(const struct interpreter *interpreter, uint8_t kind, struct bytes *code)
{
    struct recovery recovery = {kind, .offset = (int32_t)(code->cursor - interpreter->rule->tables)};
    bytes_split(code, bytes_uleb(code));
    return recovery;
}

static struct recovery recovery_from_offset(const struct interpreter *interpreter, uint8_t kind, uint64_t factored)
{
    return (struct recovery){kind, .offset = (int32_t)(factored * interpreter->common->data_factor)};
}

/* The instructions whose first operand is the register that they describe. */
static bool register_describe(struct interpreter *interpreter, uint8_t operation, uint64_t number, struct bytes *code)
{
    struct recovery *recovery = recovery_of(interpreter, number);
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        *recovery = recovery_from_offset(interpreter, RECOVERY_AT_OFFSET,
                                         bytes_leb(code, operation == DW_CFA_offset_extended_sf));
        return true;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        *recovery =
            recovery_from_offset(interpreter, RECOVERY_OFFSET, bytes_leb(code, operation == DW_CFA_val_offset_sf));
        return true;
    case DW_CFA_restore_extended:
        *recovery = recovery_initial(interpreter, number);
        return true;
    case DW_CFA_undefined:
    case DW_CFA_same_value:
        recovery->kind = operation == DW_CFA_undefined ? RECOVERY_UNDEFINED : RECOVERY_UNCHANGED;
        return true;
    case DW_CFA_register:
        *recovery = recovery_from_register(bytes_uleb(code), 0);
        return true;
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        *recovery = recovery_from_block(
            interpreter, operation == DW_CFA_expression ? RECOVERY_AT_EXPRESSION : RECOVERY_EXPRESSION, code);
        return true;
    default:
        return false;
    }
}

static bool instruction_run_extended(struct interpreter *interpreter, uint8_t operation, struct bytes *code)
{
    const struct common *common = interpreter->common;
    struct recoveries *recoveries = &interpreter->rule->recoveries;
    struct recovery *cfa = &recoveries->cfa;
    switch (operation) {
    case DW_CFA_nop:
    case DW_CFA_GNU_window_save: /* on aarch64: the return address is now signed, or no longer. All are stripped. */
        return true;
    case DW_CFA_GNU_args_size:
        bytes_uleb(code);
        return true;
    case DW_CFA_set_loc:
        interpreter->location = bytes_pointer(code, common->pointer_encoding);
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        interpreter->location += bytes_unsigned(code, 1U << (operation - DW_CFA_advance_loc1)) * common->code_factor;
        return true;
    case DW_CFA_remember_state:
        if (interpreter->remembered_count == REMEMBERED_MAX)
            return false;
        interpreter->remembered[interpreter->remembered_count++] = *recoveries;
        return true;
    case DW_CFA_restore_state:
        if (interpreter->remembered_count == 0)
            return false;
        *recoveries = interpreter->remembered[--interpreter->remembered_count];
        return true;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        *cfa = recovery_from_register(bytes_uleb(code), 0);
        __attribute__((fallthrough));
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
        cfa->offset = operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset
                          ? (int32_t)bytes_uleb(code)
                          : (int32_t)(bytes_sleb(code) * common->data_factor);
        return cfa->kind == RECOVERY_REGISTER;
    case DW_CFA_def_cfa_register:
        *cfa = recovery_from_register(bytes_uleb(code), cfa->offset);
        return true;
    case DW_CFA_def_cfa_expression:
        *cfa = recovery_from_block(interpreter, RECOVERY_EXPRESSION, code);
        return true;
    default:
        return register_describe(interpreter, operation, bytes_uleb(code), code);
    }
}

static bool instructions_run(struct interpreter *interpreter, struct bytes code, uintptr_t address)
{
    enum { OPERAND_MASK = 0x3f };
    while (bytes_remain(&code) && interpreter->location <= address) {
        uint8_t byte = bytes_unsigned(&code, 1), operand = byte & OPERAND_MASK, operation = byte - operand;
        if (operation == DW_CFA_advance_loc)
            interpreter->location += operand * interpreter->common->code_factor;
        else if (operation == DW_CFA_offset)
            register_describe(interpreter, DW_CFA_offset_extended, operand, &code);
        else if (operation == DW_CFA_restore)
            register_describe(interpreter, DW_CFA_restore_extended, operand, &code);
        else if (!instruction_run_extended(interpreter, byte, &code))
            return false;
    }
    return !code.failed;
}

bool frame_rule_find(struct frame_rule *rule, const struct unwind_tables *tables, uintptr_t address)
{
    const uint8_t *start = index_search(tables->index, address);
    if (!start)
        return false;
    struct bytes entry = entry_open(tables, start);
    const uint8_t *link = entry.cursor;
    struct common common;
    if (!common_read(&common, entry_open(tables, link - bytes_unsigned(&entry, 4))))
        return false;

    enum { FORMAT_MASK = 0x0f };
    *rule = (struct frame_rule){tables->index, bytes_pointer(&entry, common.pointer_encoding), common.is_signal_frame,
                                .recoveries.cfa.kind = RECOVERY_UNDEFINED};
    if (address - rule->function >= bytes_pointer(&entry, common.pointer_encoding & FORMAT_MASK))
        return false;
    bytes_split(&entry, common.has_augmentation ? bytes_uleb(&entry) : 0);

    struct interpreter interpreter = {&common, rule, .location = rule->function};
    if (!instructions_run(&interpreter, common.instructions, address))
        return false;
    interpreter.initial = rule->recoveries;
    if (!instructions_run(&interpreter, entry, address))
        return false;
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        enum recovery_kind kind = rule->recoveries.registers[i].kind;
        if (kind != RECOVERY_UNCHANGED)
            *(kind == RECOVERY_AT_OFFSET ? &rule->pushed : &rule->computed) |= 1U << i;
    }
    return true;
}

/* `value` starts as the CFA. For a register that is saved, it becomes the address at which that is. */
static bool recovery_perform(const struct frame_rule *rule, struct recovery recovery, struct cursor *cursor,
                             uintptr_t *value)
{
    switch (recovery.kind) {
    case RECOVERY_REGISTER:
        if (!cursor_read_register(cursor, recovery.base, value))
            return false;
        __attribute__((fallthrough));
    case RECOVERY_OFFSET:
        *value += recovery.offset;
        return true;
    case RECOVERY_AT_EXPRESSION:
    case RECOVERY_EXPRESSION:
        return expression_evaluate(rule->tables + recovery.offset, cursor, value);
    default:
        return false;
    }
}

bool frame_rule_apply(const struct frame_rule *rule, struct cursor *cursor, bool is_interrupted)
{
    uintptr_t cfa = 0, caller[REGISTER_COUNT];
    if (!recovery_perform(rule, rule->recoveries.cfa, cursor, &cfa))
        return false;
    uint32_t changed = 1U << REGISTER_SP, saved = rule->pushed;
    caller[REGISTER_SP] = cfa;
    for (uint32_t rest = rule->computed; rest; rest &= rest - 1) {
        unsigned i = __builtin_ctz(rest);
        struct recovery recovery = rule->recoveries.registers[i];
        caller[i] = recovery.kind == RECOVERY_UNDEFINED ? 0 : cfa;
        /* In an epilogue, a rule may be stale for a register that is restored already. */
        if (recovery.kind != RECOVERY_UNDEFINED && !recovery_perform(rule, recovery, cursor, &caller[i]))
            continue;
        changed |= 1U << i;
        saved |= (uint32_t)(recovery.kind == RECOVERY_AT_EXPRESSION) << i;
    }
    for (uint32_t rest = changed; rest; rest &= rest - 1)
        cursor->registers[__builtin_ctz(rest)] = caller[__builtin_ctz(rest)];
    for (uint32_t rest = rule->pushed; rest; rest &= rest - 1)
        cursor->registers[__builtin_ctz(rest)] = cfa + rule->recoveries.registers[__builtin_ctz(rest)].offset;
    changed |= rule->pushed;
    cursor->saved = (cursor->saved & ~changed) | saved;
    cursor->unproven &= ~changed;
    return changed & 1U << REGISTER_RETURN || (HAS_LINK_REGISTER && is_interrupted);
}
