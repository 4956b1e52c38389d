/* A Kokkos tool. Kernels and regions become annotations, and the user's own tool gets every call too. */
#include "recorder/inject/adapters/annotations/annotation.h"
#include "recorder/inject/adapters/annotations/variables.h"

#include <dlfcn.h>
#include <pthread.h>

struct kokkos_space {
    char name[64];
};

struct kokkos_interface {
    void (*functions[32])(void);
};

/* The start of Kokkos_Tools_ToolSettings. */
struct kokkos_settings {
    bool requires_global_fencing;
};

static void *next_tool;
/* The user's tool reaches this library too when it calls one of its own callbacks. */
static THREAD_LOCAL bool is_in_next_tool;

static void next_tool_open(void)
{
    next_tool = kokkos_tool_open();
}

static bool next_tool_exists(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, next_tool_open);
    return next_tool;
}

#define FORWARD(callback, ...)                                          \
    do {                                                                \
        static __typeof__(callback) *_Atomic next;                      \
        static _Atomic bool is_bound;                                   \
        if (!is_bound && next_tool_exists())                            \
            next = (__typeof__(callback) *)dlsym(next_tool, #callback); \
        if (!is_bound)                                                  \
            is_bound = true;                                            \
        if (next) {                                                     \
            bool was_in_next_tool = is_in_next_tool;                    \
            is_in_next_tool = true;                                     \
            next(__VA_ARGS__);                                          \
            is_in_next_tool = was_in_next_tool;                         \
        }                                                               \
    } while (0)

static void kokkos_note(enum journal_annotation_kind kind, enum annotation_source source, const char *label)
{
    struct name name;
    name_start(&name, label, SIZE_MAX);
    if (!is_in_next_tool)
        annotation_note(kind, source, 0, &name);
}

/* A tool learns its place in the list, and by that finds the one after it. */
EXPORTED void kokkosp_init_library(int place, uint64_t version, uint32_t device_count, void *devices)
{
    int next_place = is_in_next_tool ? place : place + 1;
    FORWARD(kokkosp_init_library, next_place, version, device_count, devices);
}

/* Fences would change how the program runs. The user's tool gets them unless it declines them as well. */
EXPORTED void kokkosp_request_tool_settings(uint32_t count, struct kokkos_settings *settings)
{
    if (!next_tool_exists())
        settings->requires_global_fencing = false;
    FORWARD(kokkosp_request_tool_settings, count, settings);
}

EXPORTED void kokkosp_push_profile_region(const char *label)
{
    FORWARD(kokkosp_push_profile_region, label);
    kokkos_note(JOURNAL_ANNOTATION_BEGIN, ANNOTATION_KOKKOS_REGION, label);
}

EXPORTED void kokkosp_pop_profile_region(void)
{
    kokkos_note(JOURNAL_ANNOTATION_END, ANNOTATION_KOKKOS_REGION, NULL);
    FORWARD(kokkosp_pop_profile_region);
}

#define KERNEL(pattern)                                                                              \
    EXPORTED void kokkosp_begin_parallel_##pattern(const char *label, uint32_t device, uint64_t *id) \
    {                                                                                                \
        FORWARD(kokkosp_begin_parallel_##pattern, label, device, id);                                \
        kokkos_note(JOURNAL_ANNOTATION_BEGIN, ANNOTATION_KOKKOS_KERNEL, label);                      \
    }                                                                                                \
    EXPORTED void kokkosp_end_parallel_##pattern(uint64_t id)                                        \
    {                                                                                                \
        kokkos_note(JOURNAL_ANNOTATION_END, ANNOTATION_KOKKOS_KERNEL, NULL);                         \
        FORWARD(kokkosp_end_parallel_##pattern, id);                                                 \
    }

#define PASS(event, parameters, ...)           \
    EXPORTED void kokkosp_##event parameters   \
    {                                          \
        FORWARD(kokkosp_##event, __VA_ARGS__); \
    }

/* clang-format off */
KERNEL(for)
KERNEL(reduce)
KERNEL(scan)

PASS(finalize_library, (void), )
PASS(parse_args, (int count, char **arguments), count, arguments)
PASS(print_help, (char *program), program)
PASS(provide_tool_programming_interface, (uint32_t count, struct kokkos_interface interface), count, interface)
PASS(declare_metadata, (const char *key, const char *value), key, value)
PASS(profile_event, (const char *label), label)
PASS(allocate_data, (struct kokkos_space space, const char *label, const void *data, uint64_t size),
     space, label, data, size)
PASS(deallocate_data, (struct kokkos_space space, const char *label, const void *data, uint64_t size),
     space, label, data, size)
PASS(begin_deep_copy, (struct kokkos_space to_space, const char *to_label, const void *to,
                       struct kokkos_space from_space, const char *from_label, const void *from, uint64_t size),
     to_space, to_label, to, from_space, from_label, from, size)
PASS(end_deep_copy, (void), )
PASS(begin_fence, (const char *label, uint32_t device, uint64_t *id), label, device, id)
PASS(end_fence, (uint64_t id), id)
PASS(create_profile_section, (const char *label, uint32_t *id), label, id)
PASS(start_profile_section, (uint32_t id), id)
PASS(stop_profile_section, (uint32_t id), id)
PASS(destroy_profile_section, (uint32_t id), id)
PASS(dual_view_sync, (const char *label, const void *data, bool on_device), label, data, on_device)
PASS(dual_view_modify, (const char *label, const void *data, bool on_device), label, data, on_device)
/* clang-format on */
