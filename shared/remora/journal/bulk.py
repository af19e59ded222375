"""Insert many rows with few statements.

For a table with triggers or AUTOINCREMENT, SQLite sets up more for each statement than it then does for
a row, and Python is slow to bind None. So `executemany` takes several times as long.
"""

import functools
from collections.abc import Mapping, Sequence
from itertools import chain
from sqlite3 import Connection

# Few sizes, so that the statements stay in the connection's cache.
ROWS_PER_STATEMENT = (64, 16, 4, 1)


def insert(db: Connection, table: str, columns: Mapping[str, Sequence[object]]) -> None:
    """Rows are numbered in the given order. A column that is None throughout takes its default."""
    given = {name: values for name, values in columns.items() if values.count(None) < len(values)}
    names, rows, start = tuple(given), list(zip(*given.values(), strict=True)), 0
    for size in ROWS_PER_STATEMENT:
        while start + size <= len(rows):
            db.execute(_statement(table, names, size), list(chain.from_iterable(rows[start : start + size])))
            start += size


@functools.cache
def _statement(table: str, names: tuple[str, ...], size: int) -> str:
    row = f"({', '.join('?' * len(names))})"
    return f"INSERT INTO {table} ({', '.join(names)}) VALUES {', '.join([row] * size)}"
