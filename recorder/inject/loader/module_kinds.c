#include "recorder/inject/loader/module_kinds.h"

#include "recorder/format/samples.h"
#include "recorder/inject/loader/name_pattern.h"

#include <string.h>
#include <sys/auxv.h>

#define APPLICATION JOURNAL_MODULE_APPLICATION

/* The first row that matches counts. */
static const struct {
    const char *pattern;
    enum journal_module_role role;
    unsigned traits;
} kinds[] = {
    {"libc.so*", JOURNAL_MODULE_SYSTEM, 0},
    {"libpthread.so*", JOURNAL_MODULE_SYSTEM, 0},
    {"ld-linux*", JOURNAL_MODULE_SYSTEM, 0},
    {"libmpi.so*", JOURNAL_MODULE_RUNTIME, MODULE_COMMUNICATES},
    {"libopen_mpi.so*", JOURNAL_MODULE_RUNTIME, MODULE_COMMUNICATES},
    {"libopen-pal.so*", JOURNAL_MODULE_RUNTIME, MODULE_COMMUNICATES},
    {"libopen-rte.so*", JOURNAL_MODULE_RUNTIME, MODULE_COMMUNICATES},
    {"libmca_common_*", JOURNAL_MODULE_RUNTIME, 0},
    {"mca_*.so", JOURNAL_MODULE_RUNTIME, MODULE_COMMUNICATES},
    {"libmpi_cxx.so*", JOURNAL_MODULE_BINDING, 0},
    {"libmpi_mpifh.so*", JOURNAL_MODULE_BINDING, 0},
    {"libmpi_usempi*", JOURNAL_MODULE_BINDING, 0},
    {"libmpichfort.so*", JOURNAL_MODULE_BINDING, 0},
    {"libmpifort*", JOURNAL_MODULE_BINDING, 0},
    {"libmpichcxx.so*", JOURNAL_MODULE_BINDING, 0},
    {"libmpicxx.so*", JOURNAL_MODULE_BINDING, 0},
    {"MPI.*.so", JOURNAL_MODULE_BINDING, 0}, /* mpi4py */
    {"libtracerec.so", JOURNAL_MODULE_BINDING, MODULE_IS_RECORDER},
    {HEAP_LIBRARY_NAME, JOURNAL_MODULE_BINDING, MODULE_IS_HEAP_LIBRARY},
    {"libtracerec-*.so", JOURNAL_MODULE_WRAPPERS, MODULE_COMMUNICATES},
    {"libmpi_abi.*", APPLICATION, MODULE_COMMUNICATES},
    {"libmpich.so*", APPLICATION, MODULE_COMMUNICATES},
    {"libpmi*", APPLICATION, MODULE_COMMUNICATES},
    {"libucm.*", APPLICATION, MODULE_COMMUNICATES},
    {"libucp.*", APPLICATION, MODULE_COMMUNICATES},
    {"libucs.*", APPLICATION, MODULE_COMMUNICATES},
    {"libuct.*", APPLICATION, MODULE_COMMUNICATES},
    {"libuct_*", APPLICATION, MODULE_COMMUNICATES},
    {"libfabric.so*", APPLICATION, MODULE_COMMUNICATES},
    {"libpsm*", APPLICATION, MODULE_COMMUNICATES},
    {"libhcoll*", APPLICATION, MODULE_COMMUNICATES},
    {"libomp.so*", APPLICATION, MODULE_IS_OPENMP | MODULE_SERVES},
    {"libomp-*", APPLICATION, MODULE_IS_OPENMP | MODULE_SERVES},
    {"libiomp5.so*", APPLICATION, MODULE_IS_OPENMP | MODULE_SERVES},
    {"libgomp*", APPLICATION, MODULE_IS_OPENMP | MODULE_SERVES},
    {"libopenblas*", APPLICATION, MODULE_IS_POOL},
    {"libscipy_openblas*", APPLICATION, MODULE_IS_POOL},
    {"libtbb.so*", APPLICATION, MODULE_IS_POOL},
    {"libtbb-*", APPLICATION, MODULE_IS_POOL},
    {"_greenlet.*", APPLICATION, MODULE_IS_GREENLET},
    {"libnvidia-*", APPLICATION, MODULE_SERVES},
    {"libevent*", APPLICATION, MODULE_SERVES},
    {"libgfortran*", APPLICATION, MODULE_SERVES},
    {"libjemalloc*", APPLICATION, MODULE_SERVES},
    {"libtcmalloc*", APPLICATION, MODULE_SERVES},
    {"libtbbmalloc*", APPLICATION, MODULE_SERVES},
    {"libmimalloc*", APPLICATION, MODULE_SERVES},
    {"liblsan.so*", APPLICATION, MODULE_SERVES},
    {"libgcc_s.so*", APPLICATION, MODULE_SERVES},
    {"libunwind*", APPLICATION, MODULE_SERVES},
    {"libpapi.so*", APPLICATION, MODULE_SERVES},
    {"libpfm.so*", APPLICATION, MODULE_SERVES},
};

/* A virtual environment may have a copy of the program, without the version in its name. */
static bool module_is_interpreter(const struct module *module, const char *name)
{
    name += name_matches(name, "lib*") ? strlen("lib") : 0;
    return name_matches(name, "python*") &&
           (strspn(name + strlen("python"), "0123456789") > 0 || module_defines(module, "Py_BytesMain"));
}

void module_classify(struct module *module)
{
    const char *name = basename(module->info.dlpi_name);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds && !module_has(module, MODULE_IS_PROGRAM); i++) {
        if (name_matches(name, kinds[i].pattern)) {
            module->role = kinds[i].role;
            module->traits |= kinds[i].traits;
            break;
        }
    }
    module->gpu_runtime = module_has(module, MODULE_IS_PROGRAM) ? NULL : gpu_runtime_of_library(name);
    /* This replaces the traits of GCC's plugins, whose names begin as libgomp's does. */
    if (module->gpu_runtime)
        module->traits = MODULE_IS_GPU_RUNTIME | MODULE_SERVES;
    if (module_is_interpreter(module, name))
        module->traits |= MODULE_IS_INTERPRETER;
    if (module->start == getauxval(AT_SYSINFO_EHDR))
        module->traits |= MODULE_IS_VDSO;
    if (module_is_libgomp(module))
        module->traits |= MODULE_IS_OPENMP | MODULE_SERVES;
}

/*
 * LLVM's runtime has GCC's entry points too. A tool that wraps them has no use for the timer's resolution, and a
 * library that has the runtime linked in lacks its versions.
 */
bool module_is_libgomp(const struct module *module)
{
    const ElfW(Sym) *barrier = symbols_find(&module->symbols, "GOMP_barrier");
    return barrier && symbols_have_version(&module->symbols, barrier) && module_defines(module, "omp_get_wtick") &&
           module_defines(module, "omp_get_thread_num") && !module_defines(module, "__kmpc_fork_call") &&
           !module_has(module, MODULE_IS_PROGRAM);
}

/* A sanitizer that is linked into the program exports nothing but such replacements. */
bool module_is_sanitizer(const struct module *module)
{
    return module->role == APPLICATION && module_defines(module, "pthread_create") &&
           module_defines(module, "sigaction") && module_defines(module, "strlen");
}
