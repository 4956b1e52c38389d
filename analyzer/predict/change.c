#include "analyzer/predict/change.h"

#include <math.h>

#include "analyzer/support/text.h"

/* Beyond these a predicted time could overflow. */
#define LEAST_FACTOR 0.001
#define LONGEST_LATENCY PATAN_SECOND

static const char *const keywords[] = {
    [CHANGE_BALANCE] = "balance",   [CHANGE_FASTER] = "faster",         [CHANGE_NONBLOCKING] = "nonblocking",
    [CHANGE_REMOVE] = "remove",     [CHANGE_IDEAL_NETWORK] = "network", [CHANGE_LATENCY] = "latency",
    [CHANGE_ENOUGH_CORES] = "cores"};

static bool faster_parse(struct change *change, const char *value, GError **error)
{
    char *rest;
    change->factor = g_ascii_strtod(value, &rest);
    rest += strspn(rest, " \t");
    change->name = rest + 1;
    return (*rest == ':' && change->factor >= LEAST_FACTOR && isfinite(change->factor)) ||
           fail(error, "faster= takes a factor of %g or more and a name, as in faster=2:solve, and not '%s'",
                LEAST_FACTOR, value);
}

bool change_parse(struct change *change, const char *text, GError **error)
{
    const char *equals = strchr(text, '=');
    g_autofree char *keyword = g_strstrip(g_ascii_strdown(text, equals ? equals - text : -1));
    g_autofree char *value = g_strstrip(g_strdup(equals ? equals + 1 : ""));
    *change = (struct change){0};
    while (change->kind < G_N_ELEMENTS(keywords) && strcmp(keyword, keywords[change->kind]) != 0)
        change->kind++;
    if (change->kind == G_N_ELEMENTS(keywords) || !equals || !*value)
        return fail(error,
                    "'%s' is no change; write balance=NAME, faster=FACTOR:NAME, nonblocking=NAME, remove=NAME, "
                    "network=ideal, latency=TIME or cores=enough",
                    text);
    if (change->kind == CHANGE_IDEAL_NETWORK)
        return g_ascii_strcasecmp(value, "ideal") == 0 ||
               fail(error, "network= takes only 'ideal', and not '%s'; for a slower network, use latency=TIME", value);
    if (change->kind == CHANGE_ENOUGH_CORES)
        return g_ascii_strcasecmp(value, "enough") == 0 ||
               fail(error, "cores= takes only 'enough', which is one for each thread, and not '%s'", value);
    if (change->kind == CHANGE_LATENCY)
        return (text_parse_duration(value, &change->latency) && change->latency <= LONGEST_LATENCY) ||
               fail(error, "latency= takes a time of up to 1s in ns, us, ms or s, such as 20us, and not '%s'", value);
    change->name = equals + 1;
    return change->kind != CHANGE_FASTER || faster_parse(change, equals + 1, error);
}

char *change_for_no_waiting(uint32_t callpath)
{
    return g_strdup_printf("#%u", callpath);
}

char *change_for_scaling(uint32_t callpath, double factor)
{
    return g_strdup_printf("#%u*%a", callpath, factor);
}

bool change_parse_bound(struct change *change, const char *text)
{
    if (*text != '#')
        return false;
    char *rest;
    *change = (struct change){.callpath = strtoul(text + 1, &rest, 10)};
    change->kind = *rest == '*' ? CHANGE_SCALING : *rest ? CHANGE_INDEPENDENT : CHANGE_NO_WAITING;
    change->factor = *rest == '*' ? g_ascii_strtod(rest + 1, NULL) : 0;
    return true;
}
