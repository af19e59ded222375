"""Score candidates, wherever they came from. A score is a weighted sum of signals, each about 0 to 1."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from remora.recall.candidates import Candidate, Found, Hit
from remora.recall.query import Query
from remora.recall.retrieval import keywords
from remora.text.terms import spaced_terms, terms

WEIGHTS = {
    "words with the turn before": 0.6,  # BM25
    "words nearby": 0.55,
    "words in the session": 0.25,
    "meaning": 0.9,
    "meaning of the turn before": 0.8,
    "meaning of the session": 0.85,
    "author": 0.75,
    "date": 1.0,
    "substance": 1.1,
    "says when": 0.6,
    "standing": 0.5,
}
FULL_LENGTH = 60  # terms, past which a text gains no more substance
TIME_TERMS = frozenset(
    terms(
        "yesterday today tomorrow tonight ago last next recently week weekend month year"
        " monday tuesday wednesday thursday friday saturday sunday"
    )
)


@dataclass(slots=True, eq=False)
class Ranked:
    candidate: Candidate
    hit: Hit
    terms: list[str]
    matched: dict[str, float]  # each query term that it holds, with its BM25 weight
    meaning: float = 0.0  # its similarity, where 0 is that of unrelated texts
    before: "Ranked | None" = None  # with no link back, or all would wait for the garbage collector
    signals: dict[str, float] = field(default_factory=dict)
    duplicate_of: "Ranked | None" = None


def rank(query: Query, found: Found, subfolder: str = "") -> list[Ranked]:
    """Best first, and of equals the newest."""
    named = _named_authors(query, found)
    rarities = _rarities(query, found, {term for author in named for term in terms(author)})
    entries = as_entries(query, found, rarities)
    if not entries:
        return []
    # Between the best match and a perfect one, so that a poor best match is not taken for a good one.
    scale = math.sqrt(max(sum(entry.matched.values()) for entry in entries) * sum(rarities.values())) or 1.0
    background = _fill_in_meaning(entries, scale)
    session_words, session_meaning = _sessions(entries, rarities)
    following = {entry.before: entry for entry in entries if entry.before}
    for entry in entries:
        hit, before, after = entry.hit, entry.before, following.get(entry)
        # A note stands alone, and is its own context.
        lone = entry.meaning if hit.kind == "note" else (entry.meaning + background) / 2
        exchange = _union(entry.matched, [before])
        nearby = _union(exchange, [after, before and before.before, after and following.get(after)])
        entry.signals |= {
            "words with the turn before": sum(exchange.values()) / scale,
            "words nearby": sum(nearby.values()) / scale,
            "words in the session": session_words[hit.session or hit.id] / scale,
            "meaning": entry.meaning,
            "meaning of the turn before": before.meaning if before else lone,
            "meaning of the session": session_meaning[hit.session or hit.id],
            "author": hit.author in named,
            "substance": 1.0 if hit.kind == "note" else min(math.log(1 + len(entry.terms), 1 + FULL_LENGTH), 1.0),
            "says when": query.asks_when and not TIME_TERMS.isdisjoint(entry.terms),
            "standing": standing(hit, subfolder),
        }
        hit.score = sum([WEIGHTS[name] * value for name, value in entry.signals.items()])
        hit.similarity = entry.candidate.similarity or 0.0
    entries.sort(key=lambda entry: (-entry.hit.score, -entry.hit.created_at))
    return entries


def _named_authors(query: Query, found: Found) -> set[str]:
    authors = {candidate.hit.author for candidate in found.candidates}
    return {author for author in authors if author and not set(terms(author)).isdisjoint(query.terms)}


def _rarities(query: Query, found: Found, names: set[str]) -> dict[str, float]:
    """People say each other's names, so an author's name is no sign of the topic."""
    statistics = found.statistics
    wanted = [term for term in query.terms if term not in names] or query.terms
    weights = {
        term: keywords.weight(term, statistics.frequencies.get(term, 0), statistics.documents) for term in wanted
    }
    # A name such as `web-shop` gives several terms, but says one thing.
    for word in set(query.gist.split()):
        if word.isascii() and len(parts := weights.keys() & terms(word)) > 1:
            weights |= {part: weights[part] / math.sqrt(len(parts)) for part in parts}
    return weights


def as_entries(query: Query, found: Found, rarities: Mapping[str, float]) -> list[Ranked]:
    """The candidates with the terms that they match and the turns beside them, but no score yet."""
    entries = {}
    for candidate in found.candidates:
        held = (spaced_terms(candidate.hit.content) if candidate.terms is None else candidate.terms).split()
        entries[candidate.hit.id] = Ranked(candidate, candidate.hit, held, {})
    statistics = found.statistics
    mean_length = statistics.terms / max(statistics.documents, 1)
    mean_length = mean_length or sum(len(entry.terms) for entry in entries.values()) / max(len(entries), 1)
    for entry in entries.values():
        damping = keywords.damping(len(entry.terms), mean_length)
        for term in rarities.keys() & entry.terms:
            entry.matched[term] = rarities[term] * _saturated(entry.terms.count(term), damping)
        if entry.candidate.similarity is not None:
            entry.meaning = query.likeness(entry.candidate.similarity)
        entry.signals["date"] = max([period.nearness(entry.hit.created_at) for period in query.periods], default=0.0)
        entry.before = entries.get(entry.candidate.previous or "")
    return list(entries.values())


def _fill_in_meaning(entries: list[Ranked], scale: float) -> float:
    """Return what an unrelated candidate scores. Those with no vector yet are guessed at from their words."""
    known = sorted(entry.meaning for entry in entries if entry.candidate.similarity is not None)
    background = known[len(known) // 5] if len(known) >= 5 else 0.0
    for entry in entries:
        if entry.candidate.similarity is None:
            entry.meaning = background + 0.4 * sum(entry.matched.values()) / scale
    return background


def _sessions(entries: list[Ranked], rarities: Mapping[str, float]) -> tuple[dict[str, float], dict[str, float]]:
    held: dict[str, list[str]] = {}
    meaning: dict[str, float] = {}
    for entry in entries:
        session = entry.hit.session or entry.hit.id
        held.setdefault(session, []).extend(entry.matched)
        meaning[session] = max(meaning.get(session, -1.0), entry.meaning)
    words = {
        session: sum(rarities[term] * _saturated(turns, keywords.SATURATION) for term, turns in Counter(all_).items())
        for session, all_ in held.items()
    }
    return words, meaning


def _saturated(count: int, damping: float) -> float:
    return count * (keywords.SATURATION + 1) / (count + damping)


def _union(matched: dict[str, float], others: Iterable[Ranked | None]) -> dict[str, float]:
    for other in others:
        if other and other.matched:
            matched = matched | {term: w for term, w in other.matched.items() if w > matched.get(term, 0.0)}
    return matched


def standing(hit: Hit, subfolder: str) -> float:
    """What a memory is worth, whatever is asked."""
    standing = 0.25 * (hit.kind == "note") + 0.25 * hit.verified - 0.75 * hit.scripted
    if hit.importance is not None:
        standing += hit.importance - 0.5
    if subfolder and hit.subfolder:
        shorter, longer = sorted([f"{subfolder}/", f"{hit.subfolder}/"], key=len)
        standing += 0.5 if longer.startswith(shorter) else -0.25
    return standing
