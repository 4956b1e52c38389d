"""POSIX and stdio access to files, from unmodified programs to the archive's I/O records."""
import re
from collections import Counter
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import FLAGS, PROGRAMS, Trace, build, needs_recorder, text  # noqa: F401

POSIX = ("-D_GNU_SOURCE", "-pthread")
FORTIFIED = ("-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64")


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build("files/calls.c", *FLAGS, *POSIX, output=tmp_path_factory.mktemp("calls") / "calls", compiler="cc")


def record(*command):
    return Trace(result=run("tracerec", *command))


def bytes_recorded(trace):
    """By the file's name and READ or WRITE, for the files in the test's folder."""
    modes = {(event.rank, event["Matching Id"]): event.fields["Mode"] for event in trace.select("IO_OPERATION_BEGIN")}
    totals = Counter()
    for event in trace.select("IO_OPERATION_COMPLETE"):
        path = Path(text(event.fields["Handle"]))
        if path.parent == Path.cwd():
            totals[path.name, modes[event.rank, event["Matching Id"]]] += event["Bytes Result"]
    return +totals


def bytes_in_strace(log):
    totals = Counter()
    for call, arguments, size in re.findall(r"^(\w+)\((.*)\) += (\d+)$", Path(log).read_text(), re.M):
        modes = {"sendfile": ["WRITE", "READ"], "copy_file_range": ["READ", "WRITE"]}.get(call)
        for path, mode in zip(re.findall(r"\d<(.*?)>", arguments), modes or ["READ" if "read" in call else "WRITE"]):
            if path.endswith(".dat"):
                totals[Path(path).name, mode] += int(size)
    return +totals


@pytest.mark.parametrize("source, compiler, flags, case", [
    ("calls.c", "cc", (), "posix"), ("calls.c", "cc", FORTIFIED, "posix"), ("calls.c", "cc", (), "stdio"),
    ("calls.c", "cc", FORTIFIED, "stdio"), ("calls.c", "cc", (), "descriptors"), ("calls.c", "cc", (), "errors"),
    ("units.f90", "gfortran", (), ""), ("streams.cpp", "c++", (), ""), ("hdf5.py", None, (), "")])
def test_bytes_by_file_are_those_of_strace(source, compiler, flags, case):
    command = [build(f"files/{source}", *FLAGS, *flags, *POSIX, compiler=compiler)] if compiler else [
        "/usr/bin/python3", PROGRAMS / "files" / source]
    run("strace", "-y", "-s0", "-o", "log", "-e", "trace=/read|write|sendfile|copy_file", *command, case)
    for path in Path().glob("*.dat"):
        path.unlink()
    trace = record(*command, case)

    def without_random_names(totals):
        return {(re.sub(r"^\w{6}\.dat" if case == "posix" else "^$", "temporary", name), mode): size
                for (name, mode), size in totals.items()}
    assert without_random_names(bytes_recorded(trace)) == without_random_names(bytes_in_strace("log")) != {}
    assert "warning" not in trace.result.stderr


@pytest.mark.parametrize("options", [(), ("--enter-leave",)])
def test_a_stream_is_recorded_where_it_reaches_the_file(calls, options):
    trace = record(*options, calls, "stdio")
    opening, closing = trace.select("IO_CREATE_HANDLE")[0], trace.select("IO_DESTROY_HANDLE")[0]
    assert opening.path == ("main", "stdio", "fopen") and opening.fields["Access Mode"] == "WRITE_ONLY"
    assert closing.call == "close" and closing.fields["Handle"] == opening.fields["Handle"]
    assert "ISO C" in trace.definitions["IO_HANDLE"][0]["line"]
    assert any(re.fullmatch(r"main stdio \w*fwrite write", " ".join(path)) for path in trace.visits())


def test_nothing_but_regular_files_is_recorded(calls):
    assert record(calls, "not_files").visits() == {}


def test_no_io_records_none(calls):
    assert record("--no-io", calls, "posix").visits() == {}


def test_children_leave_the_parent_s_trace_alone(calls):
    trace = record(calls, "children")
    assert bytes_recorded(trace) == {("parent.dat", "WRITE"): 31} and "warning" not in trace.result.stderr


def test_a_call_may_be_cancelled_or_jumped_out_of(calls):
    trace = record(calls, "jumps")
    assert bytes_recorded(trace) == {("a.dat", "WRITE"): 42}
    assert not any("unfinished" in event.attributes for event in trace.events)


def test_a_signal_handler_may_write(calls):
    trace = record(calls, "handlers")
    totals = bytes_recorded(trace)
    assert totals["main.dat", "WRITE"] == int(trace.result.stdout)
    # Those that interrupt a recorded call are left out.
    assert 1 <= totals["handler.dat", "WRITE"] <= Path("handler.dat").stat().st_size


def test_small_calls_are_folded(calls):
    trace = record(calls, "small_calls")
    assert bytes_recorded(trace) == {("even.dat", "WRITE"): 50000, ("odd.dat", "WRITE"): 100000}
    leaves = [event for event in trace.select("CALLING_CONTEXT_LEAVE") if event.call == "write"]
    assert sum(int(event.attributes["polls"]) for event in leaves) == 100000 > 20 * len(leaves)
    assert not any("span" in event.attributes for event in leaves)
    assert len(trace.select("IO_CREATE_HANDLE")) == 302 and len(trace.definitions["IO_HANDLE"]) == 3


def test_the_calls_take_the_time_that_the_program_measures(calls):
    trace = record(calls, "checkpoint")
    enters, leaves = (trace.select(f"CALLING_CONTEXT_{kind}", within="checkpoint") for kind in ("ENTER", "LEAVE"))
    seconds = sum(leave.time - enter.time for enter, leave in zip(enters, leaves)) / 1e9
    assert seconds == pytest.approx(float(trace.result.stdout), rel=0.1)
    assert Cube().warnings == []


@pytest.mark.parametrize("compiler, launcher", [("mpicc", "mpirun"), ("mpicc.mpich", "mpirun.mpich")])
def test_what_mpi_does_with_files_is_left_out(compiler, launcher):
    trace = record(launcher, "-n", 2, build("files/beside_mpi.c", compiler=compiler))
    assert bytes_recorded(trace) == {("rank0.dat", "WRITE"): 10, ("rank1.dat", "WRITE"): 11}
    assert {Path(text(file["Name"])).name for file in trace.definitions["IO_REGULAR_FILE"].values()} == {
        "rank0.dat", "rank1.dat", "shared.dat"}
    assert not any(name.startswith("MPI_") for path in trace.visits() for name in path[:-1])


def test_a_file_call_does_not_end_the_mpi_call_that_its_stack_hides():
    program = build("files/beside_mpi.c", "-O0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables")
    trace = record("mpirun", "-n", 2, program)
    assert trace.select("IO_CREATE_HANDLE", within="MPI_Allreduce")
    assert len(trace.select("MPI_COLLECTIVE_END", within="MPI_Allreduce")) == 2
    assert not any("unfinished" in event.attributes for event in trace.events)


def test_files_of_unrecorded_threads_are_said_to_be_missing():
    script = "import threading as t; t.Thread(target=lambda: open('a.dat', 'w').write('a')).start()"
    trace = record("/usr/bin/python3", "-c", script)
    assert bytes_recorded(trace) == {} and "some file access is missing" in trace.result.stderr


def test_patan_has_the_bytes_and_calls_of_a_recording():
    Path("in.dat").write_bytes(bytes(512 * 3000))
    run("tracerec", "dd", "if=in.dat", "of=out.dat", "bs=512", "count=3000")
    cube = Cube()
    files = {Path(file["name"]).name: file for file in cube.data["files"]}
    assert files["in.dat"]["bytes_read"] == files["out.dat"]["bytes_written"] == 512 * 3000
    assert files["out.dat"]["operations"]["write"]["calls"] == 3000
    assert cube.value("io_small_requests") > 0 and cube.value("mpi_polling") == 0
