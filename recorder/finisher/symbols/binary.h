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

struct binary {
    Dwfl *session;
    Dwfl_Module *module;
    GArray *symbols; /* by start */
    bool has_fortran;
    struct binary *stripped; /* has the code, if this file has only debug information */
};

/* Looks in its place and on the symbol path. Returns NULL if no file is the one that the process loaded. */
struct binary *binary_open(const struct journal_module *record, bool warns);
void binary_close(struct binary *binary);

/* The file that has the machine code, or NULL if only one with debug information was found. */
Elf *binary_code(const struct binary *binary);
/* The function symbol that covers the address, or NULL. */
const struct symbol *binary_find_function(const struct binary *binary, uint64_t address);
/* Its name, or NULL. */
const char *binary_find_symbol(const struct binary *binary, uint64_t address);
