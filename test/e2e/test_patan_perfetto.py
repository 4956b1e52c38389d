"""FILE.perfetto.json, read back by the rules of the trace-event format."""
import collections
import json
from pathlib import Path

import pytest

from activity_runs import HOSTILE, PIPELINE
from commands import SOURCE
from cubes import Cube, build_trace

Slice = collections.namedtuple("Slice", "location path category start end args")


class Export:
    def __init__(self, trace, *options):
        self.cube = Cube(trace, "-o", "run.perfetto.json", *options)
        self.events = json.loads(Path("run.perfetto.json").read_text())["traceEvents"]
        self.slices, self.flows, stacks = [], collections.defaultdict(list), collections.defaultdict(list)
        for event in sorted((event for event in self.events if event["ph"] in "BE"), key=lambda event: event["ts"]):
            stack = stacks[event["tid"]]
            if event["ph"] == "B":
                stack.append(event)
            else:
                path, begin = " > ".join(call["name"] for call in stack), stack.pop()
                self.slices.append(Slice(event["tid"] - 1, path, begin["cat"], begin["ts"], event["ts"],
                                         begin.get("args")))
        assert not any(stacks.values())
        for event in self.events:
            if event["ph"] in "sf":
                self.flows[event["id"]].append((event["ph"], event["tid"] - 1, event["ts"]))
        self.critical = sorted((event["ts"], event["dur"], event["name"])
                               for event in self.events if event["ph"] == "X")


def test_calls_waits_and_messages():
    build_trace(PIPELINE)
    export = Export("trace.otf2")
    cause = {"cause_rank": 0, "cause_thread": 0, "cause_call": "MPI_Send"}
    assert Slice(0, f"main > {HOSTILE}", "computation", 0, 500, None) in export.slices
    assert Slice(1, "main > MPI_Recv", "mpi", 100, 600, None) in export.slices
    assert Slice(1, "main > MPI_Recv > Late sender", "wait", 100, 500, cause) in export.slices
    assert list(export.flows.values()) == [[("s", 0, 500), ("f", 1, 599.999)], [("s", 1, 700), ("f", 2, 799.999)]]
    assert export.critical[:2] == [(0, 500, "rank 0, thread 0"), (500, 200, "rank 1, thread 0")]


def test_only_the_windows_are_written():
    build_trace(PIPELINE)
    export = Export("trace.otf2", "--window", "650us-850us", "--window", "200us-250us", "--window", "240us-300us")
    assert [(part.start, part.end) for part in export.slices if part.location == 2 and part.category == "wait"] == [
        (200, 300), (650, 700)]
    assert {(part.start, part.end) for part in export.slices if part.path == "main"} == {(200, 300), (650, 850)}
    assert len(export.flows) == 1


@pytest.mark.parametrize("name", ["hybrid", "openmp", "unwound"])
def test_the_slices_add_up_to_the_cube(name):
    export = Export(SOURCE / "test/oracle" / name)
    cube = export.cube

    def seconds(keep):
        return pytest.approx(sum(part.end - part.start for part in export.slices if keep(part)) / 1e6, abs=1e-8)

    assert cube.value("execution") + cube.value("overhead") == seconds(
        lambda part: " > " not in part.path and part.category != "idle")
    waited = 0
    for metric in cube.data["metrics"]:
        if metric["id"] in ("mpi_latesender", "mpi_wait_nxn", "omp_ibarrier_wait", "omp_lock_contention_critical"):
            assert cube.value(metric["id"]) == seconds(lambda part: part.path.endswith(f" > {metric['name']}"))
            waited += cube.value(metric["id"])
    assert waited > 0
    assert len(export.flows) == cube.messages["matched"]
    assert sum(part[1] for part in export.critical) / 1e6 == pytest.approx(cube.value("critical_path"), abs=1e-8)
