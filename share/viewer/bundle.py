#!/usr/bin/env python3
"""bundle.py OUTPUT.c FILE...: joins the viewer's modules and style sheets, and writes them as two C strings.

A page without requests cannot import, so each module becomes a function that runs after those it imports.
Modules keep to `import {a, b as c} from './file.js';` and `export function|class|const NAME`, without cycles.
"""
from __future__ import annotations

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
IMPORT = re.compile(r"""^import\s*\{([^}]*)\}\s*from\s*['"]([^'"]+)['"];""", re.MULTILINE)
EXPORT = re.compile(r"^export ((?:async )?function\*?|class|const) (\w+)", re.MULTILINE)
UNFIT = re.compile(r"^(?:import|export)\b.*|</script|</style|<!--", re.MULTILINE)


def module_link(path: Path, listed: set[Path], linked: dict[Path, str], importers: tuple[Path, ...]) -> str:
    """Adds the module to `linked`, after its imports, and returns the expression for its exports."""
    if path in importers:
        sys.exit(f"{path} imports itself, through {importers[-1]}")
    if path not in listed:
        sys.exit(f"{path} is not listed in its folder's meson.build")
    exports = f"modules['{path.relative_to(ROOT)}']"
    if path in linked:
        return exports

    def bind(match: re.Match[str]) -> str:
        imported = module_link((path.parent / match[2]).resolve(), listed, linked, (*importers, path))
        return f"const {{{match[1].replace(' as ', ': ')}}} = {imported};"

    text = IMPORT.sub(bind, path.read_text(encoding="utf-8"))
    names = ", ".join(name for _, name in EXPORT.findall(text))
    text = EXPORT.sub(r"\1 \2", text)
    if unfit := UNFIT.search(text):
        sys.exit(f"{path}: cannot embed `{unfit[0]}`; see {__file__}")
    linked[path] = f"{exports} = (() => {{\n{text}return {{{names}}};\n}})();\n"
    return exports


def c_string(name: str, text: str) -> str:
    lines = ("".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\?' else f"\\{byte:03o}" for byte in line)
             for line in text.encode().splitlines(keepends=True))
    return f"const char {name}[] =\n" + "".join(f'"{line}"\n' for line in lines) + ";\n"


def main() -> None:
    files = [Path(name).resolve() for name in sys.argv[2:]]
    linked: dict[Path, str] = {}
    module_link(ROOT / "shell/main.js", set(files), linked, ())
    script = "'use strict';\nconst modules = {};\n" + "".join(linked.values())
    style = "".join(path.read_text(encoding="utf-8") for path in files if path.suffix == ".css")
    Path(sys.argv[1]).write_text(c_string("viewer_script", script) + c_string("viewer_style", style))


if __name__ == "__main__":
    main()
