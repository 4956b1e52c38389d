"""The report's first page."""
from browser import shown
from commands import SOURCE
from cubes import build_trace
from reports import HYBRID, analysed, report_of, selected


def test_the_overview_shows_the_cubes_diagnosis_and_a_finding_leads_on(page):
    cube = analysed(HYBRID)
    data, finding = cube.data, cube.data["findings"][0]
    page.open()
    assert [data["efficiency"][factor] for factor in ("parallel", "load_balance", "communication")] == [
        shown(text) for text in page.texts("#efficiency b")]
    assert [part["time"] for part in data["breakdown"]] == [shown(text) for text in page.texts("#breakdown .muted")]
    assert page.texts(".finding p") == [each["text"].replace("`", "") for each in data["findings"]]
    assert page.text(".finding .advice") == finding["advice"]
    assert [finding["share"], finding["gain"]] == [shown(text) for text in page.texts(".finding .cost b")[:2]]
    assert data["parallel_regions"][0]["imbalance"] == shown(page.texts(".wide td")[4])
    assert page.texts("#warnings, #post-mortem") == []

    page.point(".finding", 0.01, 0.9).click().perform()
    assert (selected(page, "metrics"), selected(page, "calls")) == ("Delay costs", "relax")
    assert cube.value("delay", "relax$") == shown(page.text("#pane-calls [aria-selected=true] .value"))
    page.driver.back()
    page.click(".finding button[value=time]")
    assert page.find("#view-time").is_displayed() and "metric=delay" in page.driver.current_url


def test_a_run_that_was_cut_off_shows_its_warning_and_its_deadlock(page):
    build_trace("""rank 0; 0-1 main@1>MPI_Init; 5-5 main@10>MPI_Recv pending from=1 tag=7, unfinished
                   rank 1; 0-1 main@1>MPI_Init; 6-6 main@20>MPI_Recv pending from=0 tag=-1, unfinished""")
    cube = analysed()
    page.open()
    assert cube.warnings and page.texts("#warnings li") == [warning.replace("`", "") for warning in cube.warnings]
    assert page.text(".deadlock").startswith("Deadlock: rank 0 → rank 1 → rank 0.")
    assert page.texts("#post-mortem td") == [
        "rank 0", "In a call", "main › MPI_Recv (app.c:10)", "To receive from rank 1, tag 7, on MPI_COMM_WORLD",
        "rank 1", "In a call", "main › MPI_Recv (app.c:20)", "To receive from rank 0, any tag, on MPI_COMM_WORLD"]


def test_the_plan_the_bounds_and_a_predicted_run_are_shown(page):
    build_trace("""clock 1000
        rank 0; 0-100 main { 0-90 solve; 90-100 it's; 100-100 MPI_Allreduce allreduce }
        rank 1; 0-100 main { 0-10 solve; 10-12 it's; 12-100 MPI_Allreduce allreduce }""")
    analysed()
    page.open()
    assert page.texts("#plan b") == ["100 ms", "60.0 ms", "56.0 ms"]
    assert page.texts(".finding dd code") == ["--what-if balance=solve", r"--what-if 'balance=it'\''s'"]
    assert page.texts("#what-if, #predicted") == []
    analysed("trace.otf2", "--what-if", "balance=solve")
    page.open()
    assert "as it would be with balance=solve. It would take 40.0 ms less" in page.text("#what-if")
    assert page.text("#predicted") == "Predicted run"
    report_of(findings=[{"kind": "symptom", "remedy": "overlap", "metric": "time", "callpath": 0, "time": 1,
                         "share": 0.5, "gain": 1, "ranks": [0], "text": "Slow.", "advice": "Hurry."}])
    page.open()
    assert "to gain at most" in page.text(".finding .cost")


def test_corrected_clocks_are_reported(page):
    clocks = analysed(SOURCE / "test/oracle/skewed").data["clocks"]
    page.open()
    assert f"{clocks['violations']:,} effects came before a cause" in page.text(".narrow")


def test_trends_and_ratios_are_shown(page):
    finding = {"kind": "symptom", "metric": "time", "callpath": 0, "time": 1, "share": 0.5, "gain": 1, "ranks": [0],
               "text": "Slow.", "advice": "Hurry."}
    report_of(findings=[{**finding, "trend": {"kind": kind, "from": 0.25, "until": 1}}
                        for kind in ("phase", "growing")],
              ratios=[{"id": "ipc", "name": "IPC", "numerator": "time", "denominator": "time", "value": 1.234}])
    page.open()
    assert page.texts(".finding .trend") == ["From 250 ms to 1.00 s", "Keeps growing"]
    assert page.texts(".narrow td")[-2:] == ["IPC", "1.23"]


def test_what_was_run_and_the_memory_are_shown_as_text(page):
    markup = "<img src=x onerror=alert(1)> `a`"
    finding = {"kind": "symptom", "remedy": "memory", "memory": "growth", "metric": "time", "callpath": 0, "time": 0,
               "share": 0, "gain": 0, "ranks": [1], "text": markup, "advice": "Free it."}
    messages = {"matched": 0, "unmatched_sends": 0, "unmatched_receives": 0}
    report_of(run={"duration": 2, "events": 9, "messages": messages, "command": markup,
                   "date": "2024-05-17T09:30:00Z", "hosts": ["n01", "n02"],
                   "settings": [{"text": "OMP_PLACES=cores", "ranks": [1]}]},
              processes=[{"rank": rank, "peak_memory": peak, "memory_course": {"interval": 1, "bytes": [1, peak]}}
                         for rank, peak in enumerate([10**8, 2 * 10**9])],
              findings=[finding])
    page.open()
    assert page.texts("#what-was-run dd") == [
        markup, "2024-05-17 09:30:00 UTC", "n01, n02", "OMP_PLACES=cores (rank 1)"]
    assert page.texts("#memory td") == ["Rank 1", "2.00 GB", "Rank 0", "100 MB"]
    assert len(page.texts("#memory polyline")) == 2
    assert page.texts(".finding p, .finding .cost") == [markup, "No time to gain"]
