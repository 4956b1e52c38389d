#include "recorder/inject/adapters/openmp/gomp/entry_points.h"

#include "recorder/inject/adapters/openmp/gomp/wrappers.h"
#include "recorder/inject/core/intercept.h"
#include "recorder/inject/loader/module_kinds.h"
#include "recorder/inject/support/memory.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

#define WRAP(pattern, wrapper, construct)                 \
    {                                                     \
        pattern, (any_function)(wrapper), NULL, construct \
    }
#define PRECEDE(pattern, prelude, construct) \
    {                                        \
        pattern, NULL, prelude, construct    \
    }

#define SCHEDULES "?(?(maybe_)nonmonotonic_)@(static|dynamic|guided|runtime)"

/* A function that is not listed is left alone. Only a prelude may match unknown names: it needs no signature. */
static const struct entry_point {
    const char *pattern;
    any_function wrapper;
    redirect_prelude *prelude;
    enum omp_construct construct;
} entry_points[] = {
    WRAP("GOMP_parallel", gomp_parallel, OMP_PARALLEL),
    WRAP("GOMP_parallel_loop_" SCHEDULES, gomp_parallel, OMP_LOOP),
    WRAP("GOMP_parallel_sections", gomp_parallel, OMP_SECTIONS),
    WRAP("GOMP_parallel_reductions", gomp_parallel_reductions, OMP_PARALLEL),
    WRAP("GOMP_parallel_start", gomp_parallel_start, OMP_PARALLEL),
    WRAP("GOMP_parallel_loop_" SCHEDULES "_start", gomp_parallel_start, OMP_LOOP),
    WRAP("GOMP_parallel_sections_start", gomp_parallel_start, OMP_SECTIONS),
    WRAP("GOMP_parallel_end", gomp_parallel_end, OMP_PARALLEL),
    WRAP("GOMP_teams_reg", gomp_teams, OMP_TEAMS),

    PRECEDE("GOMP_loop_*start", gomp_work_begin, OMP_LOOP),
    PRECEDE("GOMP_sections?(2)_start", gomp_work_begin, OMP_SECTIONS),
    PRECEDE("GOMP_loop_end_nowait", gomp_work_end, OMP_LOOP),
    PRECEDE("GOMP_sections_end_nowait", gomp_work_end, OMP_SECTIONS),
    PRECEDE("GOMP_doacross_?(ull_)wait", gomp_doacross_wait, OMP_ORDERED),
    WRAP("GOMP_single_start", gomp_single_start, OMP_SINGLE),
    WRAP("GOMP_single_copy_start", gomp_single_copy_start, OMP_SINGLE),

    WRAP("GOMP_barrier?(_cancel)", gomp_wait, OMP_SOME_BARRIER),
    WRAP("GOMP_@(loop|sections)_end?(_cancel)", gomp_wait, OMP_IMPLICIT_BARRIER),
    WRAP("GOMP_@(single_copy_end|workshare_task_reduction_unregister)", gomp_wait, OMP_IMPLICIT_BARRIER),
    WRAP("GOMP_taskwait?(_depend)", gomp_wait, OMP_TASKWAIT),
    WRAP("GOMP_taskgroup_end", gomp_wait, OMP_TASKGROUP),

    WRAP("GOMP_critical_start", gomp_acquire_unnamed, OMP_CRITICAL),
    WRAP("GOMP_critical_end", gomp_release_unnamed, OMP_CRITICAL),
    WRAP("GOMP_critical_name_start", gomp_acquire, OMP_CRITICAL),
    WRAP("GOMP_critical_name_end", gomp_release, OMP_CRITICAL),
    WRAP("GOMP_atomic_start", gomp_acquire_unnamed, OMP_ATOMIC),
    WRAP("GOMP_atomic_end", gomp_release_unnamed, OMP_ATOMIC),
    WRAP("GOMP_ordered_start", gomp_acquire_unnamed, OMP_ORDERED),
    WRAP("GOMP_ordered_end", gomp_release_unnamed, OMP_ORDERED),
    WRAP("omp_set_lock?(_)", gomp_acquire, OMP_SET_LOCK),
    WRAP("omp_unset_lock?(_)", gomp_release, OMP_SET_LOCK),
    WRAP("omp_test_lock?(_)", gomp_try, OMP_TEST_LOCK),
    WRAP("omp_set_nest_lock?(_)", gomp_acquire, OMP_SET_NEST_LOCK),
    WRAP("omp_unset_nest_lock?(_)", gomp_release, OMP_SET_NEST_LOCK),
    WRAP("omp_test_nest_lock?(_)", gomp_try, OMP_TEST_NEST_LOCK),

    WRAP("GOMP_task", gomp_task, OMP_TASK),
    WRAP("GOMP_taskloop?(_ull)", gomp_taskloop, OMP_TASKLOOP),
};

enum { ENTRY_POINT_COUNT = sizeof entry_points / sizeof *entry_points };

struct interception {
    struct gomp_library library;
    struct gomp_entry entries[ENTRY_POINT_COUNT];
};

static bool entry_point_choose(struct redirect *redirect, void *data)
{
    struct interception *interception = data;
    for (size_t i = 0; i < ENTRY_POINT_COUNT; i++) {
        const struct entry_point *point = &entry_points[i];
        if (redirect->name[0] == point->pattern[0] && fnmatch(point->pattern, redirect->name, FNM_EXTMATCH) == 0) {
            interception->entries[i] = (struct gomp_entry){&interception->library, point->construct};
            redirect->target = point->wrapper;
            redirect->prelude = point->prelude;
            redirect->context = &interception->entries[i];
            return true;
        }
    }
    return false;
}

void gomp_adapter_inspect(struct module *module)
{
    const char *tool = getenv("OMP_TOOL");
    if (!module_is_libgomp(module) || (tool && strcasecmp(tool, "disabled") == 0))
        return;
    /* From the heap, a leak checker would report it: the stubs point only into its middle. */
    struct interception *interception = memory_map(sizeof *interception);
    if (!interception)
        return;
    interception->library.thread_number = symbols_find_address(&module->symbols, "omp_get_thread_num");
    interception->library.team_size = symbols_find_address(&module->symbols, "omp_get_num_threads");
    module_set_role(module, JOURNAL_MODULE_OPENMP);
    library_intercept(module, "OpenMP constructs", entry_point_choose, interception);
}
