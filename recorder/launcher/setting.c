#include "recorder/launcher/setting.h"

#include <glib.h>
#include <string.h>

/* Ours goes last, as some libraries insist on being first. */
static char **environment_append(char **environment, const char *variable, const char *item)
{
    const char *old = g_environ_getenv(environment, variable);
    if (!old || !*old)
        return g_environ_setenv(environment, variable, item, TRUE);
    g_auto(GStrv) items = g_strsplit(old, ":", 0);
    if (g_strv_contains((const char *const *)items, item))
        return environment;
    g_autofree char *value = g_strconcat(old, ":", item, NULL);
    return g_environ_setenv(environment, variable, value, TRUE);
}

char **setting_apply(char **environment, const char *setting)
{
    size_t length = strcspn(setting, "+=");
    g_autofree char *variable = g_strndup(setting, length);
    const char *rest = setting + length;
    if (g_str_has_prefix(rest, "+="))
        return environment_append(environment, variable, rest + 2);
    return *rest == '=' ? g_environ_setenv(environment, variable, rest + 1, TRUE) : environment;
}
