"""GCC's programs stay on libgomp, compute what they would, and are recorded at its entry points."""
import os
import re
from pathlib import Path

import pytest

from commands import run
from cubes import Cube
from recordings import Trace, build, needs_recorder, text  # noqa: F401
from test_record_openmp import shapes

ENVIRONMENT = {"OMP_STACKSIZE": "100M", "OMP_CANCELLATION": "true", "OMP_WAIT_POLICY": "passive"}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build("libgomp.c", "-O2", "-g", "-fopenmp", "-frounding-math", "-Wl,--no-as-needed", "-lm", compiler="gcc",
                 output=tmp_path_factory.mktemp("libgomp") / "libgomp")


def record_scenario(program, scenario, output):
    limited = ["sh", "-c", 'ulimit -s 102400 && exec "$@"', "sh"]
    assert run(*limited, program, scenario, env=os.environ | ENVIRONMENT).stdout == output
    trace = Trace(result=run(*limited, "tracerec", program, scenario, env=os.environ | ENVIRONMENT))
    assert trace.result.stdout == output
    return trace


def constructs(trace, name):
    return sum(count for path, count in shapes(trace).items() if path.split(" > ")[-1] == name)


@pytest.mark.parametrize("scenario, output, expected", [
    ("loops", "5050 4950 3 42\n", {"parallel": 10, "for": 6, "sections": 2, "single": 2}),
    ("threads", "0x1.5555555555556p-2 0x1.5555555555556p-2\n", {"parallel": 4}),
    ("taskloops", "5050 0 12\n", {"task": 14, "taskloop": 2, "create task": 1}),
    ("tasks", "5 150 5\n", {"task": 4, "create task": 4}),
    ("cancellation", "0\n", {"task": 1, "create task": 2, "taskgroup": 1}),
    ("league", "6\n", {"teams": 1, "parallel": 6}),
    ("old_calls", "2\n", {"parallel": 2, "critical": 2, "implicit barrier": 2}),
])
def test_results_stay_and_constructs_are_recorded(program, scenario, output, expected):
    trace = record_scenario(program, scenario, output)
    assert "warning" not in trace.result.stderr and Cube().warnings == []
    assert {name: constructs(trace, name) for name in expected} == expected


def test_dependences_in_both_of_gccs_forms(program):
    trace = record_scenario(program, "tasks", "5 150 5\n")
    assert [text(event.attributes["dependences"]) for event in trace.select("THREAD_TASK_CREATE")
            if event.attributes] == ["inout:1", "inout:1", "mutexinoutset:1"]
    assert Cube().value("omp_management", "create task") > 0


def test_waiting_in_a_doacross_loop_is_said_to_be_missing(program):
    assert "ordered depend" in record_scenario(program, "doacross", "50\n").result.stderr


def test_a_target_region_on_the_host_keeps_its_callers():
    Path("device.c").write_text("int main(void) { int x = 0;\n#pragma omp target map(x)\n"
                                "#pragma omp parallel num_threads(2) reduction(+: x)\nx += 21; return x; }\n")
    run("gcc", "-g", "-fopenmp", "-foffload=disable", "device.c")
    assert shapes(Trace(result=run("tracerec", "./a.out", status=42)))["main > parallel"] == 2


def test_each_extension_of_python_keeps_its_own_copy_of_libgomp():
    """As in a wheel: renamed, and in a local scope. A call into the wrong copy would find a team of one."""
    system = Path(run("gcc", "-print-file-name=libgomp.so.1").stdout.strip())
    Path("libwheel.so1").write_bytes(system.read_bytes().replace(b"libgomp.so.1\0", b"libwheel.so1\0"))
    Path("team.c").write_text("#include <omp.h>\nint team(void) { int size = 0;\n#pragma omp parallel num_threads(3)\n"
                              "#pragma omp single\nsize = omp_get_num_threads(); return size; }\n")
    run("gcc", "-g", "-fopenmp", "-fPIC", "-c", "team.c")
    run("gcc", "-shared", "team.o", "-lgomp", "-o", "plain.so")
    run("gcc", "-shared", "team.o", "./libwheel.so1", "-Wl,-rpath,$ORIGIN", "-o", "wheel.so")
    script = "import ctypes\nprint([ctypes.CDLL(f'./{name}.so').team() for name in ('wheel', 'plain', 'wheel')])"
    trace = Trace(result=run("tracerec", "/usr/bin/python3", "-c", script, env=os.environ | ENVIRONMENT))
    assert trace.result.stdout == "[3, 3, 3]\n"
    assert constructs(trace, "parallel") == 9 and len(trace.definitions["LOCATION"]) == 5
    assert "!$omp parallel @team.c:3" in trace.regions.values()


def test_gccs_code_on_llvms_runtime_is_recorded_once():
    libomp = re.search(r"\S*/libomp\.so\S*", run("ldconfig", "-p").stdout + " /missing/libomp.so")[0]
    if not Path(libomp).exists():
        pytest.skip("needs libomp")
    build("openmp.c", "-O2", "-g", "-fopenmp", "-D_GNU_SOURCE", "-c", compiler="gcc", output="openmp.o")
    run("gcc", "openmp.o", libomp)
    assert len(Trace(result=run("tracerec", "./a.out", "tasks")).select("THREAD_TEAM_BEGIN")) == 3
