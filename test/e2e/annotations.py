"""What the tests of annotations share."""
import re

from commands import run


def iterations():
    """The numbers of the archive's iteration marks."""
    return re.findall(r'"tracerec::iteration" <\d+>, Value: (-?\d+)', run("otf2-print", "trace.otf2").stdout)
