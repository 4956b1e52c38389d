"""Reading what an archive says of CUDA."""
import re
from dataclasses import dataclass

from recordings import Event, Trace, reference, text


@dataclass
class Span:
    """A call on the host, or a kernel or copy on a stream."""
    begin: Event
    end: Event

    @property
    def name(self):
        return self.begin.kind if self.begin.kind.startswith("RMA") else self.begin.call

    @property
    def launch(self):
        return self.begin.rank, self.begin.attributes.get("launch")

    @property
    def duration(self):
        return self.end.time - self.begin.time


class GpuTrace(Trace):
    def __init__(self, anchor="trace.otf2", result=None):
        super().__init__(anchor, result)
        self.streams = {number: text(location["Name"]) for number, location in self.definitions["LOCATION"].items()
                        if location["Type"] == "ACCELERATOR_STREAM"}
        spans, begun = [], {}
        for event in self.select("(CALLING_CONTEXT_)?(ENTER|LEAVE)|RMA_(PUT|GET|OP_COMPLETE_BLOCKING)"):
            if re.search("ENTER|PUT|GET", event.kind):
                begun.setdefault(event.location, []).append(event)
            else:
                spans.append(Span(begun[event.location].pop(), event))
        spans.sort(key=lambda span: span.begin.time)
        self.operations = [span for span in spans if span.begin.location in self.streams]
        self.calls = [span for span in spans if span.begin.location not in self.streams
                      and re.fullmatch(r"cu[A-Z]\w+", span.name)]
        self.launches = {call.launch: call for call in self.calls if "launch" in call.begin.attributes}

    def kernels(self, name):
        return [operation for operation in self.operations if name in operation.name]

    def named(self, beginning):
        return [call for call in self.calls if call.name.startswith(beginning)]

    def check_launches(self):
        """Every operation has a call, begins after that has, and the call names the stream of its first."""
        firsts = {operation.launch: operation for operation in reversed(self.operations)}
        assert firsts.keys() == self.launches.keys()
        for launch, first in firsts.items():
            assert self.launches[launch].begin.time <= first.begin.time
            assert stream_of(self.launches[launch].begin) == first.begin.location

    def check_waits(self, beginning):
        """A call that waits for a stream returns after all that was launched on the stream before it has ended."""
        assert self.named(beginning)
        pending = {}
        for span in sorted(self.operations + self.named(beginning),
                           key=lambda span: (self.launches.get(span.launch) or span).begin.time):
            if span.begin.location in self.streams:
                pending[span.begin.location] = span
            elif stream_of(span.end) in pending:
                assert pending[stream_of(span.end)].end.time <= span.end.time


def stream_of(event):
    return reference(event.attributes["CUDA_STREAM_REF"])
