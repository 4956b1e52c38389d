"""What the recorder cannot see, tracerec and patan both say, and such a run is never called healthy."""
import os
import re
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube
from recordings import PROGRAMS, Trace, build, needs_recorder  # noqa: F401

SPIN = "#include <time.h>\nstatic int spin(void *unused) { while (clock() < CLOCKS_PER_SEC / 3) {} return 0; }\n"


def compile_text(output, source, *flags, compiler="cc"):
    Path("source.c").write_text(source)
    run(compiler, "-g", "source.c", "-o", output, "-Wl,--no-as-needed", *flags)
    return Path(output).absolute()


def assert_said(sentence, *command, **options):
    result = run("tracerec", *command, **options)
    assert len(re.findall(f"tracerec: warning: .*{sentence}", result.stderr)) == 1, result.stderr
    assert "without MPI" not in result.stderr
    cube = Cube()
    assert [warning for warning in cube.warnings if re.search(sentence, warning)] and "healthy" not in cube.summary
    return cube


def test_threads_that_were_started_past_us():
    program = compile_text("c11", SPIN + "#include <threads.h>\nint main(void) { thrd_t thread;\n"
                                         "thrd_create(&thread, spin, 0); return thrd_join(thread, 0); }\n")
    assert_said("threads that were not recorded", program)


def test_a_thread_that_only_sleeps_is_not_worth_a_warning():
    program = compile_text("c11", SPIN + "#include <threads.h>\n#include <unistd.h>\n"
                                         "static int rest(void *unused) { return pause(); }\nint main(void) {\n"
                                         "thrd_t thread; thrd_create(&thread, rest, 0); return spin(0); }\n")
    assert "warning" not in run("tracerec", program).stderr
    assert Cube().warnings == []


def test_the_threads_of_python():
    script = ("import threading, time\ndef spin():\n    while time.process_time() < 0.4: pass\n"
              "threading.Thread(target=spin).start()\n")
    assert_said("threads that were not recorded", "/usr/bin/python3", "-c", script)


@pytest.mark.parametrize("is_started", [True, False])
def test_openshmem_if_it_is_used(is_started):
    library = compile_text("libshmem.so", "void shmem_init(void) {}\n", "-shared", "-fPIC")
    program = compile_text("pe", "void shmem_init(void);\nint main(int argc) { if (argc > 1) shmem_init(); }\n",
                           library)
    if is_started:
        assert_said("OpenSHMEM was not recorded.*ranks 0-1", "mpirun", "-n", 2, program, "start")
    else:
        assert "warning" not in run("tracerec", program).stderr


def test_an_mpi_that_has_no_back_end():
    library = build("strange_mpi.c", "-DLIBRARY", "-shared", "-fPIC", output="libstrange.so", compiler="cc")
    assert_said("no back end for", build("strange_mpi.c", "-Wl,--no-as-needed", library, compiler="cc"), status=5)


def test_an_mpi_that_is_linked_into_the_program():
    run("cc", "-DLIBRARY", "-c", PROGRAMS / "strange_mpi.c", "-o", "mpi.o")
    assert_said("has MPI linked into it", build("strange_mpi.c", "mpi.o", compiler="cc"), status=5)


def split_mpi_program(*flags):
    handles = build("split_mpi.c", "-DHANDLES", "-shared", "-fPIC", output="libopen_mpi.so", compiler="cc")
    interface = build("split_mpi.c", "-DINTERFACE", "-shared", "-fPIC", "-Wl,--no-as-needed", handles,
                      output="libmpi.so", compiler="cc")
    return build("split_mpi.c", *flags, "-Wl,--no-as-needed", interface, handles, compiler="cc")


@pytest.mark.parametrize("flags", [["-fPIC", "-pie"], ["-fno-pic", "-no-pie"]])
def test_an_open_mpi_whose_handles_are_in_a_second_library_is_recorded(flags):
    assert "warning" not in run("tracerec", split_mpi_program(*flags)).stderr
    assert "MPI_COMM_WORLD" in Trace().select("MPI_COLLECTIVE_END")[0].fields["Communicator"]


def test_a_function_without_a_profiling_entry():
    assert_said("MPIX_Exchange could only be timed", split_mpi_program(), "exchange", status=7)


def test_partitioned_messages():
    program = build(SOURCE / "test/stacks/programs/late_mpi4.c", compiler="mpicc.mpich")
    assert_said("MPI_Precv_init was only timed", "mpiexec.mpich", "-n", 2, program, "Psend_init")


def test_sessions():
    program = compile_text("session", """#include <mpi.h>
        int main(void) {
            MPI_Session session; MPI_Group group; MPI_Comm comm;
            MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
            MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
            MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
            MPI_Barrier(comm); MPI_Comm_free(&comm); MPI_Group_free(&group);
            return MPI_Session_finalize(&session);
        }""", compiler="mpicc.mpich")
    assert_said("as with sessions", "mpiexec.mpich", "-n", 2, program)


def test_a_function_that_is_newer_than_the_back_end_is_timed(prefix):
    """The back end is made to forget one that has arguments on the stack."""
    run("cp", "-a", prefix, "copy")
    backend = next(Path("copy").rglob("libtracerec-openmpi.so"))
    contents = backend.read_bytes()
    assert b"MPI_Pack\0" in contents
    backend.write_bytes(contents.replace(b"MPI_Pack\0", b"MPI_Pacj\0"))
    program = compile_text("pack", """#include <mpi.h>
        int main(void) {
            int value = 7, packed = 0, position = 0;
            MPI_Init(0, 0); MPI_Pack(&value, 1, MPI_INT, &packed, sizeof packed, &position, MPI_COMM_WORLD);
            MPI_Finalize(); return packed + position;
        }""", compiler="mpicc")
    environment = os.environ | {"PATH": f"{Path('copy/bin').absolute()}:{os.environ['PATH']}"}
    assert_said("MPI_Pack could only be timed", program, status=11, env=environment)
    assert Trace().visits()["main", "MPI_Pack"] == 1
