/* C++ names. Each function returns NULL for a symbol that is not C++'s. Free the results with g_free. */
#pragma once

char *cxx_demangle(const char *symbol);
/* Without the parameters and the return type, as in "grid::at<int>". */
char *cxx_demangle_bare(const char *symbol);
