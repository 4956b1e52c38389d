/*
 * Only the MPI library's own MPI_X and PMPI_X are redirected. So another profiling tool keeps its turn, and we see a
 * call once, when the tool passes it on.
 */
#include "recorder/inject/adapters/mpi/dispatch.h"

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

/* An ABI is known by a symbol that only its libraries have. */
static const struct {
    const char *marker;
    const char *file;
} abis[] = {
    {"ompi_mpi_comm_world", "libtracerec-openmpi.so"},
    {"MPIR_Dup_fn", "libtracerec-mpich.so"},
};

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
    return redirect_set_target(redirect, core_start() ? wrapper->function : redirect->real);
}

static void *function_find(const char *name)
{
    return symbols_find_address(&library->symbols, name);
}

/* A program that uses a library's variable gets a copy of it, and the copy is then the one that counts. */
static void *variable_find(const char *name)
{
    void *copy = symbols_find_address(&modules_next(NULL)->symbols, name);
    return copy ? copy : function_find(name);
}

/* Predefined callbacks and Fortran's entry points are in one letter case. Conversions of handles take no time. */
static bool function_is_worth_timing(const char *name)
{
    char profiling_name[128];
    snprintf(profiling_name, sizeof profiling_name, "P%s", name);
    return fnmatch("MPI?(X)_[A-Z]*[a-z]*[!_]", name, FNM_EXTMATCH) == 0 &&
           fnmatch("*_@(c2f|f2c|*f08*|f|toint|fromint)", name, FNM_EXTMATCH) != 0 && function_find(profiling_name);
}

static const struct mpi_wrapper *unknown_wrap(const struct mpi_backend *backend, const char *name)
{
    struct mpi_unknown *unknown = function_is_worth_timing(name) ? malloc(sizeof *unknown) : NULL;
    if (!unknown)
        return NULL;
    *unknown = (struct mpi_unknown){
        .wrapper = {{name, OTF2_PARADIGM_MPI, OTF2_REGION_ROLE_FUNCTION}, backend->unknown_wrapper}};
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

/* NULL for an unknown ABI. The standard ABI's library may be built from either family's code, with other handles. */
static const char *backend_choose(const struct module *module)
{
    if (module_has(module, MODULE_HAS_STANDARD_ABI))
        return NULL;
    for (size_t i = 0; i < sizeof abis / sizeof *abis; i++)
        if (module_defines(module, abis[i].marker))
            return abis[i].file;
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
        return sentence_make("MPI was not recorded: tracerec has no back end for %s. It supports Open MPI, MPICH and "
                             "the MPIs that share their ABIs",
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
