import sqlite3
from contextlib import closing

import pytest

from remora.journal import bulk


@pytest.mark.parametrize("count", [0, 1, 4, 64 + 64 + 16 + 4 + 3])
def test_rows_keep_their_order_and_their_nulls(count):
    columns = {"a": list(range(count)), "b": [None] * count, "c": [None if n % 2 else "x" for n in range(count)]}
    columns["d"] = ["same"] * count
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE t (a, b, c, d)")
        bulk.insert(db, "t", columns)
        assert db.execute("SELECT * FROM t ORDER BY rowid").fetchall() == list(zip(*columns.values(), strict=True))
