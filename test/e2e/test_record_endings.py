"""Any ending: failing ranks, signals, a killed tracerec, and a disk or a limit that is used up."""
import contextlib
import os
import pty
import random
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from jobs import barriers, children, disk_use, is_running, script, wait_until
from recordings import Trace, needs_recorder  # noqa: F401

pytest_plugins = ["jobs"]

SIGNAL_COUNTER = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", flush=True)
count = bool(signal.sigtimedwait([signal.SIGINT], 30))
while signal.sigtimedwait([signal.SIGINT], 0.6):
    count += 1
exit(10 + count)
"""


@pytest.fixture(autouse=True)
def impatient_mpirun(monkeypatch):
    monkeypatch.setenv("OMPI_MCA_odls_base_sigkill_timeout", "0")


def start(*command, **options):
    return subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                            start_new_session=True, **options)


def await_signal_probe(pid):
    """tracerec starts it after the command, and only through it can tell a signal to the group."""
    wait_until(lambda: len(children(pid)) == 2)


@pytest.mark.parametrize("action", ["kill", "segfault", "abort", "exit"])
def test_a_failing_rank_loses_no_barrier(any_mpi, action):
    launcher, program = any_mpi
    assert run("tracerec", launcher, "-n", 2, program, 1000, action, status=None).returncode != 0
    assert barriers() == [1000, 1000]
    statuses = {event.rank: event.fields["Exit status"] for event in Trace(only="PROGRAM_END").events}
    assert statuses[0] == "UNDEFINED" and statuses[1] in {"exit": ["7"], "abort": ["9", "UNDEFINED"]}.get(
        action, ["UNDEFINED"])


def test_the_archive_is_finished_when_the_launcher_kills_each_ranks_tracerec(any_mpi):
    launcher, program = any_mpi
    run(launcher, "-n", 2, "tracerec", program, 100, "kill", status=None)
    wait_until(Path("trace.otf2").exists)
    assert barriers() == [100, 100]


@pytest.mark.parametrize("seed", range(4))
def test_kills_at_random_moments_leave_a_valid_archive(app, seed):
    draw = random.Random(seed)
    with start("tracerec", "mpirun", "-n", 2, app, 10, "endless") as job:
        ranks = [int(job.stdout.readline()) for _ in range(2)]
        victims = [*ranks, job.pid]
        draw.shuffle(victims)
        for pid in victims:
            time.sleep(draw.uniform(0, 0.15))
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        job.stdout.read()
    wait_until(lambda: not any(map(is_running, ranks)))
    for _ in range(3):
        with start("tracerec", "--finish", "trace.otf2") as finisher:
            time.sleep(draw.uniform(0, 0.06))
            finisher.send_signal(draw.choice([signal.SIGKILL, signal.SIGINT]))
            finisher.stdout.read()
    run("tracerec", "--finish", "trace.otf2")
    assert len(Trace(only="PROGRAM_END").events) == 2
    cube = Cube()
    assert all(cube.value("visits", "main > MPI_Barrier$", rank=rank) >= 10 for rank in (0, 1))
    assert cube.messages["unmatched_receives"] == 0


def test_ctrl_c_ends_the_job_and_the_archive_is_finished(any_mpi):
    launcher, program = any_mpi
    with start("tracerec", launcher, "-n", 2, program, 20, "hang") as job:
        assert all(int(job.stdout.readline()) for _ in range(2))
        os.killpg(job.pid, signal.SIGINT)
        job.stdout.read()
    assert barriers() == [20, 20] and not Path("trace.journal").exists()


@pytest.mark.parametrize("senders", [[os.kill], [os.killpg], [os.kill, os.killpg]], ids=["alone", "group", "timeout"])
def test_a_signal_reaches_the_command_once(senders):
    with start("tracerec", sys.executable, "-c", SIGNAL_COUNTER) as job:
        job.stdout.readline()
        await_signal_probe(job.pid)
        for send in senders:
            send(job.pid, signal.SIGINT)
    assert job.returncode == 11


def test_a_terminals_ctrl_c_reaches_the_command_once():
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvp("tracerec", ["tracerec", sys.executable, "-c", SIGNAL_COUNTER])
    os.read(terminal, 100)
    await_signal_probe(pid)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 11
    os.close(terminal)


def test_an_interrupted_finish_says_how_to_go_on(app):
    run("tracerec", "--no-finish", "mpirun", "-n", 1, app, 5, "none")
    # Reading this keeps the finisher waiting.
    os.mkfifo("trace.journal/slow.process")
    with start("tracerec", "--finish", "trace.otf2", stderr=subprocess.PIPE) as finisher:
        with open("trace.journal/slow.process", "w"):
            finisher.send_signal(signal.SIGTERM)
            assert finisher.stderr.read().endswith("run: tracerec --finish trace.otf2\n")
    assert finisher.returncode == 1
    os.remove("trace.journal/slow.process")
    run("tracerec", "--finish", "trace.otf2")
    assert barriers() == [5]


def test_a_full_disk_leaves_the_programs_output_and_status(app):
    Path("disk").mkdir()
    small = script("small", 'mount -t tmpfs -o size=4m none disk && cd disk && "$@"; status=$?; cp -r . ../copy; '
                            'exit $status')
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", "disk"], capture_output=True).returncode != 0:
        pytest.skip("may not mount")
    result = run("unshare", "-rm", small, "tracerec", "mpirun", "-n", 1, app, 2000000, "write")
    assert result.stdout == "written\n" and Path("copy/result").stat().st_size == 200000
    assert "No space left on device" in result.stderr
    run("tracerec", "--finish", "copy/trace.otf2")
    assert Trace("copy/trace.otf2", only="MEASUREMENT_ON_OFF").events[0].fields["Mode"] == "OFF"
    assert 10000 < barriers("copy/trace.otf2")[0] < 2000000

    filler = "cat /dev/zero >filler 2>/dev/null; exec tracerec mpirun -n 1 $0 5 none"
    result = run("unshare", "-rm", small, "sh", "-c", filler, app)
    assert "No space left on device" in result.stderr


@pytest.mark.parametrize("size, limit", [("1.2M", 1.2e6), (" 1.25 mib\r", 1.25 * 2**20)])
@pytest.mark.usefixtures("spinning")
def test_max_size_bounds_the_journals_and_marks_the_trace(app, size, limit):
    run("tracerec", "--max-size", size, "--no-finish", "mpirun", "-n", 2, app, 400000, "none")
    assert 0.9 * limit < disk_use("trace.journal") <= limit
    assert "ranks 0-1 reached --max-size" in run("tracerec", "--finish", "trace.otf2").stderr
    assert [event.fields["Mode"] for event in Trace(only="MEASUREMENT_ON_OFF").events] == ["OFF", "OFF"]


def test_the_growth_is_the_size_over_the_duration(app):
    stderr = run("tracerec", "mpirun", "-n", 1, app, 50000, "none").stderr
    number, unit = re.search(r"growing by ([\d.]+)\s(\w)B", stderr).groups()
    minutes = Trace(only="PROGRAM_END").events[0].time / 60e9
    assert float(number) * 1000 ** ("kMG".index(unit) + 1) * minutes == \
        pytest.approx(Path("trace/0.evt").stat().st_size, rel=0.06)
