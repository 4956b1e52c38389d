#include "recorder/inject/loader/gpu_runtimes.h"

#include "recorder/inject/loader/name_pattern.h"

#include <limits.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/*
 * The vendors' numerical libraries belong to their runtimes, so that the call that is shown is the program's own. A
 * runtime without functions reaches its device through another.
 */
static const struct gpu_runtime runtimes[] = {
    {"CUDA",
     LIST("libcuda", "libcudart", "libcupti", "libcudafor*", "libnvrtc", "libnvJitLink", "libnvidia-ptxjitcompiler",
          "libcublas", "libcublasLt", "libcufft", "libcurand", "libcusolver", "libcusparse", "libcudnn*", "libnccl"),
     LIST("cuInit", "cuGetProcAddress*", "cuDevicePrimaryCtxRetain", "cuLaunchKernel", "cuCtxSynchronize",
          "cuStreamSynchronize", "cudaMalloc", "cudaLaunchKernel", "cudaDeviceSynchronize", "cudaStreamSynchronize")},
    {"HIP",
     LIST("libamdhip64", "libhiprtc", "libhipblas", "libhipblaslt", "libhipfft", "librocblas", "librocfft",
          "librocsolver", "librocsparse", "libMIOpen", "librccl"),
     LIST("hipMalloc", "hipLaunchKernel", "hipModuleLaunchKernel", "hipDeviceSynchronize", "hipStreamSynchronize")},
    {"ROCm's HSA", LIST("libhsa-runtime64", "libhsakmt"), LIST("hsa_queue_create", "hsa_amd_memory_async_copy")},
    {"OpenCL",
     LIST("libOpenCL", "libnvidia-opencl", "libamdocl64", "libigdrcl*", "libintelocl", "libpocl", "libpocl-devices-*",
          "libRusticlOpenCL", "libMesaOpenCL"),
     LIST("clCreateCommandQueue*", "clEnqueueNDRangeKernel", "clFinish")},
    {"Level Zero", LIST("libze_loader", "libze_intel_gpu*"),
     LIST("zeCommandListAppendLaunchKernel", "zeCommandQueueExecuteCommandLists", "zeEventHostSynchronize")},
    {"SYCL",
     LIST("libsycl", "libur_loader", "libur_adapter_*", "libpi_level_zero", "libpi_opencl", "libpi_cuda", "libpi_hip",
          "libacpp-rt", "libhipSYCL-rt"),
     LIST(NULL)},
    {"OpenMP offloading", LIST("libomptarget", "libomptarget.rtl.*"),
     LIST("__tgt_rtl_run_target_*", "__tgt_rtl_launch_kernel")},
    /* GCC's, Cray's and NVIDIA's compilers have one library for both. NVIDIA's libacchost serves CPUs too. */
    {"OpenMP or OpenACC offloading",
     LIST("libgomp-plugin-*", "libcrayacc*", "libaccdevice", "libaccdevaux*", "libacccuda*", "libcudadevice"),
     LIST("GOMP_OFFLOAD_init_device")},
};

static bool list_matches(const char *const *patterns, const char *name)
{
    while (*patterns && !name_matches(name, *patterns))
        patterns++;
    return *patterns;
}

/* "libcudart-9335f6a2.so.12" has the stem "libcudart". A wheel that was repaired twice has two hashes. */
static size_t stem_length(const char *file_name)
{
    enum { HASH_LENGTH = 8 };
    const char *end = strstr(file_name, ".so");
    while (end && end - file_name > HASH_LENGTH && end[-HASH_LENGTH - 1] == '-' &&
           strspn(end - HASH_LENGTH, "0123456789abcdef") == HASH_LENGTH)
        end -= HASH_LENGTH + 1;
    return end ? (size_t)(end - file_name) : 0;
}

const struct gpu_runtime *gpu_runtime_of_library(const char *file_name)
{
    char stem[NAME_MAX + 1] = "";
    size_t length = stem_length(file_name);
    memcpy(stem, file_name, length < sizeof stem ? length : 0);
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        if (list_matches(runtimes[i].libraries, stem))
            return &runtimes[i];
    return NULL;
}

bool gpu_function_shows_use(const struct gpu_runtime *runtime, const char *function)
{
    return list_matches(runtime->functions, function);
}

/* A build for GPUs registers its kernels as it starts, and many a library asks which devices there are. */
bool gpu_function_only_prepares(const char *function)
{
    static const char *const parts[] = {"register",    "init",        "version",      "getdevice",
                                        "deviceget",   "getplatform", "driverget",    "getextension",
                                        "num_devices", "get_devices", "get_platform", "getprocaddress"};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (strcasestr(function, parts[i]))
            return true;
    return false;
}
