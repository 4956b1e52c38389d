"""patan --scaling, in the terminal and as data."""
import csv
import json
import lzma
import re
import shutil
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import build_trace
from scaling_runs import RUNS, START_UP, Run, cubes_of, study
from small_cubes import write_cube


def by_name(limits):
    return {" > ".join(limit["path"][limit["path"].index("main") + 1:]): limit for limit in limits}


@pytest.fixture(scope="module")
def traces(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sizes")
    return [sized.build(folder / f"run{sized.ranks}") for sized in RUNS]


@pytest.fixture
def names(traces):
    for trace in traces:
        Path(trace.name).symlink_to(trace)
    return [trace.name for trace in traces]


def test_each_factor_is_the_planted_one(names):
    data, text = study(*names[3:], *reversed(names[:3]))
    assert (data["scaling"], data["assumed"], data["notes"]) == ("strong", True, [])
    assert [(found["cores"], found["nodes"]) for found in data["runs"]] == [(1, 1), (2, 1), (4, 1), (8, 2), (16, 4),
                                                                            (32, 8)]
    for found, planted in zip(data["runs"], RUNS):
        assert found["speedup"] == pytest.approx(RUNS[0].duration / planted.duration)
        assert found["efficiency"] == pytest.approx(planted.factors(RUNS[0]), abs=1e-6)
    for key, label in ("global", "Global efficiency"), ("serialisation", "Serialisation"), ("transfer", "Transfer"):
        assert " ".join([label, *(f"{planted.factors(RUNS[0])[key]:.1%}" for planted in RUNS)]) in text
    assert "Strong scaling" in text and "give `--weak`" in text


def test_the_causes_are_named_with_their_growth_and_the_waiting_apart(names):
    data, text = study(*names)
    limits, waits = by_name(data["callpaths"]), by_name(data["waiting"])
    assert {name: (limit["cause"], limit["growth"]) for name, limit in limits.items()} == {
        "setup": ("serial", "stays the same"), "table": ("more computation", "stays the same"),
        "solve": ("imbalance", "shrinks as cores^-1.00 from 2 cores on"),
        "share > MPI_Allreduce": ("communication", "grows as log(cores) from 2 cores on"),
        "norm > MPI_Allreduce": ("communication", "grows as log(cores) from 2 cores on")}
    assert next(iter(limits)) == "setup" and limits["setup"]["times"] == pytest.approx([0.1] * 6)
    assert limits["solve"]["loss"] == pytest.approx(0.3 * 1.6 / 32)
    assert sum(limit["loss"] for limit in limits.values()) == pytest.approx(data["loss"])
    assert waits["share > MPI_Allreduce"]["times"] == pytest.approx([0.1 * (1 - 1 / sized.ranks) for sized in RUNS])
    assert "main > setup Loses 96.9 ms (serial). Its time stays the same. Time on the critical path 100 ms" in text


def test_ranks_that_take_turns_are_not_called_uneven():
    for ranks in 2, 4:
        step = 400 // ranks
        build_trace("clock 1000\n" + "\n".join(
            f"rank {rank}; 0-400 main {{ " + (f"0-{rank * step} MPI_Recv recv from={rank - 1}; " if rank else "")
            + f"{rank * step}-{(rank + 1) * step} sweep; "
            + (f"{(rank + 1) * step}-{(rank + 1) * step} MPI_Send send to={rank + 1}; " if rank < ranks - 1 else "")
            + f"{(rank + 1) * step}-400 MPI_Barrier barrier }}" for rank in range(ranks)), f"run{ranks}")
    data, text = study("run2", "run4")
    assert [(limit["path"][-1], limit["cause"], limit["loss"]) for limit in data["callpaths"]] == \
        [("sweep", "serialisation", pytest.approx(0.2))]
    assert "serialisation falls most, from 50% to 25%" in text


def test_threads_count_as_cores_and_idle_beside_a_serial_part():
    for threads in 1, 2, 4:
        end = 200 + 400 // threads
        team = f"200-{end} main>$parallel>cells"
        workers = "".join(f"rank 0 thread={thread}; 200 begin; {team}; {end} end\n" for thread in range(1, threads))
        build_trace("clock 1000\nrank 0; 0 program; 90-100 main>MPI_Init; 100-200 main>input; 200 fork, begin\n"
                    f"{team}; {end} end, join; {end}-{end + 10} main>MPI_Finalize; {end + 50} exit\n{workers}",
                    f"run{threads}")
    data, text = study("run1", "run2", "run4")
    assert [(found["cores"], found["ranks"]) for found in data["runs"]] == [(1, 1), (2, 1), (4, 1)]
    assert data["runs"][2]["efficiency"]["global"] == pytest.approx(500 / 4 / 200) and "Ranks 1 1 1" in text
    assert [(limit["path"][-1], limit["cause"]) for limit in data["callpaths"]] == [("input", "serial")]
    assert [(limit["path"][-1], limit["loss"]) for limit in data["waiting"]] == [("input", pytest.approx(0.075))]


def test_work_before_mpi_init_is_said_to_be_in_the_call_paths():
    for ranks in 1, 2:
        end = 110 + 400 // ranks
        calls = f"0-{end + 9} main {{ 0-100 parse; 100-110 MPI_Init; 110-{end} solve; {end}-{end + 9} MPI_Finalize }}"
        build_trace("clock 1000\n" + "\n".join(f"rank {rank}; {calls}" for rank in range(ranks)), f"run{ranks}")
    data, text = study("run1", "run2")
    assert data["runs"][1]["speedup"] == 2 and "run2: The call paths include 100 ms from before MPI_Init" in text


def test_the_size_beyond_which_cores_are_wasted(names):
    data, text = study(*names)
    assert data["worthwhile_cores"] == 8
    assert "Beyond 8 cores, more are mostly wasted: on 16 cores the run is only 1.36 times as fast" in text
    assert "load balance falls most" in text
    assert "More cores pay up to 4 cores" in study(*names[:3])[1]
    assert "try fewer cores" in study(*names[4:])[1]


def test_a_program_that_scales_is_not_blamed():
    data, text = study(*(Run(ranks, serial=0, replicated=0, imbalance=0, latency=0.01).build() for ranks in (2, 4, 8)))
    assert data["callpaths"] == data["waiting"] == [] and data["worthwhile_cores"] == 8
    assert not re.search("wasted|falls|stop the scaling", text)


def test_weak_scaling_is_recognised_and_can_be_overruled():
    runs = [Run(ranks, work=400 * ranks, serial=10 * ranks, imbalance=0) for ranks in (2, 4, 8)]
    names = [sized.build() for sized in runs]
    data, text = study(*names)
    speedup = runs[0].duration / runs[2].duration
    last = data["runs"][2]
    assert data["scaling"] == "weak" and "give `--strong`" in text and "Scaled speed-up 1.00" in text
    assert (last["speedup"], last["scaled_speedup"]) == pytest.approx((speedup, 4 * speedup))
    assert last["efficiency"]["computational_scalability"] == pytest.approx(1)
    assert last["efficiency"]["global"] == pytest.approx(speedup * data["runs"][0]["efficiency"]["global"])
    assert data["callpaths"][0]["growth"] == "grows as cores^1.00" and "solve" not in by_name(data["callpaths"])
    assert study("--weak", *names)[0]["runs"] == data["runs"]
    data, text = study("--strong", *names)
    assert (data["scaling"], data["assumed"], data["worthwhile_cores"]) == ("strong", False, 2)
    assert data["runs"][2]["efficiency"]["computational_scalability"] == pytest.approx(0.25)


def test_cubes_and_processes_give_what_traces_give(names):
    expected = study(*names[:3])[0]
    run("patan", names[1], "-o", "cube.json.gz")
    found = study(names[0], "cube.json.gz", names[2])[0]
    assert found["callpaths"] == expected["callpaths"]
    assert found["runs"][1]["efficiency"] == pytest.approx(expected["runs"][1]["efficiency"])
    if shutil.which("patan-mpi"):
        run("mpirun", "-n", 2, "patan-mpi", "--scaling", *names[:3], "-o", "shared.json")
        assert json.loads(Path("shared.json").read_text()) == expected


def test_a_region_and_a_change_apply_to_every_run(names):
    data, text = study(*names[:3], "--region", "solve")
    assert [found["speedup"] for found in data["runs"]] == pytest.approx([1, 2 / 1.3, 4 / 1.3])
    assert "Only the time within `solve` counts." in text
    data, text = study(*names[:3], "--what-if", "balance=solve")
    assert data["runs"][2]["duration"] == pytest.approx(Run(4, imbalance=0).duration / 1000) and "prediction" in text


def test_cubes_of_a_stretch_leave_out_a_phase(names):
    for name, planted in zip(names, RUNS[:3]):
        begin, end = START_UP + planted.serial + planted.transfer, START_UP + planted.duration
        run("patan", name, "--during", f"{begin}ms-{end}ms", "-o", f"{name}.json")
    data, text = study(*(f"{name}.json" for name in names[:3]))
    assert [found["duration"] for found in data["runs"]] == pytest.approx([1.62, 1.068, 0.556])
    assert set(by_name(data["callpaths"])) == {"solve", "table", "norm > MPI_Allreduce"}
    assert "Only one stretch" in text


def test_the_table_has_a_record_for_each_run(names):
    data, _ = study(*names, "-o", "study.csv")
    records = list(csv.DictReader(Path("study.csv").read_text().splitlines()))
    for record, found in zip(records, data["runs"], strict=True):
        assert (record["name"], int(record["cores"]), record["scaled_speedup"]) == (found["name"], found["cores"], "")
        assert {key: float(record[key]) for key in found["efficiency"]} == pytest.approx(found["efficiency"])
        assert [float(value) for key, value in record.items() if re.fullmatch("time: .* > setup", key)] == [0.1]


def test_cubes_with_only_their_trees_and_a_repeated_size():
    names = cubes_of({cores: {"fixed": 1, "shared": 64 / cores, "pairs": cores ** 2 / 256, "root": 4 / cores ** 0.5}
                      for cores in (1, 2, 4, 8, 12, 16, 24, 32)})
    write_cube("slow.json", {("main", "fixed"): [50] * 32})
    data, text = study("slow.json", *names)
    assert [found["name"] for found in data["runs"][-2:]] == ["32.json", "slow.json"]
    assert {name: limit["growth"] for name, limit in by_name(data["callpaths"]).items()} == {
        "pairs": "grows as cores^2.00 from 4 cores on", "fixed": "stays the same",
        "root": "shrinks as cores^-0.50"}
    assert "slow.json: A faster run has as many cores" in text and text.count("Global efficiency") == 2
    assert "Mean time of a thread" in text and "Transfer" not in text


def test_a_cube_of_the_first_release_takes_part():
    Path("old.json").write_bytes(lzma.decompress((SOURCE / "test/e2e/released/cube-1.json.xz").read_bytes()))
    old = json.loads(Path("old.json").read_text())
    data, text = study("old.json", *cubes_of({64: {"other": 1}}))
    assert data["runs"][0]["efficiency"]["load_balance"] == pytest.approx(old["efficiency"]["load_balance"])
    assert "Are they runs of one program?" in text


@pytest.mark.parametrize("arguments, status, message", [
    ("--scaling run1", 2, "two runs or more"), ("--weak run1", 2, "go with --scaling"),
    ("--scaling --weak --strong run1 run2", 2, "either"), ("--scaling --diff run1 run2", 2, "--diff does not go"),
    ("--scaling run1 run2 --fail-above mpi=5", 2, "--fail-above does not go"),
    ("--scaling run1 run2 -o s.cubex", 2, "end the name with .html, .csv or .json"),
    ("--scaling run1 run2 --during 0-1", 2, "with its own --during"),
    ("--scaling run2 run2", 1, "every run has 2 threads"), ("--scaling run1 absent", 1, "absent"),
    ("--scaling run1 4.json -o 4.json", 1, "would replace 4.json"),
    ("--scaling run1 idle.json", 1, "idle.json has no computation"),
    ("--scaling run1 cut", 1, "cut is of a run that was cut off")])
def test_what_cannot_be_studied_is_refused(names, arguments, status, message):
    cubes_of({4: {"solve": 1}})
    write_cube("idle.json", {("main",): [0, 0]})
    build_trace("rank 0; 0- main { 5- MPI_Recv }\nrank 1; 0- main { 9- MPI_Recv }", "cut")
    result = run("patan", *arguments.split(), status=status)
    assert message in result.stderr and result.stdout == ""


def test_a_comparison_of_two_sizes_asks_only_about_another_program():
    write_cube("one.json", {("app", "main", "solve_alone"): [8], ("app", "main", "read"): [1]})
    write_cube("two.json", {("app", "main", "solve_shared"): [4, 4], ("app", "main", "read"): [1, 1]})
    write_cube("other.json", {("tool", "main", "convert"): [4, 4]})
    assert "same program" not in " ".join(run("patan", "--diff", "one.json", "two.json").stdout.split())
    assert "same program" in " ".join(run("patan", "--diff", "one.json", "other.json").stdout.split())
