#include "recorder/inject/core/unwinder.h"

#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <libunwind.h>
#include <stddef.h>

/* A function with a frame pointer has its caller's frame pointer and its return address there. */
enum { LINK_SIZE = 2 * sizeof(uintptr_t), SAVED_REGISTERS_MAX = 8 };

/* libunwind defines _Unwind_* too. Linked in, it would take over the program's C++ exceptions. */
static struct {
    __typeof__(unw_tdep_getcontext) *get_context;
    __typeof__(unw_init_local) *init_local;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    __typeof__(unw_get_save_loc) *get_save_loc;
    __typeof__(unw_get_proc_info_by_ip) *get_proc_info;
    __typeof__(unw_flush_cache) *flush_cache;
    unw_addr_space_t *address_space;
} unwind;

static const struct stack_boundary *_Atomic openmp_boundary;

#define QUOTE(symbol) #symbol
#define UNWIND_BIND(library, member, symbol) (unwind.member = (__typeof__(unwind.member))dlsym(library, QUOTE(symbol)))

bool unwinder_load(void)
{
    void *library = dlopen(UNWINDER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    return library && UNWIND_BIND(library, get_context, unw_tdep_getcontext) &&
           UNWIND_BIND(library, init_local, unw_init_local) && UNWIND_BIND(library, step, unw_step) &&
           UNWIND_BIND(library, get_reg, unw_get_reg) && UNWIND_BIND(library, get_save_loc, unw_get_save_loc) &&
           UNWIND_BIND(library, get_proc_info, unw_get_proc_info_by_ip) &&
           UNWIND_BIND(library, flush_cache, unw_flush_cache) &&
           UNWIND_BIND(library, address_space, unw_local_addr_space);
}

void unwinder_set_boundary(const struct stack_boundary *boundary)
{
    openmp_boundary = boundary;
}

void unwinder_forget(void)
{
    unwind.flush_cache(*unwind.address_space, 0, 0);
}

uintptr_t unwinder_find_function(uintptr_t address)
{
    unw_proc_info_t procedure;
    return unwind.get_proc_info(*unwind.address_space, address, &procedure, NULL) == 0 ? procedure.start_ip : address;
}

static uintptr_t cursor_read(unw_cursor_t *cursor, int reg)
{
    unw_word_t value = 0;
    unwind.get_reg(cursor, reg, &value);
    return value;
}

static void stack_add_witness(struct stack *stack, const uintptr_t *slot, uintptr_t value)
{
    if (slot && *slot == value && stack->witness_count < STACK_WITNESSES_MAX)
        stack->witnesses[stack->witness_count++] = (struct stack_witness){slot, value};
    else
        stack->witnessed = false;
}

/* Where an inner frame keeps this frame's value of a register. Below the wrapper, only rbp has a fixed place. */
static const uintptr_t *register_slot(unw_cursor_t *cursor, int reg, void *const *frame)
{
    unw_save_loc_t location;
    if (unwind.get_save_loc(cursor, reg, &location) != 0 || location.type != UNW_SLT_MEMORY)
        return NULL;
    if (location.u.addr >= (uintptr_t)frame)
        return (const uintptr_t *)location.u.addr;
    return reg == UNW_X86_64_RBP ? (const uintptr_t *)frame : NULL;
}

/*
 * Most frames have a fixed size, so that their position and return address fix where the next return address lies.
 * A frame that uses alloca or aligns the stack does not, and a stale return address may lie where the last visit had
 * it. Such a frame is held by a base register, which becomes a witness too. `top` is the caller's stack pointer.
 */
static void stack_witness_extent(struct stack *stack, unw_cursor_t *cursor, uintptr_t top, void *const *frame)
{
    static const int base_registers[] = {UNW_X86_64_RBP, UNW_X86_64_RBX};
    uintptr_t bottom = cursor_read(cursor, UNW_REG_SP);

    for (size_t i = 0; i < sizeof base_registers / sizeof *base_registers; i++) {
        int reg = base_registers[i];
        uintptr_t base = cursor_read(cursor, reg);
        if (base < bottom || base >= top || base % sizeof base != 0)
            continue;
        if (base + LINK_SIZE == top) {
            stack_add_witness(stack, register_slot(cursor, reg, frame), base);
        } else if (reg == UNW_X86_64_RBP) {
            /* Where GCC realigns the stack, it keeps `top` among the registers that it saves below rbp. */
            const uintptr_t *slot = (const uintptr_t *)base;
            for (int saved = 0; saved < SAVED_REGISTERS_MAX && (uintptr_t)--slot >= bottom; saved++) {
                if (*slot == top) {
                    stack_add_witness(stack, register_slot(cursor, reg, frame), base);
                    stack_add_witness(stack, slot, top);
                    break;
                }
            }
        }
    }
}

void stack_take_caller(struct stack *stack, void *const *frame)
{
    stack->frames[0] = (uintptr_t)frame[1] - 1;
    stack->frame_count = 1;
    stack->witness_count = 0;
    stack->truncated = false;
    stack->witnessed = true;
}

static bool boundary_holds(const struct stack_boundary *boundary, uintptr_t address)
{
    return boundary && address - boundary->start < boundary->size;
}

void stack_unwind(struct stack *stack, void *const *frame)
{
    stack_take_caller(stack, frame);

    unw_context_t context;
    unw_cursor_t cursor;
    unwind.get_context(&context);
    bool alive = unwind.init_local(&cursor, &context) == 0;
    while (alive && cursor_read(&cursor, UNW_REG_SP) < (uintptr_t)frame + LINK_SIZE)
        alive = unwind.step(&cursor) > 0;
    if (!alive || cursor_read(&cursor, UNW_REG_IP) != (uintptr_t)frame[1]) {
        stack->truncated = true;
        return;
    }

    const struct stack_boundary *boundary = openmp_boundary;
    uintptr_t exit_frame = boundary ? boundary->find_exit_frame() : 0;
    for (bool was_in_program = false;;) {
        bool in_runtime = boundary_holds(boundary, stack->frames[stack->frame_count - 1]);
        if (in_runtime && was_in_program)
            return;
        was_in_program = !in_runtime;

        unw_cursor_t callee = cursor;
        int stepped = unwind.step(&cursor);
        uintptr_t return_address = cursor_read(&cursor, UNW_REG_IP);
        if (stepped <= 0 || return_address == 0) {
            stack->truncated = stepped < 0;
            return;
        }
        uintptr_t top = cursor_read(&cursor, UNW_REG_SP);
        stack_witness_extent(stack, &callee, top, frame);
        /* This fails for a signal's frame, which is then unwound every time. */
        stack_add_witness(stack, (const uintptr_t *)top - 1, return_address);

        /* A body that the program calls itself has a stale exit frame, where its next call to the runtime lies. */
        if (in_runtime && boundary_holds(boundary, return_address) && exit_frame >= cursor_read(&callee, UNW_REG_SP) &&
            exit_frame < top)
            return;
        if (stack->frame_count == STACK_FRAMES_MAX) {
            stack->truncated = true;
            return;
        }
        stack->frames[stack->frame_count++] = return_address - 1;
    }
}
