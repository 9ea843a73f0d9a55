"""A feed as a PyTorch `IterableDataset`."""

from collections.abc import Iterator
from typing import Any

import torch
from torch.utils.data import IterableDataset, get_worker_info

from ._columns import Batching
from ._epoch import Epoch, Plan

_TENSORS = {float: torch.float32, int: torch.int64}


class FeedDataset(IterableDataset):
    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    def __iter__(self) -> Iterator[Any]:
        # No generator: a worker must open as it starts, or the others would wait for it.
        worker = get_worker_info()
        epoch = (
            Epoch(self._plan)
            if worker is None
            else Epoch(self._plan, worker.id, worker.num_workers, f"-{worker.seed - worker.id}")
        )
        batching = self._plan.batching
        return epoch.records() if batching is None else _tensors(epoch, batching)


def _tensors(epoch: Epoch, batching: Batching) -> Iterator[Any]:
    # A worker sends each storage through shared memory of its own, which is slow. So columns of
    # one type and width are rows of one tensor.
    alike: dict[tuple[type, int | None], list[int]] = {}
    for at, column in enumerate(batching.columns):
        if column.type in _TENSORS:
            alike.setdefault((column.type, column.width), []).append(at)
    for batch in filter(None, epoch.batches(batching)):
        values: list[Any] = [list(rows) for rows in batch]
        for (kind, _), places in alike.items():
            stacked = torch.tensor([batch[at] for at in places], dtype=_TENSORS[kind])
            for at, tensor in zip(places, stacked, strict=True):
                values[at] = tensor
        yield batching.pair(values)
