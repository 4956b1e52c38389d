#include "analyzer/catalog/module_options.h"

#include <math.h>

#include "analyzer/support/text.h"

static const char *const type_names[] = {[PATAN_INTEGER] = "a whole number",
                                         [PATAN_REAL] = "a number",
                                         [PATAN_DURATION] = "a time in ns, us, ms or s, such as 20us",
                                         [PATAN_TEXT] = "a text"};

static bool value_parse(patan_value *value, patan_option_type type, const char *text)
{
    if (type == PATAN_TEXT) {
        value->text = g_intern_string(text);
        return true;
    }
    if (type == PATAN_INTEGER)
        return g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &value->integer, NULL);
    if (type == PATAN_DURATION)
        return text_parse_duration(text, &value->duration);
    char *rest;
    value->real = g_ascii_strtod(text, &rest);
    return rest > text && !*rest && isfinite(value->real);
}

static bool option_set(struct module *module, size_t index, const char *text, GError **error)
{
    const patan_option *option = &module->declared.options[index];
    return value_parse(&module->options.items[index], option->type, text) ||
           fail(error, "its option '%s' takes %s, and not '%s'", option->name, type_names[option->type], text);
}

/* The number of options if there is no such one. */
static size_t option_find(const struct module *module, const char *name)
{
    size_t index = 0;
    while (index < module->options.count && strcmp(module->declared.options[index].name, name) != 0)
        index++;
    return index;
}

bool module_options_init(struct module *module, GError **error)
{
    for (const patan_option *option = module->declared.options; option && option->name; option++) {
        if (!is_identifier(option->name) || option_find(module, option->name) < module->options.count ||
            (unsigned)option->type > PATAN_TEXT || !option->default_value)
            return fail(error,
                        "its option '%s' needs a unique name of letters, digits and _, a type and a default value",
                        option->name);
        *array_push(&module->options) = (patan_value){0};
        if (!option_set(module, module->options.count - 1, option->default_value, error))
            return false;
    }
    return true;
}

bool module_options_set(struct module *module, const char *settings, GError **error)
{
    g_auto(GStrv) list = g_strsplit(settings, ",", -1);
    for (char **setting = list; *setting; setting++) {
        char *equals = strchr(*setting, '=');
        if (!equals)
            return fail(error, "'%s' sets no option; write MODULE:NAME=VALUE,NAME=VALUE", *setting);
        *equals = '\0';
        size_t index = option_find(module, *setting);
        if (index == module->options.count) {
            g_autoptr(GString) known = g_string_new(index ? "" : "none");
            for (size_t i = 0; i < index; i++)
                g_string_append_printf(known, "%s%s", i ? ", " : "", module->declared.options[i].name);
            return fail(error, "it has no option '%s'; it has: %s", *setting, known->str);
        }
        if (!option_set(module, index, equals + 1, error))
            return false;
    }
    return true;
}

void module_options_describe(GString *out, const struct module *module, int width)
{
    for (size_t i = 0; i < module->options.count; i++) {
        const patan_option *option = &module->declared.options[i];
        g_autofree char *text =
            g_strdup_printf("%s:%s= takes %s (default '%s'). %s", module->origin ?: "", option->name,
                            type_names[option->type], option->default_value, option->meaning ?: "");
        text_append_wrapped(g_string_append(out, i ? "" : "\nOptions, for -p:\n\n"), "- ", text, width);
    }
}
