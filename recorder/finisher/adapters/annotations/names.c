/* The regions that annotations name, and the warnings about them. */
#include "recorder/common/report.h"
#include "recorder/finisher/adapters/annotations/state.h"

#include <string.h>

enum { WARNINGS_MAX = 10 };

char *annotation_name(const struct journal_annotation *record)
{
    if (!record->name[0])
        return g_strdup("(unnamed)");
    /* Escaped, and not replaced, so that names which differ only in such bytes stay apart. */
    GString *name = g_string_new(NULL);
    const char *rest = record->name, *end = rest + strnlen(rest, ANNOTATION_NAME_MAX);
    for (const char *invalid; !g_utf8_validate(rest, end - rest, &invalid); rest = invalid + 1)
        g_string_append_printf(name, "%.*s\\x%02x", (int)(invalid - rest), rest, (unsigned char)*invalid);
    g_string_append_printf(name, "%.*s%s", (int)(end - rest), rest, *end ? "..." : "");
    return g_string_free(name, FALSE);
}

static OTF2_RegionRef name_define(struct definitions *definitions, const char *name, enum annotation_source source)
{
    bool is_kokkos = source == ANNOTATION_KOKKOS_REGION || source == ANNOTATION_KOKKOS_KERNEL;
    struct region_description region = {
        .name = name, .role = OTF2_REGION_ROLE_CODE, .paradigm = is_kokkos ? OTF2_PARADIGM_KOKKOS : OTF2_PARADIGM_USER};
    return region_define(definitions, &region);
}

OTF2_RegionRef annotation_define(struct annotated_thread *annotated, const struct journal_annotation *begin)
{
    struct annotated_process *process = annotated->process;
    GHashTable *regions = process->regions[begin->head.detail];
    void *known;
    if (g_hash_table_lookup_extended(regions, begin->name, NULL, &known))
        return GPOINTER_TO_UINT(known);
    if (process->name_count == ANNOTATION_NAMES_MAX) {
        annotation_warn(
            annotated,
            "annotations have more than %d names and values, so the later ones appear as " ANNOTATION_OVERFLOW_NAME
            "; count steps with tracerec_iteration, not in names",
            ANNOTATION_NAMES_MAX);
        return name_define(process->definitions, ANNOTATION_OVERFLOW_NAME, ANNOTATION_OWN);
    }

    if (strlen(begin->name) > ANNOTATION_NAME_MAX)
        annotation_warn(annotated, "an annotation's name is cut off after %d bytes; give it a shorter one",
                        ANNOTATION_NAME_MAX);
    g_autofree char *name = annotation_name(begin);
    OTF2_RegionRef region = name_define(process->definitions, name, begin->head.detail);
    g_hash_table_insert(regions, g_strdup(begin->name), GUINT_TO_POINTER(region));
    process->name_count++;
    return region;
}

/* Returns false if the set has the text already, or is full. */
static bool warning_is_new(GHashTable *warnings, const char *text)
{
    return g_hash_table_size(warnings) < WARNINGS_MAX && !g_hash_table_contains(warnings, text) &&
           g_hash_table_add(warnings, g_strdup(text));
}

void annotation_warn(struct annotated_thread *annotated, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!warning_is_new(annotated->process->warnings, text))
        return;

    thread_write_warning(annotated->thread, text);
    static GMutex reported_lock;
    g_mutex_lock(&reported_lock);
    if (warning_is_new(annotated->process->reported, text))
        report("warning: %s.", text);
    g_mutex_unlock(&reported_lock);
}
