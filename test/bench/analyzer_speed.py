"""Time patan on two threads against a loop that only decodes the same trace on one."""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EVENTS = 8_200_000
EVENTS_PER_STEP = 18.4
REPEATS = 9


def measure(*command):
    """Seconds, and peak memory in bytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def compare(bindir, halo, decode, ranks):
    trace = f"halo{ranks}.otf2"
    subprocess.run([bindir / "tracerec", "-o", trace, "mpirun", "--oversubscribe", "--allow-run-as-root",
                    "-n", str(ranks), halo, str(int(EVENTS / EVENTS_PER_STEP / ranks))],
                   check=True, capture_output=True)
    events = int(subprocess.check_output([decode, trace]))
    runs = [(measure(decode, trace), measure(bindir / "patan", trace, "-j", "2", "-o", "cube.json"))
            for _ in range(REPEATS)]
    decoding = statistics.median(decoded[0] for decoded, _ in runs)
    analysis, memory = statistics.median_low(analysed for _, analysed in runs)
    # Each run is compared with its neighbour in time, which had the same noise.
    ratios = sorted(analysed[0] / decoded[0] for decoded, analysed in runs)
    print(f"{ranks} ranks, {events:,} events: decoding {decoding:.2f} s, patan -j 2 {analysis:.2f} s "
          f"in {memory / events:.1f} bytes per event; ratio {statistics.median(ratios):.2f} "
          f"({ratios[0]:.2f} to {ratios[-1]:.2f})")


def main(build, halo, decode):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run(["meson", "install", "-C", build, "--no-rebuild", "--quiet", "--destdir", folder], check=True)
        for ranks in (2, 64):
            compare(next(Path(folder).rglob("bin")), halo, decode, ranks)


if __name__ == "__main__":
    main(*(os.path.abspath(argument) for argument in sys.argv[1:]))
