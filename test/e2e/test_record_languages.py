"""C, C++, Fortran and Python, on Open MPI and on MPICH."""
import re
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube
from recordings import FLAGS, PROGRAMS, Trace, build, needs_recorder  # noqa: F401

MPIS = ("openmpi", "mpich")
BINDINGS = {"mpif.h": 77, "mpi": 90, "mpi_f08": 2008}
FORTRAN_CASES = [(mpi, binding) for mpi in MPIS for binding in BINDINGS]
CASES = [*FORTRAN_CASES, *((mpi, "C") for mpi in MPIS), ("openmpi", "mpi4py")]
# Between them, the bindings cover optimised code, plain code, and code without debug information.
FORTRAN_FLAGS = {"mpif.h": ("-O0",), "mpi": ("-O0", "-g"), "mpi_f08": FLAGS}


def record_with(mpi, ranks, *command, folder="."):
    return run("tracerec", f"mpiexec.{mpi}", "-n", ranks, *command, cwd=folder)


def record_late_sender(mpi, language, folder):
    program = folder / "late_sender"
    if language == "mpi4py":
        command = ["/usr/bin/python3", PROGRAMS / "late_sender.py"]
    elif language == "C":
        command = [build("late_sender.c", output=program, compiler=f"mpicc.{mpi}")]
    else:
        command = [build("late_sender.F90", *FORTRAN_FLAGS[language], f"-DBINDING={BINDINGS[language]}", "-J", folder,
                         "-fallow-argument-mismatch", output=program, compiler=f"mpif90.{mpi}")]
    # Open MPI jobs that start at once race to create their shared session folder.
    run("env", f"TMPDIR={folder}", "tracerec", f"mpiexec.{mpi}", "-n", 2, *command, cwd=folder)
    return folder / "trace.otf2"


@pytest.fixture(scope="module")
def late_senders(tmp_path_factory):
    """The archive of each case. The runs overlap, since they mostly sleep."""
    with ThreadPoolExecutor(3) as pool:
        return {case: pool.submit(record_late_sender, *case, tmp_path_factory.mktemp("late")) for case in CASES}


@pytest.mark.parametrize("mpi, language", CASES)
def test_a_late_sender_is_found(late_senders, mpi, language):
    cube = Cube(late_senders[mpi, language].result())
    cube.assert_all_matched()
    call = "MPI_Mprobe" if language == "mpi4py" else "MPI_Recv"
    assert 0.6 < cube.value("mpi_latesender", f"{call}$", rank=1) < 2


@pytest.mark.parametrize("mpi, binding", FORTRAN_CASES)
def test_fortran_calls_are_recorded_once_under_readable_names(late_senders, mpi, binding):
    trace = Trace(late_senders[mpi, binding].result())
    program = ("main", "late_sender" if "-g" in FORTRAN_FLAGS[binding] else "main program")
    assert trace.visits(rank=1) == {(*program, *path): count for path, count in {
        ("MPI_Init",): 1,
        ("halo_mod::exchange", "MPI_Barrier"): 1,
        ("halo_mod::exchange", "receive", "MPI_Recv"): 1,
        ("halo_mod::overlap", "MPI_Irecv"): 3,
        ("halo_mod::overlap", "MPI_Isend"): 3,
        ("halo_mod::overlap", "MPI_Wait"): 1,
        ("halo_mod::overlap", "MPI_Waitall"): 1,
        ("collect", "MPI_Allgatherv"): 1,
        ("collect", "MPI_Bcast"): 1,
        ("make_type", "MPI_Type_contiguous"): 1,
        ("make_type", "MPI_Type_commit"): 1,
        ("make_type", "MPI_Type_free"): 1,
        ("MPI_Finalize",): 1,
    }.items()}

    assert trace.check_matching() == 7
    (receive,) = trace.select("MPI_RECV")
    assert (receive["Sender"], receive["Tag"], receive["Length"]) == (0, 7, 16)
    assert Counter(event.call for event in trace.select("MPI_ISEND_COMPLETE", 1)) == {"MPI_Wait": 1, "MPI_Waitall": 2}
    volumes = {event.call: (event["Sent"], event["Received"]) for event in trace.select("MPI_COLLECTIVE_END", 1)}
    assert volumes == {"MPI_Barrier": (0, 0), "MPI_Allgatherv": (4, 4), "MPI_Bcast": (0, 16)}


@pytest.mark.parametrize("mpi", MPIS)
def test_statuses_are_read_in_each_abi(late_senders, mpi):
    trace = Trace(late_senders[mpi, "C"].result())
    assert trace.check_matching() == 1
    assert [event["Length"] for event in trace.select("MPI_RECV")] == [16]
    assert len(trace.select("MPI_REQUEST_CANCELLED")) == 2


def test_neither_the_interpreter_nor_mpi4py_has_frames(late_senders):
    visits = Trace(late_senders["openmpi", "mpi4py"].result()).visits(rank=1)
    path = "<module late_sender.py>", "<listcomp>"
    assert visits[(*path, "MPI_Mprobe")] == visits[(*path, "MPI_Mrecv")] == visits[path[0], "MPI_Barrier"] == 1


@pytest.mark.parametrize("mpi", MPIS)
def test_a_callback_may_jump_into_mpi(mpi):
    record_with(mpi, 1, build("tail_call.c", "-O2", compiler=f"mpicc.{mpi}"))
    barriers = {path: count for path, count in Trace().visits().items() if path[-1] == "MPI_Barrier"}
    assert barriers == {("main", "MPI_Finalize", "MPI_Barrier"): 1}


def test_cxx_exceptions_pass_through_calls_of_mpich():
    record_with("mpich", 1, build("solver.cpp", compiler="mpicxx.mpich"))
    assert Trace().visits()["main", "physics::Solver<double>::step(double)", "MPI_Barrier"] == 1


def test_an_unknown_mpi_runs_unharmed():
    library = build("strange_mpi.c", "-DLIBRARY", "-shared", "-fPIC", output="libstrange.so", compiler="cc")
    result = run("tracerec", build("strange_mpi.c", "-Wl,--no-as-needed", library, compiler="cc"), status=5)
    assert result.stdout == "barrier on world\n"
    assert result.stderr.count(f"no back end for {library}") == 1


def test_an_mpi_whose_back_end_was_not_built_runs_unharmed(prefix):
    shutil.copytree(prefix, "copy", ignore=shutil.ignore_patterns("libtracerec-mpich.so"))
    program = build("tail_call.c", compiler="mpicc.mpich")
    result = run("copy/bin/tracerec", "mpiexec.mpich", "-n", 1, "sh", "-c", f"{program} && echo done", status=None)
    assert result.stdout == "done\n"
    assert "built without a back end" in result.stderr and "-Dmpicc=" in result.stderr


def test_a_sites_mpicc_gets_a_back_end():
    output = run("meson", "setup", "build", SOURCE, "-Dopenmpi=disabled", "-Dmpich=disabled", "-Dmpicc=mpicc.mpich",
                 "-Dtests=disabled").stdout
    assert re.search(r"Open MPI *: not built\s+MPICH *: built, for mpicc.mpich", output)
    commands = Path("build/compile_commands.json").read_text()
    assert re.search(r"-isystem\S*/mpich .*libtracerec-mpich.so.p/", commands)
    assert "libtracerec-openmpi" not in commands


def test_no_mpi_is_needed_to_build():
    output = run("meson", "setup", "build", SOURCE, "-Dopenmpi=disabled", "-Dmpich=disabled", "-Dtests=disabled",
                 "-Dbuildtype=plain").stdout
    assert re.search(r"Open MPI *: not built\s+MPICH *: not built", output)
    run("ninja", "-C", "build", "recorder/inject/libtracerec.so")


def test_a_compiler_without_mpi_is_refused():
    result = run("meson", "setup", "build", SOURCE, "-Dmpicc=cc", status=1)
    assert "cc cannot include mpi.h" in result.stdout
