/* Time that is lost between threads and their GPUs or other devices. */
#include <patan/pattern.h>
#include <stdlib.h>

enum {
    WAIT,
    WAIT_KERNEL,
    WAIT_COPY,
    SHORT_KERNELS,
    EXPOSED_COPIES,
    IDLE,
    IDLE_TURNS,
    IDLE_RUNTIME,
    IDLE_MPI,
    IDLE_HOST,
    UNEVEN
};

static const patan_metric metrics[] = {
    [WAIT] =
        {
            .id = "device_wait",
            .delay = "devicewait",
            .parent = "device_runtime",
            .traits = PATAN_REPORTED_BY_CAUSE,
            .name = "Wait for device",
            .meaning = "Time spent in a synchronisation, a blocking copy or another call of a GPU's runtime until the "
                       "kernels and copies that it awaits have ended.",
            .advice = "Make those kernels and copies faster. If the thread has other work, do that before it waits.",
            .diagram = "thread  -[ launch ]--[############## synchronise ]\n"
                       "stream             [===== kernel ==]\n",
        },
    [WAIT_KERNEL] =
        {
            .id = "device_wait_kernel",
            .parent = "device_wait",
            .name = "Wait for kernel",
            .meaning = "The part in which a kernel was running, or about to.",
        },
    [WAIT_COPY] =
        {
            .id = "device_wait_copy",
            .parent = "device_wait",
            .name = "Wait for copy",
            .meaning = "The part in which a copy was running, or about to.",
        },
    [SHORT_KERNELS] =
        {
            .id = "device_short_kernels",
            .parent = "device_runtime",
            .unit = PATAN_SECONDS,
            .remedy = "device",
            .name = "Kernels shorter than their launches",
            .meaning = "Time in launches that take longer than their kernels then run. The first launch on a stream "
                       "does not count, since it also loads the code.",
            .advice = "Fuse these kernels or give each more data, or launch many at once as a graph.",
            .diagram = "thread  -[######## launch ][######## launch ]\n"
                       "stream                    [=]               [=]\n",
        },
    [EXPOSED_COPIES] =
        {
            .id = "device_exposed_copies",
            .parent = "device_copies",
            .unit = PATAN_SECONDS,
            .remedy = "device",
            .name = "Copies that no kernel overlaps",
            .meaning = "Time in copies while the device runs no kernel.",
            .advice = "Keep the data on the device between kernels. Else copy from pinned memory, in parts, on another "
                      "stream than the kernels'.",
            .diagram = "stream 0  [#### copy ][== kernel ==]\n"
                       "stream 1                   [ copy   #### ]\n",
        },
    [IDLE] =
        {
            .id = "device_idle",
            .unit = PATAN_SECONDS,
            .name = "Device idles",
            .meaning = "Time in which a device ran no kernel or copy, at the call path of the thread that gave it its "
                       "next work. "
                       "Several devices that idle for one thread count once.",
            .diagram = "thread  -[ synchronise ]## compute ##[ launch ]--\n"
                       "stream  == kernel ====]                      [== kernel\n",
        },
    [IDLE_TURNS] =
        {
            .id = "device_idle_turns",
            .parent = "device_idle",
            .unit = PATAN_SECONDS,
            .traits = PATAN_LEAVES_DEVICE_IDLE,
            .remedy = "device",
            .name = "Devices take turns",
            .meaning =
                "The part in which the thread waited for what it had given another device since this one fell idle.",
            .advice = "Give all devices their work before you wait for any, or drive each from a thread of its own.",
        },
    [IDLE_RUNTIME] =
        {
            .id = "device_idle_runtime",
            .parent = "device_idle",
            .unit = PATAN_SECONDS,
            .traits = PATAN_LEAVES_DEVICE_IDLE,
            .remedy = "device",
            .name = "Slow calls of the GPU runtime",
            .meaning = "The part in which the thread was in the runtime: to start it, to allocate, to launch, or for "
                       "work that the trace does not show on a stream, such as clearing memory.",
            .advice = "Make these calls less often: allocate, clear and copy once, and synchronise only where the host "
                      "needs a result. What starting the runtime takes matters less in a longer run.",
        },
    [IDLE_MPI] =
        {
            .id = "device_idle_mpi",
            .parent = "device_idle",
            .unit = PATAN_SECONDS,
            .traits = PATAN_LEAVES_DEVICE_IDLE,
            .remedy = "device",
            .name = "Device idles during MPI",
            .meaning = "The part in which the thread was in MPI.",
            .advice = "Launch the kernels that do not need these messages before the call, and wait for them after it.",
        },
    [IDLE_HOST] =
        {
            .id = "device_idle_host",
            .parent = "device_idle",
            .unit = PATAN_SECONDS,
            .traits = PATAN_LEAVES_DEVICE_IDLE,
            .remedy = "device",
            .name = "Device idles during host code",
            .meaning = "The part in which the thread ran the program's own code, with its threading and file access.",
            .advice = "Move this code to the device, or launch the next kernels before it and wait for them after it.",
        },
    [UNEVEN] =
        {
            .id = "device_imbalance",
            .unit = PATAN_SECONDS,
            .name = "Uneven devices",
            .meaning = "The time by which a kernel runs longer on a device than on average on the devices that run it.",
            .diagram = "device 0  [=========#####]\n"
                       "device 1  [====]   ^ mean\n",
        },
};

struct state {
    bool has_run_kernel;
};

static void on_run(patan_context *context, const patan_device *run)
{
    struct state *state = context->state;
    if (run->kind != PATAN_KERNEL) {
        patan_charge(context, EXPOSED_COPIES, run->call, run->from, run->until - run->kernel_time);
        return;
    }
    /* A launch that returns only after its kernel may be long for that very reason. */
    const patan_call *launch = run->launch;
    patan_time length = run->until - run->from;
    if (state->has_run_kernel && launch &&
        launch->leave - launch->enter > (launch->leave >= run->until ? 2 * length : length))
        patan_charge(context, SHORT_KERNELS, launch, launch->enter, launch->leave);
    state->has_run_kernel = true;
}

static void on_idle(patan_context *context, const patan_device *idle)
{
    const patan_callpath *callpath = patan_callpath_at(context, idle->call->callpath);
    patan_paradigm paradigm = callpath ? callpath->paradigm : PATAN_USER;
    patan_charge(context, IDLE, idle->call, idle->from, idle->until);
    bool awaits_other =
        idle->operation && patan_location_at(context, idle->operation->location)->device != idle->device;
    /* A device that only finished before the others did not take turns with them. */
    if (awaits_other && (idle->launch ? idle->launch->enter : idle->operation->enter) >= idle->idle_since)
        patan_charge(context, IDLE_TURNS, idle->call, idle->from, idle->until);
    else if (!awaits_other && paradigm != PATAN_RECORDER)
        patan_charge(context,
                     paradigm == PATAN_DEVICE ? IDLE_RUNTIME
                     : paradigm == PATAN_MPI  ? IDLE_MPI
                                              : IDLE_HOST,
                     idle->call, idle->from, idle->until);
}

static void on_device(patan_context *context, const patan_device *device)
{
    if (device->state == PATAN_DEVICE_RUNS) {
        on_run(context, device);
    } else if (device->state == PATAN_DEVICE_IDLES) {
        on_idle(context, device);
    } else if (device->state == PATAN_THREAD_WAITS) {
        patan_wait(context, WAIT, device->call, device->from, device->until, device->operation);
        patan_wait(context, device->kind == PATAN_KERNEL ? WAIT_KERNEL : WAIT_COPY, device->call, device->from,
                   device->until, device->operation);
    }
}

/* A device's excess goes to its streams by their shares. */
static void on_profile(patan_context *context, const patan_profile *profile)
{
    if (patan_callpath_at(context, profile->callpath)->paradigm != PATAN_DEVICE)
        return;
    const int64_t *times = patan_values(context, "device_kernels");
    int64_t *by_device = calloc(context->location_count, sizeof *by_device), sum = 0, runners = 0;
    for (uint32_t i = 0; by_device && i < context->location_count; i++) {
        uint32_t device = patan_location_at(context, i)->device;
        if (times[i] && device != PATAN_NONE) {
            runners += !by_device[device];
            by_device[device] += times[i];
            sum += times[i];
        }
    }
    for (uint32_t i = 0; runners && i < context->location_count; i++) {
        uint32_t device = patan_location_at(context, i)->device;
        if (times[i] && device != PATAN_NONE && by_device[device] > sum / runners)
            patan_add_at(context, UNEVEN, i,
                         (int64_t)((__int128)(by_device[device] - sum / runners) * times[i] / by_device[device]));
    }
    free(by_device);
}

PATAN_MODULE(metrics, .state_size = sizeof(struct state), .profile = on_profile, .device = on_device);
