"""report_size.py PATAN BUILD_TRACE [FOLDER]: the report of 4,096 ranks, each with its own times in 1,000 call paths."""
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from browser import Page  # noqa: E402

RANKS, RANKS_PER_NODE = 4096, 64
PHASES, STEPS, KERNELS = 10, 9, 9
SLOT = 40_000_000
# Until the frame that shows the result has been drawn.
TIME_CLICK = """const [selector, done] = arguments, start = performance.now();
    document.querySelector(selector).click();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));"""
CLICKS = ["#tab-cube", "#calls-1", "#calls-0", "#metrics-0 .twisty", "#metrics-1", "#pane-calls .hottest",
          "#pane-system .hottest", "#pane-calls button[value=flat]", "#pane-calls .line:nth-child(2)", "#calls-0",
          "#pane-calls button[value=tree]", "#pane-metrics .hottest", "#pane-metrics .line:last-child", "#calls-1",
          "button[value=percent]", "#tab-overview", ".finding", "#tab-time", "#tab-timeline"]


def rank_script(rank, noise):
    """Each step is nine kernels, which vary by a quarter either way, and an Allreduce. Two nodes are slow in one."""
    yield f"rank {rank} node={rank // RANKS_PER_NODE}"
    yield f"0-{(PHASES * STEPS + 1) * SLOT} main {{"
    for phase in range(PHASES):
        now = phase * STEPS * SLOT + 200_000 + noise.randrange(1000)
        yield f"{now}-{(phase + 1) * STEPS * SLOT + 100_000} phase_{phase} {{"
        for step in range(STEPS):
            now, end = max(now, (phase * STEPS + step) * SLOT), (phase * STEPS + step + 1) * SLOT
            yield f"{now + noise.randrange(5000)}-{end} step_{phase}_{step} {{"
            now += 5000 + noise.randrange(50_000)
            for kernel in range(KERNELS):
                slowdown = 2 if (phase, kernel) == (4, 8) and rank // (2 * RANKS_PER_NODE) == 20 else 1
                length = int((kernel + 1) * 500_000 * slowdown * noise.uniform(0.75, 1.25))
                yield f"{now}-{now + length} kernel_{phase}_{kernel}"
                now += length
            yield f"{now}-{end - noise.randrange(20_000)} MPI_Allreduce allreduce }}"
        yield "}"
    yield "}"


def write_report(patan, build_trace, folder):
    noise = random.Random(1)
    script = "\n".join("\n".join(rank_script(rank, noise)) for rank in range(RANKS))
    subprocess.run([build_trace, folder], input=script, text=True, check=True)
    subprocess.run([patan, folder, "-o", folder / "report.html"], stdout=subprocess.DEVNULL, check=True)


def measure(report):
    page, openings, clicks = Page(), [], []
    for _ in range(3):
        start = time.monotonic()
        page.open(report)
        page.driver.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
        openings.append(time.monotonic() - start)
        clicks.append([page.driver.execute_async_script(TIME_CLICK, selector) for selector in CLICKS])
    assert page.complaints() == []
    medians = [statistics.median(times) for times in zip(*clicks)]
    print(f"{report.stat().st_size / 1e6:.1f} MB, opens in {statistics.median(openings):.2f} s, answers a click in "
          f"{statistics.median(medians):.0f} ms, the slowest ({CLICKS[medians.index(max(medians))]}) in "
          f"{max(medians):.0f} ms")


def main(patan, build_trace, kept=None):
    with tempfile.TemporaryDirectory() as temporary:
        folder = kept or Path(temporary)
        write_report(patan, build_trace, folder)
        measure(folder / "report.html")


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
