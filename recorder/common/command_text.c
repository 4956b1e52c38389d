#include "recorder/common/command_text.h"

#include "recorder/common/recorded_settings.h"
#include "recorder/common/report.h"

#include <string.h>

#define HIDDEN "..."
#define NAME "[A-Za-z_][A-Za-z0-9_]*"

enum { LENGTH_MAX = 16 * 1024 };

static bool word_matches(const char *word, const char *pattern)
{
    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

/*
 * Cuts a word at the value of its first variable that is not to be recorded, since only a shell could tell where that
 * value ends. Unless the command announces a variable, only capitals mark one, for `steps=100` is an argument.
 */
static char *word_hide_values(const char *word, bool has_variables)
{
    const char *pattern = has_variables ? "(?<![^=,;])" NAME "=" : "(?<![^\\s,;(&])[A-Z_][A-Z0-9_]*=";
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, word, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        if (!setting_is_recorded(word + start))
            return g_strdup_printf("%.*s" HIDDEN, end, word);
    }
    return g_strdup(word);
}

char *command_text(char **words)
{
    GString *text = g_string_new(NULL);
    bool follows_env = false;
    for (guint i = 0; words[i] && text->len < LENGTH_MAX; i++) {
        bool has_variables = follows_env || word_matches(words[i], "^--(export|g?env)=") ||
                             (i > 0 && word_matches(words[i - 1], "^(--?(x|e|g?env|export)|mca_base_env_list)$"));
        /* As in Hydra's -genv NAME VALUE. */
        bool is_value = i > 1 && word_matches(words[i - 2], "^--?g?env$") && word_matches(words[i - 1], "^" NAME "$") &&
                        !setting_is_recorded(words[i - 1]);
        g_autofree char *word = is_value ? g_strdup(HIDDEN) : word_hide_values(words[i], has_variables);
        command_append_word(text, word);
        follows_env = word_matches(words[i], "(^|/)env$") || (follows_env && word_matches(words[i], "^(-|" NAME "=)"));
    }
    if (text->len >= LENGTH_MAX)
        g_string_append(g_string_truncate(text, g_utf8_find_prev_char(text->str, text->str + LENGTH_MAX) - text->str),
                        HIDDEN);
    return g_string_free(text, FALSE);
}
