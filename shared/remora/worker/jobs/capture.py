"""Work through the tickets that hooks have left."""

import logging
import time
from pathlib import Path

from remora import harnesses
from remora.base import clock, files, tickets
from remora.base.errors import explain
from remora.base.progress import Progress
from remora.capture.session import capture
from remora.harnesses.events import Event, Kind
from remora.journal import changes, cursors, messages
from remora.journal.cursors import Cursor
from remora.journal.database import transaction
from remora.recall import view
from remora.runtime import Runtime, health

ORDER = 10

# A harness can fire Stop just before it writes the reply.
REPLY_WAIT_MILLISECONDS = 1500
REPLY_POLL_SECONDS = 0.05
RETRY_SECONDS = 15.0
RESTORE_SECONDS = 1.0
SWEEP_DAYS = 30
SWEEP_SESSIONS = 20

log = logging.getLogger(__name__)


class Job:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.reserve = runtime.residents.get(tickets.Reserve) if runtime.residents else tickets.Reserve()
        self.sweep_due = True
        self.signalled = False  # a turn or session ended, or was compacted, which other jobs act on
        self.swept_sessions: set[str] = set()
        view.prune(runtime.home)

    def step(self, urgent: bool) -> Progress:
        self.reserve.restore(self.runtime.home)
        db = self.runtime.db
        before, self.signalled = changes.latest(db), False
        held: dict[str, str] = {}  # sessions whose later tickets must wait, with the failure if any
        restored_at = time.monotonic()
        for path in tickets.waiting(self.runtime.home):
            self._work(path, held)
            if time.monotonic() - restored_at > RESTORE_SECONDS:  # a backlog can take minutes
                self.reserve.restore(self.runtime.home)
                restored_at = time.monotonic()
        if self.sweep_due or urgent:
            self._sweep(skip=set(held))

        release = messages.next_release(db)
        if release is not None and (urgent or release <= clock.now()):
            with transaction(db):
                messages.release_held(db, clock.now() + urgent * messages.HOLD_MILLISECONDS)
            release = messages.next_release(db)
        changed = changes.latest(db) != before or self.signalled
        if not all(held.values()):
            return Progress(changed, busy=True, again_in=REPLY_POLL_SECONDS)
        if held:
            return Progress(changed, again_in=RETRY_SECONDS, failure=next(iter(held.values())))
        return Progress(changed, again_in=release and (release - clock.now()) / 1000)

    def _work(self, path: Path, held: dict[str, str]) -> None:
        home = self.runtime.home
        try:
            ticket = tickets.read(path)
            event = harnesses.event_of(ticket)
            cursor = self._cursor(event) if event else None
        except (ValueError, TypeError, AttributeError, IsADirectoryError, PermissionError):
            # A power cut can empty a ticket. The session's next event captures the same turns.
            health.failed(
                home, "tickets", f"the damaged ticket {path.name} was set aside; `remora import` adds any turn missed"
            )
            path.replace(path.with_suffix(".damaged"))
            return
        if event is None or cursor is None:
            files.delete(path)
            return
        if cursor.session in held:
            return
        area = f"{ticket.harness}.capture"
        try:
            added = capture(self.runtime, cursor, event)
        except Exception as error:
            log.warning("capture of %s failed", cursor.session, exc_info=True)
            held[cursor.session] = health.failed(home, area, f"capture is waiting: {explain(error)}")
            return
        log.debug("%s in %s added %d messages", ticket.event, cursor.session, added)
        if added:
            health.succeeded(home, area)
        if event.kind is Kind.STOP and cursor.unfinished and 0 <= clock.now() - ticket.at < REPLY_WAIT_MILLISECONDS:
            held[cursor.session] = ""
            return
        self.sweep_due |= event.kind is Kind.SESSION_START or cursor.session not in self.swept_sessions
        self.swept_sessions.add(cursor.session)
        self.signalled |= event.kind is not Kind.PROMPT
        files.delete(path)

    def _cursor(self, event: Event) -> Cursor:
        ticket, name = event.ticket, event.session
        cursor = cursors.get(self.runtime.db, name) or Cursor(name, ticket.harness, event.folder, event.source)
        cursor.source, cursor.seen_at = event.source, ticket.at
        if event.kind is Kind.STOP:
            cursor.stopped_at = ticket.at
        elif event.kind is Kind.SESSION_END:
            cursor.ended_at = ticket.at
        elif event.is_compaction:
            cursor.compacted_at = ticket.at
        return cursor

    def _sweep(self, skip: set[str]) -> None:
        """A turn that was interrupted has no Stop, and its session may never have another event."""
        self.sweep_due = False
        seen: set[Path] = set()
        for cursor in cursors.unfinished(self.runtime.db, clock.now() - SWEEP_DAYS * clock.DAY, SWEEP_SESSIONS):
            # A reading must not get ahead of a session's tickets, which may date its turns.
            arrived = set(tickets.waiting(self.runtime.home)) - seen
            seen |= arrived
            skip.update(event.session for event in map(harnesses.peek, arrived) if event)
            if cursor.session not in skip:
                try:
                    capture(self.runtime, cursor)
                except Exception:
                    log.warning("recovery of %s failed", cursor.session, exc_info=True)
