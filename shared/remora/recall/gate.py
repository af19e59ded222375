"""Decide whether a memory bears on a prompt at all. Ranking only says which is best, also when none is good."""

import math

from remora.recall import keywords, vocabulary
from remora.recall.candidates import Statistics
from remora.recall.query import Query
from remora.recall.ranking import Ranked

WEIGHTS = {
    "meaning": 1.0,
    "share of the prompt's words": 0.4,
    "telling words": 0.08,
    "identifier": 0.2,
    "instruction": 0.12,
    "date": 0.4,
}
MAX_TELLING_WORDS = 4
BAR = 0.45
# Among more memories, one is more likely to look relevant by chance.
BAR_PER_TENFOLD = 0.08
SMALL_STORE = 100
GENERAL_QUESTION = 0.15


def is_trivial(query: Query) -> bool:
    """Such as "ok" or "run the tests": nothing in it could tell one memory from another."""
    return sum(map(vocabulary.specificity, query.terms)) < 0.5 and not query.periods


class Gate:
    def __init__(self, query: Query, statistics: Statistics) -> None:
        self.query = query
        documents = max(statistics.documents, SMALL_STORE)
        self.bar = BAR + BAR_PER_TENFOLD * math.log10(documents / SMALL_STORE) + GENERAL_QUESTION * query.is_general
        rarest = keywords.rarity(1, documents)
        self.worth = {
            term: vocabulary.specificity(term)
            * min(keywords.rarity(statistics.frequencies.get(term, 0), documents) / rarest, 1.0)
            for term in query.terms
        }
        # A prompt in Chinese is met in its own words or in their translation, hardly in both.
        self._total = max(sum(worth for term, worth in self.worth.items() if term not in query.translated), 1.0)

    def evidence(self, turns: list[Ranked]) -> dict[str, float]:
        """What speaks for a note, or for a prompt together with its reply."""
        matched = {term for turn in turns for term in turn.matched}
        words = sum(self.worth[term] for term in matched)
        share = min(words / self._total, 1.0)
        known = [turn.meaning for turn in turns if turn.candidate.similarity is not None]
        # With no vector that covers them, words stand in for meaning.
        guessed = 0.1 + 0.3 * share + 0.08 * min(words, MAX_TELLING_WORDS) if words else 0.0
        return {
            "meaning": max(known, default=guessed) if all(map(str.isascii, matched)) else max([*known, guessed]),
            "share of the prompt's words": share,
            "telling words": min(words, MAX_TELLING_WORDS),
            "identifier": max([self.worth[term] for term in matched & self.query.identifiers], default=0.0),
            "instruction": any(turn.candidate.instruction or turn.hit.kind == "note" for turn in turns),
            "date": max(turn.signals["date"] for turn in turns) == 1,
        }


def strength(evidence: dict[str, float]) -> float:
    return sum([WEIGHTS[name] * value for name, value in evidence.items()])
