#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "analyzer/catalog/module_loader.h"
#include "analyzer/cli/diff.h"
#include "analyzer/cli/input.h"
#include "analyzer/cli/outputs.h"
#include "analyzer/cli/pattern_list.h"
#include "analyzer/cli/scaling.h"
#include "analyzer/cli/threshold.h"
#include "analyzer/support/text.h"
#include "analyzer/write/writers.h"
#include "config.h"

enum { EXIT_USAGE = 2, EXIT_ABOVE_LIMIT = 3 };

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

static void print_warnings(const struct result *result, const char *label)
{
    const json_t *warnings = json_object_get(result->fields, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        complain(label, json_string_value(json_array_get(warnings, i)) ?: "", "");
}

static bool report(struct input *input, const struct options *options, GError **error)
{
    print_warnings(&input->result, "warning: ");
    input->result.omits_sources = options->no_sources;
    /* The files come first: a reader that closes the pipe, such as head, must not cost them. */
    for (char **output = options->outputs; output && *output; output++)
        if (!output_write(*output, &input->result, error))
            return false;
    return print(summary_text(&input->result, input->analysis.anchor ?: input->path), error);
}

typedef ARRAY(struct threshold) threshold_array;

static bool thresholds_parse(threshold_array *thresholds, const struct options *options, const struct catalog *catalog,
                             GError **error)
{
    for (char **limit = options->limits; limit && *limit; limit++) {
        struct threshold *threshold = array_push(thresholds);
        *threshold = (struct threshold){0};
        if (!threshold_parse(threshold, *limit, error) ||
            (!input_is_cube(options->inputs[0]) && !threshold_check_metric(threshold, catalog, error)))
            return false;
    }
    return true;
}

static int thresholds_check(const threshold_array *thresholds, const struct result *result, GError **error)
{
    int status = EXIT_SUCCESS;
    array_each (threshold, thresholds) {
        g_autofree char *breach = NULL;
        if (!threshold_check(threshold, result, &breach, error))
            return EXIT_USAGE;
        if (breach) {
            complain("", breach, "");
            status = EXIT_ABOVE_LIMIT;
        }
    }
    return status;
}

static int analyse(struct catalog *catalog, const struct options *options, GError **error)
{
    threshold_array thresholds = {0};
    int status = EXIT_USAGE;
    if (thresholds_parse(&thresholds, options, catalog, error)) {
        /* It is left to the exit: freeing a large result piece by piece takes a twentieth of the whole run. */
        static struct input input;
        bool is_loaded = input_load(&input, options->inputs[0], catalog, options, error);
        status = is_loaded ? EXIT_SUCCESS : EXIT_FAILURE;
        if (is_loaded && network_leads(options->network))
            status =
                report(&input, options, error) ? thresholds_check(&thresholds, &input.result, error) : EXIT_FAILURE;
        if (is_loaded && input.analysis.trace)
            event_stream_serve(&input.analysis.activity, input.analysis.exchange);
#ifdef __SANITIZE_ADDRESS__
        /* The leak check does not follow pointers through the temporary file, and would take the result for lost. */
        input_free(&input);
#endif
    }
    array_each (threshold, &thresholds)
        g_free(threshold->metric);
    array_free(&thresholds);
    return status;
}

static bool modules_load(struct catalog *catalog, const struct options *options, GError **error)
{
    bool ok = true;
    for (char **module = options->modules; ok && module && *module; module++)
        ok = module_load(catalog, *module, error);
    return network_agree(options->network, ok, error);
}

/* Each trace adds its counters to a catalog of its own. */
static int compare(struct catalog *catalog, const struct options *options, GError **error)
{
    struct catalog *second_catalog = catalog_new();
    struct input before, after = {0};
    GString *text = NULL;
    if (input_load(&before, options->inputs[0], catalog, options, error) &&
        modules_load(second_catalog, options, error) &&
        input_load(&after, options->inputs[1], second_catalog, options, error)) {
        print_warnings(&before.result, "warning: before: ");
        print_warnings(&after.result, "warning: after: ");
        text = network_leads(options->network)
                   ? diff_run(&before.result, &after.result, options->inputs, options->outputs, error)
                   : g_string_new(NULL);
    }
    input_free(&before);
    input_free(&after);
    catalog_free(second_catalog);
    return text && print(text, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool study_load(struct study *study, const char *path, const struct options *options, GError **error)
{
    struct catalog *catalog = catalog_new();
    struct input input = {0};
    bool ok = modules_load(catalog, options, error) && input_load(&input, path, catalog, options, error);
    if (!ok && error && *error && !strstr((*error)->message, path))
        g_prefix_error(error, "%s: ", path);
    if (ok) {
        g_autofree char *name = text_printable(path), *label = g_strdup_printf("warning: %s: ", name);
        print_warnings(&input.result, label);
        ok = !network_leads(options->network) || study_add(study, &input.result, path, error);
        ok = network_agree(options->network, ok, error);
    }
    input_free(&input);
    catalog_free(catalog);
    return ok;
}

static int study_scaling(const struct options *options, GError **error)
{
    struct study study = {0};
    bool ok = true;
    for (char **path = options->inputs; ok && *path; path++)
        ok = study_load(&study, *path, options, error);
    if (ok && network_leads(options->network)) {
        enum scaling scaling = options->weak ? SCALING_WEAK : options->strong ? SCALING_STRONG : SCALING_UNKNOWN;
        GString *text = scaling_run(&study, scaling, options->outputs, error);
        ok = text && print(text, error);
    }
    study_free(&study);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run_on_inputs(struct catalog *catalog, const struct options *options, GError **error)
{
    const char *content = options->diff ? "comparison" : options->scaling ? "study" : NULL;
    bool ok = true;
    for (char **output = options->outputs; ok && network_leads(options->network) && output && *output; output++)
        ok = output_check_writable(*output, error) &&
             (!content || output_check_distinct(*output, options->inputs, content, error));
    if (!network_agree(options->network, ok, error))
        return EXIT_FAILURE;
    arrays_limit_memory(options->memory);
    if (options->scaling)
        return study_scaling(options, error);
    return options->diff ? compare(catalog, options, error) : analyse(catalog, options, error);
}

static int run_with(struct catalog *catalog, const struct options *options, GError **error)
{
    if (!modules_load(catalog, options, error))
        return EXIT_FAILURE;
    if (!options->version && !options->list_patterns)
        return run_on_inputs(catalog, options, error);
    GString *text = options->version    ? g_string_new("patan " PRODUCT_VERSION "\n")
                    : options->markdown ? pattern_reference_render(catalog)
                                        : pattern_list_render(catalog);
    return print(text, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers keep their decimal point in every locale. */
    setlocale(LC_CTYPE, "");
    const struct network *network = network_join();
    /* The leader speaks for all, and GLib prints the help by itself. */
    if (!network_leads(network) && !freopen("/dev/null", "w", stdout))
        return EXIT_FAILURE;
    g_autoptr(GError) error = NULL;
    struct options options;
    struct catalog *catalog = catalog_new();
    int status =
        options_parse(&options, network, argc, argv, &error) ? run_with(catalog, &options, &error) : EXIT_USAGE;
    catalog_free(catalog);
    if (error && network_leads(network))
        complain("", error->message, status == EXIT_USAGE ? " (see patan --help)" : "");
    options_free(&options);
    /* A launcher ends the job when the first process fails, which must not be before the leader has spoken. */
    status = (int)network_max(network, status);
    return network_leads(network) ? status : EXIT_SUCCESS;
}
