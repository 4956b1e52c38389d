#include "recorder/inject/core/callers.h"

#include "recorder/inject/core/modules.h"
#include "recorder/inject/core/runtimes.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <otf2/OTF2_Definitions.h>
#include <string.h>

/* Several times the number of functions in MPI. */
enum { PROFILING_NAMES_MAX = 4096 };

static const char *_Atomic profiling_names[PROFILING_NAMES_MAX];
static atomic_uint profiling_count;

void callers_note_profiling_call(const char *name)
{
    unsigned index = profiling_count++;
    if (index < PROFILING_NAMES_MAX)
        profiling_names[index] = name;
}

static bool region_had_profiling_call(const struct region *region)
{
    for (unsigned i = 0; i < PROFILING_NAMES_MAX && i < profiling_count; i++) {
        const char *name = profiling_names[i];
        if (name && strcmp(name, region->name) == 0)
            return true;
    }
    return false;
}

/* The exported procedure through which the program entered a binding; NULL if it is not known. */
static const char *stack_find_binding_entry(const struct stack *stack)
{
    unsigned count = 0;
    while (count < stack->frame_count && module_role_at(stack->frames[count]) == JOURNAL_MODULE_BINDING)
        count++;
    Dl_info info;
    return count > 0 && dladdr((const void *)stack->frames[count - 1], &info) ? info.dli_sname : NULL;
}

/*
 * A Fortran binding describes an array section with a datatype of its own making. The program's own call of such a
 * function enters the binding through a procedure of like name. The bindings' other helpers are not intercepted.
 */
static bool call_helps_binding(const struct region *region, const struct stack *stack)
{
    if (fnmatch("MPI_Type_*", region->name, 0) != 0)
        return false;
    /* A procedure has many aliases, such as mpi_send_, PMPI_SEND, ompi_send_f and pmpir_send_f08ts_. */
    const char *entry = stack_find_binding_entry(stack);
    return entry && (fnmatch("mpi*", entry, FNM_CASEFOLD) == 0 || fnmatch("[op]mpi*", entry, FNM_CASEFOLD) == 0) &&
           !strcasestr(entry, "_type_");
}

bool callers_are_internal(const struct region *region, const struct stack *stack)
{
    if (region->paradigm == OTF2_PARADIGM_PTHREAD)
        return runtime_is_on_stack(stack);
    /*
     * The library has called through a pointer, and the callee has jumped here. If that was the library's own code, it
     * used the name PMPI_X. So while nobody has used that name, it was a callback of the program.
     */
    if (module_role_at(stack->frames[0]) == JOURNAL_MODULE_RUNTIME)
        return region_had_profiling_call(region);
    return call_helps_binding(region, stack);
}
