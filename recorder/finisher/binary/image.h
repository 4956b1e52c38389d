/* A module's bytes as the loader maps them, and what its file says about the functions among them. */
#pragma once

#include "recorder/finisher/symbols/binary.h"

struct image *image_new(const struct binary *binary);
void image_free(struct image *image);
/* ELF's number for it, such as EM_X86_64. */
unsigned image_architecture(const struct image *image);

/* The bytes from the address to the end of its segment, or NULL and a size of 0. */
const uint8_t *image_view(const struct image *image, uint64_t address, size_t *size);
bool image_read(const struct image *image, uint64_t address, void *value, size_t size);
/* A pointer, as it is once the loader has relocated it. */
bool image_read_pointer(const struct image *image, uint64_t address, uint64_t *pointer);

/* By the symbols, or else by the unwind tables, without a name. Its size is 0 if neither covers the address. */
struct symbol image_find_function(const struct image *image, uint64_t address);
/* The symbol whose address the loader puts in a slot. It may have no name, and starts at 0 if it is another module's.
 */
struct symbol image_find_import(const struct image *image, uint64_t slot);
