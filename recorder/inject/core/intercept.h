/* Redirects a library's functions, or says that it could not. */
#pragma once

#include "recorder/inject/core/process.h"
#include "recorder/inject/loader/redirect.h"
#include "recorder/inject/support/warning.h"

/* `subject` is a plural, such as "MPI calls". */
static inline void library_intercept(const struct module *library, const char *subject, redirect_chooser *choose,
                                     void *data)
{
    int error = library_redirect(library, choose, data);
    if (error)
        process_say_unseen("%s may be missing: the recorder could not redirect the functions of %s (%s)", subject,
                           library->info.dlpi_name, error_describe(error));
}
