/* The C++ library puts many frames around a thread's function and around a lock. They would hide the program's own. */
#pragma once

#include "recorder/finisher/convert/sites.h"

/* Names the root of a std::thread after it, and drops the library's frames below that root and above a pthread call. */
void sites_drop_cxx_layers(GArray *sites, const struct process *process, struct definitions *definitions);
