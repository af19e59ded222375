"""The worker's form of `told_changes.Listed`. It is kept, since the index is slow to list them, and as arrays."""

from array import array
from collections.abc import Iterable, Set
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from remora.journal import index, later_words
from remora.journal.later_words import Document
from remora.text import changes

MOST = 2000  # the newest
MAX_NEW_DOCUMENTS = 1000  # past so many, the index is asked again
MAX_PROJECTS = 8


class Packed(NamedTuple):
    documents: NDArray[np.int64]  # a row for each: its number, its time and how many terms it has
    hashes: NDArray[np.int64]  # of their terms, sorted
    rows: NDArray[np.intp]  # for each hash, the row of its document

    @classmethod
    def empty(cls) -> "Packed":
        return cls(np.zeros((0, 3), np.int64), np.zeros(0, np.int64), np.zeros(0, np.intp))

    def followed_by(self, newer: Iterable[Document], most: int) -> "Packed":
        facts, new_hashes = array("q"), array("q")
        for each in newer:
            facts.extend((each.number, each.at, len(each.terms)))
            new_hashes.extend(map(hash, each.terms))
        if not facts:
            return self
        added = np.array(facts, np.int64).reshape(-1, 3)
        documents = np.concatenate([self.documents, added])
        hashes = np.append(self.hashes, new_hashes)
        rows = np.append(self.rows, np.repeat(np.arange(len(self.documents), len(documents)), added[:, 2]))
        rows -= max(len(documents) - most, 0)
        order = np.argsort(hashes, kind="stable")  # which is quick where most are in order
        order = order[rows[order] >= 0]
        return Packed(documents[-most:], hashes[order], rows[order])

    def closest(self, terms: Set[str], since: int, count: int) -> list[int]:
        numbers, times, sizes = self.documents.T
        wanted = np.array(list(map(hash, terms)), np.int64)
        spans = map(
            slice, self.hashes.searchsorted(wanted).tolist(), self.hashes.searchsorted(wanted, "right").tolist()
        )
        shared = np.bincount(
            np.concatenate([self.rows[:0], *(self.rows[span] for span in spans)]), minlength=len(sizes)
        )
        related = np.flatnonzero((shared > 0) & (times >= since))
        order = np.lexsort((-times[related], -shared[related] / sizes[related]))
        best: list[int] = numbers[related[order[:count]]].tolist()
        return best


class Kept(NamedTuple):
    packed: Packed
    latest: int
    state: tuple[int, int]  # it changes when a text is removed, or another project is merged into this one


class Cache:
    def __init__(self) -> None:
        self._kept: dict[str, Kept] = {}  # by project; an entry is replaced whole, so threads need no lock

    def of_project(self, db: Connection, project: str) -> Packed:
        latest, state = index.latest(db), (index.removals(db), later_words.shelf_count(db, project))
        known = self._kept.get(project)
        if known and known.state == state and 0 <= latest - known.latest <= MAX_NEW_DOCUMENTS:
            new = later_words.short_documents_after(db, project, known.latest)
            with_change = (each for each in new if not changes.index_terms().isdisjoint(each.terms))
            packed = known.packed.followed_by(with_change, MOST)
        else:
            told = later_words.short_documents(db, project, [changes.index_terms()], MOST)
            packed = Packed.empty().followed_by(told, MOST)
        if not known and len(self._kept) >= MAX_PROJECTS:
            self._kept.clear()
        self._kept[project] = Kept(packed, latest, state)
        return packed
