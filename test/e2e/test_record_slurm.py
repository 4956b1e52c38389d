"""Slurm's interactive shells and its time limit, imitated. test/stacks has the same with Slurm itself."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from commands import run
from jobs import barriers, children, script, wait_until
from recordings import needs_recorder  # noqa: F401

pytest_plugins = ["jobs"]

TASK = {"SLURM_JOB_ID": "7", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0"}
PMI2 = {"PMI_RANK": "0", "PMI_SIZE": "2", "PMI_JOBID": "7.0"}


def type_in_shell(line, variables):
    return run("script", "--quiet", "--return", "--command", "bash --norc", "/dev/null", input=f"{line}; exit\n",
               env={**os.environ, **TASK, "SLURM_PTY_PORT": "1", **variables}).stdout


@pytest.mark.parametrize("variables", [{}, PMI2])
def test_what_is_typed_in_an_interactive_shell_is_no_rank(variables):
    assert "1 process without MPI" in type_in_shell("tracerec sleep 0", variables)


@pytest.mark.parametrize("variables", [{}, PMI2])
def test_the_tasks_that_an_interactive_shell_starts_are_ranks(variables):
    srun = script("srun", 'for task in 0 1; do SLURM_STEP_ID=1 SLURM_PROCID=$task setsid --wait "$@" & done; wait')
    output = type_in_shell(f"{srun} tracerec sleep 0.1", variables)
    assert output.count("tracerec: ") == output.count("tracerec: 2 processes without MPI") == 1


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_time_limit_leaves_an_archive_or_says_how_to_get_it(app, is_killed):
    with subprocess.Popen(["mpirun", "-n", "2", "tracerec", app, "5", "hang"], stdin=subprocess.DEVNULL, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        ranks = [int(job.stdout.readline()) for _ in range(2)]
        launchers = children(job.pid)
        others = [pid for launcher in launchers for pid in children(launcher) if pid not in ranks]
        # Slurm signals every process of the job. These ranks take their time to end.
        for pid in others:
            os.kill(pid, signal.SIGTERM)
        assert job.stderr.readline().endswith("If that leaves no archive, run: tracerec --finish trace.otf2\n")
        for pid in others * is_killed + ranks:
            os.kill(pid, signal.SIGKILL)
        assert "--finish" not in job.stderr.read()
    if is_killed:
        run("tracerec", "--finish", "trace.otf2")
    wait_until(Path("trace.otf2").exists)
    assert barriers() == [5, 5]
