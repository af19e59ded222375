"""Gather candidates from the BM25 and HNSW indexes."""

import heapq
import time
from collections.abc import Iterable
from typing import Any

import numpy as np
from surrealdb import RecordID

from remora.backends.database.store import PERSONAL, Results, Search
from remora.backends.surreal import graph
from remora.backends.surreal.link import Link
from remora.recall import keywords, stored
from remora.recall.candidates import Statistics

# A word in more of a project's documents than this says little, and only so many of them are read.
MOST_POSTINGS = 2000
# Up to so many documents, comparing all their vectors is quicker than a filtered walk of the index.
MOST_COMPARED = 1000
CONDITIONS = {
    "session": "session = $within.session",
    "harness": "harness = $within.harness",
    "kind": "kind = $within.kind",
    "since": "created_at >= $within.since",
    "until": "created_at < $within.until",
    "tags": "tags CONTAINSALL $within.tags",
    "scope": "kind = 'note' AND (project.key = '') = ($within.scope = 'all-projects')",
}
OPTIONAL = ("session", "harness", "author", "importance", "subfolder")
FIELDS = (
    "key, kind, role, string::slice(content, 0, 100000) AS content, created_at, revision, verified, scripted,"
    f" recallable, project.key AS project, count(<-supersedes) > 0 AS superseded, {', '.join(OPTIONAL)}"
)


class Searcher:
    def __init__(self, link: Link, search: Search, seconds: float) -> None:
        self.link, self.search, self.deadline = link, search, time.monotonic() + seconds
        self.within = {name: value for name in CONDITIONS if (value := getattr(search.within, name)) not in (None, ())}
        self.passes = " AND ".join(f"({CONDITIONS[name]})" for name in self.within) or "true"
        projects, settings = self._ask("SELECT * FROM project WHERE documents > 0; SELECT * FROM ONLY settings:current")
        self.projects = [
            project
            for project in projects
            if search.aliases is None or project["key"] == PERSONAL or set(project["aliases"]) & set(search.aliases)
        ]
        self.documents = sum(project["documents"] for project in self.projects)
        self.terms = sum(project["terms"] for project in self.projects)
        space = settings.get("embedder"), settings.get("size")
        comparable = search.vector is not None and space == (search.embedder, len(search.vector))
        self.vector = np.asarray(search.vector, np.float32) if comparable else None
        self.cosines: dict[str, float] = {}

    def results(self) -> Results:
        frequencies, seeds = self._by_keyword()
        previous = self._with_neighbours({*seeds, *self._by_meaning()})
        self._compare(previous)
        query = f"SELECT {FIELDS} FROM $records WHERE id AND {self.passes}"
        (found,) = self._ask(query, records=graph.anywhere(previous))
        rows = [
            dict.fromkeys((*OPTIONAL, "owner"))
            | row
            | {"id": row["key"], "similarity": self.cosines.get(row["key"]), "previous": previous[row["key"]]}
            for row in found
        ]
        return Results(rows, Statistics(self.documents, frequencies, self.terms))

    def _ask(self, statements: str, **values: object) -> list[Any]:
        return self.link.ask(statements, max(self.deadline - time.monotonic(), 0), within=self.within, **values)

    def _by_keyword(self) -> tuple[dict[str, int], list[str]]:
        """The index's own scores weigh a word against all projects, so the weights are this project's."""
        asked = [(term, graph.word(project["key"], term)) for term in self.search.terms for project in self.projects]
        if not asked:
            return {}, []
        limit = "" if self.within else f"LIMIT {MOST_POSTINGS}"
        statements = ";".join(
            f"SELECT VALUE [key, length, {self.passes}] FROM {table} WHERE words @@ $word{number} {limit}"
            for number in range(len(asked))
            for table in graph.TABLES
        )
        answers = self._ask(statements, **{f"word{number}": word for number, (_, word) in enumerate(asked)})
        postings: dict[str, list[tuple[str, int, bool]]] = {}
        for position, answer in enumerate(answers):
            postings.setdefault(asked[position // len(graph.TABLES)][0], []).extend(answer)
        scores: dict[str, float] = {}
        for held in postings.values():
            rarity = keywords.rarity(len(held), self.documents)
            for id_, length, passes in held:
                if passes:
                    worth = rarity / (1 + keywords.damping(length, self.terms / self.documents))
                    scores[id_] = scores.get(id_, 0.0) + worth
        frequencies = {term: len(held) for term, held in postings.items()}
        return frequencies, heapq.nlargest(self.search.limit, scores, key=scores.__getitem__)

    def _by_meaning(self) -> list[str]:
        if self.vector is None or not self.projects:
            return []
        scope = [project["id"] for project in self.projects]
        if self.within or self.documents <= MOST_COMPARED:
            query = (
                "LET $parts = array::flatten(SELECT VALUE <-in_project.in FROM $projects);"
                " LET $messages = array::flatten(SELECT VALUE <-in_session.in FROM $parts);"
                f" SELECT VALUE key FROM array::concat($parts, $messages) WHERE kind AND {self.passes}"
            )
        else:
            # With a choice of indexes, the planner finds nothing.
            query = (
                "SELECT VALUE document.key FROM vector WITH INDEX by_meaning"
                f" WHERE embedding <|{2 * self.search.limit:d},{4 * self.search.limit:d}|> $vector"
                " AND project IN $projects"
            )
        self._compare(self._ask(query, projects=scope, vector=self.search.vector)[-1])
        return heapq.nlargest(self.search.limit, self.cosines, key=self.cosines.__getitem__)

    def _compare(self, ids: Iterable[str]) -> None:
        if self.vector is None:
            return
        records = [RecordID("windows", id_) for id_ in set(ids) - self.cosines.keys()]
        (rows,) = self._ask("SELECT VALUE [record::id(id), data] FROM $records WHERE id", records=records)
        for id_, data in rows:
            self.cosines[id_] = float(np.einsum("ij,j->i", stored.decode(data, len(self.vector)), self.vector).max())

    def _with_neighbours(self, seeds: set[str]) -> dict[str, str | None]:
        """The seeds and the turns around them, each with the turn before it."""
        previous: dict[str, str | None] = dict.fromkeys(seeds)
        _, orders = self._ask(
            "LET $talks = array::distinct(SELECT VALUE conversation FROM $records WHERE conversation);"
            " SELECT VALUE turns.map(|$turn| $turn[2]) FROM $talks",
            records=[RecordID("message", id_) for id_ in seeds],
        )
        for order in orders:
            for position in (position for position, id_ in enumerate(order) if id_ in seeds):
                for near in range(max(position - 1, 0), min(position + 2, len(order))):
                    previous[order[near]] = order[near - 1] if near else None
        return previous
