/*
 * The code that redirected symbols lead to. Stub i jumps to the address at the start of redirects[i]. It leaves no
 * frame and no argument changed, and passes that element's address as one more, in the first floating-point register.
 */
#pragma once

#define STUB_COUNT 4096
#define STUB_SIZE 16
#define REDIRECT_SIZE 64

#ifndef __ASSEMBLER__
#include <string.h>

extern const char redirect_stubs[STUB_COUNT][STUB_SIZE];

/*
 * A target that calls the function at the second word of the element, with the element and a frame that returns to
 * the program. Then it jumps to the address that this has returned, with the arguments as they were.
 */
void redirect_run_prelude(void);

/* The type of the additional argument. No redirected function has floating-point arguments of its own. */
typedef double stub_argument;

static inline void *stub_argument_decode(stub_argument argument)
{
    void *redirect;
    memcpy(&redirect, &argument, sizeof redirect);
    return redirect;
}
#endif
