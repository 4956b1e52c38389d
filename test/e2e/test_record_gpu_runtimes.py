"""A program that uses a GPU is never passed off as understood, and one that merely loads a runtime is left in peace."""
import re
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import FLAGS, build, needs_recorder  # noqa: F401

SHARED = (*FLAGS, "-shared", "-fPIC", "-pthread")


def stand_in(library="libcuda.so.1", call="cuStreamSynchronize"):
    return build("gpu_stand_in.c", *SHARED, f"-DCALL={call}", output=library, compiler="cc")


def steps(library="libcuda.so.1", call="cuStreamSynchronize", mpi_calls=None):
    mpi = [] if mpi_calls is None else [f"-DWITH_MPI={mpi_calls}"]
    return build("gpu_steps.c", *FLAGS, f"-DCALL={call}", *mpi, "-Wl,--no-as-needed", stand_in(library, call),
                 compiler="mpicc" if mpi else "cc")


def compile_text(output, source, *flags):
    Path("source.c").write_text(source)
    run("cc", *FLAGS, "source.c", "-o", output, "-Wl,--no-as-needed", *flags)
    return Path(output).absolute()


def record_gpu(*command, runtime="CUDA"):
    sentence = f"the program used {runtime}, and tracerec does not record GPUs"
    assert run("tracerec", *command).stderr.count(sentence) == 1
    cube = Cube()
    cube.summary = " ".join(cube.summary.split())
    assert sum(sentence in warning for warning in cube.warnings) == 1 and "healthy" not in cube.summary
    return cube


def record_without_gpu(*command):
    assert "GPU" not in run("tracerec", *command).stderr
    cube = Cube()
    assert "GPU" not in cube.summary + cube.stderr and cube.value("device_runtime") == 0
    return cube


@pytest.mark.parametrize("library, call, runtime", [
    ("libcuda.so.1", "cuInit", "CUDA"),
    ("libcudart-9335f6a2.so.12", "cudaMalloc", "CUDA"),
    ("libamdhip64.so.6", "hipMalloc", "HIP"),
    ("libhsa-runtime64.so.1", "hsa_queue_create", "ROCm's HSA"),
    ("libOpenCL.so.1", "clCreateCommandQueueWithProperties", "OpenCL"),
    ("libze_loader.so.1", "zeCommandListAppendLaunchKernel", "Level Zero"),
    ("libomptarget.rtl.amdgpu.so.17", "__tgt_rtl_launch_kernel", "OpenMP offloading"),
    ("libgomp-plugin-nvptx.so.1", "GOMP_OFFLOAD_init_device", "OpenMP or OpenACC offloading")])
def test_one_short_call_names_the_runtime(library, call, runtime):
    record_gpu(steps(library, call), 1, 0, "none", runtime=runtime)


def test_samples_reveal_a_runtime_whose_call_is_not_intercepted():
    cube = record_gpu(steps("libsycl.so.8", "queue_wait"), 1, 300, "spin", runtime="SYCL")
    assert cube.value("device_runtime", "offload > .*queue_wait$") > 0.1


@pytest.mark.parametrize("way", ["spin", "condition", "semaphore", "futex", "poll", "sleep", "read", "helper"])
def test_time_inside_the_runtime_is_not_computation(way):
    cube = record_gpu(steps(), 3, 100, way)
    assert cube.value("device_runtime", "main > .*offload > .*cuStreamSynchronize$") > 0.2
    assert cube.value("comp", "cuStream") == cube.value("pthread_time") == cube.value("sleep") == 0
    assert not [path for path in cube.paths if re.search(r"cuStreamSynchronize > (?!\(off the CPU\))", path)]
    assert len(cube.data["locations"]) == 1
    assert re.search(r"runtime of CUDA, most in `cuStreamSynchronize` \(gpu_steps.c:\d+\) from `offload`", cube.summary)
    assert "fficiency " not in cube.summary and not [found for found in cube.data["findings"]
                                                     if found["remedy"] == "speed_up"]
    cube.assert_fits_schema()


def test_the_programs_own_waiting_stays_its_own():
    program = compile_text("waits", "#include <poll.h>\nint cuInit(const char *, int);\n"
                                    'int main(void) { return cuInit("none", 0) + poll(0, 0, 200); }',
                           stand_in(call="cuInit"))
    assert record_gpu(program).value("off_cpu") > 0.19


def test_a_runtimes_file_access_does_not_make_the_time_after_it_overhead():
    runtime = compile_text("libcuda.so.1", '#include <stdio.h>\nint cuInit(void) { return !fopen("source.c", "r"); }',
                           *SHARED)
    program = compile_text("late", "#include <stdio.h>\n#include <unistd.h>\nint cuInit(void);\n"
                                   'int main(void) { return cuInit() + usleep(200000) + !fopen("source.c", "r"); }',
                           runtime)
    assert record_gpu(program).value("sleep") > 0.19


@pytest.mark.parametrize("options, mpi_calls", [([], 0), (["--budget", "1MB"], 30000), (["--data"], 0)])
def test_a_rank_that_is_late_from_the_runtime(options, mpi_calls):
    cube = record_gpu(*options, "mpirun", "-n", 2, steps(mpi_calls=mpi_calls), 20, 20, "spin", "poll")
    assert ("under a budget" in cube.summary) == bool(mpi_calls)
    assert not (mpi_calls and [found for found in cube.data["findings"]
                               if found["remedy"] == "device" and "trend" in found])
    assert cube.value("device_runtime", "cuStreamSynchronize$", rank=0) > 0.55
    assert [found["ranks"] for found in cube.data["findings"] if found["remedy"] == "device"] == [[0]]


@pytest.mark.parametrize("options", [["--sample", 0], ["--enter-leave"]])
def test_without_samples_the_computation_is_in_doubt(options):
    cube = record_gpu(*options, "mpirun", "-n", 2, steps(mpi_calls=0), 5, 50, "poll")
    assert "any waiting for it counts as computation" in cube.summary and "fficiency " not in cube.summary
    assert "Move some of this work" not in cube.summary


def test_a_scaling_study_doubts_the_efficiencies():
    for ranks in 1, 2:
        run("tracerec", "-o", f"run{ranks}.otf2", "mpirun", "-n", ranks, steps(mpi_calls=0), 5, 50, "poll")
    assert "only the times hold" in " ".join(run("patan", "--scaling", "run1.otf2", "run2.otf2").stdout.split())


def test_cudas_runtime_inside_the_program():
    source = """int cuCtxSynchronize(const char *, int);
        #define FUNCTION __attribute__((noinline)) int
        FUNCTION __cudart1060(void) { return cuCtxSynchronize("poll", 200); }
        FUNCTION cudaDeviceSynchronize(void) { return __cudart1060(); }
        int main(void) { return cudaDeviceSynchronize(); }"""
    cube = record_gpu(compile_text("static", source, stand_in(call="cuCtxSynchronize")))
    assert cube.value("device_runtime", "main > cudaDeviceSynchronize$") > 0.19


def test_a_runtime_that_python_loads_and_uses():
    script = f"import ctypes\ndef train():\n    ctypes.CDLL('{stand_in()}').cuStreamSynchronize(b'poll', 200)\ntrain()"
    assert record_gpu("/usr/bin/python3", "-c", script).value("device_runtime", "train > .*cuStreamSync") > 0.19


def test_a_runtime_that_is_only_loaded():
    assert record_without_gpu(steps(), 50, 0).value("comp") > 0.09


@pytest.mark.parametrize("library, call", [
    ("libsolver.so", "cuStreamSynchronize"), ("libcudata.so.1", "cuInit"), ("libOpenCL.so.1", "clGetPlatformIDs"),
    ("libcudart.so.12", "__cudaRegisterFatBinary")])
def test_a_like_name_or_a_search_for_devices_is_no_use(library, call):
    assert record_without_gpu(steps(library, call), 1, 200, "spin").value("comp", call) > 0.1


@pytest.mark.parametrize("library, start", [("libucp.so.0", ""), ("libwheel.so", "__attribute__((constructor))")])
def test_use_by_mpi_or_by_a_constructor_is_not_the_programs(library, start):
    user = compile_text(library, f'int cuInit(const char *, int);\n{start} void probe(void) {{ cuInit("spin", 50); }}',
                        *SHARED, stand_in(call="cuInit"))
    call = "" if start else "probe();"
    record_without_gpu(compile_text("cpu", f"void probe(void);\nint main(void) {{ {call} }}", user))
