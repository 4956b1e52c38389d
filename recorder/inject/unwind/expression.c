#include "recorder/inject/unwind/expression.h"

#include "recorder/inject/unwind/bytes.h"

enum { OPERANDS_MAX = 8, LEB_SIZE_MAX = 10 };

static bool operation_combine(uint8_t operation, uintptr_t *left, uintptr_t right)
{
    switch (operation) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left = right < 64 ? *left << right : 0;
        return true;
    case DW_OP_ge:
        *left = (intptr_t)*left >= (intptr_t)right;
        return true;
    default:
        return false;
    }
}

/* Returns false if the operation is not one that only pushes a value. */
static bool operation_load(uint8_t operation, struct bytes *code, struct cursor *cursor, uintptr_t *value)
{
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
        *value = operation - DW_OP_lit0;
    } else if (operation >= DW_OP_breg0 && operation < DW_OP_breg0 + REGISTER_COUNT) {
        code->failed |= !cursor_read_register(cursor, operation - DW_OP_breg0, value);
        *value += bytes_sleb(code);
    } else if (operation == DW_OP_bregx) {
        code->failed |= !register_read_constant(bytes_uleb(code), value);
        *value += bytes_sleb(code);
    } else if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        /* By size, each unsigned and then signed. */
        unsigned form = operation - DW_OP_const1u, size = 1U << form / 2;
        *value = form % 2 ? (uint64_t)bytes_signed(code, size) : bytes_unsigned(code, size);
    } else if (operation == DW_OP_constu || operation == DW_OP_consts) {
        *value = bytes_leb(code, operation == DW_OP_consts);
    } else {
        return false;
    }
    return true;
}

bool expression_evaluate(const uint8_t *block, struct cursor *cursor, uintptr_t *value)
{
    struct bytes code = {.cursor = block, .end = block + LEB_SIZE_MAX};
    uint64_t length = bytes_uleb(&code);
    code.end = code.cursor + length;

    uintptr_t operands[OPERANDS_MAX] = {*value};
    unsigned top = 0;
    while (bytes_remain(&code)) {
        uint8_t operation = bytes_unsigned(&code, 1);
        if (top + 1 < OPERANDS_MAX && operation_load(operation, &code, cursor, &operands[top + 1])) {
            top++;
        } else if (operation == DW_OP_deref) {
            if (!cursor_read(cursor, operands[top], &operands[top]))
                return false;
        } else if (operation == DW_OP_plus_uconst) {
            operands[top] += bytes_uleb(&code);
        } else if (top > 0 &&
                   (operation == DW_OP_drop || operation_combine(operation, &operands[top - 1], operands[top]))) {
            top--;
        } else {
            return false;
        }
    }
    *value = operands[top];
    return !code.failed;
}
