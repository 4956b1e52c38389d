#include "analyzer/support/failure.h"

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(g_quark_from_static_string("patan"), 0, format, arguments));
    va_end(arguments);
    return false;
}

void first_failure_note(struct first_failure *first, guint index, GError *error)
{
    if (!error)
        return;
    g_mutex_lock(&first->lock);
    if (!first->error || index < first->index) {
        g_clear_error(&first->error);
        first->error = g_steal_pointer(&error);
        first->index = index;
    }
    g_mutex_unlock(&first->lock);
    g_clear_error(&error);
}

bool first_failure_report(struct first_failure *first, GError **error)
{
    if (!first->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&first->error));
    return false;
}

void warn(GPtrArray *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(warnings, g_utf8_make_valid(text, -1));
}
