/*
 * An NVTX injection library. Each module that uses NVTX has its own tables of functions, and asks for them to be
 * filled. The user's own tool fills them first; it then gets every call, and its handles are the ones in use.
 */
#include "recorder/inject/adapters/annotations/nvtx_names.h"
#include "recorder/inject/adapters/annotations/variables.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* The layout of nvtxEventAttributes_t. */
struct nvtx_event {
    uint16_t version, size;
    uint32_t appearance[5];
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

typedef void nvtx_function(void);

/* The layout of NvtxExportTableCallbacks. */
struct nvtx_callbacks {
    size_t size;
    int (*get_table)(int module, nvtx_function ****table, unsigned *count);
};

enum { NVTX_CALLBACKS = 1, NVTX_CORE = 1, NVTX_CORE2 = 5 };

/* Each function with its module and its place in that module's table. */
/* clang-format off */
#define NVTX_FUNCTIONS(X)                                                                                     \
    X(start_event, CORE, 4) X(start_ascii, CORE, 5) X(start_wide, CORE, 6) X(end, CORE, 7)                    \
    X(push_event, CORE, 8) X(push_ascii, CORE, 9) X(push_wide, CORE, 10) X(pop, CORE, 11)                     \
    X(domain_start, CORE2, 2) X(domain_end, CORE2, 3) X(domain_push, CORE2, 4) X(domain_pop, CORE2, 5)        \
    X(register_ascii, CORE2, 10) X(register_wide, CORE2, 11) X(create_ascii, CORE2, 12) X(create_wide, CORE2, 13)
#define ENUMERATE(function, module, place) FUNCTION_##function,
enum { NVTX_FUNCTIONS(ENUMERATE) FUNCTION_COUNT };
/* clang-format on */

static nvtx_function *_Atomic chained_functions[FUNCTION_COUNT];

#define CHAINED(function) ((__typeof__(nvtx_##function) *)chained_functions[FUNCTION_##function])
#define FORWARD(function, otherwise, ...) (CHAINED(function) ? CHAINED(function)(__VA_ARGS__) : (otherwise))

/* What a push or a pop returns without a tool: NVTX_NO_PUSH_POP_TRACKING. */
enum { LEVEL_UNKNOWN = -2 };

static void range_begin(enum annotation_source source, uint64_t id, const void *domain, enum nvtx_message_type type,
                        const void *message)
{
    struct name name;
    name.length = 0;
    if (domain)
        name_append_message(&name, NVTX_REGISTERED, domain);
    if (name.length > 0)
        name_append(&name, ":", 1);
    name_append_message(&name, type, message);
    annotation_note(JOURNAL_ANNOTATION_BEGIN, source, id, &name);
}

static uint64_t range_start(uint64_t id, const void *domain, enum nvtx_message_type type, const void *message)
{
    static _Atomic uint64_t latest_id;
    id = id ? id : ++latest_id;
    range_begin(ANNOTATION_NVTX_RANGE, id, domain, type, message);
    return id;
}

static int range_push(int level, const void *domain, enum nvtx_message_type type, const void *message)
{
    range_begin(ANNOTATION_NVTX_STACK, (uintptr_t)domain, domain, type, message);
    return level;
}

static const struct nvtx_event *event_check(const struct nvtx_event *event)
{
    static const struct nvtx_event without_message;
    return event && event->size >= sizeof *event ? event : &without_message;
}

#define MESSAGE_OF(event) event_check(event)->message_type, event_check(event)->message

static uint64_t nvtx_start_event(const struct nvtx_event *event)
{
    return range_start(FORWARD(start_event, 0, event), NULL, MESSAGE_OF(event));
}

static uint64_t nvtx_start_ascii(const char *message)
{
    return range_start(FORWARD(start_ascii, 0, message), NULL, NVTX_ASCII, message);
}

static uint64_t nvtx_start_wide(const wchar_t *message)
{
    return range_start(FORWARD(start_wide, 0, message), NULL, NVTX_WIDE, message);
}

static uint64_t nvtx_domain_start(const void *domain, const struct nvtx_event *event)
{
    return range_start(FORWARD(domain_start, 0, domain, event), domain, MESSAGE_OF(event));
}

static void nvtx_end(uint64_t id)
{
    annotation_note(JOURNAL_ANNOTATION_END, ANNOTATION_NVTX_RANGE, id, NULL);
    FORWARD(end, (void)0, id);
}

static void nvtx_domain_end(const void *domain, uint64_t id)
{
    annotation_note(JOURNAL_ANNOTATION_END, ANNOTATION_NVTX_RANGE, id, NULL);
    FORWARD(domain_end, (void)0, domain, id);
}

static int nvtx_push_event(const struct nvtx_event *event)
{
    return range_push(FORWARD(push_event, LEVEL_UNKNOWN, event), NULL, MESSAGE_OF(event));
}

static int nvtx_push_ascii(const char *message)
{
    return range_push(FORWARD(push_ascii, LEVEL_UNKNOWN, message), NULL, NVTX_ASCII, message);
}

static int nvtx_push_wide(const wchar_t *message)
{
    return range_push(FORWARD(push_wide, LEVEL_UNKNOWN, message), NULL, NVTX_WIDE, message);
}

static int nvtx_domain_push(const void *domain, const struct nvtx_event *event)
{
    return range_push(FORWARD(domain_push, LEVEL_UNKNOWN, domain, event), domain, MESSAGE_OF(event));
}

static int nvtx_pop(void)
{
    annotation_note(JOURNAL_ANNOTATION_END, ANNOTATION_NVTX_STACK, 0, NULL);
    return FORWARD(pop, LEVEL_UNKNOWN, );
}

static int nvtx_domain_pop(const void *domain)
{
    annotation_note(JOURNAL_ANNOTATION_END, ANNOTATION_NVTX_STACK, (uintptr_t)domain, NULL);
    return FORWARD(domain_pop, LEVEL_UNKNOWN, domain);
}

static const void *nvtx_register_ascii(const void *domain, const char *text)
{
    return nvtx_name_register(FORWARD(register_ascii, NULL, domain, text), NVTX_ASCII, text);
}

static const void *nvtx_register_wide(const void *domain, const wchar_t *text)
{
    return nvtx_name_register(FORWARD(register_wide, NULL, domain, text), NVTX_WIDE, text);
}

static const void *nvtx_create_ascii(const char *name)
{
    return nvtx_name_register(FORWARD(create_ascii, NULL, name), NVTX_ASCII, name);
}

static const void *nvtx_create_wide(const wchar_t *name)
{
    return nvtx_name_register(FORWARD(create_wide, NULL, name), NVTX_WIDE, name);
}

#define DESCRIBE(function, module, place) {(nvtx_function *)nvtx_##function, NVTX_##module, place},

static const struct {
    nvtx_function *function;
    int module;
    unsigned place;
} functions[FUNCTION_COUNT] = {NVTX_FUNCTIONS(DESCRIBE)};

/* Returns 0 if it fails. */
EXPORTED int InitializeInjectionNvtx2(const void *(*get_export)(uint32_t id))
{
    const struct nvtx_callbacks *callbacks = get_export(NVTX_CALLBACKS);
    if (!callbacks || callbacks->size < sizeof *callbacks)
        return 0;
    nvtx_function **slots[FUNCTION_COUNT], *unset[FUNCTION_COUNT];
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        nvtx_function ***table;
        unsigned count;
        bool has_slot = callbacks->get_table(functions[i].module, &table, &count) && functions[i].place < count;
        slots[i] = has_slot ? table[functions[i].place] : NULL;
        unset[i] = slots[i] ? *slots[i] : NULL;
    }

    void *tool = nvtx_tool_open();
    __typeof__(InitializeInjectionNvtx2) *next = tool ? (__typeof__(next))dlsym(tool, __func__) : NULL;
    bool has_next = next && next(get_export);
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        if (!slots[i])
            continue;
        if (has_next && *slots[i] != unset[i])
            chained_functions[i] = *slots[i];
        *slots[i] = functions[i].function;
    }
    return 1;
}
