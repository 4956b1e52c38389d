#pragma once

#include <stddef.h>

/*
 * Starts a thread that takes the pages of a shared file mapping out of the process whenever the resident set nears the
 * limit. They keep their contents, in the kernel's cache or on the disk, and come back when they are next used.
 */
void eviction_start(int file, void *mapping, size_t size, size_t resident_limit);
