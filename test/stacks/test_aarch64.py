"""The project, built for aarch64 with branch protection and run under qemu; and what one processor makes of the
other's files."""
import json
import re
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest

import test_loop_finder
import test_record_files
import test_record_functions
import test_record_pthreads
from aarch64 import (BUILD, COMPILER, LARGE_PAGE, LIBRARIES, LINK_OPTIONS, SYSROOT, build_project, emulate,
                     unpack_sysroot)
from commands import SOURCE, run
from cubes import Cube
from planted import LATE_SENDER, check_planted_second
from recordings import FLAGS, PROGRAMS, Trace
from test_record_libgomp import ENVIRONMENT, constructs
from test_record_sampling import count_in, sample_paths

DEMO = SOURCE / "share/examples/imbalanced.c"
DEMO_LOOP = "main > refine > loop at imbalanced.c:18 > loop at imbalanced.c:19"
FRAMES = SOURCE / "test/stacks/programs/aarch64_frames.c"
MPICH = (f"-I{SYSROOT}/usr/include/aarch64-linux-gnu/mpich", "-lmpich")
OPEN_MPI = (f"-I{LIBRARIES}/openmpi/include", f"-L{LIBRARIES}/openmpi/lib", "-lmpi")


@pytest.fixture(scope="module")
def arm():
    unpack_sysroot()
    return build_project()


def build(source, *flags):
    run(*COMPILER, "-O2", "-g", source, *flags, *LINK_OPTIONS, "-o", "app")
    return Path("app").absolute()


def test_the_emulated_machine_has_what_the_other_tests_rely_on(arm):
    Path("probe.c").write_text("""#include <stdio.h>
        #include <unistd.h>
        int main(void) { void **frame = __builtin_frame_address(0);
                         printf("%d %d", getpagesize(), frame[1] != __builtin_return_address(0)); }""")
    # One signature in 128 is all zeros.
    assert f"{LARGE_PAGE} 1" in {emulate(build("probe.c"), page_size=LARGE_PAGE).stdout for _ in range(4)}


@pytest.mark.parametrize("launcher, mpi, page_size", [
    ("mpirun", OPEN_MPI, 4096), ("mpirun", OPEN_MPI, LARGE_PAGE), ("mpirun.mpich", MPICH, 4096)])
def test_the_planted_second_is_found(arm, launcher, mpi, page_size):
    result = emulate(launcher, "-n", 2, arm / "tracerec", build(LATE_SENDER, *mpi), page_size=page_size)
    assert result.stdout == "42\n" and "warning" not in result.stderr
    cube = check_planted_second()
    cube.assert_all_matched()
    assert cube.value("mpi_latesender", "^[^>]*(> )?main > MPI_Recv$") == cube.value("mpi_latesender")
    assert cube.value("samples", "main > prepare", rank=0) > 0.8 * cube.value("samples", rank=0)


def test_the_processors_own_clock_gives_the_same_second(arm):
    """qemu looks for each file in its root first."""
    root = Path("root").absolute()
    source = root / "sys/devices/system/clocksource/clocksource0/current_clocksource"
    source.parent.mkdir(parents=True)
    source.write_text("arch_sys_counter")
    for name in "lib", "usr", "etc":
        (root / name).symlink_to(SYSROOT / name)
    emulate("mpirun", "-n", 2, arm / "tracerec", build(LATE_SENDER, *OPEN_MPI), root=root)
    check_planted_second()


def test_stdio_is_recorded_where_it_reaches_the_file(arm):
    emulate(arm / "tracerec", build(PROGRAMS / "files/calls.c", *test_record_files.POSIX), "stdio")
    totals = test_record_files.bytes_recorded(Trace())
    assert totals["text.dat", "WRITE"] == Path("text.dat").stat().st_size and totals["wide.dat", "WRITE"] == 6


def analyse_on_both(arm):
    cube = Cube()
    emulate(arm / "patan", "trace.otf2", "-o", "arm.json", "-o", "arm.html", page_size=LARGE_PAGE)
    other = json.loads(Path("arm.json").read_text())
    for field in "regions", "callpaths", "severity":
        assert other[field] == cube.data[field], field
    assert [finding["remedy"] for finding in other["findings"]] == [
        finding["remedy"] for finding in cube.data["findings"]]
    return cube


def check_demo(cube):
    assert cube.value("samples", DEMO_LOOP, rank=2) > 0.9 * cube.value("samples", "refine") > 0
    assert DEMO_LOOP in cube.summary


def test_the_demos_loop_is_found_wherever_the_journals_are_finished(arm):
    Path("demo").mkdir()
    shorter = Path("demo/imbalanced.c")
    shorter.write_text(DEMO.read_text().replace("STEPS = 100", "STEPS = 20"))
    emulate("mpirun", "-n", 3, arm / "tracerec", "--no-finish", build(shorter, *OPEN_MPI), page_size=LARGE_PAGE)
    shutil.copytree("trace.journal", "copy")
    run("tracerec", "--finish", "trace.otf2")
    check_demo(Cube())
    Path("copy").rename("trace.journal")
    emulate(arm / "tracerec", "--finish", "trace.otf2", page_size=LARGE_PAGE)
    check_demo(analyse_on_both(arm))


def test_journals_of_x86_64_are_finished_on_aarch64(arm):
    run("mpicc", "-g", "-O2", DEMO, "-o", "app")
    run("tracerec", "--no-finish", "mpirun", "-n", 3, "./app")
    emulate(arm / "tracerec", "--finish", "trace.otf2")
    check_demo(analyse_on_both(arm))


def test_waits_of_posix_threads(arm):
    result = emulate(arm / "tracerec", build(PROGRAMS / "pthread_waits.c", *FLAGS, "-pthread"), page_size=LARGE_PAGE)
    planted = Counter()
    for kind, seconds in re.findall(r"^([a-z]+) ([\d.]+)$", result.stdout, re.M):
        planted[kind] += float(seconds)
    cube = Cube()
    for kind, (metric, path) in test_record_pthreads.WAITS.items():
        assert planted[kind] >= 0.3
        assert cube.value(metric, path, thread=0) == pytest.approx(planted[kind], rel=0.15), kind


@pytest.mark.parametrize("runtime", ["-lgomp", "-l:libomp.so.5"])
def test_waiting_at_an_openmp_barrier(arm, runtime):
    Path("team.c").write_text("""#include <omp.h>
        #include <unistd.h>
        int main(void) {
        #pragma omp parallel num_threads(2)
        usleep(omp_get_thread_num() * 1000000); }""")
    run(*COMPILER, "-O2", "-g", "-fopenmp", "-c", "team.c")
    emulate(arm / "tracerec", build("team.o", runtime), page_size=LARGE_PAGE)
    assert Cube().value("omp_ibarrier_wait", "main > ", thread=0) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("scenario, output, expected", [
    ("loops", "5050 4950 3 42\n", {"parallel": 10, "for": 6, "sections": 2, "single": 2}),
    ("taskloops", "5050 0 12\n", {"task": 14, "taskloop": 2, "create task": 1}),
    ("tasks", "5 150 5\n", {"task": 4, "create task": 4}),
    ("old_calls", "2\n", {"parallel": 2, "critical": 2, "implicit barrier": 2})])
def test_long_lists_of_arguments_reach_libgomp(arm, monkeypatch, scenario, output, expected):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    result = emulate(arm / "tracerec", build(PROGRAMS / "libgomp.c", "-fopenmp", "-lm"), scenario)
    assert result.stdout == output and "warning" not in result.stderr
    trace = Trace()
    assert {name: constructs(trace, name) for name in expected} == expected


@pytest.mark.parametrize("flags", [FLAGS, ()])
def test_instrumented_functions_also_when_they_jump_to_their_hook(arm, flags):
    program = build(PROGRAMS / "instrumented.c", *flags, "-finstrument-functions", "-fopenmp", *OPEN_MPI)
    emulate("mpirun", "-n", 1, arm / "tracerec", program, "steps")
    assert test_record_functions.visits(Trace()) == test_record_functions.STEPS


def test_annotations(arm):
    Path("phase.c").write_text("""#include <tracerec/annotate.h>
        int main(void) { tracerec_begin("phase"); tracerec_end("phase"); }""")
    emulate(arm / "tracerec", build("phase.c", f"-I{arm.parent}/include"))
    assert Cube().value("visits", "main > phase$") == 1


@pytest.mark.parametrize("protection", ["none", "standard", "pac-ret+leaf+b-key"])
def test_samples_have_whole_paths(arm, protection):
    program = build(FRAMES, *FLAGS, "-march=armv8.3-a+sve",
                    f"-mbranch-protection={protection}")
    assert emulate(arm / "tracerec", program, page_size=LARGE_PAGE).stdout == "done\n"
    paths = sample_paths()
    for case in "plainly", "interrupted > .*handle", "with_vectors", "after_cancelling":
        assert count_in(paths, f"^main > {case} > compute") > 5, paths
    assert count_in(paths, "^main") >= 0.98 * paths.total(), paths


def test_every_indirect_branch_into_the_recorder_has_a_landing_pad(arm):
    """Debian's start-up files lack BTI, which turns it off for the whole library. So that is linked without them."""
    shutil.copytree(arm.parent, "guarded")
    library = next(Path("guarded").rglob("libtracerec.so"))
    Path("start.c").write_text("void *__dso_handle; _Bool __aarch64_have_lse_atomics;")
    linked = run(*COMPILER, "-shared", "-nostartfiles", "-fvisibility=hidden", "-Wl,-z,now,-z,force-bti", "start.c",
                 *BUILD.glob("recorder/inject/libtracerec.so.p/*.o"), "-o", library,
                 f"-Wl,--version-script={SOURCE}/recorder/inject/loader/glibc.map")
    assert "libtracerec.so.p" not in linked.stderr
    tracerec = Path("guarded/bin/tracerec").absolute()
    assert emulate(tracerec, build(FRAMES, *FLAGS)).stdout == "done\n"
    program = build(PROGRAMS / "libgomp.c", "-fopenmp", "-lm")
    assert emulate(tracerec, program, "loops").stdout == "5050 4950 3 42\n"
    assert constructs(Trace(), "for") == 6

    # qemu does enforce it: without the stubs' pads, the program dies.
    start = int(re.search(r"(\w+) t redirect_stubs", run("aarch64-linux-gnu-nm", library).stdout)[1], 16)
    image, bti, nop = library.read_bytes(), bytes.fromhex("5f2403d5"), bytes.fromhex("1f2003d5")
    library.write_bytes(image[:start] + image[start:].replace(bti, nop, 4096))
    emulate(tracerec, program, "loops", status=-signal.SIGILL)


@pytest.mark.parametrize("source", ["loop_shapes.c", "loop_directives.c"])
@pytest.mark.parametrize("level", ["-O0", "-O2", "-O3", "-O3 -march=armv8.4-a+sve -ffast-math"])
def test_each_source_loop_is_one_node(arm, source, level):
    test_loop_finder.compile_shapes(source, " ".join([*COMPILER, level, "-g", "-fopenmp"]))
    test_loop_finder.check_marks(source)


@pytest.mark.parametrize("compiler", [COMPILER[0], "clang --target=aarch64-linux-gnu"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_two_switches_in_a_row_are_no_loop(compiler, level):
    """They would seem one, if their tables were not read."""
    cases = " ".join(f"case {number}: use(a * {number} + b); use({number}); use(b << {number}); break;"
                     for number in range(24))
    Path("two.c").write_text(f"void use(int); void two(int a, int b) {{ switch (a) {{ {cases} }} use(0);"
                             f"switch (b) {{ {cases} }} use(1); }}")
    run(*compiler.split(), level, "-g", "-shared", "-fPIC", "-nostdlib", "two.c", "-o", "shapes")
    assert len(re.findall(r"\tbr\tx(?!17)", run("aarch64-linux-gnu-objdump", "-d", "shapes").stdout)) == 2
    assert {path for path, _ in test_loop_finder.list_paths("two")} == {()}


@pytest.mark.parametrize("scenario", ["handler_without_signal_stack", "handler_on_signal_stack",
                                      "recovers_from_overflow"])
def test_handlers_run_on_the_stack_that_the_program_meant(arm, scenario):
    program = build(PROGRAMS / "guest.c", *FLAGS, "-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=2", "-Wl,-z,now")
    result = emulate(arm / "tracerec", program, scenario)
    assert result.stdout == "ok\n" and "warning" not in result.stderr


def test_the_programs_signals_and_stacks_are_its_own(arm):
    result = emulate(arm / "tracerec", build(PROGRAMS / "sampled_signals.c", *FLAGS, "-fno-ipa-cp"))
    assert result.stdout == "done\n" and "warning" not in result.stderr
    paths = sample_paths()
    for pattern in ("^main > own_profiler > compute", "^main > realigned > compute", "on_full_stack > compute",
                    r"^\[truncated\] > without_tables", r"^\[truncated\].* > with_wrong_tables"):
        assert count_in(paths, pattern) >= 3, (pattern, paths)


def test_data_is_refused_with_the_reason(arm):
    assert "--data works only on x86-64" in emulate(arm / "tracerec", "--data", "true", status=2).stderr
