"""The tracerec command: its outputs, its refusals, and a program that must not notice it."""
import os
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from commands import SOURCE, run
from jobs import is_running, wait_until
from recordings import FLAGS, Trace, build, needs_recorder, record  # noqa: F401


@pytest.fixture(scope="module")
def behaviour(tmp_path_factory):
    return build("behaviour.c", output=tmp_path_factory.mktemp("behaviour") / "behaviour")


@pytest.fixture(scope="module")
def unfinished(tmp_path_factory, behaviour):
    """The journals of a run whose tracerec was killed."""
    folder = tmp_path_factory.mktemp("unfinished")
    run("tracerec", "sh", "-c", f"mpirun -n 2 {behaviour} 50 none; kill -KILL $PPID", cwd=folder, status=-9)
    return folder / "trace.journal"


def barrier_count(trace):
    return len(trace.select("MPI_COLLECTIVE_END"))


def test_the_closing_line_and_the_definitions(behaviour):
    trace = record(2, behaviour, 1, "none")
    events = trace.events + trace.sampled + trace.memory
    assert re.fullmatch(rf"tracerec: 2 ranks, {len(events)} events, [\d.]+\skB in trace.otf2, "
                        r"growing by [\d.]+\s\w+ a minute \(journals: [\d.]+\s\w+\). Next: patan trace.otf2\n",
                        trace.result.stderr)
    assert sorted(os.listdir()) == ["trace", "trace.def", "trace.otf2"]
    events = trace.select(".*", rank=1)
    assert events[0].kind == "PROGRAM_BEGIN" and str(behaviour) in events[0].fields["Name"]
    assert (events[-1].kind, events[-1]["Exit status"]) == ("PROGRAM_END", 0)
    assert f"node::{os.uname().nodename}" in trace.definitions["LOCATION_GROUP"][1]["Parent"]


def test_time_is_in_nanoseconds(behaviour):
    trace = record(1, behaviour, 0, "sleep")
    least, most = map(float, trace.result.stdout.split()[:2])
    gap = trace.select("MPI_COLLECTIVE_BEGIN")[1].time - trace.select("MPI_COLLECTIVE_END")[0].time
    assert least * 0.999 < gap * 1e-9 < most * 1.001


def test_memory_does_not_grow_with_the_run(behaviour):
    short, long = (int(run("tracerec", "mpirun", "-n", 1, behaviour, count, "none").stdout.split()[0])
                   for count in (20000, 500000))
    assert long - short < 4096  # kB, of a journal of 64,000


def test_streams_and_status_pass_through():
    result = run("tracerec", "sh", "-c", "cat; echo $0 >&2; exit 5", "-o", input="in", status=5)
    assert result.stdout == "in"
    assert result.stderr.startswith("-o\ntracerec: nothing was recorded: no process called MPI_Init")
    assert os.listdir() == []
    run("tracerec", "--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)


@pytest.mark.parametrize("linking", ["-static", "-static-pie"])
def test_a_static_binary_is_named_as_the_reason(linking):
    Path("static.c").write_text("int main(void) { return 0; }")
    run("cc", linking, "static.c", "-o", "static")
    assert "./static is statically linked" in run("tracerec", "env", "./static").stderr


def test_a_library_on_the_command_line_is_not_taken_for_a_static_binary():
    Path("plugin.c").write_text("int answer(void) { return 42; }")
    run("cc", "-shared", "-fPIC", "plugin.c", "-o", "plugin.so")
    assert "no process called MPI_Init" in run("tracerec", "sh", "-c", "exit", "./plugin.so").stderr


def test_an_earlier_archive_is_moved_aside(behaviour):
    for count in (1, 2, 3):
        run("tracerec", "mpirun", "-n", 1, behaviour, count, "none")
    assert [barrier_count(Trace(f"{folder}/trace.otf2")) for folder in ("trace.old-1", "trace.old-2", ".")] == [2, 4, 6]


@pytest.mark.parametrize("arguments, status, message", [
    (["-o", "missing/trace.otf2"], 1, "cannot create missing/trace.journal: No such file"),
    (["-o", "source.otf2"], 1, "something else has that name"),
    (["-o", "trace.json"], 2, "NAME.otf2"),
    (["-o", "source/.otf2"], 2, "NAME.otf2"),
    (["-o", "x" * 250 + ".otf2"], 2, "longer than"),
    (["--max-size", "lots"], 2, "a size such as"),
    (["--max-size", "20"], 2, "1MB or more"),
    (["--budget", "200"], 2, "--budget must be 1MB or more"),
    (["--symbol-path", "missing"], 2, "takes a folder"),
    (["--journal-dir", "source/main.c/x"], 1, "Give --journal-dir a writable place"),
    (["--bogus"], 2, "--help"),
    (["--finish", "trace.otf2"], 2, "neither a command"),
    (["no-such-\x1b[31m"], 127, r"no-such-\x1b[31m: there is no such command"),
    (["source/main.c"], 126, "not an executable file"),
])
def test_refusals_come_before_the_job_and_touch_nothing(arguments, status, message):
    Path("source").mkdir()
    Path("source/main.c").touch()
    result = run("tracerec", *arguments, "touch", "ran", status=status)
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert sorted(map(str, Path().rglob("*"))) == ["source", "source/main.c"]


@pytest.mark.parametrize("name", ["it's a $name.otf2", "-new\nline.otf2"])
def test_the_suggested_command_can_be_pasted(behaviour, prefix, name):
    shutil.copytree(prefix, "with space")
    stderr = run("with space/bin/tracerec", "-o", name, "mpirun", "-n", 1, behaviour, 1, "none").stderr
    assert stderr.count("\n") == 1
    run("bash", "-c", stderr.split("Next: ")[1].replace("patan", "otf2-print"))


def test_each_job_of_a_script_gets_an_archive(behaviour):
    run("tracerec", "sh", "-c", f"mpirun -n 2 {behaviour} 1 none; cd /; mpirun -n 2 {behaviour} 2 none")
    assert [barrier_count(Trace(name)) for name in ("trace.otf2", "trace-2.otf2")] == [4, 8]


def test_a_rank_without_a_journal_is_reported(behaviour):
    trace = record(1, behaviour, 1, "none", ":", "-n", 2, "env", "-u", "LD_PRELOAD", behaviour, 1, "none")
    assert "ranks 1-2 left no journal" in trace.result.stderr
    assert len(trace.definitions["LOCATION"]) == 3


def test_another_profiling_tool_keeps_working(behaviour):
    tool = build("other_tool.c", *FLAGS, "-shared", "-fPIC", output="libtool.so")
    trace = record(1, build("behaviour.c", *FLAGS, "-Wl,--no-as-needed", tool), 1, "none")
    assert trace.result.stdout.count("the other tool") == barrier_count(trace) == 2


def test_the_library_exports_only_what_it_intercepts(prefix):
    library = next(prefix.rglob("libtracerec.so"))
    symbols = run("nm", "-D", "--defined-only", "--format=just-symbols", library).stdout.split()
    intercepted = "pthread_|ompt_start_tool$|__cyg_profile_func_|kokkosp_|InitializeInjectionNvtx2$|GLIBC_"
    file_functions = set(re.findall(r" X\((\w+)\)", (SOURCE / "recorder/inject/adapters/io/real.h").read_text()))
    assert {symbol for symbol in symbols if not re.match(intercepted, symbol)} == file_functions | {
        "__asan_default_options", "__gmon_start__", "__longjmp_chk", "__sysv_signal", "dladdr", "dlclose", "fpathconf",
        "sched_yield", "sem_post", "sem_timedwait", "sem_wait", "sigaction", "sigaltstack", "signal", "syscall",
        "sleep", "usleep", "nanosleep", "clock_nanosleep", "ioctl", "poll"}
    needed = run("readelf", "-d", *library.parent.glob("libtracerec*.so")).stdout
    assert "libc.so" in needed and not re.search("NEEDED.*(glib|unwind|mpi|otf2|trace-format|stdc)", needed)


@pytest.mark.parametrize("action, status, exit_status", [("kill", -9, "UNDEFINED"), ("exit", 7, "7")])
def test_an_abrupt_end_loses_nothing(behaviour, action, status, exit_status):
    run("tracerec", behaviour, 10000, action, status=status, env={**os.environ, "OMPI_MCA_ess_singleton_isolated": "1"})
    trace = Trace()
    assert barrier_count(trace) == 10000
    assert [event.fields["Exit status"] for event in trace.select("PROGRAM_END")] == [exit_status]
    # Where OpenCL is installed, hwloc starts threads within MPI_Init, and recording those is overhead too.
    flushes = [event.path for event in trace.select("BUFFER_FLUSH")
               if event.location == 0 and "MPI_Init" not in event.path]
    assert len(flushes) > 2 and set(flushes) == {()}


def test_a_forked_child_leaves_the_journal_alone(behaviour):
    trace = record(1, behaviour, 100, "fork")
    assert (barrier_count(trace), trace.events[-1]["Exit status"]) == (200, 0)


def test_trouble_ends_the_recording_and_not_the_job(behaviour):
    trace = record(1, behaviour, 12000, "limit")
    assert "kB" in trace.result.stdout
    assert trace.result.stderr.count("File too large") == 1 and "warning: rank 0" in trace.result.stderr
    assert 12000 <= barrier_count(trace) < 24000


def test_a_signal_reaches_the_job_and_the_archive_is_finished(behaviour):
    with subprocess.Popen(["tracerec", "mpirun", "-n", "1", behaviour, "3", "hang"], stdout=subprocess.PIPE) as job:
        job.stdout.readline()
        for arguments in (["true"], ["--finish", "trace.otf2"]):
            assert "another tracerec is at work" in run("tracerec", *arguments, status=1).stderr
        job.terminate()
    assert [event.call for event in Trace().events if "unfinished" in event.attributes] == ["MPI_Recv"]


def test_journals_of_a_running_process_are_left_alone(behaviour):
    with subprocess.Popen(["tracerec", "mpirun", "-n", "1", behaviour, "3", "hang"], stdout=subprocess.PIPE) as job:
        rank = int(job.stdout.readline())
        job.kill()
        job.wait()
        refusal = run("tracerec", "--finish", "trace.otf2", status=None)
        os.kill(rank, signal.SIGKILL)
    wait_until(lambda: not is_running(rank))
    assert refusal.returncode == 1 and "is still running" in refusal.stderr
    assert "rank 0 did not exit normally" in run("tracerec", "--finish", "trace.otf2").stderr
    assert barrier_count(Trace()) == 3


def test_finishing_can_fail_and_be_repeated(unfinished):
    assert "there is no folder" in run("tracerec", "--finish", "trace.otf2", status=1).stderr
    shutil.copytree(unfinished, "trace.journal")
    failed = run("sh", "-c", "ulimit -f 1; exec tracerec --finish trace.otf2", status=1)
    assert "cannot write the archive" in failed.stderr and os.listdir() == ["trace.journal"]
    run("tracerec", "--finish", "trace.otf2")
    assert barrier_count(Trace()) == 200 and not Path("trace.journal").exists()
    assert "finished already" in run("tracerec", "--finish", "trace.otf2").stderr


def test_a_write_that_fails_amid_a_large_archive_spares_the_journals_and_the_status(behaviour):
    command = f"ulimit -S -f unlimited; mpirun -n 1 {behaviour} 150000 none; exit 5"
    result = run("sh", "-c", 'ulimit -S -f 2000; exec tracerec sh -c "$0"', command, status=5)
    assert "cannot write the archive: File is too large" in result.stderr
    assert result.stderr.endswith("run: tracerec --finish trace.otf2\n")
    run("tracerec", "--finish", "trace.otf2")


def test_a_journal_of_a_later_release_is_refused_and_kept(unfinished):
    shutil.copytree(unfinished, "trace.journal")
    with next(Path("trace.journal").glob("*.process")).open("r+b") as file:
        file.seek(8)
        file.write(b"\x63")
    assert "needs a newer tracerec" in run("tracerec", "--finish", "trace.otf2", status=1).stderr
    assert sorted(os.listdir("trace.journal")) == sorted(os.listdir(unfinished))


@pytest.mark.parametrize("seed", range(40))
def test_damaged_journals_bring_no_crash(unfinished, seed):
    draw = random.Random(seed)
    shutil.copytree(unfinished, "trace.journal")
    path = draw.choice(sorted(Path("trace.journal").iterdir()))
    data = bytearray(path.read_bytes())
    start, end = (4096, 10000) if path.suffix == ".thread" else (0, len(data))
    for _ in range(4):
        data[draw.randrange(start, end)] = draw.randrange(256)
    path.write_bytes(data[:draw.randrange(len(data))] if seed % 5 == 0 else data)

    result = run("tracerec", "--finish", "trace.otf2", status=None, timeout=30)
    assert result.returncode in (0, 1)
    assert not re.search("signal|Sanitizer|runtime error|CRITICAL", result.stderr)
    assert Path("trace.otf2" if result.returncode == 0 else "trace.journal").exists()
