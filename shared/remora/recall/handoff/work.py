"""Find the work that a new session most likely continues."""

import contextlib
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from remora import harnesses
from remora.base import clock, tickets
from remora.base.errors import RemoraError
from remora.base.files import spelling
from remora.base.repository import Place, locate
from remora.harnesses.events import Kind
from remora.journal import cursors, messages, projects, recent_work, sessions, tombstones, unwrapping
from remora.journal.actions import Action
from remora.journal.cursors import Cursor
from remora.journal.messages import Message
from remora.recall.situation import Situation
from remora.runtime import Runtime

MAX_UNREAD = 6
MAX_TICKETS = 50
READ_SECONDS = 0.4


class Distance(NamedTuple):
    """What differs between where a session ran and here, weightiest first."""

    branch: bool
    worktree: bool
    subfolder: bool


@dataclass
class Work:
    session: str
    harness: str
    scripted: bool
    at: int
    branch: str | None
    subfolder: str | None
    folder: str | None
    # What its transcript has and the journal has not. It has not passed the privacy gate.
    unread: list[Message] = field(default_factory=list)
    unread_actions: list[Action] = field(default_factory=list)

    @property
    def root(self) -> str | None:
        """The worktree in which it ran, if that was on this machine."""
        return self.folder and spelling(self.folder).removesuffix(f"/{self.subfolder or ''}")

    def distance(self, place: Place) -> Distance:
        return Distance(
            None not in (self.branch, place.branch) and self.branch != place.branch,
            self.root is not None and self.root != str(place.root),
            (self.subfolder or "") != place.subfolder(),
        )


def candidates(runtime: Runtime, situation: Situation) -> list[Work]:
    """Newest first. A script's sessions count only where no person has one."""
    db, project = runtime.db, situation.project(runtime)
    own, days = sessions.get(db, situation.session), runtime.settings.handoff.max_age_days
    # A session that is resumed only needs what has happened since.
    since = max(0 if days is None else clock.now() - int(days * clock.DAY), own.updated_at if own else 0)
    agents = sorted({*harnesses.NAMES, *cursors.harnesses(db)})  # without the slow search for other packages
    found = {recent.session: Work(*recent) for recent in recent_work.latest(db, project, since, agents)}
    deadline = time.monotonic() + READ_SECONDS
    for cursor in _unread(runtime, situation, since):
        with contextlib.suppress(RemoraError, OSError):  # capture reports a transcript that cannot be read
            if time.monotonic() < deadline and (work := _read_on(runtime, situation, cursor, project, deadline)):
                found[work.session] = work
    fitting = [work for work in found.values() if work.at > since and work.session != situation.session]
    return sorted([work for work in fitting if not work.scripted] or fitting, key=lambda work: -work.at)


def _unread(runtime: Runtime, situation: Situation, since: int) -> list[Cursor]:
    """Sessions that were cut off with no Stop, or whose events no worker has seen yet. Newest first."""
    db = runtime.db
    found = {cursor.session: cursor for cursor in cursors.unfinished(db, since, MAX_UNREAD + 1)}
    for path in tickets.waiting(runtime.home)[-MAX_TICKETS:]:
        if (event := harnesses.peek(path)) and event.kind is not Kind.SESSION_START:
            name, ticket = event.session, event.ticket
            found[name] = cursors.get(db, name) or Cursor(name, ticket.harness, event.folder, event.source)
            found[name].seen_at = ticket.at
    found.pop(situation.session, None)
    known = (cursor for cursor in found.values() if harnesses.is_known(cursor.harness))
    return sorted(known, key=lambda cursor: -cursor.seen_at)[:MAX_UNREAD]


def _read_on(runtime: Runtime, situation: Situation, cursor: Cursor, project: str, deadline: float) -> Work | None:
    db, stored = runtime.db, sessions.get(runtime.db, cursor.session)
    here = cursor.folder == str(situation.place.folder)
    place = situation.place if here else locate(cursor.folder or "/")
    if messages.in_muted_session(db, cursor.session):
        return None
    if (stored.project if stored else project if here else projects.identify(db, place)) != project:
        return None
    work = Work(cursor.session, cursor.harness, False, 0, None, place.subfolder() or None, str(place.folder))
    for reading in harnesses.get(cursor.harness).read(cursor.source, cursor.state, None):
        if reading.by_program:
            return None
        work.unread += reading.messages
        work.unread = [said for said in work.unread if not tombstones.covers([*reading.rewound], said.created_at)]
        work.unread_actions += reading.actions
        failed = reading.failed_actions
        work.unread_actions = [
            done._replace(failed=True) if done.id in failed else done for done in work.unread_actions
        ]
        work.scripted = stored.scripted if stored else reading.scripted
        if time.monotonic() > deadline:
            return None  # the middle of a session is not where it left off
    if not (work.unread or work.unread_actions) or not (situation.policy if here else runtime.policy(place)).capture:
        return None
    spans = tombstones.blackouts(db, cursor.session, project)

    def allowed(said: Message | Action) -> bool:
        erased = tombstones.covers(spans, said.created_at) or tombstones.is_buried(db, said.id)
        return not (erased or messages.is_muted(db, said.id))

    texts = [message for message in work.unread if message.own_words.strip() and not message.aside]
    first, last = recent_work.FIRST_ROWS, recent_work.MAX_TURNS
    work.unread = list(filter(allowed, texts[:first] + texts[first:][-last:]))
    for message in work.unread:
        if message.role == "user":
            message.unwrapped = unwrapping.own_words(db, project, cursor.session, message.content)
    work.unread_actions = list(filter(allowed, work.unread_actions[-recent_work.MAX_ACTIONS :]))
    if not (work.unread or (stored and work.unread_actions)):
        return None
    work.at = max(said[-1].created_at for said in (work.unread, work.unread_actions) if said)
    branches = [*(message.branch for message in work.unread[-1:]), recent_work.last_branch(db, work.session)]
    work.branch = next(filter(None, branches), place.branch)
    return work
