#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "analyzer/catalog/module_loader.h"
#include "analyzer/gate.h"
#include "analyzer/options.h"
#include "analyzer/output/outputs.h"
#include "analyzer/output/pattern_list.h"
#include "analyzer/output/summary.h"
#include "analyzer/support/text.h"
#include "config.h"

enum { EXIT_USAGE = 2, EXIT_ABOVE_LIMIT = 3 };

#define CLEAR_LINE "\r\033[K"

static void show_progress(const char *stage, uint32_t done, uint32_t total)
{
    if (!total)
        fprintf(stderr, CLEAR_LINE "%s", stage);
    else if (100ULL * done / total != 100ULL * (done - 1) / total)
        fprintf(stderr, CLEAR_LINE "%s %llu%%", stage, 100ULL * done / total);
}

static void complain(const char *label, const char *message, const char *hint)
{
    g_autofree char *printable = text_printable(message);
    fprintf(stderr, "patan: %s%s%s\n", label, printable, hint);
}

/* Takes over the text. */
static bool print(GString *text, GError **error)
{
    bool printed = fputs(text->str, stdout) >= 0 && fflush(stdout) == 0;
    int cause = errno;
    g_string_free(text, TRUE);
    return printed || fail(error, "cannot write to the standard output: %s", g_strerror(cause));
}

static bool report(const struct analysis *analysis, const struct options *options, GError **error)
{
    for (guint i = 0; i < analysis->warnings->len; i++)
        complain("warning: ", analysis->warnings->pdata[i], "");
    /* The files come first: a reader that closes the pipe, such as head, must not cost them. */
    for (char **output = options->outputs; output && *output; output++)
        if (!output_write(*output, analysis, error))
            return false;
    return print(summary_render(analysis), error);
}

static int gates_check(const struct gate *gates, size_t count, const struct analysis *analysis)
{
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *breach = gate_check(&gates[i], analysis);
        if (breach) {
            complain("", breach, "");
            status = EXIT_ABOVE_LIMIT;
        }
    }
    return status;
}

static int analyse(struct catalog *catalog, const struct options *options, GError **error)
{
    size_t gate_count = options->limits ? g_strv_length(options->limits) : 0;
    g_autofree struct gate *gates = g_new(struct gate, gate_count);
    for (size_t i = 0; i < gate_count; i++)
        if (!gate_parse(&gates[i], options->limits[i], catalog, error))
            return EXIT_USAGE;
    for (char **output = options->outputs; output && *output; output++)
        if (!output_check_writable(*output, error))
            return EXIT_FAILURE;

    struct analysis_options settings = {.threads = options->threads,
                                        .keep_clocks = options->keep_clocks,
                                        .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    struct analysis analysis;
    bool ok = analysis_run(&analysis, options->inputs[0], catalog, &settings, error);
    if (settings.progress)
        fputs(CLEAR_LINE, stderr);
    int status = ok && report(&analysis, options, error) ? gates_check(gates, gate_count, &analysis) : EXIT_FAILURE;
    analysis_free(&analysis);
    return status;
}

static int run_with(struct catalog *catalog, const struct options *options, GError **error)
{
    for (char **module = options->modules; module && *module; module++)
        if (!module_load(catalog, *module, error))
            return EXIT_FAILURE;
    if (!options->version && !options->list_patterns)
        return analyse(catalog, options, error);
    GString *text = options->version    ? g_string_new("patan " PRODUCT_VERSION "\n")
                    : options->markdown ? pattern_reference_render(catalog)
                                        : pattern_list_render(catalog);
    return print(text, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers keep their decimal point in every locale. */
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    struct options options;
    struct catalog *catalog = catalog_new();
    int status = options_parse(&options, argc, argv, &error) ? run_with(catalog, &options, &error) : EXIT_USAGE;
    catalog_free(catalog);
    if (error)
        complain("", error->message, status == EXIT_USAGE ? " (see patan --help)" : "");
    options_free(&options);
    return status;
}
