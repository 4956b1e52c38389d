/* The calls in which runtimes wait for their drivers, and which no other adapter intercepts. */
#include "recorder/inject/adapters/samples/gpu_waits.h"

#include "recorder/inject/loader/next.h"

/* A variadic function could not end in a tail call. The argument has the same register either way. */
EXPORTED int exported_ioctl(int fd, unsigned long request, void *argument) __asm__("ioctl");

int exported_ioctl(int fd, unsigned long request, void *argument)
{
    return GPU_WAIT(NEXT(ioctl)(fd, request, argument));
}

/* MPI libraries poll all the time, without waiting. */
EXPORTED int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
    return timeout == 0 ? NEXT(poll)(fds, nfds, timeout) : GPU_WAIT(NEXT(poll)(fds, nfds, timeout));
}
