"""Each file sets up a software stack, and records on it. They share the helpers and fixtures of test/e2e."""
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))

from installed import empty_folder, prefix  # noqa: E402,F401
