"""What was said after a statement: the next turns of its session, and short texts on its subject anywhere."""

import json
from collections.abc import Iterable, Iterator, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from remora.journal import index
from remora.text import authorship

MAX_TURNS = 80
OPENING, SHORT_TEXT = 300, 1000  # characters
LONGEST_CLASS = 12  # of `index.LENGTH_CLASSES`: up to 90 terms
WORDS = "coalesce(unwrapped, content)"
SHORT = "length(terms) - length(replace(terms, ' ', '')) <= 90"
SHELVES = "SELECT number FROM shelves WHERE project IN (?1, ?2)"
SOURCES = "LEFT JOIN messages m ON m.number = d.message LEFT JOIN notes n ON n.id = d.note"
ENDS_EXCHANGE = """coalesce((SELECT o.from_user FROM documents o WHERE o.session = d.session AND o.message > d.message
    ORDER BY o.message LIMIT 1), 1)"""


class Document(NamedTuple):
    number: int
    at: int
    terms: frozenset[str]


class Words(NamedTuple):
    """A message or a note, or its opening."""

    id: str
    session: str | None  # None for a note
    role: str
    at: int
    number: int  # orders messages of the same time
    text: str

    @property
    def order(self) -> tuple[int, int]:
        return self.at, self.number


def place_of(db: Connection, message_id: str) -> tuple[str | None, str, int]:
    """A message's session, role and number. What the journal lacks is in no session."""
    row = db.execute("SELECT session, role, number FROM messages WHERE id = ?", (message_id,)).fetchone()
    return (row[0], row[1], row[2]) if row else (None, "user", 0)


def next_turns(db: Connection, statement: Words) -> Iterator[Words]:
    """In order, and read as they are asked for. A long one has its opening, and a "?" if it ends in one."""
    rows = db.execute(
        f"SELECT id, session, role, created_at, number, substr({WORDS}, 1, {OPENING})"
        f" || iif(length({WORDS}) > {OPENING}, ' …' || iif(substr(content, -1) = '?', '?', ''), ''), metadata"
        " FROM messages WHERE session = ? AND (created_at, number) > (?, ?) AND NOT withdrawn AND aside IS NULL"
        f" AND role IN ('user', 'assistant') ORDER BY created_at, number LIMIT {MAX_TURNS}",
        (statement.session, *statement.order),
    )
    return (words for words in map(_own, rows) if words.text)


def shelf_count(db: Connection, project: str) -> int:
    return len(db.execute(SHELVES, (project, index.ALL_PROJECTS)).fetchall())


def short_documents(db: Connection, project: str, wanted: Sequence[Iterable[str]], limit: int) -> Iterator[Document]:
    """The newest of those that hold a term of each list in `wanted`."""
    match = " AND ".join("(" + " OR ".join(f'"{term}"' for term in terms) + ")" for terms in wanted)
    found = (
        f"SELECT rowid >> {index.NUMBER_SHIFT} FROM postings WHERE postings MATCH ?3"
        f" AND rowid & {(1 << index.LENGTH_BITS) - 1} <= {LONGEST_CLASS}"
        f" AND rowid >> {index.LENGTH_BITS} & {(1 << index.SHELF_BITS) - 1} IN ({SHELVES}) ORDER BY rowid DESC LIMIT ?4"
    )
    return _documents(db, f"d.number IN ({found})", project, match, limit)


def short_documents_after(db: Connection, project: str, number: int) -> Iterator[Document]:
    return _documents(db, f"d.number > ?3 AND +shelf IN ({SHELVES}) AND {SHORT}", project, number)


def of_documents(db: Connection, numbers: Iterable[int]) -> list[Words]:
    """The prompts, final replies and notes among them. Newest first."""
    rows = db.execute(
        f"""
        SELECT coalesce(m.id, n.id), m.session, coalesce(m.role, 'user'), coalesce(m.created_at, n.updated_at) AS at,
            coalesce(m.number, 0), substr(coalesce(m.unwrapped, m.content, n.content), 1, {SHORT_TEXT}), m.metadata
        FROM json_each(?) CROSS JOIN documents d ON d.number = value {SOURCES}
        WHERE m.aside IS NULL AND (d.from_user OR m.role = 'assistant' AND {ENDS_EXCHANGE})
        ORDER BY at DESC, m.number DESC
        """,
        (json.dumps(list(numbers)),),
    )
    return list(map(_own, rows))


def _documents(db: Connection, where: str, project: str, *values: object) -> Iterator[Document]:
    """One at a time, since sets take far more room than the arrays that keep them."""
    rows = db.execute(
        f"SELECT d.number, coalesce(m.created_at, n.updated_at, 0), terms FROM documents d {SOURCES}"
        f" WHERE {where} AND (from_user OR {ENDS_EXCHANGE}) ORDER BY d.number",
        (project, index.ALL_PROJECTS, *values),
    )
    return (Document(number, at, frozenset(terms.split())) for number, at, terms in rows)


def _own(row: Sequence[object]) -> Words:
    """A plan or an option that the person only accepted corrects nothing."""
    words, metadata = Words._make(row[:6]), row[6]
    if isinstance(metadata, str) and words.role == "user" and authorship.DIALOG in metadata:
        return words._replace(text=authorship.typed(words.text, json.loads(metadata)))
    return words
