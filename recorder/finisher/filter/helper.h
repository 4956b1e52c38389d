/* `tracerec --judge FILTER MODULE`, which tells a recorded process the addresses of a module's excluded functions. */
#pragma once

/* Returns the exit status. */
int filter_helper_main(const char *filter_path, const char *module_path);
