"""The view of the time slices."""
import pytest

from browser import shown
from cubes import Cube, build_trace

MS = 1_000_000


@pytest.fixture
def cube():
    """Twelve steps of 10 ms. In the middle four, rank 1 also refines for 6 ms, and the others wait."""
    script = ""
    for rank in range(3):
        script += f"rank {rank}; 0-{120 * MS} main {{"
        for step in range(12):
            begin, end = 10 * step * MS, 10 * (step + 1) * MS
            solved = end - (7 if 4 <= step < 8 else 1) * MS
            arrival = end - MS if rank == 1 else solved
            script += f"{begin}-{solved} solve;" + (f"{solved}-{arrival} refine;" if arrival > solved else "")
            script += f"{arrival}-{end} MPI_Barrier barrier;"
        script += "}\n"
    build_trace(script)
    return Cube("trace.otf2", "--slices", 12, "-o", "report.html")


def tooltip_at(page, chart, x, y=0.5):
    page.point(f"#view-time .{chart}", x, y).perform()
    return page.texts("#tooltip > div")


def parts(page):
    return dict(zip(page.texts("#view-time .parts .name"), page.texts("#view-time .parts .value")))


def test_the_slices_of_the_file_hold_the_planted_phase(cube):
    cube.assert_fits_schema()
    series = {(row["metric"], row["location"]): row["values"] for row in cube.data["slices"]["by_location"]}
    assert series["mpi_barrier_wait", 0] == [0] * 4 + [0.006] * 4 + [0] * 4
    assert series["delay", 1] == [0] * 4 + [0.012] * 4 + [0] * 4
    assert cube.data["findings"][0]["trend"] == {"kind": "phase", "from": 0.04, "until": 0.08}
    assert "confined to the phase from 40.0 ms to 80.0 ms" in " ".join(cube.summary.split())


def test_the_charts_show_the_files_numbers(page, cube):
    page.open(fragment="view=time")
    assert shown(parts(page)["Computation"]) == cube.value("comp")
    page.click("#view-time [data-metric=mpi_barrier_wait]")
    assert shown(page.text("#view-time [aria-selected=true] .value")) == cube.value("mpi_barrier_wait")
    assert tooltip_at(page, "stack", 0.52)[0] == "50.0 ms to 60.0 ms: 12.0 ms"
    assert tooltip_at(page, "stack", 0.15)[0] == "0 to 10.0 ms: 0"
    assert tooltip_at(page, "heat", 0.52, 0.15) == ["rank 0: 6.00 ms", "50.0 ms to 60.0 ms"]
    assert tooltip_at(page, "heat", 0.52, 0.45)[0] == "rank 1: 0"


def test_a_part_selects_its_call_path(page, cube):
    page.open(fragment="view=time&metric=comp&parts=callpath")
    assert parts(page) == {"solve": "252 ms", "refine": "24.0 ms"}
    page.click("#view-time .parts [title=refine]")
    assert page.texts("#view-time .path .link") == ["Whole program", "main", "refine"]
    assert tooltip_at(page, "heat", 0.52, 0.45)[0] == "rank 1: 6.00 ms"
    assert tooltip_at(page, "heat", 0.52, 0.15)[0] == "rank 0: 0"


def test_dragging_filters_by_time(page, cube):
    page.open(fragment="view=time&metric=mpi_barrier_wait")
    width = page.find("#view-time .stack").size["width"]
    page.point("#view-time .stack", 0.15).click_and_hold().move_by_offset(round(0.37 * width), 0).release().perform()
    assert page.text("#view-time .filter") == "0 to 60.0 ms ×"
    assert parts(page) == {"Wait at barrier": "24.0 ms"}
    page.click("#view-time .filter button")
    assert parts(page) == {"Wait at barrier": "48.0 ms"}
