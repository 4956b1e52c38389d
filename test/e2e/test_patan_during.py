"""--during and --no-sources as a user meets them."""
import collections
import csv
import json
from pathlib import Path

import pytest

from commands import SOURCE, run
from cubes import Cube, build_trace
from test_report_estimates import build_run_with_gaps

ORACLE = SOURCE / "test/oracle"
# These compare a call path's totals on the locations, and two halves' differences can cancel.
NOT_ADDITIVE = ("imbalance", "critical_imbalance", "performance_impact")


def phases():
    """In ms. Rank 0 reads alone until 100. Then eight steps of 50, in which rank 1 takes 40 and rank 0 20. Then both
    write, rank 0 for longer."""
    script = "clock 1000\n"
    for rank in range(2):
        script += f"rank {rank}; 0-600 main {{ 0-{10 if rank else 100} read_input;"
        script += f"{10 if rank else 100}-100 MPI_Barrier barrier;"
        for start in range(100, 500, 50):
            solved = start + (40 if rank else 20)
            script += f"{start}-{solved} solve;"
            script += (f"{solved}-{start + 41} MPI_Send send to=0 bytes=8;" if rank else
                       f"{solved}-{start + 41} MPI_Recv recv from=1 bytes=8;")
            script += f"{start + 41}-{start + 50} update {{ {start + 50}-{start + 50} MPI_Allreduce allreduce }};"
        written = 520 if rank else 600
        script += f"500-{written} write_output; {written}-600 MPI_Barrier barrier }}\n"
    build_trace(script)


def cells(cube):
    parents = {metric["id"]: metric["parent"] for metric in cube.data["metrics"]}

    def adds_up(metric):
        return metric is None or (not any(word in metric for word in NOT_ADDITIVE) and adds_up(parents[metric]))
    return collections.Counter({(row["metric"], row["callpath"], location): value
                                for row in cube.data["severity"] if adds_up(row["metric"])
                                for location, value in zip(row["locations"], row["values"], strict=True)})


def assert_parts_add_up(trace, cuts, *options, left_out=()):
    whole = Cube(trace, *options)
    bounds = [0, *(round(cut * whole.data["run"]["duration"], 9) for cut in cuts), 1e6]
    parts = [Cube(trace, *options, "--during", f"{start:.9f}-{end:.9f}") for start, end in zip(bounds, bounds[1:])]
    assert all(part.value("time") < whole.value("time") for part in parts)
    sums, wanted = sum(map(cells, parts), collections.Counter()), cells(whole)
    # Whether a wait made others wait depends on the waits that count.
    wrong = {key: (sums[key], wanted[key]) for key in {*sums, *wanted} if abs(sums[key] - wanted[key]) > 5e-8
             and not key[0].startswith(left_out) and not key[0].endswith(("_propagating", "_terminal"))}
    assert wrong == {}
    for column in ("messages", "bytes", "waiting"):
        total, *each = (sum(cube.data.get("messages", {}).get("flows", {}).get(column, [])) for cube in (whole, *parts))
        assert sum(each) == total
    assert sum(part.data["working_phase"]["time"] for part in parts) == \
        pytest.approx(whole.data["working_phase"]["time"], abs=1e-7)


@pytest.mark.parametrize("anchor", sorted(ORACLE.glob("*/*.otf2")), ids=lambda anchor: anchor.parent.name)
def test_two_halves_add_up_to_the_whole_in_every_cell(anchor):
    assert_parts_add_up(anchor, [0.5])
    assert_parts_add_up(anchor, [0.8, 0.9])


def test_parts_add_up_when_cut_at_events_and_within_a_region():
    phases()
    assert_parts_add_up("trace.otf2", [1 / 6, 0.25, 0.4, 5 / 6])
    assert_parts_add_up("trace.otf2", [0.41], "--region", "update")


def test_parts_of_a_run_with_gaps_add_up():
    build_run_with_gaps()
    assert_parts_add_up("trace.otf2", [0.27, 0.555], left_out=("delay", "critical", "wait_"))
    cube = Cube("trace.otf2", "--during", "0.1-0.155")
    assert cube.value("time", "solve", rank=0) == pytest.approx(0.009 + 0.081 / 2)
    assert cube.value("visits", "solve", rank=0) == 1 + 4
    assert "divided in proportion" in " ".join(cube.summary.split())


def test_start_up_and_output_are_left_out():
    phases()
    assert {finding["changes"][0] for finding in Cube().data["findings"]} >= {"balance=read_input", "balance=solve"}
    cube = Cube("trace.otf2", "--during", "100-500ms", "-o", "table.csv", "-o", "events.perfetto.json")
    cube.assert_fits_schema()
    assert cube.data["during"] == {"from": 0.1, "until": 0.5, "argument": "0.1-0.5"}
    assert "Only the 400 ms from 0.1 s to 0.5 s count" in cube.summary
    assert cube.value("time", "read_input|write_output|MPI_Barrier") == 0
    assert cube.value("time") == pytest.approx(0.8)
    assert cube.value("mpi_latesender") == pytest.approx(0.16)
    assert cube.data["efficiency"]["load_balance"] == pytest.approx(39 / 49)
    assert cube.data["efficiency"]["communication"] == pytest.approx(49 / 50)
    finding, = cube.data["findings"]
    assert finding["changes"] == ["balance=solve"] and finding["gain"] == pytest.approx(0.08)
    assert "See:   --during 0.1-0.5 --what-if balance=solve" in cube.summary
    assert (cube.data["slices"]["bounds"][0], cube.data["slices"]["bounds"][-1]) == (0.1, 0.5)
    assert (cube.data["timeline"]["from"], cube.data["timeline"]["until"]) == (100_000_000, 500_000_000)
    assert sum(float(row["value"]) for row in csv.DictReader(Path("table.csv").open()) if row["metric"] == "time") == \
        pytest.approx(0.8)
    times = [event["ts"] for event in json.loads(Path("events.perfetto.json").read_text())["traceEvents"]
             if event["ph"] != "M"]
    assert (min(times), max(times)) == (100_000, 500_000)
    assert "Only the 400 ms" in run("patan", "cube.json").stdout
    compared = run("patan", "--diff", "cube.json", "trace.otf2").stdout
    assert "cube.json (during 0.1-0.5 s)" in compared and "Run time" not in compared


def test_a_wait_is_cut_and_a_call_counts_where_it_begins():
    phases()
    cube = Cube("trace.otf2", "--during", "130-175ms")
    assert cube.value("mpi_latesender") == pytest.approx(0.015)
    assert cube.value("visits", "MPI_Recv") == 1 and cube.value("visits", "solve") == 2
    assert cube.value("delay", "solve", rank=1) == pytest.approx(0.015)


def test_files_and_pauses_are_cut_too():
    build_trace("clock 1000; rank 0; 0-200 main { 10-20 posix_read read file=/a bytes=30;"
                "30-50 posix_write write file=/b bytes=500; 60-70 posix_write write file=/b bytes=7;"
                "100 stop; 180 resume }")
    cube = Cube("trace.otf2", "--during", "40-120ms")
    assert [(file["name"], file["bytes_written"], file["time"]) for file in cube.data["files"]] == [("/b", 7, 0.02)]
    assert cube.data["working_phase"]["duration"] == 0.06
    assert "nothing but start-up, shutdown or a pause" in Cube("trace.otf2", "--during", "110-120ms").summary


def test_a_change_applies_to_the_stretch_and_gives_the_findings_gain():
    phases()
    predicted = Cube("trace.otf2", "--during", "200-400ms", "--what-if", "balance=solve")
    assert predicted.data["what_if"]["gain"] == pytest.approx(0.04)
    assert predicted.data["during"] == {"from": 0.2, "until": 0.36, "argument": "0.2-0.4"}
    assert predicted.value("visits", "solve") == 8 and predicted.value("mpi_latesender") == 0
    assert predicted.data["run"]["duration"] == pytest.approx(0.56)


@pytest.mark.parametrize("name", ["hybrid", "pipeline", "collectives"])
def test_a_findings_changes_give_its_gain(name):
    phase = Cube(ORACLE / name).data["working_phase"]
    during = f"--during={phase['from'] + 0.2 * phase['duration']}-{phase['from'] + 0.7 * phase['duration']}"
    recorded = Cube(ORACLE / name, during).data
    assert Cube(ORACLE / name, during, "--what-if", "faster=1:*").data["severity"] == recorded["severity"]
    findings = [finding for finding in recorded["findings"] if "changes" in finding]
    assert findings
    for finding in findings:
        predicted = Cube(ORACLE / name, during, *(f"--what-if={change}" for change in finding["changes"])).data
        assert recorded["working_phase"]["duration"] - predicted["working_phase"]["duration"] == \
            pytest.approx(finding["gain"], abs=1e-6)


def test_a_stretch_that_holds_the_whole_run_changes_nothing():
    phases()
    assert Cube("trace.otf2", "--during", "0-9").data == Cube().data


@pytest.mark.parametrize("arguments, status, message", [
    (["150-200"], 1, "lasts from 0 s to 0.6 s; a time without a unit is in seconds, so perhaps you mean "
                     "--during 150-200ms"),
    (["1e7-2e7"], 1, "give times within it"), (["soon"], 2, "--during takes two times"),
    (["0.2-0.1"], 2, "does not end after it begins"), (["0-1", "--during", "2-3"], 2, "takes one stretch")])
def test_bad_times_are_refused(arguments, status, message):
    phases()
    assert message in run("patan", "trace.otf2", "-o", "cube.json", "--during", *arguments, status=status).stderr
    assert not Path("cube.json").exists()


def test_what_does_not_go_with_it_is_said():
    phases()
    warning, = Cube("trace.otf2", "--during", "0.1-0.2", "--window", "0.3-0.4").warnings
    assert "only 0.1 s to 0.2 s counts" in warning
    assert "give the trace" in run("patan", "cube.json", "--during", "0-1", status=2).stderr


def test_a_time_in_a_hang_is_not_said_to_be_beyond_the_run():
    build_trace("clock 1000; rank 0; 0-1 MPI_Init; 200-200 MPI_Recv pending from=1, unfinished\n"
                "200 lived for=4000000000\n"
                "rank 1; 0-1 MPI_Init; 2-3 MPI_Wtime; 200 lived for=4000000000")
    assert "no call returned after 200 ms" in run("patan", "trace.otf2", "--during", "1-2", status=1).stderr
    assert "--window 1-2 holds no event" in run("patan", "trace.otf2", "--window", "1-2").stderr
    assert "those of the first" not in run("patan", "trace.otf2", "--during", "0.1-1").stdout
