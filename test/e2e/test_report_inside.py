"""Annotated regions, samples and iterations in the report."""
import pytest

from cubes import Cube, build_trace

MS = 1_000_000


@pytest.fixture
def cube():
    """Two iterations of an annotated phase, in which rank 0 computes for 30 ms and rank 1 for 10."""
    script = ""
    for rank, work in enumerate((30, 10)):
        script += f"rank {rank};"
        for begin in (MS, 41 * MS):
            script += (f"{begin} iteration; {begin}-{begin + 40 * MS} main@1>#solve {{"
                       f"{begin + MS} sample main@1>#solve>relax>loop\\040at\\040app.c:7;"
                       f"{begin + work * MS}-{begin + 40 * MS} main@1>#solve>MPI_Barrier barrier }};")
        script += "\n"
    build_trace(script)
    return Cube("trace.otf2", "--slices", "iterations", "-o", "report.html")


def card_rows(page, title):
    return page.run("""return [...document.querySelectorAll('#view-overview .card')]
        .filter(card => card.querySelector('h2')?.textContent === arguments[0])
        .flatMap(card => [...card.querySelectorAll('tbody tr')])
        .map(row => [...row.cells].map(cell => cell.textContent))""", title)


def test_the_overview_has_the_phases_and_the_hot_functions(page, cube):
    cube.assert_fits_schema()
    page.open()
    assert card_rows(page, "Annotated regions") == [["#solve", "80.0 ms", "50.0%", "66.7%", "75.0%"]]
    assert card_rows(page, "Hottest functions") == [
        ["relax mostly the loop at app.c:7", "~80.0 ms", "50.0%", "30.0 ms"]]


def test_the_call_tree_marks_annotations_and_rough_estimates(page, cube):
    page.open(fragment=f"view=cube&metric=comp&callpath={cube.paths.index('main > #solve > relax')}")
    tree = page.text("#view-cube")
    assert "annotated" in tree and "rough: 4 samples" in tree


def test_a_slice_is_named_by_its_iteration(page, cube):
    page.open(fragment="view=time&metric=comp")
    page.point("#view-time .stack", 0.8).perform()
    assert page.text("#tooltip > div") == "Iteration 2, 41.0 ms to 81.0 ms: 40.0 ms"
