#include "analyzer/cli/input.h"

#include <unistd.h>

#include "analyzer/analysis/fields/analysis_result.h"
#include "analyzer/cli/outputs.h"
#include "analyzer/result/result.h"

#define CLEAR_LINE "\r\033[K"
/* A shorter run shows how MPI and the caches warm up, and nothing of the program. */
#define SHORTEST_RUN PATAN_MILLISECOND

static void show_progress(const char *stage, uint32_t done, uint32_t total)
{
    if (!total)
        fprintf(stderr, CLEAR_LINE "%s", stage);
    else if (100ULL * done / total != 100ULL * (done - 1) / total)
        fprintf(stderr, CLEAR_LINE "%s %llu%%", stage, 100ULL * done / total);
}

bool input_is_cube(const char *path)
{
    return output_has_format(path, ".json") && !g_file_test(path, G_FILE_TEST_IS_DIR);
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
                                        .during = options->during,
                                        .windows = options->windows.items,
                                        .window_count = options->windows.count,
                                        .changes = (const char *const *)options->changes,
                                        .shortest_run = SHORTEST_RUN,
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
