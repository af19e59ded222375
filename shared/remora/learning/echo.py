"""Tell when a reply only repeats what memory gave it, which is no new evidence."""

import re
from collections import Counter
from collections.abc import Iterable
from sqlite3 import Connection

from remora.journal import messages, notes
from remora.journal.sessions import Session
from remora.learning import items
from remora.terms import terms

SENTENCE_END = re.compile(r"((?<=[.!?])\s+|(?<=[。！？])|\n+)")
LEAST_TERMS = 3
SHARE = 0.8


class Memories:
    def __init__(self, texts: Iterable[str]) -> None:
        self._sentences = [set(terms(part)) for text in texts for part in SENTENCE_END.split(text)[::2]]
        self._by_term: dict[str, list[int]] = {}
        for number, sentence in enumerate(self._sentences):
            for term in sentence:
                self._by_term.setdefault(term, []).append(number)

    def without_repeats(self, reply: str) -> str:
        parts = SENTENCE_END.split(reply)
        parts[::2] = ["" if self._repeats(sentence) else sentence for sentence in parts[::2]]
        return "".join(parts).strip()

    def _repeats(self, sentence: str) -> bool:
        """It has most of a memory's words, and no number that the memory lacks."""
        said = set(terms(sentence))
        numbers = {term for term in said if any(map(str.isdigit, term))}
        shared = Counter(number for term in said for number in self._by_term.get(term, ()))
        for number, count in shared.items():
            memory = self._sentences[number]
            within = count >= SHARE * len(said)
            quoted = count == len(memory) and 2 * count >= len(said)
            if count >= LEAST_TERMS and (within or quoted) and numbers <= memory:
                return True
        return False


def recalled_into(db: Connection, session: Session) -> Memories:
    """What the session was given, and the notes, which it may have read through a tool."""
    texts = [note.content for note in notes.visible(db, session.project)]
    for (id_,) in db.execute("SELECT id FROM learning_recalled WHERE session = ?", (session.id,)):
        if message := messages.get(db, id_):
            texts.append(message.content)
        elif item := items.get(db, id_):
            texts.append(item.text)
    return Memories(texts)
