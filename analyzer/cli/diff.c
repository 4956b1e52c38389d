#include "analyzer/cli/diff.h"

#include <sys/stat.h>

#include "analyzer/cli/outputs.h"
#include "analyzer/write/diff/comparison.h"

static output_writer *writer_for(const char *path)
{
    if (output_has_ending(path, ".html"))
        return diff_write_html;
    if (output_has_ending(path, ".csv"))
        return diff_write_csv;
    return output_has_ending(path, ".json") && !output_has_ending(path, ".perfetto.json") ? diff_write_json : NULL;
}

bool diff_check_format(const char *path, GError **error)
{
    return writer_for(path) ||
           fail(error, "a comparison cannot be written as %s; end the name with .html, .csv or .json", path);
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

GString *diff_run(const struct result *before, const struct result *after, char *const *names, char *const *outputs,
                  GError **error)
{
    for (char *const *output = outputs; output && *output; output++) {
        if (is_same_file(*output, names[BEFORE]) || is_same_file(*output, names[AFTER])) {
            fail(error, "the comparison would replace %s, which is one of the runs; choose another name", *output);
            return NULL;
        }
    }
    struct diff diff;
    diff_make(&diff, (const struct result *[SIDES]){before, after}, names);
    bool ok = true;
    for (char *const *output = outputs; ok && output && *output; output++)
        ok = output_create(*output, writer_for(*output), &diff, error);
    GString *text = ok ? diff_text(&diff) : NULL;
    diff_free(&diff);
    return text;
}
