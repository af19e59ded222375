"""Erase here what the user has erased on another machine."""

from sqlite3 import Connection

from remora import erasure
from remora.backends import outbox
from remora.backends.database.store import Erasure, Store
from remora.journal import messages, notes, sessions, tombstones
from remora.journal.changes import Origin
from remora.journal.database import transaction
from remora.runtime import Runtime

AT_ONCE = 1000
# Marks changes as another machine's, so that they are not delivered back.
ORIGIN = "backend"


def follow(runtime: Runtime, name: str, store: Store) -> bool:
    """Apply some of the erasures that are new here, and return whether there were any."""
    db = runtime.db
    (after,) = db.execute("SELECT last_erasure FROM databases WHERE backend = ?", (name,)).fetchone()
    if not (found := store.erasures(after, AT_ONCE)):
        return False
    with transaction(db):
        erased = [_apply(runtime, name, each) for each in found]
        db.execute("UPDATE databases SET last_erasure = ? WHERE backend = ?", (found[-1].number, name))
    if any(erased):
        erasure.finish(runtime)
    return True


def ordered_at(db: Connection, name: str, session: str) -> int | None:
    """When the user erased a session here. None if it was on another machine, where it may have gone on since."""
    row = db.execute(
        "SELECT at FROM deliveries JOIN changes USING (sequence) WHERE backend = ? AND deliveries.subject = ?"
        " AND origin IS NULL",
        (name, session),
    ).fetchone()
    return row[0] if row else None


def _apply(runtime: Runtime, name: str, found: Erasure) -> bool:
    db = runtime.db
    if found.id == found.session:
        query = "SELECT id, created_at FROM messages WHERE session = ?"
        held = db.execute(query, (found.id,)).fetchall()
        ids = [id_ for id_, created_at in held if created_at <= found.at and not _said_since(db, name, id_, found)]
        if len(ids) == len(held) and sessions.get(db, found.id):
            ids = [found.id]
    elif message := messages.get(db, found.id):
        is_same = found.session in (None, message.session) or outbox.is_held(db, name, found.id)
        ids = [found.id] if is_same else []
    elif notes.get(db, found.id):
        ids = [found.id]
    else:
        if not tombstones.is_buried(db, found.id):
            tombstones.bury(db, [found.id], "forgotten")
        return False
    for id_ in ids:
        erasure.erase(runtime, id_, Origin(ORIGIN, found.number))
    return bool(ids)


def _said_since(db: Connection, name: str, id_: str, found: Erasure) -> bool:
    """An erased session's name may be used again, even for messages with older dates."""
    row = db.execute(
        "SELECT at FROM deliveries JOIN changes USING (sequence) WHERE backend = ? AND deliveries.subject = ?",
        (name, id_),
    ).fetchone()
    return row is not None and row[0] >= found.at
