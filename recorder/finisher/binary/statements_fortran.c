/* Finds the do loops of Fortran, in free or fixed form. */
#include "recorder/finisher/binary/statements.h"

#include <stdlib.h>

struct open_loop {
    guint index;
    long label; /* of the statement that ends it, or 0 */
};

struct scanner {
    GArray *statements;
    GArray *open;
    GRegex *start, *end, *directive;
    int directive_line; /* 0 unless a directive comes just before */
};

static GRegex *regex_new(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
}

static long scanner_awaited_label(const struct scanner *scanner)
{
    return scanner->open->len > 0 ? g_array_index(scanner->open, struct open_loop, scanner->open->len - 1).label : -1;
}

static void scanner_close_loop(struct scanner *scanner, int line)
{
    guint index = g_array_index(scanner->open, struct open_loop, scanner->open->len - 1).index;
    g_array_index(scanner->statements, struct statement, index).last_line = line;
    g_array_set_size(scanner->open, scanner->open->len - 1);
}

static void scanner_take_statement(struct scanner *scanner, const char *text, int line)
{
    char *rest;
    long label = strtol(text, &rest, 10);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(scanner->start, rest, 0, &match)) {
        g_autofree char *awaited = g_match_info_fetch(match, 1);
        struct open_loop loop = {scanner->statements->len, strtol(awaited, NULL, 10)};
        struct statement statement = {scanner->directive_line ? scanner->directive_line : line, line, 0};
        g_array_append_val(scanner->open, loop);
        g_array_append_val(scanner->statements, statement);
    } else if (label > 0 && label == scanner_awaited_label(scanner)) {
        while (label == scanner_awaited_label(scanner))
            scanner_close_loop(scanner, line);
    } else if (scanner->open->len > 0 && g_regex_match(scanner->end, rest, 0, NULL)) {
        scanner_close_loop(scanner, line);
    }
    scanner->directive_line = 0;
}

static void scanner_take_line(struct scanner *scanner, char *text, int line)
{
    if (g_regex_match(scanner->directive, text, 0, NULL)) {
        scanner->directive_line = line;
        return;
    }
    /* Neither statement has a string before its keyword, so all after a quote can go. */
    g_auto(GStrv) parts = g_strsplit(g_strstrip(g_strdelimit(text, "!'\"", '\0')), ";", 0);
    for (char **part = parts; *part; part++)
        scanner_take_statement(scanner, *part, line);
}

void statements_scan_fortran(const char *text, GArray *statements)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(struct open_loop));
    g_autoptr(GRegex) start = regex_new(
        "\\s*(?:\\w+\\s*:\\s*)?do\\s*(\\d*)(?:\\s*&?\\s*$|(?<=[\\s\\d]),?\\s*[a-z]|\\s*(?:while|concurrent)\\s*\\()");
    g_autoptr(GRegex) end = regex_new("\\s*end\\s*do(?:\\s+\\w+)?\\s*$");
    g_autoptr(GRegex) directive = regex_new("(?:\\s*!|[c*])\\$omp\\s+(?!end)[\\w\\s]*\\b(?:do|simd|loop|taskloop)\\b");
    struct scanner scanner = {statements, open, start, end, directive, 0};
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (int i = 0; lines[i]; i++)
        scanner_take_line(&scanner, lines[i], i + 1);
}
