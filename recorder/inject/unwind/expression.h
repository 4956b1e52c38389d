/* The DWARF expressions of unwind tables: those of PLT entries, signal frames and realigned stacks. */
#pragma once

#include "recorder/inject/unwind/cursor.h"

/* `block` has its length in front. `value` is the operand to start with, and becomes the result. */
bool expression_evaluate(const uint8_t *block, struct cursor *cursor, uintptr_t *value);
