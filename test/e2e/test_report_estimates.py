"""How the report and the exports show a run with gaps."""
import json
import tarfile
from pathlib import Path

from commands import run
from cubes import build_trace
from reports import analysed


def build_run_with_gaps():
    """Ten stretches of one step, with gaps of nine steps between them. Rank 1 waits for 6 or 7 ms of a step's 10."""
    script = "clock 1000\n"
    for rank in range(2):
        script += f"rank {rank}; 0- main {{"
        for start in range(0, 1000, 100):
            work = 3 - start // 100 % 2 if rank else 9
            script += f"{start}-{start + work} solve; {start + work}-{start + 10} MPI_Allreduce allreduce;"
            if start < 900:
                script += (f"{start + 10}-{start + 100} gap leave main then enter main {{ {9 * work} main>solve "
                           f"visits=9; {90 - 9 * work} main>MPI_Allreduce visits=9 }};")
        script += "910 leave main }\n"
    build_trace(script)


def test_the_report_marks_estimates(page):
    build_run_with_gaps()
    analysed("trace.otf2", "-o", "cube.json")
    run("patan", "cube.json", "-o", "report.html")
    page.open()
    assert page.text("#estimated") == "Waiting is estimated"
    assert "11.0% of it call by call" in page.text("#estimates")
    assert ["±" in part for part in page.texts("#breakdown .part")] == [False, True, True]
    page.open(fragment="view=cube&metric=mpi_wait_nxn")
    assert "Its total is uncertain by" in page.text("#explanation .estimated")
    page.open(fragment="view=cube&metric=visits")
    assert page.texts("#explanation .estimated") == []
    page.open(fragment="view=timeline")
    assert "11.0% in detail" in page.text("#timeline-status")
    assert "only sums were recorded" in page.text("#timeline-status")


def test_exports_mark_gaps_and_estimates():
    build_run_with_gaps()
    run("patan", "trace.otf2", "-o", "run.perfetto.json", "-o", "cube.cubex")
    events = json.loads(Path("run.perfetto.json").read_text())["traceEvents"]
    begun = [event for event in events if event["ph"] == "B" and event["pid"] == 2]
    assert [event["ts"] for event in begun if event["cat"] == "gap"] == list(range(10_000, 900_000, 100_000))
    assert [event["ts"] for event in begun if event["name"] == "solve"] == list(range(0, 1_000_000, 100_000))
    with tarfile.open("cube.cubex") as archive:
        anchor = archive.extractfile("anchor.xml").read().decode()
    assert "<disp_name>Wait at N x N (estimate)<" in anchor and "<disp_name>Visits<" in anchor
