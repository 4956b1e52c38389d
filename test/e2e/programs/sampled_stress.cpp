/*
 * Threads that allocate, throw, load a library, fork and sleep, 100 times over: sampled_stress LIBRARY [storm].
 * The same source makes the library. In a storm, a timer of the program's raises the sampler's signal far more often
 * than the kernel's tick would.
 */
#include <cassert>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <dlfcn.h>
#include <map>
#include <stdexcept>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

extern "C" unsigned long scramble(unsigned long value)
{
    for (int i = 0; i < 20000; i++)
        value = value * 6364136223846793005UL + (value >> 40);
    return value;
}

static const char *library;
static bool has_storm;

static __attribute__((noinline)) unsigned long allocate(unsigned long value)
{
    std::map<unsigned long, std::string> texts;
    for (unsigned long i = 0; i < 1500; i++)
        texts[(value + i * 7919) % 1009] = std::string(i % 700, 'x');
    return value + texts.begin()->second.size();
}

static __attribute__((noinline)) unsigned long throw_and_catch(unsigned long value)
{
    for (int i = 0; i < 150; i++) {
        try {
            throw std::runtime_error(std::to_string(value));
        } catch (const std::exception &error) {
            value += error.what()[0];
        }
    }
    return value;
}

static __attribute__((noinline)) unsigned long load(unsigned long value)
{
    for (int i = 0; i < 16; i++) {
        void *handle = dlopen(library, RTLD_LAZY);
        assert(handle);
        value = reinterpret_cast<decltype(&scramble)>(dlsym(handle, "scramble"))(value);
        dlclose(handle);
    }
    return value;
}

static __attribute__((noinline)) unsigned long fork_and_sleep(unsigned long value)
{
    pid_t child = fork();
    if (child == 0)
        _exit(static_cast<int>(scramble(value) % 100));
    int status = 0;
    assert(waitpid(child, &status, 0) == child && WIFEXITED(status) && usleep(500) == 0);
    return value + WEXITSTATUS(status);
}

static void work(unsigned long *value)
{
    timer_t storm = nullptr;
    if (has_storm) {
        sigevent event = {};
        event.sigev_signo = __SIGRTMIN;
        event.sigev_notify = SIGEV_THREAD_ID;
        event._sigev_un._tid = gettid();
        /* The first signal comes at any time, or it would always miss the same first part of the work. */
        itimerspec often = {{0, 300000}, {0, static_cast<long>(1 + *value % 300000)}};
        assert(timer_create(CLOCK_MONOTONIC, &event, &storm) == 0 && timer_settime(storm, 0, &often, nullptr) == 0);
    }
    *value = load(throw_and_catch(allocate(*value)));
    if (has_storm)
        timer_delete(storm);
    *value = fork_and_sleep(*value);
}

int main(int argc, char **argv)
{
    library = argv[1];
    has_storm = argc > 2;
    unsigned long values[] = {1, 2, 3};
    for (int round = 0; round < 100; round++) {
        std::thread first(work, &values[0]), second(work, &values[1]);
        work(&values[2]);
        first.join();
        second.join();
    }
    printf("%lu %lu %lu\n", values[0], values[1], values[2]);
}
