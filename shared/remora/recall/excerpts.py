"""Shorten a text to its most telling sentences, word for word."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from remora.recall import passages
from remora.text.terms import is_word, terms
from remora.text.vocabulary import specificity

GAP = " … "
SLACK = 1.2  # a text that is this little over its room stays whole
LEAST_ROOM = 50  # characters; less would hold only a fragment
ENDING, ROOM_WITH_ENDING = 150, 450  # a reply concludes at its end, which is kept where there is room
MAX_WINDOWS = 8  # of a longer text, only so many are read sentence by sentence
FOCUS_WORTH = 0.25
MAX_TRIES = 10  # sentences
# Thai has no full stop, and ends a sentence with a space.
SENTENCE_END = re.compile(
    r"(?<=[.!?。？！।؟\u0e01-\u0e4e])"  # one quick test, which nearly every place fails
    r"(?:(?<=[^\d\s][.!?])\s+|(?<=[。？！।؟])|(?<=[\u0e01-\u0e4e]) (?=[\u0e01-\u0e44]))"
)
LINE_MARK = re.compile(r"\s*(?:(?:#{1,6}|[-*>]|\d{1,3}\.)\s+)?")


class Sentence(NamedTuple):
    start: int
    end: int
    terms: frozenset[str]
    weight: float  # less for what does not read well alone


def excerpt(text: str, room: int, subject: Mapping[str, float] | None = None, focus: str = "") -> str:
    """About `room` characters of the text, in its own order, with "…" at the gaps.

    `subject` gives the worth of the terms that the reader is after. Without one, the beginning counts most.
    `focus` is a passage of the text that is known to matter, though it may hold none of those terms.
    """
    text = text.strip()
    if len(text) <= room * SLACK:
        return text
    subject = {term: FOCUS_WORTH * specificity(term) for term in terms(focus)} | dict(subject or {})
    sentences = list(_sentences(text, subject))
    spans = _choose(text, sentences, room, subject) or {0: (0, _cut(text, 0, room))}
    pieces: list[str] = []
    reached = 0
    for place, (start, end) in sorted(spans.items()):
        follows = place - 1 in spans and reached == sentences[place - 1].end and start - reached < LEAST_ROOM
        pieces += [text[reached:start] if follows else GAP * bool(place or pieces), text[start:end]]
        reached = end
    return ("".join(pieces) + GAP * (reached < len(text))).strip()


def _choose(
    text: str, sentences: list[Sentence], room: int, subject: Mapping[str, float]
) -> dict[int, tuple[int, int]]:
    """Greedily: each sentence counts by what it adds to those before it."""
    spans: dict[int, tuple[int, int]] = {}
    fading = 8 if subject else 1.5  # the place at which a sentence counts half
    telling = {term: specificity(term) * is_word(term) for each in sentences for term in each.terms}
    wanted = dict(subject)

    def gain(place: int) -> float:
        _, _, held, weight = sentences[place]
        on_subject = sum([wanted[term] for term in wanted.keys() & held])
        worth = sum(map(telling.__getitem__, held)) / (1 + place / fading) + 2 * on_subject
        return float(weight * worth / max(len(held), 10) ** 0.75)

    def take(place: int, most: int) -> int:
        start, end, held, _ = sentences[place]
        spans[place] = start, end = start, end if end - start <= most * SLACK else _cut(text, start, most)
        for term in held:
            telling[term] = 0.0
            wanted.pop(term, None)
        return end - start + len(GAP)

    left, waiting = room, list(range(len(sentences)))
    if room >= ROOM_WITH_ENDING:
        # A closing question only offers more work.
        for place in [place for place in waiting[:-4:-1] if text[sentences[place].end - 1] != "?"]:
            if room - left < ENDING:
                left -= take(place, room // 2)
                waiting.remove(place)
    for _ in range(min(len(waiting), MAX_TRIES)):
        if left < LEAST_ROOM:
            break
        waiting.remove(place := max(waiting, key=gain))
        # A short fragment says little, so a sentence that does not fit gives way to one that does.
        if not spans or sentences[place].end - sentences[place].start <= left * SLACK or left >= ENDING:
            left -= take(place, left)
    return spans


def _sentences(text: str, subject: Mapping[str, float]) -> Iterator[Sentence]:
    for offset, stretch in _stretches(text, subject):
        in_code = text.count("```", 0, offset) % 2 == 1
        for line in stretch.splitlines(keepends=True):
            start = offset + len(line) - len(LINE_MARK.sub("", line, count=1))
            offset += len(line)
            if line.lstrip().startswith("```"):
                in_code = not in_code
                continue
            for said in filter(None, map(str.strip, SENTENCE_END.split(text[start:offset]))):
                start = text.index(said, start)
                if held := frozenset(terms(said)):
                    dependent = in_code or said.rstrip("*").endswith((":", "：")) or line.startswith(("|", "#"))
                    yield Sentence(start, start + len(said), held, min(len(said) / 40, 1) * (0.3 if dependent else 1))
                start += len(said)


def _stretches(text: str, subject: Mapping[str, float]) -> list[tuple[int, str]]:
    """The whole text or, of a long one, both ends and the windows that hold most of the subject."""
    if len(text) <= MAX_WINDOWS * passages.WINDOW_CHARACTERS:
        return [(0, text)]
    placed, offset = [], 0
    for window in passages.windows(text):
        placed.append((offset, window))
        offset += len(window)
    first, *middle, last = placed
    if subject:
        middle.sort(key=lambda each: -sum([subject[term] for term in subject.keys() & terms(each[1])]))
    return [first, *sorted(middle[: MAX_WINDOWS - 2]), last]


def _cut(text: str, start: int, most: int) -> int:
    """Where to end, between words if there are any."""
    space = text.rfind(" ", start + most // 2, start + most + 1)
    return space if space > 0 else start + most
