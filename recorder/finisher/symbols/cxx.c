#include "recorder/finisher/symbols/cxx.h"

#include "common/demangle.h"

#include <glib.h>
#include <string.h>

char *cxx_demangle(const char *symbol)
{
    /* It also reads types, and would turn the C function "f" into "float". */
    return symbol[0] == '_' ? abi_demangle(symbol, NULL, NULL, NULL) : NULL;
}

/* They are the last parentheses, unless a scope follows them, as in "solve(int)::count". */
static void parameters_cut(char *name)
{
    char *at = strrchr(name, ')');
    if (!at || (at[1] != '\0' && at[1] != ' ') || strpbrk(at, ":>"))
        return;
    for (int depth = 1; depth > 0 && at > name;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    *at = '\0';
}

/* A template's instance begins with its return type, which ends at the last space outside all brackets. */
static const char *return_type_skip(const char *name)
{
    const char *start = name;
    int parentheses = 0, angles = 0;
    for (const char *at = name; *at; at++) {
        parentheses += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
        if (parentheses > 0)
            continue;
        angles += (*at == '<') - (*at == '>');
        if (angles == 0 && g_str_has_prefix(at, "operator"))
            break;
        if (angles == 0 && *at == ' ' && !g_str_has_prefix(at, " const::"))
            start = at + 1;
    }
    return start;
}

char *cxx_demangle_bare(const char *symbol)
{
    g_autofree char *name = cxx_demangle(symbol);
    if (!name)
        return NULL;
    parameters_cut(name);
    return g_strdup(g_str_has_suffix(name, ">") ? return_type_skip(name) : name);
}
