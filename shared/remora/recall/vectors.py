"""Embeddings, in the worker."""

import threading
from typing import Any

import numpy as np

from remora.journal.database import transaction
from remora.recall import model
from remora.runtime import Runtime

BATCH = 16


class Embeddings:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.session: Any = None
        self.tokenizer: Any = None
        self.numbers: list[int] = []
        self.matrix = np.zeros((0, 384), np.float32)

    def load(self, runtime: Runtime) -> bool:
        settings = runtime.settings.embedding
        if settings.provider == "off":
            return False
        with self.lock:
            if self.session is None and not model.missing(settings):
                import onnxruntime
                import tokenizers

                tokenizer = tokenizers.Tokenizer.from_file(str(model.folder(settings) / model.FILES[1]))
                tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=256)
                self.tokenizer = tokenizer.compile()
                options = onnxruntime.SessionOptions()
                options.intra_op_num_threads = 1
                self.session = onnxruntime.InferenceSession(model.folder(settings) / model.FILES[0], options)
        return self.session is not None

    def embed(self, text: str) -> Any:
        ids = np.array([self.tokenizer.encode(text[:4000]).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self.session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)


def embed_some(runtime: Runtime) -> bool:
    """Embed one batch, and return whether there may be more."""
    assert runtime.residents is not None
    embeddings, db = runtime.residents.get(Embeddings), runtime.db
    if not embeddings.load(runtime):
        return False
    rows = db.execute(
        "SELECT documents.number, coalesce(messages.content, notes.content) FROM documents"
        " LEFT JOIN messages USING (id) LEFT JOIN notes USING (id)"
        " WHERE documents.number > (SELECT coalesce(max(document), 0) FROM vectors) ORDER BY 1 LIMIT ?",
        (BATCH,),
    ).fetchall()
    made = [(number, runtime.settings.embedding.model, embeddings.embed(text).tobytes()) for number, text in rows]
    if made:
        with transaction(db):
            db.executemany("INSERT INTO vectors SELECT number, ?2, ?3 FROM documents WHERE number = ?1", made)
    return bool(made)


def nearest(runtime: Runtime, query: str, count: int, *, patient: bool) -> dict[int, float]:
    assert runtime.residents is not None
    embeddings = runtime.residents.get(Embeddings)
    if not (patient or embeddings.session) or not embeddings.load(runtime):
        return {}
    with embeddings.lock:
        last = embeddings.numbers[-1] if embeddings.numbers else 0
        if rows := runtime.db.execute("SELECT document, vector FROM vectors WHERE document > ?", (last,)).fetchall():
            embeddings.numbers += [number for number, _ in rows]
            embeddings.matrix = np.vstack([embeddings.matrix, *(np.frombuffer(raw, np.float32) for _, raw in rows)])
    similarities = embeddings.matrix @ embeddings.embed(query)
    best = np.argsort(-similarities)[:count]
    return {embeddings.numbers[row]: float(similarities[row]) for row in best if similarities[row] > 0.2}
