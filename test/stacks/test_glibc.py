"""The bundle, which is built from source for glibc 2.28, in roots that hold an old glibc, an MPI and nothing else."""
import os
import re
import sys
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube
from environments import conda_environment
from planted import LATE_SENDER, check_planted_second

PROGRAMS = SOURCE / "test/stacks/programs"
COMPILER = SOURCE / "build/bundle/toolchain/bin/gcc"
AS_USER = ("bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--die-with-parent")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    made = run(sys.executable, SOURCE / "share/make_bundle.py", SOURCE / "build", timeout=1800)
    archive = made.stdout.splitlines()[-1]
    folder = tmp_path_factory.mktemp("a user's home")
    run(*AS_USER, "--dev-bind", "/", "/", "tar", "-xf", archive, "-C", folder)
    [top] = folder.iterdir()
    assert top.name + ".tar.gz" == Path(archive).name
    return top


class Root:
    """The bundle lies in /home/user/patan. The working folder and the MPI keep their paths."""

    def __init__(self, bundle, glibc="2.28", mpi="mpich"):
        self.bundle = bundle
        self.mpi = conda_environment(f"only-{mpi}", f"{mpi}=5")
        sysroot = conda_environment(f"glibc-{glibc}", f"sysroot_linux-64={glibc}")
        self.lib64 = sysroot / "x86_64-conda-linux-gnu/sysroot/lib64"

    def build(self, source, *flags, library="mpi"):
        run(COMPILER, "-g", "-O2", source, "-o", "app", f"-I{self.mpi}/include", f"-L{self.mpi}/lib", f"-l{library}",
            f"-Wl,-rpath,{self.mpi}/lib,--allow-shlib-undefined", *flags)
        return "./app"

    def run(self, *command):
        Path("passwd").write_text("user:x:1000:1000::/home/user:/\n")
        Path("hosts").write_text("127.0.0.1 localhost\n")
        return run(*AS_USER, "--unshare-net", "--unshare-uts", "--hostname", "localhost",
                   "--proc", "/proc", "--dev", "/dev", "--ro-bind", "/sys", "/sys", "--tmpfs", "/tmp",
                   "--ro-bind", self.lib64, "/lib64", "--ro-bind", self.mpi, self.mpi,
                   "--ro-bind", "passwd", "/etc/passwd", "--ro-bind", "hosts", "/etc/hosts",
                   "--ro-bind", self.bundle, "/home/user/patan", "--bind", Path.cwd(), Path.cwd(), "--clearenv",
                   "--setenv", "PATH", f"/home/user/patan/bin:{self.mpi}/bin", "--setenv", "HOME", "/home/user",
                   "--setenv", "PMIX_MCA_gds", "hash", "--setenv", "UCX_TLS", "self,posix",
                   "--setenv", "PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe", *command)


@pytest.mark.parametrize("glibc, mpi", [("2.28", "mpich"), ("2.28", "openmpi"), ("2.34", "mpich")])
def test_the_planted_second_is_found_and_its_function_sampled(bundle, glibc, mpi):
    root = Root(bundle, glibc, mpi)
    assert f"version {glibc}" in root.run("/lib64/libc.so.6").stdout
    assert root.run("tracerec", "mpirun", "-n", "2", root.build(LATE_SENDER)).stdout == "42\n"
    summary = root.run("patan", "trace.otf2", "-o", "report.html").stdout
    assert "late_sender.c" in summary
    assert "prepare" in Path("report.html").read_text()
    cube = check_planted_second()
    # On a busy machine, much of the second is spent off the CPU.
    assert cube.value("time", "main > prepare", rank=0) > 0.05
    # MPI's own threads show if one of its libraries is taken for the loader, in whose gap it may lie.
    assert len(cube.data["locations"]) == 2
    cube.assert_all_matched()


def test_threads_and_their_waiting_are_recorded(bundle):
    root = Root(bundle)
    root.run("tracerec", root.build(PROGRAMS / "late_threads.c", "-fopenmp", "-pthread"))
    cube = Cube()
    assert cube.value("time", "pthread_join$", thread=0) == pytest.approx(1, abs=0.25)
    assert cube.value("time", "implicit barrier", thread=0) == pytest.approx(1, abs=0.25)


def test_the_standard_abi_has_a_back_end(bundle):
    root = Root(bundle)
    root.run("tracerec", "mpirun", "-n", "2", root.build(LATE_SENDER, "-DMPI_ABI", library="mpi_abi"))
    check_planted_second()


@pytest.mark.parametrize("glibc, compression", [("2.28", "none"), ("2.34", "zstd")])
def test_the_demos_loop_is_found(bundle, glibc, compression):
    root = Root(bundle, glibc)
    root.run("tracerec", "mpirun", "-n", "4", root.build(SOURCE / "share/examples/imbalanced.c", f"-gz={compression}"))
    assert ("ZSTD" in run("readelf", "--section-details", "app").stdout) == (compression == "zstd")
    root.run("patan", "trace.otf2", "-o", "report.html", "-o", "result.cubex")
    assert "anchor.xml" in run("tar", "-tf", "result.cubex").stdout
    assert Cube().value("time", "main > refine > loop at imbalanced.c:18 > loop at imbalanced.c:19$", rank=2) > 0.2


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_back_ends_from_the_newest_headers_serve_debians_older_mpis(bundle, mpi):
    run(f"mpicc.{mpi}", LATE_SENDER, "-o", "app")
    run(bundle / "bin/tracerec", f"mpirun.{mpi}", "-n", "2", "./app")
    check_planted_second().assert_all_matched()


def test_functions_that_the_old_glibc_lacks_are_not_offered_to_the_program(bundle):
    run(COMPILER, "-D_GNU_SOURCE", PROGRAMS / "clock_wait.c", "-o", "app", "-pthread", "-ldl")
    assert Root(bundle).run("tracerec", "./app").stdout == "0 0\n"


def test_they_are_recorded_on_a_glibc_that_has_them(bundle):
    run("gcc", "-D_GNU_SOURCE", PROGRAMS / "clock_wait.c", "-o", "app")
    assert run(bundle / "bin/tracerec", "./app").stdout == "1 1\n"
    assert Cube().value("time", "pthread_cond_clockwait$") == pytest.approx(1, abs=0.25)


def test_the_bundles_libraries_and_the_programs_stay_apart(bundle):
    for library in (bundle / "lib/patan/libraries").iterdir():
        Path(library.name).write_text("not a library")
    result = run(bundle / "bin/tracerec", "cat", "/proc/self/maps", "/proc/self/environ",
                 env={**os.environ, "LD_LIBRARY_PATH": str(Path.cwd())}, status=None)
    assert "libtracerec.so\n" in result.stdout and "patan/libraries" not in result.stdout


def test_papi_is_loaded_from_the_bundle(bundle):
    result = Root(bundle).run("tracerec", "--counters", "NO_SUCH_EVENT", "/home/user/patan/bin/patan", "--version")
    assert re.search("PAPI (knows no such event|has no access)", result.stderr)


def test_each_library_has_its_licence(bundle):
    licences = bundle / "share/patan/licences"
    packages = re.findall(r"^(\S+) \d.*: ", (licences / "README").read_text(), re.M)
    assert {"otf2", "elfutils", "libglib", "libarchive", "libstdcxx", "papi"} <= set(packages)
    assert all(any((licences / package).iterdir()) for package in packages)
