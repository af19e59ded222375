"""Pause a session or a project. What is said meanwhile is never stored, sent, or caught up later."""

import re
from typing import NamedTuple

from remora.home import Home
from remora.journal import pauses, projects, sessions, tombstones
from remora.journal.database import transaction
from remora.repository import Place
from remora.runtime import Runtime

# As typed, or as the first line of the slash command's body where the harness expands it first.
COMMAND = re.compile(r"(?:/remora[-:]|remora:)(pause|resume)((?:[ \t]+(?:project|session|learning))*)[ \t]*(?:\n|\Z)")


class Switch(NamedTuple):
    pausing: bool
    whole_project: bool
    only_learning: bool

    def confirmation(self) -> str:
        what = "Learning" if self.only_learning else "Memory"
        where = "this project" if self.whole_project else "this session"
        return f"{what} is {'paused' if self.pausing else 'resumed'} for {where}."


def asked_in(prompt: str) -> Switch | None:
    match = COMMAND.match(prompt.lstrip())
    return Switch(match[1] == "pause", "project" in match[2], "learning" in match[2]) if match else None


def apply(home: Home, switch: Switch, place: Place, session: str, at: int) -> str:
    """Returns the confirmation. It writes to the journal even from a hook, as the user is waiting on it."""
    with Runtime(home) as runtime, transaction(db := runtime.db):
        scope = session
        if switch.whole_project:
            known = sessions.get(db, session)
            scope = known.project if known else projects.register(db, place, runtime.policy(place).project_mode)
        if switch.only_learning:
            from remora.learning import switches

            (switches.pause if switch.pausing else switches.resume)(db, scope)
        elif switch.pausing:
            tombstones.black_out(db, scope, at, None, "paused")
        else:
            tombstones.end_blackout(db, scope, at, "paused")
            if not switch.whole_project and pauses.is_paused(db, session, projects.identify(db, place), at):
                return "Memory is still paused for the whole project; resume the project."
    return switch.confirmation()
