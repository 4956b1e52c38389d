/* The definitions of the machine, its hosts, their ranks and the ranks' threads. */
#pragma once

#include "recorder/finisher/convert/convert.h"

enum { MACHINE_NODE = 0 };

/* A rank's name is `title` and its number. */
void ranks_define(const struct rank *ranks, uint32_t count, const char *title, struct definitions *definitions,
                  OTF2_GlobalDefWriter *writer);
