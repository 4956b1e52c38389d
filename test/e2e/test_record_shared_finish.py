"""--finish in each of a launcher's processes."""
import os
import re
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from jobs import wait_until
from recordings import build, needs_recorder  # noqa: F401
from test_record_clocks import finish_with_clock, journals, offsets  # noqa: F401

FINISH = ("tracerec", "--finish", "trace.otf2")


def record_journals(folder, ranks, program, *flags):
    run("tracerec", "--no-finish", "mpirun", "-n", ranks, build(program, *flags, output=folder / "app"), cwd=folder)
    return folder / "trace.journal"


@pytest.fixture(scope="module")
def advanced(tmp_path_factory):
    return record_journals(tmp_path_factory.mktemp("advanced"), 3, "advanced.c")


def contents(folder):
    """Each location's events and the number of definitions of each kind, without the ids."""
    anchor = Path(folder) / "trace.otf2"
    kinds = sorted(re.findall(r"^[A-Z_]+ ", run("otf2-print", "-Werror", "-G", anchor).stdout, re.M))
    events = re.split(r"\n(?=[A-Z])", re.sub(r"<\d+>", "", run("otf2-print", "-Werror", anchor).stdout))
    return kinds, sorted(events)


def finish_alone(journal, *options):
    shutil.copytree(journal, "alone/trace.journal")
    return run(*FINISH, *options, cwd="alone")


def task(rank, size, *options, step=0, **more):
    """One of srun's tasks, which leaves the others running when it fails."""
    place = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": str(step), "SLURM_PROCID": str(rank),
             "SLURM_STEP_NUM_TASKS": str(size)}
    return subprocess.Popen([*FINISH, *options], env=os.environ | place, stderr=subprocess.PIPE, text=True, **more)


def outcome(tasks):
    lines = "".join(process.communicate(timeout=100)[1] for process in tasks).splitlines()
    return sorted(process.returncode for process in tasks), lines


def assert_can_be_completed(journal, step):
    assert not Path("trace.otf2").exists()
    statuses, _ = outcome([task(rank, 2, step=step) for rank in range(2)])
    finish_alone(journal)
    assert statuses == [0, 0] and contents(".") == contents("alone")


@pytest.mark.parametrize("processes, options", [(2, []), (5, []), (3, ["--enter-leave"])])
def test_any_number_of_processes_writes_what_one_does(advanced, processes, options):
    alone = finish_alone(advanced, *options)
    shutil.copytree(advanced, "trace.journal")
    together = run("mpirun", "-n", processes, *FINISH, *options)
    assert re.sub("events.*", "", together.stderr) == re.sub("events.*", "", alone.stderr)
    assert sorted(os.listdir()) == ["alone", "trace", "trace.def", "trace.otf2"]
    assert contents(".") == contents("alone")
    cubes = Cube("trace.otf2"), Cube("alone/trace.otf2")
    for call in ("MPI_Win_fence$", "MPI_File_close$", "MPI_Wait$"):
        joined, expected = (cube.value("visits", call, rank=1) for cube in cubes)
        assert joined == expected > 0
    assert cubes[0].data["warnings"] == cubes[1].data["warnings"]


def test_teams_of_threads_are_joined(tmp_path_factory):
    journal = record_journals(tmp_path_factory.mktemp("hybrid"), 2, "hybrid.c", "-g", "-O1", "-fopenmp")
    shutil.copytree(journal, "trace.journal")
    assert_can_be_completed(journal, step=0)


def test_clocks_are_fitted_across_shares(journals):  # noqa: F811
    finish_with_clock(journals, 3 * 10**9, 800e-6)
    expected = offsets()
    finish_with_clock(journals, 3 * 10**9, 800e-6, "mpirun", "-n", 2)
    assert expected and offsets() == expected


def test_of_processes_that_cannot_write_one_says_so(advanced):
    shutil.copytree(advanced, "trace.journal")
    statuses, lines = outcome([task(rank, 3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)))
                               for rank in range(3)])
    assert statuses == [1, 1, 1] and len(lines) == 2
    assert "cannot write the archive" in lines[0] and "the journals are kept" in lines[1]
    assert_can_be_completed(advanced, step=0)


def test_a_killed_process_is_named(advanced):
    shutil.copytree(advanced, "trace.journal")
    victim = task(0, 2)
    wait_until(lambda: list(Path("trace.journal").rglob("receipt-0-*")))
    victim.kill()
    statuses, lines = outcome([victim, task(1, 2)])
    assert statuses == [-signal.SIGKILL, 0] and len(lines) == 2 and "process 0 of the 2" in lines[0]
    assert_can_be_completed(advanced, step=1)


def test_shares_with_different_options_are_not_joined(advanced):
    shutil.copytree(advanced, "trace.journal")
    statuses, lines = outcome([task(0, 2), task(1, 2, "--enter-leave")])
    assert statuses == [0, 1] and "differ in their options" in lines[0]
    run(*FINISH)
    assert outcome([task(rank, 2) for rank in range(2)]) == ([0, 0], ["tracerec: trace.otf2 is finished already."])
