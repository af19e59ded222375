"""A project's short texts that have a word of change, and which of them are most about a subject."""

import heapq
from collections.abc import Sequence, Set
from typing import NamedTuple, Protocol

from remora.journal import later_words
from remora.journal.later_words import Document
from remora.runtime import Runtime
from remora.text import changes

MOST_WITHOUT_WORKER = 400  # the newest


class Told(Protocol):
    def closest(self, terms: Set[str], since: int, count: int) -> list[int]:
        """The numbers of the documents that have the largest share of their terms among these; then the newest."""


class Listed(NamedTuple):
    """With the standard library alone."""

    documents: Sequence[Document]

    def closest(self, terms: Set[str], since: int, count: int) -> list[int]:
        related = [each for each in self.documents if each.at >= since and not terms.isdisjoint(each.terms)]
        best = heapq.nlargest(count, related, key=lambda each: (len(terms & each.terms) / len(each.terms), each.at))
        return [each.number for each in best]


def of_project(runtime: Runtime, project: str) -> Told:
    if runtime.residents is None:
        told = later_words.short_documents(runtime.db, project, [changes.index_terms()], MOST_WITHOUT_WORKER)
        return Listed(list(told))
    from remora.recall.retrieval import kept_changes  # a hook that finds no worker never loads numpy

    return runtime.residents.get(kept_changes.Cache).of_project(runtime.db, project)
