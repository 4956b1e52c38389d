"""analyzer_scaling.py GENERATOR PATAN [EVENTS]: what ten times the events, or the ranks, cost in each pattern."""
import sys
import tempfile

from analyzer_runs import generate, peak, ratio, seconds, take_turns

ROUNDS = 3
RANKS = 100


def main(generator: str, patan: str, wanted: str = "500000") -> None:
    events = int(wanted)
    # The trace with more ranks has as many events for each, and so ten times the events too.
    shapes = ((RANKS, events), (RANKS, 10 * events), (10 * RANKS, 10 * events))
    for pattern in ("halo", "wavefront", "master-worker", "collectives"):
        with tempfile.TemporaryDirectory() as folder:
            traces = [generate(generator, pattern, f"{folder}/{i}", *shape)[0] for i, shape in enumerate(shapes)]
            small, long, wide = take_turns(ROUNDS, *([patan, trace, "-j2", "-o", f"{folder}/cube.json"]
                                                     for trace in traces))
        print(f"{pattern}, {RANKS} ranks, {events:,} events: {seconds(small)}\n"
              f"  ten times the events {seconds(long)}: {ratio(long, small)}\n"
              f"  ten times the ranks {seconds(wide)}: {ratio(wide, small)}\n"
              f"  memory: {(peak(long) - peak(small)) / (9 * events):.1f} bytes for each further event, "
              f"{(peak(wide) - peak(long)) / (9 * RANKS) / 1000:.1f} kB for each further rank", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
