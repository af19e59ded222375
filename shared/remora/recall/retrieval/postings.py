"""The worker's form of `keywords.Matches`: postings are kept as arrays, so that common terms cost little."""

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from remora.journal import index
from remora.recall.retrieval import keywords
from remora.recall.retrieval.scope import Choice, Draw, Shelves

# The room follows the store's size, so that a worker does not keep growing with every new word that it is asked.
LEAST_KEPT_BYTES = 4 << 20
KEPT_BYTES_FOR_A_DOCUMENT = 96
MAX_KEPT_BYTES = 96 << 20
ENTRY_BYTES = 4096  # counted for each term, which bounds their number too
# What a query may read from the journal for each candidate that it wants. The next one with that term reads on.
MAX_READ = 6000


class Postings(NamedTuple):
    """Newest first, and complete for the documents from `oldest` to `latest`."""

    numbers: NDArray[np.uint32]
    length_classes: NDArray[np.uint8]
    oldest: int
    latest: int

    @property
    def size(self) -> int:
        return self.numbers.nbytes + self.length_classes.nbytes + ENTRY_BYTES


class Cache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[tuple[str, tuple[int, ...]], Postings] = OrderedDict()
        self._bytes = self._removals = 0

    def refresh(self, db: Connection) -> None:
        removals = index.removals(db)
        with self._lock:
            if removals != self._removals:
                self._kept.clear()
                self._bytes, self._removals = 0, removals

    def get(self, db: Connection, term: str, shelves: Sequence[int], latest: int, limit: int) -> tuple[Postings, int]:
        """A term's postings, and how many of them had to be read."""
        key = (term, tuple(shelves))
        with self._lock:
            known = self._kept.get(key)
        if known is None or known.latest > latest:
            known = Postings(np.zeros(0, np.uint32), np.zeros(0, np.uint8), latest + 1, latest)
        found = known
        if known.latest < latest:
            found = _joined(_read(db, term, shelves, known.latest + 1, latest, -1), found)
        if found.oldest > 1:
            found = _joined(found, _read(db, term, shelves, 1, found.oldest - 1, limit))
        with self._lock:
            self._bytes += found.size - (replaced.size if (replaced := self._kept.pop(key, None)) else 0)
            self._kept[key] = found
            while self._bytes > min(LEAST_KEPT_BYTES + KEPT_BYTES_FOR_A_DOCUMENT * latest, MAX_KEPT_BYTES):
                self._bytes -= self._kept.popitem(last=False)[1].size
        return found, len(found.numbers) - len(known.numbers)


class Matches:
    def __init__(self, db: Connection, terms: Sequence[str], shelves: Shelves, cache: Cache, wanted: int) -> None:
        self.shelves = shelves
        self.frequencies: dict[str, int] = {}
        self._postings: dict[str, Postings] = {}
        self._latest = latest = index.latest(db)
        cache.refresh(db)
        allowance = MAX_READ * wanted

        def read(term: str, limit: int) -> int:
            found, count = cache.get(db, term, shelves.numbers, latest, limit)
            self._postings[term] = found
            self.frequencies[term] = keywords.extrapolated(len(found.numbers), found.oldest, max(latest, 1), shelves)
            return count

        # Each term has an even share. What the rare ones leave goes to the next rarest, which say the most.
        share = max(allowance // max(len(terms), 1), 1)
        allowance -= sum([read(term, share) for term in terms])
        for term in sorted(terms, key=self.frequencies.__getitem__):
            if allowance > 0 and self._postings[term].oldest > 1:
                allowance -= read(term, allowance)

    def best(self, weights: Mapping[str, float], draws: Sequence[Draw]) -> set[int]:
        scores = np.zeros(self._latest + 1, np.float32)
        worth = np.array(keywords.worth_by_length_class(self.shelves), np.float32)
        for term, weight in weights.items():
            found = self._postings[term]
            np.add.at(scores, found.numbers, (worth * np.float32(weight)).take(found.length_classes))
        return {number for choice, count in draws for number in _best(scores, choice, count)}


def _best(scores: NDArray[np.float32], choice: Choice, count: int) -> list[int]:
    if choice.only is None:
        numbers = np.flatnonzero(scores > _bar(scores, count + len(choice.without)))
    else:
        numbers = np.sort(np.fromiter(choice.only, np.intp))
        numbers = numbers[numbers < len(scores)]
        numbers = numbers[scores[numbers] > 0]
    # Of equal scores, the newest.
    best = numbers[np.argsort(scores[numbers], kind="stable")[::-1][: count + len(choice.without)]]
    return list(filter(choice.takes, best.tolist()))[:count]


def _bar(scores: NDArray[np.float32], count: int) -> float:
    """A score that the best `count` all exceed, from the maxima of slices: far cheaper than sorting all."""
    slices = 8 * count
    if len(scores) < slices:
        return 0.0
    maxima = scores[: len(scores) // slices * slices].reshape(slices, -1).max(axis=1)
    return float(np.sort(maxima)[-count]) * 0.999


def _read(db: Connection, term: str, shelves: Sequence[int], first: int, last: int, limit: int) -> Postings:
    keys = np.fromstring(index.postings(db, term, shelves, first, last, limit=limit), np.int64, sep=",")
    numbers = (keys >> index.NUMBER_SHIFT).astype(np.uint32)
    length_classes = (keys & len(index.LENGTH_CLASSES) - 1).astype(np.uint8)
    return Postings(numbers, length_classes, int(numbers[-1]) if len(keys) == limit else first, last)


def _joined(newer: Postings, older: Postings) -> Postings:
    if not len(newer.numbers):  # as for most terms, whose copies would leave holes in the heap
        return older._replace(latest=newer.latest)
    numbers = np.concatenate([newer.numbers, older.numbers])
    return Postings(numbers, np.concatenate([newer.length_classes, older.length_classes]), older.oldest, newer.latest)
