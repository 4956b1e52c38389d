#include "analyzer/read/read.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/support/text.h"

#define ANCHOR_SUFFIX ".otf2"
#define JOURNAL_SUFFIX ".journal"

static char *without_suffix(const char *name, const char *suffix)
{
    return g_strndup(name, strlen(name) - (g_str_has_suffix(name, suffix) ? strlen(suffix) : 0));
}

static bool check_finished(const char *anchor, GError **error)
{
    g_autofree char *stem = without_suffix(anchor, ANCHOR_SUFFIX);
    g_autofree char *journals = g_strconcat(stem, JOURNAL_SUFFIX, NULL);
    if (g_file_test(anchor, G_FILE_TEST_EXISTS) || !g_file_test(journals, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *word = text_shell_word(anchor);
    return fail(error, "%s is not finished yet; once the job has ended, run: tracerec --finish %s", anchor, word);
}

static bool check_anchor(const char *anchor, GError **error)
{
    struct stat status;
    if (!check_finished(anchor, error))
        return false;
    if (stat(anchor, &status) != 0 || access(anchor, R_OK) != 0)
        return fail(error, "cannot read %s: %s; give the .otf2 file of a trace", anchor, g_strerror(errno));
    if (S_ISREG(status.st_mode) && status.st_size == 0)
        return fail(error, "%s is empty; record the trace again, or copy it again", anchor);
    if (!S_ISREG(status.st_mode) || !g_str_has_suffix(anchor, ANCHOR_SUFFIX))
        return fail(error, "%s is not an OTF2 trace; give the file whose name ends in .otf2", anchor);
    return true;
}

/* The anchors in a folder, finished or not. */
static GHashTable *folder_list_anchors(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, error);
    if (!dir)
        return NULL;
    GHashTable *anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *stem = without_suffix(name, JOURNAL_SUFFIX);
        if (g_str_has_suffix(name, ANCHOR_SUFFIX))
            g_hash_table_add(anchors, g_strdup(name));
        else if (g_str_has_suffix(name, JOURNAL_SUFFIX))
            g_hash_table_add(anchors, g_strconcat(stem, ANCHOR_SUFFIX, NULL));
    }
    return anchors;
}

static char *folder_find_anchor(const char *folder, GError **error)
{
    g_autoptr(GHashTable) anchors = folder_list_anchors(folder, error);
    if (!anchors)
        return NULL;
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(anchors), (GCompareFunc)strcmp);
    if (names && !names->next)
        return g_build_filename(folder, names->data, NULL);
    if (names) {
        fail(error, "%s holds %u traces (%s, %s%s); name the one to analyse", folder, g_hash_table_size(anchors),
             (char *)names->data, (char *)names->next->data, names->next->next ? ", ..." : "");
        return NULL;
    }

    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *stem = without_suffix(absolute, JOURNAL_SUFFIX);
    g_autofree char *beside = g_strconcat(stem, ANCHOR_SUFFIX, NULL);
    if (g_str_has_suffix(absolute, JOURNAL_SUFFIX) || g_file_test(beside, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&beside);
    fail(error, "%s holds no .otf2 file; give the anchor file of a trace, or its folder", folder);
    return NULL;
}

char *archive_find_anchor(const char *input, GError **error)
{
    g_autofree char *anchor =
        g_file_test(input, G_FILE_TEST_IS_DIR) ? folder_find_anchor(input, error) : g_strdup(input);
    return anchor && check_anchor(anchor, error) ? g_steal_pointer(&anchor) : NULL;
}
