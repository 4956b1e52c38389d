"""Running commands as a user would."""
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


def run(*command, status=0, timeout=120, **options):
    """Run a command and return its result. The exit status must be `status`, unless that is None."""
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, errors="replace",
                            timeout=timeout, **options)
    assert status in (None, result.returncode), \
        f"{command} exited with {result.returncode}\n{result.stdout[-4000:]}\n{result.stderr[-4000:]}"
    # tracerec exits as its command did, so a fault in the finisher shows only here.
    assert "SUMMARY: AddressSanitizer" not in result.stderr, result.stderr[-8000:]
    return result
