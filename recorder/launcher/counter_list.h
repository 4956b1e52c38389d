/* The argument of --counters. */
#pragma once

#include <glib.h>

/* Joins what the user typed, in one option or several, into distinct names as PAPI spells them, with commas between. */
char *counter_list_parse(char **arguments, GError **error);
