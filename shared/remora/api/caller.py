"""What the API, the CLI and the MCP server go through."""

import functools
import os
from collections.abc import Sequence
from itertools import islice
from typing import Any

from remora.base import addresses, ids
from remora.base.errors import RemoraError
from remora.base.home import Home
from remora.base.repository import Place, locate
from remora.journal import notes, prefixes, projects, sessions
from remora.journal.sessions import Session
from remora.notes import shared
from remora.runtime import Runtime
from remora.worker.client import WorkerClient

KIND_IN = {"messages": "message", "notes": "note", "sessions": "session", "summaries": "summary"}


class Caller:
    """One caller in one folder. Use it from one thread at a time.

    An agent's caller is `confined`: it does not show what another project keeps to itself.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        home: str | os.PathLike[str] | None = None,
        *,
        confined: bool = False,
    ) -> None:
        self.folder = os.path.abspath(os.path.expanduser(folder or os.getcwd()))
        self.runtime = Runtime(Home.find(home))
        self.worker = WorkerClient(self.runtime.home)
        self.confined = confined

    @property
    def place(self) -> Place:
        return locate(self.folder)

    @property
    def project(self) -> str:
        place = self.place
        if self.confined and self.runtime.policy(place).mode == "off":
            raise RemoraError(f"memory is off in {place.folder}")
        return projects.identify(self.runtime.db, place)

    def shared_notes(self) -> list[shared.SharedNote]:
        place = self.place
        return [] if self.runtime.policy(place).mode == "off" else shared.in_checkout(self.runtime, place, patient=True)

    def ask(self, operation: str, **arguments: object) -> Any:
        """Have the worker run one of `worker.operations`."""
        return self.worker.call(self.runtime, operation, **arguments)

    def admit(self, name: str, owner: str | None) -> None:
        """Refuse something of the project `owner`, if this caller may not have it."""
        if self.confined and not self._is_open(owner):
            raise RemoraError(f"{name} belongs to a project that keeps its text to itself")

    def session(self, name: str, *, erasing: bool = False) -> Session:
        """By id or address."""
        parts = addresses.split(whole := self.whole(name, ["session"], erasing=erasing))
        if (found := sessions.get(self.runtime.db, parts[1] if parts else whole)) is None:
            raise RemoraError(f"there is no session {name!r}; `remora sessions` lists them")
        self.admit(name, found.project)
        return found

    def short(self, name: str) -> str:
        """An id or an address as a person or an agent is shown it."""
        return prefixes.short(self.runtime.db, name)

    def whole(self, name: str, kinds: Sequence[str] = ("message", "note", "session"), *, erasing: bool = False) -> str:
        """The id or address that a short form or a unique prefix stands for. Any other name comes back as it is.

        With `erasing`, only a short form counts, and not one of what another project keeps to itself.
        """
        parts = addresses.split(name)
        if parts and KIND_IN.get(parts[0]) not in kinds:
            return name
        given, kinds = (parts[1], [KIND_IN[parts[0]]]) if parts else (name, kinds)
        if not given or prefixes.is_whole(self.runtime.db, given) or not (found := self._fitting(given, kinds)):
            return name
        if len(found) > 1:
            raise ids.ambiguity(given, [self.short(each.id) for each in found])
        ((id_, owner),) = found
        if erasing and not self._is_sure(given, id_, owner):
            raise RemoraError(f"{given!r} is only a part of an id; if you mean {id_}, give that")
        return f"{addresses.LOCAL}{parts[0]}/{addresses.quoted(id_)}" if parts else id_

    def _fitting(self, given: str, kinds: Sequence[str]) -> list[prefixes.Candidate]:
        """The first few. An agent does not learn of what it may not read."""
        db, is_open = self.runtime.db, functools.cache(self._is_open)

        def is_seen(each: prefixes.Candidate) -> bool:
            return not self.confined or (is_open(each.project) and not _is_pending(notes.get(db, each.id)))

        for lookup in (prefixes.abbreviated_by, prefixes.beginning_with):
            if found := list(islice(filter(is_seen, lookup(db, given, kinds)), ids.LISTED + 1)):
                return list({each.id: each for each in found}.values())  # a message and a session can share an id
        return []

    def _is_sure(self, given: str, id_: str, owner: str | None) -> bool:
        """It abbreviates nothing else, not even what this caller cannot see."""
        abbreviated = [each.id for each in islice(prefixes.abbreviated_by(self.runtime.db, given), 2)]
        return abbreviated == [id_] and self._is_open(owner)

    def _is_open(self, owner: str | None) -> bool:
        return owner == self.project or projects.may_leave(self.runtime.db, self.runtime.settings.privacy, owner)


def _is_pending(note: notes.Note | None) -> bool:
    return bool(note and note.pending)
