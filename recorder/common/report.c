#include "recorder/common/report.h"

#include <stdio.h>
#include <string.h>

/* Appends the text, with \xNN for each byte of what a terminal would not show as it is, or that is in `also`. */
static void text_append_escaped(GString *out, const char *text, const char *also)
{
    while (*text) {
        gunichar c = g_utf8_get_char_validated(text, -1);
        if (g_unichar_validate(c) && g_unichar_isprint(c) && !strchr(also, *text)) {
            g_string_append_unichar(out, c);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
}

void report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GString) line = g_string_new("tracerec: ");
    text_append_escaped(line, text, "");
    fprintf(stderr, "%s\n", line->str);
}

char *word_quote(const char *word)
{
    if (*word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,/:@")])
        return g_strdup(word);

    g_autoptr(GString) escaped = g_string_new(NULL);
    text_append_escaped(escaped, word, "");
    if (strcmp(escaped->str, word) == 0)
        return g_shell_quote(word);

    g_string_truncate(escaped, 0);
    text_append_escaped(escaped, word, "'\\");
    return g_strdup_printf("$'%s'", escaped->str);
}

void command_append_word(GString *command, const char *word)
{
    /* After the command's name, an equals sign means nothing to a shell. */
    g_autofree char *plain = g_strdelimit(g_strdup(word), command->len ? "=" : "", '-'), *quoted = word_quote(plain);
    g_autofree char *text = strcmp(plain, quoted) == 0 ? g_strdup(word) : word_quote(word);
    g_string_append_printf(command, "%s%s", command->len ? " " : "", text);
}

bool error_set(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}
