/* An OTF2 archive of up to four locations, through the decoder and all stages after it. */
#include "analyzer/analysis/fields/analysis_result.h"
#include "test/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"trace.otf2",  "trace.def",   "trace/0.evt", "trace/0.def",
                                        "trace/1.evt", "trace/1.def", "trace/2.evt", "trace/2.def",
                                        "trace/3.evt", "trace/3.def", NULL};
    files_unpack(data, size, names);
    struct catalog *catalog = catalog_new();
    struct analysis analysis;
    g_autoptr(GError) error = NULL;
    if (analysis_run(&analysis, names[0], catalog, &(struct analysis_options){.threads = 1, .slices = 4}, &error)) {
        struct result result;
        result_from_analysis(&result, &analysis);
        result_free(&result);
    }
    analysis_free(&analysis);
    catalog_free(catalog);
    return 0;
}
