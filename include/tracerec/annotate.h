/*
 * Annotations for tracerec: regions, context values, iteration marks and pauses. For C89 and C++98 or later.
 *
 * There is nothing to link. In a program that is not being recorded, a call costs a load and a branch. With
 * TRACEREC_DISABLE defined, or on a system where tracerec does not run, it costs nothing.
 *
 * Any thread may call these functions, but not from a signal handler. They copy their strings, and keep errno.
 */
#ifndef TRACEREC_ANNOTATE_H
#define TRACEREC_ANNOTATE_H

#include <errno.h>

/*
 * The protocol, which every later tracerec keeps. The recorder intercepts fpathconf(-1, TRACEREC_PROTOCOL), and
 * answers with the address of a tracerec_receiver. The C library answers -1. Unlike a weak symbol, this works with
 * every linker and kind of executable. A receiver ignores operations that it does not know.
 */
#define TRACEREC_PROTOCOL 0x74726301
/* In place of a length: the text ends with a null character. */
#define TRACEREC_TERMINATED (-1L)

enum tracerec_operation {
    TRACEREC_OPERATION_BEGIN = 1,
    TRACEREC_OPERATION_END = 2,
    TRACEREC_OPERATION_CONTEXT_NUMBER = 3,
    TRACEREC_OPERATION_CONTEXT_TEXT = 4,
    TRACEREC_OPERATION_CONTEXT_END = 5,
    TRACEREC_OPERATION_ITERATION = 6,
    TRACEREC_OPERATION_PAUSE = 7,
    TRACEREC_OPERATION_RESUME = 8
};

#ifdef __cplusplus
#define TRACEREC_CAST_(type, value) reinterpret_cast<type>(value)
extern "C" {
#else
#define TRACEREC_CAST_(type, value) ((type)(value))
#endif

/* With a text as the value, `number` is its length. */
typedef void tracerec_receiver(int operation, const char *name, long name_length, const char *text, long number);

#ifdef __GNUC__
#define TRACEREC_INLINE_ __inline__ __attribute__((__always_inline__, __no_instrument_function__))
#else
#define TRACEREC_INLINE_
#endif

#if defined(__GNUC__) && defined(__linux__) && (defined(__x86_64__) || defined(__aarch64__)) && defined(__LP64__) && \
    !defined(TRACEREC_DISABLE)

/* Under a name of its own, so that <unistd.h> need not claim `read`, `pause` and others in the program. */
extern long tracerec_ask_(int, int) __asm__("fpathconf") __attribute__((__visibility__("default")));

static TRACEREC_INLINE_ void tracerec_send_(int operation, const char *name, const char *text, long number)
{
    static long answer; /* 0 until it has been asked for */
    long address = __atomic_load_n(&answer, __ATOMIC_RELAXED);
    if (__builtin_expect(address < 0, 1))
        return;
    if (address == 0) {
        int saved_errno = errno;
        address = tracerec_ask_(-1, TRACEREC_PROTOCOL);
        errno = saved_errno;
        __atomic_store_n(&answer, address, __ATOMIC_RELAXED);
    }
    if (address > 0) {
        TRACEREC_CAST_(tracerec_receiver *, address)(operation, name, TRACEREC_TERMINATED, text, number);
        /* A tail call would take the caller off the stack. */
        __asm__ __volatile__("");
    }
}

#else

static TRACEREC_INLINE_ void tracerec_send_(int operation, const char *name, const char *text, long number)
{
    (void)operation, (void)name, (void)text, (void)number;
}

#endif

/* Begins a region on the calling thread. Regions nest. */
static TRACEREC_INLINE_ void tracerec_begin(const char *name)
{
    tracerec_send_(TRACEREC_OPERATION_BEGIN, name, "", 0);
}

/* Ends the region of that name, which should be the innermost. With NULL or "" it ends any innermost one. */
static TRACEREC_INLINE_ void tracerec_end(const char *name)
{
    tracerec_send_(TRACEREC_OPERATION_END, name, "", 0);
}

/* Begins a region named like "level=3", so that each value has call paths of its own. */
static TRACEREC_INLINE_ void tracerec_context_begin(const char *key, long value)
{
    tracerec_send_(TRACEREC_OPERATION_CONTEXT_NUMBER, key, "", value);
}

/* The same for a text, as in "solver=cg". */
static TRACEREC_INLINE_ void tracerec_context_begin_text(const char *key, const char *value)
{
    tracerec_send_(TRACEREC_OPERATION_CONTEXT_TEXT, key, value, TRACEREC_TERMINATED);
}

/* Ends the key's latest value. */
static TRACEREC_INLINE_ void tracerec_context_end(const char *key)
{
    tracerec_send_(TRACEREC_OPERATION_CONTEXT_END, key, "", 0);
}

/* Marks the start of an iteration of the main loop. One thread of each process should call it. */
static TRACEREC_INLINE_ void tracerec_iteration(long number)
{
    tracerec_send_(TRACEREC_OPERATION_ITERATION, "", "", number);
}

/* Leaves the time until tracerec_resume out of the analysis, for all threads of the process. Pauses do not nest. */
static TRACEREC_INLINE_ void tracerec_pause(void)
{
    tracerec_send_(TRACEREC_OPERATION_PAUSE, "", "", 0);
}

static TRACEREC_INLINE_ void tracerec_resume(void)
{
    tracerec_send_(TRACEREC_OPERATION_RESUME, "", "", 0);
}

#ifdef __cplusplus
}

namespace tracerec
{

/* A region, or with a value a context, that lasts as long as the object. */
class scope
{
  public:
    TRACEREC_INLINE_ explicit scope(const char *name)
    {
        tracerec_begin(name);
    }

    /* A template takes any integer without a warning, and a literal 0 without ambiguity. */
    template <typename integer> TRACEREC_INLINE_ scope(const char *key, integer value)
    {
        tracerec_context_begin(key, static_cast<long>(value));
    }

    TRACEREC_INLINE_ scope(const char *key, const char *value)
    {
        tracerec_context_begin_text(key, value);
    }

    TRACEREC_INLINE_ ~scope()
    {
        tracerec_end("");
    }

  private:
    scope(const scope &);
    scope &operator=(const scope &);
};

} /* namespace tracerec */
#endif

/* TRACEREC_SCOPE("name"); is a declaration. Its region lasts to the end of the block. In C it needs GCC or Clang. */
#define TRACEREC_PASTE_(a, b) a##b
#define TRACEREC_UNIQUE_(line) TRACEREC_PASTE_(tracerec_scope_, line)
#if defined(__cplusplus)
#define TRACEREC_SCOPE(name) const ::tracerec::scope TRACEREC_UNIQUE_(__LINE__)(name)
#elif defined(__GNUC__)
static TRACEREC_INLINE_ void tracerec_scope_end_(const int *guard)
{
    (void)guard;
    tracerec_end("");
}
#define TRACEREC_SCOPE(name)                                                                             \
    const int TRACEREC_UNIQUE_(__LINE__) __attribute__((__cleanup__(tracerec_scope_end_), __unused__)) = \
        (tracerec_begin(name), 0)
#endif

#endif
