"""Devices in the report, the exports, comparisons and scaling studies."""
import csv
import json
import re
from pathlib import Path

import jsonschema
import pytest

from activity_runs import report, tooltip
from browser import shown
from commands import SOURCE, run
from cubes import Cube, build_trace
from device_runs import COPY_AND_KERNEL, steps
from reports import report_of, values
from test_patan_perfetto import Export, Slice
from test_report_links import follow_all

LEFT, RIGHT, AXIS, ROW = 176, 2, 28, 260


def cells(page, table):
    count = len(page.texts(f"{table} tbody tr"))
    return [page.texts(f"{table} tbody tr:nth-child({row + 1}) td") for row in range(count)]


def test_the_overview_says_what_the_summary_says(page):
    cube = report(steps([600, 1200], threads=2))
    page.open()
    assert page.text("header .run").startswith("2 ranks · 4 threads · 2 devices")
    for name, place in [("Device", "#device-efficiency"), ("MPI", "#mpi-efficiency")]:
        assert page.texts(f"{place} b") == re.findall(r"\d+%", re.search(f"{name} efficiency.*", cube.summary)[0])
    assert "Parallel efficiency" not in page.text("#view-overview")
    assert [row[2:] for row in cells(page, "#devices")] == [["42.7%", "6.1%", "51.2%"], ["79.3%", "6.1%", "14.6%"]]
    assert cells(page, "#kernels")[0] == ["sweep", "7.20 ms", "90.0%", "8", "900 µs", "2.40 ms"]
    stated = [(text, cost) for text, cost in zip(page.texts(".finding p"), page.texts(".finding .cost"), strict=True)
              if text.startswith(("Device", "Copies"))]
    assert len(stated) >= 2 and all(f": {cost.partition('%')[0]}% of the run" in text for text, cost in stated)


@pytest.mark.parametrize("sweeps, host", [([600, 1200], 200), ([9000], 0)])
def test_every_finding_part_and_kernel_opens_on_its_own_figure(page, sweeps, host):
    data = report(steps(sweeps, finish=50, host=host)).data
    assert {"delay", "device_kernels"} & {finding["metric"] for finding in data["findings"]}
    page.open()
    for links, field in [(".finding button[value=cube]", "findings"), ("#breakdown .part", "breakdown"),
                         ("#kernels td .link", "kernels")]:
        for figure, (in_calls, in_system, notice) in zip(data[field], follow_all(page, links), strict=True):
            assert figure["time"] == shown(in_calls) and figure["time"] == shown(in_system), (figure, notice)
            assert "worked out" not in notice


def with_sensors(count):
    """Writes report.html anew, with these locations after the others."""
    cube = json.loads(Path("cube.json").read_text())
    cube["locations"] += [{"node": "node0", "rank": 0, "thread": 2 + index, "kind": "sensor"} for index in range(count)]
    Path("given.json").write_text(json.dumps(cube))
    run("patan", "given.json", "-o", "report.html")


def test_a_metric_is_compared_over_the_locations_that_can_have_it(page):
    report(steps([600, 1200]))
    with_sensors(5)
    page.open(fragment="view=cube&metric=device_kernels")
    assert page.text("header .run").startswith("2 ranks · 2 devices")
    assert page.text("#heat-map .statistics") == "Mean 4.00 msMost 5.20 ms (1.30 × mean) on rank 1, device 0, stream 0"
    assert set(values(page, "system")) == {"Machine", "node0", "Rank 0", "Rank 1", "Device 0", "Stream 0"}
    assert values(page, "calls")["sweep"] == "7.20 ms"
    page.open(fragment="view=cube&metric=device_idle_host&calls=flat")
    assert page.text("#heat-map .statistics") == "Each 800 µs"
    assert set(values(page, "system")) == {"Machine", "node0", "Rank 0", "Rank 1", "Thread 0"}
    assert values(page, "calls")["prepare"] == "1.60 ms" and "sweep" not in values(page, "calls")
    page.open(fragment="view=time&metric=device_time")
    assert [tooltip(page, "canvas.heat", 0.5, y)[0].partition(":")[0] for y in (0.2, 0.6)] == [
        "rank 0, device 0, stream 0", "rank 1, device 0, stream 0"]
    assert "on 4 locations" in page.open(fragment="view=timeline").text("#timeline-status")


def test_thousands_of_devices_take_three_rows_and_a_chart(page):
    count = 4096
    report_of(locations=[{"node": "n", "rank": rank, "thread": 0, "kind": "accelerator"} for rank in range(count)],
              devices=[{"name": "GPU", "rank": rank, "number": 0, "locations": [rank], "copies": 1,
                        "kernels": (busy := {7: 9, 4000: 1}.get(rank, 5)), "idle": 9 - busy} for rank in range(count)])
    assert [(row[0], row[2]) for row in cells(page.open(), "#devices")] == [
        ("The mean of 4,096 devices", "50.0%"), ("Most in kernels: rank 7, device 0 GPU", "90.0%"),
        ("Least: rank 4000, device 0 GPU", "10.0%")]
    assert tooltip(page, "#all-devices", 0.5, 0.5)[1:] == [
        "Kernels: 5.00 s (50.0%)", "Copies: 1.00 s (10.0%)", "Idle: 4.00 s (40.0%)"]


def test_a_released_cube_keeps_its_streams_and_a_comparison_warns_of_it(page):
    report_of(locations=[{"node": "n", "rank": 0, "thread": index, "kind": kind}
                         for index, kind in enumerate(["thread", "sensor", "accelerator"])],
              severity=[{"metric": "time", "callpath": 0, "locations": [0, 2], "values": [3, 1]}])
    assert values(page.open(fragment="view=cube"), "system") == {
        "Machine": "4.00 s", "n": "4.00 s", "Rank 0": "4.00 s", "Thread 0": "3.00 s", "Stream 2": "1.00 s"}
    build_trace(COPY_AND_KERNEL)
    assert "given.json counts streams as threads" in words("--diff", "given.json", "trace.otf2")


def test_a_device_whose_location_is_no_stream_is_refused():
    report(COPY_AND_KERNEL)
    cube = json.loads(Path("cube.json").read_text())
    cube["devices"][0]["locations"] = [2]
    Path("given.json").write_text(json.dumps(cube))
    assert "devices[0]: its location 2 is not a stream" in run("patan", "given.json", "-o", "a.csv", status=1).stderr


def at(page, time, row, below=36):
    """Fractions of the canvas for a fraction of the time in view, and some pixels below a row's top."""
    size = page.find("#rows").size
    return (LEFT + time * (size["width"] - LEFT - RIGHT)) / size["width"], (AXIS + row * ROW + below) / size["height"]


def colour(page, x, y):
    return page.run("""
        const canvas = document.getElementById('rows'), copy = new OffscreenCanvas(1, 1).getContext('2d');
        copy.drawImage(canvas, -Math.floor(arguments[0] * canvas.width), -Math.floor(arguments[1] * canvas.height));
        const pixel = [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];
        return ['computation', 'device-runtime', 'device-wait', 'kernels', 'copies', 'raised'].find(name =>
            getComputedStyle(canvas).getPropertyValue('--' + name).trim() ===
                '#' + pixel.map(byte => byte.toString(16).padStart(2, '0')).join(''))""", x, y)


def test_the_timeline_has_the_streams_with_their_launches(page):
    report(COPY_AND_KERNEL)
    page.open(fragment="view=timeline")
    assert [colour(page, *at(page, time, 0, 55)) for time in (0.05, 0.135, 0.7)] == [
        "computation", "device-runtime", "device-wait"]
    assert [colour(page, *at(page, time, 1, 55)) for time in (0.05, 0.2, 0.7)] == ["raised", "copies", "kernels"]
    assert page.texts("#view-timeline .key .legend") == [
        "Computation", "GPU runtime", "Kernel", "Copy", "Waiting for a device", "Critical path", "Idle"]
    kernel = ["sweep: 500 µs", "Launched by cudaLaunchKernel on rank 0", "260 µs in the queue"]
    assert tooltip(page, "#rows", *at(page, 0.7, 1))[:3] == kernel
    assert tooltip(page, "#rows", *at(page, 0.7, 1, 72))[:3] == kernel
    assert tooltip(page, "#rows", *at(page, 0.2, 1))[:4] == [
        "(copy to device): 290 µs", "4.10 kB copied", "Launched by cudaMemcpyAsync on rank 0", "5.00 µs in the queue"]
    assert tooltip(page, "#rows", *at(page, 0.05, 1))[0] == "Idle: 110 µs"
    launch, release = at(page, 0.26, 0.5), at(page, 0.9, 0.5)
    assert tooltip(page, "#rows", *launch)[:3] == kernel
    assert tooltip(page, "#rows", *release)[:2] == [
        "Wait for device: 400 µs", "Waits for rank 0, device 0, stream 0: sweep"]
    page.click("input[name=launches]")
    assert tooltip(page, "#rows", *launch) == tooltip(page, "#rows", *release) == []


@pytest.mark.parametrize("options, time, expected", [(["--during", "500us-1ms"], 0.2, "sweep: 500 µs"),
                                                     (["--what-if", "faster=2:sweep"], 0.7, "sweep: 250 µs")])
def test_the_timeline_of_a_part_or_a_prediction(page, options, time, expected):
    report(COPY_AND_KERNEL, *options)
    lines = tooltip(page.open(fragment="view=timeline"), "#rows", *at(page, time, 1))
    assert (lines[0], lines[2]) == (expected, "260 µs in the queue")


def test_the_cube_fits_both_schemas_and_gives_the_outputs_of_the_trace():
    build_trace(steps([600, 1200]))
    cube = Cube("trace.otf2", "-o", "a.html", "-o", "a.csv", "-o", "a.cubex")
    cube.assert_fits_schema()
    jsonschema.validate(cube.data, json.loads((SOURCE / "test/e2e/released/cube.schema.json").read_text()))
    run("patan", "cube.json", "-o", "b.html", "-o", "b.csv", "-o", "b.cubex")
    for ending in ("html", "csv", "cubex"):
        assert Path(f"a.{ending}").read_bytes() == Path(f"b.{ending}").read_bytes()
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert {(row["metric"], row["device"], row["stream"]) for row in rows if row["metric"] == row["root_metric"]} >= {
        ("time", "", ""), ("device_time", "0", "0")}


def test_perfetto_has_streams_as_tracks_and_launches_as_flows():
    build_trace(COPY_AND_KERNEL)
    export = Export("trace.otf2")
    assert [event["args"]["name"] for event in export.events if event.get("name") == "thread_name"] == [
        "thread 0", "device 0, stream 0"]
    assert [each for each in export.slices if each.location == 1] == [
        Slice(1, "(copy to device)", "copies", 110, 400, None),
        Slice(1, "sweep(float*, int)", "kernels", 400, 900, None)]
    cause = {"cause_rank": 0, "cause_device": 0, "cause_stream": 0, "cause_call": "sweep(float*, int)"}
    assert Slice(0, "main > cudaStreamSynchronize > Wait for device", "wait", 500, 900, cause) in export.slices
    assert list(export.flows.values()) == [[("s", 0, 100), ("f", 1, 110)], [("s", 0, 120), ("f", 1, 400)]]
    assert (105, 795, "rank 0, device 0, stream 0") in export.critical


def words(*arguments):
    return " ".join(run("patan", *arguments).stdout.split())


def test_a_comparison_sees_the_kernel_that_got_faster(page):
    build_trace(steps([1200, 1200]), "before")
    build_trace(steps([600, 600]), "after")
    text = words("--diff", "before", "after", "-o", "report.html")
    assert "(2 ranks, 2 devices)" in text and "threads)" not in text and "Parallel efficiency" not in text
    assert "Device efficiency 79.3% 67.3% -12.0 pt" in text
    assert "changed most sweep 9.60 ms 4.80 ms -4.80 ms -50.0% Call paths" in text
    assert cells(page.open(), "#diff-kernels")[0][:5] == ["sweep", "9.60 ms", "4.80 ms", "−4.80 ms", "−50.0%"]
    for name in ("before", "after"):
        run("patan", name, "-o", f"{name}.json")
    assert words("--diff", "before.json", "after.json").replace(".json", "") == text

    build_trace(steps([600] * 4), "wider")
    assert "sweep 4.80 ms 2.40 ms -2.40 ms" in words("--diff", "before", "wider", "-o", "report.html")
    assert page.open(fragment="compare=device_kernels").text("#diff-total").startswith("5.20 ms → 2.80 ms")


def test_a_scaling_study_counts_devices_and_their_work(page):
    """The host's computation grows with the ranks, as it would under weak scaling. `finish` does not shrink."""
    for size in (1, 2, 4):
        build_trace(steps([8000 // size] * size, finish=1000, threads=2), f"on{size}")
    text = words("--scaling", "on1", "on2", "on4", "-o", "study.json", "-o", "report.html")
    assert "Strong scaling (the same problem at every size) is assumed: the total time in kernels on 4 devices" in text
    assert "Devices 1 2 4" in text and "Device efficiency 96.4% 93.6% 89.8%" in text
    study = json.loads(Path("study.json").read_text())
    assert [each["efficiency"]["global"] for each in study["runs"]] == pytest.approx(
        [9000 / length / size for size, length in [(1, 9340), (2, 5340), (4, 3340)]])
    first = study["callpaths"][0]
    assert (first["path"][-1], first["cause"], first["loss"]) == ("finish", "more computation", pytest.approx(0.003))
    assert page.open().texts("#factors th") == ["Devices", "1", "2", "4"]
    assert page.text("#verdict").startswith("More devices pay up to 4 devices")


def test_a_study_of_the_threads_says_that_it_leaves_the_device_out():
    for threads in (1, 2):
        build_trace(steps([8000], threads=threads), f"with{threads}")
    text = words("--scaling", "with1", "with2")
    assert "with1, with2: A device does a part of the work." in text and "falls most" not in text
