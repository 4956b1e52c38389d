/* The calling thread's Python functions. Nothing here takes a lock or memory, or runs Python code. */
#pragma once

#include "recorder/inject/unwind/stack.h"

/*
 * Puts them in the place of the interpreter's frames that run them. `is_whole` says that the stack reaches the
 * thread's root. If the checks suffice, one is added for `python_path_word`. It needs the recorder's own stack.
 */
void stack_add_python(struct stack *stack, bool is_whole);

/*
 * A hash of the functions in progress and of their positions; never 0. It trusts the interpreter's pointers, so it
 * is only for a stack whose other checks hold, which no signal has interrupted.
 */
uintptr_t python_path_hash(void);
/* The slot of the check that stands for that hash. It is always 0, so the check never holds by itself. */
extern const uintptr_t python_path_word;
