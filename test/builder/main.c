/* build-trace FOLDER SCRIPT, for the tests that are not written in C. */
#include <stdlib.h>

#include "builder.h"

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    build_trace(argv[1], argv[2]);
    return EXIT_SUCCESS;
}
