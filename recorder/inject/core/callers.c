#include "recorder/inject/core/callers.h"

#include "recorder/inject/arch/code.h"

#include <otf2/OTF2_Definitions.h>
#include <string.h>

/* Several times the number of functions in MPI. */
enum { PROFILED_MAX = 4096 };

static const struct region *_Atomic profiled[PROFILED_MAX];
static atomic_uint profiled_count;

void callers_note_profiling_call(const struct region *region)
{
    unsigned index = profiled_count++;
    if (index < PROFILED_MAX)
        profiled[index] = region;
}

static bool region_had_profiling_call(const struct region *region)
{
    for (unsigned i = 0; i < PROFILED_MAX && i < profiled_count; i++)
        if (profiled[i] == region)
            return true;
    return false;
}

/* A runtime's tail call seems to come from the wrapper that called the runtime, and a callback's from the runtime. */
bool caller_is_mpi(uintptr_t return_address)
{
    enum journal_module_role role = module_role(module_at(return_address));
    return role == JOURNAL_MODULE_WRAPPERS || (role == JOURNAL_MODULE_RUNTIME && call_names_callee(return_address));
}

bool caller_is_runtime(uintptr_t return_address)
{
    const struct module *module = module_at(return_address);
    return (module_role(module) != JOURNAL_MODULE_APPLICATION && module_role(module) != JOURNAL_MODULE_SYSTEM) ||
           module_has(module, MODULE_COMMUNICATES | MODULE_SERVES | MODULE_IS_INTERPRETER);
}

/* Through whatever other libraries. */
static bool stack_is_within(const struct stack *stack, unsigned traits)
{
    for (unsigned i = 0; i < stack->frame_count; i++)
        if (module_has(stack->frames[i].module, traits))
            return true;
    return false;
}

/* The exported procedure through which the program entered a binding; NULL if it is not known. */
static const char *stack_find_binding_entry(const struct stack *stack)
{
    const struct stack_frame *entry = NULL;
    for (unsigned i = 0; i < stack->frame_count && module_role(stack->frames[i].module) == JOURNAL_MODULE_BINDING; i++)
        entry = &stack->frames[i];
    return entry ? symbols_name_function(&entry->module->symbols, entry->address) : NULL;
}

/*
 * A Fortran binding describes an array section with a datatype of its own making. The program's own call of such a
 * function enters the binding through a procedure of like name. The bindings' other helpers are not intercepted.
 */
static bool call_helps_binding(const struct region *region, const struct stack *stack)
{
    if (strncmp(region->name, "MPI_Type_", strlen("MPI_Type_")) != 0)
        return false;
    /* A procedure has many aliases, such as mpi_send_, PMPI_SEND, ompi_send_f and pmpir_send_f08ts_. */
    const char *entry = stack_find_binding_entry(stack);
    return entry && *entry && strncasecmp(entry + (strchr("oOpP", *entry) != NULL), "mpi", strlen("mpi")) == 0 &&
           !strcasestr(entry, "_type_");
}

bool callers_are_internal(const struct region *region, const struct stack *stack)
{
    if (region->paradigm == OTF2_PARADIGM_PTHREAD || region_accesses_files(region))
        return stack_is_within(stack, MODULE_COMMUNICATES | MODULE_IS_GPU_RUNTIME);
    if (region->paradigm != OTF2_PARADIGM_MPI)
        return false;
    /*
     * The library has called through a pointer, and the callee has jumped here. If that was the library's own code, it
     * used the name PMPI_X. So while nobody has used that name, it was a callback of the program.
     */
    if (module_role(stack->frames[0].module) == JOURNAL_MODULE_RUNTIME)
        return region_had_profiling_call(region);
    return call_helps_binding(region, stack);
}

bool callers_interrupt_recorder(const struct stack *stack)
{
    for (unsigned i = 0; (i = stack_find_interruption(stack, i)) < stack->frame_count; i++) {
        /* It may have been calling the C library. */
        const struct stack_frame *frame = &stack->frames[i], *end = stack->frames + stack->frame_count;
        while (frame < end &&
               (module_role(frame->module) == JOURNAL_MODULE_SYSTEM || module_has(frame->module, MODULE_IS_VDSO)))
            frame++;
        if (frame < end &&
            (module_has(frame->module, MODULE_IS_RECORDER) || module_role(frame->module) == JOURNAL_MODULE_WRAPPERS))
            return true;
    }
    return false;
}
