/* What the files for x86-64 share. */
#pragma once

#include "recorder/finisher/binary/machine.h"

#include <capstone/capstone.h>

void x86_read_jump_table(struct machine *machine, GArray *instructions, guint jump, GArray *targets);

/* Returns NULL for what Capstone does not know. The result lasts until the next call. */
const cs_insn *x86_disassemble(struct machine *machine, uint64_t address);
/* The address of a memory operand that is relative to the instruction pointer, or else 0. */
uint64_t x86_relative_address(const cs_insn *decoded, const cs_x86_op *operand);

/* Whether the bytes start an instruction in the VEX or the EVEX encoding, which hold no jumps. */
bool x86_is_vector_encoded(const uint8_t *bytes, size_t size);
/* The length of such an instruction, or of one that starts with 0F and has a ModRM byte. Otherwise 0. */
size_t x86_measure(const uint8_t *bytes, size_t size);
/* Whether a vector-encoded instruction of that length is a comparison that sets the flags. */
bool x86_is_vector_comparison(const uint8_t *bytes, size_t size);
