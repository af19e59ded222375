"""What an erasure would take: by name, by project and date, or by age."""

from collections.abc import Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import NamedTuple

from remora.base import addresses
from remora.base.errors import RemoraError
from remora.journal import erasures, messages, notes, projects, sessions, tombstones
from remora.notes import workspace
from remora.runtime import Runtime

END_OF_TIME = 1 << 62


class Target(NamedTuple):
    kind: str  # message, note or session
    id: str


@dataclass(frozen=True)
class Selection:
    messages: Sequence[str] = ()
    notes: Sequence[str] = ()
    sessions: Sequence[str] = ()  # those that lie wholly inside
    projects: Sequence[str] = ()
    since: int = -END_OF_TIME
    until: int = END_OF_TIME  # not included


def resolve(db: Connection, name: str) -> Target:
    """What an id or an address stands for."""
    id_, folder = name, None
    if parts := addresses.split(name):
        note = notes.at_path(db, "/".join(parts))
        folder, id_ = ("notes", note.id) if note else parts
    for kind, get in (("message", messages.get), ("note", notes.get), ("session", sessions.get)):
        if folder in (None, f"{kind}s") and get(db, id_):
            return Target(kind, id_)
    # What has expired or was pruned has no text here, but its copies and what was learned from it can be forgotten.
    if gone := erasures.only_here(db, id_, session=folder == "sessions") or erasures.only_here(db, id_, session=True):
        return Target(gone.kind if gone.kind in ("note", "session") else "message", id_)
    if erasures.is_evidence(db, id_):
        return Target("message", id_)
    raise RemoraError(f"there is no message, note or session {name!r}; `remora search` shows ids")


def by_name(runtime: Runtime, names: Sequence[str]) -> Selection:
    """Ids or addresses. One that is unknown is an error."""
    workspace.refresh(runtime)
    return of_targets(runtime.db, [resolve(runtime.db, name) for name in names])


def of_targets(db: Connection, targets: Sequence[Target]) -> Selection:
    ids: dict[str, list[str]] = {"session": [], "message": [], "note": []}
    for target in dict.fromkeys(targets):
        ids[target.kind].append(target.id)
        if target.kind == "session":
            ids["message"] += erasures.messages_between(db, "session", target.id, -END_OF_TIME, END_OF_TIME)
    return Selection(list(dict.fromkeys(ids["message"])), ids["note"], ids["session"])


def select(runtime: Runtime, in_projects: list[str], since: int | None, until: int | None) -> Selection:
    """With the projects' own notes that were written in the span; all-projects notes stay."""
    workspace.refresh(runtime)
    return _span(
        runtime.db, in_projects, -END_OF_TIME if since is None else since, END_OF_TIME if until is None else until
    )


def older_than(db: Connection, moment: int) -> Selection:
    """What retention takes: messages and sessions that have not expired yet, and no notes."""
    old = _span(db, list(projects.names(db)), -END_OF_TIME, moment)
    done = ("expired", "forgotten")
    # A restored backup may hold what has a tombstone.
    left = [id_ for id_ in old.messages if tombstones.reason(db, id_) not in done or messages.get(db, id_)]
    return Selection(left, sessions=old.sessions, until=moment)


def _span(db: Connection, in_projects: list[str], since: int, until: int) -> Selection:
    said, written, whole = [], [], []
    for project in in_projects:
        said += erasures.messages_between(db, "project", project, since, until)
        said += erasures.pruned_evidence_between(db, project, since, until)
        written += erasures.notes_between(db, project, since, until)
        whole += erasures.sessions_within(db, project, since, until)
    return Selection(list(dict.fromkeys(said)), written, whole, in_projects, since, until)
