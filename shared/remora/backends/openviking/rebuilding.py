"""The only way to take a message back: drop its whole session, and deliver what remains again."""

import contextlib
import time
from typing import Any

import orjson

from remora.backends import outbox
from remora.backends.base import Unavailable
from remora.backends.openviking import commit_log, names
from remora.backends.openviking.client import Client, NotFound
from remora.backends.openviking.commits import Commits
from remora.journal.database import transaction
from remora.runtime import Runtime

TASK_WAIT_SECONDS = 20.0


def drop_session(runtime: Runtime, commits: Commits, session: str) -> None:
    """Safe to repeat from any point."""
    client, db = commits.client, runtime.db
    client.settle()
    deadline = time.monotonic() + TASK_WAIT_SECONDS
    # A running extraction would write its memories after we had looked for them.
    while any(task["session"] == session for task in commits.running(db)):
        if time.monotonic() > deadline:
            raise Unavailable(f"{client.title} is still extracting from a session that has changed; try again soon")
        time.sleep(0.25)
        commits.track(db)
    archives = [names.own(entry["uri"]) for entry in client.entries(f"{names.session_uri(session)}/history")]
    for archive in sorted(archives, key=lambda uri: (len(uri), uri), reverse=True):
        if diff := client.read(f"{archive}/memory_diff.json"):
            _undo(client, orjson.loads(diff).get("operations", {}))
            commits.memories_changed = True
    with contextlib.suppress(NotFound):
        client.call("DELETE", f"/sessions/{names.session(session)}")
    with transaction(db):
        outbox.start_over(db, commits.name, session)
        commit_log.dropped(db, commits.name, session)


def _undo(client: Client, operations: dict[str, Any]) -> None:
    """Take back what one commit wrote, unless something else has changed that memory since."""
    for operation in (*operations.get("updates", ()), *operations.get("adds", ())):
        uri = names.own(operation["uri"])
        if (current := client.read(uri)) is None or current.strip() != operation["after"].strip():
            continue
        if before := operation.get("before"):
            client.call("POST", "/content/write", {"uri": uri, "content": before})
        else:
            client.call("DELETE", "/fs", uri=uri)
    # Such as other sessions' memories that it merged into a new one.
    for operation in operations.get("deletes", ()):
        uri = names.own(operation["uri"])
        if (before := operation.get("deleted_content")) and client.read(uri) is None:
            client.call("POST", "/content/write", {"uri": uri, "content": before})
