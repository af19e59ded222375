"""Things said more than once: near-duplicates collapse, and a fact that changed gives way to its successor."""

from collections.abc import Iterable, Iterator

from remora import cues
from remora.recall.ranking import Ranked

COMPARED = 12  # how far down a ranking a successor is looked for
DUPLICATE_OVERLAP = 0.8
RESTATED_OVERLAP = 0.5


def distinct(entries: Iterable[Ranked]) -> Iterator[Ranked]:
    """Each entry that does not repeat a better one. The others learn which one they repeat."""
    kept: list[tuple[Ranked, set[str]]] = []
    for entry in entries:
        held = set(entry.terms)
        entry.duplicate_of = next((other for other, its in kept[-100:] if _repeats(entry, held, other, its)), None)
        if entry.duplicate_of is None:
            kept.append((entry, held))
            yield entry


def newer_first(entries: list[Ranked]) -> list[Ranked]:
    """Move a later word on the same matter ahead of the earlier one, which learns of it."""
    ordered, top = list(entries), entries[:COMPARED]
    for old in top:
        if successors := [new for new in top if _succeeds(new, old)]:
            old.changed_by = new = successors[0]
            if ordered.index(new) > (place := ordered.index(old)):
                ordered.insert(place, ordered.pop(ordered.index(new)))
                new.hit.score = old.hit.score
    return ordered


def _repeats(entry: Ranked, held: set[str], other: Ranked, its: set[str]) -> bool:
    if not held or _overlap(held, its) < DUPLICATE_OVERLAP:
        return entry.hit.content == other.hit.content
    # Another number, a word in place of another, or a "not" makes another fact.
    differing = held ^ its
    if any(not term.isalpha() for term in differing) or (held - its and its - held):
        return False
    return cues.denies(entry.hit.content) == cues.denies(other.hit.content)


def _succeeds(new: Ranked, old: Ranked) -> bool:
    if new.hit.created_at <= old.hit.created_at or new.candidate.asks or not old.matched:
        return False
    if new.signals["date"] < old.signals["date"] or new.signals["standing"] < old.signals["standing"] - 0.5:
        return False
    if old.hit.author != new.hit.author and old.signals["author"]:
        return False
    shared = sum(weight for term, weight in old.matched.items() if term in new.matched)
    if shared < 0.6 * sum(old.matched.values()):
        return False
    overlap = _overlap(set(new.terms), set(old.terms))
    if new.hit.session and new.hit.session == old.hit.session and new.hit.role != old.hit.role:
        return False
    if overlap >= RESTATED_OVERLAP:
        return True
    return new.meaning >= 0.75 * old.meaning and cues.changes(new.hit.content, about=old.matched.keys())


def _overlap(some: set[str], others: set[str]) -> float:
    shared = len(some & others)
    return shared / max(len(some) + len(others) - shared, 1)
