/* A module's file, with its separate debug information if that is installed. Addresses are the file's own. */
#pragma once

#include "recorder/finisher/symbols/spans.h"
#include "recorder/format/journal.h"

#include <elfutils/libdwfl.h>
#include <stdbool.h>

struct symbol {
    struct span span;
    const char *name;
};

/* Looks in its place and on the symbol path. Warns and returns NULL if no file is the one that the process loaded. */
struct binary *binary_open(const struct journal_module *record);
/* The same, without the warning. */
struct binary *binary_open_quietly(const struct journal_module *record);
void binary_close(struct binary *binary);

Dwfl_Module *binary_module(const struct binary *binary);
/* The file that has the machine code, or NULL if only one with debug information was found. */
Elf *binary_code(const struct binary *binary);
bool binary_has_fortran(const struct binary *binary);
/* The function symbol that covers the address, or NULL. */
const struct symbol *binary_find_function(const struct binary *binary, uint64_t address);
/* Its name, or NULL. */
const char *binary_find_symbol(const struct binary *binary, uint64_t address);
