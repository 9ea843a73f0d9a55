"""The order of a shuffled block's rows, by the rule that every reader of a feed follows."""

import importlib.util
from typing import Any

_ALL_BITS = (1 << 64) - 1


def row_order(shuffle: int, rows: int) -> Any:
    """The rows' numbers in the file, as an array of numpy's or, without numpy, as a list."""
    if importlib.util.find_spec("numpy") is None:
        return sorted(range(rows), key=lambda row: _draw(shuffle, row))
    import numpy

    return numpy.argsort(_draw(shuffle, numpy.arange(rows, dtype=numpy.uint64)), kind="stable")


def _draw(seed: int, index: Any) -> Any:
    """The top 31 bits of SplitMix64's output with this index, which may be an array."""
    bits = ((index + 1) * 0x9E3779B97F4A7C15 + seed) & _ALL_BITS
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _ALL_BITS
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _ALL_BITS
    return (bits ^ bits >> 31) >> 33
