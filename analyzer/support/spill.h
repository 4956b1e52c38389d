/*
 * Storage in a temporary file, for the arrays that memory has no room for. There is one file and one mapping of it,
 * both made on first use. The file has no name, and so ends with the process. Trouble with it ends the process.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* From then on the file's pages leave the process whenever it holds nearly `resident_limit` bytes. */
void *spill_allocate(size_t size, size_t resident_limit);

bool spill_holds(const void *block);

/* Fails if the block would have to move. */
bool spill_resize(void *block, size_t old_size, size_t size);

void spill_free(void *block, size_t size);
