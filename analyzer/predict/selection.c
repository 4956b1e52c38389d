#include "analyzer/predict/selection.h"

#include "analyzer/support/text.h"

enum { NEAREST_NAMED = 3, LONGEST_COMPARED = 200 };

struct selector selector_new(const struct trace *trace)
{
    return (struct selector){trace, g_new0(char *, trace->regions.count)};
}

void selector_free(struct selector *selector)
{
    for (size_t region = 0; region < selector->trace->regions.count; region++)
        g_free(selector->short_names[region]);
    g_free(selector->short_names);
}

static const char *short_name(struct selector *selector, uint32_t callpath)
{
    uint32_t region = selector->trace->tree.nodes.items[callpath].region;
    if (!selector->short_names[region])
        selector->short_names[region] = text_short_name(selector->trace->regions.items[region].name);
    return selector->short_names[region];
}

static size_t length_without_spaces(const char *text, size_t length)
{
    while (length && g_ascii_isspace(text[length - 1]))
        length--;
    return length;
}

/* Read from its end, since a C++ name may itself hold the sign between two names. */
static bool path_ends_in(struct selector *selector, uint32_t callpath, const char *text, size_t length,
                         bool in_any_case)
{
    if (callpath == OUTSIDE)
        return false;
    const struct region *region = callpath_region(selector->trace, callpath);
    const char *spellings[] = {region->name, short_name(selector, callpath)};
    /* To try one spelling twice would double the work at each level of a recursion. */
    size_t count = strcmp(spellings[0], spellings[1]) == 0 ? 1 : 2;
    for (size_t i = 0; i < count; i++) {
        const char *spelling = spellings[i] + strspn(spellings[i], " ");
        size_t own = length_without_spaces(spelling, strlen(spelling));
        if (own > length || (in_any_case ? g_ascii_strncasecmp : strncmp)(text + length - own, spelling, own) != 0)
            continue;
        size_t rest = length_without_spaces(text, length - own);
        if (rest == 0 ||
            (text[rest - 1] == '>' && path_ends_in(selector, selector->trace->tree.nodes.items[callpath].parent, text,
                                                   length_without_spaces(text, rest - 1), in_any_case)))
            return true;
    }
    return false;
}

/* Levenshtein's, whatever the case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[LONGEST_COMPARED + 1], length = strnlen(b, LONGEST_COMPARED);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; a[i] && i < LONGEST_COMPARED; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(a[i]) != g_ascii_tolower(b[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(replaced, MIN(row[j], row[j + 1]) + 1);
        }
    }
    return row[length];
}

static void fail_for_name(struct selector *selector, const char *name, GError **error)
{
    const char *last = g_strrstr(name, " > ") ? g_strrstr(name, " > ") + strlen(" > ") : name;
    g_autofree char *wanted = g_ascii_strdown(last, -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY(struct {
        uint32_t callpath;
        size_t distance;
    })
    known = {0};
    for (uint32_t callpath = OUTSIDE + 1; callpath < selector->trace->tree.nodes.count; callpath++) {
        const char *own = short_name(selector, callpath);
        if (!g_hash_table_add(seen, (char *)own))
            continue;
        /* People leave out a namespace or a module. */
        g_autofree char *lower = g_ascii_strdown(own, -1);
        array_push(&known)->callpath = callpath;
        array_last(&known)->distance =
            strstr(lower, wanted) ? strlen(own) > strlen(wanted) : 1 + edit_distance(own, wanted);
    }
    array_sort(&known, a->distance < b->distance);
    g_autoptr(GString) nearest = g_string_new(NULL);
    for (size_t i = 0; i < MIN(known.count, NEAREST_NAMED); i++) {
        uint32_t callpath = known.items[i].callpath, parent = selector->trace->tree.nodes.items[callpath].parent;
        bool shows_caller = last != name && parent != OUTSIDE;
        g_string_append_printf(nearest, "%s'%s%s%s'", i ? ", " : "; the nearest are ",
                               shows_caller ? short_name(selector, parent) : "", shows_caller ? " > " : "",
                               short_name(selector, callpath));
    }
    array_free(&known);
    fail(error, "no function, loop or region of the trace is named '%s'%s", name, nearest->str);
}

static bool selection_fill(struct selector *selector, uint8_t *selection, const char *name, size_t length,
                           bool in_any_case)
{
    const struct trace *trace = selector->trace;
    bool is_all = strcmp(name, ALL_CALLPATHS) == 0, is_own = name[length], found = false;
    for (uint32_t callpath = OUTSIDE + 1; callpath < trace->tree.nodes.count; callpath++) {
        const struct call_node *node = &trace->tree.nodes.items[callpath];
        bool is_named = !is_all && path_ends_in(selector, callpath, name, length, in_any_case);
        bool is_below =
            selection[node->parent] && (!is_own || region_is_part_of_caller(callpath_region(trace, callpath)));
        selection[callpath] = is_named ? SELECTED_BY_NAME : is_all || is_below ? SELECTED_AS_CALLEE : NOT_SELECTED;
        found |= selection[callpath];
    }
    return found;
}

uint8_t *selection_find(struct selector *selector, const char *text, GError **error)
{
    g_autofree char *name = g_strstrip(g_strdup(text));
    g_autofree uint8_t *selection = g_new0(uint8_t, selector->trace->tree.nodes.count);
    size_t length = strlen(name), own_length = length - (g_str_has_suffix(name, OWN_TIME) ? strlen(OWN_TIME) : 0);
    for (int in_any_case = 0; in_any_case < 2; in_any_case++) {
        if (selection_fill(selector, selection, name, own_length, in_any_case)) {
            array_each (node, &selector->trace->tree.nodes)
                selection[node->callpath] *= !node->is_excluded;
            return g_steal_pointer(&selection);
        }
    }
    name[own_length] = '\0';
    fail_for_name(selector, name, error);
    return NULL;
}

/* Another path that a name takes in, and its caller with which the name's next part is compared. */
struct namesake {
    uint32_t callpath, outer;
};

char *selection_name(struct selector *selector, uint32_t callpath, const int64_t *weights, int64_t tolerated)
{
    const struct call_node *nodes = selector->trace->tree.nodes.items;
    GString *name = g_string_new(NULL);
    size_t best_length = 0;
    int64_t fewest = INT64_MAX;
    ARRAY(struct namesake) alike = {0};
    for (uint32_t other = OUTSIDE + 1; other < selector->trace->tree.nodes.count; other++)
        if (other != callpath && weights[other])
            *array_push(&alike) = (struct namesake){other, other};
    /* Calls of one function from several lines of another have the same name, however long. */
    for (uint32_t outer = callpath; outer != OUTSIDE && fewest > tolerated; outer = nodes[outer].parent) {
        const char *part = short_name(selector, outer);
        g_string_prepend(name, name->len ? " > " : "");
        g_string_prepend(name, part);
        int64_t others = 0;
        size_t kept = 0;
        array_each (other, &alike) {
            if (!path_ends_in(selector, other->outer, part, length_without_spaces(part, strlen(part)), false))
                continue;
            others += MIN(weights[other->callpath], INT64_MAX / 2 - others);
            other->outer = nodes[other->outer].parent;
            alike.items[kept++] = *other;
        }
        alike.count = kept;
        if (others < fewest) {
            fewest = others;
            best_length = name->len;
        }
    }
    array_free(&alike);
    return g_string_free(g_string_erase(name, 0, (gssize)(name->len - best_length)), FALSE);
}
