"""A FUSE mount with direct_io, which refuses shared mappings. The tests of its imitation run here too."""
import errno
import mmap
import subprocess

import pytest

from commands import run
from jobs import app, wait_until  # noqa: F401
from planted import LATE_SENDER, check_planted_second
from recordings import build
from test_record_unmappable import *  # noqa: F401,F403


@pytest.fixture(autouse=True)
def unmappable(empty_folder, tmp_path, monkeypatch):
    disk, mount = tmp_path / "disk", tmp_path / "mount"
    disk.mkdir()
    mount.mkdir()
    with subprocess.Popen(["bindfs", "-f", "-o", "direct_io", disk, mount]) as server:
        try:
            wait_until(lambda: mount.is_mount() or server.poll() is not None)
            monkeypatch.chdir(mount)
            with open("probe", "w+b") as file, pytest.raises(OSError) as refusal:
                file.truncate(1)
                mmap.mmap(file.fileno(), 1)
            assert refusal.value.errno == errno.ENODEV
            yield []
        finally:
            server.terminate()


def test_the_planted_second(two_hosts, tmp_path):
    program = build(LATE_SENDER, output=tmp_path / "app")
    assert "warning" not in run("tracerec", *two_hosts, program).stderr
    # The samples have a buffer of their own.
    assert check_planted_second().value("comp", "prepare", rank=0) > 0
