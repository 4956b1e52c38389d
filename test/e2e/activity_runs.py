"""Runs for the tests of the timeline, the messages and the Perfetto export."""
from selenium.webdriver.common.keys import Keys

from cubes import Cube, build_trace

HOSTILE = '</script><img src=x onerror=alert("\\")>'
SCRIPTED = "".join(f"\\{byte:03o}" for byte in HOSTILE.encode())

# In microseconds. Rank 1 waits 400 for rank 0, and rank 2 waits 600 for rank 1.
PIPELINE = f"""clock 1000000
rank 0; 0-1000 main {{ 0-500 {SCRIPTED}; 500-510 MPI_Send send to=1 bytes=4096; 990-1000 MPI_Finalize }}
rank 1; 0-1000 main {{ 0-100 solve; 100-600 MPI_Recv recv from=0 bytes=4096; 600-700 pack
                       700-720 {SCRIPTED} {{ 700-710 MPI_Send send to=2 bytes=100 }}; 990-1000 MPI_Finalize }}
rank 2; 0-1000 main {{ 0-100 solve; 100-800 MPI_Recv recv from=1 bytes=100; 800-990 solve; 990-1000 MPI_Finalize }}
"""


def ring(ranks, steps):
    """Steps of 100 us. Rank 5 is late in each, and most in the middle one."""
    def location(rank):
        yield f"rank {rank}"
        for step in range(steps):
            start = step * 100
            late = start + (90 if step == steps // 2 else 60)
            sent, done = late if rank == 5 else start + 10, late + 2 if rank in (5, 6) else start + 12
            yield (f"{start}-{sent} solve; {sent}-{done} MPI_Sendrecv send to={(rank + 1) % ranks}, "
                   f"recv from={(rank - 1) % ranks}; {done}-{start + 100} MPI_Barrier barrier")
    return "\n".join(["clock 1000000", *(line for rank in range(ranks) for line in location(rank))])


def report(script, *options):
    """Write report.html, and return the cube."""
    build_trace(script)
    return Cube("trace.otf2", "-o", "report.html", *options)


def set_filter(page, name, text):
    page.find(f".view:not([hidden]) input[name={name}]").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text,
                                                                   Keys.ENTER)


def filter_text(page, name):
    return page.find(f".view:not([hidden]) input[name={name}]").get_property("value")


def tooltip(page, selector, x, y):
    """Its lines, with the pointer at these fractions of an element."""
    page.point(selector, x, y).perform()
    return page.texts("#tooltip:not([hidden]) > div")
