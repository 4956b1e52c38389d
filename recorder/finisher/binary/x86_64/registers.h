/* What the files for x86-64 share. */
#pragma once

#include "recorder/finisher/binary/effect.h"

#include <capstone/capstone.h>

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, GENERAL_COUNT = 16, REGISTER_OTHER = REGISTER_LIMIT };

/* Of a whole general register; REGISTER_ZERO for none, and REGISTER_OTHER for anything else. */
uint8_t x86_register_number(x86_reg name);
/* The bit of the general register that the name is a part of, or 0. */
uint32_t x86_register_bit(x86_reg name);
/* What the instruction adds to its first operand, if that is all it does; otherwise 0. */
int64_t x86_find_step(const cs_insn *decoded);
struct formula x86_find_formula(const cs_insn *decoded);
