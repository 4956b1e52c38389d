/* What the libFuzzer targets share. */
#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/*
 * An input that stands for several files has their contents in the order of `names`, with a separator between them.
 * This writes them into the working directory, and removes those that the input does not reach.
 */
void files_unpack(const uint8_t *data, size_t size, const char *const *names);
