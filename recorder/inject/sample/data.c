#include "recorder/inject/sample/data.h"

#include "recorder/inject/core/module_span.h"

#include <unistd.h>

extern void *main_stack_end __asm__("__libc_stack_end");

_Static_assert((int)REGISTER_PC == JOURNAL_REGISTER_PC && (int)REGISTER_COUNT == JOURNAL_REGISTER_THREAD,
               "a sample has the unwinder's registers");

/* glibc puts a thread's own variables between its stack and the thread pointer. */
static int stack_end_lower(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    uint64_t *end = data;
    if ((uintptr_t)module->dlpi_tls_data > (uintptr_t)__builtin_frame_address(0))
        *end = MIN(*end, (uintptr_t)module->dlpi_tls_data);
    return 0;
}

/* pthread_getattr_np allocates, and the thread may be within its allocator. */
void data_journal_stack(struct sample_file *file)
{
    struct journal_block record = {
        .head.kind = JOURNAL_STACK, .time = clock_read(process_clock), .address = (uintptr_t)main_stack_end};
    if (gettid() != getpid()) {
        record.address = machine_thread_pointer();
        dl_iterate_phdr(stack_end_lower, &record.address);
    }
    sample_file_append(file, &record, sizeof record);
}

void data_take_registers(struct journal_data_sample *sample, const ucontext_t *context, struct walk *walk,
                         struct paths *paths, struct sample_file *file)
{
    machine_load(&walk->machine, context);
    sample->registers[JOURNAL_REGISTER_THREAD] = machine_thread_pointer();
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        sample->registers[i] = walk->machine.registers[i];
        struct walk_module *module = walk_find_module(walk, sample->registers[i]);
        if (module && !module->has_span && !module->is_vdso) {
            struct journal_module_span span = module_span_make(&module->info, paths_number_module(paths, module, file));
            sample_file_append(file, &span, sizeof span);
            module->has_span = true;
        }
    }
}

void data_forget_modules(struct sample_file *file)
{
    struct journal_module_span none = {.head.kind = JOURNAL_MODULE_SPAN};
    sample_file_append(file, &none, sizeof none);
}
