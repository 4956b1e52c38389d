#include "recorder/finisher/filter/words.h"

#include <string.h>

/* Text that is copied from a web page is often indented with no-break spaces, and Windows adds a byte order mark. */
static size_t space_length(const char *text)
{
    static const char *const wide_spaces[] = {"\u00a0", "\ufeff"};
    for (size_t i = 0; i < G_N_ELEMENTS(wide_spaces); i++)
        if (strncmp(text, wide_spaces[i], strlen(wide_spaces[i])) == 0)
            return strlen(wide_spaces[i]);
    return !!g_ascii_isspace(*text);
}

/* A backslash at the end of a line joins nothing, since a rule goes on anyway. */
static size_t gap_length(const char *text)
{
    if (*text == '#')
        return strcspn(text, "\r\n");
    return *text == '\\' && (!text[1] || text[1] == '\r' || text[1] == '\n') ? 1 : space_length(text);
}

bool filter_words_next(struct filter_words *words, GString *word)
{
    const char *c = words->rest;
    for (size_t length; (length = gap_length(c)) > 0; c += length)
        words->line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    const char *start = c;
    while (*c && gap_length(c) == 0)
        c += *c == '\\' ? 2 : 1;
    g_string_append_len(g_string_truncate(word, 0), start, c - start);
    words->rest = c;
    return c > start;
}
