"""The calls that run a job, here or on a cluster, with every option as a keyword.

Each option is the command's of that name, and None stands for its default. `**options` takes a
spec's fields as they are, for those that a later Tenon has.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Generic, Literal, TypeVar

from ._jobs import Input, Jobs, Model
from ._specs import PathLike, Size, Span, Time
from .result import Result

Names = str | Sequence[str]
Period = str | tuple[Time | None, Time | None]
R = TypeVar("R", bound=Result)


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    named = {**arguments, **arguments["options"]}
    return {name: value for name, value in named.items() if name not in ("self", "options")}


class Calls(Generic[R]):
    def __init__(self, jobs: Jobs[R]) -> None:
        self._jobs = jobs

    def join(
        self,
        leader: Input,
        follower: Input,
        out: PathLike | None = None,
        *,
        # Generated from the declared options.
        key: Names | None = None,
        follower_key: Names | None = None,
        key_as: Names | None = None,
        follower_key_as: Names | None = None,
        or_keys: Sequence[Names] | None = None,
        joiner: Literal["exact", "sort-run", "stream", "attribution"] | None = None,
        window: Span | None = None,
        early: Span | None = None,
        duplicates: Literal["all", "first", "last", "error"] | None = None,
        max_key_pairs: int | None = None,
        time: str | None = None,
        follower_time: str | None = None,
        from_: Time | None = None,
        to: Time | None = None,
        observed: Period | None = None,
        quiet: Time | Sequence[Time] | None = None,
        dates: Literal["start", "end"] | None = None,
        lateness: Span | None = None,
        negative_rate: float | None = None,
        negative_filter: str | None = None,
        seed: int | None = None,
        mark: str | None = None,
        weight_column: str | None = None,
        merge: bool | None = None,
        out_format: Literal["tfrecord", "csv", "parquet", "jsonl"] | None = None,
        compression: Literal["none", "gzip", "zlib", "zstd", "snappy"] | None = None,
        partitions: int | None = None,
        block_rows: int | None = None,
        block_bytes: Size | None = None,
        block_interval: Span | None = None,
        name: str | None = None,
        skip_invalid: bool | None = None,
        overwrite: bool | None = None,
        require: Names | None = None,
        stats: Names | None = None,
        memory: Size | None = None,
        format: Literal["tfrecord", "csv", "parquet", "jsonl"] | None = None,
        encoding: str | None = None,
        time_format: str | None = None,
        zone: str | None = None,
        clock_change: Literal["earlier", "later"] | None = None,
        header: Names | None = None,
        separator: str | None = None,
        quote: Literal["none", "double"] | None = None,
        escape: Literal["backslash", "double"] | None = None,
        comment: str | None = None,
        decimal: Literal["point", "comma"] | None = None,
        nulls: Names | None = None,
        not_nulls: Names | None = None,
        types: Mapping[str, str | type] | None = None,
        folder_columns: bool | None = None,
        where: str | None = None,
        select: Names | None = None,
        drop: Names | None = None,
        exclude_keys: Input | None = None,
        follower_format: Literal["tfrecord", "csv", "parquet", "jsonl"] | None = None,
        follower_encoding: str | None = None,
        follower_time_format: str | None = None,
        follower_zone: str | None = None,
        follower_clock_change: Literal["earlier", "later"] | None = None,
        follower_header: Names | None = None,
        follower_separator: str | None = None,
        follower_quote: Literal["none", "double"] | None = None,
        follower_escape: Literal["backslash", "double"] | None = None,
        follower_comment: str | None = None,
        follower_decimal: Literal["point", "comma"] | None = None,
        follower_nulls: Names | None = None,
        follower_not_nulls: Names | None = None,
        follower_types: Mapping[str, str | type] | None = None,
        follower_folder_columns: bool | None = None,
        follower_where: str | None = None,
        follower_select: Names | None = None,
        follower_drop: Names | None = None,
        follower_exclude_keys: Input | None = None,
        share_keys: bool | None = None,
        private: bool | None = None,
        min_overlap: int | None = None,
        max_peer_keys: int | None = None,
        peer_timeout: Span | None = None,
        partner: str | None = None,
        peer_workers: Names | None = None,
        peer_authority: str | None = None,
        peer_x_host: Names | None = None,
        start_time: int | None = None,
        end_time: int | None = None,
        # End of the generated keywords.
        progress: bool = True,
        **options: Any,
    ) -> R:
        """Joins two inputs. With no `out` the rows are merged, and last as long as the result."""
        return self._jobs.join(**_given(locals()))

    def build(
        self,
        spec: PathLike | Mapping[str, Any],
        *,
        out: PathLike | None = None,
        each: str | timedelta | None = None,
        # Generated from the declared options.
        from_: Time | None = None,
        to: Time | None = None,
        zone: str | None = None,
        dates: Literal["start", "end"] | None = None,
        refresh: bool | None = None,
        keep_finished: bool | None = None,
        negative_rate: float | None = None,
        seed: int | None = None,
        weight_column: str | None = None,
        exclude_keys: Input | None = None,
        out_format: Literal["tfrecord", "csv", "parquet", "jsonl"] | None = None,
        compression: Literal["none", "gzip", "zlib", "zstd", "snappy"] | None = None,
        block_rows: int | None = None,
        skip_invalid: bool | None = None,
        overwrite: bool | None = None,
        require: Names | None = None,
        memory: Size | None = None,
        # End of the generated keywords.
        progress: bool = True,
        **options: Any,
    ) -> R:
        """Makes a training set by a file, or by a dict like it, whose inputs can be tables."""
        return self._jobs.build(**_given(locals()))

    def train(
        self,
        input: Input,
        label: str,
        out: PathLike | None = None,
        *,
        init: "Model | PathLike | None" = None,
        # Generated from the declared options.
        features: Names | None = None,
        exclude: Names | None = None,
        categorical: Names | None = None,
        sparse: Names | None = None,
        weight: str | None = None,
        offset: str | None = None,
        key: Names | None = None,
        time: str | None = None,
        l2: float | None = None,
        no_intercept: bool | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        warm_up: int | None = None,
        rounds: int | None = None,
        patience: int | None = None,
        least_improvement: float | None = None,
        holdout: float | None = None,
        holdout_by: Literal["key", "time"] | None = None,
        seed: int | None = None,
        per_entity: str | None = None,
        entity_features: Names | None = None,
        entity_l2: float | None = None,
        overwrite: bool | None = None,
        format: Literal["tfrecord", "csv", "parquet", "jsonl"] | None = None,
        encoding: str | None = None,
        time_format: str | None = None,
        zone: str | None = None,
        clock_change: Literal["earlier", "later"] | None = None,
        header: Names | None = None,
        separator: str | None = None,
        quote: Literal["none", "double"] | None = None,
        escape: Literal["backslash", "double"] | None = None,
        comment: str | None = None,
        decimal: Literal["point", "comma"] | None = None,
        nulls: Names | None = None,
        not_nulls: Names | None = None,
        types: Mapping[str, str | type] | None = None,
        folder_columns: bool | None = None,
        where: str | None = None,
        select: Names | None = None,
        drop: Names | None = None,
        exclude_keys: Input | None = None,
        # End of the generated keywords.
        progress: bool = True,
        **options: Any,
    ) -> Model:
        """Fits a logistic regression. With no `out` its files last as long as the model."""
        return self._jobs.train(**_given(locals()))

    def score(
        self,
        input: Input,
        model: Model | PathLike,
        out: PathLike | None = None,
        *,
        # Generated from the declared options.
        key: Names | None = None,
        overwrite: bool | None = None,
        format: Literal["tfrecord", "csv", "parquet", "jsonl"] | None = None,
        encoding: str | None = None,
        time_format: str | None = None,
        zone: str | None = None,
        clock_change: Literal["earlier", "later"] | None = None,
        header: Names | None = None,
        separator: str | None = None,
        quote: Literal["none", "double"] | None = None,
        escape: Literal["backslash", "double"] | None = None,
        comment: str | None = None,
        decimal: Literal["point", "comma"] | None = None,
        nulls: Names | None = None,
        not_nulls: Names | None = None,
        types: Mapping[str, str | type] | None = None,
        folder_columns: bool | None = None,
        where: str | None = None,
        select: Names | None = None,
        drop: Names | None = None,
        exclude_keys: Input | None = None,
        # End of the generated keywords.
        progress: bool = True,
        **options: Any,
    ) -> R:
        """Gives each row's key and `score`, in the input's order."""
        return self._jobs.score(**_given(locals()))
