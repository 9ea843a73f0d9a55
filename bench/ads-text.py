"""Rewrites the ads tables with pyarrow: zstd, text user ids and nulls. Arguments: FROM TO."""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

# One row in twenty loses each of these values.
NULLABLE = ("bid", "device", "city", "score", "cents", "dwell_ms")


def rewritten(table: pa.Table) -> pa.Table:
    lost = pa.array(([True] + [False] * 19) * (table.num_rows // 20 + 1))[: table.num_rows]
    for place, name in enumerate(table.column_names):
        column = table.column(place)
        if name == "user_id":
            column = pc.binary_join_element_wise("user-", column.cast(pa.string()), "")
        elif name in NULLABLE:
            column = pc.if_else(lost, None, column)
        table = table.set_column(place, name, column)
    return table


def main(source: Path, target: Path) -> None:
    for file in source.rglob("*.parquet"):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(rewritten(pq.ParquetFile(file).read()), copy, compression="zstd")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
