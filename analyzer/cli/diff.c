#include "analyzer/cli/diff.h"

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

GString *diff_run(const struct result *before, const struct result *after, char *const *names, char *const *outputs,
                  GError **error)
{
    struct diff diff;
    diff_make(&diff, (const struct result *[SIDES]){before, after}, names);
    bool ok = true;
    for (char *const *output = outputs; ok && output && *output; output++)
        ok = output_create(*output, writer_for(*output), &diff, error);
    GString *text = ok ? diff_text(&diff) : NULL;
    diff_free(&diff);
    return text;
}
