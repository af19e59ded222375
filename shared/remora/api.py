"""The Python API. The CLI and the MCP server are built on it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from remora import addresses, clock
from remora.errors import RemoraError
from remora.home import Home
from remora.journal import messages, projects, sessions
from remora.journal.notes import Scope
from remora.repository import Place, locate
from remora.runtime import Runtime
from remora.worker.client import WorkerClient


@dataclass(frozen=True)
class Hit:
    id: str
    uri: str
    kind: str
    session: str | None
    harness: str | None
    role: str
    author: str | None
    content: str
    created_at: str
    score: float


@dataclass(frozen=True)
class RecalledItem:
    id: str
    uri: str
    content: str
    score: float


@dataclass(frozen=True)
class Recall:
    context: str
    items: list[RecalledItem]


@dataclass(frozen=True)
class StoredMessage:
    id: str
    uri: str
    role: str
    content: str
    author: str | None
    created_at: str
    importance: float | None
    metadata: dict[str, Any] | None
    model: str | None
    branch: str | None
    subfolder: str | None
    provisional: bool


@dataclass(frozen=True)
class StoredSession:
    id: str
    uri: str
    harness: str | None
    title: str | None
    models: list[str]
    scripted: bool
    messages: int
    started_at: str
    updated_at: str


@dataclass(frozen=True)
class StoredNote:
    id: str
    uri: str
    content: str


class Memory:
    """One project's memory. Use it from one thread at a time. Failures raise `RemoraError`.

    `project` is any folder of the project, by default the current one. `home` overrides REMORA_HOME.
    """

    def __init__(
        self, project: str | os.PathLike[str] | None = None, home: str | os.PathLike[str] | None = None
    ) -> None:
        self._folder = os.path.abspath(os.path.expanduser(project or os.getcwd()))
        self._runtime = Runtime(Home.find(home))
        self._worker = WorkerClient(self._runtime.home)

    def ingest(self, session: str, messages: Mapping[str, Any] | Iterable[Mapping[str, Any]]) -> list[str]:
        """Store messages, all or none, and return their ids.

        Each is `{role, content, id?, author?, created_at?, importance?, metadata?}`. Repeating an id is
        a no-op; reusing it for other content is an error.
        """
        from remora.ingestion import ingest

        ids = ingest(self._runtime, self._place, session, [messages] if isinstance(messages, Mapping) else messages)
        self._worker.wake()
        return ids

    def flush(self, timeout: float | None = None) -> None:
        """Wait until capture, indexing and delivery are done."""
        self._worker.flush(timeout)

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        """Messages and notes, best first."""
        from remora.recall.operations import search

        if limit < 1:
            raise RemoraError("the limit must be at least 1")
        found = self._worker.call(self._runtime, search, folder=self._folder, query=query, limit=limit, within={})
        return [Hit(**hit) for hit in found]

    def recall(self, prompt: str) -> Recall:
        """What the prompt hook would inject in a new session."""
        from remora.recall.operations import recall

        found = self._worker.call(self._runtime, recall, folder=self._folder, prompt=prompt)
        return Recall(found["context"], [RecalledItem(**item) for item in found["items"]])

    def remember(self, text: str, *, type: str = "note", scope: Scope = "project") -> StoredNote:
        """Write a Markdown note at once."""
        from remora.notes import editing

        note = editing.add(self._runtime, editing.project_for(self._runtime, self._place), text, type=type, scope=scope)
        self._worker.wake()
        return StoredNote(note.id, addresses.of_note(note.path), note.content)

    def forget(self, *ids: str) -> list[str]:
        """Erase messages, notes or sessions, by id or address. If one is unknown, none is erased."""
        from remora.erasure import forget

        erased = forget(self._runtime, ids)
        self._worker.wake()
        return [target.id for target in erased]

    def sessions(self, *, all_projects: bool = False) -> list[StoredSession]:
        """The project's sessions, newest first."""
        db = self._runtime.db
        return [
            StoredSession(
                found.id,
                addresses.of_session(found.id),
                found.harness,
                found.title,
                list(found.models),
                found.scripted,
                sessions.message_count(db, found.id),
                clock.to_iso(found.started_at),
                clock.to_iso(found.updated_at),
            )
            for found in sessions.of_project(db, None if all_projects else projects.identify(db, self._place))
        ]

    def messages(self, session: str, limit: int = 50) -> list[StoredMessage]:
        """A session's last `limit` messages, oldest first; all with 0."""
        db = self._runtime.db
        if sessions.get(db, session) is None:
            raise RemoraError(f"there is no session {session!r}; `remora sessions` lists them")
        return [
            StoredMessage(
                found.id,
                addresses.of_message(found.id),
                found.role,
                found.content,
                found.author,
                clock.to_iso(found.created_at),
                found.importance,
                found.metadata,
                found.model,
                found.branch,
                found.subfolder,
                found.provisional,
            )
            for found in messages.of_session(db, session, limit)
        ]

    def close(self) -> None:
        """Let go of the journal. A worker that only this object needed finishes its work and leaves."""
        self._runtime.close()
        self._worker.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _place(self) -> Place:
        return locate(self._folder)
