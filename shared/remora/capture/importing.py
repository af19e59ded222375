"""Import the sessions that harnesses have kept, with the readers and the ids of live capture."""

import dataclasses
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from sqlite3 import Connection

from remora import harnesses
from remora.capture import storing
from remora.capture.storing import Entry
from remora.errors import RemoraError, explain
from remora.harnesses import base, records
from remora.harnesses.base import Past, Reading
from remora.journal import cursors, imports, messages, projects, sessions, tombstones
from remora.journal.database import transaction
from remora.journal.imports import Mark
from remora.privacy.policy import Policy
from remora.repository import Place, locate
from remora.runtime import Runtime

# A batch is one transaction: long enough to be cheap, and short enough for live capture to wait.
# The first ones are small, so that something can be found at once.
FIRST_BATCH_ITEMS = 1000
BATCH_ITEMS = 32_000
BATCH_CHARACTERS = 4_000_000


@dataclass
class Tally:
    found: int = 0  # sessions that the harness has kept
    sessions: int = 0  # those with something new
    messages: int = 0
    excluded: int = 0  # sessions in places where capture is off


@dataclass
class Report:
    dry_run: bool
    harnesses: dict[str, Tally] = field(default_factory=dict)
    notes: int = 0
    problems: list[str] = field(default_factory=list)


def run(
    runtime: Runtime,
    names: Sequence[str],
    *,
    since: int = 0,
    dry_run: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Import messages from `since` on. `progress` is told how many sessions are done, and of how many."""
    if not runtime.settings.capture.enabled:
        raise RemoraError("capture is switched off; set capture.enabled to true to import")
    report = Report(dry_run, {name: Tally() for name in names})
    found = list(_find(names, report.problems))
    batch = _Preview(runtime.db, report) if dry_run else _Batch(runtime.db, report)
    reader = _Reader(runtime, since, report)
    for done, (harness, past) in enumerate(found):
        progress(done, len(found))
        report.harnesses[harness].found += 1
        for entry, mark in reader.read(harness, past):
            batch.add(entry, mark)
    batch.write()
    progress(len(found), len(found))
    report.problems = list(dict.fromkeys(report.problems))
    return report


def waiting(db: Connection | None, names: Sequence[str]) -> int:
    """How many sessions have been neither imported nor captured."""
    found = ((f"{harness}:{past.session}", _path(past)) for harness, past in _find(names, []))
    return sum(not (db and (imports.get(db, session, path) or cursors.get(db, session))) for session, path in found)


def _find(names: Sequence[str], problems: list[str]) -> Iterator[tuple[str, Past]]:
    for name in names:
        found: list[Past] = []
        try:
            found.extend(harnesses.get(name).history(os.environ))
        except (RemoraError, OSError) as error:
            problems.append(explain(error))
        yield from ((name, past) for past in sorted(found, key=lambda past: past.began) if past.session.isprintable())


def _path(past: Past) -> str:
    return os.fsencode(past.path).decode("utf-8", "replace")


class _Reader:
    def __init__(self, runtime: Runtime, since: int, report: Report) -> None:
        self.runtime, self.since, self.report = runtime, since, report
        self.surroundings = functools.cache(self._surroundings)

    def read(self, harness: str, past: Past) -> Iterator[tuple[Entry | None, Mark]]:
        """What is new in a session. A source that fails is named in the report."""
        problems, session, path = self.report.problems, f"{harness}:{past.session}", _path(past)
        if not past.signature:
            problems.append(past.damage)
            return
        mark = imports.get(self.runtime.db, session, path)
        if mark is None or mark.since > self.since:
            mark = Mark(session, path, self.since, None, {})
        try:
            if mark.signature != past.signature:
                for entry in self._entries(harness, past, mark):
                    if entry is None:
                        self.report.harnesses[harness].excluded += 1
                        return
                    mark = Mark(session, path, self.since, None, entry.reading.state)
                    yield entry, mark
                # What a locked database withheld is asked for again the next time.
                if base.UNREADABLE not in mark.state.get("unknown", ()):
                    yield None, mark._replace(signature=past.signature)
        except (RemoraError, OSError, *records.MALFORMED) as error:
            cause = explain(error)
            problems.append(cause if path in cause else f"{path} was skipped: {cause}")
        if damaged := mark.state.get("unknown", {}).get(base.DAMAGED):
            problems.append(f"{path} is damaged: {damaged} record{'s' * (damaged != 1)} skipped")
        elif past.damage:
            problems.append(f"{path} is damaged: {past.damage}")

    def _entries(self, harness: str, past: Past, mark: Mark) -> Iterator[Entry | None]:
        """None if the session must not be stored."""
        live = cursors.get(self.runtime.db, mark.session)
        for reading in harnesses.get(harness).read(past.source, mark.state, None):
            folder = live.folder if live else reading.folder
            place, policy = self.surroundings(folder, reading.remote)
            # With no folder on record, no rule can be checked.
            if reading.messages and not (policy.capture and (folder or not self.runtime.settings.privacy.rules)):
                yield None
            if live:
                reading.complete_since = None  # capture's view of a revert is newer than this batch
            if self.since:
                _drop_earlier(reading, self.since)
            for message in reading.messages:
                message.imported = True
            yield storing.clean(mark.session, harness, reading, place, policy, reading.branch)

    def _surroundings(self, folder: str | None, remote: str | None) -> tuple[Place, Policy]:
        place = locate(os.path.join("/", folder or ""))
        if remote and place.git_folder is None:
            place = dataclasses.replace(place, remote=remote)
        return place, self.runtime.policy(place)


def _drop_earlier(reading: Reading, since: int) -> None:
    reading.messages = [message for message in reading.messages if message.created_at >= since]
    reading.summaries = [summary for summary in reading.summaries if summary.created_at >= since]
    reading.actions = [action for action in reading.actions if action.created_at >= since]
    reading.settled = ()
    if reading.complete_since is not None:
        reading.complete_since = max(reading.complete_since, since)


class _Batch:
    """Readings and their marks are written together, so an interrupted import goes on where it was."""

    def __init__(self, db: Connection, report: Report) -> None:
        self.db, self.report = db, report
        self.entries: list[Entry] = []
        self.marks: dict[tuple[str, str], Mark] = {}
        self.items = self.characters = 0
        self.limit = FIRST_BATCH_ITEMS
        self.grown: set[str] = set()

    def add(self, entry: Entry | None, mark: Mark) -> None:
        self.marks[mark.session, mark.path] = mark
        if entry:
            self.entries.append(entry)
            self.items += 1 + len(entry.reading.messages) + len(entry.reading.actions)
            self.characters += sum(len(said.content) for said in (*entry.reading.messages, *entry.reading.summaries))
        if self.items >= self.limit or self.characters >= BATCH_CHARACTERS:
            self.write()

    def write(self) -> None:
        for session in self._store():
            tally = self.report.harnesses[session.partition(":")[0]]
            tally.messages += 1
            if session not in self.grown:
                self.grown.add(session)
                tally.sessions += 1
        self.entries, self.marks, self.items, self.characters = [], {}, 0, 0
        self.limit = min(self.limit * 2, BATCH_ITEMS)

    def _store(self) -> list[str]:
        """Returns the session of each new message."""
        with transaction(self.db):
            # A reset keeps open sessions from coming back by themselves, not on request.
            self.db.execute("DELETE FROM blackouts WHERE reason = 'reset'")
            added = storing.store(self.db, self.entries)
            imports.save(self.db, self.marks.values())
        return [message.session for message in added]


class _Preview(_Batch):
    def __init__(self, db: Connection, report: Report) -> None:
        super().__init__(db, report)
        self.counted: set[str] = set()

    def _store(self) -> list[str]:
        new: list[str] = []
        for entry in self.entries:
            known = sessions.get(self.db, entry.session)
            project = known.project if known else projects.identify(self.db, entry.place)
            spans = tombstones.blackouts(self.db, entry.session, project)
            ids = [said.id for said in entry.reading.messages if not tombstones.covers(spans, said.created_at)]
            fresh = set(messages.unknown(self.db, ids)) - self.counted
            self.counted |= fresh
            new += [entry.session] * len(fresh)
        return new
