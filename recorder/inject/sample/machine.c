#include "recorder/inject/sample/machine.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

void machine_load(struct machine *machine, const ucontext_t *context)
{
    static const uint8_t places[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                   REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                   REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        machine->registers[i] = context->uc_mcontext.gregs[places[i]];
    machine->readable_page = UINTPTR_MAX;
}

/* The kernel reads the set before it rejects the operation, so the error tells, and nothing changes. */
static bool word_is_readable(uintptr_t address)
{
    enum { NO_OPERATION = -1 };
    return syscall(SYS_rt_sigprocmask, NO_OPERATION, address, NULL, sizeof(uint64_t)) != 0 && errno == EINVAL;
}

bool machine_read(struct machine *machine, uintptr_t address, uintptr_t *value)
{
    if (address % sizeof *value != 0)
        return false;
    if (address / PAGE_SIZE != machine->readable_page && !word_is_readable(address))
        return false;
    machine->readable_page = address / PAGE_SIZE;
    *value = *(const uintptr_t *)address;
    return true;
}

uintptr_t machine_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__("movq %%fs:0, %0" : "=r"(pointer));
    return pointer;
}
