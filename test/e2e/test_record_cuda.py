"""Recording CUDA on a real GPU."""
import importlib.util
import os
import sys

import pytest

from commands import run
from gpus import GpuTrace, stream_of
from recordings import PROGRAMS, build, needs_recorder  # noqa: F401

FLAGS = ("-O2", "-g", "-arch=native", "-Xcompiler", "-fno-optimize-sibling-calls")


@pytest.fixture(scope="module", autouse=True)
def needs_gpu():
    if not os.path.exists("/dev/nvidiactl"):
        pytest.skip("needs an NVIDIA GPU")


@pytest.fixture(scope="module")
def gpu(tmp_path_factory):
    return build("gpu.cu", *FLAGS, output=tmp_path_factory.mktemp("gpu") / "gpu", compiler="nvcc")


def record(*command, warning=None, **options):
    result = run("tracerec", *command, **options)
    assert warning in result.stderr if warning else "warning" not in result.stderr, result.stderr
    return GpuTrace(result=result)


def test_kernels_take_as_long_as_events_say(gpu):
    trace = record(gpu, "timed")
    measured = [int(line) for line in trace.result.stdout.split()]
    kernels = trace.kernels("physics::advect<long>")[1:]
    assert [kernel.duration for kernel in kernels] == pytest.approx(measured, rel=0.02)
    trace.check_launches()
    for kernel, wait, mark in zip(kernels, trace.named("cuEventSynchronize"), trace.named("cuEventRecord")[1::2]):
        assert kernel.end.time <= wait.end.time
        assert wait.end.attributes["CUDA_EVENT_REF"] == mark.end.attributes["CUDA_EVENT_REF"]
        assert stream_of(mark.end) == kernel.begin.location


@pytest.mark.parametrize("flags", [(), ("-cudart", "shared"), ("-O0",), ("-default-stream", "per-thread")])
def test_copies_and_the_paths_that_launch_them(flags):
    trace = record(build("gpu.cu", *FLAGS[2 * ("-O0" in flags):], "-g", *flags, compiler="nvcc"), "copies")
    assert trace.result.stdout == "42\n"
    assert [operation.name for operation in trace.operations] == \
        ["[memset]", "RMA_GET", "increment", "RMA_GET", "RMA_PUT"]
    assert [(copy.begin["Bytes"], copy.begin["Remote"]) for copy in trace.kernels("RMA")] == \
        [(1 << 20, 0), (1 << 19, 1), (1 << 18, 0)]
    trace.check_launches()
    paths = [trace.launches[operation.launch].begin.path[:-1] for operation in trace.operations]
    assert paths.pop(2) in (("main", "copies()"), ("main", "copies()", "increment(int*)"))
    assert set(paths) == {("main", "copies()")}
    assert trace.operations[-1].end.time <= trace.named("cuMemcpyDtoH")[0].end.time


def test_streams_still_overlap(gpu):
    trace = record(gpu, "streams")
    left, right, last = trace.operations
    assert left.begin.location == last.begin.location != right.begin.location
    assert right.begin.time < left.end.time and right.end.time <= last.begin.time
    assert [stream_of(call.end) for call in trace.named("cuStreamWaitEvent")] == \
        [right.begin.location, left.begin.location]
    trace.check_launches()
    trace.check_waits("cuStreamSynchronize")
    definitions = run("otf2-print", "-G", "trace.otf2").stdout
    assert '"non-blocking"' in definitions and '"blocking"' in definitions and '"NVIDIA ' in definitions


def test_a_graphs_kernels_belong_to_its_launch_and_not_to_its_capture(gpu):
    trace = record(gpu, "graph")
    assert sorted(kernel.duration / 1e6 for kernel in trace.operations) == \
        pytest.approx([10, 10, 20, 20, 30, 30], rel=0.02)
    assert [call.name for call in trace.launches.values()] == ["cuGraphLaunch"] * 2
    trace.check_launches()


def test_polls_are_folded_and_counted(gpu):
    trace = record(gpu, "polling")
    queries = trace.named("cuStreamQuery")
    assert sum(int(query.end.attributes.get("polls", 0)) for query in queries) == int(trace.result.stdout) > 1000
    assert len(queries) < 200 and "polls" not in queries[-1].end.attributes


def test_threads_with_a_stream_each(gpu):
    trace = record(gpu, "threads")
    assert len(trace.operations) == 2000
    assert len({(call.begin.location, stream_of(call.begin)) for call in trace.launches.values()}) == 4
    assert len({operation.begin.location for operation in trace.operations}) == 4
    trace.check_launches()
    trace.check_waits("cuStreamSynchronize")


@pytest.mark.parametrize("options", [(), ("--enter-leave",)])
def test_the_clocks_stay_together(gpu, options):
    trace = record(*options, gpu, "steps")
    assert len(trace.operations) == 30000
    trace.check_launches()
    trace.check_waits("cuStreamSynchronize")


@pytest.mark.parametrize("case", ["reset", "forking"])
def test_nothing_is_lost_or_doubled(gpu, case):
    trace = record(gpu, case)
    assert len(trace.operations) == 5
    trace.check_launches()
    if case == "reset":
        wait, = trace.named("cuCtxSynchronize")
        assert wait.begin.path[:-1] == ("main", "cudaFinish()") and wait.end.attributes["device"] == "0"


def test_a_kernel_that_outlasts_the_program_is_said_to_be_missing(gpu):
    assert len(record(gpu, "unfinished", warning="had not finished").operations) == 3


def test_a_killed_process_keeps_all_but_its_last_kernels(gpu):
    trace = record(gpu, "killed", warning="the last kernels and copies may be missing", status=128 + 9)
    assert len(trace.named("cuLaunchKernel")) == 10000
    assert 9000 < len(trace.operations) <= 10000


def test_what_is_not_recorded_is_said(gpu):
    for options, environment, reason in [(["--no-cuda"], {}, "--no-cuda"),
                                         ([], {"CUDA_INJECTION64_PATH": "libm.so.6"}, "names another tool")]:
        trace = record(*options, gpu, "copies", warning=reason, env=os.environ | environment)
        assert trace.result.stdout == "42\n" and not trace.streams and not trace.calls


@pytest.mark.parametrize("launch", [("tracerec", "mpirun", "-n", 2), ("mpirun", "-n", 2, "tracerec")])
def test_ranks(launch):
    program = build("gpu.cu", *FLAGS, "-DWITH_MPI", "-ccbin", "mpicxx", compiler="nvcc")
    assert run(*launch, program, "ranks").stdout == "51\n"
    trace = GpuTrace()
    trace.check_launches()
    trace.check_matching()
    slow = [kernel.duration for kernel in trace.kernels("advect") if kernel.begin.rank == 1]
    assert len(slow) == 25 and min(slow) > 39e6


@pytest.mark.parametrize("case, module", [("torch", "torch"), ("cupy", "cupy"), ("profiled", "torch")])
def test_frameworks_give_the_same_results(case, module):
    if not importlib.util.find_spec(module):
        pytest.skip(f"needs an NVIDIA GPU and {module}")
    command = sys.executable, PROGRAMS / "gpu_frameworks.py", case, 3
    result = run("tracerec", *command)
    assert result.stdout.split()[0] == run(*command).stdout.split()[0] != 0.0.hex()
    assert ("a profiler of its own" in result.stderr) == (case == "profiled"), result.stderr
    trace = GpuTrace()
    assert len(trace.operations) > (0 if case == "profiled" else 20)
    trace.check_launches()
