"""A request cannot be cancelled, so one whose outcome was unknown is watched for, in case it lands after all."""

import json
from collections import Counter
from collections.abc import Collection, Sequence
from sqlite3 import Connection

from remora import clock
from remora.backends.openviking import names
from remora.backends.openviking.client import Client

# Each check comes twice as long after the doubt as the one before.
FIRST_CHECK_MILLISECONDS = 5000
WATCH_MILLISECONDS = clock.DAY
AT_ONCE = 100


def copies(client: Client, session: str, ids: Sequence[str]) -> Counter[str]:
    """How often the session has each of the ids, live or archived."""
    found: Counter[str] = Counter()
    for start in range(0, len(ids), AT_ONCE):
        remote = {names.message(id_): id_ for id_ in ids[start : start + AT_ONCE]}
        for match in client.grep(names.session_uri(session), rf'"source_message_ids": \["({"|".join(remote)})"'):
            # A match can be a fragment of its line, so it is not parsed.
            if match["uri"].endswith("/messages.jsonl"):
                found.update(
                    id_ for name, id_ in remote.items() if f'"source_message_ids": ["{name}"' in match["content"]
                )
    return found


def note(db: Connection, backend: str, session: str, unsent: Collection[str]) -> None:
    """Doubt what the session has in flight, except the ids that are `unsent` so far."""
    now = clock.now()
    db.execute(
        "INSERT OR REPLACE INTO openviking_doubts SELECT backend, session, subject, ?, ? FROM deliveries"
        " WHERE backend = ? AND session = ? AND in_flight AND subject NOT IN (SELECT value FROM json_each(?))",
        (now, now + FIRST_CHECK_MILLISECONDS, backend, session, json.dumps(list(unsent))),
    )


def find_surplus(db: Connection, client: Client, backend: str, *, now: bool) -> str | None:
    """Make the checks that are due, or `now` all. Returns a session that has a message twice, or one that is gone."""
    at = clock.now()
    due = "SELECT DISTINCT session FROM openviking_doubts WHERE backend = ? AND (? OR check_at <= ?)"
    for (session,) in db.execute(due, (backend, now, at)).fetchall():
        rows = db.execute(
            "SELECT message, coalesce(held OR in_flight, 0) FROM openviking_doubts o LEFT JOIN deliveries d"
            " ON d.backend = o.backend AND subject = message WHERE o.backend = ? AND o.session = ?",
            (backend, session),
        )
        allowed = Counter(dict(rows.fetchall()))
        if copies(client, session, list(allowed)) - allowed:
            return str(session)
        query = "DELETE FROM openviking_doubts WHERE backend = ? AND session = ? AND since <= ?"
        db.execute(query, (backend, session, at - WATCH_MILLISECONDS))
        db.execute(
            "UPDATE openviking_doubts SET check_at = ?1 + max(?1 - since, ?2) WHERE backend = ?3 AND session = ?4",
            (at, FIRST_CHECK_MILLISECONDS, backend, session),
        )
    return None


def next_check_in(db: Connection, backend: str) -> float | None:
    """In seconds."""
    (at,) = db.execute("SELECT min(check_at) FROM openviking_doubts WHERE backend = ?", (backend,)).fetchone()
    return None if at is None else max(at - clock.now(), 1) / 1000
