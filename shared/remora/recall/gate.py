"""Decide whether a memory bears on a prompt at all. Ranking only says which is best, also when none is good."""

import math
from collections.abc import Mapping, Sequence

from remora import cues
from remora.recall import keywords, vocabulary
from remora.recall.candidates import Statistics
from remora.recall.query import Query
from remora.recall.ranking import Ranked

WEIGHTS = {"meaning": 1.0, "words": 0.25, "instruction": 0.2, "date": 0.4, "substance": 0.25}
MAX_WORDS = 3
BAR = 0.6
# Among more memories, one is more likely to look relevant by chance; the more so if many are somewhat like the prompt.
BAR_PER_TENFOLD = 0.03
CROWD, USUAL_CROWD_MEANING, MAX_CROWDING = 16, 0.3, 0.12
SMALL_STORE = 100
LEAST_RARITY = 0.5
GENERAL_QUESTION = 0.3
LOOKING_BACK = -0.05


def is_trivial(query: Query) -> bool:
    """Such as "ok" or "run the tests": nothing in it could tell one memory from another."""
    return sum(map(vocabulary.specificity, query.terms)) < 0.5 and not query.periods


def weighted(values: Mapping[str, float], weights: Mapping[str, float] = WEIGHTS) -> dict[str, float]:
    """Signals as they are shown, so that they add up."""
    return {name: round(weights[name] * value, 3) + 0.0 for name, value in values.items()}


def _worth(term: str, frequency: int, documents: int) -> float:
    """A word that is all over the store says less, but a much-discussed topic is still a topic."""
    rarity = keywords.rarity(frequency, documents) / keywords.rarity(1, documents)
    return vocabulary.specificity(term) * min(max(rarity, LEAST_RARITY), 1.0)


class Gate:
    def __init__(self, query: Query, statistics: Statistics, entries: list[Ranked]) -> None:
        self.query = query
        documents = max(statistics.documents, SMALL_STORE)
        self.bar = BAR + BAR_PER_TENFOLD * math.log10(documents / SMALL_STORE)
        self.bar += GENERAL_QUESTION if query.is_general else LOOKING_BACK * cues.looks_back(query.gist)
        meanings = sorted([entry.meaning for entry in entries if entry.candidate.similarity is not None], reverse=True)
        if len(meanings) >= CROWD:
            self.bar += min(max(meanings[CROWD - 1] - USUAL_CROWD_MEANING, 0.0), MAX_CROWDING)
        held = {term: statistics.frequencies.get(term, 0) for term in query.terms}
        self.worth = {term: _worth(term, held[term], documents) for term in query.terms}
        # Not held against a memory: line numbers and ids that differ, and a translation besides its original.
        counted = [term for term in query.terms if term not in query.translated and (held[term] or term.isalpha())]
        self._total = max(sum(map(self.worth.__getitem__, counted)), 1.0)

    def weigh(self, turns: Sequence[Ranked]) -> tuple[dict[str, float], float]:
        """What speaks for a note, or for a prompt together with its reply, and the strength that it adds up to."""
        evidence = self._evidence(turns)
        strength = sum([WEIGHTS[name] * value for name, value in evidence.items()])
        return evidence, max(strength, self.bar) if turns[0].candidate.vouched else strength

    def _evidence(self, turns: Sequence[Ranked]) -> dict[str, float]:
        matched = {term for turn in turns for term in turn.matched}
        worth = sum([self.worth[term] for term in matched])
        # A long prompt shares a few words with anything.
        words = min(worth / math.sqrt(self._total), MAX_WORDS)
        meanings = [turn.meaning for turn in turns if turn.candidate.similarity is not None]
        if not (meanings and all(map(str.isascii, matched))):
            # With no vector that covers them, words stand in for meaning.
            meanings.append(min(words, 1.0) / 5 + min(worth / self._total, 1.0) / 4)
        instructs = turns[0].candidate.instruction or turns[0].hit.kind == "note"
        return {
            "meaning": max(meanings),
            "words": words,
            "instruction": instructs * min(0.25 + worth, 1.0),
            "date": max(turn.signals["date"] for turn in turns) == 1,
            "substance": max(turn.signals["substance"] for turn in turns),
        }
