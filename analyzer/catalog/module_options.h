/* The options that a module declares, and the values that the user gives them. */
#pragma once

#include "analyzer/catalog/catalog.h"

/* Checks the declarations, and gives each option its default. */
bool module_options_init(struct module *module, GError **error);

/* From "NAME=VALUE,NAME=VALUE". */
bool module_options_set(struct module *module, const char *settings, GError **error);

/* Appends a paragraph for the list of patterns, if the module has options. */
void module_options_describe(GString *out, const struct module *module, int width);
