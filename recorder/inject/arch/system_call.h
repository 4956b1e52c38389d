/* A system call without the C library, for the time before its `syscall` has been looked up. */
#pragma once

enum { SYSTEM_CALL_ARGUMENTS = 6, SYSTEM_CALL_ERROR_MAX = 4095 };

/* A failure returns the negated errno. */
static inline long system_call_make(long number, const long arguments[SYSTEM_CALL_ARGUMENTS])
{
#ifdef __x86_64__
    register long r10 __asm__("r10") = arguments[3], r8 __asm__("r8") = arguments[4], r9 __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = arguments[0], x1 __asm__("x1") = arguments[1];
    register long x2 __asm__("x2") = arguments[2], x3 __asm__("x3") = arguments[3], x4 __asm__("x4") = arguments[4];
    register long x5 __asm__("x5") = arguments[5];
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
#endif
}
