/* A cube.json, and what can be made of one. */
#include "analyzer/cli/diff.h"
#include "analyzer/cli/outputs.h"
#include "analyzer/result/result.h"
#include "test/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const outputs[] = {"out.json", "out.csv", "out.cubex"};
    struct result result;
    g_autoptr(GError) error = NULL;
    if (!result_parse(&result, (const char *)data, size, "cube.json", &error))
        return 0;
    output_write(outputs[size % G_N_ELEMENTS(outputs)], &result, &error);
    g_clear_error(&error);
    GString *text = diff_run(&result, &result, (char *[]){"before", "after"}, NULL, &error);
    if (text)
        g_string_free(text, TRUE);
    result_free(&result);
    return 0;
}
