"""A file system without shared mappings, imitated. test/stacks runs these tests again on a real one."""
import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from jobs import barriers, script, second_host, wait_until
from recordings import build, needs_recorder  # noqa: F401

pytest_plugins = ["jobs"]

# Enough to fill a thread's buffer twice.
MANY = 20000


@pytest.fixture(autouse=True)
def unmappable(empty_folder, monkeypatch):
    """Returns what a launch needs to have the same on a second host."""
    library = build("no_shared_mappings.c", "-D_GNU_SOURCE", "-shared", "-fPIC",
                    output="refuse.so", compiler="cc")
    monkeypatch.setenv("LD_PRELOAD", str(library))
    return ["-x", "LD_PRELOAD"]


@pytest.fixture
def two_hosts(unmappable, tmp_path, monkeypatch):
    """A launch whose second host has the folder `memory` for its /dev/shm."""
    monkeypatch.setenv("OMPI_MCA_odls_base_sigkill_timeout", "0")
    (tmp_path / "memory").mkdir()
    mount = script("own-memory", f'mount --bind {tmp_path}/memory /dev/shm && exec "$@"')
    if subprocess.run(["unshare", "-m", mount, "true"], capture_output=True).returncode != 0:
        pytest.skip("may not mount")
    return [*map(str, second_host(setup=f"unshare -m {mount}")), *unmappable]


def helpers():
    """The processes that wait to save the buffers of this test's journals, with the journals' names."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            words = path.read_text(errors="replace").split("\0")
            if words[1:2] == ["--save-buffers"] and words[2].startswith(os.getcwd() + "/"):
                found[int(path.parent.name)] = Path(words[2]).name
    return found


def left_on_nodes(tmp_path, names):
    folders = [Path(f"/dev/shm/tracerec-{name}") for name in names]
    return [*filter(Path.exists, folders), *tmp_path.glob("memory/tracerec-*")]


def journal_names():
    return [path.stem for path in Path("trace.journal").glob("*.process")]


def kill_hanging_job(*command, with_helpers):
    """Kills tracerec and the ranks, after their barriers."""
    with subprocess.Popen([*map(str, command), "hang"], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as job:
        ranks = [int(job.stdout.readline()) for _ in range(2)]
        savers = list(helpers())
        assert len(savers) == 2
        for pid in savers * with_helpers + [job.pid, *ranks]:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        job.stdout.read()


def test_a_normal_end_leaves_nothing_on_the_nodes(app, two_hosts, tmp_path):
    run("tracerec", "--no-finish", *two_hosts, app, MANY, "none")
    assert len(journal_names()) == 2 and not left_on_nodes(tmp_path, journal_names())
    wait_until(lambda: not helpers())
    assert "warning" not in run("tracerec", "--finish", "trace.otf2").stderr
    assert barriers() == [MANY, MANY] and not Path("trace.journal").exists()


@pytest.mark.parametrize("order", ["tracerec first", "launcher first"])
def test_killed_ranks_lose_nothing_on_either_host(app, two_hosts, tmp_path, order):
    command = ["tracerec", *two_hosts] if order == "tracerec first" else [*two_hosts, shutil.which("tracerec")]
    result = run(*command, app, MANY, "kill", status=None)
    wait_until(Path("trace.otf2").exists)
    assert "missing" not in result.stderr and barriers() == [MANY, MANY] and not left_on_nodes(tmp_path, [])


def test_a_killed_tracerec_is_made_up_for_later(app, two_hosts, tmp_path):
    kill_hanging_job("tracerec", *two_hosts, app, MANY, with_helpers=False)
    names = journal_names()
    run("tracerec", "--finish", "trace.otf2")
    assert barriers() == [MANY, MANY] and not left_on_nodes(tmp_path, names)


def test_what_is_left_when_every_process_is_killed_is_named_and_can_be_collected(app, two_hosts, tmp_path):
    kill_hanging_job("tracerec", *two_hosts, app, MANY, with_helpers=True)
    names = journal_names()
    # This is also all that remains if the second host dies.
    said = run("tracerec", "--finish", "trace.otf2").stderr
    assert "memory of the node that ran them (rank 1)" in said and "on each node: tracerec --collect trace.otf2" in said
    near, far = barriers()
    assert near == MANY and MANY / 2 < far < MANY
    assert "the last events are missing" in run("patan", "trace.otf2").stderr

    assert "moved 1 journal" in run("unshare", "-m", "./own-memory", "tracerec", "--collect", "trace.otf2").stderr
    assert "missing" not in run("tracerec", "--finish", "trace.otf2").stderr
    assert barriers() == [MANY, MANY] and not left_on_nodes(tmp_path, names) and not Path("trace.journal").exists()


@pytest.mark.parametrize("options, action", [([], "exec"), ([], "daemon"), (["--journal-dir", "disk"], "kill")])
def test_exec_fork_and_a_journal_dir(app, options, action, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_ess_singleton_isolated", "1")
    assert "missing" not in run("tracerec", *options, app, 3, action, status=None).stderr
    assert barriers() == [3] and not Path("trace.journal").exists()
    wait_until(lambda: not helpers())


def test_threads_that_end_and_threads_that_outlive_main(tmp_path):
    Path("team.c").write_text("""
        #include <pthread.h>
        static void *pass(void *nothing) { return nothing; }
        int main(void) {
            pthread_t thread;
            for (int i = 0; i < 20; i++)
                pthread_create(&thread, 0, pass, 0), pthread_join(thread, 0);
            for (int i = 0; i < 500; i++) {
        #pragma omp parallel num_threads(3)
                pass(0);
            }
        }""")
    run("cc", "-fopenmp", "team.c", "-o", "team")
    run("tracerec", "--no-finish", "./team", env={**os.environ, "OMP_WAIT_POLICY": "passive"})
    assert not left_on_nodes(tmp_path, journal_names())
    assert "warning" not in run("tracerec", "--finish", "trace.otf2").stderr
    cube = Cube()
    assert cube.value("visits", "pthread_join$") == 20 and cube.value("visits", r"omp parallel[^>]*$") == 1500


def test_a_process_that_reached_max_size_leaves_nothing_either(app, tmp_path):
    run("tracerec", "--no-finish", "--max-size", "1M", "mpirun", "-n", 1, app, 800000, "none")
    assert not left_on_nodes(tmp_path, journal_names())
    assert "rank 0 reached --max-size" in run("tracerec", "--finish", "trace.otf2").stderr
    assert 0 < barriers()[0] < 800000


def test_a_full_dev_shm_is_named_and_the_program_runs_on(app, two_hosts):
    mount = 'mount -t tmpfs -o size=64k tmpfs /dev/shm && exec "$@"'
    result = run("unshare", "-m", "sh", "-c", mount, "-", "tracerec", "echo", "hello")
    assert result.stdout == "hello\n" and "--journal-dir" in result.stderr and "No space left" in result.stderr
