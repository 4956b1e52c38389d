/* Names for the addresses in modules. Each file is opened once and each address resolved once. Not thread-safe. */
#pragma once

#include "recorder/finisher/definitions/definitions.h"
#include "recorder/format/journal.h"

struct named_frame {
    OTF2_RegionRef region;
    OTF2_SourceCodeLocationRef position;
    /* The texts are interned. */
    const char *symbol; /* NULL if the function has no name */
    const char *file;   /* NULL without debug information */
    uint32_t line;
    const char *label; /* "file.c:12", or else "function+0x1a" */
};

/* `loop_depth` levels of each function's loops become frames. */
struct resolver *resolver_new(struct definitions *definitions, uint32_t loop_depth);
void resolver_free(struct resolver *resolver);
/* Adds a sentence for each of these struct journal_module whose names were needed, and could not be read. */
void resolver_list_nameless(struct resolver *resolver, const GPtrArray *modules, GPtrArray *sentences);

/* Notes that a recorded call was made from the address, directly or not. The loops around it are not frames. */
void resolver_note_call(struct resolver *resolver, const struct journal_module *module, uint64_t address);

/*
 * Returns the struct named_frame of the function at the frame's address, then of those inlined there. `module` is
 * NULL for code outside any module. Warns, once, if the module's file is not the one that ran.
 */
const GArray *resolver_name_frame(struct resolver *resolver, const struct journal_module *module,
                                  const struct journal_frame *frame, bool calls_openmp);
/* The same, with the loops around the address in their places. A loop has no symbol. */
const GArray *resolver_name_frame_and_loops(struct resolver *resolver, const struct journal_module *module,
                                            const struct journal_frame *frame, bool calls_openmp);
/* The name of the function at an address, or else that of its module. The caller frees it. */
char *resolver_name_function(struct resolver *resolver, const struct journal_module *module, uint64_t address);
/* The place of the directive whose body starts at the frame's address. Its file is NULL if that is not known. */
struct named_frame resolver_name_body(struct resolver *resolver, const struct journal_module *module,
                                      const struct journal_frame *frame);
