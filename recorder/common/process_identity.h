/* What tells a process from every other, so that the finisher can see whether a journal's writer still runs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads the start of a small text file, without a closing newline. The text is empty if that fails. */
void system_text_read(const char *path, char *text, size_t capacity);

void boot_id_read(char *id, size_t capacity);

/* When a running process started, in the kernel's ticks since boot; 0 if it has ended. */
uint64_t process_birth_read(uint32_t pid);

/* Whether this process has a controlling terminal. */
bool process_has_terminal(void);
