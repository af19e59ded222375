"""Turn text into unit vectors, with a local model or at an endpoint. Only the worker does."""

import os
import re
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from remora.base.errors import RemoraError
from remora.base.system import processes
from remora.config import secrets
from remora.config.recall import EmbeddingSettings
from remora.recall.embedding import model
from remora.text import glossary

Vectors = NDArray[np.float32]

MAX_TOKENS = 256
QUERY_TOKENS = 48  # each one adds to the time that a prompt waits
PATIENT_SECONDS = 30.0
# Leaves a hook the time to answer by keyword.
HOOK_SECONDS = 0.8
REST_SECONDS = 30.0  # after an endpoint was too slow, hooks do not wait for it
CACHED_QUERIES = 100
QUERIES_AT_ONCE = 64  # so that a hook does not wait behind patient searches; threads start only when needed
# How endpoints refuse too many texts or too long a one: DashScope and OpenAI with 400, TEI with 413 or 422.
REFUSALS = (400, 413, 422)
# llama.cpp and Ollama answer 500, which only its words tell from a fault.
REFUSAL_WORDS = re.compile(r"too (?:large|long)|exceeds|\bNaN\b")
SHORTEST_CUT = 32  # characters; a text that is refused at this length is not refused for its length
BLANK = "…"  # stands for a text that a model cannot read
# Models differ in how alike they find texts that have nothing in common.
UNRELATED = (
    "Rename the column and write a migration for it.",
    "The cake needs forty minutes in a hot oven.",
    "Why does the sidebar flicker when the page scrolls?",
    "Her flight to Oslo leaves on Tuesday morning.",
    "The linker cannot find the symbol in the static library.",
    "Send the quarterly figures to the accountant.",
)
# An English model finds all Chinese, Japanese and Korean much alike.
UNRELATED_UNSPACED = (
    "把这一列改名，再写一个迁移脚本。",
    "蛋糕要在烤箱里烤四十分钟。",
    "为什么页面滚动的时候侧边栏会闪？",
    "她去上海的飞机周二早上起飞。",
)


class Refused(RemoraError):
    """The endpoint works, but does not take these texts."""


class Embedder:
    remote = False
    size = 0
    batch = 32  # documents in one step of the background job

    def __init__(self, settings: EmbeddingSettings) -> None:
        self.settings = settings
        self.identity = model.identity(settings) or ""
        self._queries: OrderedDict[str, Vectors] = OrderedDict()
        self._lock = threading.Lock()
        self.give_way: Callable[[], object] = lambda: None  # called before each document that is embedded here
        self._query_threads = ThreadPoolExecutor(QUERIES_AT_ONCE)
        self.passed_over: set[str] = set()  # texts that were given BLANK's vector, until that is reported
        probes = self.embed(UNRELATED + UNRELATED_UNSPACED)
        self.size = probes.shape[1]
        # The cosine that means "unrelated".
        self.floor = min(_mean_cosine(probes[: len(UNRELATED)]), 0.95)
        self.multilingual = _mean_cosine(probes[len(UNRELATED) :]) < self.floor + (1 - self.floor) / 3

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._checked(self._raw(texts))

    def rest(self) -> None:
        """Give back the memory that embedding documents took."""

    def legible(self, text: str) -> str:
        """What of a text this model can read."""
        return text if self.multilingual else glossary.translate(text)

    def begin_query(self, text: str, *, patient: bool) -> Future[Vectors]:
        return self._query_threads.submit(self.embed_query, text, patient=patient)

    def embed_query(self, text: str, *, patient: bool) -> Vectors:
        with self._lock:
            vector = self._queries.pop(text, None)
        if vector is None:
            vector = self._embed_query(text, patient)
        with self._lock:
            self._queries[text] = vector
            if len(self._queries) > CACHED_QUERIES:
                self._queries.popitem(last=False)
        return vector

    def _checked(self, raw: Vectors) -> Vectors:
        if self.size not in (0, raw.shape[1]):
            raise RemoraError("the embedder changed the size of its vectors; run `remora stop` to embed anew")
        return _unit(raw)

    def _embed_query(self, text: str, patient: bool) -> Vectors:
        raise NotImplementedError

    def _raw(self, texts: Sequence[str]) -> Vectors:
        raise NotImplementedError


class LocalEmbedder(Embedder):
    batch = 64  # a thread is idle at the end of each

    def __init__(self, settings: EmbeddingSettings) -> None:
        os.environ.update(model.NO_TELEMETRY)
        import onnxruntime
        import tokenizers

        folder = model.folder(settings)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        options.enable_mem_pattern = False  # a plan for each length of text takes 5 MB, and saves no time
        self._shrinking = onnxruntime.RunOptions()
        self._shrinking.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        self._longest = 0  # in tokens, since the last rest
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / model.TOKENIZER))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(model.network(folder), options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            super().__init__(settings)
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise RemoraError(f"the model in {folder} cannot be used ({cause}); delete it and fetch it again") from None

    def rest(self) -> None:
        # onnxruntime keeps the room that its longest texts needed until a run asks otherwise.
        if self._longest > 2 * QUERY_TOKENS:
            self._longest = 0
            self._pooled(self._tokenizer.encode(BLANK).ids, self._shrinking)
            processes.release_free_memory()

    def _embed_query(self, text: str, patient: bool) -> Vectors:
        ids = list(self._tokenizer.encode(text).ids)
        del ids[QUERY_TOKENS - 1 : -1]  # the last one marks the end
        return _unit(self._pooled(ids))

    def _raw(self, texts: Sequence[str]) -> Vectors:
        # One at a time: in a quantised model a text's vector would depend on the rest of its batch.
        tokens = {text: self._tokenizer.encode(text).ids for text in dict.fromkeys(texts)}
        self._longest = max([self._longest, *map(len, tokens.values())])
        waiting, vectors = deque(sorted(tokens, key=lambda text: len(tokens[text]))), {}

        def work_through(take: Callable[[], str]) -> None:
            while True:
                try:
                    text = take()
                except IndexError:
                    return
                self.give_way()
                vectors[text] = self._pooled(tokens[text])

        # A thread begins at each end, since two long texts at once would take 9 MB more.
        # New threads have the priority of the caller, which is low in the background job.
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 2)) as threads:
            list(threads.map(work_through, (waiting.pop, waiting.popleft)))
        return np.array([vectors[text] for text in texts], np.float32)

    def _pooled(self, tokens: Sequence[int], options: object = None) -> Any:
        ids = np.array([tokens], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs}, options)[0][0]
        return output.mean(axis=0) if output.ndim == 2 else output


class RemoteEmbedder(Embedder):
    remote = True
    texts_per_request = 64

    def __init__(self, settings: EmbeddingSettings) -> None:
        import httpx

        from remora.base import web

        key = secrets.resolve(settings.api_key, "embedding.api_key")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            self._client = web.client(settings.url, headers=headers, timeout=PATIENT_SECONDS)
        except httpx.InvalidURL:
            raise RemoraError("embedding.url is not a valid URL; correct it in config.toml") from None
        self._refused_texts = 0
        self._askers = ThreadPoolExecutor(4)
        self._resting_until = 0.0
        super().__init__(settings)

    def _embed_query(self, text: str, patient: bool) -> Vectors:
        late = RemoraError("the embedding endpoint did not answer in time; check embedding.url")
        if not patient and time.monotonic() < self._resting_until:
            raise late
        # The client's own timeout is for each read, and does not cover looking up the host.
        asked = self._askers.submit(self._one, text)
        try:
            vector: Vectors = self._checked(asked.result(PATIENT_SECONDS if patient else HOOK_SECONDS))[0]
        except TimeoutError:
            asked.cancel()
            self._resting_until = time.monotonic() + REST_SECONDS
            raise late from None
        return vector

    def _raw(self, texts: Sequence[str]) -> Vectors:
        parts = []
        while texts:
            batch = texts[: self.texts_per_request]
            parts.append(self._batch(batch))
            texts = texts[len(batch) :]
        return np.concatenate(parts)

    def _batch(self, texts: Sequence[str]) -> Vectors:
        """A refused batch is halved. If no single text was to blame, its size was, and later batches are smaller."""
        try:
            return self._request(texts) if len(texts) > 1 else self._one(texts[0])
        except Refused:
            if len(texts) == 1:
                # It is left to keyword search. An endpoint that refuses everything fails here, and nothing is skipped.
                blank = self._request([BLANK])
                self.passed_over.add(texts[0])
                return blank
        half, refused_before = (len(texts) + 1) // 2, self._refused_texts
        vectors = np.concatenate([self._raw(texts[:half]), self._raw(texts[half:])])
        if self._refused_texts == refused_before:
            self.texts_per_request = min(self.texts_per_request, half)
        return vectors

    def _one(self, text: str) -> Vectors:
        """As much of the text's beginning as the endpoint takes."""
        try:
            return self._request([text])
        except Refused:
            self._refused_texts += 1
            if len(text) <= SHORTEST_CUT:
                raise
        return self._one(text[: len(text) // 2])

    def _request(self, texts: Sequence[str]) -> Vectors:
        import httpx

        url = f"{self.settings.url.rstrip('/').removesuffix('/embeddings')}/embeddings"
        failure = RemoraError
        try:
            response = self._client.post(url, json={"model": self.settings.model, "input": list(texts)})
            if not response.is_success:
                cause = f"it answered {response.status_code} {response.reason_phrase}"
                status = response.status_code
                if status in REFUSALS or (status == 500 and REFUSAL_WORDS.search(response.text)):
                    failure = Refused
            else:
                rows = sorted(response.json()["data"], key=lambda row: row.get("index", 0))
                vectors = np.array([row["embedding"] for row in rows], np.float32)
                if vectors.ndim == 2 and len(vectors) == len(texts) and vectors.size and np.isfinite(vectors).all():
                    return vectors
                cause = "it did not give one vector for each text"
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = type(error).__name__
        except (ValueError, KeyError, TypeError, AttributeError):
            cause = "its answer is not in OpenAI's form"
        raise failure(f"the embedding endpoint failed ({cause}); check embedding.url, model and api_key")


def _unit(raw: Vectors) -> Vectors:
    return np.asarray(raw / np.maximum(np.linalg.norm(raw, axis=-1, keepdims=True), 1e-12), np.float32)


def _mean_cosine(vectors: Vectors) -> float:
    return float(np.einsum("ik,jk->ij", vectors, vectors)[np.triu_indices(len(vectors), 1)].mean())


def load(settings: EmbeddingSettings) -> Embedder | None:
    """None if search is by keyword only."""
    if model.missing(settings):
        return None
    return LocalEmbedder(settings) if settings.provider == "onnx" else RemoteEmbedder(settings)
