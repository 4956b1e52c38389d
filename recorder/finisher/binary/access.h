/* The memory access on which a sample's time was spent. Not thread-safe. */
#pragma once

#include "recorder/finisher/symbols/binary.h"
#include "recorder/format/samples.h"

/* A function may use so much below the stack pointer. */
enum { RED_ZONE_SIZE = 128 };

/* The values of the attribute tracerec::access. */
enum { ACCESS_UNKNOWN = 0, ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_ATOMIC = 4, ACCESS_NONE = 8 };

struct access {
    uint8_t kind;
    /* The rest is 0 unless it reads or writes. */
    uint8_t width;
    uint64_t address;
    uint64_t instruction; /* as in the module's file */
};

static inline bool access_has_address(const struct access *access)
{
    return access->kind & (ACCESS_READ | ACCESS_WRITE);
}

/* NULL if this tracerec can record --data, or else the rest of a sentence that says why not. */
const char *accesses_find_obstacle(void);
/* It lasts as long as the program, and so must the binary. NULL if no access can be found. */
struct access_finder *access_finder_new(const struct binary *binary);
/* `bias` is where the module was loaded. */
struct access access_find(struct access_finder *finder, const uint64_t registers[JOURNAL_REGISTER_COUNT],
                          uint64_t bias);
