"""Looking at a job while it runs, and how long a hang has lasted."""
import os
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import build, needs_recorder  # noqa: F401


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    return build("running.c", "-g", "-pthread", output=tmp_path_factory.mktemp("running") / "running")


@contextmanager
def started(*command):
    with subprocess.Popen(["tracerec", *map(str, command)], stdout=subprocess.PIPE, text=True) as job:
        try:
            assert job.stdout.readline() == "started\n"
            yield job
        finally:
            job.terminate()


def summary(anchor):
    return " ".join(run("patan", anchor).stdout.split())


def stays(anchor):
    return [place["duration"] for place in Cube(anchor).data["post_mortem"]["places"]]


@pytest.mark.parametrize("options", [(), ("--journal-dir", "local"), ("--sample", 0)])
def test_a_deadlock_is_named_with_its_length_while_it_lasts_and_afterwards(running, options):
    begin = time.monotonic()
    with started(*options, "mpirun", "-n", 2, running, "hang") as job:
        time.sleep(1.5)
        assert "warning" not in run("tracerec", "--snapshot", "trace.otf2", "-o", "now.otf2").stderr
        elapsed = time.monotonic() - begin
        assert job.poll() is None
    text = summary("now.otf2")
    assert "snapshot of a running job" in text and "Deadlock: rank 0 in MPI_Recv" in text
    assert "ranks 0-1: in MPI_Recv for at least" in text and "Parallel efficiency" not in text
    assert [1 < stay < elapsed for stay in stays("now.otf2")] == [True, True]
    assert "The run was cut off" in summary("trace.otf2")
    assert min(stays("trace.otf2")) >= min(stays("now.otf2"))
    assert not list(Path().glob("*.journal"))


def test_ranks_that_poll_for_each_other(running):
    with started("mpirun", "-n", 2, running, "poll"):
        time.sleep(1)
        for _ in range(5):
            assert "warning" not in run("tracerec", "--snapshot", "trace.otf2").stderr
            assert re.search("MPI_Iprobe.* waits for rank 1 in MPI_Iprobe", summary("snapshot.otf2"))
        assert min(stays("snapshot.otf2")) > 0.5


def test_threads_that_sleep_in_a_deadlock():
    Path("locked.c").write_text("""#include <pthread.h>\n#include <stdio.h>
        pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        void *take(void *unused) { pthread_mutex_lock(&lock); return unused; }
        int main(void) { pthread_t thread; take(0); pthread_create(&thread, 0, take, 0);
                         puts("started"); fflush(stdout); return pthread_join(thread, 0); }""")
    run("cc", "-pthread", "locked.c", "-o", "locked")
    with started("./locked"):
        time.sleep(1.5)
    assert [stay > 1 for stay in stays("trace.otf2")] == [True, True]


@pytest.mark.parametrize("options", [(), ("--budget", "4MB")])
def test_a_job_at_work_is_left_alone(running, options):
    with started(*options, "mpirun", "-n", 2, running, "work") as job:
        visits = []
        for _ in range(4):
            time.sleep(0.2)
            assert "warning" not in run("tracerec", "--snapshot", "trace.otf2").stderr
            run("otf2-print", "-Werror", "--silent", "snapshot.otf2")
            cube = Cube("snapshot.otf2")
            assert not cube.data["post_mortem"]["deadlocks"]
            visits.append(cube.value("visits", "MPI_Sendrecv_replace"))
        Path("end").touch()
        steps = int(job.stdout.readline())
        assert job.wait() == 0
    visits.append(Cube().value("visits", "MPI_Sendrecv_replace"))
    assert visits == sorted(visits) and 0 < visits[0] < visits[-1] == 400 * steps


def test_what_cannot_be_looked_at(running):
    assert "no folder trace.journal" in run("tracerec", "--snapshot", "trace.otf2", status=1).stderr
    os.mkdir("trace.journal")
    assert "no journal yet" in run("tracerec", "--snapshot", "trace.otf2", status=1).stderr
    assert "another with -o" in run("tracerec", "--snapshot", "trace.otf2", "-o", "./trace.otf2", status=2).stderr
    assert "neither a command" in run("tracerec", "--snapshot", "trace.otf2", running, status=2).stderr
    assert os.listdir() == ["trace.journal"]
