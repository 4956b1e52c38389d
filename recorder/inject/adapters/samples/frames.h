/* Which frames of a stack a sample or an allocation is charged to. */
#pragma once

#include "recorder/inject/unwind/stack.h"

/* Drops the others. Returns false if the thread is in the recorder or in an intercepted call. */
bool stack_keep_program(struct stack *stack);
