"""A feed or a result as a PyTorch `IterableDataset`."""

import functools
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils.data import IterableDataset, get_worker_info

from . import _arrow
from ._batches import Opener, Pass, batches, records
from ._columns import Batching


class PassDataset(IterableDataset):
    def __init__(self, opener: Opener, batching: Batching | None) -> None:
        self._opener = opener
        self._batching = batching

    def __iter__(self) -> Iterator[Any]:
        # No generator: a worker must open as it starts, or the others would wait for it.
        worker = get_worker_info()
        source = (
            self._opener(0, 1, "")
            if worker is None
            else self._opener(worker.id, worker.num_workers, f"-{worker.seed - worker.id}")
        )
        return records(source) if self._batching is None else _tensors(source, self._batching)


def _tensors(source: Pass, batching: Batching) -> Iterator[Any]:
    import numpy

    # A worker sends each storage through shared memory of its own, which is slow. So a batch's
    # columns of one type and width are rows of one tensor.
    alike: dict[tuple[type, int | None], list[int]] = {}
    for at, column in enumerate(batching.columns):
        if column.type in (float, int):
            alike.setdefault((column.type, column.width), []).append(at)
    for columns in batches(source, batching, functools.partial(_arrow.parse, batching)):
        stacks = [numpy.stack([columns[at] for at in places], 1) for places in alike.values()]
        for number in range(len(columns[0])):
            values = [each[number].tolist() if each.dtype == object else None for each in columns]
            for places, stack in zip(alike.values(), stacks, strict=True):
                for at, tensor in zip(
                    places, torch.from_numpy(stack[number]).unbind(), strict=True
                ):
                    values[at] = tensor
            yield batching.pair(values)
