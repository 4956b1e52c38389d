#pragma once

#include <stdbool.h>

/* Says why no MPI call of a command was recorded, as far as its files tell. Returns false if they tell nothing. */
bool diagnosis_report(char **words);
