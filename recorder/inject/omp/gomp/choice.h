/* Whether a program that was built for GCC's libgomp runs on LLVM's libomp. */
#pragma once

#include <stdbool.h>

struct gomp_choice {
    bool substituted;
    char reason[512]; /* empty unless libgomp had to be kept */
};

extern __attribute__((visibility("default"))) struct gomp_choice tracerec_gomp_choice;
