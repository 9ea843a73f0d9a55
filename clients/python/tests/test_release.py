"""A program that was written for the released package still runs."""

import os
from pathlib import Path

import pytest

RELEASE = os.environ.get("TENON_RELEASE")

# Only the package calls these, with arguments of private types.
INTERNAL = {
    "tenon.block.Block.__init__",
    "tenon.block.File",
    "tenon.feed.Feed.__init__",
    "tenon.reader.Reader.__init__",
}


@pytest.mark.skipif(not RELEASE, reason="TENON_RELEASE is not set; see docs/compatibility.md")
def test_the_public_names_and_signatures_only_grow():
    import griffe

    old = griffe.load("tenon", search_paths=[Path(RELEASE) / "clients/python/src"])
    new = griffe.load("tenon", search_paths=[Path(__file__).parents[1] / "src"])
    assert old.filepath != new.filepath
    assert "seed" in old["Client.feed"].parameters

    breaks = [
        f"{found.obj.path}: {found.kind.value}: {found.old_value}"
        for found in griffe.find_breaking_changes(old, new)
        # An attribute's value is the expression that computes it, which is no part of the API.
        if found.kind is not griffe.BreakageKind.ATTRIBUTE_CHANGED_VALUE
        and not any(f"{found.obj.path}.".startswith(f"{name}.") for name in INTERNAL)
    ]
    assert breaks == []
