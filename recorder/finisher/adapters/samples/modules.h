/* The files in which data is looked up. Each is opened once for all ranks, and stays open. Not thread-safe. */
#pragma once

#include "recorder/finisher/binary/access.h"
#include "recorder/finisher/symbols/source.h"

struct data_module {
    struct binary *binary; /* NULL if the file that ran is gone, and then so are the next two */
    struct access_finder *accesses;
    GArray *variables;
    struct source_index *sources;
};

const struct data_module *data_module_open(const struct journal_module *record);
/* The interned name of the static variable at an address of the file, or NULL. */
const char *data_module_name_variable(const struct data_module *module, uint64_t address, uint64_t *offset);
