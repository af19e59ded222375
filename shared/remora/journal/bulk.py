"""Insert many rows with few statements.

For a table with triggers or AUTOINCREMENT, SQLite sets up more for each statement than it then does for
a row, and Python is slow to bind values. So `executemany` takes several times as long.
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
    # A value that every row has is bound once. The first column tells how many rows there are.
    same = {name: values[0] for name, values in list(given.items())[1:] if values.count(values[0]) == len(values)}
    own = {name: values for name, values in given.items() if name not in same}
    statement = f"INSERT INTO {table} ({', '.join([*same, *own])}) SELECT {'?, ' * len(same)}* FROM ({{rows}})"
    execute(db, statement, list(same.values()), list(zip(*own.values(), strict=True)))


def execute(db: Connection, statement: str, common: Sequence[object], rows: Sequence[Sequence[object]]) -> None:
    """In the statement, `{rows}` stands for a table of some of the rows. `common` are the parameters before it."""
    start = 0
    for size in ROWS_PER_STATEMENT:
        while start + size <= len(rows):
            filled = _filled(statement, len(rows[0]), size)
            db.execute(filled, [*common, *chain.from_iterable(rows[start : start + size])])
            start += size


@functools.cache
def _filled(statement: str, width: int, size: int) -> str:
    row = f"({', '.join('?' * width)})"
    return statement.format(rows=f"VALUES {', '.join([row] * size)}")
