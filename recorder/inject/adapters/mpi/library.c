#include "recorder/inject/adapters/mpi/library.h"

#include "recorder/inject/adapters/mpi/call.h"
#include "recorder/inject/arch/stubs.h"

#include <stdlib.h>
#include <string.h>

struct mpi_library mpi;
struct core core;

/* The library may be older than our mpi.h. A function that it lacks is not redirected, so its wrapper never runs. */
#define FUNCTION_BIND(name, symbol) mpi.name = (__typeof__(mpi.name))find_function(#symbol);
#define QUERY_CHECK(name) \
    if (!mpi.name)        \
        return "PMPI_" #name;
#define VARIABLE_BIND(name)                 \
    if (!(mpi.name = find_variable(#name))) \
        return #name;

static const char *library_bind(const struct core *services, void *(*find_function)(const char *name),
                                void *(*find_variable)(const char *name))
{
    (void)find_variable;
    core = *services;
    MPI_WRAPPED(FUNCTION_BIND)
    MPI_QUERIES(QUERY_CHECK)
    ABI_QUERIES(QUERY_CHECK)
    ABI_VARIABLES(VARIABLE_BIND)
    return NULL;
}

static int wrapper_compare(const void *name, const void *wrapper)
{
    return strcmp(name, ((const struct mpi_wrapper *)wrapper)->region.name);
}

static const struct mpi_wrapper *wrapper_find(const char *name)
{
    return bsearch(name, mpi_wrappers, mpi_wrapper_count, sizeof *mpi_wrappers, wrapper_compare);
}

/* MPI passes only integers and pointers, and no function has more than 14. */
static word unknown_wrapper(word a, word b, word c, word d, word e, word f, MORE_PARAMETERS)
{
    const struct redirect *redirect = redirect_of(stub);
    struct mpi_unknown *unknown = (struct mpi_unknown *)redirect->context;
    void *const *frame = __builtin_frame_address(0);
    struct journal *journal = world_is_open ? core.enter(&unknown->wrapper.region, frame) : NULL;
    if (journal && !atomic_exchange(&unknown->was_called, true))
        core.note_unseen(JOURNAL_UNSEEN_FUNCTION, 0, unknown->wrapper.region.name);
    const word *more = MORE_ARGUMENTS;
    word result = ((word(*)(word, ...))redirect->real)(a, b, c, d, e, f, more[0], more[1], more[2], more[3], more[4],
                                                       more[5], more[6], more[7]);
    if (journal)
        call_return_plainly(journal);
    return result;
}

__attribute__((visibility("default")))
const struct mpi_backend tracerec_mpi_backend = {library_bind, wrapper_find, (any_function)unknown_wrapper};
