#include "recorder/inject/adapters/samples/data.h"

#include "recorder/inject/core/process.h"
#include "recorder/inject/core/sites.h"
#include "recorder/inject/loader/glibc.h"

#include <string.h>
#include <unistd.h>

extern void *main_stack_end __asm__("__libc_stack_end");

_Static_assert(!SAMPLES_HAVE_REGISTERS ||
                   ((int)REGISTER_RETURN == JOURNAL_REGISTER_PC && (int)REGISTER_COUNT == JOURNAL_REGISTER_THREAD),
               "a sample has the unwinder's registers");

/* glibc puts a thread's own variables between its stack and the thread pointer, at the same distance in each. */
static uintptr_t variables_size;

static int variables_measure(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    uintptr_t distance = thread_pointer_read() - (uintptr_t)module->dlpi_tls_data;
    if (module->dlpi_tls_data && (intptr_t)distance > (intptr_t)variables_size)
        variables_size = distance;
    return 0;
}

void data_load(void)
{
    dl_iterate_phdr(variables_measure, NULL);
}

/* pthread_getattr_np allocates, and the thread may be within its allocator. */
void data_journal_stack(struct journal_buffer *file)
{
    struct journal_block record = {.head.kind = JOURNAL_STACK,
                                   .time = clock_read(process_clock),
                                   .address = gettid() == getpid() ? (uintptr_t)main_stack_end
                                                                   : thread_pointer_read() - variables_size};
    samples_append(file, &record, sizeof record);
}

void data_take_registers(struct journal_data_sample *sample, const ucontext_t *context, struct data_spans *spans,
                         struct journal_buffer *file)
{
    unsigned generation = module_generation;
    if (spans->module_generation != generation) {
        /* A span without a module says that those so far may have been unloaded. */
        struct journal_module_span none = {.head.kind = JOURNAL_MODULE_SPAN};
        samples_append(file, &none, sizeof none);
        *spans = (struct data_spans){.module_generation = generation};
    }
    uintptr_t registers[REGISTER_COUNT];
    registers_load(registers, context);
    memcpy(sample->registers, registers, JOURNAL_REGISTER_THREAD * sizeof *registers);
    sample->registers[JOURNAL_REGISTER_THREAD] = thread_pointer_read();
    for (unsigned i = 0; i < JOURNAL_REGISTER_THREAD; i++) {
        struct module *module = module_at(sample->registers[i]);
        if (!module || module_has(module, MODULE_IS_VDSO))
            continue;
        uint8_t *byte = &spans->bits[module_index(module) / 8], bit = 1U << module_index(module) % 8;
        if (!(*byte & bit)) {
            struct journal_module_span span = module_define(module);
            samples_append(file, &span, sizeof span);
        }
        *byte |= bit;
    }
}
