/* From symbols to the names that users know. Free the results with g_free. */
#pragma once

#include "recorder/finisher/symbols/binary.h"
#include "recorder/finisher/symbols/source.h"

/* A compiler's clones and fragments of a function are that function, and a symbol's version is no part of its name. */
char *symbol_strip(const char *symbol);
char *symbol_demangle(const char *symbol, const struct binary *binary, const struct source_frame *source);
/* As in "solve+0x1a". */
char *symbol_label(const char *symbol, uint64_t offset);
/* A function's name, without parameters. `binary` may be NULL. */
char *symbol_name_briefly(const char *symbol, const struct binary *binary);
/* A static variable's name. A common block is spelt as in "/grid/". */
char *symbol_name_variable(const char *symbol, const struct binary *binary);
