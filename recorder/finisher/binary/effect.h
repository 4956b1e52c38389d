/* What one instruction does to memory and to the registers. x86_64/ has all that depends on the processor. */
#pragma once

#include "recorder/finisher/binary/access.h"
#include "recorder/finisher/binary/machine.h"

/* Beside a sample's registers: where the module was loaded, and one that is always 0. */
enum { REGISTER_BIAS = JOURNAL_REGISTER_COUNT, REGISTER_ZERO, REGISTER_LIMIT };

enum operation {
    OPERATION_UNKNOWN,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_AND,
    OPERATION_XOR,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_EXTEND_SIGN, /* of the lower half of the second operand */
};

/* target = left OPERATION (right * scale + constant), in so many bits. The target's other bits become 0. */
struct formula {
    uint8_t operation;
    uint8_t target, left, right, scale, bits;
    int64_t constant;
};

struct effect {
    uint8_t kind; /* as in an access; nothing else holds if it is unknown */
    uint8_t width;
    /* The address is segment + base + index * scale + displacement, with the registers before the instruction. */
    uint8_t segment, base, index, scale;
    int64_t displacement;
    /* It can be interrupted half done, while `counter` is not 0. The registers then describe its next access. */
    bool repeats;
    uint8_t counter;
    uint32_t overwritten; /* a bit for each register whose earlier value is lost */
    uint8_t stepped;      /* the register to which it adds `step` */
    int64_t step;
    struct formula formula;
};

/* Not thread-safe. */
struct effect effect_decode(struct machine *machine, const struct instruction *instruction);
