/*
 * The recorder's mappings. Under `ulimit -v` it takes only a small part of the limit, which is the program's. These
 * are safe in a signal handler, and pass by the C library's functions, which I/O profilers and MPI libraries wrap.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeros, or NULL. */
void *memory_map(size_t size);
/* A shared mapping of a file's start. Returns NULL and sets errno if it fails. */
void *memory_map_file(size_t size, int fd);
/* `mapping` may be NULL. */
void memory_unmap(void *mapping, size_t size);
/* Takes the page faults that the first stores would. Other threads may be using the memory. */
void memory_touch(void *start, size_t size);
/* Whether what is optional should be left for further threads. */
bool memory_is_scarce(void);
