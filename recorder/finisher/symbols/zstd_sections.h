/* Compilers can compress debug sections with zstd, which the elfutils of most distributions cannot read. */
#pragma once

/* Takes over a file's descriptor, and returns that of one without such sections: itself, or a copy in memory. */
int zstd_sections_expand(int fd, const char *path);
