/* The program and its shared objects. A module is journalled when a call path first runs through it. */
#pragma once

#include "recorder/journal_format.h"

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Grows with every dlclose, after which an address may belong to other code. */
extern atomic_uint module_generation;
/* Grows when a module is given another role. */
extern atomic_uint module_declaration_count;

/* These four are safe in a signal handler. */
enum journal_module_role module_role(const struct dl_phdr_info *module);
bool module_interprets(const struct dl_phdr_info *module);
/* Unlike the role, this holds while the runtime starts, before it has declared itself. */
bool module_is_libomp(const struct dl_phdr_info *module);
/* Fills in all of the record but its size and its path. */
void module_describe(const struct dl_phdr_info *module, const char *path, struct journal_module *record);

/* Finds the module at an address. */
bool module_find(uintptr_t address, struct dl_phdr_info *module);
const char *module_program_path(void);
/* Marks the module at an address as the MPI library, which vendors give many names. */
void module_declare_runtime(uintptr_t address);
/* Marks the module as the OpenMP runtime, and makes it the unwinder's boundary. */
void module_declare_openmp(uintptr_t address, uintptr_t (*find_exit_frame)(void));
enum journal_module_role module_role_at(uintptr_t address);
/* The file name of the shared object at an address; empty for the program, or if there is none. */
const char *module_name_at(uintptr_t address);
/* Whether a return address alone proves that the MPI library made the call. */
bool module_is_runtime(uintptr_t return_address);
/* Whether an address lies in Python's interpreter, whose functions say nothing about the script. */
bool module_is_interpreter(uintptr_t address);

/* Returns the number and the load bias of the module at an address; both are 0 if there is none. Not thread-safe. */
uint32_t module_define(uintptr_t address, uintptr_t *bias);
/* Makes module_define journal every module anew. */
void modules_forget(void);
