/* The program and its shared objects. A module is journalled when a call path first runs through it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Grows with every dlclose, after which an address may belong to other code. */
extern atomic_uint module_generation;

const char *module_program_path(void);
/* Marks the module at an address as the MPI library, which vendors give many names. */
void module_declare_runtime(uintptr_t address);
bool module_is_runtime(uintptr_t address);

/* Returns the number and the load bias of the module at an address; both are 0 if there is none. Not thread-safe. */
uint32_t module_define(uintptr_t address, uintptr_t *bias);
/* Makes module_define journal every module anew. */
void modules_forget(void);
