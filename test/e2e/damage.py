"""Damages archives at random, and checks what patan makes of them.

As a program: damage.py COUNT FOLDER... tries COUNT seeds on the archives below the folders, with the patan on PATH.
"""
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ADDRESS_SPACE_KB = 4 << 20
CPU_SECONDS = 30
MENTION = re.compile(r"missing|cut short|cannot read|is empty|not the anchor")
CHUNK_HEADER = 18


def can_cap_memory():
    """Sanitizers reserve terabytes."""
    return b"__asan_init" not in Path(shutil.which("patan")).read_bytes()


def analyse(anchor, *options):
    """Run patan under the caps, and check that it gives a result or one line. Returns what it said."""
    cube = Path(anchor).with_name("cube.json")
    cap = f"ulimit -t {CPU_SECONDS}; " + (f"ulimit -v {ADDRESS_SPACE_KB}; " if can_cap_memory() else "")
    result = subprocess.run(["sh", "-c", cap + 'exec patan "$@"', "sh", anchor, "-j", "2", "-o", cube, *options],
                            capture_output=True, text=True, errors="replace", timeout=10 * CPU_SECONDS)
    lines = result.stderr.splitlines()
    assert result.returncode in (0, 1), f"status {result.returncode}: {result.stderr[-2000:]}"
    assert all(line.startswith("patan: ") for line in lines) and "out of memory" not in result.stderr, result.stderr
    assert len(lines) == (1 if result.returncode else len(json.loads(cube.read_text())["warnings"])), result.stderr
    return result


def garble(data, dice):
    """Most changes leave the records' frames intact, so that nonsense gets past the decoder."""
    for _ in range(dice.choice([1, 1, 2, 5, 20])):
        at = dice.randrange(len(data))
        span = min(dice.choice([1, 2, 8, 64, 1000]), len(data) - at)
        kind = dice.randrange(10)
        if kind == 0:
            data[at:at + span] = dice.choice([bytes(span), b"\xff" * span, dice.randbytes(span)])
        elif kind == 1:
            source = dice.randrange(len(data))
            data[at:at + dice.choice([0, span])] = data[source:source + span]
        elif kind < 5:
            data[at] ^= 1 << dice.randrange(8)
        else:
            # What follows a 1 is often a small number: an id, a rank or a count.
            at = data.find(b"\x01", max(at, CHUNK_HEADER), -1)
            if at >= 0:
                data[at + 1] = dice.choice([dice.randrange(8), dice.randrange(256)])


def damage(anchor, dice):
    """Returns whether a file was removed or truncated, and what was done."""
    local = sorted(anchor.with_suffix("").iterdir())
    events = [path for path in local if path.suffix == ".evt"]
    definitions = [anchor.with_suffix(".def")]
    victim = dice.choice(dice.choice([[anchor], definitions, definitions, local, local, events, events, events]))
    data = bytearray(victim.read_bytes())
    kind = dice.choice(["removed", "truncated", "truncated", "swapped"] + ["garbled"] * 6)
    if kind == "removed":
        victim.unlink()
    elif kind == "truncated":
        end = len(data.removesuffix(b"\n"))
        victim.write_bytes(data[:dice.choice([dice.randrange(end), dice.randrange(end), end - dice.randint(1, 3)])])
    elif kind == "swapped":
        shutil.copyfile(dice.choice([path for path in local + definitions if path != victim]), victim)
    else:
        garble(data, dice)
        victim.write_bytes(data)
    return kind in ("removed", "truncated"), f"{victim.name} {kind}"


def try_seed(original, seed, folder):
    """Leaves the damaged archive in the folder. Returns patan's status."""
    anchor = folder / original.name
    anchor.with_suffix("").mkdir(parents=True)
    local = [path for path in original.with_suffix("").iterdir() if path.suffix in (".evt", ".def")]
    for path in [original, original.with_suffix(".def"), *local]:
        shutil.copyfile(path, folder / path.relative_to(original.parent))
    is_lost, deed = damage(anchor, random.Random(seed))
    try:
        result = analyse(anchor, *(["-o", folder / "report.html"] if seed % 4 == 0 else []))
        # A whole archive may have warnings too, but none about its files.
        said = [line for line in result.stderr.splitlines() if re.search(r"file|\.def|\.otf2", line)]
        assert not is_lost or any(MENTION.search(line) for line in said), f"not mentioned: {result.stderr}"
    except (AssertionError, subprocess.TimeoutExpired) as error:
        raise AssertionError(f"seed {seed}, {original}, {deed}, in {folder}: {error}") from error
    return result.returncode


def main(count, *folders):
    anchors = sorted(anchor for folder in folders for anchor in Path(folder).rglob("*.otf2"))
    outcomes = {"results": 0, "refusals": 0, "failures": 0}
    for seed in range(int(count)):
        folder = Path(tempfile.mkdtemp(prefix="damaged-"))
        try:
            outcomes["refusals" if try_seed(anchors[seed % len(anchors)], seed, folder) else "results"] += 1
            shutil.rmtree(folder)
        except AssertionError as error:
            outcomes["failures"] += 1
            print(error, flush=True)
    print(outcomes)
    return outcomes["failures"] > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
