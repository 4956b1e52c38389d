"""Kokkos, NVTX and Caliper. CPATH and PKG_CONFIG_PATH may lead to the last two."""
import os
import sys
from pathlib import Path

import pytest

from annotations import iterations
from commands import run
from cubes import Cube
from recordings import PROGRAMS, Trace, build, needs_recorder, text  # noqa: F401

TRILINOS = Path("/usr/include/trilinos")


def record_paths(*command, **variables):
    """The visits of the main thread's paths beneath main, and what the program printed."""
    result = run("tracerec", "--no-pthreads", *command, env={**os.environ, **variables})
    assert "warning" not in result.stderr
    return {" > ".join(path[1:]): count for path, count in Trace().visits().items()}, result.stdout


@pytest.fixture
def tool():
    return build("annotation_tool.c", "-shared", "-fPIC", output="libtool.so", compiler="gcc")


def test_kokkos_kernels_and_regions(tool):
    if not (TRILINOS / "Kokkos_Core.hpp").exists():
        pytest.skip("Kokkos is not installed")
    run("g++", "-g", f"-I{TRILINOS}", PROGRAMS / "kokkos_kernels.cpp", "-ltrilinos_kokkoscore", "-o", "kernels")
    visits, output = record_paths("./kernels")
    assert output == ""
    assert visits == {"Kokkos::View::initialization [values]": 1, "solve": 1, "solve > fill": 1, "solve > sum": 1,
                      "solve > scan": 1}
    assert {region["Paradigm"] for region in Trace().definitions["REGION"].values()
            if text(region["Name"]) in ("solve", "fill")} == {"KOKKOS"}
    assert Cube().value("visits", "main > solve > sum$") == 1

    alone = run("./kernels", env={**os.environ, "KOKKOS_PROFILE_LIBRARY": tool}).stdout
    assert "allocate Host values 1\n" in alone and "begin sum\n" in alone and "end 42\n" in alone
    for variable in ("KOKKOS_PROFILE_LIBRARY", "KOKKOS_TOOLS_LIBS"):
        assert record_paths("./kernels", **{variable: tool}) == (visits, alone.replace("tool 0", "tool 1"))
    assert record_paths("./kernels", f"--kokkos-tools-library={tool}") == ({}, alone)


@pytest.mark.parametrize("with_tool", [False, True])
def test_fences_are_declined_unless_another_tool_may_want_them(tool, with_tool):
    script = """import ctypes, os
settings = ctypes.create_string_buffer(b"\\1", 256)
ctypes.CDLL(os.environ["KOKKOS_TOOLS_LIBS"].split(";")[0]).kokkosp_request_tool_settings(1, settings)
print(settings.raw[0])"""
    environment = {**os.environ, "KOKKOS_TOOLS_LIBS": tool} if with_tool else None
    assert run("tracerec", sys.executable, "-c", script, env=environment).stdout == f"{with_tool:d}\n"


def test_nvtx_ranges(tool):
    if run("gcc", "-E", "-", input="#include <nvtx3/nvToolsExt.h>", status=None).returncode != 0:
        pytest.skip("NVTX is not installed")
    program = build("nvtx_ranges.c", "-O2", "-g", "-pthread", compiler="gcc")
    expected = {"outer": 1, "outer > wide é€": 1, "outer > library:registered": 1, "outer > overlapping": 1,
                "overlapping": 1, "library:registered": 1}
    assert record_paths(program) == (expected, "")
    assert record_paths(program, NVTX_INJECTION64_PATH=tool) == (expected, "push outer\n" + "domain library\n" * 2)


def test_a_stand_in_for_caliper_gets_its_calls():
    library = build("caliper_stand_in.cpp", "-shared", "-fPIC", output="libcaliper.so", compiler="g++")
    run("g++", "-DPROGRAM", PROGRAMS / "caliper_stand_in.cpp", library, "-o", "program")
    assert record_paths("./program") == ({"solve": 1, "solve > level=3": 1}, run("./program").stdout)
    assert iterations() == ["7"]


@pytest.fixture
def caliper():
    """The flags to build with it."""
    if run("pkg-config", "--exists", "caliper", status=None).returncode != 0:
        pytest.skip("Caliper is not installed")
    folder = run("pkg-config", "--variable=libdir", "caliper").stdout.strip()
    return [*run("pkg-config", "--cflags", "--libs", "caliper").stdout.split(), f"-Wl,-rpath,{folder}"]


def test_caliper_in_c_and_cxx(caliper):
    run("g++", "-O2", "-g", PROGRAMS / "caliper_regions.cpp", *caliper, "-o", "regions")
    visits, report = record_paths("./regions", CALI_CONFIG="runtime-report,output=stdout")
    assert visits == {"setup": 1, "setup > mesh=coarse": 1, "setup > mesh=fine": 1, "steps": 1,
                      "steps > solve() > solve": 3, "steps > solve() > solve > scope": 3,
                      "steps > solve() > solve > scope > level=3": 3}
    assert iterations() == ["0", "1", "2"]
    assert "setup" in report and "scope" in report


def test_caliper_in_fortran(caliper):
    modules = Path(run("pkg-config", "--variable=includedir", "caliper").stdout.strip()) / "caliper/fortran"
    if not (modules / "caliper_mod.mod").exists():
        pytest.skip("Caliper was built without Fortran")
    run("gfortran", "-g", f"-I{modules}", PROGRAMS / "caliper_regions.f90", *caliper, "-o", "regions")
    assert record_paths("./regions")[0] == {"regions > setup": 1, "regions > setup > scope": 1}
