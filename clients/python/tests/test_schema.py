"""The JSON Schema of a build's file, held against a validator that shares no code with Tenon."""

import json
import subprocess
from pathlib import Path

import pytest

from cluster import TENON

jsonschema = pytest.importorskip("jsonschema")
yaml = pytest.importorskip("yaml")


def test_it_takes_the_examples_and_refuses_mistakes():
    schema = json.loads(subprocess.check_output([TENON, "build", "--schema"]))
    jsonschema.Draft7Validator.check_schema(schema)
    valid = jsonschema.Draft7Validator(schema).is_valid
    home = Path(__file__).parents[3]
    for name in ("examples/tables/build.yaml", "bench/ads.yaml"):
        assert valid(yaml.safe_load((home / name).read_text())), name
    label = {"input": "b", "key": "id"}
    assert valid({"leader": {"input": "a"}, "add": [{"label": label}]})
    for mistake in ({"windw": "1h"}, {"window": "1 hour"}, {"credit": "first"}, {"max-age": "1d"}):
        assert not valid({"leader": {"input": "a"}, "add": [{"label": label | mistake}]}), mistake
