"""run.py BUILD TARGET SECONDS EXAMPLE...: runs a libFuzzer target, starting from examples of its input.

An example is an anchor for "decoder" and "archive", a journal folder for "journal", and otherwise a file.
The corpus and any input that failed stay in BUILD/fuzz-TARGET/.
"""
import hashlib
import os
import struct
import subprocess
import sys
from pathlib import Path

SEPARATOR = b"<next file>"  # As in target.c.
THREAD_HEADER = struct.Struct("<8sIIQQQ")


def contents(path):
    return path.read_bytes() if path.exists() else b""


def archive_files(anchor):
    local = [anchor.with_suffix("") / f"{location}.{ending}" for location in range(4) for ending in ("evt", "def")]
    return [contents(path) for path in [anchor, anchor.with_suffix(".def"), *local]]


def without_spare_window(thread):
    if not thread:
        return thread
    magic, version, size, window, moved, length = THREAD_HEADER.unpack_from(thread)
    header = THREAD_HEADER.pack(magic, version, size, length - moved, moved, length)
    return header + thread[THREAD_HEADER.size:size + length - moved] + thread[size + window:]


def journal_files(folder):
    for process in sorted(folder.glob("*.process"))[:2]:
        yield without_spare_window(contents(process))
        yield without_spare_window(contents(process.with_suffix(".0.thread")))
        yield without_spare_window(contents(process.with_suffix(".0.samples")))
        yield without_spare_window(contents(process.with_suffix(".1.thread")))


def main(build, target, seconds, *examples):
    folder = Path(build, f"fuzz-{target}").absolute()
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    gather = {"decoder": archive_files, "archive": archive_files, "journal": journal_files}
    for example in map(Path, examples):
        seed = SEPARATOR.join(gather[target](example)) if target in gather else example.read_bytes()
        (folder / "corpus" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    return subprocess.run([folder.parent / f"test/fuzz/fuzz-{target}", "corpus", f"-max_total_time={seconds}",
                           "-timeout=20", "-close_fd_mask=2"],
                          cwd=folder, env={"UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
                                           "G_SLICE": "always-malloc", **os.environ}).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
