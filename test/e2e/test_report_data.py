"""The report's view of data objects."""
from cubes import Cube, build_trace

MS = 1_000_000


def test_an_object_is_divided_by_call_path_and_thread(page):
    script = ""
    for thread, objects in enumerate((["<b>grid"] * 3 + ["mask"], ["<b>grid"] * 2 + ["mask"] * 2)):
        samples = "".join(f"{(step + 1) * MS} sample main>f access=1 address={64 * step} data={name};"
                          for step, name in enumerate(objects))
        script += f"rank 0 thread={thread}; 0-{40 * MS} main>f {{ {samples} }}\n"
    build_trace(script)
    Cube("trace.otf2", "-o", "report.html").assert_fits_schema()
    page.open(fragment="view=data")
    assert "Of 8 samples, 100.0% were resolved" in page.text("#resolved")
    assert page.texts("#view-data > .card td:nth-child(1)") == ["<b>grid", "mask"]
    assert page.texts("#view-data > .card td:nth-child(3)") == ["~50.0 ms", "~30.0 ms"]
    by_thread = "#view-data .details .card:last-child td:nth-child(3)"
    assert page.texts(by_thread) == ["30.0 ms", "20.0 ms"]
    page.click("#view-data > .card tbody tr:nth-child(2) button")
    assert page.texts(by_thread) == ["20.0 ms", "10.0 ms"]


def test_time_off_the_cpu_is_no_part_of_the_computation(page):
    build_trace("rank 0; 0-1000 main>f { 100 sample main>f access=1 address=64 data=grid; 900 off for=800 }")
    assert Cube("trace.otf2", "-o", "report.html").value("off_cpu") > 0
    page.open(fragment="view=data")
    assert page.texts("#view-data > .card td:nth-child(4)") == ["100.0%"]


def test_the_overview_opens_the_object_that_it_named(page):
    build_trace("rank 0; 0-1000 main>f { 100 sample main>f access=1 address=64 data=grid;"
                "200 sample main>f access=1 address=64 data=grid; 300 sample main>f access=1 address=640 data=mask }")
    Cube("trace.otf2", "-o", "report.html")
    name, time, _ = page.open().texts("#data tbody tr:last-child td")
    page.click("#data tbody tr:last-child button")
    assert name == "mask" and page.texts("#view-data tr.selected td")[:3] == [name, "", time]
    page.resize(1024, 700)
    assert page.find("#view-data > .card").rect["width"] > 900
