"""Pattern modules, built outside the project against the installed header."""
import os
import re
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube, build_trace
from modules import hand_out

STALL = """clock 1000
rank 0; 10-95 MPI_Send send to=1
rank 1; 30-31 MPI_Irecv post; 31-90 busy; 90-96 MPI_Wait irecv from=0"""


def test_the_example_s_metric_is_in_the_cube_and_the_findings(compile_module):
    compile_module("stalled_send.c", "mine.so", "-fvisibility=hidden")
    build_trace(STALL)
    cube = Cube("trace.otf2", "-p", "mine.so")
    assert cube.value("mpi_latereceiver") == 0.020
    assert cube.value("stalled_send", "MPI_Send", rank=0) == 0.059
    assert cube.value("delay_stalled_send", "busy", rank=1) == 0.059
    assert "Stalled send" in cube.summary


def test_modules_are_found_by_name(compile_module, monkeypatch):
    listing = run("patan", "--list-patterns", "-p", "stalled_send").stdout
    assert "stalled_send: Stalled send [s], from stalled_send" in listing
    os.mkdir("modules")
    compile_module("stalled_send.c", "modules/mine.so")
    assert "PATAN_PATTERN_PATH" in run("patan", "--list-patterns", "-p", "mine", status=1).stderr
    monkeypatch.setenv("PATAN_PATTERN_PATH", "absent:modules")
    assert "from mine" in run("patan", "--list-patterns", "-p", "mine").stdout


def test_unfit_modules_are_refused(compile_module):
    def refusal(*modules):
        return run("patan", "--list-patterns", *(f"--pattern={module}" for module in modules), status=1).stderr

    compile_module("stalled_send.c", "mine.so")
    assert "metric id 'stalled_send' is already taken by mine.so" in refusal("mine.so", "stalled_send")
    source = Path("stalled_send.c").read_text()
    Path("other.c").write_text(source.replace("PATAN_MODULE(", "#undef PATAN_ABI\n#define PATAN_ABI 7\nPATAN_MODULE("))
    compile_module("other.c", "other.so")
    assert "built for pattern ABI 7" in refusal("other.so")
    Path("plain.c").write_text("int answer = 42;\n")
    compile_module("plain.c", "plain.so")
    assert "add PATAN_MODULE" in refusal("plain.so")
    assert "cc -shared" in refusal("./plain.c")


@pytest.mark.parametrize("struct", ["patan_engine", "patan_message", "patan_option", "patan_module"])
def test_a_module_built_against_a_newer_header_is_refused(compile_module, prefix, struct):
    header = (prefix / "include/patan/pattern.h").read_text()
    os.mkdir("patan")
    Path("patan/pattern.h").write_text(header.replace(f"\n}} {struct};", f"\nvoid (*later)(void);\n}} {struct};"))
    compile_module("stalled_send.c", "mine.so", "-I.", "-fvisibility=hidden")
    assert run("patan", "--list-patterns", "-p", "mine.so", status=1).stderr == (
        "patan: cannot use pattern module mine.so: it was built for a newer patan; rebuild it against this "
        "installation's patan/pattern.h\n")


def test_the_interface_size_covers_every_struct(prefix):
    header = (prefix / "include/patan/pattern.h").read_text()
    counted = re.findall(r"sizeof\((\w+)\)", header.split("#define PATAN_INTERFACE_SIZE")[1].split("\n\n")[0])
    assert sorted(counted) == sorted(re.findall(r"(?:struct|union) (patan_\w+) {", header))


RELEASED_MODULE = """#include <patan/pattern.h>
static const patan_metric metrics[] = {{.id = "seen", .unit = PATAN_COUNT}, {.id = "copy", .unit = PATAN_SECONDS}};
static void collective(patan_context *context, const patan_collective *op) {
    patan_add(context, 0, op->call, op->member_count + patan_location_at(context, op->awaited->location)->rank);
}
static void profile(patan_context *context, const patan_profile *path) {
    patan_add_at(context, 1, 0, path->ran[0] * patan_values(context, "mpi_wait_nxn")[0]);
}
PATAN_MODULE(metrics, .collective = collective, .profile = profile);"""


def test_modules_built_against_the_released_header_work(compile_module):
    os.mkdir("patan")
    shutil.copy(SOURCE / "test/e2e/released/pattern.h", "patan")
    Path("other.c").write_text(RELEASED_MODULE)
    compile_module("stalled_send.c", "mine.so", "-I.")
    compile_module("other.c", "other.so", "-I.")
    build_trace(STALL)
    cube = Cube("trace.otf2", "-p", "mine.so")
    assert cube.value("stalled_send", "MPI_Send", rank=0) == 0.059
    assert "Stalled send" in cube.summary
    os.mkdir("second")
    build_trace(hand_out(steps=1), "second")
    cube = Cube("second", "-p", "other.so")
    assert cube.value("seen") == 4 * (4 + 3)
    assert cube.value("copy") == 0.022


def test_a_module_may_be_written_in_cxx(compile_module):
    Path("mine.cpp").write_text("""#include <patan/pattern.h>
        static const patan_metric metrics[] = {{.id = "sent", .unit = PATAN_COUNT}};
        static void send(patan_context *context, const patan_message *message) {
            patan_add(context, 0, message->send, 5);
        }
        PATAN_MODULE(metrics, .send = send);""")
    compile_module("mine.cpp", "mine.so", "-std=c++20", "-Wno-missing-field-initializers")
    build_trace(STALL)
    assert Cube("trace.otf2", "-p", "mine.so").value("sent") == 5


@pytest.mark.parametrize("trace, options, expected", [
    (hand_out(), "", 2 * 0.041),
    (hand_out(), ":skip=lib/,sends=3", 2 * 0.041),
    (hand_out(posted=25), "", 2 * 3 * 0.005),
    (hand_out(arrivals=(50, 60, 75, 72)), "", 2 * 0.043),
    (hand_out(), ":sends=4", 0),
    (hand_out(), ":skip=src/app.c", 0),
    (hand_out(arrivals=(90, 60, 65, 72)), "", 0),
    (hand_out(posted=30), "", 0),
    (hand_out(send="MPI_Isend isend"), "", 0),
], ids=["found", "options", "short queue", "the sender is last", "too few", "skipped", "the first receiver is last",
        "the last receiver was busy", "non-blocking"])
def test_the_example_that_merges_finds_serial_sends_and_no_look_alike(compile_module, trace, options, expected):
    compile_module("serial_sends.c", "mine.so")
    build_trace(trace)
    cube = Cube("trace.otf2", "-p", "mine.so" + options)
    assert cube.value("mpi_wait_nxn") > 0.08
    assert cube.value("serial_sends") == cube.value("serial_sends", "hand_out > MPI_Send", rank=2)
    assert cube.value("serial_sends") == pytest.approx(expected, abs=1e-12)
    assert ("Serial sends" in cube.summary) == bool(expected)


OPTIONS_MODULE = r"""#include <patan/pattern.h>
#include <stdio.h>
static const patan_metric metrics[] = {{.id = "mine"}};
static const patan_option options[] = {{"limit", PATAN_INTEGER, "4096", "In bytes."}, {"part", PATAN_REAL, "0.5", 0},
                                       {"gap", PATAN_DURATION, "2ms", 0}, {"name", PATAN_TEXT, "", 0}, {0}};
static void conclude(patan_context *context) {
    const patan_value *values = context->options;
    fprintf(stderr, "%ld %g %ld '%s'", values[0].integer, values[1].real, values[2].duration, values[3].text);
}
PATAN_MODULE(metrics, .options = options, .conclude = conclude);"""


def test_a_module_takes_options(compile_module):
    Path("mine.c").write_text(OPTIONS_MODULE)
    os.mkdir("a:b=c")
    compile_module("mine.c", "mine.so")
    shutil.copy("mine.so", "a:b=c/x:y.so")
    build_trace(STALL)
    for argument, values in [("mine.so", "4096 0.5 2000000 ''"),
                             ("mine:limit=-7,gap=1.5us,part=1e3", "-7 1000 1500 ''"),
                             ("mine:name=/ns::f=1,gap=3s", "4096 0.5 3000000000 '/ns::f=1'"),
                             ("a:b=c/x:y.so", "4096 0.5 2000000 ''"),
                             ("a:b=c/x:y.so:limit=1", "1 0.5 2000000 ''")]:
        assert run("patan", "trace.otf2", "-p", argument).stderr == values
    for more in ([], ["--markdown"]):
        assert "- mine:limit= takes a whole number (default '4096'). In bytes.\n" in run(
            "patan", "--list-patterns", "-p", "mine:limit=1", *more).stdout
    for argument, reason in [("mine:size=1", "it has no option 'size'; it has: limit, part, gap, name"),
                             ("stalled_send:size=1", "it has no option 'size'; it has: none"),
                             ("mine:limit", "'limit' sets no option; write MODULE:NAME=VALUE,NAME=VALUE"),
                             ("mine:limit=4k", "its option 'limit' takes a whole number, and not '4k'"),
                             ("mine:limit=", "takes a whole number"), ("mine:limit=1:gap=1s", "takes a whole number"),
                             ("mine:part=nan", "takes a number"), ("mine:part=", "takes a number"),
                             ("mine:gap=5", "takes a time in ns, us, ms or s"), ("mine:gap=ms", "takes a time"),
                             ("mine:gap=-1s", "takes a time"), ("mine:gap=1e30s", "takes a time"),
                             ("./absent.so:limit=1", "there is no such file")]:
        complaint = run("patan", "trace.otf2", "-p", argument, status=1).stderr
        assert complaint.startswith(f"patan: cannot use pattern module {argument}: ") and reason in complaint


def test_the_guide_s_modules_work(compile_module):
    declaration, detector, *others = re.findall(r"```c\n(.*?)```",
                                                (SOURCE / "docs/guide/writing-patterns.md").read_text(), re.S)
    for name, source in zip(["stalled", "needless", "threaded", "largest"], [declaration + detector, *others],
                            strict=True):
        Path(f"{name}.c").write_text(source)
        compile_module(f"{name}.c", f"{name}.so", "-Wno-unused-parameter")
    collectives = "; 100-101 MPI_Allreduce allreduce; 101-104 MPI_Barrier barrier; 110-119 MPI_Barrier barrier\n"
    build_trace(STALL.replace("\nrank 1", collectives + "120-122 MPI_Recv recv from=1 bytes=99\nrank 1") + collectives
                + "120-130 $single { 120-121 MPI_Send send to=0 bytes=99 }")
    cube = Cube("trace.otf2", "-p", "stalled", "-p", "needless", "-p", "threaded", "-p", "largest")
    assert cube.value("stalled_send") == 0.059
    assert cube.value("needless_barrier") == 0.006
    assert cube.value("threaded_sends") == cube.value("threaded_sends", rank=1) == 1
    assert cube.value("largest_message") == cube.value("largest_message", "single > MPI_Send", rank=1) == 99
    assert Cube("trace.otf2", "-p", "needless:gap=0s").value("needless_barrier") == 0
