/* A user's own tool for Kokkos and for NVTX, which prints some of the calls that it gets. */
#include <stdint.h>
#include <stdio.h>

struct space {
    char name[64];
};

void kokkosp_init_library(int place)
{
    printf("tool %d\n", place);
}

void kokkosp_begin_parallel_reduce(const char *label, uint32_t device, uint64_t *id)
{
    (void)device;
    printf("begin %s\n", label);
    *id = 42;
}

void kokkosp_end_parallel_reduce(uint64_t id)
{
    printf("end %d\n", (int)id);
}

void kokkosp_allocate_data(struct space space, const char *label, const void *data, uint64_t size)
{
    (void)data;
    printf("allocate %s %s %d\n", space.name, label, size >= 800);
}

static int push(const char *message)
{
    return printf("push %s\n", message);
}

static const void *domain_create(const char *name)
{
    static char handle;
    printf("domain %s\n", name);
    return &handle;
}

struct callbacks {
    size_t size;
    int (*get_table)(int module, void ****table, unsigned *count);
};

int InitializeInjectionNvtx2(const struct callbacks *(*get_export)(uint32_t id))
{
    void ***core, ***core2;
    get_export(1)->get_table(1, &core, NULL);
    get_export(1)->get_table(5, &core2, NULL);
    *core[9] = push;
    *core2[12] = domain_create;
    return 1;
}
