/*
 * PAPI allows a thread one running set, and has settings for the whole process. So that a program can use PAPI as if
 * it were alone, ours is loaded into a namespace of its own.
 */
#include "recorder/inject/adapters/counters/event_set.h"

#include "recorder/inject/loader/glibc.h"

#include <dlfcn.h>
#include <limits.h>
#include <locale.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FUNCTIONS(X)            \
    X(PAPI_library_init)        \
    X(PAPI_thread_init)         \
    X(PAPI_unregister_thread)   \
    X(PAPI_strerror)            \
    X(PAPI_event_name_to_code)  \
    X(PAPI_get_event_component) \
    X(PAPI_get_component_info)  \
    X(PAPI_create_eventset)     \
    X(PAPI_cleanup_eventset)    \
    X(PAPI_destroy_eventset)    \
    X(PAPI_add_event)           \
    X(PAPI_remove_event)        \
    X(PAPI_start)               \
    X(PAPI_read)                \
    X(PAPI_stop)                \
    X(uselocale)

enum { CPU_COMPONENT = 0 };

/* Before PAPI 7, no component put off its start. */
#ifndef PAPI_EDELAY_INIT
#define PAPI_EDELAY_INIT PAPI_OK
#endif

#define FUNCTION_DECLARE(name) __typeof__(name) *(name);
static struct {
    FUNCTIONS(FUNCTION_DECLARE)
} papi;

static char reason[512];

static unsigned long thread_identify(void)
{
    return gettid();
}

static const char *reason_set(const char *text, const char *detail)
{
    snprintf(reason, sizeof reason, "%s (%.300s)", text, detail ? detail : "no reason given");
    return reason;
}

static const char *error_explain(int error, const struct event_set *set)
{
    const char *text = "PAPI cannot start it";
    if (error == PAPI_EPERM)
        text = "the kernel does not permit it. See /proc/sys/kernel/perf_event_paranoid";
    else if (error == PAPI_ENOEVNT || error == PAPI_ENOSUPP)
        text = "this machine cannot count it. Virtual machines often have no hardware counters";
    else if (set->count > 0 && (error == PAPI_ECNFLCT || error == PAPI_ECOUNT || error == PAPI_EINVAL))
        text = "it does not fit beside the counters before it. Record it in another run";
    return reason_set(text, papi.PAPI_strerror(error));
}

static const char *library_load(void)
{
    char path[PATH_MAX];
    if (PAPI_VERSION_MAJOR(PAPI_VERSION) < 6)
        snprintf(path, sizeof path, "%s/libpapi.so.%d", PAPI_FOLDER, PAPI_VERSION_MAJOR(PAPI_VERSION));
    else
        snprintf(path, sizeof path, "%s/libpapi.so.%d.%d", PAPI_FOLDER, PAPI_VERSION_MAJOR(PAPI_VERSION),
                 PAPI_VERSION_MINOR(PAPI_VERSION));
    /* The folder may start with $ORIGIN, which only the loader can expand. */
    void *library = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
    if (!library)
        library = dlmopen(LM_ID_NEWLM, basename(path), RTLD_NOW);
    bool is_bound = library;
#define FUNCTION_BIND(name) is_bound = is_bound && (papi.name = (__typeof__(papi.name))dlsym(library, #name));
    FUNCTIONS(FUNCTION_BIND)
    if (!is_bound)
        return reason_set("PAPI cannot be loaded", dlerror());

    int result = papi.PAPI_library_init(PAPI_VER_CURRENT);
    if (result != PAPI_VER_CURRENT || (result = papi.PAPI_thread_init(thread_identify)) != PAPI_OK)
        return reason_set("PAPI does not start", papi.PAPI_strerror(result));
    const PAPI_component_info_t *cpu = papi.PAPI_get_component_info(CPU_COMPONENT);
    if (cpu && cpu->disabled && cpu->disabled != PAPI_EDELAY_INIT)
        return reason_set("PAPI has no access to the kernel's perf events", cpu->disabled_reason);
    return NULL;
}

const char *event_set_create(struct event_set *set)
{
    /* A forked child loads another copy, since the sets in the first are its parent's. */
    static pid_t loader;
    static const char *failure;
    if (loader != getpid()) {
        loader = getpid();
        failure = library_load();
    }
    if (failure)
        return failure;

    /* The namespace's C library has not seen this thread start, and lacks its character tables. */
    papi.uselocale(LC_GLOBAL_LOCALE);
    *set = (struct event_set){.handle = PAPI_NULL};
    int error = papi.PAPI_create_eventset(&set->handle);
    return error ? error_explain(error, set) : NULL;
}

static int event_set_try(const struct event_set *set)
{
    long long values[COUNTERS_MAX];
    int error = papi.PAPI_start(set->handle);
    if (error)
        return error;
    error = papi.PAPI_read(set->handle, values);
    papi.PAPI_stop(set->handle, NULL);
    return error;
}

const char *event_set_add(struct event_set *set, const char *name, uint32_t index, bool trial)
{
    int code;
    if (papi.PAPI_event_name_to_code(name, &code) != PAPI_OK)
        return "PAPI knows no such event on this machine. papi_avail and papi_native_avail list the names. "
               "On a new processor, try perf::CYCLES or perf::INSTRUCTIONS";
    if (papi.PAPI_get_event_component(code) > CPU_COMPONENT)
        return "it counts for a whole socket or device, not for a thread";
    int error = papi.PAPI_add_event(set->handle, code);
    if (!error && trial && (error = event_set_try(set)) != PAPI_OK)
        papi.PAPI_remove_event(set->handle, code);
    if (error)
        return error_explain(error, set);
    set->indexes[set->count++] = index;
    return NULL;
}

const char *event_set_start(const struct event_set *set)
{
    int error = papi.PAPI_start(set->handle);
    return error ? error_explain(error, set) : NULL;
}

bool event_set_read(const struct event_set *set, uint64_t *values)
{
    long long members[COUNTERS_MAX];
    if (papi.PAPI_read(set->handle, members) != PAPI_OK)
        return false;
    for (uint32_t i = 0; i < set->count; i++)
        values[set->indexes[i]] = members[i];
    return true;
}

void event_set_destroy(struct event_set *set)
{
    papi.PAPI_stop(set->handle, NULL);
    papi.PAPI_cleanup_eventset(set->handle);
    papi.PAPI_destroy_eventset(&set->handle);
    papi.PAPI_unregister_thread();
}
