/*
 * Intercepts functions of a library without exporting their names. The library's own dynamic symbols are pointed at
 * stubs of ours, so the loader still decides what each reference and each dlsym finds: nothing that the library lacks,
 * another tool's wrapper first, and each caller's own copy of a library.
 */
#pragma once

#include "recorder/inject/arch/stubs.h"
#include "recorder/inject/loader/modules.h"

typedef void (*any_function)(void);

struct redirect;
/* Runs ahead of a call, and returns where that goes on. `frame` is as a wrapper's __builtin_frame_address(0). */
typedef any_function redirect_prelude(struct redirect *redirect, void *const *frame);

struct redirect {
    _Alignas(REDIRECT_SIZE) _Atomic any_function target; /* a wrapper, or redirect_run_prelude */
    redirect_prelude *prelude;
    any_function real;
    const char *name;
    const void *context; /* the adapter's */
    const struct module *library;
    uint32_t library_serial;
};

/* For a wrapper whose last parameter is a stub_argument. */
static inline struct redirect *redirect_of(stub_argument argument)
{
    return stub_argument_decode(argument);
}

/* For a prelude that is needed no more: this call and all later ones go to the target. */
static inline any_function redirect_set_target(struct redirect *redirect, any_function target)
{
    redirect->target = target;
    return target;
}

/* Sets a target or a prelude, and a context, or else returns false. It is given the name and the real function. */
typedef bool redirect_chooser(struct redirect *redirect, void *data);

/*
 * Offers each function of a library that has just been loaded, before its constructors run. Returns 0 or an errno.
 * Calls must take turns, as they do under the loader's lock.
 */
int library_redirect(const struct module *library, redirect_chooser *choose, void *data);
/* The same for one entry of a table of functions among a library's data. */
int pointer_redirect(any_function *pointer, any_function target);
