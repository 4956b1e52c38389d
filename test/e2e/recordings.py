"""Building programs, recording them, and reading the archives through otf2-print."""
import re
import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import pytest

from commands import SOURCE, run

PROGRAMS = SOURCE / "test/e2e/programs"
# Every function keeps its frame, and with it its place in the call paths.
FLAGS = ("-O2", "-g", "-fno-optimize-sibling-calls", "-fno-ipa-icf")
FIELD = re.compile(r'([A-Z][A-Za-z ]+): ("[^"]*" <\d+>|[^,]*)')


@pytest.fixture(scope="module", autouse=True)
def needs_recorder(prefix):
    if not shutil.which("tracerec", path=prefix / "bin"):
        pytest.skip("tracerec was not built")


def build(source, *flags, output=None, compiler="mpicc"):
    output = Path(output or Path(source).stem).absolute()
    run(compiler, *(flags or FLAGS), PROGRAMS / source, "-o", output)
    return output


def record(ranks, *command, folder=".", only="", **options):
    result = run("tracerec", "mpirun", "-n", ranks, *command, cwd=folder, **options)
    return Trace(Path(folder) / "trace.otf2", result, only)


def text(field):
    return field[1:field.rindex('"')]


def reference(field):
    return None if field == "UNDEFINED" else int(field[field.rindex("<") + 1:-1])


@dataclass
class Event:
    kind: str
    location: int
    time: int
    fields: dict
    path: tuple  # the names from the root to the MPI call
    attributes: dict

    def __getitem__(self, name):
        return reference(self.fields[name]) if name == "Communicator" else int(self.fields[name].split()[0])

    @property
    def rank(self):
        return self.location & 0xffffffff

    @property
    def call(self):
        return self.path[-1]


class Trace:
    """An archive that otf2-print finds nothing wrong with. `only` limits the events to kinds that start with it."""

    def __init__(self, anchor="trace.otf2", result=None, only=""):
        self.result = result
        assert run("otf2-print", "--silent", "-Werror", anchor).stderr == ""
        self.definitions = defaultdict(dict)
        for kind, number, rest in re.findall(r"^([A-Z_]+) +(\d+) +(.*)", run("otf2-print", "-G", anchor).stdout, re.M):
            self.definitions[kind][int(number)] = dict(FIELD.findall(rest), line=rest)
        self.regions = {number: text(region["Name"]) for number, region in self.definitions["REGION"].items()}
        self.frames = {None: ()}  # by calling context: (name, "file:line" or None) from the root
        for number, context in self.definitions["CALLING_CONTEXT"].items():
            position = context["Source code location"]
            frame = (text(context["Region"]), None if position == "UNDEFINED" else text(position))
            self.frames[number] = self.frames[reference(context["Parent"])] + (frame,)
        listing = run("sh", "-c", 'otf2-print "$0" | grep "^$1"', anchor, only).stdout
        self.events, self.sampled = [], []  # Samples and time off the CPU may fall anywhere, so they are kept apart.
        self.memory = []  # So may the readings of memory.
        for event in self._read_events(listing):
            parameter = event.fields.get("Parameter", "")
            if "_memory" in parameter:
                self.memory.append(event)
                continue
            is_sampled = event.kind == "CALLING_CONTEXT_SAMPLE" or re.search("cpu|core_wait", parameter)
            (self.sampled if is_sampled else self.events).append(event)

    def _read_events(self, listing):
        paths = {number: tuple(name for name, _ in frames) for number, frames in self.frames.items()}
        stacks = defaultdict(lambda: [()])
        for kind, location, time, rest, more in re.findall(r"^([A-Z_\d]+) +(\d+) +(\d+) +(.*)(\n +ADDITIONAL.*)?",
                                                           listing, re.M):
            fields, stack = dict(FIELD.findall(rest)), stacks[location]
            if kind == "CALLING_CONTEXT_ENTER":
                stack.append(paths[reference(fields["Calling Context"])])
            elif kind == "ENTER":
                stack.append(stack[-1] + (text(fields["Region"]),))
            attributes = dict(re.findall(r'\("tracerec::(\w+)" <\d+>; \w+; ([^)]*)\)', more)) if more else {}
            yield Event(kind, int(location), int(time), fields, stack[-1], attributes)
            if kind == "CALLING_CONTEXT_LEAVE":
                assert stack.pop() == paths[reference(fields["Calling Context"])]
            elif kind == "LEAVE":
                assert stack.pop()[-1] == text(fields["Region"])
        assert all(len(stack) == 1 for stack in stacks.values())

    def select(self, kind, rank=None, within=None):
        """The events whose kind matches a pattern, in the order of time."""
        pattern = re.compile(kind)
        return [event for event in self.events if pattern.fullmatch(event.kind) and rank in (None, event.rank)
                and (within is None or within in event.path)]

    def visits(self, rank=None):
        return Counter(event.path for event in self.select("(CALLING_CONTEXT_)?ENTER", rank))

    def called_names(self):
        """The names on the paths of calls. `regions` has more, as a sample can fall in any library."""
        return {name for path in self.visits() for name in path}

    def group(self, field):
        return [int(rank) for rank in re.findall(r'(\d+) \("', self.definitions["GROUP"][reference(field)]["line"])]

    def sides(self, comm):
        """The one group of a communicator, or the two of an inter-communicator."""
        if comm in self.definitions["COMM"]:
            return [self.group(self.definitions["COMM"][comm]["Group"])]
        return [self.group(self.definitions["INTER_COMM"][comm][side]) for side in ("Group A", "Group B")]

    def members(self, comm):
        return sum(self.sides(comm), [])

    def check_matching(self):
        """Messages pair up and do not arrive before they leave, requests end, and all members join each collective.

        Returns the number of messages.
        """
        sides = {comm: self.sides(comm) for comm in (*self.definitions["COMM"], *self.definitions["INTER_COMM"])}
        members = {comm: self.members(comm) for comm in sides}
        sends, receives, collectives = defaultdict(list), defaultdict(list), defaultdict(lambda: defaultdict(list))
        posted = {}
        for event in self.select("MPI_.*|NON_BLOCKING_.*"):
            start = event
            if event.kind in ("MPI_ISEND", "MPI_IRECV_REQUEST", "NON_BLOCKING_COLLECTIVE_REQUEST"):
                assert posted.setdefault((event.rank, event["Request"]), event) is event
            elif "Request" in event.fields:
                start = posted.pop((event.rank, event["Request"]))
            if "Communicator" not in event.fields:
                continue
            comm = event["Communicator"]
            ranks = sides[comm][-1 if event.rank in sides[comm][0] else 0] or [event.rank]
            if event.kind in ("MPI_SEND", "MPI_ISEND"):
                sends[comm, event.rank, ranks[event["Receiver"]], event["Tag"]].append(event)
            elif event.kind in ("MPI_RECV", "MPI_IRECV"):
                receives[comm, ranks[event["Sender"]], event.rank, event["Tag"]].append((start.time, event))
            elif members[comm]:
                collectives[comm][event.rank].append((start.time, event.fields["Operation"]))
        assert not posted
        assert sends.keys() == receives.keys()
        for channel, sent in sends.items():
            received = [event for _, event in sorted(receives[channel], key=lambda pair: pair[0])]
            assert [event["Length"] for event in sent] == [event["Length"] for event in received], channel
            assert all(send.time <= receive.time for send, receive in zip(sent, received)), channel
        for comm, operations in collectives.items():
            assert sorted(operations) == sorted(members[comm])
            assert len({tuple(name for _, name in sorted(started, key=lambda pair: pair[0]))
                        for started in operations.values()}) == 1
        assert len(self.select("MPI_COLLECTIVE_BEGIN")) == len(self.select("MPI_COLLECTIVE_END"))
        return sum(map(len, sends.values()))
