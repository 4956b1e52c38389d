#include "recorder/launcher/counter_list.h"

#include "recorder/common/report.h"
#include "recorder/format/counters.h"

#include <string.h>

/* PAPI lists an event and its masks in capitals. Its source, and modifiers such as :u or :k=1, are in small letters. */
static void name_respell(char *name)
{
    for (char *part = name; *part; part += strspn(part, ":")) {
        size_t length = strcspn(part, ":");
        bool is_modifier = part != name && (length == 1 || memchr(part, '=', length));
        bool is_small = is_modifier || strstr(part, "::");
        for (; length > 0; length--, part++)
            *part = is_small ? g_ascii_tolower(*part) : g_ascii_toupper(*part);
    }
}

char *counter_list_parse(char **arguments, GError **error)
{
    g_autofree char *text = g_strjoinv(",", arguments);
    g_auto(GStrv) words = g_strsplit_set(text, ", \t\r\n", 0);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **word = words; *word && names->len <= COUNTERS_MAX; word++) {
        if (strlen(*word) > COUNTER_NAME_MAX) {
            error_set(error, "--counters takes names of up to %d characters, not '%.40s...'", COUNTER_NAME_MAX, *word);
            return NULL;
        }
        name_respell(*word);
        if (**word && !g_ptr_array_find_with_equal_func(names, *word, g_str_equal, NULL))
            g_ptr_array_add(names, *word);
    }
    if (names->len == 0 || names->len > COUNTERS_MAX) {
        error_set(error, "--counters takes 1 to %d names, as in PAPI_TOT_INS,PAPI_TOT_CYC", COUNTERS_MAX);
        return NULL;
    }
    g_ptr_array_add(names, NULL);
    return g_strjoinv(",", (char **)names->pdata);
}
