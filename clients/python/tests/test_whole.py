"""pyarrow and pandas read a folder while jobs write it, and after they are killed."""

import random
import subprocess
import time
from collections import Counter

import pytest

from cluster import ENVIRONMENT, TENON

pa = pytest.importorskip("pyarrow")
pq = pytest.importorskip("pyarrow.parquet")
pandas = pytest.importorskip("pandas")

BUILD = """
leader: {input: l.csv, time: ts}
add: [{lookup: {input: f.csv, key: id}}]
block-rows: 100
out: out
"""
COMMANDS = {
    "join": "join --leader l.csv --follower f.csv --key id --merge --out-format parquet"
    " --block-rows 100 --out out --overwrite",
    "days": "build build.yaml --each 1d --to 2024-03-04 --refresh",
}


def write_input(folder, version):
    """Each version has a number of rows of its own."""
    rows = range(3000 + 300 * version)
    lines = (f"{row},2024-03-0{1 + row % 3} 10:00,{version}\n" for row in rows)
    (folder / "l.csv").write_text("id,ts,version\n" + "".join(lines))
    (folder / "f.csv").write_text("id,x\n" + "".join(f"{row},1\n" for row in rows))


def assert_whole(versions):
    ((version, rows),) = Counter(versions).items()
    assert rows == 3000 + 300 * version
    return version


def success(table):
    try:
        found = (table / "_SUCCESS").stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_mtime_ns


def poll(table):
    """The version that a careful reader gets, if any."""
    before = success(table)
    try:
        versions = pq.read_table(table, columns=["version"])["version"].to_pylist()
    except (OSError, pa.ArrowException):
        return None
    return assert_whole(versions) if before and success(table) == before else None


@pytest.mark.parametrize("kind", COMMANDS)
def test_readers_get_the_old_rows_the_new_rows_or_an_error(tmp_path, kind):
    (tmp_path / "build.yaml").write_text(BUILD)
    table = tmp_path / ("out/merged" if kind == "join" else "out")
    seeded = random.Random(1)
    seen = set()
    for version in range(6):
        write_input(tmp_path, version)
        old = success(table)
        with subprocess.Popen(
            [TENON, *COMMANDS[kind].split()],
            cwd=tmp_path,
            env=ENVIRONMENT,
            stdout=subprocess.DEVNULL,
        ) as job:
            # The runs between the first and the last die just after their swap has begun.
            while 0 < version < 5 and old and success(table) == old and job.poll() is None:
                time.sleep(0.0002)
            if 0 < version < 5 and old:
                time.sleep(seeded.uniform(0, 0.02))
                job.kill()
            while job.poll() is None:
                seen.add(poll(table))
        assert job.returncode in (0, -9)
        try:
            frame = pandas.read_parquet(table)
        except (OSError, pa.ArrowException):
            assert job.returncode == -9
        else:
            assert assert_whole(frame["version"]) in (version - 1, version)
    assert None in seen
    assert poll(table) == 5
