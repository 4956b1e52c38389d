"""Real runs that lack cores. Other tests load the same cores, so the kernel's own count is the yardstick."""
import os

import pytest

from commands import run
from cubes import Cube
from recordings import build, needs_recorder  # noqa: F401

CPU = min(os.sched_getaffinity(0))


def record_on_one_cpu(ranks, threads, *arguments):
    program = build("placement.c", "-O2", "-g", "-fopenmp")
    result = run("env", f"OMP_NUM_THREADS={threads}", "tracerec", "mpirun", "-n", ranks, "--bind-to", "none",
                 "taskset", "-c", CPU, program, *arguments)
    return Cube(), {int(rank): float(delay) for rank, _, delay in map(str.split, result.stdout.splitlines())}


@pytest.mark.parametrize("ranks, threads, who", [(2, 1, "ranks 0-1"), (1, 2, "threads 0-1")])
def test_threads_on_one_cpu_wait_for_as_long_as_the_kernel_says(ranks, threads, who):
    cube, delays = record_on_one_cpu(ranks, threads, 100, 1000000)
    cube.assert_fits_schema()
    assert [process["cpus"] for process in cube.data["processes"]] == [[CPU]] * ranks
    for rank, delay in delays.items():
        waited = cube.value("core_wait", "main(?! > MPI_(Init|Finalize))", rank=rank, thread=0)
        assert waited == pytest.approx(delay, rel=0.35, abs=0.1)
    finding = next(finding for finding in cube.data["findings"] if finding["metric"] == "core_wait")
    assert finding["remedy"] == "placement"
    assert finding["gain"] > cube.data["working_phase"]["duration"] / 4
    # On a machine that is very busy, the other jobs matter more.
    assert f"{who} share CPU {CPU} " in finding["text"] or f"Something else ran on CPU {CPU} " in finding["text"]


def test_sleep_is_not_waiting_for_a_core():
    cube, delays = record_on_one_cpu(1, 1, 25, "sleep")
    assert cube.value("core_wait", "main(?! > MPI_(Init|Finalize))") < 1.5 * delays[0] + 0.2
    assert cube.data["efficiency"]["running"] < 0.5
