/* A sleeping thread takes no samples, so only the call itself can say where it slept. */
#include "recorder/inject/adapters/samples/sampler.h"
#include "recorder/inject/loader/next.h"

#define SLEEP(name, ...)                                                  \
    __extension__({                                                       \
        uint32_t site_ = sampler_begin_sleep(__builtin_frame_address(0)); \
        __auto_type result_ = NEXT(name)(__VA_ARGS__);                    \
        sampler_end_sleep(site_);                                         \
        result_;                                                          \
    })

EXPORTED unsigned sleep(unsigned seconds)
{
    return SLEEP(sleep, seconds);
}

EXPORTED int usleep(useconds_t useconds)
{
    return SLEEP(usleep, useconds);
}

EXPORTED int nanosleep(const struct timespec *requested_time, struct timespec *remaining)
{
    return SLEEP(nanosleep, requested_time, remaining);
}

EXPORTED int clock_nanosleep(clockid_t clock_id, int flags, const struct timespec *req, struct timespec *rem)
{
    return SLEEP(clock_nanosleep, clock_id, flags, req, rem);
}
