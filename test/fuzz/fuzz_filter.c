/* A filter file, and its rules applied to some names. */
#include "recorder/finisher/filter/filter.h"
#include "test/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"grid::at(int) const", "grid::at", NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(filter_rules) filter = filter_parse((const char *)data, size, &error);
    g_assert((filter == NULL) == (error != NULL));
    if (filter) {
        filter_excludes(filter, &(struct filter_subject){names, "_ZNK4grid2atEi", "/src/grid.cpp"});
        filter_excludes_name(filter, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa");
    }
    return 0;
}
