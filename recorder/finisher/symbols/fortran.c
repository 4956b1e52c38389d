#include "recorder/finisher/symbols/fortran.h"

#include <glib.h>
#include <string.h>

#define MAIN_PROGRAM "MAIN__"

static const struct {
    const char *pattern;
    const char *replacement;
} manglings[] = {
    {"^__([a-z][a-z0-9_.]*)_MOD_(.+)$", "\\1::\\2"}, /* in a module, or in module.submodule */
    {"^([a-z][a-z0-9_]*)\\.[0-9]+$", "\\1"},         /* contained in another procedure */
    {"^([a-z][a-z0-9_]*)_(\\..+)?$", "\\1\\2"},      /* external, or a part that was outlined from one */
};

bool fortran_marks_symbol(const char *symbol)
{
    return g_str_has_prefix(symbol, "_gfortran_") || strcmp(symbol, MAIN_PROGRAM) == 0 ||
           (g_str_has_prefix(symbol, "__") && strstr(symbol, "_MOD_"));
}

bool fortran_marks_source(const char *file)
{
    return g_regex_match_simple("\\.f(or|pp|tn|[0-9][0-9])?$", file, G_REGEX_CASELESS, 0);
}

char *fortran_demangle(const char *symbol, const char *debug_name)
{
    if (strcmp(symbol, MAIN_PROGRAM) == 0)
        return g_strdup(debug_name && strcmp(debug_name, MAIN_PROGRAM) != 0 ? debug_name : "main program");
    for (size_t i = 0; i < G_N_ELEMENTS(manglings); i++) {
        g_autoptr(GRegex) regex = g_regex_new(manglings[i].pattern, G_REGEX_RAW, 0, NULL);
        if (g_regex_match(regex, symbol, 0, NULL))
            return g_regex_replace(regex, symbol, -1, 0, manglings[i].replacement, 0, NULL);
    }
    return g_strdup(symbol);
}

char *fortran_demangle_variable(const char *symbol)
{
    if (strcmp(symbol, "__BLNK__") == 0)
        return g_strdup("blank common");
    g_autofree char *name = fortran_demangle(symbol, NULL);
    bool is_common = symbol[0] != '_' && g_str_has_suffix(symbol, "_") && strcmp(name, symbol) != 0;
    return is_common ? g_strdup_printf("/%s/", name) : g_steal_pointer(&name);
}
