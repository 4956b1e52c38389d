#include "recorder/finisher/symbols/spelling.h"

#include "recorder/finisher/symbols/cxx.h"
#include "recorder/finisher/symbols/fortran.h"

#include <inttypes.h>
#include <string.h>

char *symbol_strip(const char *symbol)
{
    static const char *const suffixes[] = {".cold",      ".constprop.", ".isra.",      ".part.",
                                           ".lto_priv.", ".llvm.",      ".localalias", "@"};
    char *stripped = g_strdup(symbol);
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        char *suffix = strstr(stripped, suffixes[i]);
        if (suffix && suffix != stripped)
            *suffix = '\0';
    }
    return stripped;
}

char *symbol_demangle(const char *symbol, const struct binary *binary, const struct source_frame *source)
{
    if (source->function_file ? fortran_marks_source(source->function_file) : binary->has_fortran) {
        char *name = fortran_demangle(symbol, source->symbol);
        if (strcmp(name, symbol) != 0)
            return name;
        g_free(name);
    }
    char *demangled = cxx_demangle(symbol);
    return demangled ? demangled : g_strdup(symbol);
}

/* A C++ function's parameters would drown the rest. */
char *symbol_name_briefly(const char *symbol, const struct binary *binary)
{
    g_autofree char *stripped = symbol_strip(symbol);
    char *demangled = cxx_demangle_bare(stripped);
    if (demangled)
        return demangled;
    return binary && binary->has_fortran ? fortran_demangle(stripped, NULL) : g_steal_pointer(&stripped);
}

char *symbol_label(const char *symbol, uint64_t offset)
{
    g_autofree char *name = symbol_name_briefly(symbol, NULL);
    return g_strdup_printf("%s+0x%" PRIx64, name, offset);
}

/* A compiler numbers the static variables of functions, as in "lock.0". */
char *symbol_name_variable(const char *symbol, const struct binary *binary)
{
    g_autofree char *stripped = symbol_strip(symbol);
    if (g_regex_match_simple("^[^.]+(\\.\\d+)+$", stripped, G_REGEX_RAW, 0))
        stripped[strcspn(stripped, ".")] = '\0';
    char *demangled = cxx_demangle(stripped);
    if (demangled)
        return demangled;
    return binary->has_fortran ? fortran_demangle_variable(stripped) : g_steal_pointer(&stripped);
}
