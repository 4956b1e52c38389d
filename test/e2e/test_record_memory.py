"""The recorded program's memory: its peak, its course, the findings, and the limits."""
import re
import subprocess
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from jobs import script
from recordings import Trace, build, needs_recorder  # noqa: F401

MB = 1000 * 1000
SHORTAGE = "may have ended for lack of memory: "


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return build("memory_use.c", output=tmp_path_factory.mktemp("memory") / "app")


def troubles(cube):
    return {finding["memory"]: finding for finding in cube.data["findings"] if finding["remedy"] == "memory"}


def test_a_peak_that_is_soon_freed_is_the_kernels_and_makes_a_finding(app):
    printed = run("tracerec", "mpirun", "-n", 2, app, "gather").stdout
    cube = Cube()
    cube.assert_fits_schema()
    first, second = cube.data["processes"]
    assert first["peak_memory"] == pytest.approx(int(re.search(r"^0 (\d+)", printed, re.M)[1]), rel=0.02)
    assert first["memory_course"]["bytes"][-1] < 100 * MB > second["peak_memory"]
    assert [(name, finding["ranks"], finding["gain"]) for name, finding in troubles(cube).items()] == [
        ("imbalance", [0], 0)]
    assert "Memory is uneven: rank 0" in cube.summary and "healthy" not in cube.summary
    assert run("patan", "cube.json").stdout == cube.summary.replace("trace.otf2", "cube.json")


@pytest.mark.parametrize("options", [[], ["--sample", "0", "--enter-leave"]])
def test_a_leak_is_steady_growth(app, options):
    run("tracerec", *options, "mpirun", "-n", 2, app, "leak")
    assert {event.location for event in Trace().memory} == {0, 1}
    cube = Cube()
    course = cube.data["processes"][1]["memory_course"]["bytes"]
    assert max(course) - min(course) == pytest.approx(120 * MB, rel=0.25)
    assert troubles(cube)["growth"]["ranks"] == [1]


def test_filling_an_array_is_not(app):
    run("tracerec", "mpirun", "-n", 2, app, "fill")
    cube = Cube()
    assert cube.data["processes"][1]["peak_memory"] > 120 * MB and "growth" not in troubles(cube)


def test_a_killed_process_has_its_peak_and_is_not_said_to_lack_memory(app):
    result = run("tracerec", "mpirun", "-n", 2, app, "killed", status=137)
    cube = Cube()
    assert all(195 * MB < process["peak_memory"] < 300 * MB for process in cube.data["processes"])
    assert "did not exit normally" in result.stderr and SHORTAGE not in result.stderr and not troubles(cube)


@pytest.mark.parametrize("option", ["-v", "-d"])
def test_a_program_that_fails_at_a_ulimit_is_told_so(app, option):
    limited = script("limited", f'ulimit {option} 2000000 && exec "$@"')
    result = run("tracerec", "mpirun", "-n", 1, limited, app, "exhaust", status=3)
    sentence = re.search(SHORTAGE + rf"rank 0 had allocated 2.0\d GB, and ulimit {option} allows 2.05 GB",
                         result.stderr)
    assert sentence and sentence[0] in troubles(Cube())["limit"]["text"]


def pretending(setup):
    """A command's prefix, after which the kernel's files about limits are those that `setup` mounts."""
    if subprocess.run(["unshare", "-m", "mount", "-t", "tmpfs", "none", "."], capture_output=True).returncode != 0:
        pytest.skip("may not mount")
    return ["unshare", "-m", script("pretend", f'{setup} && exec "$@"')]


def in_cgroup(file, limit):
    """The limit is the job's, and the cgroups beneath it have none."""
    root = Path("cgroups" + ("" if file == "memory.max" else "/memory"))
    (root / "job/step").mkdir(parents=True)
    (root / "job" / file).write_text(f"{limit}\n")
    (root / "job/step" / file).write_text("max\n" if file == "memory.max" else f"{2**63 - 4096}\n")
    Path("membership").write_text("0::/job/step\n" if file == "memory.max" else "5:cpu:/\n4:memory:/job/step\n0::/\n")
    return pretending("mount --bind cgroups /sys/fs/cgroup && mount --bind membership /proc/$$/cgroup")


@pytest.mark.parametrize("file", ["memory.max", "memory.limit_in_bytes"])
def test_ranks_that_are_killed_near_their_common_cgroups_limit_are_told_so(app, file):
    result = run("tracerec", "mpirun", "-n", 2, *in_cgroup(file, 440 * MB), app, "killed", status=137)
    assert re.search(SHORTAGE + r"2 ranks on \S+ held 4\d\d MB, and the job's cgroup allows 440 MB", result.stderr)
    cube = Cube()
    assert troubles(cube)["limit"]["ranks"] == [0, 1] and SHORTAGE in cube.summary


@pytest.mark.parametrize("scenario, limit", [("killed", 800 * MB), ("gather", 210 * MB)])
def test_a_kill_far_from_the_limit_and_a_good_end_near_it_are_not(app, scenario, limit):
    result = run("tracerec", "mpirun", "-n", 2, *in_cgroup("memory.max", limit), app, scenario, status=None)
    assert SHORTAGE not in result.stderr and "limit" not in troubles(Cube())


def test_a_kill_on_a_full_node_is_told_so(app):
    Path("meminfo").write_text("MemTotal: 8000000 kB\nMemFree: 1000 kB\nMemAvailable: 100000 kB\n")
    full = pretending("mount --bind meminfo /proc/meminfo")
    result = run("tracerec", "mpirun", "-n", 2, *full, app, "killed", status=137)
    assert re.search(SHORTAGE + r"8.09 GB of the 8.19 GB of node \S+ were in use, 4\d\d MB of them by 2 ranks",
                     result.stderr)
