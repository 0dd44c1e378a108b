"""Killed jobs, and full and failing disks."""

import errno
import os
import resource
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import incell, plan_of, save, scene
from topoplate import files
from topoplate.errors import UserError
from topoplate.locations import WORKFLOW
from topoplate.plates import images
from topoplate.plates.images import read_planes
from topoplate.plates.selection import ImageRef
from topoplate.results import write_result
from topoplate.stores import Record, write_store


def add_plate(name, radius=9):
    for column in range(1, 5):
        centres = np.random.default_rng(column).uniform(10, 118, (2 + column, 2))
        save(f"plates/{name}/{incell(f'A0{column}')}", scene(centres, radius))
    Path("map.csv").write_text("well,kind\nA1,x\nA2,x\nA3,y\nA4,y")


def test_a_job_killed_while_writing_leaves_no_result():
    script = """
import os, numpy
from topoplate.stores import Record, write_store
write_store("chunk.h5", (Record(str(n), {"a": numpy.ones(9)}) if n < 5 else os.kill(os.getpid(), 9) for n in range(9)))
"""
    assert subprocess.run([sys.executable, "-c", script], env={"PYTHONPATH": WORKFLOW}, check=False).returncode == -9
    assert [path.name for path in Path().iterdir()] == [".unfinished.chunk.h5"]
    write_store("chunk.h5", [])
    assert [path.name for path in Path().iterdir()] == ["chunk.h5"]


@pytest.mark.parametrize(
    "write",
    [
        lambda size: write_result(pd.DataFrame({"n": range(size)}), "result"),
        lambda size: write_store("result", [Record("a", {"a": np.ones(size)})]),
    ],
)
def test_a_full_disk_leaves_the_earlier_file_whole(write):
    write(1)
    earlier, limits = Path("result").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, limits[1]))
    try:
        with pytest.raises((OSError, RuntimeError)):
            write(10**6)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_bytes() for path in Path().iterdir()] == [earlier]


@pytest.mark.parametrize(
    "error", [OSError(errno.EIO, "I/O"), FileNotFoundError(errno.ENOENT, "gone"), ValueError("garbled")]
)
def test_a_passing_read_error_is_retried(monkeypatch, error):
    failures, read = [error] * (3 if isinstance(error, OSError) else 1), images.read_with_axes

    def flaky(ref):
        if failures:
            raise failures.pop()
        return read(ref)

    monkeypatch.setattr(images, "read_with_axes", flaky)
    monkeypatch.setattr(files, "WAITS", (0, 0, 0))
    assert np.array_equal(read_planes(ImageRef(str(save("a.tif"))))[0], scene())
    failures += [OSError(errno.ESTALE, "Stale file handle")] * 9
    with pytest.raises(UserError, match="cannot be read: Stale"):  # the job stops; no image is called bad
        read_planes(ImageRef("a.tif"))


def test_a_file_without_permission_is_left_out_until_it_is_mended(monkeypatch):
    add_plate("a")
    (path := Path("plates/a", incell("A01")).absolute()).chmod(0o200)
    monkeypatch.setattr(os, "access", lambda name, _: name != str(path))  # root may read anything
    assert plan_of().inventory.excluded["reason"].tolist() == ["unreadable: no permission to read it"]
    path.chmod(0o644)
    assert plan_of().inventory.excluded.empty
