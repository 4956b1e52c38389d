/*
 * The schema that ships is also what a file is held to, so a new field needs no code here. A later release may add
 * properties and the values of an "enum"; those pass.
 */
#include <string.h>

#include "analyzer/result/cube_schema.h"
#include "analyzer/result/read_parts.h"

struct checker {
    const struct result *result;
    const json_t *definitions;
    GString *place; /* As jq would name it. */
    GError **error;
};

static bool check_value(struct checker *checker, const json_t *value, const json_t *rule);

static bool is_of_type(const json_t *value, const json_t *type)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "object", [JSON_ARRAY] = "array",  [JSON_STRING] = "string", [JSON_INTEGER] = "integer",
        [JSON_REAL] = "number",   [JSON_TRUE] = "boolean", [JSON_FALSE] = "boolean", [JSON_NULL] = "null"};
    for (size_t i = 0; i < json_array_size(type); i++)
        if (is_of_type(value, json_array_get(type, i)))
            return true;
    const char *name = json_string_value(type);
    return g_strcmp0(name, names[json_typeof(value)]) == 0 || (json_is_number(value) && g_strcmp0(name, "number") == 0);
}

static bool is_dangling(const struct checker *checker, const char *key, const json_t *value)
{
    static const struct {
        const char *key, *owner, *list;
    } indices[] = {{"callpath", NULL, "callpaths"},
                   {"location", NULL, "locations"},
                   {"cause_location", NULL, "locations"},
                   {"absence", "post_mortem", "absences"}};
    static const char *const metric_keys[] = {"metric", "numerator", "denominator", NULL};
    for (size_t i = 0; json_is_integer(value) && i < G_N_ELEMENTS(indices); i++) {
        if (strcmp(key, indices[i].key) != 0)
            continue;
        const json_t *owner =
            indices[i].owner ? json_object_get(checker->result->fields, indices[i].owner) : checker->result->fields;
        return json_integer_value(value) >= (json_int_t)json_array_size(json_object_get(owner, indices[i].list));
    }
    return json_is_string(value) && g_strv_contains(metric_keys, key) &&
           result_find_metric(checker->result, json_string_value(value)) == NONE;
}

static bool check_member(struct checker *checker, const char *key, const json_t *value, const json_t *rule)
{
    size_t length = checker->place->len;
    g_string_append(g_string_append_c(checker->place, '.'), key);
    if (!value)
        return fail(checker->error, "%s is missing", checker->place->str);
    if (!check_value(checker, value, rule))
        return false;
    if (is_dangling(checker, key, value))
        return fail(checker->error, "%s refers to something that the file does not have", checker->place->str);
    g_string_truncate(checker->place, length);
    return true;
}

static bool check_object(struct checker *checker, const json_t *object, const json_t *rule)
{
    const json_t *required = json_object_get(rule, "required"), *others = json_object_get(rule, "additionalProperties");
    json_t *properties = json_object_get(rule, "properties"), *inner;
    const char *key;
    for (size_t i = 0; i < json_array_size(required); i++) {
        key = json_string_value(json_array_get(required, i));
        const json_t *value = json_object_get(object, key);
        if ((!value || !json_object_get(properties, key)) && !check_member(checker, key, value, others))
            return false;
    }
    json_object_foreach (properties, key, inner)
        if (json_object_get(object, key) && !check_member(checker, key, json_object_get(object, key), inner))
            return false;
    /* An object that names no keys is a map, whose values are all alike. */
    if (others && !required && !properties)
        json_object_foreach ((json_t *)object, key, inner)
            if (!check_value(checker, inner, others))
                return false;
    return true;
}

static bool check_items(struct checker *checker, const json_t *list, const json_t *rule)
{
    size_t length = checker->place->len;
    for (size_t i = 0; rule && i < json_array_size(list); i++) {
        g_string_append_printf(checker->place, "[%zu]", i);
        if (!check_value(checker, json_array_get(list, i), rule))
            return false;
        g_string_truncate(checker->place, length);
    }
    return true;
}

static bool check_value(struct checker *checker, const json_t *value, const json_t *rule)
{
    const char *reference = json_string_value(json_object_get(rule, "$ref"));
    const json_t *type = json_object_get(rule, "type"), *minimum = json_object_get(rule, "minimum");
    const json_t *choice = json_array_get(json_object_get(rule, "enum"), 0);
    if (reference && !check_value(checker, value, json_object_get(checker->definitions, strrchr(reference, '/') + 1)))
        return false;
    if ((type && !is_of_type(value, type)) || (json_is_string(choice) && !json_is_string(value))) {
        g_autofree char *wanted = type ? json_dumps(type, JSON_ENCODE_ANY) : g_strdup("\"string\"");
        return fail(checker->error, "%s is not of the type %s", checker->place->str, wanted);
    }
    if (minimum && json_is_number(value) && json_number_value(value) < json_number_value(minimum))
        return fail(checker->error, "%s is less than %g", checker->place->str, json_number_value(minimum));
    return json_is_object(value) ? check_object(checker, value, rule)
                                 : check_items(checker, value, json_object_get(rule, "items"));
}

bool read_check_fields(const struct result *result, GError **error)
{
    json_auto_t *schema = json_loads(CUBE_SCHEMA, 0, NULL);
    g_assert(schema);
    g_autoptr(GString) place = g_string_new(NULL);
    struct checker checker = {result, json_object_get(schema, "$defs"), place, error};
    return check_value(&checker, result->fields, schema);
}
