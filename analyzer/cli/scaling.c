#include "analyzer/cli/scaling.h"

#include "analyzer/cli/outputs.h"

static output_writer *writer_for(const char *path)
{
    if (output_has_ending(path, ".html"))
        return study_write_html;
    if (output_has_ending(path, ".csv"))
        return study_write_csv;
    return output_has_ending(path, ".json") && !output_has_ending(path, ".perfetto.json") ? study_write_json : NULL;
}

bool scaling_check_format(const char *path, GError **error)
{
    return writer_for(path) ||
           fail(error, "a scaling study cannot be written as %s; end the name with .html, .csv or .json", path);
}

GString *scaling_run(struct study *study, enum scaling scaling, char *const *outputs, GError **error)
{
    bool ok = study_finish(study, scaling, error);
    for (char *const *output = outputs; ok && output && *output; output++)
        ok = output_create(*output, writer_for(*output), study, error);
    return ok ? study_text(study) : NULL;
}
