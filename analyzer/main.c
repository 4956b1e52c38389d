#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "analyzer/catalog/module_loader.h"
#include "analyzer/options.h"
#include "analyzer/output/outputs.h"
#include "analyzer/output/pattern_list.h"
#include "analyzer/output/summary.h"
#include "analyzer/support/text.h"
#include "config.h"

enum { EXIT_USAGE = 2 };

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

static bool analyse(struct catalog *catalog, const struct options *options, GError **error)
{
    for (char **output = options->outputs; output && *output; output++)
        if (!output_check_writable(*output, error))
            return false;
    struct analysis_options settings = {.threads = options->threads,
                                        .progress = isatty(STDERR_FILENO) ? show_progress : NULL};
    struct analysis analysis;
    bool ok = analysis_run(&analysis, options->inputs[0], catalog, &settings, error);
    if (settings.progress)
        fputs(CLEAR_LINE, stderr);
    ok = ok && report(&analysis, options, error);
    analysis_free(&analysis);
    return ok;
}

static bool run(const struct options *options, GError **error)
{
    if (options->version)
        return print(g_string_new("patan " PRODUCT_VERSION "\n"), error);
    struct catalog *catalog = catalog_new();
    bool ok = true;
    for (char **module = options->modules; ok && module && *module; module++)
        ok = module_load(catalog, *module, error);
    ok = ok && (options->list_patterns ? print(pattern_list_render(catalog), error) : analyse(catalog, options, error));
    catalog_free(catalog);
    return ok;
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers keep their decimal point in every locale. */
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    struct options options;
    int status = !options_parse(&options, argc, argv, &error) ? EXIT_USAGE
                 : run(&options, &error)                      ? EXIT_SUCCESS
                                                              : EXIT_FAILURE;
    if (error)
        complain("", error->message, status == EXIT_USAGE ? " (see patan --help)" : "");
    options_free(&options);
    return status;
}
