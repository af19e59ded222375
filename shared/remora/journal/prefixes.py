"""Find ids by how they begin, through each table's index, and shorten them as far as they stay unique."""

from collections.abc import Iterator, Sequence
from itertools import islice
from sqlite3 import Connection
from typing import NamedTuple

from remora.base import addresses, ids
from remora.journal import notes

# By kind: each id with its project.
STORED = {
    "message": "SELECT id, (SELECT project FROM sessions WHERE sessions.id = session) AS project FROM messages",
    "note": "SELECT id, project FROM notes",
    "session": "SELECT id, project FROM sessions",
    "summary": "SELECT id, (SELECT project FROM sessions WHERE sessions.id = session) AS project FROM summaries",
}
ERASED = "SELECT id, project FROM erased"
KINDS = tuple(STORED)


class Candidate(NamedTuple):
    id: str
    project: str | None


def is_whole(db: Connection, name: str) -> bool:
    """Whether something has, or had, exactly this id."""
    sources = (*STORED.values(), ERASED, "SELECT id FROM tombstones")
    return any(db.execute(f"{source} WHERE id = ?", (name,)).fetchone() for source in sources)


def abbreviated_by(db: Connection, name: str, kinds: Sequence[str] = KINDS) -> Iterator[Candidate]:
    """What was erased counts too, so that its short id does not pass to something else."""
    if len(name) <= ids.LEAST:
        return
    seen = set()
    for found in _in_range(db, ids.stem(name), [*(STORED[kind] for kind in kinds), ERASED]):
        if ids.abbreviates(name, found.id) and found.id not in seen:
            seen.add(found.id)
            yield found


def beginning_with(db: Connection, prefix: str, kinds: Sequence[str] = KINDS) -> Iterator[Candidate]:
    return _in_range(db, prefix, [STORED[kind] for kind in kinds])


def short(db: Connection, name: str) -> str:
    """An id or an address as it is shown."""
    for of_id in (addresses.of_message, addresses.of_session):
        if name.startswith(folder := of_id("")):
            return folder + short(db, name.removeprefix(folder))
    for form in ids.short_forms(name):
        if [found.id for found in islice(abbreviated_by(db, form), 2)] == [name] and not is_whole(db, form):
            return form
    return name


def shortest(db: Connection, address: str) -> str:
    """As `short`, but a note goes by its id, if that is one of ours. Its path spells out its project and words."""
    note = notes.at_path(db, address.removeprefix(addresses.LOCAL))
    return addresses.of_note_id(note.id) if note and ids.OURS.fullmatch(note.id) else short(db, address)


def _in_range(db: Connection, prefix: str, sources: Sequence[str]) -> Iterator[Candidate]:
    for source in sources:
        rows = db.execute(f"{source} WHERE id >= ?1 AND id < ?1 || char(1114111) ORDER BY id", (prefix,))
        yield from map(Candidate._make, rows)
