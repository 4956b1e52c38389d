"""analyzer_speed.py GENERATOR PATAN DECODE [EVENTS [TRACE.otf2...]]: the whole analysis against libotf2's bare
decoding, on generated traces and on any that are named."""
import subprocess
import sys
import tempfile

from analyzer_runs import generate, peak, ratio, seconds, take_turns

ROUNDS = 15


def compare(title: str, trace: str, patan: str, decode: str) -> None:
    events = int(subprocess.check_output([decode, trace]))
    with tempfile.TemporaryDirectory() as folder:
        analyse = [patan, trace, "-o", f"{folder}/cube.json"]
        # Two processes that share nothing show how much a second core is worth on this machine.
        decode_twice = ["sh", "-c", '"$@" & "$@" && wait $!', "sh", decode, trace]
        twice, decoding, two, one = take_turns(ROUNDS, decode_twice, [decode, trace], [*analyse, "-j2"],
                                               [*analyse, "-j1"])
    print(f"{title}, {events:,} events: {peak(two) / events:.1f} bytes per event\n"
          f"  -j 2 {seconds(two)}, decoding on one thread {seconds(decoding)}: {ratio(two, decoding)}\n"
          f"  -j 1 {seconds(one)}, against -j 2: {ratio(one, two)}\n"
          f"  two decodings at once {seconds(twice)}, against one: {ratio(twice, decoding)}", flush=True)


def main(generator: str, patan: str, decode: str, wanted: str = "8200000", *recorded: str) -> None:
    for ranks in (2, 64, 1024):
        with tempfile.TemporaryDirectory() as folder:
            compare(f"halo, {ranks} ranks", generate(generator, "halo", folder, ranks, int(wanted))[0], patan, decode)
    for trace in recorded:
        compare(trace, trace, patan, decode)


if __name__ == "__main__":
    main(*sys.argv[1:])
