/* Fortran procedures, named as their source names them. */
#pragma once

#include <stdbool.h>

/* Whether a symbol, defined or not, shows that its file holds Fortran. */
bool fortran_marks_symbol(const char *symbol);
bool fortran_marks_source(const char *file);

/* Undoes gfortran's mangling. `debug_name` is what DWARF calls the procedure, or NULL. Free the result with g_free. */
char *fortran_demangle(const char *symbol, const char *debug_name);
/* The same for a module's variable or a common block. */
char *fortran_demangle_variable(const char *symbol);
