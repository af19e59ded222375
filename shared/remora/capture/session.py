"""Capture what is new in one session's transcript."""

from sqlite3 import Connection

from remora import harnesses
from remora.harnesses.base import Reading
from remora.journal import actions, cursors, messages, projects, sessions, tombstones
from remora.journal.cursors import Cursor
from remora.journal.database import transaction
from remora.journal.messages import Message
from remora.journal.sessions import Session
from remora.privacy.policy import Policy
from remora.recall import view
from remora.repository import Place, locate
from remora.runtime import Runtime
from remora.tickets import Ticket

TARGET_CHARACTERS = 300
TITLE_CHARACTERS = 200


def capture(runtime: Runtime, cursor: Cursor, ticket: Ticket | None = None) -> int:
    """Store the session's new turns and save its cursor. Returns how many messages were new.

    Afterwards `cursor.unfinished` says whether the reply that a Stop announced is still missing.
    """
    db, added, saved = runtime.db, 0, False
    ends_turn = ticket is not None and ticket.event in ("stop", "session-end")
    if ticket is not None:
        cursor.unfinished = not ends_turn
    for reading in harnesses.get(cursor.harness).read(cursor.source, cursor.state, ticket):
        cursor.folder = cursor.folder or reading.folder or "/"
        cursor.state = reading.state
        cursor.unfinished |= reading.awaiting_reply
        place = locate(cursor.folder)
        policy = runtime.policy(place)
        _clean(reading, place, policy)
        with transaction(db):
            _track_capture_switch(db, cursor, policy, ticket)
            if policy.capture:
                added += _store(runtime, cursor, reading, place, policy)
            else:
                unknown = [message.id for message in reading.messages if not messages.get(db, message.id)]
                tombstones.bury(db, unknown + [action.id for action in reading.actions], "capture-off")
            cursors.save(db, cursor)
        saved = True
    if not saved:
        with transaction(db):
            _track_capture_switch(db, cursor, runtime.policy(locate(cursor.folder)), ticket)
            cursors.save(db, cursor)
    return added


def _track_capture_switch(db: Connection, cursor: Cursor, policy: Policy, ticket: Ticket | None) -> None:
    """A turn that begins while capture is off may be interrupted, and first be read once it is on."""
    if ticket and policy.capture:
        tombstones.end_blackout(db, cursor.session, ticket.at, "capture-off")
    elif ticket:
        tombstones.black_out(db, cursor.session, ticket.at, None, "capture-off")


def _clean(reading: Reading, place: Place, policy: Policy) -> None:
    for message in reading.messages:
        message.content = policy.clean(message.content).strip()
        # Readers give the working folder; the journal keeps it relative to the repository.
        message.subfolder = place.subfolder(message.subfolder) or None
        message.branch = message.branch or place.branch
    reading.messages = [message for message in reading.messages if message.content]
    # Cut after cleaning, since half a secret matches no pattern.
    reading.actions = [
        action._replace(tool=policy.clean(action.tool), target=policy.clean(action.target)[:TARGET_CHARACTERS])
        for action in reading.actions
    ]
    reading.title = reading.title and policy.clean(reading.title)[:TITLE_CHARACTERS]


def _store(runtime: Runtime, cursor: Cursor, reading: Reading, place: Place, policy: Policy) -> int:
    db = runtime.db
    session = sessions.get(db, cursor.session)
    if session is None and not reading.messages:
        return 0
    project = projects.register(db, place, policy.project_mode)
    session = session and sessions.get(db, cursor.session)  # registering can merge its project
    session = session or Session(cursor.session, project, cursor.harness, scripted=reading.scripted)

    added = messages.store(db, session, reading.messages)
    actions.store(db, session, reading.actions)
    actions.mark_failed(db, reading.failed_actions)
    # A title repeats what was said, so a session with something forgotten or withheld keeps none.
    if reading.title and not tombstones.is_buried(db, f"title:{session.id}"):
        sessions.set_title(db, session.id, reading.title)

    present = {message.id for message in reading.messages}
    if reading.complete_since is not None:
        messages.withdraw(db, sorted(messages.ids_since(db, session.id, reading.complete_since) - present))
    if reading.settled:
        guessed = (message.id for message in messages.provisional(db, session.id))
        messages.withdraw(db, [id_ for id_ in guessed if id_.startswith(reading.settled) and id_ not in present])
    if len(added) < len(reading.messages):
        view.add(runtime.home, session.id, _inherited(db, session, reading.messages))
    return len(added)


def _inherited(db: Connection, session: Session, read: list[Message]) -> list[str]:
    """A fork has its parent's turns in view, though they are stored under the parent."""
    stored = (messages.get(db, message.id) for message in read if not message.session)
    return [message.id for message in stored if message and message.session != session.id]
