"""The nodes in cube.json, and the report's map of them."""
from pathlib import Path

from browser import shown
from cubes import build_trace
from reports import analysed, report_of

# Each node has four cores of two CPUs, and the job may use three. On node1, two ranks take turns on one CPU.
LIMITS = "limit cores 0,4 1,5 2,6 3,7; limit job_cpus 0-2,4-6; 0-0 main@1>MPI_Barrier barrier"
END = "1000-1000 main@9>MPI_Barrier barrier"
SCRIPT = f"""rank 0 node=0; {LIMITS}; {END}; 1000 cpus 0-1, ran for=1000
    rank 1 node=0; {LIMITS}; 10 off for=10, stall for=10; {END}; 1000 cpus 6, ran for=990
    rank 2 node=1; {LIMITS}; 500 off for=400, stall for=400; {END}; 1000 cpus 1, ran for=500
    rank 3 node=1; {LIMITS}; 1000 off for=500, stall for=500; {END}; 1000 cpus 1, ran for=500"""


def groups(page):
    """Each caption, with the number and the use of the cores above it."""
    return dict(page.run("""return [...document.querySelectorAll('#placement figure')].map(group => [
        group.lastChild.textContent,
        [...group.firstChild.children].map(core => `${core.textContent} ${core.classList[1]}`)])"""))


def test_the_map_opens_on_the_crowded_node_and_shows_each_ranks_cores(page):
    build_trace(SCRIPT)
    cube = analysed()
    cube.assert_fits_schema()
    assert cube.data["nodes"][1] == {"name": "node1", "cores": [[0, 4], [1, 5], [2, 6], [3, 7]],
                                     "job_cpus": [0, 1, 2, 4, 5, 6], "bindings": [{"cpus": [1], "locations": [2, 3]}]}
    page.open()
    assert page.texts("#placement .nodes button > *") == [
        "node1", "ranks 2–3", "no core for 50.0%", "node0", "ranks 0–1"]
    assert page.text("#placement p") == "node1: 2 ranks on 1 of 4 cores"
    assert groups(page) == {"unused": ["0 unused", "2 unused"], "ranks 2–3": ["1 crowded"],
                            "not the job’s": ["3 foreign"]}
    page.click("#placement .nodes button:last-child")
    assert groups(page) == {"rank 0": ["0 used", "1 used"], "rank 1": ["2 used"], "not the job’s": ["3 foreign"]}
    page.run("document.querySelector('#placement').scrollIntoView()")
    page.point("#placement figure:nth-child(2) .core").perform()
    assert page.texts("#tooltip div") == ["CPUs 2, 6", "May run rank 1", "Waiting for a core: up to 1.0% of the run"]
    assert page.text("#placement .link") == "910 ns of waiting for a core"
    page.click("#placement .link")
    assert shown(page.text("#pane-metrics [aria-selected=true] .value")) == 910e-9


def test_a_rank_that_straddles_numa_domains_is_named(page):
    build_trace("""rank 0; limit cores 0 1 2 3; limit numa_domains 0,2 1,3; 0-9 main; 9 cpus 0-1, ran for=9
                   rank 1; 0-9 main; 9 cpus 2, ran for=9""")
    assert analysed().data["nodes"][0]["numa_domains"] == [[0, 2], [1, 3]]
    assert page.open().texts("#placement h3, #placement figcaption") == [
        "NUMA domain of CPUs 0, 2", "rank 0", "rank 1", "NUMA domain of CPUs 1, 3", "rank 0", "unused"]
    assert page.text(".spread").startswith("Rank 0 may run in more than one NUMA domain")


def test_the_map_says_what_the_trace_does_not_know(page):
    threads = [{"node": "<b>n", "rank": 0, "thread": thread} for thread in range(3)]
    finding = {"kind": "symptom", "remedy": "placement", "metric": "time", "callpath": 0, "time": 1, "share": 0.5,
               "gain": 1, "ranks": [0], "text": "Crowded.", "advice": "Spread out."}
    report_of(locations=threads, findings=[finding],
              nodes=[{"name": "<b>n", "cpu_limit": 1.5, "bindings": [{"cpus": [8, 9], "locations": [0, 1, 2]}]}])
    page.open()
    assert page.text("#findings + #placement p") == "<b>n: 3 threads on 2 CPUs, limited to the time of 1.5 CPUs"
    assert groups(page) == {"rank 0, 3 threads": ["8 used", "9 used"]}
    report_of(locations=[{"node": node, "rank": rank, "thread": 0} for rank, node in enumerate("abab")])
    assert page.open().texts("#placement .nodes span, #placement p") == [
        "ranks 0, 2", "ranks 1, 3", "The trace does not say on which cores the ranks ran."]
    report_of()
    assert page.open().texts("#placement") == []


def test_the_cpus_of_unbound_ranks_are_in_the_report_only_once():
    build_trace(";".join(f"rank {rank} node=0; 0-9 main; 9 cpus 0-255, ran for=9" for rank in range(8)))
    assert [len(process["cpus"]) for process in analysed().data["processes"]] == [256] * 8
    assert Path("report.html").read_text().count("253,254,255]") == 1
