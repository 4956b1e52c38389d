"""Cubes written out in a test, for names and values that are awkward to get from a trace."""
import json
from pathlib import Path

MARKUP = "</script><img onerror=alert(1) src=x>&amp;]]>"

# Three ranks on two nodes, which take turns; the second visit to `early` comes after `late`, as in a real program.
TRACE = """clock 1000
rank 0 node=0; 0-900 main { 10-20 early; 30-500 late { 400-410 MPI_Send send to=1 }; 600-700 early { 610-650 inner } }
rank 1 node=1; 0-900 main { 10-30 early; 40-500 late { 50-420 MPI_Recv recv from=0 } }
rank 2 node=0; 0-800 main { 5-700 early { 100-333 inner } }; 810-820 afterwards"""


def write_cube(name, times, **fields):
    """A cube with only the required fields. `times` maps a tuple of names, or of (name, line), to each rank's time."""
    regions, callpaths, indices, severity = [], [], {(): None}, []
    for path, values in times.items():
        for depth, step in enumerate(path, 1):
            if path[:depth] not in indices:
                region, site = (step, {}) if isinstance(step, str) else (step[0], {"file": "a.c", "line": step[1]})
                if {"name": region} not in regions:
                    regions.append({"name": region})
                indices[path[:depth]] = len(callpaths)
                callpaths.append({"parent": indices[path[:depth - 1]], "region": regions.index({"name": region}),
                                  **site})
        severity += [{"metric": metric, "callpath": indices[path], "locations": list(range(len(values))),
                      "values": values} for metric in ("time", "execution", "comp")]
    cube = {"format": "patan-cube", "version": 1, "warnings": [], "regions": regions, "callpaths": callpaths,
            "metrics": [{"id": "time", "parent": None, "name": "Time", "unit": "s"},
                        {"id": "execution", "parent": "time", "name": "Execution", "unit": "s"},
                        {"id": "comp", "parent": "execution", "name": "Computation", "unit": "s"}],
            "locations": [{"node": "n01", "rank": rank, "thread": 0} for rank in range(max(map(len, times.values())))],
            "severity": severity, **fields}
    Path(name).write_text(json.dumps(cube))
    return cube


def late_sender(delay, line=20):
    """A trace in which rank 1 waits for `delay` ms of `produce`, whose calls start at this line."""
    return f"""clock 1000
    rank 0; 0 program; 100-100 main@{line}>produce@{line}>MPI_Comm_rank
    {100 + delay}-{101 + delay} main@{line}>produce@{line + 1}>MPI_Send send to=1; {300 + delay} exit
    rank 1; 0 program; 100-{102 + delay} main@{line + 5}>consume@{line + 9}>MPI_Recv recv from=0; {300 + delay} exit"""
