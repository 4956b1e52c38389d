/* Finds the loops of C and C++ by their keywords and brackets, without preprocessing. */
#include "recorder/finisher/binary/statements.h"

#include <string.h>

/* Bounds the recursion. Deeper statements count as part of the one around them. */
enum { NESTING_MAX = 256 };

struct scanner {
    GArray *statements;
    const char *token; /* at the text's end, it is empty */
    size_t length;
    int line;
    int previous_line;
    int directive_line; /* of an OpenMP directive just before the token, or 0 */
    int nesting;
};

static bool character_is_of_word(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

/* The length up to and including `closing`, or up to the line's end. A backslash hides the next character. */
static size_t text_measure_to(const char *text, char closing)
{
    size_t length = 1;
    for (; text[length] && text[length] != '\n'; length++) {
        if (text[length] == closing)
            return length + 1;
        if (text[length] == '\\' && text[length + 1])
            length += text[length + 1] == '\r' && text[length + 2] ? 2 : 1;
    }
    return length;
}

/* The length of the space, comment or directive that the text starts with. */
static size_t text_measure_gap(const char *text)
{
    if (*text == '#' || g_str_has_prefix(text, "//"))
        return text_measure_to(text, '\n');
    if (g_str_has_prefix(text, "/*")) {
        const char *end = strstr(text + 2, "*/");
        return end ? (size_t)(end - text) + 2 : strlen(text);
    }
    return g_ascii_isspace(*text);
}

static size_t text_measure_token(const char *text)
{
    if (*text == '"' || *text == '\'')
        return text_measure_to(text, *text);
    size_t length = 0;
    while (character_is_of_word(text[length]) || (text[length] == '\'' && g_ascii_isdigit(*text)))
        length++;
    return length ? length : *text != '\0';
}

static bool directive_is_for_loop(const char *text, size_t length)
{
    g_autofree char *directive = g_strndup(text, length);
    return strstr(directive, "omp") &&
           g_regex_match_simple("pragma\\s+omp\\s[\\w\\s]*\\b(for|simd|loop|taskloop)\\b", directive, G_REGEX_RAW, 0);
}

static void scanner_skip(struct scanner *scanner, size_t length)
{
    for (; length > 0; length--)
        scanner->line += *scanner->token++ == '\n';
}

static void scanner_advance(struct scanner *scanner)
{
    scanner_skip(scanner, scanner->length);
    scanner->previous_line = scanner->line;
    scanner->directive_line = 0;
    for (size_t gap; (gap = text_measure_gap(scanner->token)); scanner_skip(scanner, gap))
        if (*scanner->token == '#' && directive_is_for_loop(scanner->token, gap))
            scanner->directive_line = scanner->line;
    scanner->length = text_measure_token(scanner->token);
}

static bool scanner_is_at(const struct scanner *scanner, const char *token)
{
    return scanner->length == strlen(token) && memcmp(scanner->token, token, scanner->length) == 0;
}

static bool scanner_accept(struct scanner *scanner, const char *token)
{
    bool is_there = scanner_is_at(scanner, token);
    if (is_there)
        scanner_advance(scanner);
    return is_there;
}

static bool scanner_is_at_loop(const struct scanner *scanner)
{
    return scanner_is_at(scanner, "for") || scanner_is_at(scanner, "while") || scanner_is_at(scanner, "do");
}

static void statement_scan(struct scanner *scanner);

/* From an opening bracket to past its closing one. Round ones may hold loops too, in lambdas. */
static void brackets_scan(struct scanner *scanner)
{
    if (*scanner->token != '(' && *scanner->token != '{')
        return;
    scanner_advance(scanner);
    while (*scanner->token && !strchr(")}", *scanner->token))
        statement_scan(scanner);
    scanner_advance(scanner);
}

static void loop_scan(struct scanner *scanner)
{
    guint index = scanner->statements->len;
    struct statement statement = {scanner->directive_line ? scanner->directive_line : scanner->line, scanner->line, 0};
    g_array_append_val(scanner->statements, statement);
    if (scanner_accept(scanner, "do")) {
        statement_scan(scanner);
        scanner_accept(scanner, "while");
        brackets_scan(scanner);
        scanner_accept(scanner, ";");
    } else {
        scanner_advance(scanner);
        brackets_scan(scanner);
        statement_scan(scanner);
    }
    if (*scanner->token)
        g_array_index(scanner->statements, struct statement, index).last_line = scanner->previous_line;
}

/* Any other statement ends with a semicolon or a block, or before a loop, as after a label. */
static void plain_scan(struct scanner *scanner)
{
    while (*scanner->token && !strchr(")}", *scanner->token) && !scanner_is_at_loop(scanner) &&
           !scanner_accept(scanner, ";")) {
        char character = *scanner->token;
        if (character == '(' || character == '{')
            brackets_scan(scanner);
        else
            scanner_advance(scanner);
        if (character == '{')
            return;
    }
}

static void statement_scan(struct scanner *scanner)
{
    if (scanner->nesting++ >= NESTING_MAX) {
        scanner_advance(scanner);
    } else if (scanner_is_at_loop(scanner)) {
        loop_scan(scanner);
    } else if (scanner_accept(scanner, "if")) {
        scanner_accept(scanner, "constexpr");
        brackets_scan(scanner);
        statement_scan(scanner);
        if (scanner_accept(scanner, "else"))
            statement_scan(scanner);
    } else {
        plain_scan(scanner);
    }
    scanner->nesting--;
}

void statements_scan_c(const char *text, GArray *statements)
{
    struct scanner scanner = {.statements = statements, .token = text, .line = 1};
    scanner_advance(&scanner);
    while (*scanner.token)
        if (!scanner_accept(&scanner, ")") && !scanner_accept(&scanner, "}"))
            statement_scan(&scanner);
}
