/* build-trace FOLDER < SCRIPT, for the tests that are not written in C. */
#include <glib.h>

#include "builder.h"

int main(int argc, char **argv)
{
    g_autofree char *script = NULL;
    if (argc != 2 || !g_file_get_contents("/dev/stdin", &script, NULL, NULL))
        return EXIT_FAILURE;
    build_trace(argv[1], script);
    return EXIT_SUCCESS;
}
