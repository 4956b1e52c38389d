"""Reads the functions of an MPI from its preprocessed header."""
from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

ATTRIBUTE = re.compile(r"__attribute__\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
PROTOTYPE = re.compile(r"(\w+)\s+P?(MPIX?_\w+)\s*\(([^()]*)\)\s*;")
PARAMETER = re.compile(r"((?:const\s+)?(?:(?:unsigned|struct|long)\s+(?=\w+\W+\w))*\w+(?:\s|\*|\bconst\b)*)\w*\s*(.*)")


@dataclass(frozen=True)
class Prototype:
    name: str  # with "MPI_" or "MPIX_"
    result: str
    parameters: tuple[str, ...]  # declarations, with {} for the name
    variadic: bool

    @property
    def member(self) -> str:
        """Its name in struct mpi_library."""
        return re.sub("^MPI_?", "", self.name)


def parameter_parse(declaration: str) -> str:
    match = PARAMETER.fullmatch(declaration)
    if not match:
        raise SystemExit(f"mpi.h has a parameter that cannot be read: {declaration}")
    return f"{match[1].strip()} {{}}{match[2]}"


def prototypes_read(path: str) -> list[Prototype]:
    """Those functions that have a profiling entry, for only they can be wrapped."""
    source = ATTRIBUTE.sub(" ", STRING.sub("", Path(path).read_text(errors="replace")))
    profiled = set(re.findall(r"\bP(MPIX?_\w+)", source))
    found = {}
    for result, name, listed in PROTOTYPE.findall(source):
        declarations = [" ".join(declaration.split()) for declaration in listed.split(",")]
        parameters = tuple(parameter_parse(text) for text in declarations if text not in ("", "void", "..."))
        if name in profiled:
            found[name] = Prototype(name, result, parameters, "..." in declarations)
    return list(found.values())
