"""The timeline, the messages and the charts over time say what they show, and stay where the user put them."""
import json
from pathlib import Path

import pytest

from activity_runs import PIPELINE, filter_text, report, ring, set_filter, tooltip
from browser import shown
from commands import SOURCE, run
from cubes import Cube
from generated import generate_trace
from reports import analysed
from test_report_timeline import colour, place, status, time_in_view

# Only unwinding knows of `main` and `solve`, so the flush is not below them in the call tree.
FLUSHED = """clock 1000000
rank 0; 0-100 main@1>solve@2>MPI_Barrier barrier; 300 flush until=400; 600-700 main@1>solve@2>MPI_Barrier barrier
        900-1000 main@3>MPI_Finalize"""


def notice(page):
    return page.text(".view:not([hidden]) .notice").strip()


def test_a_flush_does_not_cut_a_call(page):
    report(FLUSHED)
    page.open(fragment="view=timeline")
    for time in (0.2, 0.35, 0.5):
        lines = tooltip(page, "#rows", *place(page, time, 0, below=90))
        assert lines[0] == "solve at app.c:1: 700 µs" and "With 100 µs of recording overhead" in lines
    assert tooltip(page, "#rows", *place(page, 0.35, 0))[0] == "Recording overhead: 100 µs"
    run("patan", "trace.otf2", "-o", "run.perfetto.json")
    names = [event.get("name") for event in json.loads(Path("run.perfetto.json").read_text())["traceEvents"]]
    assert (names.count("solve"), names.count("TRACE BUFFER FLUSH")) == (1, 1)


def test_a_double_click_shows_a_stretch_of_computation_and_its_length(page):
    report(PIPELINE)
    page.open(fragment="view=timeline")
    page.point("#rows", *place(page, 0.9, 1)).double_click().perform()
    assert time_in_view(page) == pytest.approx([595e-6, 1000e-6])
    assert page.text("#marked") == "Computation in main: 270 µs"
    page.click("#view-timeline [name=clear]")
    assert page.find_all("#marked") == []


@pytest.mark.parametrize(("off", "name"), [(1, "Computation"), (600, "Computation or off the CPU")])
def test_a_run_that_is_much_off_the_cpu_is_not_said_to_compute(page, off, name):
    report(f"rank 0; 0-1000 main {{ 0-100 MPI_Barrier barrier; 800 off for={off}; 900-1000 MPI_Finalize }}")
    assert page.open(fragment="view=timeline").text("#view-timeline .key .legend") == name


def test_a_rank_has_the_same_messages_in_both_tabs(page):
    report(PIPELINE)
    for rank, count in enumerate((1, 2, 1)):
        page.open(fragment=f"view=timeline&ranks={rank}")
        assert f"and {count} message" in status(page)
        page.click("#tab-messages")
        assert page.text("#message-totals b") == str(count)


def test_the_view_stays_put_and_a_link_works_again(page):
    report(ring(8, 20))
    page.open()
    page.click(".finding button[value=timeline]")
    worst = time_in_view(page)
    page.click("#view-timeline [name=clear]")
    set_filter(page, "ranks", "0-3")
    page.click("#tab-messages")
    page.open(fragment=page.fragment())
    page.click("#tab-timeline")
    assert (filter_text(page, "time"), filter_text(page, "ranks")) == ("", "0-3")
    page.click("#view-timeline [name=clear]")
    page.click("#tab-messages")
    page.open(fragment=page.fragment().replace("messages", "timeline"))
    assert filter_text(page, "time") == ""
    for _ in range(2):
        page.click("#tab-overview")
        page.click(".finding button[value=timeline]")
        assert time_in_view(page) == worst
        page.click("#view-timeline [name=clear]")

    page.find("#rows").send_keys("]")
    assert "on 4 locations" in status(page)
    page.click("#view-timeline [name=clear]")
    assert "on 8 locations" in status(page)
    page.find("#rows").send_keys("]")
    set_filter(page, "ranks", "0-5")
    assert "on 6 locations" in status(page)


@pytest.mark.parametrize("view", ["timeline", "messages"])
def test_a_filter_that_matches_nothing_gets_a_sentence(page, view):
    report(PIPELINE)
    page.open(fragment=f"view={view}")
    assert notice(page) == ""
    set_filter(page, "time", "650-700")
    assert notice(page).startswith("There is nothing from 650 s to 700 s: the run lasts from 0 to 1.00 ms. A time")
    page.click(".view:not([hidden]) .notice button")
    assert filter_text(page, "time") == "0.00065-0.0007"
    for state, sentence in [("ranks=7", "No rank matches “7”: the run has ranks 0–2."),
                            ("call=halo", "No call has “halo” in its name."),
                            ("call=pack&ranks=0", "No call in view has “pack” in its name." if view == "timeline"
                             else "No point-to-point message passes the filters.")]:
        assert notice(page.open(fragment=f"view={view}&{state}")) == sentence


def test_a_deadlock_shows_its_stuck_calls_and_their_source(page):
    cube = report("""clock 1000
        rank 0; 0-1 main@1>MPI_Init; 3-3 main@10>MPI_Recv pending from=1, unfinished; 3 lived for=2997000000
        rank 1; 0-1 main@1>MPI_Init; 3-3 main@20>MPI_Recv pending from=0, unfinished; 3 lived for=1997000000
        rank 2; 0-1 main@1>MPI_Init; 2-3 main@25>MPI_Finalize""")
    cube.assert_fits_schema()
    page.open(fragment="view=timeline")
    assert [colour(page, *place(page, 0.8, row)) for row in range(3)] == ["mpi-wait", None, None]
    assert tooltip(page, "#rows", *place(page, 0.5, 1))[:2] == [
        "Still in MPI_Recv at app.c:20, for at least 2.00 s", "Waits for rank 0"]
    assert tooltip(page, "#rows", *place(page, 0.5, 0, below=80))[0] == "MPI_Recv at app.c:10: at least 3.00 s"
    page.click("#timeline-endings button")
    assert page.text("#source .heading .muted") == "Called at app.c:10"
    page.click("#tab-overview")
    assert page.find_all("#efficiency") == []
    page.click("#post-mortem tr:nth-child(2) button")
    assert page.text("#source .heading .muted") == "Called at app.c:20"
    assert notice(page.open(fragment="view=time&from=1&until=2")) == (
        "Nothing is counted from 1.00 s to 2.00 s, as no call returned after 3.00 ms.")
    assert "leave out the run’s last 3.00 s" in notice(page.open(fragment="view=time"))


def test_one_stretch_of_a_run_that_was_cut_off_ends_where_it_was_asked_to(page):
    report("""clock 1000
        rank 0; 0-1 main@1>MPI_Init; 30-30 main@10>MPI_Recv pending from=1, unfinished; 30 lived for=900000000
        rank 1; 0-1 main@1>MPI_Init; 90-90 main@20>MPI_Recv pending from=0, unfinished; 90 lived for=900000000
        """, "--during", "40ms-60ms")
    page.open(fragment="view=timeline&from=0.07")
    assert notice(page) == "Nothing is counted from 70.0 ms on: --during chose the time from 40.0 ms to 60.0 ms."
    assert status(page).startswith("Full detail 20.0 ms on 2 locations")
    assert colour(page, *place(page, 0.95, 0)) == "mpi-wait" and len(page.find_all("#timeline-endings div")) == 1


def test_a_stuck_call_of_unknown_length_is_seen_but_given_none(page):
    report("""rank 0; 0-100 main@1>MPI_Init; 500-500 main@10>MPI_Recv pending from=1, unfinished
              rank 1; 0-100 main@1>MPI_Init; 500-500 main@20>MPI_Recv pending from=0, unfinished""")
    page.open(fragment="view=timeline")
    assert tooltip(page, "#rows", *place(page, 0.97, 0))[0] == "Still in MPI_Recv at app.c:10, for an unknown time"


def blue_columns(page, height):
    """The fractions of the width at which a line of pixels at this fraction of the height is computation."""
    return page.run("""
        const canvas = document.getElementById('rows'), copy = new OffscreenCanvas(canvas.width, 1).getContext('2d');
        copy.drawImage(canvas, 0, -Math.floor(arguments[0] * canvas.height));
        const pixels = copy.getImageData(0, 0, canvas.width, 1).data;
        return [...Array(canvas.width).keys()].filter(x => x > 80 && pixels[4 * x + 2] > pixels[4 * x] + 80)
            .map(x => x / canvas.width)""", height)


def test_the_sweep_of_a_wavefront_is_seen_on_1024_ranks(page):
    generate_trace("wavefront", "--ranks", 1024, "--events", 250_000)
    cube = Cube("trace.otf2", "-o", "report.html")
    cube.assert_fits_schema()
    page.open(fragment="view=timeline&critical=off")
    assert "with computation magnified" in status(page)
    page.click("#timeline-finding button")
    assert status(page).startswith("Full detail") and "on 1,024 locations" in status(page)
    top, middle = blue_columns(page, 0.1), blue_columns(page, 0.5)
    assert 10 < len(top) < 400 and 10 < len(middle) < 400 and len(set(top) & set(middle)) < len(top) / 2
    page.click("#view-timeline [name=magnify]")
    assert "magnified" not in status(page)

    sums = {}
    for row in cube.data["slices"]["by_callpath"]:
        for index, value in enumerate(row["values"]):
            key = row["metric"], row["callpath"], index
            sums[key] = sums.get(key, 0) + value
    excess = [value - sums.get(("critical_path", *key[1:]), 0) for key, value in sums.items()
              if key[0] == "critical_path_imbalance"]
    assert excess and max(excess) < 1e-7


def test_the_sums_over_time_are_of_the_time_that_is_named(page):
    report(PIPELINE, "--slices", 10)
    page.open(fragment="view=time&from=0.000195&until=0.000305")
    assert page.text("#view-time .filter button") == "200 µs to 300 µs ×"
    assert notice(page) == "The numbers are those of the whole time slices nearest to 195 µs to 305 µs."
    assert shown(page.text("#view-time [data-metric=time] .value")) == 3 * 100e-6
    assert [text for text in page.texts("#view-time .parts .value") if text != "0"] == ["100 µs", "200 µs"]
    assert notice(page.open(fragment="view=time&metric=mpi_latesender&from=0.0008")) == (
        "“Late sender” has no value in this run during this time.")
    assert notice(page.open(fragment="view=time&metric=mpi&callpath=0&callpathInclusive=false")) == (
        "“MPI” has no value in main itself.")
    assert notice(page.open(fragment="view=time&from=650&until=700")).startswith("There is nothing from 650 s")


@pytest.mark.parametrize("name", ["hybrid", "unwound", "wavefront"])
def test_each_finding_opens_over_time_on_its_own_figure(page, name):
    if name == "wavefront":
        generate_trace(name, "--ranks", 16, "--events", 40000)
    findings = analysed("trace.otf2" if name == "wavefront" else SOURCE / "test/oracle" / name).data["findings"]
    page.open()
    opened = page.run("""return [...document.querySelectorAll('.finding button[value=time]')].map(link => {
        link.click();
        return [...document.querySelectorAll('#view-time .parts .value')].map(node => node.textContent);
    })""")
    assert findings
    for finding, parts in zip(findings, opened, strict=True):
        assert sum(shown(part).expected for part in parts) == pytest.approx(finding["time"], rel=0.006)


@pytest.mark.parametrize("size", [(1440, 900), (1024, 600), (800, 400)])
def test_the_charts_over_time_fit_from_the_start(page, size):
    report(PIPELINE)
    page.resize(*size)
    page.open(fragment="view=time")
    for chart in page.find_all("#view-time .stack, #view-time .heat"):
        assert [chart.get_property(side) for side in ("width", "height")] == [
            chart.get_property(side) for side in ("clientWidth", "clientHeight")]
    assert page.find("#view-time .stack").size["height"] >= 120
    assert page.run("""return [...document.querySelectorAll('#view-time .card')].every(card =>
                           card.scrollHeight <= card.clientHeight && card.scrollWidth <= card.clientWidth)""")
