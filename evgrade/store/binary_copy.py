"""Binary COPY from columns, with arrays that are encoded for many rows at once."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from struct import pack
from typing import Any

import numpy as np
from psycopg.postgres import types
from sqlalchemy import Connection

from evgrade.groups import Array, Groups
from evgrade.store.database import driver

ENCODED = "bytea"  # in place of the type of a column whose values are in binary form already
_NUMBERS = {"int2": ">i2", "int4": ">i4", "int8": ">i8"}


def copy_columns(
    connection: Connection, table: str, columns: Mapping[str, tuple[str, Iterable[Any]]]
) -> None:
    """COPY rows that are given as each column's type and values. The shortest ends them."""
    kinds, values = zip(*columns.values(), strict=True)
    sql = f"COPY {table} ({', '.join(columns)}) FROM STDIN (FORMAT BINARY)"
    with driver(connection).cursor() as cursor, cursor.copy(sql.encode()) as copy:
        copy.set_types(kinds)
        for row in zip(*values, strict=False):
            copy.write_row(row)


def number_arrays(kind: str, values: Array, each: Groups) -> list[bytes]:
    """Encode each group of integers as an array. The driver would take ten times as long."""
    cells = np.empty(len(values), [("size", ">i4"), ("value", _NUMBERS[kind])])
    cells["size"], cells["value"] = cells["value"].itemsize, values
    data, width = cells.tobytes(), cells.itemsize
    heads = {size * width: _array_head(kind, size) for size in set(each.sizes.tolist())}
    return [heads[b - a] + data[a:b] for a, b in pairwise((each.offsets * width).tolist())]


@lru_cache(maxsize=1000)
def text_array(texts: Sequence[str]) -> bytes:
    """Encode a tuple of texts as an array."""
    cells = [pack(">i", len(text)) + text for text in map(str.encode, texts)]
    return b"".join([_array_head("text", len(cells)), *cells])


def _array_head(kind: str, size: int) -> bytes:
    return pack(">5i", 1, 0, types[kind].oid, size, 1)  # one dimension, no nulls, counted from 1
