#include "recorder/finisher/filter/words.h"

#include "recorder/common/report.h"

#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

char *filter_text_decode(const char *bytes, size_t size, GError **error)
{
    g_autofree char *converted = NULL;
    gsize converted_size = 0;
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        converted = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &converted_size, NULL);
    const char *text = converted ? converted : bytes;
    size = converted ? converted_size : size;
    if (size > 0 && memchr(text, '\0', size)) {
        error_set(error, "line 1: this is not text. Save the file as UTF-8");
        return NULL;
    }
    size_t mark = size >= strlen(UTF8_MARK) && memcmp(text, UTF8_MARK, strlen(UTF8_MARK)) == 0 ? strlen(UTF8_MARK) : 0;
    return size > 0 ? g_strndup(text + mark, size - mark) : g_strdup("");
}

/* Text that is copied from a web page is often indented with no-break spaces. */
static size_t space_length(const char *text)
{
    return strncmp(text, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0 ? strlen(NO_BREAK_SPACE)
                                                                      : !!g_ascii_isspace(*text);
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
