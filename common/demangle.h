/* The C++ ABI's demangler, whose header is not valid C. */
#pragma once

#include <stddef.h>

char *abi_demangle(const char *symbol, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");
