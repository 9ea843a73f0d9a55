"""Imports pyarrow only once something needs it."""

import functools
import importlib.util
from typing import Any

from .errors import TenonError


@functools.cache
def has_arrow() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def arrow() -> Any:
    try:
        import pyarrow
        import pyarrow.compute
        import pyarrow.csv
        import pyarrow.json
        import pyarrow.parquet
    except ImportError as error:
        message = "Tables, Parquet and zstd need pyarrow; pip install it."
        raise TenonError(message, "BAD_INPUT") from error
    return pyarrow
