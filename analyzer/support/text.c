#include "analyzer/support/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MAX_RANGES = 6, LONGEST_NAME = 60 };

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        if (g_unichar_iscntrl(c))
            g_string_append_printf(out, "\\x%02x", c);
        else if (g_unichar_type(c) == G_UNICODE_FORMAT)
            g_string_append_printf(out, "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
    }
    return g_string_free(out, FALSE);
}

/* Removes the bracketed text that directly follows a name: "f(int)" and "v<T>", but not "(unknown)" or "operator<". */
static void strip_arguments(GString *name)
{
    static const char brackets[] = "()<>";
    for (size_t start = 1; start < name->len; start++) {
        const char *open = name->str[start] == '(' ? brackets : name->str[start] == '<' ? brackets + 2 : NULL;
        if (!open || !(g_ascii_isalnum(name->str[start - 1]) || strchr("_)]", name->str[start - 1])) ||
            (start >= strlen("operator") && g_str_has_prefix(name->str + start - strlen("operator"), "operator")))
            continue;
        size_t end = start;
        for (int depth = 0; end < name->len && (depth += (name->str[end] == open[0]) - (name->str[end] == open[1]));)
            end++;
        if (end == name->len)
            return;
        g_string_erase(name, (gssize)start, (gssize)(end + 1 - start));
        start--;
    }
}

char *text_short_name(const char *whole)
{
    enum { LONGEST_PARSED = 4096 };
    g_autofree char *start = g_utf8_substring(whole, 0, MIN(g_utf8_strlen(whole, -1), LONGEST_PARSED));
    g_autoptr(GString) name = g_string_new(start);
    strip_arguments(name);
    if (g_str_has_suffix(name->str, " const"))
        g_string_truncate(name, name->len - strlen(" const"));
    if (g_utf8_strlen(name->str, -1) > LONGEST_NAME)
        g_string_append(g_string_truncate(name, g_utf8_offset_to_pointer(name->str, LONGEST_NAME - 3) - name->str),
                        "...");
    return g_strdup(name->str);
}

char *text_shell_word(const char *text)
{
    gboolean plain = *text && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:,@")];
    return plain ? g_strdup(text) : g_shell_quote(text);
}

char *text_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    return g_strdup_printf("%.*f %s", unit == 0 || bytes >= 99.95 ? 0 : bytes >= 9.995 ? 1 : 2, bytes, units[unit]);
}

char *text_duration(int64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)nanoseconds;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return g_strdup_printf("%.*f %s", decimals, value, nanoseconds ? units[unit] : "s");
}

char *text_seconds(double seconds)
{
    return text_duration(llround(fmin(fabs(seconds) * 1e9, 0x1p62)));
}

bool text_parse_duration(const char *text, int64_t *nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    const char *written = rest + strspn(rest, " ");
    size_t unit = 0;
    for (; unit < G_N_ELEMENTS(units) && g_ascii_strcasecmp(written, units[unit]) != 0; unit++)
        number *= 1000;
    *nanoseconds = llround(number);
    return rest > text && unit < G_N_ELEMENTS(units) && number >= 0 && number < 0x1p62;
}

char *text_number(uint64_t number)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%" PRIu64, number);
    for (gssize i = (gssize)out->len - 3; i > 0; i -= 3)
        g_string_insert_c(out, i, ',');
    return g_string_free(out, FALSE);
}

char *text_count(uint64_t count, const char *noun)
{
    g_autofree char *number = text_number(count);
    return g_strdup_printf("%s %s%s", number, noun, count == 1 ? "" : "s");
}

static int compare_numbers(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

char *text_ranges(const char *noun, const uint32_t *unsorted, size_t total)
{
    g_autofree uint32_t *numbers = g_memdup2(unsorted, total * sizeof *unsorted);
    size_t count = 0;
    if (total)
        qsort(numbers, total, sizeof *numbers, compare_numbers);
    for (size_t i = 0; i < total; i++)
        if (!count || numbers[i] != numbers[count - 1])
            numbers[count++] = numbers[i];

    GString *out = g_string_new(noun);
    g_string_append(out, count == 1 ? " " : "s ");
    size_t i = 0;
    for (int ranges = 0; i < count && ranges < MAX_RANGES; ranges++, i++) {
        size_t first = i;
        while (i + 1 < count && numbers[i + 1] == numbers[i] + 1)
            i++;
        g_string_append_printf(out, "%s%u", ranges ? ", " : "", numbers[first]);
        if (i > first)
            g_string_append_printf(out, "-%u", numbers[i]);
    }
    if (i < count)
        g_string_append_printf(out, " and %zu more", count - i);
    return g_string_free(out, FALSE);
}

void text_append_wrapped(GString *out, const char *lead, const char *text, int width)
{
    g_autofree char *printable = text_printable(text);
    g_auto(GStrv) words = g_strsplit(printable, " ", -1);
    int indent = (int)g_utf8_strlen(lead, -1), column = indent;
    g_string_append(out, lead);
    for (char **word = words; *word; word++) {
        int length = (int)g_utf8_strlen(*word, -1);
        if (column > indent && column + 1 + length > width) {
            g_string_append_printf(out, "\n%*s", indent, "");
            column = indent;
        } else if (column > indent) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, *word);
        column += length;
    }
    g_string_append_c(out, '\n');
}

static char *seconds_text(int64_t nanoseconds)
{
    const int64_t second = 1000000000;
    char *text = g_strdup_printf("%" G_GINT64_FORMAT ".%09d", nanoseconds / second, (int)(nanoseconds % second));
    char *end = text + strlen(text);
    while (end[-1] == '0')
        end--;
    end[end[-1] == '.' ? -1 : 0] = 0;
    return text;
}

char *text_time_range(int64_t from, int64_t until)
{
    g_autofree char *first = seconds_text(MAX(from, 0)), *second = seconds_text(MAX(until, 0));
    return g_strconcat(first, "-", second, NULL);
}

char *text_beyond_run(const char *option, int64_t from, int64_t until, int64_t run_from, int64_t run_until)
{
    g_autofree char *asked = text_time_range(from, until), *first = seconds_text(MAX(run_from, 0)),
                    *last = seconds_text(MAX(run_until, 0));
    const char *unit = from < run_until             ? NULL
                       : from / 1000 < run_until    ? "ms"
                       : from / 1000000 < run_until ? "us"
                                                    : NULL;
    g_autofree char *remedy =
        unit ? g_strdup_printf("a time without a unit is in seconds, so perhaps you mean %s %s%s", option, asked, unit)
             : g_strdup("give times within it");
    return g_strdup_printf("%s %s lies outside the run, which lasts from %s s to %s s; %s", option, asked, first, last,
                           remedy);
}
