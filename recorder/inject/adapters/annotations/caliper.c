/*
 * Caliper's macros, functions and classes, in C, C++ and Fortran, all end in four methods of cali::Caliper. The shared
 * library calls them through its PLT, so intercepting those catches them all.
 */
#include "recorder/inject/adapters/annotations/caliper.h"

#include "recorder/inject/adapters/annotations/annotation.h"
#include "recorder/inject/core/intercept.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define BEGIN_SYMBOL "_ZN4cali7Caliper5beginERKNS_9AttributeERKNS_7VariantE"
#define SET_SYMBOL "_ZN4cali7Caliper3setERKNS_9AttributeERKNS_7VariantE"
#define END_SYMBOL "_ZN4cali7Caliper3endERKNS_9AttributeE"
#define END_CHECKED_SYMBOL "_ZN4cali7Caliper20end_with_value_checkERKNS_9AttributeERKNS_7VariantE"

/* Attributes that Caliper's own services set, mostly for what is recorded anyway. */
#define SERVICE_ATTRIBUTES "@(cali|mpi|omp|pthread).*"

enum { TYPE_INT = 2, TYPE_UINT = 3, TYPE_STRING = 4, TYPE_DOUBLE = 6, TYPE_BOOL = 7, TYPE_MASK = 0xff };
enum { PROPERTY_SKIP_EVENTS = 64, PROPERTY_HIDDEN = 128, PROPERTY_NESTED = 256, PROPERTY_GLOBAL = 512 };

/* The layout of cali_variant_t and cali::Variant. */
struct variant {
    uint64_t type_and_size;
    union {
        int64_t integer;
        double real;
        bool truth;
        const char *text;
    };
};

/* Early releases return an error code, and later ones nothing. */
typedef int caliper_update(void *self, const void *attribute, const struct variant *value);

static struct {
    const char *(*attribute_name)(const void *attribute);
    int (*attribute_properties)(const void *attribute);
    size_t (*variant_size)(struct variant value);
} caliper;

/* How many iterations the thread is in. Only the outermost loop's are marked. */
static THREAD_LOCAL unsigned iteration_depth;

/* Returns false for a value that makes no name. */
static bool name_append_variant(struct name *name, const struct variant *value)
{
    char digits[32];
    switch (value->type_and_size & TYPE_MASK) {
    case TYPE_STRING:
        name_append(name, value->text, caliper.variant_size(*value));
        return true;
    case TYPE_INT:
    case TYPE_UINT:
        name_append_number(name, value->integer);
        return true;
    case TYPE_DOUBLE:
        name_append(name, digits, snprintf(digits, sizeof digits, "%g", value->real));
        return true;
    case TYPE_BOOL:
        name_append(name, "false", value->truth ? 0 : SIZE_MAX);
        return !value->truth;
    default:
        return false;
    }
}

static void iteration_note(enum journal_annotation_kind kind, const struct variant *value)
{
    if (kind != JOURNAL_ANNOTATION_END && iteration_depth == 0)
        annotation_note(JOURNAL_ANNOTATION_ITERATION, ANNOTATION_CALIPER, value->integer, NULL);
    if (kind == JOURNAL_ANNOTATION_BEGIN)
        iteration_depth++;
    else if (kind == JOURNAL_ANNOTATION_END && iteration_depth > 0)
        iteration_depth--;
}

/* A string of a nested attribute, such as `region` or `loop`, is a region's name. Any other value is a context. */
static void attribute_note(enum journal_annotation_kind kind, const void *attribute, const struct variant *value)
{
    const char *key = caliper.attribute_name(attribute);
    int properties = caliper.attribute_properties(attribute);
    if (!key || properties & (PROPERTY_SKIP_EVENTS | PROPERTY_HIDDEN | PROPERTY_GLOBAL) ||
        (strchr(key, '.') && fnmatch(SERVICE_ATTRIBUTES, key, FNM_EXTMATCH) == 0))
        return;
    if (strncmp(key, "iteration#", strlen("iteration#")) == 0) {
        iteration_note(kind, value);
        return;
    }

    struct name name;
    name_start(&name, key, SIZE_MAX);
    uint64_t id = name_hash(&name);
    if (value) {
        size_t key_length = name.length;
        if (properties & PROPERTY_NESTED && (value->type_and_size & TYPE_MASK) == TYPE_STRING)
            name.length = 0;
        else
            name_append(&name, "=", 1);
        if (!name_append_variant(&name, value))
            name.length = key_length;
    }
    annotation_note(kind, ANNOTATION_CALIPER, id, &name);
}

static int caliper_begin(void *self, const void *attribute, const struct variant *value, stub_argument stub)
{
    int result = ((caliper_update *)redirect_of(stub)->real)(self, attribute, value);
    attribute_note(JOURNAL_ANNOTATION_BEGIN, attribute, value);
    return result;
}

static int caliper_set(void *self, const void *attribute, const struct variant *value, stub_argument stub)
{
    int result = ((caliper_update *)redirect_of(stub)->real)(self, attribute, value);
    attribute_note(JOURNAL_ANNOTATION_SET, attribute, value);
    return result;
}

static int caliper_end(void *self, const void *attribute, stub_argument stub)
{
    attribute_note(JOURNAL_ANNOTATION_END, attribute, NULL);
    return ((int (*)(void *, const void *))redirect_of(stub)->real)(self, attribute);
}

static int caliper_end_checked(void *self, const void *attribute, const struct variant *value, stub_argument stub)
{
    attribute_note(JOURNAL_ANNOTATION_END, attribute, value);
    return ((caliper_update *)redirect_of(stub)->real)(self, attribute, value);
}

static bool method_choose(struct redirect *redirect, void *unused)
{
    (void)unused;
    static const struct {
        const char *symbol;
        any_function wrapper;
    } methods[] = {{BEGIN_SYMBOL, (any_function)caliper_begin},
                   {SET_SYMBOL, (any_function)caliper_set},
                   {END_SYMBOL, (any_function)caliper_end},
                   {END_CHECKED_SYMBOL, (any_function)caliper_end_checked}};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        if (strcmp(redirect->name, methods[i].symbol) == 0)
            redirect->target = methods[i].wrapper;
    return redirect->target;
}

#define BIND(member, symbol) (caliper.member = symbols_find_address(&module->symbols, symbol))

void caliper_adapter_inspect(struct module *module)
{
    if (!module_defines(module, BEGIN_SYMBOL) || module_has(module, MODULE_IS_PROGRAM) ||
        !BIND(attribute_name, "_ZNK4cali9Attribute10name_c_strEv") ||
        !BIND(attribute_properties, "_ZNK4cali9Attribute10propertiesEv") ||
        !BIND(variant_size, "cali_variant_get_size"))
        return;
    library_intercept(module, "Caliper's annotations", method_choose, NULL);
}
