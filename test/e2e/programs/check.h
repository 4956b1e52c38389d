/* An assertion for the recorded programs, with an exit status that no test expects. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                        \
    do {                                                                        \
        if (!(condition)) {                                                     \
            fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition); \
            exit(99);                                                           \
        }                                                                       \
    } while (0)
