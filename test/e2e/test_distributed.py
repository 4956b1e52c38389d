"""patan-mpi. The unit tests compare several workers with one on every trace; these check the program around them."""
import subprocess
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube, build_trace
from device_runs import steps
from modules import hand_out

ORACLE = SOURCE / "test/oracle"
OUTPUTS = ("cube.json", "report.html", "table.csv", "events.perfetto.json")


def distributed(processes, *arguments, **options):
    return run("mpirun", "-n", processes, "patan-mpi", *arguments, **options)


def complaints(result):
    return [line for line in result.stderr.splitlines() if line.startswith("patan")]


@pytest.mark.parametrize("trace, processes", [("hybrid", 3), ("skewed", 2), ("rma", 5)])
def test_every_output_is_that_of_patan(trace, processes):
    alone = run("patan", ORACLE / trace, "-j", 7, *(word for name in OUTPUTS for word in ("-o", f"alone-{name}")))
    together = distributed(processes, ORACLE / trace, "-j", 2, *(word for name in OUTPUTS for word in ("-o", name)))
    assert together.stdout == alone.stdout
    for name in OUTPUTS:
        assert Path(name).read_bytes() == Path(f"alone-{name}").read_bytes()


@pytest.mark.parametrize("trace, processes, options", [("pipeline", 4, []), ("hybrid", 2, ["--memory", "1MB"])])
def test_a_prediction_is_that_of_patan(trace, processes, options):
    changes = ("--what-if", "balance=*", "--what-if", "latency=20us")
    alone = run("patan", ORACLE / trace, *changes, "-o", "alone.json")
    assert distributed(processes, ORACLE / trace, *changes, *options, "-o", "cube.json").stdout == alone.stdout
    assert Path("cube.json").read_bytes() == Path("alone.json").read_bytes()


def test_streams_and_their_launches_are_those_of_patan():
    build_trace(steps([600, 1200, 900]))
    run("patan", "trace.otf2", *(word for name in OUTPUTS for word in ("-o", f"alone-{name}")))
    distributed(2, "trace.otf2", *(word for name in OUTPUTS for word in ("-o", name)))
    assert Path("events.perfetto.json").read_text().count('"name":"launch"') == 2 * 36
    for name in OUTPUTS:
        assert Path(name).read_bytes() == Path(f"alone-{name}").read_bytes()


def test_each_process_opens_only_its_own_event_files():
    run("mpirun", "-n", 2, "sh", "-c", 'strace -f -e openat -o "opened-$OMPI_COMM_WORLD_RANK" patan-mpi "$0"',
        ORACLE / "p2p")
    opened = [{rank for rank in range(4) if f"traces/{rank}.evt" in Path(f"opened-{process}").read_text()}
              for process in range(2)]
    assert opened == [{0, 1}, {2, 3}]


@pytest.mark.parametrize("processes, options", [(2, []), (4, ["--memory", "1MB"]), (6, [])])
def test_a_module_that_merges_gives_the_result_of_patan(compile_module, processes, options):
    compile_module("serial_sends.c", "mine.so")
    build_trace(hand_out(steps=3000 if options else 2))
    alone = Cube("trace.otf2", "-p", "mine.so:sends=2")
    assert alone.value("serial_sends", "MPI_Send", rank=2) == (123 if options else 0.082)
    together = distributed(processes, "trace.otf2", "-p", "mine.so:sends=2", "-o", "together.json", *options)
    assert together.stdout == alone.summary
    assert Path("together.json").read_bytes() == Path("cube.json").read_bytes()


def test_an_error_in_one_process_ends_all_with_one_message():
    Path("wrong.c").write_text("""#include <patan/pattern.h>
        static const patan_metric metrics[] = {{.id = "mine", .unit = PATAN_COUNT}};
        static void visit(patan_context *context, const patan_call *call) {
            if (call->rank == 3) patan_add(context, 0, call, -1);
        }
        PATAN_MODULE(metrics, .visit = visit);""")
    subprocess.run(["cc", "-shared", "-fPIC", "-I", SOURCE / "include", "wrong.c", "-o", "wrong.so"], check=True)
    result = distributed(3, ORACLE / "p2p", "-p", "./wrong.so", "-o", "cube.json", status=1)
    assert len(complaints(result)) == 1 and "with a negative amount" in result.stderr
    assert result.stdout == "" and not Path("cube.json").exists()


def test_the_exit_status_and_the_messages_are_patans():
    assert len(complaints(distributed(2, "--slices", "many", "trace.otf2", status=2))) == 1
    assert len(complaints(distributed(2, ORACLE / "p2p", "--fail-above", "mpi=1", status=3))) == 1


@pytest.mark.parametrize("options", [["--memory", "1MB"], ["--what-if", "balance=*"]])
def test_one_stretch_gives_the_result_of_patan(options):
    phase = Cube(ORACLE / "hybrid").data["working_phase"]
    during = f"--during={phase['from'] + 0.3 * phase['duration']}-{phase['until']}"
    options = [ORACLE / "hybrid", during, *options]
    alone = run("patan", *options, "-o", "alone.json")
    assert distributed(2, *options, "-o", "cube.json").stdout == alone.stdout
    assert Path("cube.json").read_bytes() == Path("alone.json").read_bytes()
