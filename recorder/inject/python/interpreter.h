/* The process's CPython: which version it is, and where its structures have the fields that the recorder reads. */
#pragma once

#include "recorder/inject/loader/modules.h"

enum { CODE_COUNTER_BITS = 12 };

/* Offsets in bytes. */
struct python_layout {
    size_t object_header; /* its size. The type is its last word, and the length of a string follows it. */
    size_t ascii_header;
    size_t thread_frame; /* in 3.11 and 3.12, this leads to a _PyCFrame, which has the frame */
    size_t c_frame_frame;
    size_t frame_caller, frame_code, frame_position;
    size_t frame_entry; /* is_entry in 3.11; owner since then */
    size_t code_name, code_file, code_first_line, code_lines, code_instructions;
};

struct interpreter {
    const struct module *module;
    _Atomic uint32_t serial; /* the module's; stored last */
    unsigned version;        /* the minor one */
    bool is_free_threaded;
    struct python_layout layout;
    uintptr_t code_type;
    uintptr_t evaluator; /* the function that runs bytecode */
    size_t evaluator_size;
    void *(*find_thread_state)(void);
    int (*is_finalizing)(void);
};

extern struct interpreter interpreter;
extern _Atomic uint32_t code_counters[1 << CODE_COUNTER_BITS];

/* For each new module, before its constructors run. */
void interpreter_inspect(const struct module *module);

static inline bool interpreter_is_known(void)
{
    uint32_t serial = atomic_load_explicit(&interpreter.serial, memory_order_acquire);
    return serial && serial == interpreter.module->serial;
}

/* It changes whenever a code object at this address is freed, and so tells that object from later ones. */
static inline _Atomic uint32_t *code_counter(uintptr_t code)
{
    return &code_counters[code * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CODE_COUNTER_BITS)];
}
