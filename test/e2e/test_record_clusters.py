"""Any launch: other hosts, either order, scripts, spawns, programs without MPI, and journals on the nodes' disks."""
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from jobs import barriers, script, second_host
from recordings import Trace, build, needs_recorder  # noqa: F401

pytest_plugins = ["jobs"]

ARCHIVE = ["trace", "trace.def", "trace.otf2"]


def serial_program(name="serial"):
    Path("serial.c").write_text("#include <unistd.h>\n"
                                "int main(int argc, char **argv) { usleep(200000); return argc - 1; }")
    run("cc", "serial.c", "-o", name)


def test_a_second_host_is_recorded_beside_the_users_own_variables(any_mpi):
    launcher, program = any_mpi
    variables = ["-x", "GREETING=hello", "-x", "LD_PRELOAD=libm.so.6"] if launcher == "mpirun" else \
        ["-genv", "GREETING", "hello", "-genv", "LD_PRELOAD", "libm.so.6"]
    result = run("tracerec", *second_host(launcher), *variables, program, 5, "environment")
    assert result.stdout.count("hello libm.so.6:") == 2 and "warning" not in result.stderr
    assert barriers() == [5, 5]


def test_options_and_paths_with_spaces_reach_a_second_host(prefix):
    shutil.copytree(prefix, "it's installed")
    build("behaviour.c", output="my app")
    result = run("it's installed/bin/tracerec", "-o", 'a "$b", c.otf2', "--max-size", "1M", *second_host(), "my app",
                 150000, "none")
    assert "ranks 0-1 reached --max-size" in result.stderr
    assert [0 < count < 300000 for count in barriers('a "$b", c.otf2')] == [True, True]


def test_the_users_preload_and_fork_agent_stay(app):
    environment = {**os.environ, "LD_PRELOAD": "libm.so.6", "OMPI_MCA_orte_fork_agent": "env GREETING=agent"}
    words = run("tracerec", "mpirun", "-n", 1, app, 1, "environment", env=environment).stdout.split()
    assert words[0] == "agent" and list(map(os.path.basename, words[1].split(":"))) == ["libm.so.6", "libtracerec.so"]


def test_wrappers_and_several_programs_make_one_world(any_mpi):
    launcher, program = any_mpi
    serial_program()
    wrapper = script("wrapper", './serial; cd /; date >/dev/null; "$@"')
    result = run("tracerec", launcher, "-n", 2, wrapper, program, 4, "none", ":", "-n", 1, program, 4, "exec")
    assert result.stderr.count("\n") == 1 and barriers() == [4, 4, 4]


def test_mpi_may_start_in_a_forked_child(app):
    run("tracerec", app, 3, "daemon", env={**os.environ, "OMPI_MCA_ess_singleton_isolated": "1"})
    assert barriers() == [3] and sorted(os.listdir()) == ["cube.json", *ARCHIVE]


def test_jobs_that_run_at_once_stay_apart(any_mpi):
    launcher, program = any_mpi
    # Each job's second rank starts after the other job's first.
    late = script("late", 'sleep $1; shift; exec "$@"')
    jobs = [f"TMPDIR=$PWD/{count} {launcher} -n 1 {late} {first} {program} {count} none : "
            f"-n 1 {late} {second} {program} {count} none" for count, first, second in ((3, 0, 0.6), (5, 0.3, 0.9))]
    run("tracerec", "sh", "-c", f"mkdir 3 5; {jobs[0]} & {jobs[1]}; wait")
    assert sorted([barriers(), barriers("trace-2.otf2")]) == [[3, 3], [5, 5]]


def test_a_spawned_world_gets_its_own_archive(app):
    run("tracerec", "mpirun", "-n", 2, app, 3, "spawn")
    assert [barriers(), barriers("trace-2.otf2")] == [[3, 3], [7, 7]]


def test_a_rank_that_ends_before_mpi_starts_is_named(app):
    late = script("late", 'until ls trace.journal | grep -q thread; do sleep 0.1; done; exec "$@"')
    result = run("tracerec", "mpirun", "-n", 1, app, 1, "none", ":", "-n", 1, late, app, 1, "early", status=3)
    assert "rank 1 started, but made no MPI call" in result.stderr
    assert Trace().select("PROGRAM_END", rank=1)[0]["Exit status"] == 3


@pytest.mark.parametrize("command, count", [
    (["./serial", "x"], 1),
    (["sh", "-c", "ls | sort >/dev/null; env ./serial x; exit $?"], 1),
    (["mpirun", "-n", 2, "sh", "-c", "./serial x; exit 0"], 2),
])
def test_a_program_without_mpi_is_recorded_alone(command, count):
    serial_program()
    result = run("tracerec", *command, status=None)
    assert f"{count} process{'es' * (count - 1)} without MPI" in result.stderr
    trace = Trace()
    assert ['/serial"' in event.fields["Name"] for event in trace.select("PROGRAM_BEGIN")] == [True] * count
    assert [event["Exit status"] for event in trace.select("PROGRAM_END")] == [1] * count
    cube = Cube()
    assert all(cube.value("time", rank=rank) >= 0.2 for rank in range(count))


def test_a_system_program_is_recorded_if_the_command_names_it():
    run("tracerec", "nice", "sleep", 0)
    assert ['/sleep"' in event.fields["Name"] for event in Trace().select("PROGRAM_BEGIN")] == [True]


def test_one_tracerec_for_each_rank_gives_one_archive(any_mpi):
    launcher, program = any_mpi
    run(launcher, "-n", 2, "tracerec", "--no-finish", program, 1, "none")
    for count in (2, 3):
        result = run(launcher, "-n", 3, "tracerec", program, count, "none")
        assert [line.split()[1] for line in result.stderr.splitlines()] == ["moved", "3"]
    assert sorted(os.listdir()) == [*ARCHIVE[:2], "trace.old-1", "trace.old-2", ARCHIVE[2]]
    run("tracerec", "--finish", "trace.old-1/trace.otf2")
    assert [barriers(f"{folder}/trace.otf2") for folder in ("trace.old-1", "trace.old-2", ".")] == \
        [[1] * 2, [2] * 3, [3] * 3]


@pytest.mark.crowds_the_cores
def test_one_tracerec_for_each_of_64_ranks(app):
    assert run("mpirun", "-n", 64, "tracerec", app, 2, "none", timeout=300).stderr.count("tracerec:") == 1
    assert sorted(os.listdir()) == ARCHIVE and barriers() == [2] * 64


def test_tasks_that_have_slurms_variables_share_an_archive():
    serial_program()
    srun = script("srun", 'for task in 2 1 0; do\n'
                          'SLURM_JOB_ID=7 SLURM_STEP_ID=$1 SLURM_STEP_NUM_TASKS=3 SLURM_PROCID=$task '
                          'tracerec ./serial $(seq $task) & sleep 0.1\ndone; wait')
    for step in (0, 1):
        assert run(srun, step).stderr.count("3 processes without MPI") == 1
    for anchor in ("trace.otf2", "trace.old-1/trace.otf2"):
        assert {event.rank: event["Exit status"] for event in Trace(anchor).select("PROGRAM_END")} == {0: 0, 1: 1, 2: 2}


def test_finishing_can_be_left_for_later(app):
    result = run("tracerec", "--no-finish", "--enter-leave", "-o", "a b.otf2", "mpirun", "-n", 2, app, 3, "none")
    assert os.listdir() == ["a b.journal"]
    run(*shlex.split(result.stderr.split("run: ")[1]))
    assert len(Trace("a b.otf2").select("ENTER", within="MPI_Barrier")) == 6


@pytest.fixture
def own_disk():
    """What gives a command a disk of its own at ./disk."""
    Path("disk").mkdir()
    Path("other-disk").mkdir()
    mount = script("own-disk", f'mount --bind {os.getcwd()}/other-disk {os.getcwd()}/disk && exec "$@"')
    if subprocess.run(["unshare", "-m", mount, "true"], capture_output=True).returncode != 0:
        pytest.skip("may not mount")
    return f"unshare -m {mount}"


def test_journals_are_collected_from_each_nodes_disk(app, own_disk):
    launch = second_host(setup=own_disk)
    result = run("tracerec", "--journal-dir", "disk/new", *launch, app, 5, "none")
    assert "rank 1 left no journal. It is probably still on another node" in result.stderr
    assert "on each node: tracerec --collect trace.otf2" in result.stderr
    assert run(*launch, shutil.which("tracerec"), "--collect", "trace.otf2").stderr.count("moved 1 journal") == 2
    run("tracerec", "--finish", "trace.otf2")
    assert barriers() == [5, 5] and not Path("trace.journal").exists()
    assert os.listdir("disk/new") == os.listdir("other-disk/new") == []


def test_a_job_that_ran_wholly_on_another_node_is_not_forgotten(app, own_disk):
    jobs = f"mpirun -n 1 {app} 1 none; {own_disk} mpirun -n 1 {app} 2 none"
    assert "still on other nodes" in run("tracerec", "--journal-dir", "disk", "sh", "-c", jobs).stderr
    run(*own_disk.split(), "tracerec", "--collect", "trace.otf2")
    run("tracerec", "--finish", "trace.otf2")
    assert [barriers(), barriers("trace-2.otf2")] == [[1], [2]] and not Path("trace.journal").exists()


def test_one_tracerec_for_each_rank_collects_by_itself(app, own_disk):
    run(*second_host(setup=own_disk), shutil.which("tracerec"), "--journal-dir", "disk", app, 5, "none")
    assert barriers() == [5, 5] and os.listdir("disk") == os.listdir("other-disk") == []


def test_journals_on_the_only_node_need_no_collecting(app):
    run("tracerec", "--journal-dir", "disk", "mpirun", "-n", 2, app, 5, "none")
    assert barriers() == [5, 5] and os.listdir("disk") == []
