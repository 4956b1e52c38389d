/* Reads a module's unwind tables, with no lock and no allocation. */
#pragma once

#include "recorder/inject/unwind/cursor.h"

/* How a value of the caller is found. The CFA is the caller's stack pointer. */
enum recovery_kind {
    RECOVERY_UNCHANGED,
    RECOVERY_UNDEFINED,
    RECOVERY_AT_OFFSET,     /* saved at the CFA plus `offset` */
    RECOVERY_OFFSET,        /* the CFA plus `offset` */
    RECOVERY_REGISTER,      /* the register `base` plus `offset` */
    RECOVERY_AT_EXPRESSION, /* saved where an expression says, which lies `offset` bytes from the tables */
    RECOVERY_EXPRESSION,
};

struct recovery {
    uint8_t kind;
    uint8_t base;
    int32_t offset;
};

struct recoveries {
    struct recovery cfa;
    struct recovery registers[REGISTER_COUNT];
};

/* What holds at one instruction. */
struct frame_rule {
    const uint8_t *tables;
    uintptr_t function;
    bool is_signal_frame; /* its caller was interrupted, and made no call */
    uint32_t pushed;      /* a bit for each register with RECOVERY_AT_OFFSET, which nearly all changed ones have */
    uint32_t computed;    /* and for each other one that is changed */
    struct recoveries recoveries;
};

struct unwind_tables {
    const uint8_t *index; /* the section .eh_frame_hdr, or NULL */
    const uint8_t *module_start;
    const uint8_t *module_end;
};

/* Returns false if the tables do not cover the address, or cannot be understood. */
bool frame_rule_find(struct frame_rule *rule, const struct unwind_tables *tables, uintptr_t address);
/* Gives the cursor the caller's registers. The outermost frame has a return address of 0. */
bool frame_rule_apply(const struct frame_rule *rule, struct cursor *cursor, bool is_interrupted);
