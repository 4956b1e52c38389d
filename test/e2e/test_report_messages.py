"""The report's matrix and charts of messages."""
from activity_runs import HOSTILE, PIPELINE, filter_text, report, set_filter, tooltip
from browser import shown
from commands import SOURCE
from cubes import Cube


def totals(page):
    return page.texts("#message-totals b")


def test_the_totals_and_a_rank_s_bytes_are_the_cube_s(page):
    cube = Cube(SOURCE / "test/oracle/p2p", "-o", "report.html")
    page.open(fragment="view=messages")
    assert [cube.value("comms_recv") + cube.value("syncs_recv"), cube.value("bytes_rcvd"),
            cube.value("mpi_latesender") + cube.value("mpi_latereceiver")] == [shown(text) for text in totals(page)]
    flows = cube.data["messages"]["flows"]
    for rank in range(cube.data["messages"]["ranks"]):
        received = sum(size for receiver, size in zip(flows["receiver"], flows["bytes"]) if receiver == rank)
        assert received == cube.value("bytes_rcvd", rank=rank)


def test_each_filter_and_chart(page):
    report(PIPELINE)
    page.open(fragment="view=messages")
    first, second = ["1", "4.10 kB", "400 µs"], ["1", "100 B", "600 µs"]
    assert totals(page) == ["2", "4.20 kB", "1.00 ms"]
    assert tooltip(page, "#matrix", 0.55, 0.2) == ["From rank 0 to rank 1", "1 message, 4.10 kB", "Waiting: 400 µs"]
    assert tooltip(page, "#matrix", 0.25, 0.5) == ["From rank 1 to rank 0", "No messages"]
    assert tooltip(page, "#sizes .plot", 0.02, 0.5)[:2] == ["64 B to under 128 B", "1 message, 100 B"]
    assert page.texts("#pairs td")[:2] == ["0", "1"]
    page.click("#view-messages button[value=waiting]")
    assert page.texts("#pairs td")[:5] == ["1", "2", "100 B", "1", "600 µs"]
    assert page.text("#calls td") == f"MPI_Send {HOSTILE}" and page.find_all("img") == []

    for name, text, expected in [("time", "0-700us", first), ("time", "0.0007-", second), ("ranks", "2", second),
                                 ("size", "1 KiB-1 MiB", first), ("size", "100", second), ("call", "<IMG", second),
                                 ("ranks", "7", ["0", "0 B", "0"])]:
        set_filter(page, name, text)
        assert totals(page) == expected, (name, text)
        page.click("#view-messages [name=clear]")
    page.point("#sizes .plot", 0.98).click().perform()
    assert (filter_text(page, "size"), totals(page)) == ("4096-8191", first)
    assert "whole classes: 4,096 to 8,191 bytes" in page.text("#view-messages .note")


def test_blocks_of_ranks_are_named(page):
    ranks = 190
    report("\n".join(f"rank {rank}\n" + "\n".join(
        f"{step}0-{step}9 MPI_Sendrecv send to={(rank + step) % ranks}, recv from={(rank - step) % ranks}"
        for step in range(1, ranks)) for rank in range(ranks)))
    page.open(fragment="view=messages&ranks=5")
    assert "in blocks of 2" in page.text("#view-messages .note")
    assert totals(page)[0] == str(4 * (ranks - 2) + 2)
    assert "4–5" in page.texts("#pairs td")


def test_a_run_without_messages_has_no_such_view(page):
    report("rank 0; 0-10 main")
    page.open()
    assert page.find_all("#view-timeline") and not page.find_all("#view-messages")
