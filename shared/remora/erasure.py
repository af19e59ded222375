"""Erase messages, notes and sessions for good."""

import time
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from remora import addresses, clock
from remora.errors import RemoraError
from remora.journal import changes, index, messages, notes, sessions, tombstones
from remora.journal.database import transaction
from remora.journal.tombstones import Reason
from remora.learning import retraction
from remora.notes import compaction, workspace
from remora.runtime import Runtime

SCRUB_SECONDS = 15.0
READER = "erasure"


class Target(NamedTuple):
    kind: str  # message, note or session
    id: str


def resolve(db: Connection, name: str) -> Target:
    """What an id or an address stands for."""
    id_, folder = name, None
    if parts := addresses.split(name):
        note = notes.at_path(db, "/".join(parts))
        folder, id_ = ("notes", note.id) if note else parts
    for kind, get in (("message", messages.get), ("note", notes.get), ("session", sessions.get)):
        if folder in (None, f"{kind}s") and get(db, id_):
            return Target(kind, id_)
    # A pruned message has no text left, but what was learned from it can still be retracted.
    if db.execute("SELECT 1 FROM learned_evidence WHERE message = ?", (id_,)).fetchone():
        return Target("message", id_)
    raise RemoraError(f"there is no message, note or session {name!r}; `remora search` shows ids")


def forget(runtime: Runtime, names: Sequence[str]) -> list[Target]:
    """Erase all of them, or none if one is unknown."""
    workspace.refresh(runtime)
    with transaction(runtime.db):
        targets = list(dict.fromkeys(resolve(runtime.db, name) for name in names))
        for target in targets:
            if target.kind == "session":
                erase_session(runtime.db, target.id)
            else:
                erase(runtime, target.id)
    finish(runtime)
    return targets


def erase(runtime: Runtime, id_: str, origin: changes.Origin | None = None, reason: Reason = "forgotten") -> None:
    """Erase whatever has this id, and keep it from coming back. Call it in a transaction, then `finish`."""
    db, note = runtime.db, notes.get(runtime.db, id_)
    if (message := messages.get(db, id_)) and (session := sessions.get(db, message.session)):
        _erase_message(db, id_, session, origin, reason)
    elif note is None and sessions.get(db, id_):
        erase_session(db, id_, origin, reason)
    else:
        if note:
            index.remove(db, id_)
            db.execute("DELETE FROM notes WHERE id = ?", (id_,))
            (runtime.home.root / note.path).unlink(missing_ok=True)
        tombstones.bury(db, [id_], reason)
        changes.record(db, "erasure", id_, note.project if note else None, origin=origin)


def erase_session(db: Connection, id_: str, origin: changes.Origin | None = None, reason: Reason = "forgotten") -> None:
    if session := sessions.get(db, id_):
        for (message_id,) in db.execute("SELECT id FROM messages WHERE session = ?", (id_,)).fetchall():
            _erase_message(db, message_id, session, origin, reason)
        db.execute("DELETE FROM sessions WHERE id = ?", (id_,))
        tombstones.black_out(db, id_, 0, clock.now(), reason)
        changes.record(db, "erasure", id_, session.project, id_, origin)


def finish(runtime: Runtime) -> None:
    """After the erasing transaction: remove what was derived from the text, and its traces."""
    db = runtime.db
    with transaction(db):
        query = "SELECT DISTINCT session FROM changes WHERE sequence > ? AND kind = 'erasure' AND session NOT NULL"
        for (session,) in db.execute(query, (changes.position(db, READER) or 0,)).fetchall():
            for fact in compaction.derived_from(runtime, session):
                erase(runtime, fact)
    retraction.retract(runtime)
    done = changes.latest(db)
    scrub(db)
    changes.advance(db, READER, done)


def unfinished(db: Connection, after: int) -> bool:
    """Whether a process erased something since this change, and died before `finish`."""
    query = "SELECT 1 FROM changes WHERE sequence > ? AND kind = 'erasure'"
    return db.execute(query, (max(after, changes.position(db, READER) or 0),)).fetchone() is not None


def scrub(db: Connection) -> None:
    """Clear deleted rows out of the index and the write-ahead log, and give their space back."""
    with transaction(db):
        index.scrub(db)
    db.executescript("PRAGMA incremental_vacuum")
    deadline = time.monotonic() + SCRUB_SECONDS
    # Another checkpoint makes this one fail at once, whatever the busy timeout.
    while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        if time.monotonic() > deadline:
            raise RemoraError(
                "erased, but another program is reading the journal, so traces remain in its log; "
                "close it and run `remora doctor --fix`"
            )
        time.sleep(0.05)


def _erase_message(
    db: Connection, id_: str, session: sessions.Session, origin: changes.Origin | None, reason: Reason
) -> None:
    query = "SELECT id FROM actions WHERE message = (SELECT number FROM messages WHERE id = ?)"
    actions = [action_id for (action_id,) in db.execute(query, (id_,))]
    # The title may repeat the message.
    tombstones.bury(db, [id_, f"title:{session.id}", *actions], reason)
    sessions.set_title(db, session.id, None)
    index.remove(db, id_)
    db.execute("DELETE FROM messages WHERE id = ?", (id_,))
    changes.record(db, "erasure", id_, session.project, session.id, origin)
