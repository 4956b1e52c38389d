#include "recorder/inject/omp/gomp/defaults.h"

#include <ctype.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LOANS_MAX = 8 };

static struct {
    const char *name;
    char *former; /* NULL if it was not set */
} loans[LOANS_MAX];
static unsigned loan_count;

static void variable_lend(const char *name, const char *value)
{
    const char *former = getenv(name);
    loans[loan_count].name = name;
    loans[loan_count++].former = former ? strdup(former) : NULL;
    setenv(name, value, true);
}

static void variable_default(const char *name, const char *value)
{
    if (!getenv(name))
        variable_lend(name, value);
}

static bool value_is(const char *value, const char *word)
{
    while (isspace((unsigned char)*value))
        value++;
    return strncasecmp(value, word, strlen(word)) == 0;
}

/* libgomp has a place for each processor, in the order of their numbers. libomp has one for each core. */
static void places_default(void)
{
    static char list[CPU_SETSIZE * sizeof ",{1023}"];
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    size_t length = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            length += snprintf(list + length, sizeof list - length, "%s{%d}", length ? "," : "", cpu);
    variable_default("OMP_PLACES", list);
}

void gomp_defaults_lend(void)
{
    /* libomp remarks on routines and variables that libgomp takes in silence. */
    variable_default("KMP_WARNINGS", "false");
    variable_default("OMP_SCHEDULE", "dynamic");

    /* To libgomp, binding with no policy means close. To libomp it means spread. */
    const char *bind = getenv("OMP_PROC_BIND");
    if (getenv("GOMP_CPU_AFFINITY") || (bind ? value_is(bind, "false") : !getenv("OMP_PLACES")))
        return;
    if (!bind || value_is(bind, "true"))
        variable_lend("OMP_PROC_BIND", "close");
    places_default();
}

void gomp_defaults_withdraw(void)
{
    while (loan_count > 0) {
        loan_count--;
        if (loans[loan_count].former)
            setenv(loans[loan_count].name, loans[loan_count].former, true);
        else
            unsetenv(loans[loan_count].name);
        free(loans[loan_count].former);
    }
}
