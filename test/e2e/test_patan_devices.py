"""Score-P's archives of CUDA, HIP and offloading, against sums that are made from otf2-print's listing alone."""
import bisect
import re
from collections import defaultdict

import pytest

from commands import run
from cubes import PUBLIC, Cube, public_cube

MI300, JACOBI = "fastotf2-mi300", "casita-2_jacobi_blame_gpu_005"
CLOVERLEAF, XEON_PHI = "casita-2_cloverleaf_oaccregions_cudafull", "casita-1_xeonphi_jacobi_01"
# An asynchronous copy into pageable memory blocks too.
WAITS = re.compile(r"(cu|hip)\w*Synchronize|cuMemcpy(HtoD|DtoH|DtoHAsync)_v2|!\$omp target(map|update)? ")


class Listing:
    """In seconds, by process: the outermost regions and the copies on its streams, and its innermost waiting calls."""

    def __init__(self, anchor):
        definitions = run("otf2-print", "-G", anchor).stdout
        rate = int(re.search(r"Ticks per Seconds: (\d+)", definitions)[1])
        streams = set(re.findall(r"^LOCATION +(\d+) .*ACCELERATOR_STREAM", definitions, re.MULTILINE))
        self.operations, self.calls, stacks, first = defaultdict(list), defaultdict(list), defaultdict(list), None
        events = r'^(ENTER|LEAVE|RMA_GET|RMA_PUT|RMA_OP_COMPLETE_BLOCKING) +(\d+) +(\d+) +(?:Region: "([^"]*))?'
        for kind, location, tick, name in re.findall(events, run("otf2-print", anchor).stdout, re.MULTILINE):
            first = first or int(tick)
            time, stack, process = (int(tick) - first) / rate, stacks[location], int(location) & 0xffffffff
            if kind.startswith("RMA") and location not in streams:
                continue
            if kind in ("ENTER", "RMA_GET", "RMA_PUT"):
                stack.append(time)
                continue
            begin, calls = stack.pop(), self.calls[process]
            if location in streams and not stack:
                self.operations[process].append((time, begin, name))
            elif location not in streams and WAITS.match(name) and not (calls and calls[-1][0] >= begin):
                calls.append((begin, time))

    def waiting(self, process):
        """From each call's enter to the last end of an operation within it."""
        ends, total = sorted(end for end, _, _ in self.operations[process]), 0
        for enter, leave in self.calls[process]:
            ended = bisect.bisect_right(ends, leave)
            total += max(ends[ended - 1] - enter, 0) if ended else 0
        return total

    def busy(self, process):
        return sum(end - begin for end, begin, _ in self.operations[process])


@pytest.mark.parametrize("name", [MI300, JACOBI, CLOVERLEAF, XEON_PHI])
def test_the_waiting_is_that_of_the_listing_and_the_critical_path_enters_the_device(name):
    cube = public_cube(name)
    listing = Listing(PUBLIC[name])
    cube.assert_fits_schema()
    assert [warning for warning in cube.warnings if "sensors" not in warning] == []
    for rank in listing.operations:
        in_allocations = cube.value("device_wait", "cuMemAlloc", rank)
        assert cube.value("device_wait", rank=rank) - in_allocations == pytest.approx(listing.waiting(rank), rel=0.001)
        assert in_allocations < listing.waiting(rank) / 100
        assert cube.value("device_time", rank=rank) == pytest.approx(listing.busy(rank), rel=1e-4)
    streams = [location for location in cube.data["locations"] if location["kind"] == "accelerator"]
    assert sum(cube.value("critical_path", "", stream["rank"], stream["thread"]) for stream in streams) > 0
    assert all(cube.value("time", "", stream["rank"], stream["thread"]) == 0 for stream in streams)
    assert cube.value("comp", r"> (cu[A-Z]|hip)\w+$") == 0


def test_two_devices_that_one_thread_uses_in_turn():
    cube = public_cube(MI300)
    assert "1 rank, 2 devices, 7.21 s" in cube.summary
    assert [(device["name"], round(device["kernels"], 2)) for device in cube.data["devices"]] == [
        ("AMD Instinct MI300A", 4.74), ("AMD Instinct MI300A", 1.63)]
    assert cube.value("critical_path", "hipLaunchKernel > heavy_kernel") == pytest.approx(4.735, abs=0.001)
    first = cube.data["findings"][0]
    assert (first["metric"], round(first["gain"], 2)) == ("device_idle_turns", 1.63)
    predicted = Cube(PUBLIC[MI300], "--what-if", "faster=2:heavy_kernel")
    assert predicted.data["what_if"]["gain"] == pytest.approx(4.735 / 2, abs=0.001)


def test_kernels_are_demangled_and_no_relay_is_seen_in_threads_that_are_slow_to_start():
    cube = public_cube(JACOBI)
    assert [(cube.paths[kernel["callpath"]], kernel["launches"]) for kernel in cube.data["kernels"]] == [
        ("main > jacobi > cuLaunchKernel > jacobi_kernel(float const*, float*, int, int, float*)", 2000),
        ("main > jacobi > cuLaunchKernel > copy_kernel(float*, float const*, int, int)", 2000)]
    assert "overlap" not in [finding["remedy"] for finding in cube.data["findings"]]


def test_openacc_keeps_its_devices_busy_for_most_of_the_run():
    cube = public_cube(CLOVERLEAF)
    assert cube.data["device_efficiency"]["parallel"] == pytest.approx(0.705, abs=0.005)
    assert "Parallel efficiency" not in cube.summary
    assert {finding["remedy"] for finding in cube.data["findings"]} == {"device"}
    assert not [finding for finding in cube.data["findings"]
                if finding["metric"] == "device_idle_host" and "acc_data" in cube.paths[finding["callpath"]]]
