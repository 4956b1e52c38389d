#include "recorder/finisher/filter/filter.h"

#include "recorder/common/report.h"
#include "recorder/finisher/filter/words.h"

#include <fnmatch.h>
#include <stdint.h>
#include <string.h>

#define KEYWORD_PREFIX "SCOREP_"

enum block { BLOCK_FILES, BLOCK_REGIONS, BLOCK_NONE };

static const struct {
    const char *begin;
    const char *end;
} blocks[BLOCK_NONE] = {
    [BLOCK_FILES] = {"SCOREP_FILE_NAMES_BEGIN", "SCOREP_FILE_NAMES_END"},
    [BLOCK_REGIONS] = {"SCOREP_REGION_NAMES_BEGIN", "SCOREP_REGION_NAMES_END"},
};

struct rule {
    const char *pattern;
    bool excludes;
    bool is_mangled;
    bool is_literal;
};

struct filter {
    GStringChunk *patterns;
    GArray *rules[BLOCK_NONE];
};

struct parser {
    struct filter *filter;
    enum block block;
    unsigned block_line;
    bool has_verb;
    struct rule rule; /* what the next pattern gets */
};

static bool word_is(const char *word, const char *keyword)
{
    return g_ascii_strcasecmp(word, keyword) == 0;
}

static bool parser_begin_block(struct parser *parser, enum block block, unsigned line, GError **error)
{
    if (parser->block != BLOCK_NONE)
        return error_set(error, "line %u: a block begins within that of line %u. Put %s before it", line,
                         parser->block_line, blocks[parser->block].end);
    *parser = (struct parser){.filter = parser->filter, .block = block, .block_line = line};
    return true;
}

static bool parser_end_block(struct parser *parser, enum block block, unsigned line, GError **error)
{
    if (parser->block == BLOCK_NONE)
        return error_set(error, "line %u: %s ends no block. Put %s before the rules", line, blocks[block].end,
                         blocks[block].begin);
    if (parser->block != block)
        return error_set(error, "line %u: %s does not fit the block of line %u. Write %s", line, blocks[block].end,
                         parser->block_line, blocks[parser->block].end);
    parser->block = BLOCK_NONE;
    return true;
}

/* Other names with the prefix are functions of Score-P itself, which a filter may well list. */
static bool word_resembles_keyword(const char *word)
{
    return g_str_has_prefix(word, KEYWORD_PREFIX) &&
           (g_str_has_suffix(word, "_BEGIN") || g_str_has_suffix(word, "_END"));
}

static bool parser_take(struct parser *parser, const char *word, unsigned line, GError **error)
{
    for (enum block block = BLOCK_FILES; block < BLOCK_NONE; block++) {
        if (word_is(word, blocks[block].begin))
            return parser_begin_block(parser, block, line, error);
        if (word_is(word, blocks[block].end))
            return parser_end_block(parser, block, line, error);
    }
    for (const char *c = word; *c; c++)
        if (g_ascii_iscntrl(*c))
            return error_set(error, "line %u: '%.80s' holds a control character. Remove it", line, word);
    if (word_resembles_keyword(word))
        return error_set(error, "line %u: '%.80s' is no keyword. Write %s or %s", line, word,
                         parser->block == BLOCK_NONE ? blocks[BLOCK_REGIONS].begin : blocks[BLOCK_REGIONS].end,
                         parser->block == BLOCK_NONE ? blocks[BLOCK_FILES].begin : blocks[BLOCK_FILES].end);
    if (parser->block == BLOCK_NONE)
        return error_set(error, "line %u: '%.80s' is outside any block. Put the rules between %s and %s", line, word,
                         blocks[BLOCK_REGIONS].begin, blocks[BLOCK_REGIONS].end);

    if (word_is(word, "INCLUDE") || word_is(word, "EXCLUDE")) {
        parser->rule.excludes = word_is(word, "EXCLUDE");
        parser->has_verb = true;
    } else if (word_is(word, "MANGLED") || word_is(word, "DEMANGLED")) {
        if (parser->block == BLOCK_FILES)
            return error_set(error, "line %u: %s does not apply to file names. Remove it", line, word);
        parser->rule.is_mangled = word_is(word, "MANGLED");
    } else if (parser->has_verb) {
        parser->rule.pattern = g_string_chunk_insert(parser->filter->patterns, word);
        parser->rule.is_literal = !strpbrk(word, "*?[\\");
        g_array_append_val(parser->filter->rules[parser->block], parser->rule);
    } else {
        return error_set(error, "line %u: '%.80s' belongs to no rule. Put INCLUDE or EXCLUDE before it", line, word);
    }
    return true;
}

struct filter *filter_parse(const char *bytes, size_t size, GError **error)
{
    /* UTF-16 begins with the byte 0xfe or 0xff. Other text is not decoded, since names are compared as bytes. */
    g_autofree char *text = size > 0 && (uint8_t)bytes[0] >= 0xfe
                                ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL)
                                : g_strndup(size > 0 ? bytes : "", size);
    if (!text || strlen(text) != size) {
        error_set(error, "line 1: this is not text. Save the file as UTF-8");
        return NULL;
    }
    g_autoptr(filter_rules) filter = g_new(struct filter, 1);
    filter->patterns = g_string_chunk_new(size / 2 + 1);
    for (enum block block = BLOCK_FILES; block < BLOCK_NONE; block++)
        filter->rules[block] = g_array_new(FALSE, FALSE, sizeof(struct rule));

    struct parser parser = {.filter = filter, .block = BLOCK_NONE};
    struct filter_words words = {text, 1};
    g_autoptr(GString) word = g_string_new(NULL);
    while (filter_words_next(&words, word))
        if (!parser_take(&parser, word->str, words.line, error))
            return NULL;
    if (parser.block == BLOCK_NONE)
        return g_steal_pointer(&filter);
    error_set(error, "line %u: this block has no end. Put %s after its rules", parser.block_line,
              blocks[parser.block].end);
    return NULL;
}

void filter_free(struct filter *filter)
{
    g_string_chunk_free(filter->patterns);
    for (enum block block = BLOCK_FILES; block < BLOCK_NONE; block++)
        g_array_unref(filter->rules[block]);
    g_free(filter);
}

bool filter_has_file_rules(const struct filter *filter)
{
    return filter->rules[BLOCK_FILES]->len > 0;
}

static bool rule_matches(const struct rule *rule, const char *name)
{
    return (rule->is_literal ? strcmp(rule->pattern, name) : fnmatch(rule->pattern, name, 0)) == 0;
}

/* The last rule that matches decides. */
static bool rules_exclude(const GArray *rules, const char *const *names, const char *symbol)
{
    for (guint i = rules->len; i-- > 0;) {
        const struct rule *rule = &g_array_index(rules, struct rule, i);
        bool matches = rule->is_mangled && symbol && rule_matches(rule, symbol);
        for (const char *const *name = names; *name && !rule->is_mangled && !matches; name++)
            matches = rule_matches(rule, *name);
        if (matches)
            return rule->excludes;
    }
    return false;
}

bool filter_excludes(const struct filter *filter, const struct filter_subject *subject)
{
    const char *const files[] = {subject->file, NULL};
    return rules_exclude(filter->rules[BLOCK_FILES], files, NULL) ||
           rules_exclude(filter->rules[BLOCK_REGIONS], subject->names, subject->symbol);
}

bool filter_excludes_name(const struct filter *filter, const char *name)
{
    const char *const names[] = {name, NULL};
    return filter_excludes(filter, &(struct filter_subject){names, name, NULL});
}
