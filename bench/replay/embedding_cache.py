"""Keep the embedding model's outputs on disk, since they are most of a replay's cost."""

import hashlib
import sqlite3
import threading
from pathlib import Path

import numpy as np
import onnxruntime


def install(path: Path) -> None:
    """Sits below remora, so that it serves any checkout. Only a text's mean over its tokens is kept."""
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
        " CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, data BLOB NOT NULL)"
    )
    one_at_a_time = threading.Lock()  # the embedder's threads share the connection

    class CachedSession(onnxruntime.InferenceSession):
        def __init__(self, network, *arguments, **options):
            super().__init__(network, *arguments, **options)
            self.network_hash = hashlib.sha256(Path(network).read_bytes()).digest()

        def run(self, names, inputs, options=None):
            ids = inputs["input_ids"]
            key = hashlib.sha256(self.network_hash + ids.tobytes()).digest()
            with one_at_a_time:
                row = db.execute("SELECT data FROM vectors WHERE key = ?", (key,)).fetchone()
            if row:
                return [np.frombuffer(row[0], np.float32).reshape(len(ids), -1)]
            output = super().run(names, inputs, options)[0]
            pooled = output.mean(axis=1) if output.ndim == 3 else output
            with one_at_a_time:
                db.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (key, pooled.tobytes()))
            return [pooled]

    onnxruntime.InferenceSession = CachedSession
