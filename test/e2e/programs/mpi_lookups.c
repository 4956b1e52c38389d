/*
 * Finds Open MPI at run time, in the way that the argument names, and passes five barriers. With -DPLUGIN it is a
 * library that is linked with MPI.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef PLUGIN
#include <mpi.h>

/* MPICH has it, and Open MPI 4 has not. */
int MPIX_Query_hip_support(void) __attribute__((weak));
int MPI_Session_get_num_psets(void *, void *, int *) __attribute__((weak));

int plugin_run(void)
{
    printf("weak: %d %d\n", MPIX_Query_hip_support != NULL, MPI_Session_get_num_psets != NULL);
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 5; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
#else
static int library_use(void)
{
    void *library = dlopen("libmpi.so.40", RTLD_NOW | RTLD_GLOBAL);
    int (*init)(int *, char ***) = dlsym(library, "MPI_Init");
    int (*barrier)(void *) = dlsym(library, "MPI_Barrier");
    int (*finalize)(void) = dlsym(library, "PMPI_Finalize");
    Dl_info info;
    dladdr(barrier, &info);
    printf("%s in %s\n", info.dli_sname + (info.dli_sname[0] == 'P'), info.dli_fname);
    printf("large counts: %d\n", dlsym(RTLD_DEFAULT, "MPI_Send_c") != NULL);
    init(NULL, NULL);
    for (int i = 0; i < 5; i++)
        barrier(dlsym(library, "ompi_mpi_comm_world"));
    return finalize();
}

int main(int argc, char **argv)
{
    printf("before: %d %d\n", dlsym(RTLD_DEFAULT, "MPI_Init") != NULL, dlsym(RTLD_DEFAULT, "GOMP_parallel") != NULL);
    if (argc < 2 || strcmp(argv[1], "handle") == 0)
        return library_use();
    int flags = strcmp(argv[1], "lazy") == 0 ? RTLD_LAZY : RTLD_NOW;
    void *plugin = dlopen("./libplugin.so", flags | (strcmp(argv[1], "deep") == 0 ? RTLD_DEEPBIND : 0));
    return ((int (*)(void))dlsym(plugin, "plugin_run"))();
}
#endif
