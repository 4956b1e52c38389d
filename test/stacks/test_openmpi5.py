"""Open MPI 5 on two hosts, with the installed back end and with one that is built for it."""
import os
import shutil
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from environments import conda_environment
from jobs import script
from mpis import (MPI4_FUNCTIONS, PROGRAMS, check_mpi4_call, check_run, check_statuses, compile_c, own_network,
                  remote_shell, tracerec_built_for)
from planted import LATE_SENDER, check_planted_second


@pytest.fixture(scope="module")
def tools():
    return conda_environment("openmpi5", "openmpi=5", "mpi4py", "gfortran") / "bin"


@pytest.fixture(scope="module")
def own_tracerec(tools, prefix, tmp_path_factory):
    return tracerec_built_for(tools / "mpicc", ["openmpi"], prefix, tmp_path_factory.mktemp("openmpi5"))


@pytest.fixture(params=["installed", "built for it"])
def tracerec(request):
    return "tracerec" if request.param == "installed" else request.getfixturevalue("own_tracerec")


def mpirun(tools):
    return [tools / "mpirun", "--prtemca", "plm_ssh_agent", remote_shell(),
            "--prtemca", "prte_if_include", "near", "--mca", "pml", "ob1", "--mca", "btl", "self,tcp",
            "--mca", "btl_tcp_if_include", "near", "--bind-to", "none", "-H", "localhost,second", "-n", 2]


@pytest.fixture
def launch(tracerec, tools):
    return [*own_network(), tracerec, *mpirun(tools)]


def test_c(launch, tools):
    check_run(*launch, compile_c(tools / "mpicc", LATE_SENDER))
    assert '"second"' in run("otf2-print", "-G", "trace.otf2").stdout


@pytest.mark.parametrize("module", ["mpi", "mpi_f08"])
def test_fortran(launch, tools, module):
    run(tools / "mpifort", "-g", f"-DMODULE={module}", PROGRAMS / "late_sender.F90", "-o", "late_sender",
        env=os.environ | {"PATH": f"{tools}:{os.environ['PATH']}"})
    assert "late_sender > MPI_Recv" in "\n".join(check_run(*launch, Path("late_sender").absolute()).paths)


def test_mpi4py(launch, tools):
    check_run(*launch, tools / "python", PROGRAMS / "late_sender.py")


@pytest.mark.parametrize("function", MPI4_FUNCTIONS)
def test_mpi_4(launch, tools, function):
    check_mpi4_call(function, *launch, compile_c(tools / "mpicc", PROGRAMS / "late_mpi4.c"))


def test_statuses(launch, tools):
    check_statuses(*launch, compile_c(tools / "mpicc", PROGRAMS / "statuses.c"))


def test_the_users_preload_and_agent_stay(tools):
    agent = script("agent", 'echo "$LD_PRELOAD"; exec "$@"')
    result = run(*own_network(), "tracerec", *mpirun(tools), "-x", "LD_PRELOAD=libm.so.6",
                 compile_c(tools / "mpicc", LATE_SENDER),
                 env=os.environ | {"PRTE_MCA_odls_base_exec_agent": str(agent)})
    assert result.stdout.count("libm.so.6:") == 2
    check_planted_second()


def test_paths_with_spaces_reach_the_second_host(tools, prefix):
    shutil.copytree(prefix, "it's installed", symlinks=True)
    run(*own_network(), "it's installed/bin/tracerec", "-o", 'a="$b", c.otf2', *mpirun(tools),
        compile_c(tools / "mpicc", LATE_SENDER))
    check_planted_second('a="$b", c.otf2')


def test_one_tracerec_for_each_rank(tools):
    check_run(*own_network(), *mpirun(tools), shutil.which("tracerec"), compile_c(tools / "mpicc", LATE_SENDER))


def test_its_back_end_serves_the_extensions_of_version_4(own_tracerec):
    Path("old.c").write_text("#include <mpi.h>\n#include <mpi-ext.h>\n#include <unistd.h>\n"
                             "int main(void) { int rank; MPI_Request request; MPI_Init(0, 0);\n"
                             "MPI_Comm_rank(MPI_COMM_WORLD, &rank);\n"
                             "MPIX_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &request);\n"
                             "MPI_Barrier(MPI_COMM_WORLD); sleep(rank == 0); MPI_Start(&request);\n"
                             "MPI_Wait(&request, MPI_STATUS_IGNORE); return MPI_Finalize(); }\n")
    assert "warning" not in run(own_tracerec, "mpirun", "-n", 2, compile_c("mpicc", Path("old.c"))).stderr
    assert Cube().value("mpi_barrier_wait", "MPI_Wait$", rank=1) == pytest.approx(1, abs=0.25)
