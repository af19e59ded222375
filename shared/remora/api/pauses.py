"""Pause and resume a session or the caller's project."""

from remora import harnesses
from remora.api.caller import Caller
from remora.base import addresses, clock
from remora.base.errors import RemoraError
from remora.capture import pausing
from remora.journal import cursors, sessions


def set_paused(caller: Caller, paused: bool, *, session: str | None, only_learning: bool) -> str:
    """Returns the confirmation."""
    db = caller.runtime.db
    if session and (parts := addresses.split(session)) and parts[0] == "sessions":
        session = parts[1] or session
    if session and not cursors.get(db, session):
        # As strict as for an erasure, since what is said in a pause is never caught up.
        session = caller.whole(session, ["session"], erasing=True)
    known = session is None or sessions.get(db, session) or cursors.get(db, session)
    # A session that has not spoken yet can be paused, but a mistyped name must not seem to be.
    if not known and not str(session).startswith(tuple(f"{name}:" for name in harnesses.names())):
        raise RemoraError(f"there is no session {session!r}; `remora sessions` lists them")
    asked = pausing.Switch(paused, session is None, only_learning)
    return pausing.apply(caller.runtime, asked, caller.place, session or "", clock.now())
