/*
 * The code that redirected symbols lead to. Stub i jumps to the address at the start of redirects[i]. It leaves no
 * frame and no argument changed, and passes that element's address as one more, in the first floating-point register.
 */
#pragma once

#define STUB_COUNT 4096
#define STUB_SIZE 16
#define REDIRECT_SIZE 64

#ifndef __ASSEMBLER__
#include <stdint.h>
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

/* An integer or a pointer that a wrapper only passes on. */
typedef uintptr_t word;

/*
 * A wrapper that needs a call's arguments from the seventh on ends its parameters with MORE_PARAMETERS, which include
 * `stub`. MORE_ARGUMENTS is then an array of eight. A wrapper that declared more parameters than its caller has put on
 * the stack would own that part of the caller's frame, and might write to it.
 */
#ifdef __x86_64__
#define MORE_PARAMETERS stub_argument stub
#define MORE_ARGUMENTS ((const word *)__builtin_frame_address(0) + 2)
#else
/* The frame pointer does not tell where the caller's frame starts, so the stub passes the stack pointer too. */
#define MORE_PARAMETERS word seventh, word eighth, stub_argument stub, stub_argument caller_sp
#define ON_STACK(index) ((const word *)stub_argument_decode(caller_sp))[index]
#define MORE_ARGUMENTS \
    ((const word[]){seventh, eighth, ON_STACK(0), ON_STACK(1), ON_STACK(2), ON_STACK(3), ON_STACK(4), ON_STACK(5)})
#endif
#endif
