"""Makes and frees frames, code objects and threads as fast as it can, and checks what it computes."""
import ctypes
import random
import sys
import threading
import time


class Box:
    def __init__(self, value):
        self.value = value

    def __del__(self):
        self.value = None


def descend(depth):
    return descend(depth - 1) + 1 if depth else 0


def fail():
    raise KeyError


def steps():
    yield from (Box(i).value for i in range(20))


def churn(seconds, sample_after):
    end = time.process_time() + seconds
    while time.process_time() < end:
        sample_after(random.randrange(1000, 150000))
        # Deep enough to map and unmap the memory in which Python keeps its frames.
        assert descend(400) == 400
        assert sum(map(lambda i: i, steps())) == 190
        names = {}
        exec(compile("def made(): return sum(range(500))", "<made>", "exec"), names)
        assert names.pop("made")() == 124750
        try:
            fail()
        except KeyError:
            pass


threading.Thread(target=churn, args=[1000, int], daemon=True).start()
churn(float(sys.argv[2]), ctypes.PyDLL(sys.argv[1]).sample_after)
print("right")
