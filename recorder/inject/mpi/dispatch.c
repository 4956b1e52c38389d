/*
 * Every exported MPI_X and PMPI_X is a jump through a slot. A slot first leads here, where it is pointed to the
 * wrapper for the MPI library that the process has loaded, or else to where the call would have gone without us.
 */
#include "recorder/inject/core/callers.h"
#include "recorder/inject/core/core.h"
#include "recorder/inject/core/modules.h"
#include "recorder/inject/core/warning.h"
#include "recorder/inject/mpi/backend.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The generated stubs define an array of these. */
struct mpi_slot {
    _Atomic mpi_function target;
    const char *name;
};

mpi_function mpi_slot_resolve(struct mpi_slot *slot);

/* An ABI is known by a symbol that only its libraries have. */
static const struct {
    const char *marker;
    const char *file;
} abis[] = {
    {"ompi_mpi_comm_world", "libtracerec-openmpi.so"},
    {"MPIR_Dup_fn", "libtracerec-mpich.so"},
};

static const struct mpi_backend *backend;

struct module_listing {
    unsigned skip;
    char path[PATH_MAX];
};

static Dl_info address_describe(const void *address)
{
    Dl_info info = {.dli_fname = ""};
    dladdr(address, &info);
    return info;
}

static bool addresses_share_module(const void *a, const void *b)
{
    return address_describe(a).dli_fbase == address_describe(b).dli_fbase;
}

static int module_listing_visit(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct module_listing *listing = data;
    if (listing->skip-- > 0)
        return 0;
    snprintf(listing->path, sizeof listing->path, "%s", module->dlpi_name);
    return 1;
}

/* The definition that ours hides. Interpreters load MPI into a local scope, where RTLD_NEXT does not look. */
static void *symbol_find_hidden(const char *name)
{
    void *symbol = dlsym(RTLD_NEXT, name);
    for (unsigned i = 0; !symbol; i++) {
        /* dlopen must not be called from within dl_iterate_phdr, whose lock it takes in another order. */
        struct module_listing listing = {.skip = i};
        if (!dl_iterate_phdr(module_listing_visit, &listing))
            break;
        void *module = listing.path[0] ? dlopen(listing.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (!module)
            continue;
        symbol = dlsym(module, name);
        if (symbol && addresses_share_module(symbol, &backend))
            symbol = NULL;
        if (!symbol)
            dlclose(module);
    }
    return symbol;
}

/* NULL for an unknown ABI. The standard ABI's library may be built from either family's code, with other handles. */
static const char *backend_choose(void *library, const char *library_path)
{
    if (fnmatch("libmpi_abi.*", basename(library_path), 0) == 0)
        return NULL;
    for (size_t i = 0; i < sizeof abis / sizeof *abis; i++)
        if (strcmp(address_describe(dlsym(library, abis[i].marker)).dli_fname, library_path) == 0)
            return abis[i].file;
    return NULL;
}

static const struct mpi_backend *backend_open(const char *file, const char *library_path)
{
    const char *own_path = address_describe(&backend).dli_fname;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(own_path) - own_path), own_path, file);
    if (access(path, F_OK) != 0) {
        warning_print("not recorded: tracerec was built without a back end for %s. Build it with -Dmpicc= and that "
                      "MPI's mpicc.",
                      library_path);
        return NULL;
    }
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct mpi_backend *opened = module ? dlsym(module, MPI_BACKEND_SYMBOL) : NULL;
    if (!opened)
        warning_print("not recorded: %s. Reinstall tracerec.", dlerror());
    return opened;
}

static void backend_load(void)
{
    if (!core_is_wanted())
        return;
    void *init = symbol_find_hidden("PMPI_Init");
    const char *path = address_describe(init).dli_fname;
    void *library = init ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library) {
        warning_print("not recorded: its MPI library has no profiling interface (PMPI_Init).");
        return;
    }

    const char *file = backend_choose(library, path);
    if (!file) {
        warning_print("not recorded: tracerec has no back end for %s. It supports Open MPI, MPICH and the MPIs that "
                      "share their ABIs.",
                      path);
        return;
    }
    module_declare_runtime((uintptr_t)init);
    const struct mpi_backend *candidate = backend_open(file, path);
    const struct core *core = candidate ? core_start() : NULL;
    const char *missing = core ? candidate->bind(core, library) : NULL;
    if (missing)
        warning_print("not recorded: %s lacks %s. Build tracerec with -Dmpicc= and that MPI's mpicc.", path, missing);
    else if (core)
        backend = candidate;
}

/* Another profiling tool's MPI_X keeps its turn: we see the call when the tool passes it on to PMPI_X. */
static bool symbol_belongs_to_tool(const void *symbol)
{
    return !addresses_share_module(symbol, symbol_find_hidden("PMPI_Init"));
}

mpi_function mpi_slot_resolve(struct mpi_slot *slot)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    void *hidden = symbol_find_hidden(slot->name);
    if (!hidden) {
        warning_print("it calls %s, which none of its libraries defines.", slot->name);
        _exit(127); /* as the loader does */
    }
    pthread_once(&once, backend_load);

    if (slot->name[0] == 'P')
        callers_note_profiling_call(slot->name + 1);
    mpi_function target = NULL;
    if (backend && !symbol_belongs_to_tool(hidden))
        target = backend->find_wrapper(slot->name + (slot->name[0] == 'P'));
    slot->target = target ? target : (mpi_function)hidden;
    dlerror(); /* our failed look-ups are not the program's */
    errno = saved_errno;
    return slot->target;
}
