"""The vectors that the journal holds."""

from sqlite3 import Connection


def vectors_of(db: Connection, id_: str, embedder: str) -> list[list[float]] | None:
    """One vector for each window of a message or note. None until `embedder` has made them."""
    import numpy as np

    query = "SELECT vector FROM vectors JOIN documents ON number = document WHERE id = ? AND 'onnx:' || model = ?"
    row = db.execute(query, (id_, embedder)).fetchone()
    return [np.frombuffer(row[0], np.float32).tolist()] if row else None
