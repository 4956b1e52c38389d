"""check_includes.py ROOT: checks that the product's folders are small and include each other in one direction."""
import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PRODUCT = ("analyzer", "common", "include", "patterns", "recorder")
SUFFIXES = (".c", ".h", ".in", ".S", ".cpp", ".py")
MOST_FILES = 26
# What a part of the tree may include besides itself.
VISIBLE = {
    "analyzer/write": ("analyzer/result", "analyzer/support", "common", "include"),
    "analyzer/result": ("analyzer/support", "common", "include"),
    "analyzer/model": ("analyzer/catalog", "analyzer/exchange", "analyzer/support", "common", "include"),
    "analyzer/support": ("common",),
    "patterns": ("include",),
    "common": (),
    "include": (),
}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def included_folders(root: Path, file: Path) -> Iterator[Path]:
    """A header that the build generates is not in the tree, so it is known by its folder alone."""
    for name in INCLUDE.findall((root / file).read_text()):
        for base in (root / file.parent, root, root / "include"):
            header = (base / name).resolve()
            if header.is_file() or (base == root and name.split("/")[0] in PRODUCT):
                if header.is_relative_to(root):
                    yield header.parent.relative_to(root)
                break


def faults(root: Path) -> Iterator[str]:
    files: dict[Path, list[Path]] = {}
    for path in sorted(path for top in PRODUCT for path in (root / top).rglob("*") if path.suffix in SUFFIXES):
        files.setdefault(path.parent.relative_to(root), []).append(path.relative_to(root))
    if not files:
        yield f"{root} has no source files"

    # For each folder and each other one that it includes, a file that does.
    graph: dict[Path, dict[Path, Path]] = {}
    for folder, members in files.items():
        if len(members) > MOST_FILES:
            yield f"{folder} has {len(members)} source files; divide it into folders of at most {MOST_FILES}"
        graph[folder] = {other: file for file in members for other in included_folders(root, file) if other != folder}
        for part, visible in VISIBLE.items():
            for other, file in graph[folder].items():
                if folder.is_relative_to(part) and not any(other.is_relative_to(seen) for seen in (part, *visible)):
                    yield f"{file} includes {other}; {part} may include only {', '.join(visible) or 'itself'}"

    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1]
        yield "folders include each other: " + "; ".join(
            f"{graph[folder][other]} includes {other}" for other, folder in zip(cycle, cycle[1:]))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]).resolve())) or None)
