/* A function's instructions, with those of the parts that the compiler has moved away from it. */
#pragma once

#include "recorder/finisher/binary/machine.h"

struct code_reader {
    struct image *image;
    struct machine *machine; /* NULL if the disassembler does not know the architecture */
    GHashTable *callees;     /* whether each returns, by address */
};

struct code_reader code_reader_open(const struct binary *binary);

/* The function that a part was split off from; any other function is its own. */
struct symbol code_find_owner(const struct code_reader *reader, struct symbol part);
/* Returns the struct instruction, by address. A call that never returns is a FLOW_STOP. Empty if it is too large. */
GArray *code_read(const struct code_reader *reader, struct symbol function);

struct jump {
    uint64_t from, to;
};

/* Returns the struct jump of all branches, jumps and known jump tables, wherever they lead. */
GArray *code_list_jumps(GArray *instructions, struct machine *machine);
