"""Reaches MPI_Barrier on many paths that look alike, and prints each as Python itself sees it."""
import ctypes
import json
import resource
import sys
import threading

library = ctypes.CDLL(sys.argv[1])
paths = []


def barrier():
    library.barrier(), paths.append(list(describe(sys._getframe()))[::-1])


def describe(frame):
    while frame:
        code = frame.f_code
        if not code.co_filename.startswith("<frozen importlib"):
            yield getattr(code, "co_qualname", code.co_name), f"{code.co_filename}:{frame.f_lineno}"
        frame = frame.f_back


def left():
    barrier()


def right():
    barrier()


def steps():
    for _ in range(2):
        yield barrier()


def descend(depth):
    return descend(depth - 1) if depth else barrier()


class Grid:
    def __init__(self):
        barrier()

    def __del__(self):
        barrier()


def größe_λ():
    barrier()


def inner():
    barrier()


def outer():
    library.call_back(ctypes.CFUNCTYPE(None)(inner))


def burn(seconds):
    """cpu_time.h says why it reads this clock."""
    end = sum(resource.getrusage(resource.RUSAGE_THREAD)[:2]) + seconds
    while sum(resource.getrusage(resource.RUSAGE_THREAD)[:2]) < end:
        sum(range(20000))


def short():
    burn(0.2)


def long():
    burn(0.6)


library.start()
# Often enough for the interpreter to specialise its instructions.
for step in range(30):
    for function in left, right, Grid, größe_λ, outer:
        function()
    barrier()
    barrier()
    list(steps())
    descend(step)
    # Each of these is freed before the next is made, which then gets its address.
    exec(compile("\n" * (step * 20) + "barrier()", "<made>", "exec"))
    exec(compile("barrier()", f"<made {step}>", "exec"))
with open("imported.py", "w") as module:
    module.write("import __main__\n__main__.barrier()\n")
sys.path.insert(0, ".")
__import__("imported")
thread = threading.Thread(target=left)
thread.start()
thread.join()
short()
long()
library.finish()
print(json.dumps(paths))
