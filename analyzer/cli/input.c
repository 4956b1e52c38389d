#include "analyzer/cli/input.h"

#include <unistd.h>

#include "analyzer/analysis/fields/analysis_result.h"
#include "analyzer/cli/outputs.h"
#include "analyzer/result/read.h"
#include "analyzer/support/text.h"

#define CLEAR_LINE "\r\033[K"

static void show_progress(const char *stage, uint32_t done, uint32_t total)
{
    if (!total)
        fprintf(stderr, CLEAR_LINE "%s", stage);
    else if (100ULL * done / total != 100ULL * (done - 1) / total)
        fprintf(stderr, CLEAR_LINE "%s %llu%%", stage, 100ULL * done / total);
}

bool input_is_cube(const char *path)
{
    return output_has_ending(path, ".json") && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

bool input_load(struct input *input, const char *path, struct catalog *catalog, const struct options *options,
                GError **error)
{
    *input = (struct input){.path = path};
    bool leads = network_leads(options->network);
    if (input_is_cube(path))
        return network_agree(options->network, !leads || result_read(&input->result, path, error), error);
    struct analysis_options settings = {.network = options->network,
                                        .threads = options->threads,
                                        .keep_clocks = options->keep_clocks,
                                        .slices = options->slices,
                                        .region = options->region,
                                        .windows = options->windows.items,
                                        .window_count = options->windows.count,
                                        .progress = leads && isatty(STDERR_FILENO) ? show_progress : NULL};
    bool ok = analysis_run(&input->analysis, path, catalog, &settings, error);
    if (settings.progress)
        fputs(CLEAR_LINE, stderr);
    if (ok && leads)
        result_from_analysis(&input->result, &input->analysis);
    return ok;
}

void input_free(struct input *input)
{
    result_free(&input->result);
    if (input->analysis.catalog)
        analysis_free(&input->analysis);
}

GString *input_summarise(const struct input *input)
{
    const struct result *result = &input->result;
    const json_t *lines = json_object_get(result->fields, "summary");
    g_autofree char *name = text_printable(input->analysis.anchor ?: input->path);
    GString *out = g_string_append(g_string_new(name), ": ");
    for (size_t i = 0; i < json_array_size(lines); i++) {
        g_autofree char *line = text_printable(json_string_value(json_array_get(lines, i)) ?: "");
        g_string_append_printf(out, "%s\n", line);
    }
    if (!json_array_size(lines)) {
        g_autofree char *metrics = text_count(result->metrics.count, "metric");
        g_autofree char *callpaths = text_count(result->callpaths.count, "call path");
        g_autofree char *locations = text_count(result->locations.count, "location");
        g_string_append_printf(out, "%s, %s, %s; the cube holds no summary\n", metrics, callpaths, locations);
    }
    return out;
}
