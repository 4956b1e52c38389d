/*
 * Only the MPI library's own MPI_X and PMPI_X are redirected. So another profiling tool keeps its turn, and we see a
 * call once, when the tool passes it on.
 */
#include "recorder/inject/adapters/mpi/dispatch.h"

#include "recorder/inject/adapters/mpi/abis/rows.h"
#include "recorder/inject/adapters/mpi/backend.h"
#include "recorder/inject/core/callers.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/core/intercept.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <otf2/OTF2_Definitions.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* abis/meson.build has the rows, and explains them. */
static const struct abi {
    const char *library;
    const char *marker;
    const char *backend;
} abis[] = {MPI_ABI_ROWS};

/* The back ends serve one library at a time. */
static const struct module *library;
static uint32_t library_serial;
static atomic_bool library_was_called;
/* Why a library that has been started is not recorded, while it may yet turn out to be a tool in front of ours. */
static const char *_Atomic pending_sentence;

static bool library_is_loaded(void)
{
    return library && library->serial == library_serial;
}

/* ---- A library that has a back end ---- */

static any_function first_call(struct redirect *redirect, void *const *frame)
{
    (void)frame;
    const struct mpi_wrapper *wrapper = redirect->context;
    library_was_called = true;
    core_exclude_children();
    if (redirect->name[0] == 'P')
        callers_note_profiling_call(&wrapper->region);
    if (!core_start())
        return redirect_set_target(redirect, redirect->real);
    if (wrapper->hides_waiting)
        process_say_unseen("the communication of %s was only timed, so any waiting for it is not shown as waiting",
                           wrapper->region.name);
    return redirect_set_target(redirect, wrapper->function);
}

static void *function_find(const char *name)
{
    return symbols_find_address(&library->symbols, name);
}

/*
 * The module that defines a symbol of an MPI library's, or NULL. Open MPI 6 keeps all but its interface in a second
 * library. A module that takes the symbol from a complete MPI is no such interface, but a tool in front of that MPI.
 */
static const struct module *symbol_find_home(const struct module *interface, const char *name)
{
    if (module_defines(interface, name))
        return interface;
    for (const struct module *module = NULL; (module = modules_next(module));)
        if (!module_has(module, MODULE_IS_PROGRAM) && module_defines(module, name) &&
            !module_defines(module, "PMPI_Init"))
            return module;
    return NULL;
}

/* A program that uses a library's variable gets a copy of it, and the copy is then the one that counts. */
static void *variable_find(const char *name)
{
    void *copy = symbols_find_address(&modules_next(NULL)->symbols, name);
    const struct module *home = symbol_find_home(library, name);
    return copy || !home ? copy : symbols_find_address(&home->symbols, name);
}

/* Predefined callbacks and Fortran's entry points are in one letter case. Conversions and queries take no time. */
static bool function_is_worth_timing(const char *name)
{
    return fnmatch("MPI?(X)_[A-Z]*[a-z]*[!_]", name, FNM_EXTMATCH) == 0 &&
           fnmatch("*_@(c2f|f2c|*f08*|f|toint|fromint|Query_*_support)", name, FNM_EXTMATCH) != 0;
}

static const struct mpi_wrapper *unknown_wrap(const struct mpi_backend *backend, const char *name)
{
    struct mpi_unknown *unknown = function_is_worth_timing(name) ? malloc(sizeof *unknown) : NULL;
    if (!unknown)
        return NULL;
    *unknown = (struct mpi_unknown){
        .wrapper = {{name, OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_FUNCTION}, backend->unknown_wrapper, false}};
    return &unknown->wrapper;
}

static bool function_choose(struct redirect *redirect, void *data)
{
    const struct mpi_backend *backend = data;
    const char *name = redirect->name + (redirect->name[0] == 'P');
    if (strncmp(name, "MPI_", strlen("MPI_")) != 0 && strncmp(name, "MPIX_", strlen("MPIX_")) != 0)
        return false;
    const struct mpi_wrapper *wrapper = backend->find_wrapper(name);
    redirect->context = wrapper = wrapper ? wrapper : unknown_wrap(backend, name);
    redirect->prelude = first_call;
    return wrapper && wrapper->function;
}

static bool library_has_abi(const struct module *module, const struct abi *abi)
{
    return fnmatch(abi->library, basename(module->info.dlpi_name), FNM_EXTMATCH) == 0 &&
           symbols_mention(&module->symbols, abi->marker) && symbol_find_home(module, abi->marker);
}

/* NULL for an unknown ABI. */
static const char *backend_choose(const struct module *module)
{
    for (size_t i = 0; i < sizeof abis / sizeof *abis; i++)
        if (library_has_abi(module, &abis[i]))
            return abis[i].backend;
    return NULL;
}

static __attribute__((format(printf, 1, 2))) char *sentence_make(const char *format, ...)
{
    char *sentence;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&sentence, format, arguments);
    va_end(arguments);
    return length < 0 ? "MPI was not recorded" : sentence;
}

/* Returns NULL, or the sentence that says why the library cannot be recorded. */
static char *library_attach(struct module *module)
{
    const char *name = module->info.dlpi_name, *file = backend_choose(module);
    if (!file)
        return sentence_make("MPI was not recorded: tracerec has no back end for %s. It supports Open MPI, MPICH, "
                             "the MPIs that share their ABIs, and MPI 5's standard ABI",
                             name);
    if (library_is_loaded())
        return sentence_make("MPI was not recorded: %s is the second MPI library in its process", name);

    static char path[PATH_MAX];
    const char *own_path = module_at((uintptr_t)&library)->info.dlpi_name;
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(own_path) - own_path), own_path, file);
    if (access(path, F_OK) != 0)
        return sentence_make("MPI was not recorded: tracerec was built without a back end for %s. Build it with "
                             "-Dmpicc= and that MPI's mpicc",
                             name);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    struct mpi_backend *backend = handle ? dlsym(handle, MPI_BACKEND_SYMBOL) : NULL;
    if (!backend)
        return sentence_make("MPI was not recorded: %s. Reinstall tracerec", dlerror());

    library = module;
    const char *missing = backend->bind(&core_functions, function_find, variable_find);
    if (missing)
        return sentence_make("MPI was not recorded: %s lacks %s. Build tracerec with -Dmpicc= and that MPI's mpicc",
                             name, missing);
    library_serial = module->serial;
    /* Vendors give it many names. */
    module_set_role(module, JOURNAL_MODULE_RUNTIME);
    module->traits |= MODULE_COMMUNICATES;
    library_intercept(module, "MPI calls", function_choose, backend);
    return NULL;
}

/* ---- Libraries that have none ---- */

static any_function foreign_start(struct redirect *redirect, void *const *frame)
{
    (void)frame;
    bool may_be_tool = library_is_loaded() && strstr(redirect->name, "MPI_");
    if (may_be_tool)
        pending_sentence = redirect->context;
    else
        process_say_unseen("%s", (const char *)redirect->context);
    return redirect_set_target(redirect, redirect->real);
}

static bool foreign_start_choose(struct redirect *redirect, void *sentence)
{
    static const char *const starts[] = {"MPI_Init",         "PMPI_Init",         "MPI_Init_thread",
                                         "PMPI_Init_thread", "MPI_Session_init",  "PMPI_Session_init",
                                         "shmem_init",       "shmem_init_thread", "shmem_init_",
                                         "start_pes",        "start_pes_"};
    redirect->prelude = foreign_start;
    redirect->context = sentence;
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strcmp(redirect->name, starts[i]) == 0)
            return true;
    return false;
}

/* The finisher looks for an MPI that is linked into the program. */
void mpi_adapter_inspect(struct module *module)
{
    if (module_has(module, MODULE_IS_PROGRAM))
        return;
    char *sentence = NULL;
    if (module_defines(module, "PMPI_Init"))
        sentence = library_attach(module);
    else if (module_defines(module, "shmem_init") || module_defines(module, "start_pes"))
        sentence = "OpenSHMEM was not recorded, so its communication and its waiting count as computation";
    if (sentence)
        library_intercept(module, "warnings of communication that was not recorded", foreign_start_choose, sentence);
}

void mpi_adapter_end(void)
{
    if (pending_sentence && !library_was_called)
        process_say_unseen("%s", pending_sentence);
}
