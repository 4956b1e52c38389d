"""Intel MPI. Its runtime comes without a header, so programs are compiled with MPICH's."""
import pytest

from commands import run
from environments import conda_environment
from mpis import PROGRAMS, check_run, check_statuses, compile_c, mpich5, own_network, remote_shell, tracerec_built_for
from planted import LATE_SENDER, check_planted_second


@pytest.fixture
def intel(monkeypatch):
    root = conda_environment("intel-mpi", "impi_rt")
    monkeypatch.setenv("I_MPI_ROOT", str(root))
    monkeypatch.setenv("I_MPI_FABRICS", "shm")
    monkeypatch.setenv("FI_PROVIDER_PATH", str(root / "lib"))
    return root


def program_for(intel, source=LATE_SENDER, library="libmpi.so.12"):
    return compile_c("cc", source, *["-DMPI_ABI"] * ("abi" in library), f"-I{mpich5()}/include", f"-L{intel}/lib",
                     f"-Wl,-rpath,{intel}/lib", f"-l:{library}")


def test_a_late_sender(intel):
    check_run("tracerec", intel / "bin/mpiexec", "-n", 2, program_for(intel))


def test_statuses(intel):
    check_statuses("tracerec", intel / "bin/mpiexec", "-n", 2, program_for(intel, PROGRAMS / "statuses.c"))


def test_the_standard_abi(intel, prefix, tmp_path):
    tracerec = tracerec_built_for(mpich5() / "bin/mpicc_abi", ["standard"], prefix, tmp_path)
    launch = [tracerec, intel / "bin/mpiexec", "-n", 2]
    check_run(*launch, program_for(intel, library="libmpi_abi.so.1"))
    check_statuses(*launch, program_for(intel, PROGRAMS / "statuses.c", "libmpi_abi.so.1"))


def test_a_job_after_an_unfinished_one(intel):
    launch, program = [intel / "bin/mpiexec", "-n", 2, "tracerec"], program_for(intel)
    run(*launch, "--no-finish", program)
    assert run(*launch, program, timeout=45).stdout == "42\n"
    check_planted_second()


def test_two_jobs_in_one_command_stay_apart(intel):
    job = f"{intel}/bin/mpiexec -n 2 {program_for(intel)}"
    run("tracerec", "sh", "-c", f"{job} & {job}; wait")
    check_planted_second()
    check_planted_second("trace-2.otf2")


def test_the_ranks_of_two_hosts_are_one_job(intel, monkeypatch):
    monkeypatch.setenv("I_MPI_FABRICS", "ofi")
    monkeypatch.setenv("FI_PROVIDER", "tcp")
    monkeypatch.setenv("FI_TCP_IFACE", "near")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(intel / "lib"))
    check_run(*own_network(), intel / "bin/mpiexec", "-launcher", "rsh", "-launcher-exec", remote_shell(),
              "-localhost", "127.0.1.1", "-hosts", "127.0.1.1,127.0.1.2", "-ppn", 1, "-n", 2, "tracerec",
              program_for(intel), timeout=45)
    assert '"second"' in run("otf2-print", "-G", "trace.otf2").stdout
